"""The shape of a site's surroundings, from the angles between its bonds."""

from functools import cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

TOLERANCE = 12.0  # degrees, root mean square over all pairs of bonds

Point = tuple[float, float, float]


def _ring(corners: int, height: float = 0, turn: float = 0) -> list[Point]:
    """A regular polygon of unit radius, `height` above the centre and turned by a share of one step."""
    return [(np.cos(a), np.sin(a), height) for a in (np.arange(corners) + turn) * 2 * np.pi / corners]


_UP, _DOWN = [(0.0, 0.0, 1.0)], [(0.0, 0.0, -1.0)]
SHAPES: dict[str, list[Point]] = {
    "linear": _UP + _DOWN,
    "bent": _ring(2, 0.6),
    "trigonal planar": _ring(3),
    "trigonal pyramidal": _ring(3, 0.55),
    "T-shaped": _ring(4)[:3],
    "tetrahedral": _UP + _ring(3, -(8**-0.5)),
    "square planar": _ring(4),
    "see-saw": _UP + _DOWN + _ring(3)[:2],
    "trigonal bipyramidal": _UP + _DOWN + _ring(3),
    "square pyramidal": _UP + _ring(4, -0.1),
    "octahedral": _UP + _DOWN + _ring(4),
    "trigonal prismatic": _ring(3, 0.866) + _ring(3, -0.866),
    "pentagonal bipyramidal": _UP + _DOWN + _ring(5),
    "cubic": [(x, y, z) for x, y, z in product((1.0, -1.0), repeat=3)],
    "square antiprismatic": _ring(4, 0.6) + _ring(4, -0.6, 0.5),
    "tricapped prismatic": _ring(3, 1.1) + _ring(3, -1.1) + _ring(3, 0, 0.5),
    "cuboctahedral": _ring(6) + _ring(3, 2**0.5, 0.25) + _ring(3, -(2**0.5), 0.75),
    "anticuboctahedral": _ring(6) + _ring(3, 2**0.5, 0.25) + _ring(3, -(2**0.5), 0.25),
    "icosahedral": _UP + _DOWN + _ring(5, 0.5) + _ring(5, -0.5, 0.5),
}


def name_shapes(vectors: NDArray[np.float64]) -> list[str | None]:
    """The ideal shape that each site's bonds are nearest to, or None. `vectors` is (sites, bonds, 3)."""
    sites, bonds, _ = vectors.shape
    names, ideals = _ideal_angles(bonds)
    if not names:
        return [None] * sites
    error = ((_angles(vectors)[:, None] - ideals) ** 2).mean(axis=2)
    # Sorted angles of many bonds look alike whatever the shape, so the tolerance narrows past six.
    limit = (TOLERANCE * min(1, 6 / bonds) ** 1.5) ** 2
    return [names[best] if row[best] < limit else None for row, best in zip(error, error.argmin(axis=1), strict=True)]


def _angles(vectors: NDArray[np.float64]) -> NDArray[np.float64]:
    units = vectors / np.sqrt((vectors**2).sum(axis=2, keepdims=True))
    first, second = _pairs(vectors.shape[1])
    cosines = (units @ units.transpose(0, 2, 1))[:, first, second]
    return np.sort(np.degrees(np.arccos(np.minimum(np.maximum(cosines, -1), 1))), axis=1)


@cache
def _pairs(bonds: int) -> tuple[NDArray[np.intp], ...]:
    return np.triu_indices(bonds, 1)


@cache
def _ideal_angles(bonds: int) -> tuple[list[str], NDArray[np.float64]]:
    names = [name for name, corners in SHAPES.items() if len(corners) == bonds]
    return names, _angles(np.array([SHAPES[name] for name in names])) if names else np.empty(0)
