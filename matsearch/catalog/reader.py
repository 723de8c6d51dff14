"""An open catalog. Each file is checked against the manifest when it is first needed."""

import json
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from matsearch.catalog import manifest as files
from matsearch.catalog.columns import Columns
from matsearch.catalog.entries import Entries
from matsearch.catalog.manifest import Manifest, checksum, damaged
from matsearch.composition import Composition, composition_key
from matsearch.errors import CatalogError

if TYPE_CHECKING:
    from matsearch.catalog.vectors import Vectors

BUNDLED = Path(__file__).parent / "bundled"


class Catalog:
    """The files of one catalog folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = Manifest.read(folder)

    def checked(self, name: str) -> Path:
        """The path of a file that is known to be whole. A flipped bit in a mapped graph can crash the process."""
        path = self.folder / name
        if name not in self.manifest.checksums:
            raise CatalogError(f"the catalog in {self.folder} has no ranker: build it with models that include one")
        try:
            if checksum(path) != self.manifest.checksums[name]:
                raise damaged(self.folder, name)
        except OSError as error:
            raise damaged(self.folder, name) from error
        return path

    @property
    def has_ranker(self) -> bool:
        return files.RANKER in self.manifest.checksums

    @cached_property
    def entries(self) -> Entries:
        return Entries(self.checked(files.ENTRIES))

    @cached_property
    def columns(self) -> Columns:
        return np.asarray(np.load(self.checked(files.COLUMNS), mmap_mode="r"))

    @cached_property
    def vectors(self) -> "Vectors":
        from matsearch.catalog.vectors import Vectors

        return Vectors(self.checked(files.VECTORS))

    @cached_property
    def grid(self) -> NDArray[np.uint8]:
        """See `matsearch.catalog.grid`."""
        return np.asarray(np.load(self.checked(files.GRID), mmap_mode="r"))

    def measured(self, composition: Composition) -> dict[str, Any] | None:
        """The summary of the measured samples that a composition hosts."""
        return self._measured.get(str(composition_key(composition)))

    @cached_property
    def _measured(self) -> dict[str, dict[str, Any]]:
        summaries: dict[str, dict[str, Any]] = {}
        if self.has_ranker:
            summaries = json.loads(self.checked(files.MEASURED).read_bytes())
        return summaries
