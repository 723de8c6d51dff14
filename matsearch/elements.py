"""The periodic table.

Only the symbols are spelled out here, because a formula query needs nothing else and has no time to import a
library for them. Every other number comes from pymatgen's and gemmi's tables, on first use.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

SYMBOLS = tuple(
    """
    H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr Rb Sr Y
    Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re
    Os Ir Pt Au Hg Tl Pb Bi Po At Rn Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg
    Cn Nh Fl Mc Lv Ts Og
    """.split()  # noqa: SIM905
)
ATOMIC_NUMBER = {symbol: number for number, symbol in enumerate(SYMBOLS, start=1)}

NOBLE_GASES = frozenset({"He", "Ne", "Ar", "Kr", "Xe", "Rn"})
# No stable isotope. Bismuth's half-life is a billion times the age of the universe, so it counts as stable.
RADIOACTIVE = frozenset({"Tc", "Pm", *SYMBOLS[ATOMIC_NUMBER["Bi"] :]})


_ROW_ENDS = (0, 2, 10, 18, 36, 54, 86, 118)


@cache
def row_and_group(symbol: str) -> tuple[int, int]:
    """An element's place in the table. The lanthanides and actinides are in group 3."""
    number = ATOMIC_NUMBER[symbol]
    row = next(row for row, end in enumerate(_ROW_ENDS) if number <= end)
    from_left, from_right = number - _ROW_ENDS[row - 1], 18 - (_ROW_ENDS[row] - number)
    return row, from_left if from_left <= 2 and symbol != "He" else max(from_right, 3)


@dataclass(frozen=True)
class Element:
    """What the describer needs to know of an element."""

    name: str
    electronegativity: float | None  # Pauling's
    radius: float  # covalent, Å (Cordero et al., Dalton Trans. 2008, 2832)
    order: int  # place in a formula by IUPAC's rule: cations first, fluorine last
    mendeleev: float  # place on Pettifor's scale, where neighbours substitute for each other


@cache
def pymatgen_table(name: str) -> dict[str, Any]:
    """One of pymatgen's data files. Importing the modules that hold them would take from 0.1 s to 4 s."""
    import gzip
    import json
    from importlib.resources import files

    table: dict[str, Any] = json.loads(gzip.decompress(files("pymatgen").joinpath(name).read_bytes()))
    return table


@cache
def element(symbol: str) -> Element:
    """Look an element up by its symbol."""
    import gemmi

    row = pymatgen_table("core/periodic_table.json.gz")[symbol]
    return Element(
        name=row["Name"].lower(),
        electronegativity=row.get("X"),
        radius=round(gemmi.Element(symbol).covalent_r, 2),
        order=row.get("IUPAC ordering") or 0,
        mendeleev=row.get("Mendeleev no") or 0,
    )
