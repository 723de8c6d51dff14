"""The default recipe's ranker in PyTorch, and how it is fitted."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from matsearch_export.ranker import physics
from matsearch_export.ranker.features import Batch, Features
from matsearch_export.ranker.network import MMoE
from matsearch_export.ranker.priors import Priors
from matsearch_export.ranker.samples import Samples
from matsearch_export.training import optimise

WRITTEN, BEST = 0, 1


@dataclass(frozen=True)
class Settings:
    """Chosen on the development hosts."""

    members: int = 3
    experts: int = 4
    widths: tuple[int, ...] = (64, 48)
    tower: int = 32
    steps: int = 2500
    batch: int = 256
    rate: float = 4e-3
    decay: float = 0.1
    blur: float = 0.5  # noise on the features of a crystal that is taken as unseen, in standard deviations
    blur_seen: float = 0.03
    balance: float = 0.5  # a host with n rows is drawn n to this power times as often as one with a single row
    benchmark_weight: float = 2
    prior_rows: int = 96
    prior_weight: float = 0.3
    near: tuple[float, float] = (0.75, 0.9)  # a prior fades out as its cosine with a measured crystal rises this way
    zt_weight: float = 2
    seed: int = 0


class RankerNet(nn.Module):
    """Gives the three causes of `physics.derive`, as written and at the best doping, and the odds of p type."""

    def __init__(self, settings: Settings, samples: Samples) -> None:
        super().__init__()
        self.features = Features()
        features, causes = self.features(samples.inputs), samples.causes()
        self.mean, self.scale = features.mean(dim=0), features.std(dim=0).clamp(min=0.05)
        self.typical, self.spread = causes.mean(dim=0), causes.std(dim=0)
        self.mmoe = MMoE(
            len(self.mean) + 1, settings.members, settings.experts, settings.widths, [settings.tower], 4, 4
        )

    def standard(self, batch: Batch) -> Tensor:
        return ((self.features(batch) - self.mean) / self.scale).clamp(-5, 5)

    def members(self, standard: Tensor, seen: Tensor) -> tuple[Tensor, Tensor]:
        """Causes as (members, rows, dopings, carriers, 3), and log odds as (members, rows)."""
        answers = self.mmoe(torch.cat([standard, seen[:, None]], dim=1))
        causes = answers[:, :3].permute(0, 3, 2, 1).unflatten(2, (2, 2))
        return causes * self.spread + self.typical, 3 * answers[:, 3, 0]

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        return self.members(self.standard(batch), batch["seen"].amax(dim=1))


def fit(samples: Samples, priors: Priors, settings: Settings, title: str | None = None) -> RankerNet:
    torch.manual_seed(settings.seed)
    network = RankerNet(settings, samples)
    measured, computed = _MeasuredLoss(network, samples, settings), _PriorLoss(network, priors, samples, settings)

    def loss(step: int) -> Tensor:
        (first, seen, score_first), (second, score_second) = measured.draw(), computed.draw()
        causes, odds = network.members(torch.cat([first, second]), torch.cat([seen, torch.zeros(len(second))]))
        cut = len(first)
        return score_first(causes[:, :cut], odds[:, :cut]) + settings.prior_weight * score_second(causes[:, cut:])

    optimise(network, loss, settings.steps, rate=settings.rate, decay=settings.decay, title=title)
    return network


def _huber(errors: Tensor, width: float = 0.7) -> Tensor:
    return nn.functional.smooth_l1_loss(errors, torch.zeros(()).expand_as(errors), reduction="none", beta=width)


class _MeasuredLoss:
    def __init__(self, network: RankerNet, samples: Samples, settings: Settings) -> None:
        from matsearch_export.data.labels import BENCHMARK

        table, self._settings = samples.table, settings
        weight = np.where(table["source"].isin(BENCHMARK), settings.benchmark_weight, 1.0)
        weight /= table.assign(w=weight).groupby("host")["w"].transform("sum").to_numpy() ** (1 - settings.balance)
        self._draws = iter(
            torch.multinomial(torch.tensor(weight), settings.steps * settings.batch, True).view(settings.steps, -1)
        )
        self._doped = network.standard(samples.inputs)
        self._undoped = network.standard(samples.inputs | {"composition": samples.inputs["host"]})
        self._blurred = network.features.of_crystal(self._doped.shape[1])
        self._gap = network.features.of_gap(self._doped.shape[1])
        self._no_gap = -network.mean / network.scale
        self._carrier = torch.tensor(table["carrier"].to_numpy())
        self._temperature, self._values, self._best = (
            samples.inputs["temperature"],
            samples.values(),
            samples.best_causes(),
        )
        self._causes = samples.causes()

    def draw(self):
        settings, rows = self._settings, next(self._draws)
        count = len(rows)
        chances = torch.rand(3, count)
        seen, written = (chances[0] < 0.5).float(), chances[1] > 0.12
        features = torch.where(written[:, None], self._doped[rows], self._undoped[rows])
        features = torch.where((chances[2] < 0.15)[:, None] & self._gap, self._no_gap, features)
        blur = torch.where(seen > 0, settings.blur_seen, settings.blur)[:, None] * self._blurred
        features = features + blur * torch.randn_like(features)
        carrier, values = self._carrier[rows], self._values[rows]

        def score(causes: Tensor, odds: Tensor) -> Tensor:
            own = causes[:, torch.arange(count), :, carrier].transpose(0, 1)
            derived = physics.derive(*own[:, :, WRITTEN].unbind(-1), self._temperature[rows])
            logs = _huber((derived[..., :4].log() - values[:, :4].log()) / torch.tensor([0.6, 1.5, 0.7, 1.2])).sum(-1)
            each = logs + settings.zt_weight * _huber((derived[..., 4] - values[:, 4]) / 0.35, 1.5)
            each = each + 0.3 * _huber(own[:, :, WRITTEN, 2] - self._causes[rows, 2])
            each = each + nn.functional.binary_cross_entropy_with_logits(
                odds, carrier.float().expand_as(odds), reduction="none"
            )
            best = _huber((own[:, :, BEST] - self._best[rows]) / torch.tensor([0.4, 1.0, 0.8])).sum(-1)
            return (each * written + 0.5 * best).mean()

        return features, seen, score


class _PriorLoss:
    def __init__(self, network: RankerNet, priors: Priors, samples: Samples, settings: Settings) -> None:
        known = samples.inputs["vector"].unique(dim=0)
        nearest = (priors.inputs["vector"] @ known.T).amax(dim=1)
        weight = ((settings.near[1] - nearest) / (settings.near[1] - settings.near[0])).clamp(0.01, 1)
        weight = weight / priors.elements.float() ** 1.5 * (1 + 2 * priors.lattice.isfinite())
        self._draws = iter(
            torch.multinomial(weight, settings.steps * settings.prior_rows, True).view(settings.steps, -1)
        )
        self._network, self._priors = network, priors

    def draw(self):
        rows = next(self._draws)
        count = len(rows)
        batch = {name: values[rows] for name, values in self._priors.inputs.items()}
        chances = torch.rand(4, count)
        batch["temperature"] = 50 + 1450 * chances[0] ** 1.3
        batch["gap"] = batch["gap"] * (chances[1] > 0.25)
        share = (0.03 * chances[2] * (chances[3] < 0.3))[:, None]
        batch["composition"] = (1 - share) * batch["host"] + share * batch["host"].roll(1, 0)
        target = self._priors.causes(rows, batch["temperature"])
        known = target.isfinite()

        def score(causes: Tensor) -> Tensor:
            return (_huber((causes - target.nan_to_num()) / torch.tensor([0.5, 1.0, 0.7])) * known).sum(-1).mean()

        return self._network.standard(batch), score
