"""The map's file: each entry's place in the plane, and its region."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matsearch.describe.keywords import ANION_NAMES
from matsearch.elements import SYMBOLS

DTYPE = np.dtype([("x", "<u2"), ("y", "<u2"), ("region", "<u2")])
SCALE = 65535  # x and y run from 0 to this


class Map(NamedTuple):
    """Every entry, in the catalog's order."""

    x: NDArray[np.float32]  # from 0 to 1
    y: NDArray[np.float32]
    zt: NDArray[np.float32]  # at the best doping, to a few percent
    listed: NDArray[np.bool_]  # whether a list may hold it by default


def group_names(anion: int) -> list[str]:
    """For a number in the `anion` column: its own name, then any wider one, as in `bromide, halide`."""
    return ANION_NAMES[SYMBOLS[anion - 1]].split() if anion else ["intermetallic"]


def group_name(anion: int) -> str:
    return group_names(anion)[0]
