"""Properties of many queries, at each one's temperatures, in one batch."""

from collections.abc import Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from matsearch.jobs.stages import Stages
from matsearch.predict.estimates import Estimates
from matsearch.resolve.resolver import Resolved
from matsearch.results.answers import Failure, Prediction
from matsearch.results.materials import query_record

if TYPE_CHECKING:
    from matsearch.inputs.samples import Sample

BATCH = 4096  # predictions


def predict(
    stages: Stages, queries: Sequence[Resolved], temperatures: Sequence[Sequence[float]], carrier: str | None
) -> list[Prediction]:
    """An answer for each query, in order."""
    counts = np.array([len(each) for each in temperatures])
    starts = np.cumsum(counts) - counts
    inputs = {name: each.repeat(counts, axis=0) for name, each in stages.predictor.query_inputs(queries).items()}
    kelvins = np.concatenate(temperatures)
    outputs = stages.predictor.ranker.run(inputs, kelvins)
    if outputs.p_chance is not None:  # a curve keeps one type, the likelier over all its temperatures
        outputs = outputs._replace(p_chance=(np.add.reduceat(outputs.p_chance, starts) / counts).repeat(counts))
    records = Estimates(outputs, kelvins, carrier, at_best=False).records()
    return [
        Prediction(query_record(stages.catalog, stages.resolver, query), records[start : start + count])
        for query, start, count in zip(queries, starts, counts, strict=True)
    ]


def predict_samples(
    stages: Stages,
    samples: Sequence["Sample"],
    temperatures: Sequence[float],
    carrier: str | None,
    spacegroup: str | int | None,
) -> list[Prediction | Failure]:
    """A table's rows. `temperatures` and `carrier` serve those that have none."""

    @cache
    def resolve(query: str, polymorph: str | None) -> Resolved | Failure:
        return Failure.caught(query, partial(stages.resolver.resolve, spacegroup=polymorph or spacegroup))

    answers: dict[int, Prediction | Failure] = {}
    by_carrier: dict[str | None, list[tuple[int, Resolved, Sequence[float]]]] = {}
    for place, sample in enumerate(samples):
        found = Failure(sample.query, sample.fault) if sample.fault else resolve(sample.query, sample.spacegroup)
        if isinstance(found, Failure):
            answers[place] = found
        else:
            job = place, found, [sample.temperature] if sample.temperature else temperatures
            by_carrier.setdefault(stages.carrier(sample.carrier or carrier) or found.carrier, []).append(job)
    size = max(1, BATCH // len(temperatures))
    for kind, jobs in by_carrier.items():
        for start in range(0, len(jobs), size):
            places, queries, kelvins = zip(*jobs[start : start + size], strict=True)
            answers.update(zip(places, predict(stages, queries, kelvins, kind), strict=True))
    return [answers[place] for place in range(len(samples))]
