"""Numbers for each element, as (118, n) arrays with hydrogen first."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from matsearch.elements import SYMBOLS, element, pymatgen_table, row_and_group


def mat2vec(data: Path) -> NDArray[np.float32]:
    """Word vectors learnt from the literature (Tshitoyan et al., Nature 571, 95)."""
    table = pd.read_csv(data / "labels/mat2vec.csv.xz", index_col=0, keep_default_na=False)
    return np.asarray(table.reindex(SYMBOLS).fillna(0), np.float32)


def valence_electrons() -> NDArray[np.float32]:
    """Outside the closed shells, with the d shell closed from zinc's group on and the f electrons left out."""
    groups = np.array([2 if symbol in ("Eu", "Yb") else row_and_group(symbol)[1] for symbol in SYMBOLS])
    return np.where(groups >= 12, groups - 10, groups).astype(np.float32)


def element_properties() -> NDArray[np.float32]:
    """Size, mass, electronegativity, place in the table and the like, each with mean 0 and deviation 1."""
    rows = []
    for symbol, electrons in zip(SYMBOLS, valence_electrons(), strict=True):
        known, source = element(symbol), pymatgen_table("core/periodic_table.json.gz")[symbol]
        row, group = row_and_group(symbol)
        melting = source.get("Melting point")
        rows.append(
            [
                known.electronegativity,
                known.radius,
                known.mendeleev,
                np.log(source["Atomic mass"]),
                np.sqrt(melting) if isinstance(melting, int | float) else None,
                (source.get("Ionization energies") or [None])[0],
                row,
                group,
                electrons,
                min(group - 2, 12 - group) if 3 <= group <= 11 else 0,  # unpaired d electrons
                group >= 13,
            ]
        )
    table = pd.DataFrame(rows, dtype=float)
    known_ones = table[: SYMBOLS.index("Am")]  # little is known past plutonium
    return np.asarray(((table - known_ones.mean()) / known_ones.std()).fillna(0), np.float32)
