"""Which neighbours are bonded, by the CrystalNN method (Pan et al., Inorg. Chem. 60, 1590), which robocrys uses too."""

import numpy as np
from numpy.typing import NDArray

from matsearch.describe.neighbours import FAR, Neighbours, unpack_image
from matsearch.describe.symmetry import Symmetry
from matsearch.describe.voronoi import voronoi_faces
from matsearch.elements import element

POLARITY_WEIGHT = 3.0
MAX_POLARITY = 3.3  # the widest gap in electronegativity between two elements
FADE_START, FADE_WIDTH = 0.5, 0.5  # Å past the sum of covalent radii


def find_bonds(symmetry: Symmetry, neighbours: Neighbours) -> NDArray[np.bool_]:
    """A (sites, width) mask over `neighbours`. Two atoms are bonded if either counts the other."""
    centres = symmetry.representatives
    chosen = _choose(_weights(symmetry, neighbours))

    # Spread the choices to every site. A kind of bond is a pair of inequivalent sites and a length.
    orbit, other = symmetry.orbit[:, None], symmetry.orbit[neighbours.site]
    kind = (np.minimum(orbit, other) * len(centres) + np.maximum(orbit, other)) * (FAR + 1) + neighbours.distance
    bonded_kinds = np.append(np.sort(kind[centres][chosen]), np.inf)
    bonded: NDArray[np.bool_] = bonded_kinds[np.searchsorted(bonded_kinds, kind - 1e-4)] < kind + 1e-4
    return bonded


def _weights(symmetry: Symmetry, neighbours: Neighbours) -> NDArray[np.float64]:
    """How strongly each inequivalent site counts each neighbour, from 0 to 1."""
    centres = symmetry.representatives
    other, distance = neighbours.site[centres], neighbours.distance[centres]
    data = [element(symbol) for symbol in symmetry.elements]
    radius = np.array([each.radius for each in data])
    pull = np.array([each.electronegativity or np.nan for each in data])

    angle, area = voronoi_faces(neighbours.vector[centres])
    polarity = np.nan_to_num(np.abs(pull[centres, None] - pull[other]))
    weight = angle**2 / np.maximum(area, 1e-6) * (1 + POLARITY_WEIGHT * np.sqrt(polarity / MAX_POLARITY))
    weight /= np.maximum(weight.max(axis=1, keepdims=True), 1e-9)
    excess = np.clip((distance - radius[centres, None] - radius[other] - FADE_START) / FADE_WIDTH, 0, 1)
    faded: NDArray[np.float64] = np.round(weight * (1 + np.cos(np.pi * excess)) / 2, 3)
    return faded


def _choose(weight: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Cut each row at the widest step in weight, measured as area under a quarter circle."""
    steps = np.pad(-np.sort(-weight, axis=1), ((0, 0), (1, 1)), constant_values=((0, 0), (1, 0)))
    area = steps * np.sqrt(1 - steps**2) + np.arcsin(steps)
    count = (area[:, :-1] - area[:, 1:]).argmax(axis=1)
    chosen: NDArray[np.bool_] = (weight >= steps[np.arange(len(weight)), count, None]) & (count > 0)[:, None]
    return chosen


def dimensionality(neighbours: Neighbours, bonded: NDArray[np.bool_]) -> int:
    """In how many directions the widest bonded fragment repeats (Larsen et al., Phys. Rev. Mater. 3, 034003)."""
    stops = np.cumsum(bonded.sum(axis=1)).tolist()
    edges = list(zip(neighbours.site[bonded].tolist(), neighbours.image[bonded].tolist(), strict=True))
    reached_in: dict[int, int] = {}
    widest = 0
    for seed in range(len(stops)):
        if seed in reached_in:
            continue
        reached_in[seed] = 0
        queue, repeats = [seed], set()
        for site in queue:
            here = reached_in[site]
            for other, image in edges[stops[site - 1] if site else 0 : stops[site]]:
                if other in reached_in:
                    repeats.add(abs(here + image - reached_in[other]))
                else:
                    reached_in[other] = here + image
                    queue.append(other)
        if repeats - {0}:
            widest = max(widest, int(np.linalg.matrix_rank([unpack_image(repeat) for repeat in repeats])))
    return widest
