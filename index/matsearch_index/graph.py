"""Writing the USearch file."""

import shutil
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from usearch.index import Index
from xxhash import xxh3_64_hexdigest

from matsearch.catalog.stages import written_aside
from matsearch_index.workers import progress_bar

CONNECTIVITY = 8
STEP = 5000


def write_graph(vectors: NDArray[np.float16], path: Path, work: Path) -> None:
    """Index `vectors` under their row numbers, unless `work` holds that index already."""
    kept = work / f"{xxh3_64_hexdigest(vectors.tobytes())}.usearch"
    if not kept.exists():
        index = Index(ndim=vectors.shape[1], metric="cos", dtype="f16", connectivity=CONNECTIVITY)
        with progress_bar("Indexing", len(vectors)) as advance:
            for start in range(0, len(vectors), STEP):
                batch = vectors[start : start + STEP]
                # One thread keeps the rows in order, which the reader relies on, and the file reproducible.
                index.add(np.arange(start, start + len(batch)), batch, threads=1)
                advance(len(batch))
        with written_aside(kept) as aside:
            index.save(str(aside))
    shutil.copyfile(kept, path)
