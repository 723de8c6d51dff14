"""Computed energies and gaps, cut down to what a catalog keeps: coarse classes and the order of polymorphs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import permutations

from matsearch.catalog.columns import GAP, STABILITY
from matsearch.catalog.computed import Computed
from matsearch.composition import composition_key, fractions
from matsearch.describe.facts import Facts
from matsearch.elements import row_and_group
from matsearch.resolve.phases import NEAR_HULL, Phase, order_phases
from matsearch.resolve.relatives import NEIGHBOURS, swap_cost

METASTABLE, METASTABLE_IF_OBSERVED = 0.1, 0.3  # eV/atom
INSULATOR_GAP = 3.0  # eV, by DFT
GAPPED_RELATIVES = 1 / 3
DOPANT_SHARE = 0.035  # of the atoms; Mn in Yb14MnSb11 has 0.038


def polymorph_orders(facts: Sequence[Facts], computed: Sequence[Computed]) -> dict[int, list[int]]:
    """The rows of each composition by its key, the one that its formula means first."""
    phases = defaultdict(list)
    for row, (each, known) in enumerate(zip(facts, computed, strict=True)):
        phases[composition_key(each.composition)].append(Phase(row, each, known))
    return {key: [phase.row for phase in order_phases(group)] for key, group in phases.items()}


def stability_class(known: Computed, preferred: bool) -> int:
    """A place in `STABILITY`."""
    hull = known.hull
    # The floor is the least that it can be. That settles it if the floor is high, or this is the lowest polymorph.
    if hull is None and known.hull_floor is not None and (preferred or known.hull_floor > METASTABLE_IF_OBSERVED):
        hull = known.hull_floor
    if hull is None:
        return STABILITY.index(None)
    limits = {
        "stable": NEAR_HULL,
        "metastable": METASTABLE_IF_OBSERVED if known.observed else METASTABLE,
        "unstable": METASTABLE_IF_OBSERVED,
    }
    return STABILITY.index(next((name for name, limit in limits.items() if hull <= limit), "very unstable"))


def alloy_models(facts: Sequence[Facts], computed: Sequence[Computed], orders: dict[int, list[int]]) -> list[bool]:
    """Which entries are ordered cells that stand for an alloy (Pb4SnTe5) or a doped crystal (In(CoSb3)20).

    Databases hold thousands, and they would fill every list. Such a cell has no common name of its own. Either it is
    another entry with a dilute element added, or it has not been observed and two of its elements play one part.
    """

    def known_without(each: Facts, symbol: str, into: str | None) -> bool:
        rest = {other: amount for other, amount in each.composition.items() if other != symbol}
        if into:
            rest[into] += each.composition[symbol]
        return composition_key(rest) in orders

    def is_model(each: Facts, unobserved: bool) -> bool:
        shares = fractions(each.composition)
        rarest = min(shares, key=shares.__getitem__)
        if shares[rarest] < DOPANT_SHARE:
            return unobserved or any(known_without(each, rarest, into) for into in {None, *shares} - {rarest})
        if not unobserved:
            return False
        parts = {e.element: (e.anion, e.coordination, e.geometry) for e in reversed(each.environments)}
        if each.family and len(set(parts.values())) < len(parts) > 2:
            return True
        return any(swap_cost(*pair) <= NEIGHBOURS and known_without(each, *pair) for pair in permutations(shares, 2))

    return [
        not each.structure_type and is_model(each, known.observed == 0)
        for each, known in zip(facts, computed, strict=True)
    ]


def gap_classes(facts: Sequence[Facts], computed: Sequence[Computed]) -> list[int]:
    """Places in `GAP`.

    DFT closes narrow gaps (InSb, Mg2Sn), so where it gives none, the crystals with the same prototype and the same
    groups of the periodic table are asked: if enough of them have a gap, this one may too.
    """
    kinds = [(each.label, _groups(each.composition)) for each in facts]
    gapped = defaultdict(list)
    for kind, known in zip(kinds, computed, strict=True):
        if known.gap is not None and (known.hull or 0) <= METASTABLE:
            gapped[kind].append(known.gap > 0)

    def name(gap: float | None, relatives: list[bool]) -> str | None:
        if gap:
            return "insulator" if gap > INSULATOR_GAP else "semiconductor"
        if relatives and sum(relatives) >= GAPPED_RELATIVES * len(relatives):
            return "possible semiconductor"
        return None if gap is None else "metal"

    return [GAP.index(name(known.gap, gapped[kind])) for kind, known in zip(kinds, computed, strict=True)]


def _groups(composition: Mapping[str, float]) -> tuple[tuple[int, float], ...]:
    return tuple(sorted((row_and_group(symbol)[1], amount) for symbol, amount in composition.items()))
