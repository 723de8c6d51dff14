"""Scores of predictions against measurements. σ, κ and the power factor are scored as logarithms."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import spearmanr
from sklearn.metrics import mean_absolute_error, r2_score

from matsearch.properties import PROPERTIES

Values = NDArray[np.floating]

TITLES = [f"log {each.symbol}" if each.logarithmic else each.symbol for each in PROPERTIES]
RESAMPLES = 500

_LOGARITHMIC = np.array([each.logarithmic for each in PROPERTIES])
METRICS: dict[str, Callable[[Values, Values], float]] = {
    "R²": r2_score,
    "MAE": mean_absolute_error,
    "rank correlation": lambda truth, guess: spearmanr(truth, guess).statistic if np.ptp(guess) else 0.0,
}


def scaled(values: Values) -> Values:
    """(rows, properties) on the scale that is scored."""
    return np.where(_LOGARITHMIC, np.log10(np.maximum(np.abs(values), 1e-12)), values)


def score(truth: Values, guesses: Mapping[str, Values], metric: str) -> pd.DataFrame:
    """A row a model. All values are `scaled`."""
    rows = {name: list(map(METRICS[metric], truth.T, guess.T)) for name, guess in guesses.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=TITLES)


def bootstrap(truth: Values, guess: Values, hosts: pd.Series) -> Values:
    """R² as (resamples, properties), drawing whole hosts. The draws are the same for every `guess`."""
    codes, names = pd.factorize(hosts)
    counts = np.random.default_rng(0).multinomial(len(names), np.full(len(names), 1 / len(names)), RESAMPLES)
    weights = counts[:, codes] / counts[:, codes].sum(axis=1, keepdims=True)
    return np.asarray(1 - weights @ (truth - guess) ** 2 / (weights @ truth**2 - (weights @ truth) ** 2))


def spans(resampled: Values) -> list[str]:
    """The 90% interval of each column."""
    return [f"{low:.2f} to {high:.2f}" for low, high in np.quantile(resampled, [0.05, 0.95], axis=0).T]


def section(title: str, table: pd.DataFrame, digits: int = 2) -> str:
    """As Markdown."""
    cells = table.map(lambda cell: f"{cell:.{digits}f}" if isinstance(cell, float) else cell)
    cells = cells.reset_index(names=[name or "" for name in table.index.names], allow_duplicates=True)
    return f"## {title}\n\n{cells.to_markdown(index=False, disable_numparse=True)}\n"
