"""The table of computed properties that goes with a set of structures. A build reads it; a catalog never holds it."""

import csv
import lzma
from pathlib import Path
from typing import NamedTuple

from matsearch.errors import MatsearchError


class Computed(NamedTuple):
    """One structure's row. None is unknown."""

    hull: float | None = None  # eV/atom above the convex hull
    hull_floor: float | None = None  # the lowest among entries of the same formula and space group
    ground_state: float | None = None  # 1 for the lowest entry of its composition
    observed: float | None = None  # 1 if it has been made
    gap: float | None = None  # eV


ID_COLUMN = "material_id"
COLUMNS = (
    "e_above_hull_eV_per_atom",
    "e_above_hull_floor_eV_per_atom",
    "is_ground_state",
    "experimentally_observed",
    "band_gap_eV",
)


def read_computed(path: Path) -> dict[str, Computed]:
    """A CSV file, plain or .xz, by id. It needs `ID_COLUMN` and at least one of `COLUMNS`."""
    try:
        with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8-sig", newline="") as stream:
            rows = csv.DictReader(stream)
            if ID_COLUMN not in (rows.fieldnames or ()) or not set(COLUMNS) & set(rows.fieldnames or ()):
                raise MatsearchError(
                    f"{path} must be comma-separated, and its first line must name {ID_COLUMN} "
                    f"and any of {', '.join(COLUMNS)}"
                )
            return {row[ID_COLUMN].strip(): Computed(*(_number(row.get(name)) for name in COLUMNS)) for row in rows}
    except (OSError, ValueError, EOFError, lzma.LZMAError) as error:
        raise MatsearchError(f"{path} cannot be read: {error}") from error


def _number(cell: str | None) -> float | None:
    text = (cell or "").strip().lower()
    return None if text in ("", "nan") else float({"true": "1", "false": "0"}.get(text, text))
