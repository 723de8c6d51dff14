"""Each crystal's samples in a line: the `measured.json` of a models folder."""

from typing import Any

import pandas as pd

from matsearch.catalog.measurements import Measured
from matsearch.properties import CARRIERS


def summarise(table: pd.DataFrame) -> dict[str, list[Any]]:
    """`table` is from `hosts.with_crystals`. See `Measurements` for the form."""
    summaries = {}
    for key, rows in table.groupby("crystal_key"):
        peak = rows.sort_values(["confirmed", "zt"]).iloc[-1]
        measured = Measured(
            samples=rows["sample"].nunique(),
            types=[carrier for p_type, carrier in enumerate(CARRIERS) if ((rows["seebeck"] > 0) == p_type).any()],
            peak_zt=float(f"{peak['zt']:.3g}"),
            peak_formula=peak["formula"],
            peak_temperature=round(peak["temperature"]),
            max_temperature=round(rows["temperature"].max()),
            doi=peak["paper"] if peak["paper"].startswith("10.") else None,
        )
        summaries[str(key)] = [peak["resolved"].prototype, peak["resolved"].own is not None, *measured]
    return summaries
