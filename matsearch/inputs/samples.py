"""The table of `predict --table`: a formula a row, perhaps with its temperature and carrier type."""

from pathlib import Path
from typing import NamedTuple

from matsearch.errors import MatsearchError
from matsearch.inputs.table import FORMULA_NAMES, ID_NAMES, Row, Table, plain_name, read_table
from matsearch.inputs.temperatures import kelvin
from matsearch.properties import CARRIERS

TEMPERATURE_NAMES = ("temperature", "temp", "t", "tk", "kelvin")


class Sample(NamedTuple):
    """One row. None is an empty cell or no such column."""

    line: int
    query: str
    temperature: float | None = None  # K
    carrier: str | None = None
    fault: str | None = None  # why the row cannot be answered


def read_samples(path: Path) -> list[Sample]:
    table = read_table(path, FORMULA_NAMES + ID_NAMES)
    query, heat = table.column(*FORMULA_NAMES, *ID_NAMES), temperature_column(table)
    assert query is not None
    carrier = table.column("carriertype", "carrier", "type")
    # A column named "type" may as well hold "bulk" or "film".
    if carrier is not None and not any(_carrier(row.cells[carrier]) in CARRIERS for row in table.rows):
        carrier = None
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
        return Sample(row.line, text, temperature, kind or None)

    return list(map(sample, table.rows))


def temperature_column(table: Table) -> int | None:
    """A title that only resembles one is refused: it may be the sintering temperature, or a misspelling."""
    place = table.column(*TEMPERATURE_NAMES)
    near = [title for title in table.header if "temp" in plain_name(title)]
    if place is None and near:
        raise MatsearchError(f"{table.path} has no column named temperature: rename {near[0]!r}, or remove it")
    return place


def _carrier(cell: str) -> str:
    return cell.casefold().removesuffix("type").rstrip("-_ ")
