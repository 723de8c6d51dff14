"""The default recipe's ranker: two MMoE ensembles that learn from samples, and a network from calculations."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from matsearch.catalog.columns import GAP
from matsearch.composition import MAJOR_SHARE
from matsearch.elements import SYMBOLS, row_and_group
from matsearch.properties import CARRIERS
from matsearch_export.ranker.computed import ComputedNet
from matsearch_export.ranker.features import Batch, Features, Parts
from matsearch_export.ranker.network import MMoE
from matsearch_export.ranker.samples import Samples

WRITTEN, BEST = 0, 1

# Samples are trusted over calculations as the cosine with the nearest measured crystal rises between two values.
# Metals and wide gaps are measured only where they are exceptions, so for them it must be much nearer, and it is the
# third nearest that counts: one CePd3 does not make thermoelectrics of its kin.
TRUST, STRICT_TRUST = (0.45, 0.75), (0.79, 0.94)
METALLIC, UNDOPABLE = 90.0, 420.0  # µV/K: a calculated best |S| under the first, or over the second
# DFT closes the gaps of many compounds whose usual charges balance (Ag2Se, MgAgSb), so those are less surely metals.
BALANCED, DOUBTFUL_METAL = 0.18, 0.3  # the first in charges an atom
SOFT_SHARE = 0.76  # of soft metals, with no electropositive one, make a solder (HgIn, Tl3Bi), whatever lies near it
ALIKE = 0.8  # with no measured crystal this near, a prediction is extrapolated; a tenth of them have none
TEMPERATURE_SLACK = 50.0  # K
LEAST_DOPABLE = 0.25

_METAL = torch.tensor([math.log(60), 99, 99])  # the most that a metal's calculated causes may be
_MOBILITY = torch.tensor([0.0, 1.0, 0.0])


@dataclass(frozen=True)
class Regime:
    """An ensemble's size and how it is trained. Noise is in standard deviations of each feature."""

    members: int
    experts: int
    widths: tuple[int, ...]
    tower: int
    steps: int
    rate: float
    decay: float
    crystal_noise: float
    dopant_noise: float
    balance: float  # see `Samples.chances`
    trusted: float
    error_width: float  # see `training.huber`


# Chosen on the development hosts. Noise keeps the first from knowing crystals by heart, which the second is meant to.
FOR_UNSEEN = Regime(8, 3, (32, 24), 16, 800, 8e-3, 0.5, 1.0, 0.6, 0.5, 2, 2.0)
FOR_SEEN = Regime(3, 4, (64, 48), 32, 3000, 1e-2, 0.1, 0.1, 0.05, 0.5, 4, 1.0)


class Ensemble(nn.Module):
    """From standardised features to each member's causes and log odds."""

    def __init__(self, inputs: int, causes: Tensor, regime: Regime) -> None:
        super().__init__()
        self.typical, self.spread = causes.mean(dim=0), causes.std(dim=0).nan_to_num(1)
        self.mmoe = MMoE(inputs, regime.members, regime.experts, regime.widths, [regime.tower], tasks=4, contexts=4)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """(members, rows, dopings, carriers, 3), and (members, rows, 3) of being p type, and dopable n and p."""
        answers = self.mmoe(features)
        causes = answers[:, :3].permute(0, 3, 2, 1).unflatten(2, (2, len(CARRIERS)))
        return causes * self.spread + self.typical, 3 * answers[:, 3, :3].transpose(1, 2)


class Belief(NamedTuple):
    """What the ranker makes of some rows, before intervals."""

    causes: Tensor  # (rows, dopings, carriers, 3), as `physics.derive` takes them
    p_chance: Tensor  # (rows,)
    familiar: Tensor  # (rows, carriers): 1 where samples had this crystal, these major elements and this type
    extrapolated: Tensor  # (rows, carriers)


class RankerNet(nn.Module):
    """`samples` set the scales, and are what a crystal can be near to."""

    def __init__(self, samples: Samples, computed: ComputedNet, unseen: Regime, seen: Regime) -> None:
        super().__init__()
        self.features, self.computed = Features(), computed
        features, causes = self.parts(samples.inputs)[0].joined(), samples.causes()
        self.mean, self.scale = features.mean(dim=0), features.std(dim=0).nan_to_num(1).clamp(min=0.05)
        self.unseen, self.seen = (Ensemble(len(self.mean), causes, regime) for regime in (unseen, seen))

        places = list(map(row_and_group, SYMBOLS))
        self.soft = torch.tensor([float(group >= 12 and row >= group - 9) - 99 * (group <= 3) for row, group in places])
        # Each set of major elements as one number, exact in float32, that another set has by a chance of 1 in 10,000.
        self.codes = torch.randint(1 << 21, (len(SYMBOLS),), generator=torch.Generator().manual_seed(0)).float()
        self.hosts = self.host_code(samples.inputs).unique()
        self.known, crystal = samples.inputs["vector"].unique(dim=0, return_inverse=True)
        places, heat = crystal * 2 + torch.tensor(samples.table["carrier"].to_numpy()), samples.inputs["temperature"]
        never = torch.full((2 * len(self.known),), 1e4)
        self.coldest = never.scatter_reduce(0, places, heat - TEMPERATURE_SLACK, "amin").view(-1, 2).T.contiguous()
        self.hottest = (-never).scatter_reduce(0, places, heat + TEMPERATURE_SLACK, "amax").view(-1, 2).T.contiguous()

    def parts(self, batch: Batch) -> tuple[Parts, Tensor]:
        """The features, among them what the calculated data gives; and that by itself."""
        parts = self.features(batch)
        computed = self.computed(parts.joined())
        computed = computed.minimum(
            torch.where((batch["gap"] == GAP.index("metal"))[:, None, None, None], _METAL, 99.0)
        )
        return parts._replace(crystal=torch.cat([parts.crystal, computed[:, BEST].flatten(1)], dim=1)), computed

    def host_code(self, batch: Batch) -> Tensor:
        return (batch["composition"] > MAJOR_SHARE - 1e-4).float() @ self.codes

    def standard(self, parts: Parts) -> Tensor:
        return ((parts.joined() - self.mean) / self.scale).clamp(-5, 5)

    def forward(self, batch: Batch) -> Belief:
        (parts, computed), seen = self.parts(batch), batch["seen"]
        features, host_seen = self.standard(parts), seen.amax(dim=1)
        (general, general_odds), (special, special_odds) = self.unseen(features), self.seen(features)

        cosines = batch["vector"] @ self.known.T
        closest = cosines.topk(min(3, len(self.known)), dim=1).values
        nearest = closest[:, 0]
        reachable = computed[:, BEST, 0, 0]
        unbalanced = (batch["host"] * self.features.usual_charges(batch["host"])).sum(dim=1).abs()
        surely = torch.where(unbalanced < BALANCED, DOUBTFUL_METAL, 1.0)
        metallic = surely * torch.sigmoid(8 * (math.log(METALLIC) - reachable))
        strict = metallic.maximum(torch.sigmoid(8 * (reachable - math.log(UNDOPABLE))))
        low, high = (lenient + strict * (hard - lenient) for lenient, hard in zip(TRUST, STRICT_TRUST, strict=True))
        trust = ((torch.lerp(nearest, closest[:, -1], strict) - low) / (high - low)).clamp(0, 1)
        trust = torch.where((batch["host"] @ self.soft > SOFT_SHARE) & (batch["host"].amax(dim=1) < 1), 0, trust)

        general_chance, special_chance = general_odds.sigmoid().mean(dim=0), special_odds.sigmoid().mean(dim=0)
        chances = general_chance + host_seen[:, None] * (special_chance - general_chance)
        # Not every host can be doped both ways. A type that is less likely within reach than not conducts worse.
        handicap = (2 * chances[:, 1:]).clamp(LEAST_DOPABLE, 1.0).log()[:, None, :, None] * _MOBILITY
        guess = computed + trust[:, None, None, None] * (general.mean(dim=0) + handicap - computed)
        # An alloy of a measured crystal, of elements that no sample had, is half known.
        familiar = seen * (self.host_code(batch)[:, None] == self.hosts).float().amax(dim=1, keepdim=True)
        causes = guess + (seen + familiar)[:, None, :, None] / 2 * (special.mean(dim=0) - guess)

        # A measured crystal answers for itself alone, since it may melt or change phase where its neighbours do not.
        alike = cosines >= torch.where(host_seen > 0, nearest, ALIKE)[:, None]
        heat = batch["temperature"][:, None, None]
        covered = (alike[:, None] & (self.coldest <= heat) & (heat <= self.hottest)).float().amax(dim=2)
        return Belief(causes, chances[:, 0], familiar, covered < 0.5)
