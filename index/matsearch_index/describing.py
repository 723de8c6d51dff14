"""The describe stage: structures to facts and prose."""

import json
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from xxhash import xxh3_128

import matsearch
from matsearch.catalog.stages import DESCRIBED, write_chunk, written_aside
from matsearch.describe.description import describe
from matsearch.errors import MatsearchError
from matsearch_index.sources import Record, count_records, find_files, read_chunks
from matsearch_index.workers import progress_bar, run_in_order

CHUNK_SIZE = {"matsearch": 1000, "robocrys": 5}  # a few seconds of work


def describe_all(sources: Sequence[Path], work: Path, describer: str, workers: int) -> list[Path]:
    """Describe every structure that has not been described yet, and return the chunk files in order."""
    files = find_files(sources)
    work.mkdir(parents=True, exist_ok=True)
    total, size = count_records(files), CHUNK_SIZE[describer]
    job = partial(_describe_chunk, work=work, describer=describer)
    chunks = []
    with progress_bar("Describing", total) as advance:
        for path, count in run_in_order(job, read_chunks(files, size), workers if total > size else 1):
            chunks.append(path)
            advance(count)
    with written_aside(work / DESCRIBED) as aside:
        aside.write_text(json.dumps([path.name for path in chunks]), encoding="utf-8")
    return chunks


def _describe_chunk(records: list[Record], work: Path, describer: str) -> tuple[Path, int]:
    digest = xxh3_128(_describer_code() + describer.encode())
    for record in records:
        digest.update(f"{record.path.name}:{record.line}".encode() + record.content)
    path = work / f"{digest.hexdigest()}.json"
    if not path.exists():
        described, skipped = [], []
        for record in records:
            try:
                name, crystal = record.parse()
                described.append((name, describe(crystal, describer)))
            except MatsearchError as error:
                skipped.append(str(error) if record.path.name in str(error) else f"{record.place}: {error}")
        write_chunk(path, described, skipped)
    return path, len(records)


@cache
def _describer_code() -> bytes:
    """The source that decides the facts, so that a build never resumes from another describer's work."""
    package = Path(matsearch.__file__).parent
    paths = [package / "composition.py", *sorted((package / "describe").glob("*.py"))]
    return b"".join(path.read_bytes() for path in paths)
