"""Structures to index, streamed in chunks that a worker can parse by itself."""

import gzip
import json
import lzma
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from matsearch.crystal import Crystal
from matsearch.errors import MatsearchError
from matsearch.inputs.files import looks_like_structure_file, read_structure

_LINE_FILES: dict[str, Any] = {".jsonl": open, ".jsonl.gz": gzip.open, ".jsonl.xz": lzma.open}


@dataclass(frozen=True)
class Record:
    """One structure, not yet parsed: a line of JSON, or the content of a structure file."""

    path: Path
    line: int | None
    content: bytes

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.line}" if self.line else str(self.path)

    def parse(self) -> tuple[str, Crystal]:
        """Its id and its crystal. A file's id is its name."""
        if self.line is None:
            return self.path.stem, read_structure(self.path).crystal
        try:
            fields = json.loads(self.content)
            lattice, positions = np.array(fields["lattice"], float), np.array(fields["frac_coords"], float)
            sites = tuple(((str(symbol), 1.0),) for symbol in fields["species"])
            return str(fields["material_id"]), Crystal(lattice, positions, sites)
        except (ValueError, KeyError, TypeError) as error:
            raise MatsearchError("not a JSON object with material_id, lattice, species and frac_coords") from error


def find_files(sources: Sequence[Path]) -> list[Path]:
    """The files that `sources` name, with each folder's structure files in its place."""
    files = []
    for source in sources:
        if not source.exists():
            raise MatsearchError(f"{source} does not exist")
        inside = (path for path in sorted(source.rglob("*")) if _opener(path) or looks_like_structure_file(path.name))
        files += [path for path in inside if path.is_file()] if source.is_dir() else [source]
    if not files:
        raise MatsearchError("no structure files were found: give JSON Lines files, CIFs or folders of them")
    return files


def read_chunks(files: Sequence[Path], size: int) -> Iterator[list[Record]]:
    """The records of all files, `size` at a time."""
    records = (record for path in files for record in _records(path))
    while chunk := list(islice(records, size)):
        yield chunk


def count_records(files: Sequence[Path]) -> int:
    return sum(1 for path in files for _ in _records(path))


def _opener(path: Path) -> Any:
    return next((opener for ending, opener in _LINE_FILES.items() if path.name.lower().endswith(ending)), None)


def _records(path: Path) -> Iterator[Record]:
    try:
        if (opener := _opener(path)) is None:
            yield Record(path, None, path.read_bytes())
            return
        stream: IO[bytes]
        with opener(path, "rb") as stream:
            yield from (Record(path, number, line) for number, line in enumerate(stream, start=1) if line.strip())
    except (OSError, EOFError, lzma.LZMAError) as error:
        raise MatsearchError(f"{path} cannot be read: {error}") from error
