"""Calculated properties of the structures, as training targets. AFLOW's are left out: they may not be shipped."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from matsearch.composition import Composition, composition_key
from matsearch.errors import MatsearchError
from matsearch.inputs.formula import parse_formula


def read_calculated(data: Path, ids: Sequence[str], compositions: Sequence[Composition]) -> pd.DataFrame:
    """A row for each id, NaN where unknown.

    Columns: `hull` and `formation_energy` (eV/atom), `gap` (eV), `bulk_modulus` and `shear_modulus` (GPa); from
    BoltzTraP at 300 K, `mass_n` and `mass_p` (electron masses, of crystals with a gap), and `metal_seebeck` (µV/K) and
    `metal_conductivity` (S/m for a relaxation time of 1 fs); from TEDesignLab, `lattice_conductivity` (W/m/K),
    `quality_n` and `quality_p`.
    """
    try:
        materials = pd.read_csv(data / "materials/properties.csv.xz", index_col=0, low_memory=False).reindex(ids)
        transport = pd.read_csv(data / "materials/transport.csv.xz")
        design = pd.read_csv(data / "labels/tedesignlab.csv", na_values="#VALUE!")
    except OSError as error:
        raise MatsearchError(f"the calculated properties cannot be read: {error}") from error
    transport = transport.groupby("current_material_id").median(numeric_only=True).reindex(ids)
    gap = materials["band_gap_eV"]

    # TEDesignLab has no Materials Project ids. Its values go to the entries of the same composition and space group,
    # or to all of that composition where it names no space group.
    design["key"] = [composition_key(parse_formula(formula)) for formula in design["compound"]]
    keys = np.array([composition_key(each) for each in compositions])
    values = design[["kL", "beta (n)", "beta (p)"]]
    by_phase = values.groupby([design["key"], design["sg"]]).median()
    by_phase = by_phase.reindex(pd.MultiIndex.from_arrays([keys, materials["space_group_number"]])).set_axis(ids)
    by_key = values[design["sg"].isna()].groupby(design["key"]).median().reindex(keys).set_axis(ids)
    design = by_phase.fillna(by_key)

    return pd.DataFrame(
        {
            "hull": materials["e_above_hull_eV_per_atom"].fillna(materials["e_above_hull_floor_eV_per_atom"]),
            "formation_energy": materials["formation_energy_eV_per_atom"],
            "gap": gap,
            "bulk_modulus": materials["bulk_modulus_vrh_GPa"],
            "shear_modulus": materials["shear_modulus_vrh_GPa"],
            "mass_n": transport["effective_mass_n_me"].where(gap > 0.1),
            "mass_p": transport["effective_mass_p_me"].where(gap > 0.1),
            "metal_seebeck": transport["seebeck_p_uV_per_K"].where(gap == 0),
            "metal_conductivity": transport["sigma_p_S_per_m"].where(gap == 0),
            "lattice_conductivity": design["kL"],
            "quality_n": design["beta (n)"],
            "quality_p": design["beta (p)"],
        }
    )
