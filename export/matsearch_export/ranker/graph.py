"""The ranker as queries run it: from its belief to properties and their intervals, and from PyTorch to ONNX."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from matsearch.errors import MatsearchError
from matsearch.predict.estimates import TAIL
from matsearch.predict.ranker import Outputs, Ranker
from matsearch.properties import SEEBECK, ZT
from matsearch_export.quiet import quiet
from matsearch_export.ranker import physics
from matsearch_export.ranker.features import Batch
from matsearch_export.ranker.folds import Errors
from matsearch_export.ranker.model import BEST, WRITTEN, Belief, RankerNet

# Errors are about alike in size on the scale log(value + offset).
OFFSETS = torch.tensor([0.0, 0.0, 0.0, 0.5, 0.1])
MAX_DRIFT = 2e-3  # between ONNX and PyTorch, as a share of the value
MIN_ERRORS = 20

_SIGNS = torch.tensor([[-1.0, 1, 1, 1, 1], [1, 1, 1, 1, 1]])  # (carriers, properties)


class Calibration(NamedTuple):
    """From held-out errors, for unseen and for seen hosts."""

    quantiles: Tensor  # (unseen and seen, dopings, properties, low and high), on the scale of `OFFSETS`
    confusion: Tensor  # (unseen and seen,): the chance of p type is drawn toward a half by this share


def properties(causes: Tensor, temperature: Tensor) -> Tensor:
    """(rows, dopings, carriers, properties), with |S|. A formula that beats its host's best doping is the best."""
    values = physics.derive(causes, temperature[:, None, None])
    written, best = values[:, WRITTEN], values[:, BEST]
    return torch.stack([written, torch.where(written[..., ZT:] > best[..., ZT:], written, best)], dim=1)


def calibrate(held_out: Sequence[Errors]) -> Calibration:
    errors, seen, chances = [], [], []
    for _, samples, belief in held_out:
        rows, heat = torch.arange(len(samples.table)), samples.inputs["temperature"]
        carrier, likelier = torch.tensor(samples.table["carrier"].to_numpy()), (belief.p_chance > 0.5).long()
        predicted = properties(belief.causes, heat)
        # A user who gives no type gets the likelier one, and the interval of S allows for the other by itself.
        written = predicted[rows, WRITTEN, likelier]
        written[:, SEEBECK] = predicted[rows, WRITTEN, carrier, SEEBECK]
        truth = torch.stack([samples.values(), physics.derive(samples.best_causes(), heat)], dim=1)
        guess = torch.stack([written, predicted[rows, BEST, carrier]], dim=1)
        errors.append(((truth + OFFSETS) / (guess + OFFSETS)).log())
        seen.append(belief.familiar[rows, likelier] > 0)
        chances.append(torch.where(carrier > 0, belief.p_chance, 1 - belief.p_chance))
    error, was_seen, chance = map(torch.cat, (errors, seen, chances))
    groups = [mask if mask.sum() >= MIN_ERRORS else torch.ones_like(mask) for mask in (~was_seen, was_seen)]
    quantiles = torch.stack([error[mask].quantile(torch.tensor([TAIL, 1 - TAIL]), dim=0) for mask in groups])
    low, high = quantiles.permute(1, 0, 2, 3)
    shares = torch.linspace(0.005, 1, 200)[:, None]
    likelihoods = torch.stack([(chance[mask] * (1 - shares) + shares / 2).log().mean(dim=1) for mask in groups])
    return Calibration(torch.stack([low.clamp(max=0), high.clamp(min=0)], dim=-1), shares[likelihoods.argmax(dim=1), 0])


def outputs(belief: Belief, batch: Batch, calibration: Calibration) -> tuple[Tensor, ...]:
    """In the order of `Outputs`."""
    values, seen = properties(belief.causes, batch["temperature"]), batch["seen"]
    quantiles = calibration.quantiles.exp()[belief.familiar.long()].transpose(
        1, 2
    )  # (rows, dopings, carriers, properties, 2)
    spans = ((values + OFFSETS)[..., None] * quantiles - OFFSETS[:, None]).clamp(min=0)

    low, high = spans[..., 0] * _SIGNS, spans[..., 1] * _SIGNS
    values, spans = values * _SIGNS, torch.stack([torch.minimum(low, high), torch.maximum(low, high)], dim=-1)

    confusion = calibration.confusion[belief.familiar.amax(dim=1).long()]
    better = (values[:, BEST, :, ZT] + 1000 * seen).argmax(dim=1)
    p_chance = belief.p_chance * (1 - confusion) + confusion / 2
    return values[:, WRITTEN], values[:, BEST], spans[:, WRITTEN], spans[:, BEST], p_chance, better, belief.extrapolated


class Graph(nn.Module):
    """All of the default recipe's ranker."""

    output_names = Outputs._fields

    def __init__(self, network: RankerNet, calibration: Calibration) -> None:
        super().__init__()
        self.network, self.calibration = network, calibration

    def forward(self, batch: Batch) -> tuple[Tensor, ...]:
        return outputs(self.network(batch), batch, self.calibration)


def to_onnx(graph: nn.Module, output_names: Sequence[str], batch: Batch) -> tuple[bytes, float]:
    """The model, and the most that it differs from PyTorch on `batch`."""
    example, rows = {name: values[:7].clone() for name, values in batch.items()}, torch.export.Dim("rows")
    with quiet():
        program = torch.onnx.export(
            graph.eval(),
            kwargs={"batch": example},
            input_names=list(batch),
            output_names=list(output_names),
            dynamic_shapes={"batch": {name: {0: rows} for name in batch}},
            opset_version=18,
            dynamo=True,
            verbose=False,
        )
    assert program
    model = _stripped(program.model_proto)

    arrays = {name: values.numpy() for name, values in batch.items()}
    found = Ranker(model).run(arrays, arrays["temperature"])
    with torch.no_grad():
        wanted = [each.numpy() for each in graph(batch)]
    # A tie between two dopings may fall either way, so the worst thousandth of the values is let off.
    drift = max(
        float(np.quantile(np.abs(np.asarray(ours, float) - theirs) / (np.abs(theirs) + 0.01), 0.999))
        for ours, theirs in zip(found, wanted, strict=False)
    )
    if not drift <= MAX_DRIFT:
        raise MatsearchError(f"the ONNX ranker drifts from PyTorch (by {drift:.2%}), so nothing was written")
    return model, drift


def _stripped(model: onnx.ModelProto) -> bytes:
    """Without the exporter's notes, which name this machine's files and which every cold query would have to load."""
    graph = model.graph
    del graph.value_info[:]
    for part in (model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
        part.doc_string = ""
    return bytes(model.SerializeToString())
