"""Fitting the ranker to samples."""

import torch
from torch import Tensor, nn

from matsearch.properties import ZT
from matsearch_export.ranker import physics
from matsearch_export.ranker.computed import ComputedNet
from matsearch_export.ranker.model import BEST, FOR_SEEN, FOR_UNSEEN, WRITTEN, Ensemble, RankerNet, Regime
from matsearch_export.ranker.samples import Samples
from matsearch_export.training import huber, optimise

BATCH = 256
AS_HOST = 0.12  # of the rows lose their dopants and teach only the best doping, which a bare host must give too
WITHOUT_GAP = 0.15  # of the rows hide their gap class, as a file's crystal does
# An error of this size counts as 1: in the logarithms of |S|, σ, κ and the power factor, in zT, and in the causes.
LOG_SCALES, ZT_SCALE, CAUSE_SCALES = torch.tensor([0.6, 1.5, 0.7, 1.2]), 0.35, torch.tensor([0.4, 1.0, 0.8])
ZT_WEIGHT, LATTICE_WEIGHT, BEST_WEIGHT = 6, 0.3, 1.0


def fit(samples: Samples, computed: ComputedNet, unseen: Regime = FOR_UNSEEN, seen: Regime = FOR_SEEN) -> RankerNet:
    torch.manual_seed(0)
    network = RankerNet(samples, computed, unseen, seen)
    for ensemble, regime in ((network.unseen, unseen), (network.seen, seen)):
        _fit_ensemble(network, ensemble, samples, regime)
    return network.eval().requires_grad_(False)


def _fit_ensemble(network: RankerNet, ensemble: Ensemble, samples: Samples, regime: Regime) -> None:
    inputs = samples.inputs
    # Each row in four guises: as written or as its bare host, with or without its gap class.
    guises = [
        network.parts(inputs | {"composition": inputs[composition], "gap": gap})[0]
        for composition in ("composition", "host")
        for gap in (inputs["gap"], torch.zeros_like(inputs["gap"]))
    ]
    features = torch.stack([network.standard(each) for each in guises])
    noise = guises[0].by_column(regime.crystal_noise, regime.crystal_noise, regime.dopant_noise, 0.0)
    draws = torch.multinomial(samples.chances(regime.balance, regime.trusted), regime.steps * BATCH, replacement=True)
    carriers = torch.tensor(samples.table["carrier"].to_numpy())
    values, causes, best = samples.values(), samples.causes(), samples.best_causes()
    achieved, evidence = samples.achieved()

    def loss(step: int) -> Tensor:
        rows = draws[step * BATCH : (step + 1) * BATCH]
        as_host, without_gap = torch.rand(BATCH) < AS_HOST, torch.rand(BATCH) < WITHOUT_GAP
        both, odds = ensemble(features[2 * as_host + without_gap, rows] + noise * torch.randn(BATCH, len(noise)))
        own = both.transpose(2, 3)[:, torch.arange(BATCH), carriers[rows]]  # (members, rows, dopings, 3)
        derived = physics.derive(own[:, :, WRITTEN], inputs["temperature"][rows])
        written = (
            huber((derived[..., :ZT] / values[rows, :ZT]).log() / LOG_SCALES, regime.error_width).sum(dim=-1)
            + ZT_WEIGHT * huber((derived[..., ZT] - values[rows, ZT]) / ZT_SCALE, 1.5)
            + LATTICE_WEIGHT * huber(own[:, :, WRITTEN, 2] - causes[rows, 2])
            + nn.functional.softplus(odds[..., 0] * (1 - 2 * carriers[rows]))
        )
        tuned = huber((own[:, :, BEST] - best[rows]) / CAUSE_SCALES).sum(dim=-1)
        dopable = (nn.functional.softplus(odds[..., 1:] * (1 - 2 * achieved[rows])) * evidence[rows]).sum(dim=-1)
        return (written * ~as_host + BEST_WEIGHT * tuned + dopable).mean()

    optimise(ensemble, loss, regime.steps, rate=regime.rate, decay=regime.decay)
