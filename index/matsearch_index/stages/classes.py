"""Computed energies and gaps, cut down to what a catalog keeps: coarse classes and the order of polymorphs."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from itertools import permutations

from matsearch.catalog.columns import GAP, STABILITY
from matsearch.catalog.computed import Computed
from matsearch.catalog.entries import read_formula
from matsearch.composition import composition_key, fractions
from matsearch.describe.facts import Facts
from matsearch.describe.keywords import ANION_NAMES
from matsearch.elements import ATOMIC_NUMBER, row_and_group
from matsearch.resolve.phases import NEAR_HULL, Phase
from matsearch.resolve.relatives import NEIGHBOURS, swap_cost

METASTABLE, METASTABLE_IF_OBSERVED = 0.1, 0.3  # eV/atom
INSULATOR_GAP = 3.0  # eV, by DFT
GAPPED_RELATIVES = 1 / 3
DOPANT_SHARE = 0.035  # of the atoms; Mn in Yb14MnSb11 has 0.038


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


def main_anion(facts: Facts) -> int:
    """The atomic number of the commonest anion, or 0. Of two as common, the heavier sets the band edge."""
    shares: dict[str, float] = defaultdict(float)
    for each in facts.environments:
        if each.anion and each.element in ANION_NAMES and len(facts.composition) > 1:
            shares[each.element] += each.share
    return max(((round(share, 2), ATOMIC_NUMBER[symbol]) for symbol, share in shares.items()), default=(0, 0))[1]


def shares_a_part(facts: Facts) -> bool:
    """Whether two elements play one part in a structure of a known family."""
    parts = {e.element: (e.anion, e.coordination, e.geometry) for e in reversed(facts.environments)}
    return bool(facts.family) and len(set(parts.values())) < len(parts) > 2


def is_alloy_model(phase: Phase, shared_part: bool, held: Container[int]) -> bool:
    """Whether a cell stands for an alloy (Pb4SnTe5) or a doped crystal (In(CoSb3)20).

    Databases hold thousands, and they would fill every list. Either it is another entry with a dilute element added,
    or it has not been observed and two of its elements play one part. Where the ordering has a common name, the two
    must be of one group: PbSnTe2 is an alloy, and Cu2ZnSnTe4 a compound. `held` is the keys of the compositions.
    """
    composition, known = read_formula(phase.formula), phase.computed

    def held_without(symbol: str, into: str | None) -> bool:
        rest = {other: amount for other, amount in composition.items() if other != symbol}
        if into:
            rest[into] += composition[symbol]
        return composition_key(rest) in held

    shares, unobserved = fractions(composition), known.observed == 0
    if phase.structure_type:
        pairs = (pair for pair in permutations(shares, 2) if len({row_and_group(each)[1] for each in pair}) == 1)
        return unobserved and shared_part and any(held_without(*pair) for pair in pairs)
    rarest = min(shares, key=shares.__getitem__)
    if shares[rarest] < DOPANT_SHARE:
        return unobserved or any(held_without(rarest, into) for into in {None, *shares} - {rarest})
    return unobserved and (
        shared_part or any(swap_cost(*pair) <= NEIGHBOURS and held_without(*pair) for pair in permutations(shares, 2))
    )


def valence_kind(facts: Facts) -> int:
    """A number that is the same for crystals with one prototype and the same groups of the periodic table."""
    return hash((facts.label, *sorted((row_and_group(s)[1], amount) for s, amount in facts.composition.items())))


def gap_classes(kinds: Sequence[int], computed: Sequence[Computed]) -> list[int]:
    """Places in `GAP`.

    DFT closes narrow gaps (InSb, Mg2Sn), so where it gives none, the crystals of the same `valence_kind` are asked:
    if enough of them have a gap, this one may too.
    """
    pairs = list(zip(kinds, computed, strict=True))
    asked = [(kind, known.gap) for kind, known in pairs if known.gap is not None and (known.hull or 0) <= METASTABLE]
    relatives, gapped = Counter(kind for kind, _ in asked), Counter(kind for kind, gap in asked if gap > 0)

    def name(kind: int, gap: float | None) -> str | None:
        if gap:
            return "insulator" if gap > INSULATOR_GAP else "semiconductor"
        if gapped[kind] and gapped[kind] >= GAPPED_RELATIVES * relatives[kind]:
            return "possible semiconductor"
        return None if gap is None else "metal"

    return [GAP.index(name(kind, known.gap)) for kind, known in pairs]
