"""Restore the capitals of a formula typed in the wrong case, or say that they cannot be told."""

import re
from collections.abc import Callable, Mapping
from itertools import islice, product

from matsearch.elements import ATOMIC_NUMBER, NOBLE_GASES, RADIOACTIVE
from matsearch.errors import MatsearchError
from matsearch.inputs.grammar import ELEMENT_OF, evaluate

MAX_READINGS = 64  # each costs a look-up in the catalog
MAX_LETTERS = 60  # thirty elements; the work grows with the square of this

_Known = Callable[[Mapping[str, float]], bool]
_SYMBOL = re.compile(r"[A-Za-z][a-z]?")
_UNLIKELY = (RADIOACTIVE | NOBLE_GASES) - {"Th", "U"}
# Pairs of elements that are as familiar together as the symbol that they spell: CO and Co, CO3 and Co3, HF and Hf.
_FAMILIAR_PAIR = re.compile(r"(?:CO[23]?|HF)(?![A-Za-z0-9.])")


def restore(formula: str, known: _Known | None) -> str:
    """Return the formula with every letter part of an element's symbol."""
    symbols = _SYMBOL.findall(formula)
    if all(symbol in ELEMENT_OF for symbol in symbols):
        caps_lock = formula.isupper() and len(symbols) > 2  # CO and HF stand as written
        return _caps_lock_reading(formula, known) if caps_lock else formula

    readings = _readings(formula)
    if not readings:
        raise _unreadable(formula)
    held = [reading for reading in readings if known and known(evaluate(reading))]
    if held:
        rivals = held + [reading for reading in readings if _FAMILIAR_PAIR.fullmatch(reading) and reading not in held]
    else:
        rivals = _simplest(readings)
    guess = not held and _is_guess(formula, rivals[0])
    if guess and re.search("[a-z]{7}", formula) and not re.search("[0-9]", formula):  # PErOVSKITe helps no one
        raise _not_a_formula(formula)
    if len(rivals) > 1:
        raise _ambiguous(formula, rivals)
    if guess:
        raise MatsearchError(f'"{formula}" is not a chemical formula as written: if it is {rivals[0]}, type that')
    return rivals[0]


def _caps_lock_reading(formula: str, known: _Known | None) -> str:
    """Settle a formula that is valid in capitals alone, as KSCN is, but that may be COSB3 for CoSb3."""
    others = [reading for reading in _readings(formula) if reading != formula and not _cost(reading)[0]]
    if not others or (known and known(evaluate(formula))):
        return formula
    held = [reading for reading in others if known and known(evaluate(reading))]
    if len(held) == 1:
        return held[0]
    # One pair of capitals spells another element by chance. Two, or one in a doped formula, seldom do.
    simplest = min(others, key=_cost)
    if held or _cost(formula)[1] - _cost(simplest)[1] >= (1 if "." in formula else 2):
        raise _ambiguous(formula, held or [simplest, " ".join(re.findall("[A-Z][^A-Z]*", formula))])
    return formula


def _readings(formula: str) -> list[str]:
    """The ways to spell the letters in symbols; of a long formula, those with the fewest symbols in each word."""
    if len(re.findall("[A-Za-z]", formula)) > MAX_LETTERS:
        return []
    pieces = [
        _spellings(piece) if index % 2 else [piece] for index, piece in enumerate(re.split("([A-Za-z]+)", formula))
    ]
    return ["".join(choice) for choice in islice(product(*pieces), MAX_READINGS)]


def _spellings(word: str) -> list[str]:
    tails: dict[int, list[str]] = {len(word): [""]}
    for start in reversed(range(len(word))):
        spellings = [
            symbol + tail
            for end in (start + 2, start + 1)
            if (symbol := word[start:end].capitalize()) in ATOMIC_NUMBER
            for tail in tails.get(end, [])
        ]
        tails[start] = sorted(spellings, key=_cost)[:MAX_READINGS]
    return tails[0]


def _cost(reading: str) -> tuple[int, int]:
    """Rare elements count against a reading first, then each further symbol."""
    symbols = _SYMBOL.findall(reading)
    return sum(symbol in _UNLIKELY for symbol in symbols), len(symbols)


def _simplest(readings: list[str]) -> list[str]:
    costs = {reading: _cost(_FAMILIAR_PAIR.sub("C", reading)) for reading in readings}
    lowest = min(costs.values())
    return [reading for reading in readings if costs[reading] == lowest]


def _is_guess(formula: str, reading: str) -> bool:
    """Whether a reading that the catalog does not confirm may well be a word, a variable or a dropped letter."""
    if _cost(reading)[0]:
        return True
    if formula.islower() or formula.isupper():
        # With no digit, it is a word (brass, water) unless it is short or nearly all in two-letter symbols.
        word = not re.search("[0-9]", formula) and len(formula) > 3 and not re.fullmatch("([A-Z][a-z] ?)+O?", reading)
        return word or bool(re.search(r"[a-z]Y(?![a-z0-9])", reading))
    # Mixed case was typed with care: the b of Sn0.1b0.9 is likelier what is left of Sb than boron.
    raised = [match for match in re.finditer("[A-NP-Z](?![a-z])", reading) if formula[match.start()].islower()]
    broken = [
        match
        for match in re.finditer("[A-Z][a-z]", formula)
        if match[0] in ATOMIC_NUMBER and reading[match.start() : match.end()] != match[0]
    ]
    return bool(raised or broken)


def _ambiguous(formula: str, readings: list[str]) -> MatsearchError:
    return MatsearchError(
        f'ambiguous capitalisation: "{formula}" could be {" or ".join(readings[:4])}: type the capitals'
    )


def _not_a_formula(text: str) -> MatsearchError:
    return MatsearchError(f'"{text}" is not a chemical formula: give one such as CoSb3, or a structure file')


def _unreadable(formula: str) -> MatsearchError:
    if len(re.findall("[A-Za-z]", formula)) > MAX_LETTERS:
        return MatsearchError(f"not a formula as written, and over {MAX_LETTERS} letters to correct: check each symbol")
    word = next(word for word in re.findall("[A-Za-z]+", formula) if not _spellings(word))
    if re.search("[a-z]{4}", word) or (word == formula and len(word) > 3 and word.isupper()):
        return _not_a_formula(formula)
    unknown = next(symbol for symbol in _SYMBOL.findall(word) if symbol not in ATOMIC_NUMBER)
    if formula.islower() or formula.isupper():
        unknown = word
    return MatsearchError(f"unknown element {unknown}: check the spelling and the capitals")
