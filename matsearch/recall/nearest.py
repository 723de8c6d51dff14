"""The entries nearest to a vector, among those that a mask allows."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from matsearch.catalog.vectors import Vectors
from matsearch.composition import Composition, distance
from matsearch.recall.masks import Mask

OVER_FETCH = 6  # about two entries in five pass the default rules, and fewer near a much-studied compound
LIGHT_DOPING = 0.05  # of the atoms; a filled skutterudite has 0.06


def nearest_first(vectors: Vectors, vector: NDArray[np.float32], mask: Mask, count: int) -> Iterator[NDArray[np.intp]]:
    """Rows in batches, nearest first, until all are given: one batch from the graph, then ever wider exact scans."""
    given = np.zeros(0, np.intp)
    if OVER_FETCH * count < min(int(np.count_nonzero(mask)), len(mask) // 20):
        rows = vectors.nearest(vector, OVER_FETCH * count)
        given = rows[mask[rows]]
        yield given
    left = mask.copy()
    left[given] = False
    while left.any():
        rows = vectors.nearest_among(vector, count, np.flatnonzero(left))
        yield rows
        left[rows] = False
        count *= 4


def is_variant(candidate: Composition, others: Iterable[Composition]) -> bool:
    """Whether it is one of `others`, or the two differ by light doping. Ca14AlSb11 is no variant of Ca14MnSb11."""
    nested = (other for other in others if candidate.keys() <= other.keys() or other.keys() <= candidate.keys())
    return any(distance(candidate, other) < LIGHT_DOPING for other in nested)
