"""Compositions: how they are compared and printed."""

from collections.abc import Mapping, Sequence
from math import gcd

import numpy as np
from numpy.typing import NDArray

from matsearch.elements import ATOMIC_NUMBER, SYMBOLS, element

Composition = Mapping[str, float]

MAJOR_SHARE = 0.1  # an element at 10 atomic percent or more is part of the host, and below that a dopant

# These go before other transition metals: PbTiO3, BiCuSeO, CuFeS2, ZnWO4, FeTiO3. Bismuth does so in oxides only.
LOW_VALENT = ("Tl", "Pb", "Bi", "Ag", "Cu", "Hg", "Cd", "Zn", "Ni", "Co", "Fe", "Mn")


def fractions(composition: Composition) -> dict[str, float]:
    """Atomic fractions."""
    total = sum(composition.values())
    return {symbol: amount / total for symbol, amount in composition.items()}


def fraction_matrix(compositions: Sequence[Composition]) -> NDArray[np.float32]:
    """Atomic fractions as (compositions, 118), hydrogen first."""
    matrix = np.zeros((len(compositions), len(SYMBOLS)), np.float32)
    for row, composition in zip(matrix, compositions, strict=True):
        for symbol, amount in composition.items():
            row[ATOMIC_NUMBER[symbol] - 1] = amount
    matrix /= matrix.sum(axis=1, keepdims=True)
    return matrix


def composition_key(composition: Composition) -> int:
    """A 63-bit number that is the same for every spelling and multiple of a composition."""
    from xxhash import xxh3_64_intdigest

    # The offset keeps simple fractions such as 1/128 off the rounding boundary.
    text = "".join(f"{symbol}{share + 1.3e-9:.6f}" for symbol, share in sorted(fractions(composition).items()))
    return xxh3_64_intdigest(text.encode()) >> 1


def major_elements(composition: Composition) -> frozenset[str]:
    """The elements that make up the host, without its dopants."""
    return frozenset(symbol for symbol, share in fractions(composition).items() if share >= MAJOR_SHARE - 1e-9)


def distance(first: Composition, second: Composition) -> float:
    """The share of atoms that must be replaced to turn one composition into the other, from 0 to 1."""
    shares = fractions(second)
    return 1 - sum(min(share, shares.get(symbol, 0)) for symbol, share in fractions(first).items())


def is_whole(composition: Composition) -> bool:
    """Whether it is written as a compound, not as an alloy or a doped crystal."""
    return all(float(amount).is_integer() for amount in composition.values())


def reduced(composition: Composition, divisor: int | None = None) -> dict[str, float]:
    """The formula unit, cations first. Amounts are divided by `divisor`, by default their greatest common one."""
    if divisor is None:
        divisor = gcd(*map(int, composition.values())) if is_whole(composition) else 1
    unit = {symbol: round(composition[symbol] / divisor, 6) for symbol in written_order(composition)}
    return {symbol: int(amount) if amount.is_integer() else amount for symbol, amount in unit.items()}


def written_order(composition: Composition) -> list[str]:
    """The elements as researchers write them: IUPAC's order, but with a salt's low-valent cations early."""
    place: dict[str, float] = {symbol: element(symbol).order for symbol in composition}
    # YbMg2Sb2 and SiGe are written against IUPAC's order.
    place |= {
        symbol: element(before).order - 0.99 for symbol, before in (("Mg", "Hf"), ("Si", "Ge")) if symbol in place
    }
    salt = max(place.values()) >= element("Te").order
    early = element("Hf").order  # from here to platinum's group run the transition metals
    bismuth_oxide = {"Bi", "O"} <= place.keys()
    if salt and any(early <= order <= element("Cu" if bismuth_oxide else "Ni").order for order in place.values()):
        for rank, symbol in enumerate(LOW_VALENT):
            if symbol in place and (symbol != "Bi" or bismuth_oxide):
                place[symbol] = early - 1 + (rank + 1) / (len(LOW_VALENT) + 1)
    return sorted(place, key=place.__getitem__)


def format_formula(composition: Composition) -> str:
    """The formula with elements and amounts as given, in a form that reads back to the same composition."""
    return "".join(
        symbol + ("" if amount == 1 else np.format_float_positional(amount, precision=9, trim="-"))
        for symbol, amount in composition.items()
    )
