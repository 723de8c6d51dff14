"""Numbers in a table's cells, with either decimal mark and with or without thousands marks."""

import re

from matsearch.errors import MatsearchError
from matsearch.inputs.table import Table

UNKNOWN = frozenset({"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "none", "null"})

_SPACES = str.maketrans({"−": "-", " ": None, "\u00a0": None, "\u202f": None, "'": None, "’": None})
_WRITTEN_WITH = {
    point: re.compile(rf"[-+]?(([1-9]\d{{0,2}}(\{mark}\d{{3}})+|\d+)(\{point}\d*)?|\{point}\d+)([eE][-+]?\d{{1,2}})?")
    for point, mark in (".,", ",.")
}


def readings(cell: str) -> dict[str, float]:
    """What a cell is worth, by the decimal mark that it is read with. `1,250` has two readings, and text has none."""
    text = cell.translate(_SPACES)
    return {
        point: float(text.replace(mark, "").replace(point, "."))
        for point, mark in (".,", ",.")
        if _WRITTEN_WITH[point].fullmatch(text)
    }


def _marks_in(table: Table) -> set[str]:
    """The decimal marks that some cell of the table can only be read with."""
    cells = {cell for row in table.rows for cell in row.cells}
    return {mark for values in map(readings, cells) if len(values) == 1 for mark in values}


def read_numbers(table: Table, place: int) -> list[float | None]:
    """A column, with None for what is unknown. One decimal mark must fit all of it; else the table's, or a point."""
    title = table.header[place]
    cells = {row.cells[place]: row.line for row in reversed(table.rows)}
    read = {cell: readings(cell) for cell in cells if cell.casefold() not in UNKNOWN}
    marks = {".", ","}
    for cell, values in read.items():
        if not (marks := marks & values.keys()):
            cause = "has another decimal mark than the rest" if values else "is not a number"
            raise MatsearchError(f"{table.path}, line {cells[cell]}: {title} {cell!r} {cause}")
    if len(marks) == 2 and any(len(set(values.values())) > 1 for values in read.values()):
        marks = _marks_in(table) or marks
    if len(marks) == 2 and (cell := next((cell for cell in read if "," in cell), "")):
        raise MatsearchError(
            f"{table.path}, line {cells[cell]}: the comma in {title} {cell!r} may mark decimals or thousands: "
            "save the numbers with a decimal point and no thousands mark"
        )
    mark = max(marks)
    return [read[cell][mark] if (cell := row.cells[place]) in read else None for row in table.rows]
