"""The index stage: the USearch file."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from usearch.index import Index

from matsearch.catalog.manifest import VECTORS, checksum
from matsearch.catalog.reader import Catalog
from matsearch.catalog.stages import written_aside
from matsearch_index.workers import progress_bar

CONNECTIVITY = 8
STEP = 5000


def write_graph(vectors: NDArray[np.float16], base: Catalog | None, work: Path) -> Path:
    """Index `vectors` under their row numbers, which follow those of `base`."""
    first = base.manifest.size if base else 0
    path = work / f"{base.manifest.checksums[VECTORS] if base else ''}{checksum(vectors.tobytes())}.usearch"
    if not path.exists():
        index = Index(ndim=vectors.shape[1], metric="cos", dtype="f16", connectivity=CONNECTIVITY)
        if base:
            index.load(memoryview(base.checked(VECTORS)))
        with progress_bar("Indexing", len(vectors)) as advance:
            for start in range(0, len(vectors), STEP):
                batch = vectors[start : start + STEP]
                # One thread keeps the rows in order, which the reader relies on, and the file reproducible.
                index.add(first + start + np.arange(len(batch)), batch, threads=1)
                advance(len(batch))
        with written_aside(path) as aside:
            aside.write_bytes(index.save())  # its own writer does not report a full disk
    return path
