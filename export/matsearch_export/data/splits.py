"""Which hosts are set aside, and how the rest are cut into folds."""

from hashlib import sha256

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from matsearch.composition import Composition, major_elements

FOLDS = 5


def host_name(composition: Composition) -> str:
    """For splits, a host is the set of elements at 10 atomic percent or more: `Co-Sb`."""
    return "-".join(sorted(major_elements(composition)))


def set_aside(host: str) -> bool:
    """Whether a host is in the fifth that no choice of model may see. It depends on nothing but the host's name."""
    return int.from_bytes(sha256(host.encode()).digest()[:8], "big") % 5 == 0


def assign_folds(groups: pd.Series, seed: int) -> NDArray[np.intp]:
    """A fold for each row. A group stays whole, and folds get about as many rows each."""
    sizes = groups.value_counts().sort_index().sample(frac=1, random_state=seed)
    totals, fold_of = np.zeros(FOLDS), {}
    for group, size in sizes.items():
        fold_of[group] = int(totals.argmin())
        totals[fold_of[group]] += size
    return np.asarray(groups.map(fold_of), np.intp)
