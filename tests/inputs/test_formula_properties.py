import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matsearch.elements import SYMBOLS
from matsearch.errors import MatsearchError
from matsearch.inputs.formula import parse_formula

seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)

# Without hydrogen and oxygen, whose full stops may be those of a hydrate or of a list of oxides.
symbols = st.sampled_from([symbol for symbol in SYMBOLS[:83] if symbol not in ("H", "O")])
amounts = st.integers(1, 1999).map(lambda hundredths: hundredths / 100)
compositions = st.dictionaries(symbols, amounts, min_size=2, max_size=5)
FRAGMENTS = [*"()[]{}·.,-+/:%$_ 0123xδ₂½\\\n", "Co", "co", "O", "S", "b", "H2O", "Te", "0.5", "<sub>", "e-9", "n-type"]
scraps = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)
STYLES = [
    lambda symbol, amount: symbol + amount,
    lambda symbol, amount: f"{symbol} {amount} ",
    lambda symbol, amount: symbol + amount.replace(".", ","),
    lambda symbol, amount: symbol + amount.translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")),
    lambda symbol, amount: f"{symbol}<sub>{amount}</sub>",
    lambda symbol, amount: f"{symbol}$_{{{amount}}}$",
]


def spelled(composition, style=STYLES[0]):
    return "".join(style(symbol, f"{amount:g}") for symbol, amount in composition.items())


def outcome(text):
    try:
        return parse_formula(text)
    except MatsearchError as error:
        return str(error)


@seeded
@given(compositions, st.sampled_from(STYLES))
def test_every_style_reads_back_in_order(composition, style):
    result = outcome(spelled(composition, style))
    if spelled(composition).isupper() and isinstance(result, str):
        assert "ambiguous capitalisation" in result
    else:
        assert list(result.items()) == list(composition.items())


@seeded
@given(compositions, compositions, amounts, amounts)
def test_groups_multiply_and_add(first, second, x, y):
    expected = {symbol: x * first.get(symbol, 0) + y * second.get(symbol, 0) for symbol in first | second}
    assert parse_formula(f"({spelled(first)}){x:g}[{spelled(second)}]{y:g}Pu") == pytest.approx(expected | {"Pu": 1})


@seeded
@given(compositions, st.sampled_from([str.lower, str.upper]))
def test_a_known_compound_is_found_in_any_case(composition, recase):
    assert parse_formula(recase(spelled(composition)), lambda reading: reading == composition) == composition


@seeded
@given(st.one_of(scraps, st.text(max_size=20)))
def test_any_text_gives_a_composition_or_one_line(text):
    result = outcome(text)
    if isinstance(result, str):
        assert len(result.splitlines()) == 1
    else:
        assert result
        assert all(symbol in SYMBOLS and 0 < amount < math.inf for symbol, amount in result.items())


@seeded
@given(scraps)
def test_the_shortcut_for_clean_formulas_changes_no_composition(text):
    direct, cleaned = outcome(text), outcome(f" {text}")
    assert direct == cleaned or (isinstance(direct, str) and isinstance(cleaned, str))
