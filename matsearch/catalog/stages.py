"""The files in which the stages of a build meet.

A work folder holds one file a chunk of structures and stage, named by a digest of all that went into it, so a
stopped build finds what it had finished. `described.json` lists the chunks of the last complete describe stage.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

from matsearch.catalog.computed import Computed
from matsearch.describe.description import Description
from matsearch.errors import MatsearchError

DESCRIBED = "described.json"


@contextmanager
def written_aside(path: Path) -> Iterator[Path]:
    """A temporary name that becomes `path` once the block has ended well and the bytes are on the disk."""
    aside = path.with_name(f"partial-{os.urandom(4).hex()}-{path.name}")  # a cluster may run one job twice
    try:
        yield aside
        with aside.open("rb+") as stream:
            os.fsync(stream.fileno())
        aside.replace(path)
    finally:
        aside.unlink(missing_ok=True)


class Described(NamedTuple):
    """One structure."""

    id: str
    description: Description
    computed: Computed  # what its source said of it


class Chunk(NamedTuple):
    """What the describe stage made of some structures."""

    described: list[Described]
    skipped: list[str]  # a line for each structure that could not be used, with its cause
    notes: list[str]  # a line for each choice that reading a file took

    def write(self, path: Path) -> None:
        described = [[each.id, each.description.to_list(), each.computed] for each in self.described]
        with written_aside(path) as aside:
            aside.write_text(json.dumps([described, self.skipped, self.notes]), encoding="utf-8")

    @classmethod
    def read(cls, path: Path) -> Self:
        stored, skipped, notes = json.loads(path.read_bytes())
        described = [Described(name, Description.from_list(each), Computed(*known)) for name, each, known in stored]
        return cls(described, skipped, notes)


def read_described(work: Path) -> Iterator[Described]:
    """Every structure of a work folder, in catalog order."""
    if not (work / DESCRIBED).is_file():
        raise MatsearchError(f"{work} holds no descriptions: run matsearch-index describe first")
    for name in json.loads((work / DESCRIBED).read_bytes()):
        yield from Chunk.read(work / name).described
