"""A catalog's manifest: its format, its recipe, and a checksum for each file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

from xxhash import xxh3_64, xxh3_64_hexdigest

from matsearch.errors import CatalogError

FORMAT = 1

MANIFEST = "manifest.json"
VECTORS = "vectors.usearch"
ENTRIES = "entries.sqlite"
COLUMNS = "columns.npy"
GRID = "zt.npy"
# A models folder holds these, and a catalog carries a copy of them.
RECIPE = "recipe.json"
ENCODER = "encoder.onnx"
TOKENIZER = "tokenizer.json"
RANKER = "ranker.onnx"
MEASURED = "measured.json"
ENCODER_FILES = (RECIPE, ENCODER, TOKENIZER)
RANKER_FILES = (RANKER, MEASURED)


@dataclass(frozen=True)
class Recipe:
    """How crystals become vectors."""

    name: str
    describer: str  # a key of `description.WRITERS`
    dimensions: int  # a vector is this many leading numbers of the encoder's mean hidden state
    max_tokens: int  # longer texts are encoded in pieces
    centred: bool  # whether the catalog's mean is taken off: raw BERT vectors all point much the same way

    @classmethod
    def read(cls, models: Path) -> Self:
        if missing := [name for name in ENCODER_FILES if not (models / name).is_file()]:
            raise CatalogError(f"{models} has no {missing[0]}: give a folder that matsearch-export wrote")
        return cls(**json.loads((models / RECIPE).read_bytes()))

    def write(self, models: Path) -> None:
        (models / RECIPE).write_text(json.dumps(asdict(self), indent=1), encoding="utf-8")


@dataclass(frozen=True)
class Manifest:
    """What a catalog holds."""

    recipe: Recipe
    size: int
    families: list[str]  # what the numbers in the `family` column stand for, from 1
    centre: list[float] | None  # what was taken off each vector, if the recipe is centred
    checksums: dict[str, str]

    @classmethod
    def read(cls, folder: Path) -> Self:
        if not (folder / MANIFEST).is_file():
            raise CatalogError(f"there is no catalog in {folder}: check the path, or build one with matsearch-index")
        try:
            fields = json.loads((folder / MANIFEST).read_bytes())
            if fields["format"] > FORMAT:
                raise CatalogError(
                    f"the catalog in {folder} has the newer format {fields['format']}: upgrade matsearch"
                )
            if fields.pop("checksum") != _fields_checksum(fields):
                raise damaged(folder, MANIFEST)
            del fields["format"]
            return cls(**{**fields, "recipe": Recipe(**fields["recipe"])})
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise damaged(folder, MANIFEST) from error

    def write(self, folder: Path) -> None:
        fields = {"format": FORMAT, **asdict(self)}
        text = json.dumps({**fields, "checksum": _fields_checksum(fields)}, indent=1)
        (folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def _fields_checksum(fields: dict[str, Any]) -> str:
    return xxh3_64_hexdigest(json.dumps(fields, sort_keys=True).encode())


def checksum(path: Path) -> str:
    """XXH3 of a file. It guards against damage, not forgery, and is ten times as fast as SHA-256."""
    digest, buffer = xxh3_64(), memoryview(bytearray(1 << 18))
    with path.open("rb", buffering=0) as stream:
        while count := stream.readinto(buffer):
            digest.update(buffer[:count])
    return digest.hexdigest()


def damaged(folder: Path, name: str) -> CatalogError:
    return CatalogError(f"the catalog in {folder} is damaged ({name} is missing or altered): reinstall or rebuild it")
