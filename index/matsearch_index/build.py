"""The stages of a build, from top to bottom."""

import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from matsearch.catalog import manifest as files
from matsearch.catalog.computed import Computed, read_computed
from matsearch.catalog.manifest import Manifest, Recipe, checksum
from matsearch.catalog.reader import BUNDLED
from matsearch.catalog.stages import read_chunk
from matsearch.encode import as_stored
from matsearch.errors import MatsearchError
from matsearch_index.describing import describe_all
from matsearch_index.encoding import encode_all
from matsearch_index.graph import write_graph
from matsearch_index.predicting import write_grid
from matsearch_index.tables import write_tables
from matsearch_index.workers import all_cores


@dataclass(frozen=True)
class Built:
    """How a build went."""

    size: int
    skipped: list[str]  # a line for each structure that could not be used, with its cause


def build(
    sources: Sequence[Path],
    out: Path,
    *,
    models: Path = BUNDLED,
    properties: Path | None = None,
    work: Path | None = None,
    workers: int | None = None,
    device: str = "auto",
) -> Built:
    """Index the structures in `sources` into the catalog `out`.

    Finished stages are kept in `work`. By default that is a folder beside `out`, removed once the build has ended well.
    """
    out = out.resolve()
    _check_replaceable(out)
    recipe = Recipe.read(models)
    computed = read_computed(properties) if properties else {}
    stages, workers = work or out.with_name(f".{out.name}.matsearch-work"), workers or all_cores()

    chunks = describe_all(sources, stages, recipe.describer, workers)
    parts = [read_chunk(chunk) for chunk in chunks]
    ids = [name for described, _ in parts for name, _ in described]
    descriptions = [each for described, _ in parts for _, each in described]
    skipped = [line for _, lines in parts for line in lines]
    _check_ids(ids, skipped)

    raw = encode_all(chunks, len(ids), models, device, workers)
    centre = raw.mean(axis=0).tolist() if recipe.centred else None
    vectors = as_stored(raw, centre)

    with _replacing(out) as folder:
        write_graph(vectors, folder / files.VECTORS, stages)
        families = write_tables(folder, ids, descriptions, [computed.get(name, Computed()) for name in ids])
        has_ranker = (models / files.RANKER).is_file()
        for name in files.ENCODER_FILES + (files.RANKER_FILES if has_ranker else ()):
            shutil.copyfile(models / name, folder / name)
        if has_ranker:
            write_grid(folder, [each.facts.composition for each in descriptions], vectors, device, workers)
        checksums = {path.name: checksum(path) for path in sorted(folder.iterdir())}
        Manifest(recipe, len(ids), families, centre, checksums).write(folder)
    if work is None:
        shutil.rmtree(stages)
    return Built(len(ids), skipped)


def _check_ids(ids: Sequence[str], skipped: Sequence[str]) -> None:
    if not ids:
        raise MatsearchError(f"no structure could be used{': ' + skipped[0] if skipped else ''}")
    ((name, count),) = Counter(map(str.lower, ids)).most_common(1)
    if count > 1:
        raise MatsearchError(f"{count} structures have the id {name}: rename all but one")


def _check_replaceable(out: Path) -> None:
    """Only a catalog is ever replaced, and only one that holds nothing of the user's."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    try:
        own = {files.MANIFEST, *Manifest.read(out).checksums}
    except MatsearchError as error:
        raise MatsearchError(f"{out} exists and is not a readable catalog: remove it, or give another --out") from error
    if foreign := sorted(path.name for path in out.iterdir() if path.name not in own):
        raise MatsearchError(f"{out} holds {foreign[0]}, which a build would delete: move it, or give another --out")


@contextmanager
def _replacing(out: Path) -> Iterator[Path]:
    """A new folder that takes the place of `out` when whole. Writing over a mapped file would crash its readers."""
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as aside:
        new = Path(aside) / "new"
        new.mkdir()
        yield new
        _check_replaceable(out)
        if out.exists():
            out.rename(Path(aside) / "old")
        new.rename(out)
