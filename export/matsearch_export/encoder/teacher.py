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
    "structure": (14, 0.19),
    "family": (10, 0.06),
    "properties": (8, 0.32),
}
DIMENSIONS = sum(size for size, _ in BLOCKS.values())

# Families that are one net with other ions on it, or the same polyhedra linked a little otherwise.
KIN = {
    "diamond-like": (
        "chalcopyrite",
        "stannite",
        "kesterite",
        "famatinite",
        "defect chalcopyrite",
        "sulvanite",
        "wurtzite",
    ),
    "rock salt": ("NaFeO2-type", "GeS-type", "tetradymite"),
    "pyrite": ("marcasite", "skutterudite"),
    "perovskite": ("layered perovskite", "ReO3-type", "K2PtCl6-type"),
    "fluorite": ("bixbyite", "pyrochlore"),
    "antifluorite": ("antibixbyite", "half-Heusler"),
    "CdI2-type": ("molybdenite",),
    "corundum": ("ilmenite", "LiNbO3-type"),
    "ZrCuSiAs-type": ("PbFCl-type",),
}
OWN_SHARE = 0.3  # of a family's direction is its own, not its kin's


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
    parent = {name: first for first, others in KIN.items() for name in others}

    def direction(name: str | None) -> NDArray[np.float64]:
        draws = np.random.default_rng(xxh32_intdigest(str(name).encode())).normal(size=(1, BLOCKS["family"][0]))
        return np.asarray(unit_rows(draws)[0] * bool(name))

    codes = {name: direction(parent.get(name or "", name)) + OWN_SHARE * direction(name) for name in set(families)}
    return unit_rows(np.array([codes[name] for name in families]))
