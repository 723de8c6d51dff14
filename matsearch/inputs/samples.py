"""The table of `predict --table`: a formula a row, perhaps with its temperature and carrier type."""

import re
from pathlib import Path
from typing import NamedTuple

from matsearch.errors import MatsearchError
from matsearch.inputs.table import FORMULA_NAMES, ID_NAMES, Row, Table, read_table
from matsearch.inputs.temperatures import kelvin
from matsearch.properties import CARRIERS

TEMPERATURE_NAMES = ("temperature", "temp", "t", "tk", "kelvin")
_NEAR_TEMPERATURE = re.compile(
    r"(?i:temp)|^T(?![A-Za-z])|^T(meas|max|hot|avg)|[(\[/] ?(K|\W?C) ?[)\]]?$(?<!/K)(?<!/K\))"
)
_CARRIER_TITLE = re.compile(r"type|carrier|^n\W+p$|^doping$", re.IGNORECASE)


class Sample(NamedTuple):
    """One row. None is an empty cell or no such column."""

    line: int
    query: str
    temperature: float | None = None  # K
    carrier: str | None = None
    spacegroup: str | None = None
    fault: str | None = None  # why the row cannot be answered


def read_samples(path: Path, has_temperature: bool) -> list[Sample]:
    """`has_temperature` says that the user gave one besides, so that the table need not."""
    table = read_table(path, FORMULA_NAMES + ID_NAMES)
    query, heat = table.column(*FORMULA_NAMES, *ID_NAMES), temperature_column(table, strict=not has_temperature)
    assert query is not None
    if not table.rows:
        raise MatsearchError(f"{path} has no rows under its header")
    # A column named "type" may as well hold "bulk" or "film".
    titled = (place for place, title in enumerate(table.header) if _CARRIER_TITLE.search(title))
    carrier = next((at for at in titled if any(_carrier(row.cells[at]) in CARRIERS for row in table.rows)), None)
    polymorph = table.column("spacegroup", "spacegroupnumber")
    unit = "" if heat is None else table.unit(heat)

    def sample(row: Row) -> Sample:
        text, kind = row.cells[query], "" if carrier is None else _carrier(row.cells[carrier])
        try:
            if fault := table.overflow(row):
                return Sample(row.line, text, fault=fault)
            if not text:
                raise MatsearchError("the formula is empty: fill it in")
            if kind and kind not in CARRIERS:
                raise MatsearchError(f"the carrier type is n or p, not {kind!r}")
            temperature = kelvin(row.cells[heat], unit) if heat is not None and row.cells[heat] else None
        except MatsearchError as error:
            return Sample(row.line, text, fault=f"line {row.line}: {error}")
        return Sample(
            row.line, text, temperature, kind or None, None if polymorph is None else row.cells[polymorph] or None
        )

    return list(map(sample, table.rows))


def temperature_column(table: Table, strict: bool = True) -> int | None:
    """A title that only resembles one is refused: it may be the sintering temperature, or a misspelling."""
    place = table.column(*TEMPERATURE_NAMES)
    near = [title for title in table.header if _NEAR_TEMPERATURE.search(title)]
    if place is None and near and strict:
        raise MatsearchError(f"{table.path} has no column named temperature: rename {near[0]!r}, or give --temperature")
    return place


def _carrier(cell: str) -> str:
    return cell.casefold().removesuffix("type").rstrip("-_ ")
