"""Tables as spreadsheets save them: any common separator, a title above the header, empty rows, either decimal mark."""

import csv
import lzma
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from io import StringIO
from itertools import islice, zip_longest
from pathlib import Path
from typing import NamedTuple

from matsearch.errors import MatsearchError

MAX_TABLE_BYTES = 500_000_000
HEADER_ROWS = 50  # the header is looked for among this many
SEPARATORS = ",;\t|"
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")

FORMULA_NAMES = ("formula", "chemicalformula", "composition", "compound", "material", "query", "input")
ID_NAMES = ("id", "materialid", "mpid")

_UNIT_CELL = re.compile(r"(?![-+]?[.,]?\d).{0,15}")
_UNIT = re.compile(r"[(\[](.*)[)\]]|(?:/|,| in )(.*)|[\s_]\W?(k|c|f|kelvin|celsius)$", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]  # stripped, and at least as many as the header has


@dataclass(frozen=True)
class Table:
    """The rows under the header that are not empty."""

    path: Path
    header: list[str]
    rows: list[Row]

    def column(self, *names: str) -> int | None:
        """The place of the column that has the first of `names` that any has. See `plain_name`."""
        for name in names:
            places = [place for place, title in enumerate(self.header) if plain_name(title) == name]
            if len(places) > 1:
                titles = " and ".join(repr(self.header[place]) for place in places)
                raise MatsearchError(f"{self.path} has the columns {titles}: rename all but one")
            if places:
                return places[0]
        return None

    def unit(self, place: int) -> str:
        """What a column's title gives as its unit: `K` of `T (K)`."""
        found = _UNIT.search(self.header[place])
        return found[found.lastindex or 0].strip() if found else ""

    def overflow(self, row: Row) -> str | None:
        """What is wrong with a row that is longer than the header."""
        if any(row.cells[len(self.header) :]):
            return f"line {row.line} has more cells than the header: put a cell that holds the separator in quotes"
        return None


def plain_name(title: str) -> str:
    """A title in lower case, without its unit, spaces and punctuation."""
    return re.sub(r"[\W_]", "", _UNIT.sub("", title)).casefold()


def read_table(path: Path, keys: Collection[str]) -> Table:
    """CSV or its kin, plain or .xz, or a workbook's first sheet. The header is the widest row to hold one of `keys`."""
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise MatsearchError(f"{path} is over the limit of {MAX_TABLE_BYTES // 10**6} MB: split it")
        rows = _workbook(path) if path.suffix.lower() in WORKBOOKS else _text(path, keys)
        start = _header(rows[:HEADER_ROWS], keys)
    except (OSError, EOFError, csv.Error, lzma.LZMAError) as error:
        raise MatsearchError(f"{path} cannot be read: {getattr(error, 'strerror', None) or error}") from error
    if start is None:
        wanted = " or ".join(name for name in ("formula", "id") if name in keys)
        raise MatsearchError(f"{path} has no header with a column named {wanted}: add one")
    header = rows[start].cells
    # A row of units has nothing under the key, and no number anywhere.
    key = next(place for place, title in enumerate(header) if plain_name(title[:200]) in keys)
    for _, units in rows[start + 1 : start + 2]:
        if plain_name("".join(units[key : key + 1])) in ("", "unit", "units") and all(map(_UNIT_CELL.fullmatch, units)):
            units = [unit.strip("()[]-") * (place != key) for place, unit in enumerate(units)]
            header = [
                f"{title} ({unit})" if unit else title for title, unit in zip_longest(header, units, fillvalue="")
            ]
            start += 1
    while not header[-1]:
        header.pop()
    body = [row for row in rows[start + 1 :] if row.cells[: len(header)] != header]  # pasted pages repeat it
    return Table(path, header, [Row(line, cells + [""] * (len(header) - len(cells))) for line, cells in body])


def _header(rows: list[Row], keys: Collection[str]) -> int | None:
    holding = [place for place, row in enumerate(rows) if any(plain_name(cell[:200]) in keys for cell in row.cells)]
    return max(holding, key=lambda place: sum(map(bool, rows[place].cells)), default=None)


def _filled(rows: Iterable[tuple[int, Iterable[str]]]) -> Iterator[Row]:
    return (Row(line, stripped) for line, cells in rows if any(stripped := [cell.strip() for cell in cells]))


def _text(path: Path, keys: Collection[str]) -> list[Row]:
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8-sig", errors="replace") as stream:
        text = stream.read(MAX_TABLE_BYTES + 1)
    if len(text) > MAX_TABLE_BYTES:
        raise MatsearchError(f"{path} unpacks to over {MAX_TABLE_BYTES // 10**6} MB: split it")
    if "\0" in text:
        raise MatsearchError(f"{path} is binary or UTF-16: save it as CSV in UTF-8, or as .xlsx")

    def split(content: str, separator: str) -> Iterator[Row]:
        reader = csv.reader(StringIO(content), delimiter=separator, skipinitialspace=True)
        return _filled((reader.line_num, cells) for cells in reader)

    def width(separator: str) -> int:
        rows = list(islice(split(text[:100_000], separator), HEADER_ROWS))
        start = _header(rows, keys)
        return 0 if start is None else len(rows[start].cells)

    separator = max(SEPARATORS, key=width)
    # In a lone column, a comma is part of the cell.
    rows = list(split(text, separator if width(separator) > 1 else "\t"))
    # An unclosed quote would swallow the rest of the file.
    if rows and text.count('"') % 2 and any("\n" in cell for cell in rows[-1].cells):
        raise MatsearchError(f"{path} has a quote that is never closed, after line {rows[-2].line if rows[1:] else 0}")
    return rows


def _workbook(path: Path) -> list[Row]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python(skip_empty_area=False)
    except CalamineError as error:
        raise MatsearchError(f"{path} cannot be read as a workbook ({error}): save it as CSV") from error
    cells = ([f"{cell:.15g}" if isinstance(cell, float) else str(cell) for cell in row] for row in sheet)
    return list(_filled(enumerate(cells, start=1)))
