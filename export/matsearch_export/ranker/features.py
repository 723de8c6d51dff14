"""The ranker's inputs as features. This is part of the ONNX graph, so a query needs no element data."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from matsearch.catalog.columns import GAP
from matsearch.elements import SYMBOLS, element, row_and_group
from matsearch_export.data.elements import element_properties, valence_electrons

Batch = dict[str, Tensor]


class Parts(NamedTuple):
    """Features as (rows, n), grouped by how training disturbs them."""

    gap: Tensor  # the class, one-hot; all 0 if unknown
    crystal: Tensor  # what tells one crystal from another
    dopants: Tensor  # what doping adds, against what it removes
    exact: Tensor  # how much doping there is, the charge that it brings, and the temperature

    def joined(self) -> Tensor:
        return torch.cat(list(self), dim=1)

    def by_column(self, *values: float) -> Tensor:
        """One value for each part, spread over its columns."""
        return torch.cat([torch.full(part.shape[1:], value) for part, value in zip(self, values, strict=True)])


def _charges(symbol: str) -> tuple[float, float]:
    """An element's usual charge as a cation and as an anion. Lone pairs stay on the heavier p-block cations."""
    row, group = row_and_group(symbol)
    if group >= 13:
        lone_pair = row == 6 or (group >= 14 and row == 5) or (group == 15 and row == 4)
        return group - 10 - 2 * lone_pair, group - 18 if group >= 14 else group - 10
    charge = 2 if symbol in ("Eu", "Yb") else {7: 3, 8: 2.5, 9: 2.5, 10: 2, 11: 1, 12: 2}.get(group, group)
    return charge, charge


class Features(nn.Module):
    """Of the whole composition, of what doping adds and removes, of the crystal, and of the temperature."""

    def __init__(self) -> None:
        super().__init__()
        groups = torch.tensor([row_and_group(symbol)[1] for symbol in SYMBOLS])
        self.properties = torch.from_numpy(element_properties())
        self.electrons = torch.from_numpy(valence_electrons())
        self.groups = groups.float()
        self.charges = torch.from_numpy(np.array([_charges(symbol) for symbol in SYMBOLS], np.float32))
        self.pull = torch.tensor([element(symbol).electronegativity or 0.0 for symbol in SYMBOLS])
        # The host's anion is its element that comes last in a formula.
        self.lateness = torch.tensor([element(symbol).order / 103 for symbol in SYMBOLS])
        self.gaps = torch.eye(len(GAP))[:, 1:]

    def usual_charges(self, host: Tensor) -> Tensor:
        """(rows, 118). Elements near the anion take its part: Sn on CoSb3's Sb site, but Sb on PbTe's Pb site."""
        anion = (self.lateness * (host > 0)).argmax(dim=1)
        anion_group, anion_pull = self.groups[anion][:, None], self.pull[anion][:, None]
        is_anion = (self.groups >= anion_group) | ((anion_group < 16) & (self.pull > anion_pull - 0.3))
        return torch.where(is_anion, self.charges[:, 1], self.charges[:, 0])

    def forward(self, batch: Batch) -> Parts:
        whole, host, temperature = batch["composition"], batch["host"], batch["temperature"]
        mean = whole @ self.properties
        spread = (whole @ self.properties**2 - mean**2).clamp(min=1e-4).sqrt()

        added, removed = (whole - host).relu(), (host - whole).relu()
        moved = added.sum(dim=1, keepdim=True)
        contrast = (added - removed) @ self.properties / (moved + 0.002)
        mixing = _entropy(whole) - _entropy(host)

        charge = self.usual_charges(host)
        surplus = [(whole * charge).sum(dim=1), ((whole - host) * charge).sum(dim=1), (whole - host) @ self.electrons]

        steps = torch.stack([torch.asinh(each / 0.01) for each in surplus], dim=1)
        heat = torch.stack([temperature / 300, temperature.log()], dim=1)
        return Parts(
            gap=self.gaps[batch["gap"]],
            crystal=torch.cat([steps[:, :1], batch["cell_atoms"].log()[:, None], mean, spread, batch["vector"]], dim=1),
            dopants=contrast,
            exact=torch.cat([steps[:, 1:], (moved + 0.001).log(), mixing[:, None], heat], dim=1),
        )


def _entropy(shares: Tensor) -> Tensor:
    return -(shares * shares.clamp(min=1e-9).log()).sum(dim=1)
