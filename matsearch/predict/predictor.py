"""Running a catalog's ranker on its entries and on queries."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from matsearch.catalog.entries import Entry
from matsearch.catalog.manifest import FORMULA_VECTORS, RANKER
from matsearch.catalog.reader import Catalog
from matsearch.predict.ranker import FORMULA_INPUT, Inputs, Ranker, Subject, paper_formula, ranker_inputs
from matsearch.resolve.resolver import Resolved, Resolver


class Predictor:
    """Gathers the ranker's inputs from a catalog."""

    def __init__(self, catalog: Catalog, resolver: Resolver) -> None:
        self._catalog, self._resolver = catalog, resolver

    @cached_property
    def ranker(self) -> Ranker:
        return Ranker(self._catalog.checked(RANKER)[:], self._catalog.device)

    def entry_inputs(self, entries: Sequence[Entry]) -> Inputs:
        rows = [entry.row for entry in entries]
        measured = self._catalog.measurements.by_row
        subjects = [
            Subject(unit := entry.composition, unit, entry.prototype, gap, seen.types if seen else ())
            for entry, gap, seen in zip(
                entries, self._catalog.columns["gap"][rows].tolist(), map(measured.get, rows), strict=True
            )
        ]
        inputs = ranker_inputs(subjects, self._catalog.vectors.matrix[rows])
        if self._formula_vectors is not None:
            inputs[FORMULA_INPUT] = self._formula_vectors[rows].astype(np.float32)
        return inputs

    def query_inputs(self, queries: Sequence[Resolved]) -> Inputs:
        subjects = []
        for each in queries:
            seen = self._resolver.measured(each)
            # An analogue lends its gap class with its structure.
            gap = int(self._catalog.columns["gap"][each.entry.row]) if each.entry else 0
            subjects.append(Subject(each.composition, each.host, each.prototype, gap, seen.types if seen else ()))
        inputs = ranker_inputs(subjects, np.array([self._resolver.vector(each) for each in queries]))
        if self._formula_vectors is not None:
            inputs[FORMULA_INPUT] = np.array([self._formula_vector(each) for each in queries], np.float32)
        return inputs

    @cached_property
    def _formula_vectors(self) -> NDArray[np.float16] | None:
        return self._catalog.array(FORMULA_VECTORS) if FORMULA_VECTORS in self._catalog else None

    def _formula_vector(self, query: Resolved) -> NDArray[np.float16]:
        if query.match == "exact" and query.entry and self._formula_vectors is not None:
            return np.asarray(self._formula_vectors[query.entry.row])
        return np.asarray(self._catalog.encoder.encode([paper_formula(query.composition)])[0], np.float16)
