"""Measured samples as the ranker learns them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from matsearch.jobs.stages import Stages
from matsearch.properties import CARRIERS, NAMES
from matsearch_export.data.labels import DIGITISED
from matsearch_export.ranker import physics
from matsearch_export.ranker.features import Batch

TEMPERATURE_BIN = 100  # K
BETTER_SHARE = 0.3  # of a crystal's samples stand for its best doping
# Doping cannot raise |S| past what the gap allows, which is about the most that a well-studied crystal has shown.
HEADROOM = 0.4  # in log |S|, over the most of one sample; it shrinks with the root of their number
MOST_LOWERING = 0.5  # of log |S|: the mobility of a nearly insulating sample says little of a doped one
LEAST_LATTICE = 0.3  # of κ: below that, κ less its electronic part is mostly the error of the Lorenz number


@dataclass(frozen=True)
class Samples:
    """A table of labels with crystals, and the ranker's inputs for each row."""

    table: pd.DataFrame
    inputs: Batch

    @classmethod
    def of(cls, table: pd.DataFrame, stages: Stages) -> Self:
        """`table` is from `hosts.with_crystals`."""
        codes, _ = pd.factorize(table["formula"])
        unique = stages.predictor.query_inputs(list(table.drop_duplicates("formula")["resolved"]))
        inputs = {name: torch.from_numpy(values[codes]) for name, values in unique.items()}
        inputs["temperature"] = torch.tensor(table["temperature"].to_numpy(), dtype=torch.float32)
        return cls(table.assign(carrier=(table["seebeck"] > 0).astype(int)), inputs)

    def __getitem__(self, mask: "pd.Series | np.typing.NDArray[np.bool_]") -> Self:
        rows = torch.from_numpy(np.flatnonzero(mask))
        inputs = {name: values[rows] for name, values in self.inputs.items()}
        return type(self)(self.table[np.asarray(mask)].reset_index(drop=True), inputs)

    def as_seen_from(self, training: "Samples") -> Self:
        """With `seen` telling which carrier types of each row's crystal `training` holds."""
        known = training.table
        seen = [self.table["crystal"].isin(known["crystal"][known["carrier"] == c]) for c in range(len(CARRIERS))]
        return type(self)(self.table, self.inputs | {"seen": torch.tensor(np.array(seen).T, dtype=torch.float32)})

    def chances(self, balance: float, trusted: float) -> Tensor:
        """How often to draw each row: a host with n rows n ** `balance` times as often as a host with one.

        Rows that were not read off plots count `trusted` times.
        """
        weights = pd.Series(np.where(self.table["source"].isin(DIGITISED), 1.0, trusted))
        return torch.tensor(
            (weights / weights.groupby(self.table["host"]).transform("sum") ** (1 - balance)).to_numpy()
        )

    def achieved(self) -> tuple[Tensor, Tensor]:
        """(rows, carriers): whether each row's crystal has been made that type, and how much that says, up to 1."""
        made = self.as_seen_from(self).inputs["seen"]
        tries = torch.tensor(self.table.groupby("crystal")["sample"].transform("nunique").to_numpy())[:, None]
        return made, torch.where(made > 0, 1, tries / (tries + 10))

    def values(self) -> Tensor:
        """(rows, properties), with |S| for S."""
        return torch.tensor(self.table[list(NAMES)].abs().to_numpy(), dtype=torch.float32)

    def causes(self) -> Tensor:
        """(rows, 3): the logarithms of |S|, weighted mobility and lattice κ, which `physics.derive` takes."""
        seebeck, sigma, kappa = self.values()[:, :3].T
        temperature = self.inputs["temperature"]
        mobility = sigma.log() - physics.log_conductivity_per_mobility(seebeck, temperature)
        lattice = torch.maximum(
            kappa - physics.electronic_conductivity(seebeck, sigma, temperature), LEAST_LATTICE * kappa
        )
        return torch.stack([seebeck.log(), mobility, lattice.log()], dim=1)

    def best_causes(self) -> Tensor:
        """`causes` at the best doping of each row's crystal, as its carrier type and near its temperature.

        Every sample is moved toward the |S| where its zT peaks, and the better of them are averaged.
        """
        seebeck, mobility, lattice = self.causes().T
        temperature = self.inputs["temperature"]
        groups = [self.table["crystal"], self.table["carrier"], (self.table["temperature"] / TEMPERATURE_BIN).round()]

        counts = self.table["sample"].groupby(groups).transform("nunique")
        most = pd.Series(seebeck.numpy()).groupby(groups).transform("max") + HEADROOM / np.sqrt(counts)
        tuned = physics.best_log_seebeck(mobility, lattice, temperature)
        tuned = tuned.clamp(seebeck - MOST_LOWERING, torch.tensor(most.to_numpy(), dtype=torch.float32))
        causes = torch.stack([tuned, mobility, lattice], dim=1)

        ranks = pd.Series(physics.derive(causes, temperature)[:, -1].numpy()).groupby(groups)
        better = ranks.rank(ascending=False, method="first") <= np.ceil(BETTER_SHARE * ranks.transform("size"))
        return torch.tensor(
            pd.DataFrame(causes.numpy()).where(better, axis=0).groupby(groups).transform("mean").to_numpy()
        )
