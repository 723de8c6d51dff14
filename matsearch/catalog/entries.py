"""The SQLite file: each entry's names, its description, and the words to find it by."""

import json
import re
import sqlite3
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from matsearch.composition import Composition, composition_key

if TYPE_CHECKING:
    from matsearch.describe.description import Description

BLOCK = 128  # descriptions compressed together: one by one they would take four times the room

SCHEMA = """
CREATE TABLE entry (
    row INTEGER PRIMARY KEY,  -- also its key in the vector index and its place in the columns
    id TEXT NOT NULL COLLATE NOCASE,
    formula TEXT NOT NULL,
    prototype INTEGER NOT NULL REFERENCES prototype
);
CREATE UNIQUE INDEX entry_id ON entry (id);
CREATE TABLE prototype (
    code INTEGER PRIMARY KEY, name TEXT NOT NULL, spacegroup TEXT NOT NULL, spacegroup_number INTEGER NOT NULL
);
-- Within a composition, place 0 is the entry that its formula means, and the others follow by energy.
CREATE TABLE polymorph (
    composition INTEGER, place INTEGER, row INTEGER NOT NULL REFERENCES entry, PRIMARY KEY (composition, place)
) WITHOUT ROWID;
CREATE TABLE description (block INTEGER PRIMARY KEY, zlib_json BLOB NOT NULL);
CREATE VIRTUAL TABLE word USING fts5 (text, content = '', detail = none, columnsize = 0, tokenize = 'ascii');
"""

_SELECT = """
SELECT entry.row, entry.id, formula, prototype.name, spacegroup, spacegroup_number
FROM entry JOIN prototype ON entry.prototype = code
"""
_AMOUNT = re.compile(r"([A-Z][a-z]?)([\d.]*)")


class Entry(NamedTuple):
    """One crystal of a catalog."""

    row: int
    id: str
    formula: str
    prototype: str
    spacegroup: str
    spacegroup_number: int

    @property
    def composition(self) -> dict[str, float]:
        amounts = _AMOUNT.findall(self.formula)
        return {symbol: float(amount) if "." in amount else int(amount or 1) for symbol, amount in amounts}


class Entries:
    """Look-ups in the file."""

    def __init__(self, path: Path) -> None:
        address = f"{path.resolve().as_uri()}?mode=ro&immutable=1"
        self._database = sqlite3.connect(address, uri=True, check_same_thread=False)

    def at(self, rows: Iterable[int]) -> list[Entry]:
        """In the order of `rows`."""
        wanted = json.dumps([int(row) for row in rows])
        return self._select("JOIN json_each(?) AS wanted ON entry.row = wanted.value ORDER BY wanted.key", wanted)

    def with_id(self, name: str) -> Entry | None:
        return next(iter(self._select("WHERE id = ?", name)), None)

    def polymorphs(self, composition: Composition) -> list[Entry]:
        """The entries of a composition, the one that its formula means first."""
        clause = "JOIN polymorph ON polymorph.row = entry.row WHERE composition = ? ORDER BY place"
        return self._select(clause, composition_key(composition))

    def with_word(self, word: str) -> list[int]:
        """The rows that a word finds."""
        quoted = '"' + word.replace('"', '""') + '"'
        found = self._database.execute("SELECT json_group_array(rowid) FROM word WHERE word MATCH ?", [quoted])
        rows: list[int] = json.loads(found.fetchone()[0])
        return rows

    def description(self, row: int) -> "Description":
        from matsearch.describe.description import Description

        block, place = divmod(row, BLOCK)
        (packed,) = self._database.execute("SELECT zlib_json FROM description WHERE block = ?", [block]).fetchone()
        return Description.from_list(json.loads(zlib.decompress(packed).split(b"\n")[place]))

    def _select(self, clause: str, value: str | int) -> list[Entry]:
        return list(map(Entry._make, self._database.execute(_SELECT + clause, [value])))


def pack_descriptions(block: Sequence["Description"]) -> bytes:
    """A block as `Entries.description` reads it."""
    return zlib.compress("\n".join(json.dumps(each.to_list(), separators=(",", ":")) for each in block).encode(), 9)
