"""The paper's describer (Ganose and Jain, MRS Commun. 9, 874). It takes seconds to import and to run."""

import re
import warnings
from functools import cache
from typing import Any

from pymatgen.core import Structure
from robocrys import StructureCondenser, StructureDescriber
from robocrys.condense import condenser
from robocrys.condense.molecule import MoleculeNamer

from matsearch.crystal import Crystal
from matsearch.errors import MatsearchError


class _OfflineNamer(MoleculeNamer):  # type: ignore[misc]
    """robocrys asks PubChem for the names of molecules, and its condenser has no switch for that."""

    def __init__(self) -> None:
        super().__init__(use_online_pubchem=False)


condenser.MoleculeNamer = _OfflineNamer


@cache
def _condenser(symprec: float) -> Any:
    return StructureCondenser(symprec=symprec)


def condense(crystal: Crystal, symprec: float = 0.01) -> dict[str, Any]:
    """robocrys's facts. The default tolerance, in Å, is its own."""
    if any(len(site) > 1 or site[0][1] < 1 for site in crystal.sites):
        raise MatsearchError("robocrys cannot describe partial occupancies: give an ordered cell")
    structure = Structure(crystal.lattice, [site[0][0] for site in crystal.sites], crystal.positions)
    try:
        with warnings.catch_warnings(action="ignore"):
            condensed: dict[str, Any] = _condenser(symprec).condense_structure(structure)
    except Exception as error:  # it lets through whatever its libraries raise
        raise MatsearchError(f"robocrys cannot describe this structure ({error!r})") from error
    return condensed


def prose(condensed: dict[str, Any]) -> str:
    """robocrys's text, without the `np.int64(...)` that it leaves around some numbers."""
    return re.sub(r"np\.\w+\(([^()]*)\)", r"\1", StructureDescriber().describe(condensed))


def write(crystal: Crystal) -> str:
    return prose(condense(crystal))
