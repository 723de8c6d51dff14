"""The faces of many Voronoi cells at once, in closed form.

Qhull takes one cell a call and 0.4 s to import. Here each pair of bisecting planes meets in a line, the other planes
cut that line down to an edge, and a face is the fan of triangles from its plane's foot to its edges.
"""

import numpy as np
from numpy.typing import NDArray

PLANES = 18  # a Voronoi cell has about 14 faces, and any past the eighteenth are slivers
OPEN_EDGE = 12.0  # Å: where an edge that nothing cuts is ended, as beside a vacuum
BATCH, CLIP_BATCH = 24, 4  # cells at a time: arrays over 128 kB cost a page fault for every page

_FIRST, _SECOND = np.triu_indices(PLANES, 1)
_OWN_PLANES = np.eye(PLANES)[:, _FIRST] + np.eye(PLANES)[:, _SECOND]  # (planes, pairs)
# Where three planes share one line, as symmetry often has it, their edge would count twice without a tiny shift.
_SHIFT = 1 + 1e-6 * np.sqrt(np.arange(PLANES))


def voronoi_faces(vectors: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Solid angle (sr) and area (Å²) of the face toward each neighbour, 0 if it has none.

    `vectors` is (cells, neighbours, 3), from each cell's centre; both results are (cells, neighbours).
    """
    angle, area = np.zeros((2, *vectors.shape[:2]))
    for start in range(0, len(vectors), BATCH):
        batch = vectors[start : start + BATCH]
        # Keep the neighbours that others hide least. One is in full view when its projections are all under 1.
        hidden = batch / (batch**2).sum(axis=2, keepdims=True) @ batch.transpose(0, 2, 1)
        hidden.reshape(len(batch), -1)[:, :: batch.shape[1] + 1] = 0
        kept = np.argsort(hidden.max(axis=1), axis=1)[:, :PLANES]
        rows = np.arange(len(batch))[:, None]
        angle[start + rows, kept], area[start + rows, kept] = _faces(batch[rows, kept] * _SHIFT[:, None])
    return angle, area


def _faces(vectors: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    squares = (vectors**2).sum(axis=2)  # (cells, planes)
    columns = vectors.transpose(0, 2, 1)
    u, v = columns[:, :, _FIRST], columns[:, :, _SECOND]  # (cells, 3, pairs)
    uu, vv, uv = squares[:, _FIRST], squares[:, _SECOND], (u * v).sum(axis=1)
    gram = uu * vv - uv**2
    parallel = gram < 1e-9 * uu * vv
    gram[parallel] = 1
    norm = np.sqrt(gram)

    # Each line as its point nearest the centre and its direction.
    point = ((vv * (uu - uv) / (2 * gram))[:, None] * u) + ((uu * (vv - uv) / (2 * gram))[:, None] * v)
    direction = (u[:, [1, 2, 0]] * v[:, [2, 0, 1]] - u[:, [2, 0, 1]] * v[:, [1, 2, 0]]) / norm[:, None]
    start, end = _clip(vectors, squares, point, direction)

    # An edge is a side of two faces. The rest works on those sides alone.
    cell, pair = np.nonzero((end > start) & ~parallel)
    ends = np.tile([start[cell, pair], end[cell, pair]], 2)  # (2, sides)
    own = np.concatenate([uu[cell, pair], vv[cell, pair]])
    beyond = np.concatenate([(vv - uv)[cell, pair], (uu - uv)[cell, pair]])
    height = np.sqrt(own) / 2
    reach = beyond * height / np.tile(norm[cell, pair], 2)  # from the plane's foot to the side, signed
    slant = np.sqrt(height**2 + reach**2 + ends**2)
    wedge = np.arctan2(reach * ends * (slant - height), reach**2 * slant + height * ends**2)

    face = np.concatenate([cell * PLANES + _FIRST[pair], cell * PLANES + _SECOND[pair]])
    angle = np.bincount(face, wedge[1] - wedge[0], squares.size).reshape(squares.shape)
    area = np.bincount(face, reach * (ends[1] - ends[0]) / 2, squares.size).reshape(squares.shape)
    return angle.astype(np.float64), area.astype(np.float64)


def _clip(
    vectors: NDArray[np.float64],
    squares: NDArray[np.float64],
    point: NDArray[np.float64],
    direction: NDArray[np.float64],
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Where each line enters and leaves the cell, as (cells, pairs). This is the hot loop, so it works in place."""
    start, end = np.empty((2, len(vectors), len(_FIRST)))
    for first in range(0, len(vectors), CLIP_BATCH):
        cells = slice(first, first + CLIP_BATCH)
        crossing = vectors[cells] @ point[cells]  # (cells, planes, pairs)
        crossing -= squares[cells, :, None] / 2
        crossing -= _OWN_PLANES
        slope = vectors[cells] @ direction[cells]
        slope += 1e-13
        crossing /= slope
        # A plane that the line runs toward limits its end, and the others its start.
        barrier = np.multiply(slope, 1e30, out=slope)
        end[cells] = -np.minimum(crossing, barrier).max(axis=1, initial=-OPEN_EDGE)
        start[cells] = -np.maximum(crossing, barrier, out=crossing).min(axis=1, initial=OPEN_EDGE)
    return start, end
