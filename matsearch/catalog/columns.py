"""The few fixed-width facts that filters test for every entry at once, as one memory-mapped array."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from matsearch.elements import ATOMIC_NUMBER

# Each class is stored as its place in these tuples.
STABILITY = (None, "stable", "metastable", "unstable", "very unstable")
GAP = (None, "metal", "possible semiconductor", "semiconductor", "insulator")

DTYPE = np.dtype(
    [
        ("light", "<u8"),  # a bit for each of the first 64 elements
        ("heavy", "<u8"),  # and for the rest
        ("prototype", "<u4"),  # its code in the `prototype` table
        ("family", "u1"),
        ("anion", "u1"),  # the atomic number of its main anion; 0 for an element or an intermetallic
        ("stability", "u1"),
        ("gap", "u1"),
        ("preferred", "?"),  # whether it is the entry that its formula means
        ("alloy_model", "?"),  # whether it is only an ordered cell that stands for an alloy or a doped crystal
    ]
)
Columns = NDArray[np.void]
Bits = Columns | Mapping[str, NDArray[Any]]  # anything with `light` and `heavy`


def element_bits(symbols: Iterable[str]) -> tuple[np.uint64, np.uint64]:
    """The `light` and `heavy` columns for a set of elements."""
    heavy, light = divmod(sum(1 << ATOMIC_NUMBER[symbol] - 1 for symbol in set(symbols)), 1 << 64)
    return np.uint64(light), np.uint64(heavy)


def has_any(columns: Bits, symbols: Iterable[str]) -> NDArray[np.bool_]:
    light, heavy = element_bits(symbols)
    found: NDArray[np.bool_] = ((columns["light"] & light) != 0) | ((columns["heavy"] & heavy) != 0)
    return found


def count_among(columns: Bits, symbols: Iterable[str]) -> NDArray[np.uint8]:
    """How many of `symbols` each entry holds."""
    light, heavy = element_bits(symbols)
    counts: NDArray[np.uint8] = np.bitwise_count(columns["light"] & light) + np.bitwise_count(columns["heavy"] & heavy)
    return counts
