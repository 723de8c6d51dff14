"""A name for each region of the vectors, from what most of its members share."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from matsearch.catalog.columns import has_any
from matsearch.catalog.reader import Catalog
from matsearch.describe.keywords import ANION_NAMES, OXYANION_NAMES
from matsearch.elements import SYMBOLS, row_and_group
from matsearch.explore.atlas import group_name

MOST = 0.5
# The first of these that most members have is told.
TRAITS = ("molecular", "chain", "layered", "tetrahedral", "octahedral")
OXYANIONS = tuple(OXYANION_NAMES.values())
KINDS = {
    "alkali": [s for s in SYMBOLS[1:] if row_and_group(s)[1] == 1],
    "alkaline-earth": [s for s in SYMBOLS if row_and_group(s)[1] == 2],
    "rare-earth": [s for s in SYMBOLS if row_and_group(s)[1] == 3 and row_and_group(s)[0] < 7],
}
WIDER_ANIONS = ("chalcogenide", "pnictide", "halide")


def name_regions(catalog: Catalog, regions: NDArray[np.uint16], listed: NDArray[np.bool_]) -> list[str]:
    """Such as `layered Bi tellurides`. Members that lists hold count most. Names that repeat are numbered."""
    columns, weights = catalog.columns, np.where(listed, 1, 1e-3)
    totals = np.bincount(regions, weights) + 1e-9

    def shares(members: NDArray[np.bool_] | list[int]) -> NDArray[np.float64]:
        return np.asarray(np.bincount(regions[members], weights[members], len(totals)) / totals)

    words = {word: shares(catalog.entries.with_word(word)) for word in TRAITS + OXYANIONS + WIDER_ANIONS}
    anions = {int(number): shares(columns["anion"] == number) for number in np.unique(columns["anion"])}
    families = {name: shares(columns["family"] == code) for code, name in enumerate(catalog.manifest.families, start=1)}
    elements = {symbol: shares(has_any(columns, [symbol])) for symbol in SYMBOLS}
    kinds = {name: shares(has_any(columns, symbols)) for name, symbols in KINDS.items()}

    def name(region: int) -> str:
        def first(table: dict[str, NDArray[np.float64]], names: tuple[str, ...] | None = None) -> str | None:
            return next((each for each in names or table if table[each][region] > MOST), None)

        anion = max(anions, key=lambda number: anions[number][region])
        main = group_name(anion) if anions[anion][region] > MOST else first(words, WIDER_ANIONS) or "compound"
        salt = first(words, OXYANIONS)
        told = {symbol for symbol, names in ANION_NAMES.items() if main in names.split()}
        told |= {symbol for symbol, each in OXYANION_NAMES.items() if each == salt}
        common = sorted((s for s in SYMBOLS if s not in told), key=lambda symbol: -elements[symbol][region])
        parts = [symbol for symbol in common[:2] if elements[symbol][region] > MOST / 1.5]
        kind = first(kinds)
        parts = [kind, *parts] if kind and not set(parts) & set(KINDS[kind]) else parts
        return " ".join(filter(None, [first(families) or first(words, TRAITS), *parts, f"{salt or main}s"]))

    names, seen = list(map(name, range(len(totals)))), Counter[str]()
    numbered = []
    for each in names:
        seen[each] += 1
        numbered.append(f"{each} {seen[each]}" if names.count(each) > 1 else each)
    return numbered
