"""The files in which the stages of a build meet.

A work folder holds one file a chunk of structures and stage, named by a digest of all that went into it, so a
stopped build finds what it had finished. `described.json` lists the chunks of the last complete describe stage.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from matsearch.describe.description import Description
from matsearch.errors import MatsearchError

DESCRIBED = "described.json"


@contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """A temporary name that becomes `path` once the block has ended well."""
    aside = path.with_name(f"partial-{path.name}")
    aside.unlink(missing_ok=True)
    try:
        yield aside
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


def write_chunk(path: Path, described: Iterable[tuple[str, Description]], skipped: Iterable[str]) -> None:
    """Store a chunk's descriptions by id, and one line for each structure that was skipped."""
    content = {"described": [[name, each.to_list()] for name, each in described], "skipped": list(skipped)}
    with written_aside(path) as aside:
        aside.write_text(json.dumps(content), encoding="utf-8")


def read_chunk(path: Path) -> tuple[list[tuple[str, Description]], list[str]]:
    """What `write_chunk` stored."""
    content = json.loads(path.read_bytes())
    return [(name, Description.from_list(each)) for name, each in content["described"]], content["skipped"]


def read_described(work: Path) -> Iterator[tuple[str, Description]]:
    """Every id and description of a work folder, in catalog order."""
    if not (work / DESCRIBED).is_file():
        raise MatsearchError(f"{work} holds no descriptions: run matsearch-index describe first")
    for name in json.loads((work / DESCRIBED).read_bytes()):
        yield from read_chunk(work / name)[0]
