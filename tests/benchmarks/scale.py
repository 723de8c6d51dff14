"""Builds of 15,000 to 1.5 million entries: python scale.py DATA FOLDER [cores] [sizes] [jitter].

The largest is the bundled catalog ten times over, with jittered vectors. It goes through the real `build`, but for
the describe and encode stages, whose cost is a fixed one a structure.
"""

import shutil
import sys
from pathlib import Path

import numpy as np
from timing import BIN, cold, head, once, row, sample_lines, timed

from matsearch import Engine

COPIES, JITTER = 10, 0.02  # for each of 64 numbers, which puts a copy at a cosine of 0.99


def build(lines, folder, workers):
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "some.jsonl").write_bytes(b"".join(lines))
    seconds, memory = once(
        [BIN / "matsearch-index", "build", folder / "some.jsonl", "--out", folder / "out", "--workers", workers]
    )
    row(f"{len(lines):,}", workers, f"{seconds:.0f}", f"{1000 * seconds / len(lines):.2f}", f"{memory:.0f}")


def first_stages(lines, folder):
    """Describing, encoding and indexing alone, without the map, which takes one core."""
    from matsearch.catalog.models import model_paths
    from matsearch.encode import as_stored
    from matsearch_index.stages import describing, encoding, graph
    from matsearch_index.workers import start_workers

    def run(count):
        with start_workers(count) as workers:
            chunks = describing.describe_all([folder / "some.jsonl"], folder / "work", "matsearch", workers)
            raw = encoding.encode_all(chunks, len(lines), model_paths(Engine().catalog.folder), "cpu", workers)
        graph.write_graph(as_stored(raw, None), None, folder / "work")
        shutil.rmtree(folder / "work")

    (folder / "some.jsonl").write_bytes(b"".join(lines))
    one, two = timed(run, 1)[0], timed(run, 2)[0]
    print(f"The first stages of {len(lines):,} take {one:.1f} s on one core and {two:.1f} s on two: {one / two:.2f}.")


def jittered_build(folder):
    from matsearch.catalog.computed import Computed
    from matsearch.catalog.stages import Described
    from matsearch_index import build as indexer

    real = Engine().catalog
    ids, hulls = real.entries.whole_column("entry", "id"), [None, 0.0, 0.05, 0.2, 0.5]

    def described(chunks, properties, built):
        built.added = COPIES * len(ids)
        for copy in range(COPIES):
            for place, (name, stability) in enumerate(zip(ids, real.columns["stability"].tolist(), strict=True)):
                yield Described(f"{name}-{copy}", real.entries.description(place), Computed(hulls[stability]))

    def encoded(*_):
        vectors = np.random.default_rng(0).standard_normal((COPIES, *real.vectors.matrix.shape), np.float32)
        vectors *= JITTER
        vectors += real.vectors.matrix
        return vectors.reshape(-1, vectors.shape[-1])

    indexer.describe_all, indexer._described, indexer.encode_all = lambda *_: [], described, encoded
    indexer.build([], folder / "large")


def jittered(data, folder):
    if not (folder / "large/manifest.json").exists():
        seconds, memory = once([sys.executable, __file__, data, folder, "jittered-build"])
        print(f"\nThe jittered build took {seconds:.0f} s and {memory:.0f} MB.")
    head("1,549,250 entries, cold", "ms")
    for line in (
        "similar CoSb3",
        "similar CoSb3 --all",
        "similar PbTe --include Cu,S --stable",
        "similar PbTe --exclude Te,Se,S --all",
        "search --stable",
    ):
        row(f"`{line}`", f"{1000 * cold([BIN / 'matsearch', *line.split(), '--catalog', folder / 'large'], 3)[0]:.0f}")
    from matsearch import Filters

    for engine in (Engine(), Engine(folder / "large")):
        matrix, found = engine.catalog.vectors.matrix.astype(np.float32), []
        matrix /= np.linalg.norm(matrix, axis=1, keepdims=True)
        for entry in engine.catalog.entries.at(np.random.default_rng().choice(len(matrix), 200)):
            hits = engine.similar(entry.id, top=100, filters=Filters(all=True)).results
            cosines = matrix @ matrix[entry.row]
            rows = [engine.catalog.entries.with_id(hit.id).row for hit in hits]
            found.append(np.mean(cosines[rows] >= np.partition(cosines, -101)[-101] - 1e-6))
        print(f"\nrecall@100 against exact search among {len(matrix):,}: {np.mean(found):.4f}")


def main(data, folder, *parts):
    folder, parts = Path(folder), parts or ("cores", "sizes", "jitter")
    folder.mkdir(parents=True, exist_ok=True)
    if "jittered-build" in parts:
        return jittered_build(folder)
    if "cores" in parts:
        first_stages(sample_lines(data, 15_000, None), folder)
    runs = [(15_000, 1), (15_000, 2), (155_000, 2)] * ("sizes" in parts)
    head("structures", "workers", "s", "ms a structure", "peak MB of one process")
    for count, workers in runs:
        build(sample_lines(data, count, None), folder, workers)
    return jittered(data, folder) if "jitter" in parts else None


if __name__ == "__main__":
    main(*sys.argv[1:])
