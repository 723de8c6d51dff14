"""Where each crystal should lie: the vectors that the encoder is trained to give.

A vector is five blocks, each scaled to a set share of the variance, so that cosine similarity weighs chemistry,
structure and calculated properties as intended. No measured label goes in.
"""

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from xxhash import xxh32_intdigest

from matsearch_export.encoder.descriptors import Descriptors
from matsearch_export.encoder.substitutions import unit_rows
from matsearch_export.encoder.surrogate import TARGETS

# block: (dimensions, share of the variance)
BLOCKS = {
    "cations": (20, 0.23),
    "anions": (12, 0.2),
    "structure": (14, 0.17),
    "family": (10, 0.09),
    "properties": (8, 0.31),
}
DIMENSIONS = sum(size for size, _ in BLOCKS.values())


def teacher_vectors(
    described: Descriptors, elements: NDArray[np.float64], properties: NDArray[np.float32], plausible: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """Unit rows, (crystals, 64). Axes and scales are fitted to the `plausible` crystals, which are what lists hold."""
    packing = (described.packing - described.packing.mean(axis=0)) / (described.packing.std(axis=0) + 1e-6)
    anion_share = described.anions.sum(axis=1, keepdims=True)
    # An element's only site is its cation and its anion both.
    cations = np.where(described.cations.any(axis=1, keepdims=True), described.cations, described.anions)
    blocks = {
        "cations": unit_rows(cations**0.75 @ elements),
        "anions": unit_rows(described.anions @ elements),
        "structure": np.hstack([described.coordination, 0.6 * described.shapes, 0.2 * packing, 2 * anion_share]),
        "family": _family_codes(described.families),
        "properties": properties * [weight for _, weight in TARGETS.values()],
    }
    parts = []
    for name, (size, share) in BLOCKS.items():
        part = PCA(size, svd_solver="covariance_eigh").fit(blocks[name][plausible]).transform(blocks[name])
        parts.append(part * np.sqrt(share / (part[plausible].var(axis=0).sum() + 1e-9)))
    return unit_rows(np.hstack(parts)).astype(np.float32)


def _family_codes(families: list[str | None]) -> NDArray[np.float64]:
    """A random direction for each family, since principal axes of one-hot columns would drop the rare ones."""
    size = BLOCKS["family"][0]
    names = list(dict.fromkeys(families))
    codes = [
        np.random.default_rng(xxh32_intdigest(str(name).encode())).normal(size=size) * bool(name) for name in names
    ]
    place = {name: row for row, name in enumerate(names)}
    return unit_rows(np.array(codes))[[place[name] for name in families]]
