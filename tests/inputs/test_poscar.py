import numpy as np
import pytest

from matsearch.errors import MatsearchError

CUBE = "2 0 0\n0 2 0\n0 0 2"


def poscar(title="salt", scale="2.06", cell=CUBE, names="Cs Cl\n", counts="1 1", atoms="Direct\n0 0 0\n.5 .5 .5"):
    return f"{title}\n{scale}\n{cell}\n{names}{counts}\n{atoms}\n"


@pytest.mark.parametrize(
    "text",
    [
        poscar(),
        poscar(title="", scale="0.206D+01 ! scale"),
        poscar(scale=f"-{4.12**3}", atoms="Cartesian\n0 0 0\n1 1 1"),
        poscar(scale="2.06 2.06 1.03", cell="2 0 0\n0 2 0\n0 0 4", atoms="k\n0 0 0\n1 1 2"),
        poscar(names="Cs_sv/0a1b\nCl\n", counts="1\n1"),
        poscar(names="", atoms="Selective\nDirect\n0 0 0 T F F Cs+\n.5 .5 .5 F F F ! Cl"),
        poscar(atoms="Direct\n0 0 0\n.5 .5 .5\n\n0.1 0 0\n0 0 0.1"),
    ],
)
def test_every_dialect_gives_the_same_crystal(read_as, text):
    result = read_as("POSCAR", text)
    assert result.crystal.sites == ((("Cs", 1),), (("Cl", 1),))
    assert result.crystal.lattice == pytest.approx(4.12 * np.eye(3))
    assert result.crystal.positions[1] == pytest.approx([0.5] * 3)
    assert not result.notes


@pytest.mark.parametrize(
    ("text", "note"),
    [(poscar(title="CsCl", names=""), "title"), (poscar(atoms="Direct\n0 0 0 Cl\n.5 .5 .5 Cs"), "disagree")],
)
def test_the_user_is_told_where_doubtful_elements_came_from(read_as, text, note):
    result = read_as("POSCAR", text)
    assert result.crystal.sites[0] == (("Cs", 1),)
    assert note in result.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (poscar(names=""), "does not name its elements"),
        (poscar(title="CsCl3", names=""), "does not name its elements"),
        (poscar(names="Cs Cl Br\n"), "names 3 elements but counts 2"),
        (poscar(counts="1 2", atoms="Direct\n0 0 0\n.5 .5 .5\n\n0 0 0"), "lists 2"),
        (poscar(atoms="Direct\n0 0 0\n.5 .5 .5\n0 0 .5"), "lists more"),
        (poscar(atoms="0 0 0\n.5 .5 .5"), "Direct or Cartesian"),
        (poscar(atoms="Direct\n0 0 0\nNaN .5 .5"), "line 10 has 'NaN'"),
        (poscar(scale="-70", cell="1 0 0\n0 1 0\n1 1 0"), "is flat"),
        (poscar(counts="1 999999999"), "the limit"),
        ("salt\n1.0\n", "ends before"),
    ],
)
def test_a_doubtful_file_is_refused(read_as, text, cause):
    with pytest.raises(MatsearchError, match=cause):
        read_as("POSCAR", text)
