"""A lab's own table of measurements, as one more source of labels."""

import re
from pathlib import Path

import pandas as pd

from matsearch.errors import MatsearchError
from matsearch.inputs.numbers import read_numbers
from matsearch.inputs.samples import temperature_column
from matsearch.inputs.table import FORMULA_NAMES, Table, read_table
from matsearch.inputs.temperatures import kelvin

# The titles of each column, and the factor from each unit to ours. With no unit in a title, the first is meant.
QUANTITIES: dict[str, tuple[tuple[str, ...], dict[str, float]]] = {
    "seebeck": (("seebeck", "seebeckcoefficient", "s", "α", "thermopower"), {"uvk": 1, "mvk": 1e3, "vk": 1e6}),
    "electrical_conductivity": (("electricalconductivity", "sigma", "σ", "conductivity"), {"scm": 1, "sm": 0.01}),
    "resistivity": (
        ("resistivity", "electricalresistivity", "rho", "ρ"),
        {"ohmcm": 1, "mohmcm": 1e-3, "uohmcm": 1e-6, "ohmm": 100, "mohmm": 0.1, "uohmm": 1e-4},
    ),
    "thermal_conductivity": (("thermalconductivity", "kappa", "κ"), {"wmk": 1, "wkm": 1, "wcmk": 100, "mwcmk": 0.1}),
    "zt": (("zt",), {"": 1}),
}


def read_own(path: Path) -> pd.DataFrame:
    """In the form that `labels.clean` takes, with each row's `line`."""
    table = read_table(path, FORMULA_NAMES)
    formula, heat, paper = table.column(*FORMULA_NAMES), temperature_column(table), table.column("doi", "paper")
    values = {name: _quantity(table, *each) for name, each in QUANTITIES.items()}
    if (resistivity := values.pop("resistivity")) is not None and values["electrical_conductivity"] is None:
        values["electrical_conductivity"] = 1 / resistivity
    needed = {"temperature": heat, **{name: each for name, each in values.items() if name != "zt"}}
    if missing := [name for name, each in needed.items() if each is None]:
        raise MatsearchError(f"{path} has no column named {missing[0]}: add one")
    assert formula is not None and heat is not None

    temperatures = []
    for row in table.rows:
        try:
            if fault := table.overflow(row):
                raise MatsearchError(fault)
            temperatures.append(kelvin(row.cells[heat], table.unit(heat)) if row.cells[heat] else None)
        except MatsearchError as error:
            raise MatsearchError(f"{path}, line {row.line}: {error}") from error
    return pd.DataFrame(
        {
            "line": [row.line for row in table.rows],
            "sample": None,
            "formula": [row.cells[formula] for row in table.rows],
            "paper": [(paper is not None and row.cells[paper]) or path.name for row in table.rows],
            "temperature": pd.Series(temperatures, dtype=float),
            **{name: float("nan") if each is None else each for name, each in values.items()},
        }
    )


def _quantity(table: Table, titles: tuple[str, ...], units: dict[str, float]) -> pd.Series | None:
    if (place := table.column(*titles)) is None:
        return None
    written = table.unit(place)
    unit = re.sub(r"[-−⁻]\^?[1¹]|[\s/·*.^(){}]", "", written.casefold().replace("ω", "ohm").replace("μ", "u"))
    if unit and unit not in units:
        raise MatsearchError(f"{table.path}: the unit {written!r} of {table.header[place]!r} is unknown: convert it")
    return pd.Series(read_numbers(table, place), dtype=float) * units.get(unit, 1)
