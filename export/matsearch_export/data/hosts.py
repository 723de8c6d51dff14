"""Measured samples joined to their crystals, by the same rule that a query follows."""

from contextlib import suppress

import pandas as pd

from matsearch.composition import composition_key, format_formula
from matsearch.errors import QueryError
from matsearch.properties import NAMES
from matsearch.resolve.resolver import Resolver


def with_crystals(labels: pd.DataFrame, resolver: Resolver) -> pd.DataFrame:
    """The rows whose formula has a crystal, with `resolved`, `crystal` (its formula) and `crystal_key`."""
    found = {}
    for formula, composition in labels.drop_duplicates("formula")[["formula", "composition"]].itertuples(index=False):
        with suppress(QueryError):
            found[formula] = resolver.formula(formula, composition)
    table = labels[labels["formula"].isin(found)].reset_index(drop=True)
    return table.assign(
        resolved=table["formula"].map(found.get),
        crystal=table["formula"].map({formula: format_formula(each.host) for formula, each in found.items()}),
        crystal_key=table["formula"].map({formula: composition_key(each.host) for formula, each in found.items()}),
    )


def crystal_means(table: pd.DataFrame) -> pd.DataFrame:
    """Each crystal's mean properties over samples and temperatures, with |S|: the paper's ground truth for lists."""
    groups = table.assign(seebeck=table["seebeck"].abs()).groupby("crystal")
    return groups[list(NAMES)].mean().join(groups[["resolved", "host"]].first())
