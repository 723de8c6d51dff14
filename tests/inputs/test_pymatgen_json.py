import json

import pytest
from pymatgen.core import Lattice, Molecule, Structure

from matsearch.errors import MatsearchError
from matsearch.inputs.pymatgen_json import crystal_from_pymatgen

ALLOY = Structure(
    Lattice.from_parameters(4, 5, 6, 80, 95, 105), [{"Sr2+": 0.4, "Ba2+": 0.5}, "O2-"], [[0, 0, 0], [0.4, 0.5, 0.7]]
)
SITES = ((("Ba", 0.5), ("Sr", 0.4)), (("O", 1),))


def with_site(**fields):
    return json.dumps(ALLOY.as_dict() | {"sites": [{"species": [{"element": "O"}], "abc": [0, 0, 0]} | fields]})


def test_a_structure_object_keeps_its_cell_and_occupancies():
    crystal = crystal_from_pymatgen(ALLOY)
    assert crystal.sites == SITES
    assert crystal.lattice == pytest.approx(ALLOY.lattice.matrix)
    assert crystal.positions == pytest.approx(ALLOY.frac_coords)


@pytest.mark.parametrize("name", ["a.json", "a.cif"])
def test_files_that_pymatgen_writes_read_back(read_as, name):
    crystal = read_as(name, ALLOY.to(fmt=name.removeprefix("a."))).crystal
    read = Structure(crystal.lattice, [dict(site) for site in crystal.sites], crystal.positions)
    assert crystal.sites == SITES
    assert read.get_distance(0, 1) == pytest.approx(ALLOY.get_distance(0, 1))


def test_the_first_structure_of_a_document_is_used(read_as):
    result = read_as("a.json", json.dumps({"data": [{"structure": s.as_dict()} for s in (ALLOY, ALLOY * 2)]}))
    assert result.crystal.sites == SITES
    assert "2 structures" in result.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (Molecule(["He"], [[0, 0, 0]]).to_json(), "no unit cell"),
        ('{"formula": "BaO"}', "no pymatgen structure"),
        ("[" * 5000, "not valid JSON"),
        ('{"lattice": {"a": 4}, "sites": []}', "lacks the field 'matrix'"),
        (with_site(abc=[0, float("nan"), 0]), "finite"),
        (with_site(abc="123"), "three numbers"),
        (with_site(species="O"), "not those of a pymatgen structure"),
        (with_site(species=[{"element": "X"}]), "names no element"),
    ],
    ids=lambda value: value[:30],
)
def test_a_doubtful_file_is_refused(read_as, text, cause):
    with pytest.raises(MatsearchError, match=cause):
        read_as("a.json", text)
