"""Finding materials by words, or screening all of them."""

import numpy as np

from matsearch.errors import OptionError
from matsearch.jobs.screen import Screen
from matsearch.recall.filters import Filters
from matsearch.results.answers import Listing

RANKS = ("match", "zt")


def search(screen: Screen, words: str, top: int, rank: str, filters: Filters) -> Listing:
    catalog = screen.stages.catalog
    sieve = screen.stages.sieves.get(filters, screen.temperature, screen.carrier)
    if words.strip():
        from matsearch.recall.words import word_masks

        if not (masks := list(word_masks(catalog, words))):
            raise OptionError(f"{words!r} has no word to search for: name an element, an anion, a family or a shape")
        for name, mask in reversed(masks):
            sieve = sieve.after(name, mask)
    if rank == "zt":
        hits = screen.highest_zt(sieve, top)
    else:
        from matsearch.recall.words import match_order

        hits = screen.first(match_order(catalog, np.flatnonzero(sieve.mask), screen.rough_zt()), sieve, top)
    return Listing(hits, [] if hits else [sieve.why_empty()])
