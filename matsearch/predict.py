"""The ranker: five properties for n and p type, as a formula stands and at its host's best doping."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from matsearch.composition import Composition, fraction_matrix
from matsearch.runtime import open_session

BATCH = 256  # rows at a time, so that the graph's work stays in the processor's cache
OUTPUTS = ("written", "best", "spread", "best_spread", "p_chance", "extrapolated")

_PEARSON = re.compile(r"_[amothc]([PABCSIRF])(\d+)_")
_LATTICE_POINTS = {"P": 1, "R": 3, "F": 4}


class Subject(NamedTuple):
    """A material as the ranker sees it."""

    composition: Composition  # with its dopants
    host: Composition  # of the crystal
    prototype: str
    gap: int  # a place in `columns.GAP`
    seen: bool  # whether the ranker was trained on samples of this crystal


Inputs = dict[str, NDArray[Any]]


def ranker_inputs(subjects: Sequence[Subject], vectors: NDArray[np.floating], temperature: Any) -> Inputs:
    """What the graph takes, for training and queries alike. `temperature` is in K: one for all, or one each."""
    return {
        "composition": fraction_matrix([each.composition for each in subjects]),
        "host": fraction_matrix([each.host for each in subjects]),
        "vector": np.asarray(vectors, np.float32),
        "cell_atoms": np.array([_primitive_atoms(each.prototype) for each in subjects], np.float32),
        "gap": np.array([each.gap for each in subjects], np.int64),
        "seen": np.array([each.seen for each in subjects], np.float32),
        "temperature": np.full(len(subjects), temperature, np.float32),
    }


def _primitive_atoms(prototype: str) -> float:
    pearson = _PEARSON.search(prototype)
    assert pearson
    return int(pearson[2]) / _LATTICE_POINTS.get(pearson[1], 2)


@dataclass(frozen=True)
class Predictions:
    """For n rows. Carriers are in the order of `CARRIERS`, and properties in the order and units of `PROPERTIES`."""

    written: NDArray[np.float32]  # (n, carriers, properties): for the formula as it stands
    best: NDArray[np.float32]  # the same at the doping that gives the highest zT
    spread: NDArray[np.float32]  # (n, carriers, properties, 2): the 90% interval of `written`
    best_spread: NDArray[np.float32]  # and of `best`
    p_chance: NDArray[np.float32]  # (n,): that the formula as it stands is p type
    extrapolated: NDArray[np.bool_]  # (n, carriers): nothing like it was measured, at least not at this temperature


class Ranker:
    """The MMoE ensemble in ONNX Runtime."""

    def __init__(self, model: Path, device: str = "auto") -> None:
        self._session = open_session(model, device)

    @property
    def providers(self) -> list[str]:
        return list(self._session.get_providers())

    def run(self, inputs: Inputs) -> Predictions:
        batches = [
            self._session.run(OUTPUTS, {name: values[start : start + BATCH] for name, values in inputs.items()})
            for start in range(0, len(inputs["temperature"]), BATCH)
        ]
        return Predictions(*map(np.concatenate, zip(*batches, strict=True)))
