"""Textbook crystals, built from their Wyckoff positions by pymatgen."""

from functools import cache

from pymatgen.core import Lattice, Structure

cubic, hexagonal, tetragonal, orthorhombic = Lattice.cubic, Lattice.hexagonal, Lattice.tetragonal, Lattice.orthorhombic
HALF, QUARTER, ORIGIN = (0.5, 0.5, 0.5), (0.25, 0.25, 0.25), (0, 0, 0)

# formula: space group, lattice, sites
WYCKOFFS = {
    "NaCl": (225, cubic(5.64), [("Na", ORIGIN), ("Cl", HALF)]),
    "PbTe": (225, cubic(6.46), [("Pb", ORIGIN), ("Te", HALF)]),
    "PbSe": (225, cubic(6.12), [("Pb", ORIGIN), ("Se", HALF)]),
    "CsCl": (221, cubic(4.12), [("Cs", ORIGIN), ("Cl", HALF)]),
    "GaAs": (216, cubic(5.65), [("Ga", ORIGIN), ("As", QUARTER)]),
    "Cu": (225, cubic(3.61), [("Cu", ORIGIN)]),
    "CaF2": (225, cubic(5.46), [("Ca", ORIGIN), ("F", QUARTER)]),
    "Mg2Si": (225, cubic(6.35), [("Si", ORIGIN), ("Mg", QUARTER)]),
    "TiNiSn": (216, cubic(5.93), [("Ti", ORIGIN), ("Sn", HALF), ("Ni", QUARTER)]),
    "CoSb3": (204, cubic(9.04), [("Co", QUARTER), ("Sb", (0, 0.335, 0.158))]),
    "FeS2": (205, cubic(5.42), [("Fe", ORIGIN), ("S", (0.385, 0.385, 0.385))]),
    "FeSb2": (58, orthorhombic(5.83, 6.54, 3.20), [("Fe", ORIGIN), ("Sb", (0.188, 0.357, 0))]),
    "SrTiO3": (221, cubic(3.905), [("Sr", ORIGIN), ("Ti", HALF), ("O", (0.5, 0.5, 0))]),
    "CaTiO3": (
        62,
        orthorhombic(5.44, 7.64, 5.38),
        [("Ca", (0.036, 0.25, 0.993)), ("Ti", (0, 0, 0.5)), ("O", (0.484, 0.25, 0.071)), ("O", (0.289, 0.037, 0.711))],
    ),
    "Cs2AgBiBr6": (225, cubic(11.27), [("Cs", QUARTER), ("Ag", HALF), ("Bi", ORIGIN), ("Br", (0.25, 0, 0))]),
    "CaCO3": (167, hexagonal(4.99, 17.06), [("Ca", ORIGIN), ("C", (0, 0, 0.25)), ("O", (0.257, 0, 0.25))]),
    "CuGaTe2": (122, tetragonal(6.02, 11.94), [("Cu", ORIGIN), ("Ga", (0, 0, 0.5)), ("Te", (0.25, 0.25, 0.125))]),
    "Cu2FeSnS4": (
        121,
        tetragonal(5.45, 10.76),
        [("Cu", (0, 0.5, 0.25)), ("Fe", ORIGIN), ("Sn", (0, 0, 0.5)), ("S", (0.755, 0.755, 0.870))],
    ),
    "Bi2Te3": (166, hexagonal(4.38, 30.5), [("Bi", (0, 0, 0.4)), ("Te", ORIGIN), ("Te", (0, 0, 0.21))]),
    "Mg3Sb2": (
        164,
        hexagonal(4.56, 7.23),
        [("Mg", ORIGIN), ("Mg", (1 / 3, 2 / 3, 0.634)), ("Sb", (1 / 3, 2 / 3, 0.228))],
    ),
    "CuAlO2": (166, hexagonal(2.86, 16.96), [("Cu", ORIGIN), ("Al", (0, 0, 0.5)), ("O", (0, 0, 0.11))]),
    "ZnO": (186, hexagonal(3.25, 5.21), [("Zn", (1 / 3, 2 / 3, 0)), ("O", (1 / 3, 2 / 3, 0.382))]),
    "TiO2": (136, tetragonal(4.59, 2.96), [("Ti", ORIGIN), ("O", (0.305, 0.305, 0))]),
    "MoS2": (194, hexagonal(3.16, 12.29), [("Mo", (1 / 3, 2 / 3, 0.25)), ("S", (1 / 3, 2 / 3, 0.621))]),
}


@cache
def _built(formula):
    number, lattice, sites = WYCKOFFS[formula]
    return Structure.from_spacegroup(number, lattice, *zip(*sites, strict=True))


def structure(formula, **swaps):
    """A fresh copy, with `swaps` such as Pb="Sn"."""
    made = _built(formula).copy()
    return made.replace_species(swaps) if swaps else made


def save(folder, *formulas, suffix=".cif"):
    """A file for each, named `my-FORMULA`."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"my-{formula}{suffix}" for formula in formulas]
    for formula, path in zip(formulas, paths, strict=True):
        path.write_text(as_text(structure(formula), suffix), encoding="utf-8")
    return paths


def as_text(made, suffix, comment=""):
    if suffix != ".extxyz":
        return made.to(fmt={".cif": "cif", ".vasp": "poscar", ".json": "json"}[suffix])
    lattice = " ".join(map(str, made.lattice.matrix.ravel()))
    atoms = "".join(f"{site.specie} {site.x} {site.y} {site.z}\n" for site in made)
    return f'{len(made)}\nLattice="{lattice}" {comment}\n{atoms}'
