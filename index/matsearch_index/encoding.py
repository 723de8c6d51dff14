"""The encode stage: prose to vectors."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_hexdigest

from matsearch.catalog.manifest import ENCODER, ENCODER_FILES, TOKENIZER, Recipe, checksum
from matsearch.catalog.stages import read_chunk, written_aside
from matsearch.encode import Encoder
from matsearch_index.workers import progress_bar, run_in_order


def encode_all(chunks: Sequence[Path], total: int, models: Path, device: str, workers: int) -> NDArray[np.float32]:
    """The encoder's output for every description, as (total, dimensions). Finished chunks are not encoded again."""
    version = xxh3_64_hexdigest("".join(checksum(models / name) for name in ENCODER_FILES).encode())
    job = partial(_encode_chunk, models=models, device=device, version=version)
    parts = []
    with progress_bar("Encoding", total) as advance:
        for path in run_in_order(job, chunks, workers if len(chunks) > 1 and device != "cuda" else 1):
            parts.append(np.load(path))
            advance(len(parts[-1]))
    return np.concatenate(parts)


def _encode_chunk(chunk: Path, models: Path, device: str, version: str) -> Path:
    path = chunk.with_name(f"{chunk.stem}-{version}.npy")
    if not path.exists():
        texts = [description.text for _, description in read_chunk(chunk)[0]]
        with written_aside(path) as aside:
            np.save(aside, _encoder(models, device, version).encode(texts))
    return path


@cache
def _encoder(models: Path, device: str, version: str) -> Encoder:
    return Encoder(models / ENCODER, models / TOKENIZER, Recipe.read(models), device)
