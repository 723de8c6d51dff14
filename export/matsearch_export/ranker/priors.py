"""Rough transport for the crystals that nobody measures, estimated from calculated properties.

Measured samples are nearly all good thermoelectrics. These rows teach the ranker what the rest of the catalog is like:
that a metal has a small S whatever its doping, that a wide gap cannot be doped, and that flat bands conduct badly.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from matsearch.catalog.columns import GAP, STABILITY
from matsearch.composition import fractions
from matsearch.elements import SYMBOLS, element, pymatgen_table
from matsearch.jobs.stages import Stages
from matsearch_export.data.computed import read_calculated
from matsearch_export.ranker import physics
from matsearch_export.ranker.features import Batch

RELAXATION = 15.0  # fs at 300 K in a simple metal; each further element, or four more atoms a cell, scatter as much
# Weighted mobility at 300 K goes as stiffness over band mass (Yan et al., Energy Environ. Sci. 8, 983), and falls in
# ionic crystals, whose optical phonons scatter too.
MOBILITY = 20.0  # cm²/V/s, for one electron mass, a bulk modulus of `STIFF` or more, and covalent bonds
STIFF = 60.0  # GPa
IONIC = 0.45  # the spread in electronegativity that halves it
LEAST_LATTICE = 0.3  # W/m/K: hardly any dense solid conducts less
EASY_GAP, SEEBECK_PER_GAP = 1.2, 220.0  # past this DFT gap in eV, each eV raises the least |S| by this many µV/K
ACOUSTIC = 0.25  # the Debye-Callaway prefactor; the ideal 0.38 overshoots the handbook values of MgO and alumina
_AMU, _BOLTZMANN = 1.6605e-27, 1.3807e-23


@dataclass(frozen=True)
class Priors:
    """A row a crystal, at 300 K. NaN is unknown."""

    inputs: Batch
    gap: Tensor  # eV
    metal: Tensor  # whether the catalog classes it so
    elements: Tensor
    metal_seebeck: Tensor  # µV/K
    metal_conductivity: Tensor  # S/cm for 1 fs
    mobility: Tensor  # (rows, carriers): weighted, cm²/V/s
    lattice: Tensor  # W/m/K, of the acoustic modes
    glassy: Tensor  # W/m/K, of the rest

    @classmethod
    def of(cls, stages: Stages, data: Path) -> Self:
        catalog = stages.catalog
        classes = catalog.columns
        entries = catalog.entries.at(
            np.flatnonzero(classes["preferred"] & (classes["stability"] <= STABILITY.index("unstable")))
        )
        known = read_calculated(data, [entry.id for entry in entries], [entry.composition for entry in entries])
        gap_class = classes["gap"][[entry.row for entry in entries]]
        metal = gap_class == GAP.index("metal")
        usable = np.flatnonzero((metal & known["metal_conductivity"].gt(0)) | known["gap"].gt(0))
        entries, known = [entries[place] for place in usable], known.iloc[usable]

        inputs = {name: torch.from_numpy(each) for name, each in stages.predictor.entry_inputs(entries).items()}
        table = pymatgen_table("core/periodic_table.json.gz")
        masses = [sum(table[s]["Atomic mass"] * x for s, x in fractions(each.composition).items()) for each in entries]
        volumes = [catalog.entries.description(entry.row).facts.volume for entry in entries]
        lattice, glassy = _lattice_conductivity(
            known, np.array(masses), np.array(volumes), inputs["cell_atoms"].numpy()
        )

        def tensor(values: "pd.Series | pd.DataFrame") -> Tensor:
            return torch.tensor(values.to_numpy(), dtype=torch.float32)

        return cls(
            inputs=inputs,
            gap=tensor(known["gap"]),
            metal=torch.from_numpy(metal[usable]),
            elements=(inputs["host"] > 0).sum(dim=1),
            metal_seebeck=tensor(known["metal_seebeck"].abs().clip(2, 30)),
            metal_conductivity=tensor(known["metal_conductivity"] / 100),
            mobility=_mobility(tensor(known[["mass_n", "mass_p"]]), tensor(known["bulk_modulus"]), inputs),
            lattice=tensor(lattice),
            glassy=tensor(glassy.clip(lower=LEAST_LATTICE)),
        )

    def causes(self, rows: Tensor, temperature: Tensor) -> Tensor:
        """(rows, written and best, carriers, 3), as `Samples.causes`."""
        heat, metal, gap = (temperature / 300)[:, None], self.metal[rows, None], self.gap[rows, None]
        lattice = (self.lattice[rows, None] / heat + self.glassy[rows, None]).log().expand(-1, 2)

        metal_seebeck = self.metal_seebeck[rows, None] * heat**0.5
        scatterers = self.elements[rows] - 1 + (self.inputs["cell_atoms"][rows] - 1) / 4
        sigma = self.metal_conductivity[rows, None] * RELAXATION / (heat + scatterers[:, None])
        metal_mobility = sigma.log() - physics.log_conductivity_per_mobility(metal_seebeck, 300 * heat)

        reachable = (200 + SEEBECK_PER_GAP * (gap - EASY_GAP).clamp(min=0)).clamp(max=1000)
        undoped = (reachable + 120 * gap.clamp(max=2)).clamp(max=1000)

        mobility = torch.where(metal, metal_mobility, (self.mobility[rows] / heat).log())
        seebecks = [torch.where(metal, metal_seebeck, each).log().expand(-1, 2) for each in (undoped, reachable)]
        return torch.stack([torch.stack([each, mobility, lattice], dim=-1) for each in seebecks], dim=1)


def _mobility(mass: Tensor, bulk: Tensor, inputs: Batch) -> Tensor:
    """Few moduli are calculated, but a crystal's vector tells its own well enough."""
    vectors, known = nn.functional.pad(inputs["vector"], (0, 1), value=1), bulk > 1
    fit = torch.linalg.solve(
        vectors[known].T @ vectors[known] + 0.01 * torch.eye(vectors.shape[1]), vectors[known].T @ bulk[known].log()
    )
    stiffness = (torch.where(known, bulk, (vectors @ fit).exp()) / STIFF).clamp(max=1)
    pulls = torch.tensor([element(symbol).electronegativity or 2.0 for symbol in SYMBOLS])
    variance = (inputs["host"] @ pulls**2 - (inputs["host"] @ pulls) ** 2).clamp(min=0)
    # Where no mass has been calculated, the cell is mostly large and its bands flat.
    return (MOBILITY * stiffness / (1 + variance / IONIC**2))[:, None] / mass.nan_to_num(3.0).clamp(0.15, 100)


def _lattice_conductivity(
    known: pd.DataFrame, mass: np.ndarray, volume: np.ndarray, atoms: np.ndarray
) -> tuple[pd.Series, pd.Series]:
    """From the moduli (Toberer et al., J. Mater. Chem. 21, 15843), or else TEDesignLab's. Sizes are an atom's."""
    bulk, shear = (known[name].where(known[name] > 1) * 1e9 for name in ("bulk_modulus", "shear_modulus"))
    mass, volume = mass * _AMU, volume * 1e-30
    along, across = np.sqrt((bulk + 4 / 3 * shear) * volume / mass), np.sqrt(shear * volume / mass)
    speed = ((along**-3 + 2 * across**-3) / 3) ** (-1 / 3)
    poisson = (3 * bulk - 2 * shear) / (6 * bulk + 2 * shear)
    gruneisen = 1.5 * (1 + poisson) / (2 - 3 * poisson)
    acoustic = ACOUSTIC * mass * speed**3 / (300 * volume ** (2 / 3) * gruneisen**2 * atoms ** (1 / 2))
    glassy = 0.8 * _BOLTZMANN * speed / volume ** (2 / 3) * (1 - atoms ** (-2 / 3))
    designed = known["lattice_conductivity"].where(known["lattice_conductivity"] > 0)
    return acoustic.fillna(designed / 2), glassy.fillna(0)
