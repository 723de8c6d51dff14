"""From the ranker's outputs for both carriers and both dopings to the one prediction that is asked for."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from matsearch.predict.ranker import Outputs
from matsearch.properties import CARRIERS, NAMES, SEEBECK, ZT
from matsearch.results.records import Predicted

TAIL = 0.05  # of each side of an interval
DIGITS = 4


class Estimates:
    """Predictions for n rows. With no `carrier`, a row gets its better type `at_best` doping, else its likelier one."""

    def __init__(self, outputs: Outputs, temperature: Any, carrier: str | None, at_best: bool) -> None:
        rows = np.arange(len(outputs.written))
        self._outputs, self._temperature = outputs, np.full(len(rows), temperature, float)
        self._at_best = at_best and outputs.best is not None
        if outputs.p_chance is None or outputs.better is None:
            self._chosen = rows, np.zeros_like(rows)
        elif carrier:
            self._chosen = rows, np.full_like(rows, CARRIERS.index(carrier))
        else:
            self._chosen = rows, outputs.better if at_best else (outputs.p_chance > 0.5).astype(np.int64)
        self._type_in_doubt = carrier is None and not at_best
        values = outputs.best if self._at_best and outputs.best is not None else outputs.written
        self.values: NDArray[np.float32] = values[self._chosen]  # (n, properties)

    def intervals(self) -> NDArray[np.float32] | None:
        """(n, properties, 2)."""
        both = self._outputs.best_interval if self._at_best else self._outputs.written_interval
        if both is None or self._outputs.p_chance is None:
            return None
        intervals = both[self._chosen]
        if self._type_in_doubt:
            # Where the other type is likelier than a tail, the interval of S reaches across zero into it.
            rows, carrier = self._chosen
            doubt = np.minimum(self._outputs.p_chance, 1 - self._outputs.p_chance)
            near, far = np.sort(np.abs(both[rows, 1 - carrier, SEEBECK]), axis=1).T
            depth = np.clip((1 - TAIL / np.maximum(doubt, 1e-9) - TAIL) / (1 - 2 * TAIL), 0, 1)
            reach, crosses = near * (far / near) ** depth * (1 - 2 * carrier), doubt > TAIL
            intervals[rows[crosses], SEEBECK, 1 - carrier[crosses]] = reach[crosses]
        return intervals

    def extrapolated(self) -> NDArray[np.bool_]:
        """(n,), all false where the recipe cannot tell."""
        flags = self._outputs.extrapolated
        return np.zeros(len(self.values), bool) if flags is None else flags[self._chosen]

    def records(self, places: Sequence[int] | NDArray[np.intp] | slice = slice(None)) -> list[Predicted]:
        """The rows at `places`."""
        outputs, intervals = self._outputs, self.intervals()
        chosen = self._chosen[0][places], self._chosen[1][places]
        columns = [self._temperature[places].tolist(), rounded(self.values[places])]
        if outputs.best is not None:
            assert intervals is not None and outputs.best_interval is not None
            assert outputs.extrapolated is not None and outputs.p_chance is not None
            spans = np.concatenate([intervals[places], outputs.best_interval[chosen][:, ZT, None]], axis=1)
            columns += [
                rounded(outputs.best[chosen][:, [ZT, SEEBECK]]),
                [dict(zip((*NAMES, "best_zt"), row, strict=True)) for row in rounded(spans)],
                outputs.extrapolated[chosen].tolist(),
                outputs.p_chance[places].astype(float).round(3).tolist(),
            ]
        doping = "best" if self._at_best else "as written"
        return [self._record(doping, *row) for row in zip(*columns, strict=True)]

    @staticmethod
    def _record(doping: str, temperature: float, values: Any, best: Any = (None, None), *rest: Any) -> Predicted:
        return Predicted(temperature, CARRIERS[values[SEEBECK] > 0], doping, *values, *best, *rest)


def rounded(values: NDArray[np.floating]) -> list[Any]:
    """As nested lists, to `DIGITS` significant digits, so that the last bits of float32 do not show."""
    exact = values.astype(np.float64)
    decimals = DIGITS - 1 - np.floor(np.log10(np.maximum(np.abs(exact), 1e-18)))
    up, down = 10 ** np.maximum(decimals, 0), 10 ** np.maximum(-decimals, 0)
    nested: list[Any] = (np.rint(exact * up / down) * down / up).tolist()
    return nested
