"""The facts of many crystals as numbers. They use only what the prose says, so the encoder can learn them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from matsearch.composition import fractions
from matsearch.describe.analysis import SHARED_PARTS
from matsearch.describe.facts import Facts
from matsearch.describe.geometry import SHAPES
from matsearch.describe.prose import MOST_ENVIRONMENTS, rough_percent
from matsearch.elements import ATOMIC_NUMBER, SYMBOLS

COORDINATIONS = np.array([1, 2, 3, 4, 5, 6, 7.5, 9, 12, 15])

_SHAPE = {name: place for place, name in enumerate([*SHAPES, *SHARED_PARTS])}
_SOFT_COORDINATION = np.exp(-(np.log((np.arange(57)[:, None] + 1) / (COORDINATIONS + 1)) ** 2) / 0.04)


@dataclass(frozen=True)
class Descriptors:
    """A row a crystal."""

    cations: NDArray[np.float32]  # (n, 118): atomic fractions
    anions: NDArray[np.float32]  # (n, 118)
    coordination: NDArray[np.float32]  # (n, 2 × coordinations): of cations and of anions, as smooth histograms
    shapes: NDArray[np.float32]  # (n, shapes and shared parts): of cations
    packing: NDArray[np.float32]  # (n, 4): dimensionality, log volume, mean bond length, log of the elements
    families: list[str | None]


def descriptors(crystals: Sequence[Facts]) -> Descriptors:
    count = len(crystals)
    atoms = np.zeros((count, 2, len(SYMBOLS)), np.float32)
    coordination = np.zeros((count, 2, len(COORDINATIONS)), np.float32)
    shapes = np.zeros((count, len(_SHAPE)), np.float32)
    packing = np.zeros((count, 4), np.float32)
    for row, facts in enumerate(crystals):
        length = 0.0
        for symbol, exact in fractions(facts.composition).items():
            share = rough_percent(exact) / 100
            told = [each for each in facts.environments if each.element == symbol][:MOST_ENVIRONMENTS]
            role = int(bool(told) and told[0].anion)
            atoms[row, role, ATOMIC_NUMBER[symbol] - 1] = share
            for each in told:
                weight = share / len(told)
                length += weight * each.length
                coordination[row, role] += weight * _SOFT_COORDINATION[each.coordination]
                for name in () if role else filter(None, [each.geometry, *each.sharing]):
                    shapes[row, _SHAPE[name]] += weight
        packing[row] = facts.dimensionality, np.log(min(facts.volume, 100)), length, np.log(len(facts.composition))
    totals = np.maximum(atoms.sum(axis=2, keepdims=True), 1e-6)
    return Descriptors(
        cations=atoms[:, 0],
        anions=atoms[:, 1],
        coordination=(coordination / totals).reshape(count, -1),
        shapes=shapes / totals[:, 0],
        packing=packing,
        families=[facts.family for facts in crystals],
    )
