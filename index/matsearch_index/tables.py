"""Writing the SQLite file and the filter columns."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from matsearch.catalog import columns
from matsearch.catalog.computed import Computed
from matsearch.catalog.entries import BLOCK, SCHEMA, pack_descriptions
from matsearch.catalog.manifest import COLUMNS, ENTRIES
from matsearch.describe.description import Description
from matsearch.describe.keywords import keywords
from matsearch_index.classes import alloy_models, gap_classes, polymorph_orders, stability_class


def write_tables(
    folder: Path, ids: Sequence[str], descriptions: Sequence[Description], computed: Sequence[Computed]
) -> list[str]:
    """Write both files into `folder`, and return the families in the order that the columns number them."""
    facts = [each.facts for each in descriptions]
    orders = polymorph_orders(facts, computed)
    preferred = {rows[0] for rows in orders.values()}
    models = alloy_models(facts, computed, orders)
    families = sorted({each.family for each in facts if each.family})
    family_number = {name: number for number, name in enumerate([None, *families])}
    prototypes = sorted({(each.prototype, each.spacegroup, each.spacegroup_number) for each in facts})
    prototype_number = {name: number for number, (name, *_) in enumerate(prototypes)}

    table = [
        (
            *columns.element_bits(each.composition),
            columns.prototype_code(each.prototype),
            family_number[each.family],
            stability_class(known, row in preferred),
            gap,
            row in preferred,
            models[row],
        )
        for row, (each, known, gap) in enumerate(zip(facts, computed, gap_classes(facts, computed), strict=True))
    ]
    np.save(folder / COLUMNS, np.array(table, columns.DTYPE))

    content = {
        "entry VALUES (?, ?, ?, ?)": (
            (row, ids[row], each.formula, prototype_number[each.prototype]) for row, each in enumerate(facts)
        ),
        "prototype VALUES (?, ?, ?, ?)": ((number, *each) for number, each in enumerate(prototypes)),
        "polymorph VALUES (?, ?, ?)": (
            (key, place, row) for key, rows in sorted(orders.items()) for place, row in enumerate(rows)
        ),
        "description VALUES (?, ?)": (
            (start // BLOCK, pack_descriptions(descriptions[start : start + BLOCK]))
            for start in range(0, len(facts), BLOCK)
        ),
        "word (rowid, text) VALUES (?, ?)": ((row, " ".join(keywords(each))) for row, each in enumerate(facts)),
    }
    with closing(sqlite3.connect(folder / ENTRIES)) as database:
        database.executescript(SCHEMA)
        with database:
            for target, rows in content.items():
                database.executemany(f"INSERT INTO {target}", rows)
            database.execute("INSERT INTO word (word) VALUES ('optimize')")
        database.execute("VACUUM")
    return families
