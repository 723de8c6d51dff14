"""Relevance: how alike two materials' five properties are (Qu, Xie and Ertekin, arXiv:2305.01101)."""

import numpy as np
from numpy.typing import NDArray

from matsearch.properties import PROPERTIES

MIN_DIFFERENCE = 0.01  # under the sum, so that a twin of the query does not get an infinite relevance

_FLOORS = np.array([each.floor for each in PROPERTIES])


def relevance(query: NDArray[np.floating], candidates: NDArray[np.floating]) -> NDArray[np.float64]:
    """1 / TAPD, the total absolute percent difference, over the best in the list.

    `query` is (5,) and `candidates` (n, 5). The Seebeck coefficient counts by its size, not its sign.
    """
    differences = np.abs(np.abs(candidates) - np.abs(query)) / np.maximum(np.abs(query), _FLOORS)
    closeness: NDArray[np.float64] = 1 / np.maximum(differences.sum(axis=1), MIN_DIFFERENCE)
    return closeness / float(closeness.max(initial=1e-300))
