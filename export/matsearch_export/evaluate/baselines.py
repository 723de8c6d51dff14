"""What the ranker has to beat. Each learns from the same rows, with the same features and weights."""

import numpy as np
import torch
from lightgbm import Dataset, train
from torch import Tensor

from matsearch.properties import NAMES
from matsearch_export.data.labels import BENCHMARK
from matsearch_export.evaluate.scores import scaled
from matsearch_export.ranker.fit import BATCH
from matsearch_export.ranker.folds import Arrays, Folds, Mask
from matsearch_export.ranker.model import RankerNet, Regime
from matsearch_export.ranker.network import MMoE
from matsearch_export.training import huber, optimise

TREES = {"learning_rate": 0.07, "num_leaves": 31, "feature_fraction": 0.3, "num_threads": 1, "verbose": -1}
ROUNDS = 300


def baselines(folds: Folds, held_out: Mask) -> Arrays:
    """Each one's `scaled` predictions for the scored rows that are held out."""
    torch.manual_seed(0)
    training, tested = folds.samples[~held_out], folds.samples[held_out & folds.samples.table["source"].isin(BENCHMARK)]
    regime = folds.regimes[bool(tested.table["host"].isin(training.table["host"]).any())]
    network = RankerNet(training, folds.computed, *folds.regimes)
    parts = network.parts(training.inputs)[0]
    known, asked = network.standard(parts), network.standard(network.parts(tested.inputs)[0])
    targets, chances = scaled(training.table[list(NAMES)].to_numpy()), training.chances(regime.balance, regime.trusted)

    weights = (chances / chances.mean()).numpy()
    data = [Dataset(known.numpy(), column, weight=weights, params=TREES) for column in np.ascontiguousarray(targets.T)]
    mean, spread = targets.mean(axis=0), targets.std(axis=0)
    noise = parts.by_column(regime.crystal_noise, regime.crystal_noise, regime.dopant_noise, 0.0)
    standard = torch.tensor((targets - mean) / spread, dtype=torch.float32)
    return {
        "mean": np.tile(mean, (len(asked), 1)),
        "boosted trees": np.array(
            [train(TREES, each, ROUNDS).predict(asked.numpy(), num_threads=1) for each in data]
        ).T,
        "single-task networks": _single_task(known, standard, chances, noise, regime, asked).numpy() * spread + mean,
    }


def _single_task(
    known: Tensor, targets: Tensor, chances: Tensor, noise: Tensor, regime: Regime, asked: Tensor
) -> Tensor:
    """A mixture of one expert for one task is a plain network, so five such members share nothing."""
    networks = MMoE(known.shape[1], targets.shape[1], 1, (128, 64), [32], tasks=1, contexts=1)
    draws = torch.multinomial(chances, regime.steps * BATCH, replacement=True).view(-1, BATCH)

    def loss(step: int) -> Tensor:
        guess = networks(known[draws[step]] + noise * torch.randn(BATCH, len(noise)))[:, 0, 0].T
        return huber(guess - targets[draws[step]], regime.error_width).mean()

    optimise(networks, loss, regime.steps, rate=regime.rate / 2, decay=regime.decay)
    answers: Tensor = networks(asked)[:, 0, 0].T.detach()
    return answers
