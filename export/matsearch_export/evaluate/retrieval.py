"""The paper's scores for a list: precision@15% and nDCG, with relevance from measured properties."""

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import ndcg_score

from matsearch.rank import relevance

RELEVANT_SHARE = 0.15


def list_scores(
    query: NDArray[np.floating], measured: NDArray[np.floating], order_by: NDArray[np.floating]
) -> list[float]:
    """Precision@15% and nDCG of candidates ordered by `order_by`, highest first.

    `query` is (5,) and `measured` (candidates, 5): each host's mean measured properties.
    """
    truth = relevance(query, measured)
    count = max(1, round(RELEVANT_SHARE * len(truth)))
    found = np.intersect1d(np.argsort(-truth)[:count], np.argsort(-order_by, kind="stable")[:count])
    return [len(found) / count, float(ndcg_score([truth], [order_by], ignore_ties=True))]


def recall_scores(measured: NDArray[np.floating], vectors: NDArray[np.floating]) -> NDArray[np.float64]:
    """(hosts, 2): the scores of each host's list of all the others by cosine."""
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    others = ~np.eye(len(unit), dtype=bool)
    return np.array([list_scores(measured[i], measured[rest], unit[rest] @ unit[i]) for i, rest in enumerate(others)])
