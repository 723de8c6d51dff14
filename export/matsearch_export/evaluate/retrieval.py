"""The paper's scores for a list: precision@15% and nDCG, with relevance from measured properties."""

import numpy as np
from numpy.typing import NDArray

from matsearch.rank import relevance

RELEVANT_SHARE = 0.15
LIST_TITLES = ["precision@15%", "nDCG"]


def list_scores(
    query: NDArray[np.floating], measured: NDArray[np.floating], order_by: NDArray[np.floating]
) -> list[float]:
    """Precision@15% and nDCG of candidates ordered by `order_by`, highest first.

    `query` is (5,) and `measured` (candidates, 5): each host's mean measured properties.
    """
    truth = relevance(query, measured)
    count = max(1, round(RELEVANT_SHARE * len(truth)))
    best, order = np.argsort(-truth), np.argsort(-order_by, kind="stable")
    discounts = 1 / np.log2(np.arange(len(truth)) + 2)
    return [
        len(np.intersect1d(best[:count], order[:count])) / count,
        float(truth[order] @ discounts / (truth[best] @ discounts)),
    ]


def chance_scores(query: NDArray[np.floating], measured: NDArray[np.floating]) -> list[float]:
    """The mean `list_scores` of all orders."""
    truth, discounts = np.sort(relevance(query, measured))[::-1], 1 / np.log2(np.arange(len(measured)) + 2)
    return [
        max(1, round(RELEVANT_SHARE * len(truth))) / len(truth),
        truth.mean() * discounts.sum() / (truth @ discounts),
    ]


def recall_scores(measured: NDArray[np.floating], vectors: NDArray[np.floating]) -> NDArray[np.float64]:
    """(hosts, 2): the scores of each host's list of all the others by cosine."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    others = ~np.eye(len(unit), dtype=bool)
    return np.array([list_scores(measured[i], measured[rest], unit[rest] @ unit[i]) for i, rest in enumerate(others)])
