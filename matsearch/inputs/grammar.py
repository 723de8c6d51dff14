"""The arithmetic of a formula in plain spelling: symbols, amounts, brackets, and parts joined by ·, - or +."""

import re

from matsearch.elements import ATOMIC_NUMBER
from matsearch.errors import MatsearchError

MAX_DEPTH = 10
MIN_AMOUNT, MAX_AMOUNT = 1e-12, 1e6

ELEMENT_OF = {symbol: symbol for symbol in ATOMIC_NUMBER} | {"D": "H"}

_TOKEN = re.compile(r"[A-Z][a-z]?|[0-9.]+(?:/[1-9][0-9]?(?![0-9.]))?|\S")
_CLOSER = {"(": ")", "[": "]", "{": "}"}
_JOINERS = ("·", "-", "+")


class _Part:
    """One compound of a hydrate or an alloy, or the whole of a simple formula."""

    # Not a dataclass, which would take as long to build as the rest of this module takes to import.
    def __init__(self, share: float | None) -> None:
        self.share = share  # the number in front of it
        self.terms = 0
        self.ends_in_counted_group = False
        self.amounts: dict[str, float] = {}

    @property
    def has_share(self) -> bool:
        return self.share is not None or (self.terms == 1 and self.ends_in_counted_group)


def evaluate(formula: str) -> dict[str, float]:
    """Add up each element's amount. An element whose amount is zero is left out."""
    tokens = _TOKEN.findall(formula)[::-1]  # a stack, with the next token on top
    amounts = _mixture(tokens, depth=0)
    if tokens:
        raise MatsearchError(f'the bracket "{tokens[-1]}" closes nothing: check the brackets')
    # 15 digits drop the binary noise of sums such as 0.1 + 0.2.
    amounts = {symbol: float(f"{amount:.15g}") for symbol, amount in amounts.items() if amount}
    if not amounts:
        raise MatsearchError("every amount is zero: give at least one element")
    for symbol, amount in amounts.items():
        if not MIN_AMOUNT <= amount <= MAX_AMOUNT:
            raise MatsearchError(f"the amount of {symbol} must be between {MIN_AMOUNT:g} and {MAX_AMOUNT:,.0f}")
    return amounts


def _mixture(tokens: list[str], depth: int) -> dict[str, float]:
    if depth > MAX_DEPTH:
        raise MatsearchError(f"brackets are nested over the limit of {MAX_DEPTH} deep: multiply some out")
    parts, joiners = [_part(tokens, depth)], set()
    while tokens and tokens[-1] in _JOINERS:
        joiners.add(tokens.pop())
        parts.append(_part(tokens, depth))
    _check_shares(parts, joiners, depth)
    amounts: dict[str, float] = {}
    for part in parts:
        _add(amounts, part.amounts, part.share)
    return amounts


def _part(tokens: list[str], depth: int) -> _Part:
    part = _Part(share=_amount(tokens))
    while tokens and tokens[-1] not in (*_JOINERS, *_CLOSER.values()):
        token = tokens.pop()
        term = _group(token, tokens, depth) if token in _CLOSER else {_element(token): 1.0}
        amount = _amount(tokens)
        _add(part.amounts, term, amount)
        part.terms += 1
        part.ends_in_counted_group = token in _CLOSER and amount is not None
    if not part.terms:
        raise MatsearchError("a number, sign or bracket has no element with it: write a formula such as Bi2Te3")
    return part


def _group(opener: str, tokens: list[str], depth: int) -> dict[str, float]:
    amounts = _mixture(tokens, depth + 1) if tokens else {}
    if not tokens or tokens.pop() != _CLOSER[opener]:
        raise MatsearchError(f'unclosed bracket "{opener}": add the missing "{_CLOSER[opener]}"')
    return amounts


def _element(token: str) -> str:
    if token in ELEMENT_OF:
        return ELEMENT_OF[token]
    if token.isalpha():
        raise MatsearchError(f"unknown element {token}: check the spelling")
    if token[0] in "0123456789":
        raise MatsearchError(f"the number {token} follows another: give each element one amount")
    raise MatsearchError(f"unexpected character {token!r}: write only element symbols, amounts and brackets")


def _amount(tokens: list[str]) -> float | None:
    if not tokens or tokens[-1][0] not in "0123456789.":
        return None
    token = tokens.pop()
    numerator, _, denominator = token.partition("/")
    if numerator.count(".") > 1 or numerator.endswith("."):
        raise MatsearchError(f'"{token}" is not a number: check the amounts')
    return float(numerator) / float(denominator or 1)


def _add(total: dict[str, float], amounts: dict[str, float], factor: float | None) -> None:
    for symbol, amount in amounts.items():
        total[symbol] = total.get(symbol, 0.0) + amount * (1.0 if factor is None else factor)


def _check_shares(parts: list[_Part], joiners: set[str], depth: int) -> None:
    """Refuse the joined forms that researchers use with more than one meaning."""
    lone_elements = [part for part in parts if len(part.amounts) == 1]
    if not joiners and depth == 0 and parts[0].share is not None:  # 80Ni20Cr, 13C
        raise MatsearchError("a leading number is ambiguous: write each amount after its element, as in Ni0.8Cr0.2")
    if joiners == {"·"} and lone_elements:  # Cu2·1Se
        raise MatsearchError("a dot joins compounds, as in CuSO4·5H2O: write decimals with a full stop")
    if joiners - {"·"} and not all(part.has_share for part in parts):
        raise MatsearchError("the share of each part of the mixture is not given: write it as (PbTe)0.9(PbS)0.1")
    if joiners and lone_elements == parts and any((part.share or 0) > 1 for part in parts):  # 60Sn-40Pb
        raise MatsearchError("these percentages may be atomic or by weight: give explicit amounts, as in Sn0.6Pb0.4")
