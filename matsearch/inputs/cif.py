"""CIF files.

gemmi parses the syntax and knows the space groups. The cell is filled here, because gemmi's own small-molecule
reader takes a missing number for a default, and does not merge atoms that share a position.
"""

import re
from collections.abc import Mapping

import gemmi
import numpy as np
from numpy.typing import NDArray

from matsearch.crystal import Crystal
from matsearch.errors import MatsearchError
from matsearch.inputs.cif_symmetry import Setting, settings
from matsearch.inputs.fields import check_count, number, site_element
from matsearch.inputs.files import StructureFile
from matsearch.inputs.formula import parse_formula
from matsearch.inputs.sites import Atom, assemble, check_cell

_CELL = ("length_a", "length_b", "length_c", "angle_alpha", "angle_beta", "angle_gamma")
_OPERATORS = ("_space_group_symop_operation_xyz", "_symmetry_equiv_pos_as_xyz")
_HALL = ("_space_group_name_hall", "_symmetry_space_group_name_hall")
_NAME = (
    "_space_group_name_h-m_alt",
    "_symmetry_space_group_name_h-m",
    "_space_group_it_number",
    "_symmetry_int_tables_number",
)
_UNSUPPORTED_SYMMETRY = ("_space_group_symop_magn_operation_xyz", "_space_group_symop_ssg_operation_algebraic")
_FORMULA_TOLERANCE = 0.02  # in an element's share of the atoms; stated formulas are rounded
_CROWDED = 0.9  # Å, shorter than any bond
_BOND_REACH = 3.0  # Å


class _Block:
    """A data block's columns by tag, in the spelling of CIF 1 (_cell_length_a) or of CIF 2 (_cell.length_a)."""

    def __init__(self, block: gemmi.cif.Block) -> None:
        self.name = block.name
        self._block = block
        tags = [tag for item in block if item.loop for tag in item.loop.tags]
        tags += [item.pair[0] for item in block if isinstance(item.pair, tuple | list)]
        self._tags = {tag.lower().replace(".", "_"): tag for tag in tags}

    def column(self, *tags: str) -> list[str]:
        """The first of these columns that holds anything, with "" for each unknown value."""
        for tag in tags:
            column = self._block.find_values(self._tags.get(tag, tag))
            values = [gemmi.cif.as_string(value).strip() for value in column]
            if any(value not in ("", "?") for value in values):
                return values
        return []

    def value(self, *tags: str) -> str:
        return next(iter(self.column(*tags)), "")


def read(text: str) -> StructureFile:
    """Read the first block that has atoms."""
    blocks = _blocks(text)
    structures = [block for block in blocks if block.column("_atom_site_fract_x", "_atom_site_cartn_x")]
    if not structures:
        raise MatsearchError("the file gives no atom positions: use a CIF with an _atom_site loop, or the formula")
    block, *others = structures
    if block.column(*_UNSUPPORTED_SYMMETRY) and not block.column(*_OPERATORS):
        raise MatsearchError("the symmetry is magnetic or modulated: save the structure as an ordinary CIF")

    lattice = _lattice(block)
    stated = _stated_composition(block)
    atoms = _atoms(block, stated)
    choices = settings(block.column(*_OPERATORS), block.value(*_HALL), block.value(*_NAME), lattice)
    setting, result = _best_fit(choices, lattice, atoms, stated)

    notes = [setting.note, *result.notes, _formula_note(result.crystal, stated)]
    if others:
        ignored = ", ".join(other.name for other in others[:3]) + ", …" * (len(others) > 3)
        notes.append(
            f"the file has {len(structures)} structures; the first ({block.name}) was used and not the rest ({ignored})"
        )
    return StructureFile(result.crystal, tuple(filter(None, notes)))


def _blocks(text: str) -> list[_Block]:
    # The standard allows other characters only in quotes, but authors' names and Å signs are often left bare.
    text = re.sub(r"[^\t\n -~]", lambda match: " " if match[0].isspace() else "-" if match[0] == "−" else "~", text)
    try:
        document = gemmi.cif.read_string(text)
    except (RuntimeError, ValueError) as error:
        cause = re.sub(r"^\w+:(\d+)\S*", r"line \1:", " ".join(str(error).split()))
        raise MatsearchError(f"this is not valid CIF ({cause[:120]}): correct it, or export it again") from error
    return [_Block(block) for block in document]


def _measurement(field: str, what: str) -> float:
    """A number that may carry its uncertainty: 5.431(2)."""
    return number(re.sub(r"\([0-9]*\)$", "", field), what)


def _lattice(block: _Block) -> NDArray[np.float64]:
    fields = {f"_cell_{name}": block.value(f"_cell_{name}") for name in _CELL}
    if missing := [tag for tag, field in fields.items() if not field]:
        raise MatsearchError(f"the file gives no unit cell ({missing[0]} is missing): a periodic crystal is needed")
    values = [_measurement(field, tag) for tag, field in fields.items()]
    cosines = np.cos(np.radians(values[3:]))
    if min(values) <= 0 or max(values[3:]) >= 180 or 1 - (cosines**2).sum() + 2 * cosines.prod() < 1e-9:
        raise MatsearchError("the cell is flat or impossible: check its lengths and angles")
    lattice = np.array(gemmi.UnitCell(*values).orth.mat.tolist()).T
    check_cell(lattice)
    return lattice


def _stated_composition(block: _Block) -> dict[str, float]:
    try:
        return parse_formula(block.value("_chemical_formula_sum"))
    except MatsearchError:
        return {}  # it serves only as a cross-check


def _atoms(block: _Block, stated: Mapping[str, float]) -> list[Atom]:
    coordinates = [block.column(f"_atom_site_fract_{axis}") for axis in "xyz"]
    count = len(coordinates[0])
    check_count(count)
    if not all(coordinates):
        raise MatsearchError("the atoms lack fractional coordinates: export the file with _atom_site_fract_x, y and z")
    extras = [
        block.column(f"_atom_site_{name}") or [""] * count
        for name in ("type_symbol", "label", "occupancy", "calc_flag")
    ]
    if any(len(column) != count for column in coordinates + extras):
        raise MatsearchError("the _atom_site columns differ in length: put them in one loop")
    return [
        Atom(
            site_element(symbol or label, stated),
            _measurement(occupancy or "1", f"the occupancy of {label or symbol}"),
            [_measurement(field, f"the position of {label or symbol}") for field in position],
        )
        for symbol, label, occupancy, flag, *position in zip(*extras, *coordinates, strict=True)
        if flag != "dum"  # a dummy site, such as a ring's centre
    ]


def _best_fit(
    choices: list[Setting], lattice: NDArray[np.float64], atoms: list[Atom], stated: Mapping[str, float]
) -> tuple[Setting, StructureFile]:
    """The setting that gives the stated formula, then no crowded atoms, the most symmetry and the most room."""
    fits, errors = [], []
    for setting in choices:
        try:
            fits.append((setting, assemble(lattice, atoms, setting.operators)))
        except MatsearchError as error:
            errors.append(error)
    if not fits:
        raise errors[0]

    def misfit(fit: tuple[Setting, StructureFile]) -> tuple[bool, bool, int, float]:
        setting, crystal = fit[0], fit[1].crystal
        shortest = round(_shortest_distance(crystal), 3)
        return _contradicts(crystal, stated), shortest < _CROWDED, -len(setting.operators), -shortest

    return min(fits, key=misfit) if len(fits) > 1 else fits[0]


def _shortest_distance(crystal: Crystal) -> float:
    from pymatgen.optimization.neighbors import find_points_in_spheres

    lattice = np.ascontiguousarray(crystal.lattice)
    points = crystal.positions @ lattice
    distances = find_points_in_spheres(points, points, _BOND_REACH, np.ones(3, dtype=np.int64), lattice)[3]
    return float(distances[distances > 1e-6].min(initial=_BOND_REACH))


def _contradicts(crystal: Crystal, stated: Mapping[str, float]) -> bool:
    """Whether the sites and the stated formula differ, hydrogen apart: X-rays seldom locate it."""
    found = crystal.composition
    symbols = (found.keys() | stated.keys()) - {"H"}
    amounts = np.array([[side.get(symbol, 0.0) for symbol in symbols] for side in (found, stated)])
    totals = amounts.sum(axis=1, keepdims=True)
    return bool(totals.all() and np.ptp(amounts / totals, axis=0).max() > _FORMULA_TOLERANCE)


def _formula_note(crystal: Crystal, stated: Mapping[str, float]) -> str:
    if _contradicts(crystal, stated):
        return (
            f"the file states {_spelled(stated)}, but its sites, which were used, give {_spelled(crystal.composition)}"
        )
    if absent := sorted(stated.keys() - crystal.composition.keys()):
        return f"the file's formula has {' and '.join(absent)}, but no site does; the sites were used"
    return ""


def _spelled(composition: Mapping[str, float]) -> str:
    return "".join(f"{symbol}{amount:.4g}" for symbol, amount in composition.items())
