import pytest

from matsearch.errors import MatsearchError

CELL = 'Lattice="3 0 0 1 3 0 0 0 4"'


def xyz(header=CELL, atoms="Ni 0 0 0\nAl 2 1.5 2", count=2):
    return f"{count}\n{header}\n{atoms}\n"


@pytest.mark.parametrize(
    "text",
    [
        xyz(),
        xyz("lattice = [[3, 0, 0], [1, 3, 0], [0, 0, 4]] pbc=[T, T, T]"),
        xyz(CELL + r' comment="was \" Lattice=1"'),
        xyz(CELL + " Properties=forces:R:3:pos:R:3:Z:I:1", "9 9 9 0 0 0 28\n9 9 9 2 1.5 2 13"),
    ],
)
def test_every_dialect_gives_the_same_crystal(read_as, text):
    result = read_as("a.xyz", text)
    assert result.crystal.composition == {"Ni": 1, "Al": 1}
    assert result.crystal.positions[1] == pytest.approx([0.5] * 3)
    assert not result.notes


@pytest.mark.parametrize(
    "text",
    [
        xyz(CELL + r' occupancy="_JSON {\"0\": {\"Ni\": 0.7, \"Co\": 0.3}, \"1\": {\"Al\": 1}}"'),
        xyz(CELL + " Properties=species:S:1:pos:R:3:occupancy:R:1", "Ni 0 0 0 .7\nCo 0 0 0 .3\nAl 2 1.5 2 1", 3),
    ],
)
def test_partial_occupancies_are_kept(read_as, text):
    assert read_as("a.xyz", text).crystal.sites == ((("Co", 0.3), ("Ni", 0.7)), (("Al", 1),))


@pytest.mark.parametrize(
    ("text", "note"), [(xyz() + xyz(atoms="Fe 0 0 0", count=1), "2 frames"), (xyz(CELL + ' pbc="T T F"'), "periodic")]
)
def test_the_user_is_told_of_each_choice(read_as, text, note):
    result = read_as("a.xyz", text)
    assert result.crystal.composition == {"Ni": 1, "Al": 1}
    assert note in result.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (xyz("a molecule"), "no unit cell"),
        (xyz('Lattice="3 3 3"'), "nine numbers"),
        (xyz('Lattice="3 0 0 6 0 0 0 0 4"'), "is flat"),
        (xyz(count=3), "lists fewer"),
        (xyz(count=1), "line 4 should be"),
        (xyz(atoms="Ni 0 0 0\nAl 2 1.5"), "3 columns"),
        (xyz(atoms="Ni 0 0 0\nAl inf 0 0"), "finite"),
        (xyz(CELL + r' occupancy="_JSON {\"0\": {\"Fe\": 1}, \"1\": {\"Al\": 1}}"'), "contradicts"),
    ],
)
def test_a_doubtful_file_is_refused(read_as, text, cause):
    with pytest.raises(MatsearchError, match=cause):
        read_as("a.xyz", text)
