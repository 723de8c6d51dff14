"""Clusters: the describer's families and the map's regions, each in groups by anion."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matsearch.catalog.manifest import MAP, REGIONS
from matsearch.catalog.reader import Catalog
from matsearch.errors import MatsearchError, did_you_mean
from matsearch.explore.atlas import SCALE, group_name, group_names
from matsearch.results.answers import Cluster, Group

ZT_EDGES = np.logspace(-4, 1, 16)[1:-2]  # between a histogram's steps: three a decade, with open ends

Rows = NDArray[np.intp]


class Members(NamedTuple):
    """A cluster before it is measured up."""

    name: str
    kind: str
    rows: Rows


class Clusters:
    """Of one catalog."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._atlas = catalog.array(MAP)
        self._kinds = {
            "family": ([None, *catalog.manifest.families], catalog.columns["family"]),
            "region": (catalog.json(REGIONS), self._atlas["region"]),
        }

    @property
    def measured(self) -> NDArray[np.bool_]:
        return self._catalog.measurements.mask

    def split(self, rows: Rows) -> Iterator[Members]:
        """Every cluster that has any of `rows`, with them in the order given."""
        for kind, (names, codes) in self._kinds.items():
            own = codes[rows]
            parts = np.split(rows[np.argsort(own, kind="stable")], np.cumsum(np.bincount(own)))
            yield from (
                Members(name, kind, part) for name, part in zip(names, parts, strict=False) if name and len(part)
            )

    def named(self, text: str) -> Members:
        """A family, a region or a structure type, perhaps narrowed to a group as in `halide perovskite`."""
        wanted, anions = _words(text), self._catalog.columns["anion"]
        if found := self._whole(wanted):
            return found
        present = np.flatnonzero(np.bincount(anions)).tolist()
        for place, word in enumerate(wanted):
            numbers = [number for number in present if word in group_names(number)]
            if numbers and len(wanted) == 1:
                return Members(f"{word}s", "group", np.flatnonzero(np.isin(anions, numbers)))
            if numbers and (found := self._whole(wanted[:place] + wanted[place + 1 :])):
                return Members(f"{word} {found.name}", found.kind, found.rows[np.isin(anions[found.rows], numbers)])
        names = [name for names, _ in self._kinds.values() for name in names if name] + list(self._structure_types)
        groups = [f"{word} {name}" for word in wanted for name in names if word in ("oxide", "halide", "sulfide")]
        remedy = did_you_mean(text, names + groups, "matsearch explore --top 1000 lists them")
        raise MatsearchError(f"no cluster is named {text!r}: {remedy}")

    def _whole(self, wanted: list[str]) -> Members | None:
        def matches(name: str | None) -> bool:
            return name is not None and "".join(_words(name)) == "".join(wanted)

        for kind, (names, codes) in self._kinds.items():
            if found := [code for code, name in enumerate(names) if matches(name)]:
                return Members(names[found[0]], kind, np.flatnonzero(codes == found[0]))
        if name := next(filter(matches, self._structure_types), None):
            rows = np.flatnonzero(np.isin(self._catalog.columns["prototype"], self._structure_types[name]))
            return Members(name, "family", rows)
        return None

    @cached_property
    def _structure_types(self) -> dict[str, list[int]]:
        """The prototypes' codes under their common names."""
        codes: dict[str, list[int]] = {}
        for code, prototype in enumerate(self._catalog.entries.whole_column("prototype", "name")):
            if prototype.endswith(")"):
                codes.setdefault(prototype.rpartition(" (")[0], []).append(code)
        return codes

    def summary(self, members: Members, zt: NDArray[np.float32], promise: float) -> Cluster:
        """`zt` is of every entry."""
        rows = members.rows
        anions = self._catalog.columns["anion"][rows]
        groups = [self._group(group_name(each), rows[anions == each], zt) for each in set(anions.tolist())]
        groups.sort(key=lambda group: (-group.median_zt, group.name))
        whole = self._group(members.name, rows, zt)
        position = [round(_median(self._atlas[axis][rows]) / SCALE, 4) for axis in "xy"]
        return Cluster(whole.name, members.kind, whole.size, whole.median_zt, whole.measured, promise, position, groups)

    def _group(self, name: str, rows: Rows, zt: NDArray[np.float32]) -> Group:
        histogram = np.bincount(np.searchsorted(ZT_EDGES, zt[rows]), minlength=len(ZT_EDGES) + 1)
        return Group(
            name, len(rows), float(f"{_median(zt[rows]):.3g}"), int(self.measured[rows].sum()), histogram.tolist()
        )


def _median(values: NDArray[np.float32]) -> float:
    """`np.median` imports all of `numpy.ma` first."""
    ordered = np.sort(values)
    return (float(ordered[len(values) // 2]) + float(ordered[(len(values) - 1) // 2])) / 2


def _words(name: str) -> list[str]:
    """In lower case and the singular, without what a name may or may not be written with."""
    words = (word.removesuffix("s") for word in re.findall(r"[^\W_]+", name.casefold().replace("sulph", "sulf")))
    return [word for word in words if word not in ("type", "like", "phase", "structure", "family", "zintl")]
