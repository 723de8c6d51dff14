"""Records from files, folders and archives, streamed."""

import bz2
import gzip
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any

from matsearch.errors import MatsearchError
from matsearch.inputs.files import MAX_FILE_BYTES, reader_for
from matsearch_index.sources.records import JSON_LINE, Record

_COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_TAR = re.compile(r"\.(tar(\.(gz|xz|bz2))?|tgz)$", re.IGNORECASE)
_LINES = (".jsonl", ".ndjson")
_FRAME_ID = re.compile(rb"""(?:^|\s)(?:material_id|id)=(?:"([^"]*)"|(\S+))""", re.IGNORECASE)
_READ_ERRORS = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)

Opener = Callable[[], IO[bytes]]


def read_records(sources: Sequence[Path]) -> Iterator[Record]:
    """A file's id is its path within its folder or archive, without the suffix."""
    for source in sources:
        if not source.exists():
            raise MatsearchError(f"{source} does not exist: check the path")
        if not source.is_dir():
            yield from _of_file(source, PurePosixPath(source.name))
            continue
        for path in sorted(source.rglob("*")):
            name = PurePosixPath(path.relative_to(source).as_posix())
            if (_is_wanted(name) or (_is_archive(name) and not _is_hidden(name))) and path.is_file():
                yield from _of_file(path, name)


def _is_archive(name: PurePath) -> bool:
    return name.suffix.lower() == ".zip" or bool(_TAR.search(name.name))


def _is_hidden(name: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in name.parts)


def _unpacked(name: PurePosixPath) -> PurePosixPath:
    return name.with_suffix("") if name.suffix.lower() in _COMPRESSED else name


def _is_wanted(name: PurePosixPath) -> bool:
    return not _is_hidden(name) and bool(reader_for(_unpacked(name)) or _unpacked(name).suffix.lower() in _LINES)


def _of_file(path: Path, name: PurePosixPath) -> Iterator[Record]:
    """An archive or a stream of structures that breaks off stops the build: what it lost cannot be listed."""
    try:
        if name.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                for member in zipped.infolist():
                    if not member.is_dir() and _is_wanted(inner := PurePosixPath(member.filename)):
                        yield from _of_stream(partial(zipped.open, member), inner, f"{path}/{inner}")
        elif _is_archive(name):
            with tarfile.open(path) as tar:
                while entry := tar.next():
                    if entry.isfile() and _is_wanted(inner := PurePosixPath(entry.name)):
                        yield from _of_stream(partial(tar.extractfile, entry), inner, f"{path}/{inner}")  # type: ignore[arg-type]
        else:
            yield from _of_stream(lambda: path.open("rb"), name, str(path))
    except _READ_ERRORS as error:
        raise MatsearchError(f"{path} cannot be read ({str(error).splitlines()[0]}): mend or remove it") from error


def _of_stream(opener: Opener, name: PurePosixPath, place: str) -> Iterator[Record]:
    inner, unpack = _unpacked(name), _COMPRESSED.get(name.suffix.lower(), lambda stream: stream)
    # CONTCAR.relax1 and CONTCAR.relax2 keep their suffixes.
    stem = str(inner.with_suffix("") if reader_for(PurePath(f"x{inner.suffix}")) or inner.suffix in _LINES else inner)
    if inner.suffix.lower() in _LINES or reader_for(inner) == "extxyz":
        with opener() as packed, unpack(packed) as stream:
            lines = iter(partial(stream.readline, MAX_FILE_BYTES + 1), b"")
            yield from (_json_lines if inner.suffix.lower() in _LINES else _frames)(lines, stem, place)
        return
    try:
        with opener() as packed, unpack(packed) as stream:
            record = Record(stem, place, inner.name, stream.read(MAX_FILE_BYTES + 1))
    except _READ_ERRORS as error:
        record = Record(stem, place, inner.name, b"", f"it cannot be read ({error})")
    yield record


def _json_lines(lines: Iterator[bytes], stem: str, place: str) -> Iterator[Record]:
    for number, line in enumerate(lines, start=1):
        if line.strip():
            yield Record(f"{stem}:{number}", f"{place}, line {number}", JSON_LINE, line)


def _frames(lines: Iterator[bytes], stem: str, place: str) -> Iterator[Record]:
    """A frame's id is its `material_id` or `id`, else the file's with the frame's number if there are several."""
    frames = _split_frames(lines)
    head = list(islice(frames, 2)) or [[b""]]
    for number, frame in enumerate(chain(head, frames), start=1):
        given = _FRAME_ID.search(b"".join(frame[1:2]))
        name = (given[1] or given[2] or b"").decode(errors="replace") if given else stem + f":{number}" * len(head[1:])
        yield Record(name, f"{place}, frame {number}" if head[1:] else place, "frame.extxyz", b"".join(frame))


def _split_frames(lines: Iterator[bytes]) -> Iterator[list[bytes]]:
    """A frame starts at a line that is one whole number, so a wrong count costs only its own frame."""
    frame: list[bytes] = []
    for line in lines:
        if len(frame) > 1 and line.strip().isdigit():
            yield frame
            frame = []
        if frame or line.strip():
            frame.append(line)
    if frame:
        yield frame
