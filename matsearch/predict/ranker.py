"""The ranker's graph: what it takes and what it gives. Training, indexing and queries all feed it through here."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from matsearch.composition import Composition, fraction_matrix
from matsearch.properties import CARRIERS
from matsearch.runtime import open_session

BATCH = 128  # rows at a time, so that the graph's work stays in the processor's cache
FORMULA_INPUT = "formula_vector"  # only the paper's recipe takes it

_PEARSON = re.compile(r"_[amothc]([PABCSIRF])(\d+)_")
_LATTICE_POINTS = {"P": 1, "R": 3, "F": 4}


class Subject(NamedTuple):
    """A material as the ranker sees it."""

    composition: Composition  # with its dopants
    host: Composition  # of the crystal
    prototype: str
    gap: int  # a place in `columns.GAP`
    seen: Sequence[str]  # the carrier types of this crystal that the ranker was trained on


Inputs = dict[str, NDArray[Any]]


def ranker_inputs(subjects: Sequence[Subject], vectors: NDArray[np.floating]) -> Inputs:
    """All that the graph takes but `temperature`, in K."""
    compositions = fraction_matrix([each.composition for each in subjects])
    undoped = all(each.host is each.composition for each in subjects)
    return {
        "composition": compositions,
        "host": compositions if undoped else fraction_matrix([each.host for each in subjects]),
        "vector": np.asarray(vectors, np.float32),
        "cell_atoms": np.array([_primitive_atoms(each.prototype) for each in subjects], np.float32),
        "gap": np.array([each.gap for each in subjects], np.int64),
        "seen": np.array([carrier in each.seen for each in subjects for carrier in CARRIERS], np.float32).reshape(
            -1, 2
        ),
    }


@cache
def _primitive_atoms(prototype: str) -> float:
    pearson = _PEARSON.search(prototype)
    assert pearson
    return int(pearson[2]) / _LATTICE_POINTS.get(pearson[1], 2)


def paper_formula(composition: Composition) -> str:
    """The text that the paper's recipe encodes: the formula normalised to its most abundant element."""
    most = max(composition.values())
    return "".join(f"{symbol}{round(amount / most, 4):g}" for symbol, amount in sorted(composition.items()))


class Outputs(NamedTuple):
    """For n rows. Carriers are in the order of `CARRIERS`, and properties in the order and units of `PROPERTIES`.

    The paper's ranker gives `written` alone, for one carrier, which the sign of S tells.
    """

    written: NDArray[np.float32]  # (n, carriers, properties): for the formula as it stands
    best: NDArray[np.float32] | None = None  # the same at the best doping
    written_interval: NDArray[np.float32] | None = None  # (n, carriers, properties, 2): 90%
    best_interval: NDArray[np.float32] | None = None
    p_chance: NDArray[np.float32] | None = None  # (n,): that the formula as it stands is p type
    better: NDArray[np.int64] | None = None  # (n,): the carrier with the higher best zT, of those achieved if any were
    extrapolated: NDArray[np.bool_] | None = None  # (n, carriers): nothing like it was measured at this temperature


class Ranker:
    """The MMoE in ONNX Runtime."""

    def __init__(self, model: bytes, device: str = "auto") -> None:
        self._session = open_session(model, device, optimise=False)  # it would double the loading and gain nothing
        self.inputs: list[str] = [each.name for each in self._session.get_inputs()]
        self.outputs: list[str] = [each.name for each in self._session.get_outputs()]
        self.providers: list[str] = self._session.get_providers()

    def run(self, inputs: Inputs, temperature: float | NDArray[np.floating]) -> Outputs:
        """`temperature` is one for all rows, or one each."""
        count = len(inputs["vector"])
        inputs = inputs | {"temperature": np.full(count, temperature, np.float32)}
        batches = [
            self._session.run(None, {name: inputs[name][start : start + BATCH] for name in self.inputs})
            for start in range(0, count, BATCH)
        ]
        return Outputs(**dict(zip(self.outputs, map(np.concatenate, zip(*batches, strict=True)), strict=True)))
