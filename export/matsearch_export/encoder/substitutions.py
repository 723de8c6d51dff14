"""Which elements stand in for each other, learnt from pairs of analogues among the structures."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from matsearch.composition import composition_key
from matsearch.describe.facts import Facts
from matsearch.elements import ATOMIC_NUMBER, SYMBOLS, row_and_group
from matsearch.inputs.formula import parse_formula
from matsearch_export.data.elements import element_properties
from matsearch_export.data.textbook import PAIRS

# How much each source counts toward the likeness of two elements.
SUBSTITUTION, PERIODIC_TABLE, GROUP, LITERATURE = 0.4, 0.25, 0.22, 0.13


def substitution_counts(plausible: Sequence[Facts]) -> NDArray[np.float64]:
    """(118, 118): how often swapping two elements turns one plausible crystal into another of the same prototype."""
    tested = {frozenset(composition_key(parse_formula(each)) for each in pair) for pair in PAIRS}
    siblings: dict[object, dict[int, int]] = defaultdict(dict)
    for facts in plausible:
        key = composition_key(facts.composition)
        for symbol, amount in facts.composition.items():
            rest = frozenset(facts.composition.items()) - {(symbol, amount)}
            siblings[facts.label, amount, rest][ATOMIC_NUMBER[symbol] - 1] = key
    counts = np.zeros((len(SYMBOLS), len(SYMBOLS)))
    for group in siblings.values():
        for first, second in combinations(group, 2):
            if frozenset((group[first], group[second])) not in tested:
                counts[first, second] += 1 / (len(group) - 1)  # a site that takes anything says little
    return counts + counts.T


def element_vectors(plausible: Sequence[Facts], literature: NDArray[np.float32]) -> NDArray[np.float64]:
    """Unit rows, one an element, whose dot product is high for elements that are alike."""
    counts = substitution_counts(plausible)
    profile = np.sqrt(counts + np.diag(counts.max(axis=1)))
    properties = element_properties().astype(np.float64)
    nearness = np.exp(-((properties[:, None] - properties) ** 2).sum(axis=2) / 4)
    words = literature - literature[: SYMBOLS.index("Am")].mean(axis=0)
    groups = np.eye(19)[[row_and_group(symbol)[1] for symbol in SYMBOLS]]  # a swap within one keeps the electron count
    parts = zip((SUBSTITUTION, PERIODIC_TABLE, GROUP, LITERATURE), (profile, nearness, groups, words), strict=True)
    return unit_rows(np.hstack([np.sqrt(weight) * unit_rows(part) for weight, part in parts]))


def unit_rows(matrix: NDArray[np.floating]) -> NDArray[np.float64]:
    unit: NDArray[np.float64] = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
    return unit
