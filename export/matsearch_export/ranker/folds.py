"""Cross-validation of the ranker. Its errors calibrate the intervals, and `evaluate` scores them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from joblib import Parallel, delayed
from numpy.typing import NDArray
from rich.console import Console
from rich.progress import track
from xxhash import xxh3_64

from matsearch.catalog.stages import written_aside
from matsearch.properties import DEFAULT_TEMPERATURE
from matsearch_export.data.labels import BENCHMARK
from matsearch_export.data.splits import FOLDS, assign_folds
from matsearch_export.ranker.computed import ComputedNet
from matsearch_export.ranker.fit import fit
from matsearch_export.ranker.model import FOR_SEEN, FOR_UNSEEN, Belief, Regime
from matsearch_export.ranker.samples import Samples

# What stays whole in each split. A held-out formula, paper or host leaves every source.
SPLITS = {"rows": None, "formula": "key", "paper": "paper", "host": "host"}

Mask = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]


class Fold(NamedTuple):
    """One model, and what it makes of samples that it did not learn."""

    held_out: Mask
    tested: Samples  # the held-out rows, with `seen` as the model had it
    belief: Belief
    hosts: Samples  # each crystal bare, at the default temperature, held out or not
    host_belief: Belief


class Errors(NamedTuple):
    """Held-out samples, and what their model believed of them."""

    rows: NDArray[np.intp]  # among all samples
    samples: Samples
    belief: Belief

    def only(self, mask: Mask) -> "Errors":
        return Errors(self.rows[mask], self.samples[mask], Belief(*(x[torch.tensor(mask)] for x in self.belief)))


def fold_masks(table: pd.DataFrame, split: str, seed: int) -> list[Mask]:
    """Folds get about as many scored rows each, and as many of the rest."""
    groups = table.index.to_series() if SPLITS[split] is None else table[SPLITS[split]]
    scored = table["source"].isin(BENCHMARK)
    rest = ~groups.isin(groups[scored])
    fold_of = {
        g: f for part in (scored, rest) for g, f in zip(groups[part], assign_folds(groups[part], seed), strict=True)
    }
    return [mask for fold in range(FOLDS) if (mask := np.asarray(groups.map(fold_of) == fold)).any() and not mask.all()]


@dataclass(frozen=True)
class Folds:
    """Fits on all cores. With a `work` folder, a fit that has been done before is read back."""

    samples: Samples
    computed: ComputedNet
    work: Path | None = None
    regimes: tuple[Regime, Regime] = FOR_UNSEEN, FOR_SEEN

    def run(self, masks: Sequence[Mask], title: str) -> list[Fold]:
        folds = []
        for mask, arrays in zip(masks, self.each(_beliefs, masks, title), strict=True):
            tested, hosts = _asked(self.samples, mask)
            whole = Belief(*(torch.from_numpy(arrays[name]) for name in Belief._fields))
            cut = len(tested.table)
            folds.append(
                Fold(mask, tested, Belief(*(x[:cut] for x in whole)), hosts, Belief(*(x[cut:] for x in whole)))
            )
        return folds

    def each(self, job: Callable[["Folds", Mask], Arrays], masks: Sequence[Mask], title: str) -> Iterator[Arrays]:
        """What `job` gives with each of `masks` held out."""
        version = self._digest(job) if self.work else ""
        done = Parallel(n_jobs=-1, return_as="generator", max_nbytes=None)(
            delayed(_kept)(job, self, mask, version) for mask in masks
        )
        return iter(track(done, title, total=len(masks), console=Console(stderr=True)))

    def _digest(self, job: Callable[["Folds", Mask], Arrays]) -> str:
        """Of the data, the settings, and the code that fits."""
        digest, here = xxh3_64(f"{job.__name__}{self.regimes}".encode()), Path(__file__).parent
        for tensor in (*self.samples.inputs.values(), self.samples.values(), *self.computed.parameters()):
            digest.update(tensor.numpy().tobytes())
        for name in ("features", "fit", "model", "network", "physics", "samples"):
            digest.update((here / f"{name}.py").read_bytes())
        digest.update(Path(job.__code__.co_filename).read_bytes())
        return digest.hexdigest()


def _kept(job: Callable[[Folds, Mask], Arrays], folds: Folds, mask: Mask, version: str) -> Arrays:
    torch.set_num_threads(1)  # which also makes the result the same on any number of cores
    if folds.work is None:
        return job(folds, mask)
    path = folds.work / f"fold-{version}-{xxh3_64(mask.tobytes()).hexdigest()}.npz"
    if not path.exists():
        folds.work.mkdir(parents=True, exist_ok=True)
        with written_aside(path) as aside:
            np.savez(aside, allow_pickle=False, **job(folds, mask))
    with np.load(path) as kept:
        return dict(kept)


def _asked(samples: Samples, held_out: Mask) -> tuple[Samples, Samples]:
    hosts = samples[~samples.table["crystal"].duplicated()]
    heat = torch.full((len(hosts.table),), DEFAULT_TEMPERATURE)
    bare = Samples(hosts.table, hosts.inputs | {"composition": hosts.inputs["host"], "temperature": heat})
    training = samples[~held_out]
    return samples[held_out].as_seen_from(training), bare.as_seen_from(training)


def _beliefs(folds: Folds, held_out: Mask) -> Arrays:
    network = fit(folds.samples[~held_out], folds.computed, *folds.regimes)
    beliefs = [network(each.inputs) for each in _asked(folds.samples, held_out)]
    return {name: torch.cat(parts).numpy() for name, *parts in zip(Belief._fields, *beliefs, strict=True)}


def scored_rows(fold: Fold) -> Errors:
    """Those of ESTM and UCSB."""
    whole = Errors(np.flatnonzero(fold.held_out), fold.tested, fold.belief)
    return whole.only(np.asarray(fold.tested.table["source"].isin(BENCHMARK)))


def calibration_errors(folds: Folds) -> list[Errors]:
    """On unseen hosts and formulas; and for seen hosts on unseen papers, since a lab's own sample is one."""
    found = []
    for split in ("host", "formula", "paper"):
        for errors in map(scored_rows, folds.run(fold_masks(folds.samples.table, split, 0), f"Folds by {split}")):
            familiar = errors.belief.familiar.gather(1, (errors.belief.p_chance[:, None] > 0.5).long())[:, 0] > 0
            found.append(errors.only(familiar.numpy()) if split == "paper" else errors)
    return found
