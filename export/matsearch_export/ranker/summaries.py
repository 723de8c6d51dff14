"""Each crystal's samples in a line: the `measured.json` of a models folder."""

from typing import Any

import pandas as pd

from matsearch.catalog.measurements import Measured
from matsearch.properties import CARRIERS

OUTLIER = 1.12  # times the next paper's peak


def summarise(table: pd.DataFrame) -> dict[str, list[Any]]:
    """`table` is from `hosts.with_crystals`. See `Measurements` for the form."""
    summaries = {}
    for key, rows in table.groupby("crystal_key"):
        peak = _peak(rows)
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


def _peak(rows: pd.DataFrame) -> pd.Series:
    """The best row that can be believed. A Starrydata value far over several other papers' is mostly a misread axis."""
    best = rows.sort_values(["confirmed", "zt"]).drop_duplicates("paper", keep="last")
    if (
        len(best) > 3
        and best["source"].iloc[-1] == "starrydata"
        and best["zt"].iloc[-1] > OUTLIER * best["zt"].iloc[-2]
    ):
        best = best.iloc[:-1]
    return best.iloc[-1]
