"""Attaching a table's columns to a catalog."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from matsearch.catalog.annotations import SCHEMA, Cell
from matsearch.catalog.entries import Entries
from matsearch.catalog.manifest import ANNOTATIONS
from matsearch.errors import MatsearchError, did_you_mean
from matsearch.inputs.formula import parse_formula
from matsearch.inputs.numbers import UNKNOWN, read_numbers, readings
from matsearch.inputs.table import FORMULA_NAMES, ID_NAMES, Table, plain_name, read_table
from matsearch.results.forms import exploration_columns, prediction_columns, similar_columns
from matsearch_index.publish import catalog_to_change, publish, writing


@dataclass(frozen=True)
class Annotated:
    """How it went."""

    names: list[str]
    entries: int
    skipped: list[str]  # a line for each row that names no entry


def annotate(out: Path, path: Path, titles: Sequence[str] = (), prefix: str = "") -> Annotated:
    """A value replaces the one that its entry had in a column of that name. Other entries keep theirs."""
    table = read_table(path, ID_NAMES + FORMULA_NAMES)
    columns = {name: _values(table, place) for name, place in _chosen(table, titles, prefix).items()}
    with writing(out) as work:
        base = catalog_to_change(out)
        ids, skipped = _entry_ids(table, base.entries)
        if not any(ids):
            raise MatsearchError(
                f"no row of {path} names an entry of the catalog{f' ({skipped[0]})' if skipped else ''}"
            )
        # Names that differ only in case would be one to --where.
        spelling = {name.casefold(): name for name in base.annotation_names}
        columns = {spelling.get(name.casefold(), name): values for name, values in columns.items()}

        file = work / ANNOTATIONS
        file.write_bytes(base.checked(ANNOTATIONS) if ANNOTATIONS in base else b"")
        with closing(sqlite3.connect(file)) as database, database:
            database.executescript("PRAGMA journal_mode = OFF;" + SCHEMA)
            for name, values in columns.items():
                database.execute("INSERT OR IGNORE INTO name VALUES (?)", [name])
                cells = ((name, *each) for each in _by_id(table, name, ids, values).items())
                database.executemany("INSERT OR REPLACE INTO annotation VALUES (?, ?, ?)", cells)
        publish(out, base.manifest, base.checked_paths() | {ANNOTATIONS: file})
    return Annotated(list(columns), len(set(ids) - {None}), skipped)


def _chosen(table: Table, titles: Sequence[str], prefix: str) -> dict[str, int]:
    """The place of each column to attach, under a name that `--where` can take."""
    by_title = {title.casefold(): place for place, title in enumerate(table.header)}
    for title in titles:
        if title.casefold() not in by_title:
            raise MatsearchError(
                f"{table.path} has no column {title!r}: {did_you_mean(title, table.header, 'check it')}"
            )
    keys = {*ID_NAMES, *FORMULA_NAMES, ""}
    places = [by_title[title.casefold()] for title in dict.fromkeys(titles)]
    places = places or [place for place, title in enumerate(table.header) if plain_name(title) not in keys]
    taken = {*similar_columns([], True), *exploration_columns([]), *prediction_columns([]), "description"}
    chosen = {}
    for place in places:
        name = re.sub(r"\W+", "_", prefix + table.header[place]).strip("_")
        if not name or name.casefold() in taken or name.casefold().startswith("query_"):
            raise MatsearchError(f"the column name {name!r} is taken: rename it, or give a --prefix such as lab_")
        taken.add(name.casefold())
        chosen[name] = place
    if not chosen:
        raise MatsearchError(f"{table.path} has no column besides its key: add one")
    return chosen


def _values(table: Table, place: int) -> Sequence[Cell | None]:
    """Numbers if most cells are, so that a stray word is an error and not a column of text. 007 is a label."""
    cells = [row.cells[place] for row in table.rows]
    known = {cell for cell in cells if cell.casefold() not in UNKNOWN}
    if 2 * sum(bool(readings(cell)) for cell in known) > len(known) and not any(re.match(r"0\d", c) for c in known):
        return read_numbers(table, place)
    return [cell or None for cell in cells]


def _entry_ids(table: Table, entries: Entries) -> tuple[list[str | None], list[str]]:
    """For each row, the entry with its id, or else the one that its formula means."""
    by_id, by_formula = table.column(*reversed(ID_NAMES)), table.column(*FORMULA_NAMES)

    def find(name: str, formula: str) -> str:
        if entry := entries.with_id(name or formula):
            return entry.id
        if name or not formula:
            raise MatsearchError(f"the catalog has no id {name!r}")
        if found := entries.polymorphs(parse_formula(formula, lambda each: bool(entries.polymorphs(each)))):
            return found[0].id
        raise MatsearchError(f"the catalog has no entry of exactly {formula}: give its host's formula or id")

    ids: list[str | None] = []
    skipped = []
    for row in table.rows:
        if fault := table.overflow(row):
            raise MatsearchError(f"{table.path}: {fault}")
        try:
            ids.append(find(*("" if place is None else row.cells[place] for place in (by_id, by_formula))))
        except MatsearchError as error:
            ids.append(None)
            skipped.append(f"line {row.line}: {error}")
    return ids, skipped


def _by_id(table: Table, name: str, ids: Sequence[str | None], values: Sequence[Cell | None]) -> dict[str, Cell]:
    cells: dict[str, Cell] = {}
    for row, entry, value in zip(table.rows, ids, values, strict=True):
        if entry and value is not None and cells.setdefault(entry, value) != value:
            raise MatsearchError(f"{table.path}, line {row.line}, gives {entry} a second {name}: keep one row for it")
    return cells
