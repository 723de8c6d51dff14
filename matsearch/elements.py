"""The periodic table.

Only the symbols are spelled out here, because a formula query needs nothing else and has no time to import a
library for them. Every other number comes from pymatgen, on first use.
"""

from dataclasses import dataclass
from functools import cache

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


@dataclass(frozen=True)
class Element:
    """What the describer needs to know of an element."""

    name: str
    group: int  # 3 for the lanthanides and actinides
    row: int
    electronegativity: float | None  # Pauling's
    radius: float  # covalent, Å (Cordero et al., Dalton Trans. 2008, 2832)
    order: int  # place in a formula by IUPAC's rule: cations first, fluorine last


@cache
def element(symbol: str) -> Element:
    """Look an element up by its symbol."""
    import warnings

    from pymatgen.core.molecule_structure_comparator import CovalentRadius
    from pymatgen.core.periodic_table import Element as Source

    source = Source(symbol)
    with warnings.catch_warnings(action="ignore"):  # pymatgen warns of each missing value
        return Element(
            name=source.long_name.lower(),
            group=source.group,
            row=source.row,
            electronegativity=float(source.X) if source.X > 0 else None,
            radius=CovalentRadius.radius.get(symbol, CovalentRadius.radius["Cm"]),  # the table ends at curium
            order=source.data.get("IUPAC ordering") or 0,
        )
