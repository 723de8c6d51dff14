"""The entry whose structure a formula takes when the catalog lacks it: its host, or else an analogue."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import exp, inf, log2

import numpy as np

from matsearch.catalog.columns import STABILITY, count_among, has_any
from matsearch.catalog.entries import Entry
from matsearch.catalog.reader import Catalog
from matsearch.composition import Composition, fractions, is_whole
from matsearch.elements import ATOMIC_NUMBER, SYMBOLS, row_and_group

# Costs are in atoms replaced by an unlike element, as a share of all atoms.
MAX_CHANGE = 0.1  # from a relative to the formula; a filled skutterudite is 0.06 from the empty one
MAX_UNLIKE = 0.0751  # of the atoms may be replaced by unlike ones, as in Pb0.85Na0.15Te; more make another compound
GOOD_HOST = 0.025  # with a host this near, no analogue is looked for
ALIKE = 0.25  # the dearest swap that makes an analogue
NEIGHBOURS = 0.36  # the dearest swap of elements side by side in the table
OFF_RATIO_IF_WHOLE = 4  # NaCl2 is another compound than NaCl3, whereas Cu1.8S is Cu2S with vacancies
VOTE_SCALE, OWN_PROTOTYPE = 0.005, 20
# A simple parent compound beats a complex one, and a plausible entry an implausible one.
PER_ELEMENT, PER_DOUBLING = 0.018, 0.002
PER_STABILITY = {None: 0.004, "stable": 0.0, "metastable": 0.004, "unstable": 0.02}

_ALL = frozenset(SYMBOLS)
_DIVALENT = ("Ca", "Yb", "Eu", "Sr", "Ba")  # by size
_TETRAHEDRAL_DIVALENT = frozenset({"Mg", "Mn", "Zn", "Cd"})


@dataclass(frozen=True)
class Relative:
    """An entry near a formula. For an analogue, `swap` is (its element, the formula's element in that place)."""

    entry: Entry
    swap: tuple[str, str] | None
    change: float
    cost: float


@cache
def swap_cost(first: str, second: str) -> float:
    """How unlike two elements are as substitutes in a crystal, from 0.1 to 1."""
    (row, group), (other_row, other_group) = row_and_group(first), row_and_group(second)
    pair, rows_apart = {first, second}, abs(row - other_row)
    nudge = 0.0005 * abs(ATOMIC_NUMBER[first] - ATOMIC_NUMBER[second]) * (rows_apart == 0)  # the nearer lanthanide
    if pair.issubset(_DIVALENT):
        return 0.09 + 0.015 * abs(_DIVALENT.index(first) - _DIVALENT.index(second))
    if "H" in pair:
        return 1
    if group == other_group:
        # The second row is unlike the rest of its group: oxides are not sulfides.
        return 0.5 if min(row, other_row) == 2 else 0.11 + 0.02 * rows_apart + nudge + 0.05 * bool(pair & {"Eu", "Yb"})
    if pair <= _TETRAHEDRAL_DIVALENT:
        return 0.2
    return min(
        1,
        0.1
        + 0.2 * abs(group - other_group)
        + 0.05 * rows_apart
        + 0.25 * (min(row, other_row) <= 2 < max(row, other_row)),
    )


@cache
def _alike(symbol: str) -> frozenset[str]:
    return frozenset(other for other in SYMBOLS if swap_cost(other, symbol) <= ALIKE)


def change(start: Composition, goal: Composition, off_ratio: float) -> float:
    """The cost of turning one set of atomic fractions into another, taking the cheapest swaps first.

    `off_ratio` is the cost of moving atoms between elements that are both there already.
    """

    def price(old: str, new: str) -> float:
        mixing = len(start) > 2 and swap_cost(old, new) <= NEIGHBOURS  # on a shared site, as Ga and Ge in a clathrate
        return swap_cost(old, new) if new not in start or mixing else off_ratio

    excess = {symbol: start.get(symbol, 0) - goal.get(symbol, 0) for symbol in {*start, *goal}}
    spare, lacking = [s for s in excess if excess[s] > 1e-9], [s for s in excess if excess[s] < -1e-9]
    total = unlike = 0.0
    for cost, old, new in sorted((price(old, new), old, new) for old in spare for new in lacking):
        moved = min(excess[old], -excess[new])
        excess[old] -= moved
        excess[new] += moved
        total += cost * moved
        unlike += moved * (cost > NEIGHBOURS)
    return total if unlike <= MAX_UNLIKE else inf


class Relatives:
    """Searches one catalog, and remembers each chemical system's candidates, since a doping series shares them."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        columns = catalog.columns
        plausible = columns["stability"] != STABILITY.index("very unstable")
        self._rows = np.flatnonzero(columns["preferred"] & plausible & ~columns["alloy_model"])
        self._columns = {name: columns[name][self._rows] for name in ("light", "heavy", "stability")}  # contiguous
        self._candidates = cache(self._load_candidates)

    def nearest(self, composition: Composition, prototype: str | None = None) -> Relative | None:
        """The best host or analogue, or None if nothing is near. Analogues of `prototype` are favoured."""
        host = min(self._within_reach(composition, foreign=0), key=_by_cost, default=None)
        if host and host.change <= GOOD_HOST:
            return host
        analogues = sorted(self._within_reach(composition, foreign=1), key=_by_cost)
        if not analogues or (host and host.cost <= analogues[0].cost):
            return host
        # Near analogues can differ in structure (CaZn2Sb2 and BaZn2Sb2), so they vote.
        votes: dict[str, float] = defaultdict(float)
        for each in analogues:
            favour = OWN_PROTOTYPE if each.entry.prototype == prototype else 1
            votes[each.entry.prototype] += favour * exp((analogues[0].cost - each.cost) / VOTE_SCALE)
        return max(analogues, key=lambda each: votes[each.entry.prototype])

    def _within_reach(self, composition: Composition, foreign: int) -> Iterator[Relative]:
        goal, whole = fractions(composition), is_whole(composition)
        limit = 1e-6 if foreign and whole else MAX_CHANGE  # a compound's analogue has its very ratios
        # Most candidates are far off in an element that nothing alike can stand in for, which is quick to see.
        alone = [new for new in goal if all(swap_cost(old, new) > NEIGHBOURS for old in goal if old != new)]
        for entry, shares, penalty in self._candidates(frozenset(goal), foreign):
            swaps: list[tuple[str, str] | None] = [None]
            if foreign:
                (old,) = shares.keys() - goal.keys()
                swaps = [(old, new) for new in goal if new not in shares and swap_cost(old, new) <= ALIKE]
            for swap in swaps:
                start = swapped(shares, swap) if swap else shares
                if any(abs(start.get(symbol, 0) - goal[symbol]) > MAX_UNLIKE for symbol in alone):
                    continue
                needed = change(start, goal, OFF_RATIO_IF_WHOLE if whole else 1)
                if needed <= limit:
                    # Which element is swapped matters more than how much of it there is.
                    borrowing = needed + swap_cost(*swap) * (0.08 + 0.08 * shares[swap[0]]) if swap else 0
                    yield Relative(entry, swap, needed, needed + penalty + borrowing)

    def _load_candidates(self, symbols: frozenset[str], foreign: int) -> list[tuple[Entry, dict[str, float], float]]:
        """Entries made of `symbols` and of `foreign` other elements that resemble one of them."""
        fits = count_among(self._columns, _ALL - symbols) == foreign
        if foreign:
            alike = set().union(*map(_alike, symbols)) - symbols
            fits &= has_any(self._columns, alike)
        candidates = []
        for entry, stability in zip(
            self._catalog.entries.at(self._rows[fits]), self._columns["stability"][fits].tolist(), strict=True
        ):
            unit = entry.composition
            penalty = PER_ELEMENT * len(unit) + PER_DOUBLING * log2(sum(unit.values()))
            candidates.append((entry, fractions(unit), penalty + PER_STABILITY[STABILITY[stability]]))
        return candidates


def _by_cost(relative: Relative) -> tuple[float, int]:
    return round(relative.cost, 9), relative.entry.row


def swapped(composition: Composition, swap: tuple[str, str]) -> dict[str, float]:
    """`composition` with one element in the place of another."""
    return {swap[1] if symbol == swap[0] else symbol: amount for symbol, amount in composition.items()}
