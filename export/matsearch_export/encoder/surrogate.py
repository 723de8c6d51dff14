"""A small network that fills in the calculated properties, most of which are known for few crystals."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import nn

from matsearch_export.data.elements import element_properties, valence_electrons
from matsearch_export.encoder.descriptors import Descriptors
from matsearch_export.training import optimise

BATCH = 256

# The column of `read_calculated` for each target, the scale on which it is learnt, and its weight in a vector.
TARGETS: dict[str, tuple[Callable[[pd.Series], pd.Series], float]] = {
    "gap": (lambda gap: np.sqrt(np.minimum(gap, 6)), 1.8),
    "formation_energy": (lambda energy: np.clip(energy, -4, 0.5), 1.0),
    "bulk_modulus": (lambda modulus: np.log(np.clip(modulus, 3, 450)), 1.0),
    "shear_modulus": (lambda modulus: np.log(np.clip(modulus, 2, 450)), 1.0),
    "mass_n": (lambda mass: np.log(np.clip(mass, 0.03, 30)), 0.7),
    "mass_p": (lambda mass: np.log(np.clip(mass, 0.03, 30)), 0.7),
    "lattice_conductivity": (lambda kappa: np.log(np.clip(kappa, 0.1, 300)), 1.3),
    "quality_n": (lambda beta: np.log(np.clip(beta, 0.1, 100)), 0.7),
    "quality_p": (lambda beta: np.log(np.clip(beta, 0.1, 100)), 0.7),
    "metal_conductivity": (lambda sigma: np.log(np.clip(sigma, 1e3, 1e7)), 0.5),
}


def fill_in(described: Descriptors, calculated: pd.DataFrame, steps: int) -> NDArray[np.float32]:
    """Every target for every crystal, as (crystals, targets), each in standard deviations of its known values."""
    inputs = torch.from_numpy(_inputs(described))
    scaled = pd.DataFrame({name: scale(calculated[name]) for name, (scale, _) in TARGETS.items()})
    targets = torch.from_numpy(np.asarray((scaled - scaled.mean()) / scaled.std(), np.float32))
    known = ~targets.isnan()
    targets = targets.nan_to_num()
    rarity = (len(known) / known.sum(dim=0).clamp(min=1)) ** 0.5
    chance = (known * rarity).sum(dim=1) + 1e-6
    batches = torch.multinomial(chance, steps * BATCH, replacement=True).view(steps, BATCH)

    network = nn.Sequential(
        nn.Linear(inputs.shape[1], 384), nn.SiLU(), nn.Linear(384, 192), nn.SiLU(), nn.Linear(192, len(TARGETS))
    )

    def loss(step: int) -> torch.Tensor:
        rows = batches[step]
        errors = nn.functional.smooth_l1_loss(network(inputs[rows]), targets[rows], reduction="none", beta=0.5)
        return (errors * known[rows]).mean()

    optimise(network, loss, steps, rate=2e-3, decay=0.1, title="Filling in properties")
    with torch.no_grad():
        return np.asarray(network(inputs), np.float32)


def _inputs(described: Descriptors) -> NDArray[np.float32]:
    properties, electrons = element_properties(), valence_electrons()
    cations, anions = described.cations, described.anions
    anion_share = anions.sum(axis=1, keepdims=True)
    means = [part @ properties / np.maximum(part.sum(axis=1, keepdims=True), 1e-6) for part in (cations, anions)]
    whole = cations + anions
    spread = np.sqrt(np.maximum(whole @ properties**2 - (whole @ properties) ** 2, 0))
    per_anion = np.minimum((whole @ (electrons % 10))[:, None] / np.maximum(anion_share, 0.05), 20)
    numbers = np.hstack([*means, spread, anion_share, per_anion, described.packing])
    numbers = (numbers - numbers.mean(axis=0)) / (numbers.std(axis=0) + 1e-6)
    parts = [numbers, 3 * np.sqrt(cations), 3 * np.sqrt(anions), 2 * described.coordination, 2 * described.shapes]
    return np.hstack(parts).astype(np.float32)
