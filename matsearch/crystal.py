"""A periodic structure, checked once so that nothing downstream meets a cell that would crash it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from matsearch.elements import ATOMIC_NUMBER
from matsearch.errors import MatsearchError

MAX_SITES = 20_000
MIN_VOLUME_PER_SITE = 1.0  # Å³; diamond has 5.7
MAX_CELL_LENGTH = 2_000.0  # Å
MAX_CELL_VOLUME = 2e6  # Å³; the neighbour search keeps a grid over the whole cell

Site = tuple[tuple[str, float], ...]
"""The elements that share a site, each with its occupancy: `(("Bi", 0.25), ("Sb", 0.75))`."""


@dataclass(frozen=True, eq=False)
class Crystal:
    """A cell and its sites."""

    lattice: NDArray[np.float64]  # (3, 3), Å, a vector a row
    positions: NDArray[np.float64]  # (sites, 3), fractional
    sites: tuple[Site, ...]

    def __post_init__(self) -> None:
        if not self.sites:
            raise MatsearchError("the structure has no atoms")
        if len(self.sites) > MAX_SITES:
            raise MatsearchError(f"the cell has {len(self.sites):,} sites, over the limit of {MAX_SITES:,}")
        if self.lattice.shape != (3, 3) or self.positions.shape != (len(self.sites), 3):
            raise MatsearchError("the structure needs three cell vectors, and three coordinates for each atom")
        if not (np.isfinite(self.lattice).all() and np.isfinite(self.positions).all()):
            raise MatsearchError("the cell or an atom's position is not a finite number")
        if np.abs(self.lattice).max() > MAX_CELL_LENGTH or self.volume > MAX_CELL_VOLUME:
            raise MatsearchError(
                f"the cell is over the limit of {MAX_CELL_LENGTH:,.0f} Å a side or {MAX_CELL_VOLUME:,.0f} Å³: "
                "check that its vectors are in Å"
            )
        if self.volume < MIN_VOLUME_PER_SITE * len(self.sites):
            raise MatsearchError("the cell is flat or too small for its atoms: check its vectors, which must be in Å")
        if unknown := sorted({symbol for site in set(self.sites) for symbol, _ in site} - ATOMIC_NUMBER.keys()):
            raise MatsearchError(f"unknown element {unknown[0]}")

    @property
    def volume(self) -> float:
        """Of the cell, in Å³."""
        return abs(float(np.linalg.det(self.lattice)))

    @property
    def composition(self) -> dict[str, float]:
        """Atoms of each element in the cell, weighted by occupancy."""
        amounts: dict[str, float] = defaultdict(float)
        for site in self.sites:
            for symbol, occupancy in site:
                amounts[symbol] += occupancy
        return dict(amounts)
