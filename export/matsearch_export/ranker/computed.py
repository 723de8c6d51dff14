"""A small network that learns the priors, and so gives them for any crystal. It sees no measurement."""

import torch
from torch import Tensor, nn

from matsearch_export.ranker.features import Features
from matsearch_export.ranker.priors import Priors
from matsearch_export.training import huber, optimise

STEPS, BATCH = 6000, 256
WITHOUT_GAP = 0.3  # of the rows hide their gap class, as a file's crystal does
_TYPICAL, _SCALE = torch.tensor([5.0, 3.0, 1.0]), torch.tensor([0.5, 1.0, 0.7])


class ComputedNet(nn.Module):
    """From `Features` to (rows, dopings, carriers, 3), as `Priors.causes`."""

    def __init__(self, features: Tensor) -> None:
        super().__init__()
        spread = features.std(dim=0)
        # What the priors never vary, which is all that tells of doping, is left out.
        self.mean, self.weight = features.mean(dim=0), torch.where(spread > 1e-3, 1 / spread, 0)
        self.layers = nn.Sequential(
            nn.Linear(len(spread), 192), nn.SiLU(), nn.Linear(192, 96), nn.SiLU(), nn.Linear(96, 12)
        )

    def forward(self, features: Tensor) -> Tensor:
        causes: Tensor = self.layers(((features - self.mean) * self.weight).clamp(-6, 6)).unflatten(1, (2, 2, 3))
        return causes + _TYPICAL


def fit_computed(priors: Priors, steps: int = STEPS) -> ComputedNet:
    torch.manual_seed(0)
    features = Features()
    # Simple crystals and those with a calculated κ are few, and matter most.
    chance = (1 + 2 * priors.lattice.isfinite()) / priors.elements.float() ** 1.5

    def draw() -> tuple[Tensor, Tensor]:
        rows = next(draws)
        batch = {name: values[rows] for name, values in priors.inputs.items()}
        batch["temperature"] = 50 + 1450 * torch.rand(BATCH) ** 1.3
        batch["gap"] = batch["gap"] * (torch.rand(BATCH) > WITHOUT_GAP)
        return features(batch).joined(), priors.causes(rows, batch["temperature"])

    draws = iter(torch.multinomial(chance, (steps + 16) * BATCH, replacement=True).view(-1, BATCH))
    network = ComputedNet(torch.cat([draw()[0] for _ in range(16)]))

    def loss(step: int) -> Tensor:
        inputs, targets = draw()
        return (huber((network(inputs) - targets.nan_to_num()) / _SCALE) * targets.isfinite()).mean()

    optimise(network, loss, steps, rate=4e-3, decay=0.05, title="Learning the calculated data")
    return network.requires_grad_(False)
