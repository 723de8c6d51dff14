import pytest
from pymatgen.core import Element

from matsearch.elements import RADIOACTIVE, SYMBOLS, element, pymatgen_table, row_and_group


def test_symbols_and_places_are_pymatgens():
    assert tuple(Element.from_Z(number).symbol for number in range(1, 119)) == SYMBOLS
    assert [row_and_group(symbol) for symbol in SYMBOLS] == [(Element(s).row, Element(s).group) for s in SYMBOLS]


@pytest.mark.parametrize("symbol", ["H", "Co", "Sb", "Yb"])
def test_the_table_that_is_read_by_path_is_the_one_pymatgen_uses(symbol):
    ours, theirs = element(symbol), Element(symbol)
    assert (ours.name, ours.electronegativity) == (theirs.long_name.lower(), theirs.X)
    assert ours.order == theirs.iupac_ordering


def test_every_space_group_has_its_relabellings():
    assert set(pymatgen_table("analysis/prototypes/wyckoff-position-relabelings.json.gz")) == set(
        map(str, range(1, 231))
    )


def test_bismuth_counts_as_stable():
    assert "Bi" not in RADIOACTIVE
    assert {"Tc", "Pm", "Po", "U"} <= RADIOACTIVE
