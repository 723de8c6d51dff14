"""What has been measured: a summary for each crystal that hosts samples in the ranker's training data."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from matsearch.catalog.columns import STABILITY, Columns
from matsearch.catalog.entries import Entries
from matsearch.composition import Composition, composition_key


class Measured(NamedTuple):
    """A crystal's samples, doped and alloyed ones included."""

    samples: int
    types: list[str]  # the carrier types achieved
    peak_zt: float
    peak_formula: str
    peak_temperature: float  # K
    max_temperature: float  # K
    doi: str | None  # of the paper with the peak


class Measurements:
    """`summaries` maps a composition's key to the crystal's prototype, whether that was borrowed, and `Measured`."""

    def __init__(self, summaries: dict[str, list[Any]], entries: Entries, columns: Columns) -> None:
        self._summaries, self._entries, self._columns = summaries, entries, columns

    def of_crystal(self, composition: Composition, prototype: str) -> Measured | None:
        """For a crystal that the catalog lacks."""
        found = self._summaries.get(str(composition_key(composition)))
        return Measured(*found[2:]) if found and found[0] == prototype else None

    @cached_property
    def by_row(self) -> dict[int, Measured]:
        """For the catalog's entries."""
        hosts = {}
        for key, row, prototype in self._entries.preferred(map(int, self._summaries)):
            wanted, borrowed, *summary = self._summaries[str(key)]
            # The samples of ZrCoSb are not those of its entry, which has the right label and the wrong site order.
            if prototype == wanted and not (borrowed and STABILITY[self._columns["stability"][row]] == "very unstable"):
                hosts[row] = Measured(*summary)
        return hosts

    @cached_property
    def mask(self) -> NDArray[np.bool_]:
        """Which entries host samples."""
        mask = np.zeros(len(self._columns), bool)
        mask[list(self.by_row)] = True
        return mask
