from itertools import product

import numpy as np
import pytest

from matsearch.errors import MatsearchError

FCC = "_symmetry_space_group_name_H-M 'F m -3 m'"
P1 = "_symmetry_space_group_name_H-M 'P 1'"
PERICLASE = "Mg1 0 0 0 1\nO1 0.5 0.5 0.5 1"
TAGS = ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma")


def cif(atoms=PERICLASE, header=FCC, cell="4.21(1) 4.21 4.21 90 90 90", name="test"):
    lengths = "".join(f"_cell_{tag} {value}\n" for tag, value in zip(TAGS, cell.split(), strict=False))
    columns = "".join(f"_atom_site_{tag}\n" for tag in ("label", "fract_x", "fract_y", "fract_z", "occupancy"))
    return f"data_{name}\n{lengths}{header}\nloop_\n{columns}{atoms}\n"


def operators(*triplets):
    return "\nloop_\n_symmetry_equiv_pos_as_xyz\n" + "\n".join(triplets)


@pytest.mark.parametrize(
    "text",
    [
        cif(),
        cif(header="_space_group_IT_number 225"),
        cif(header="_space_group_name_Hall '-F 4 2 3'"),
        cif(header=FCC + "\n_publ_author_name Ångström"),
        cif().replace("_cell_", "_CELL.").replace("_atom_site_", "_atom_site."),
        cif("MG1 0 0 0 ?\nOw −0.5 0.5 0.5 .\nFe 0.25 0.25 0.25 0"),
        cif(PERICLASE + "\nMg2 0.5 0.5 0 1"),
        "data_journal\n_journal_year 1990\n" + cif(),
    ],
)
def test_symmetry_fills_the_cell(read_as, text):
    result = read_as("a.cif", text)
    assert result.crystal.composition == {"Mg": 4, "O": 4}
    assert np.linalg.det(result.crystal.lattice) == pytest.approx(4.21**3)
    assert not result.notes


def test_thirds_of_three_digits_land_on_the_special_position(read_as):
    text = cif("Mg 0.333 0.667 0.25 1", "_symmetry_space_group_name_H-M P6_3/mmc", "3.21 3.21 5.21 90 90 120")
    positions = read_as("a.cif", text).crystal.positions
    assert positions == pytest.approx(np.array([[1 / 3, 2 / 3, 1 / 4], [2 / 3, 1 / 3, 3 / 4]]))


@pytest.mark.parametrize("position", ["0 0 0", "0.125 0.125 0.125"])
def test_the_atoms_settle_an_unstated_origin(read_as, position):
    text = cif(f"Ge {position} 1", "_symmetry_space_group_name_H-M Fd-3m", "5.66 5.66 5.66 90 90 90")
    result = read_as("a.cif", text)
    assert result.crystal.composition == {"Ge": 8}
    assert "setting" in result.notes[0]


@pytest.mark.parametrize(
    ("cell", "position", "count"),
    [("4.31 4.31 11.27 90 90 120", "0 0 0.233", 6), ("4.51 " * 3 + "57.1 " * 3, "0.233 " * 3, 2)],
)
def test_the_cell_settles_rhombohedral_axes(read_as, cell, position, count):
    text = cif(f"Sb {position} 1", "_symmetry_space_group_name_H-M 'R -3 m'", cell)
    assert read_as("a.cif", text).crystal.composition == {"Sb": count}


def test_atoms_at_one_position_share_a_site(read_as):
    atoms = "Ni 0 0 0 0.25\nFe2+ 0 0 0 0.25\nFe3+ 0 0 0 0.5\nO 0.5 0.5 0.5 0.9"
    assert set(read_as("a.cif", cif(atoms)).crystal.sites) == {(("Fe", 0.75), ("Ni", 0.25)), (("O", 0.9),)}


@pytest.mark.parametrize(
    ("text", "composition", "note"),
    [
        (cif("Mg 0 0 0 0.55\nFe 0 0 0 0.55"), {"Fe": 2, "Mg": 2}, "rescaled"),
        (cif() + cif("Ca 0 0 0 1", name="lime"), {"Mg": 4, "O": 4}, "lime"),
        (cif(header=FCC + operators("x,y,z")), {"Mg": 4, "O": 4}, "1 of the 192"),
        (cif(header=FCC + "\n_chemical_formula_sum 'Mg O2'"), {"Mg": 4, "O": 4}, "states Mg1O2"),
        (cif(header=""), {"Mg": 1, "O": 1}, "no symmetry"),
        (cif(PERICLASE + "\nMg2 1 0 0 1", P1), {"Mg": 1, "O": 1}, "counted once"),
    ],
)
def test_the_user_is_told_of_each_choice(read_as, text, composition, note):
    result = read_as("a.cif", text)
    assert result.crystal.composition == composition
    assert note in result.notes[0]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (cif("Mg nan 0 0 1"), "position of Mg"),
        (cif(PERICLASE + "\nH ? ? ? 1"), "position of H"),
        (cif("Mg 0 0 0 0,5"), "occupancy of Mg"),
        (cif("Mg 0 0 0 -1"), "negative"),
        (cif("Mg 0 0 0 1\nO 0 0 0 1"), "Mg and O overlap"),
        (cif("Mg1 0 0 0 1\nMg2 0.001 0 0 1", P1), "of Mg overlap"),
        (cif("Vac 0 0 0 1"), "names no element"),
        (cif("Mg/Fe 0 0 0 1"), "two elements"),
        (cif("Mg 0 0 0"), "not valid CIF"),
        (cif(cell="4 4 4 90 90"), "no unit cell"),
        (cif(cell="4 4 4 120 120 120"), "is flat"),
        (cif(cell="4 4 6 90 90 90"), "does not fit the cell"),
        (cif(header="_symmetry_space_group_name_H-M Q5"), "is unknown"),
        (cif(header=operators("x,y,z", "-y,x,z")), "form a group"),
        (cif(header=operators("x,y")), "not a symmetry operator"),
        (cif(header="_space_group_symop_magn_operation.xyz x,y,z,+1"), "is magnetic"),
        (cif().replace("fract", "Cartn"), "lack fractional"),
    ],
)
def test_a_doubtful_file_is_refused(read_as, text, cause):
    with pytest.raises(MatsearchError, match=cause):
        read_as("a.cif", text)


def test_a_large_cell_is_read_whole_and_a_larger_one_refused(read_as):
    def supercell(n):
        atoms = "\n".join(f"Po {x / n} {y / n} {z / n} 1" for x, y, z in product(range(n), repeat=3))
        return cif(atoms, P1, f"{3.35 * n} " * 3 + "90 90 90")

    assert read_as("a.cif", supercell(18)).crystal.composition == {"Po": 18**3}
    with pytest.raises(MatsearchError, match="limit of 20,000"):
        read_as("a.cif", supercell(28))
