"""The symmetry operators that a CIF lists or names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import gemmi
import numpy as np
from numpy.typing import NDArray

from matsearch.errors import MatsearchError

_MAX_OPERATORS = 192 * 8  # the largest space group in a doubled cell
_METRIC_TOLERANCE = 0.03  # about 1.5% in a length or 2° in an angle
_SUFFIXES = {" S": ":1", " Z": ":2", " HR": ":H", " RS": ":R"}  # the ICSD's marks of origin and axes


@dataclass(frozen=True, eq=False)
class Setting:
    """One reading of a file's symmetry."""

    operators: NDArray[np.float64]  # (operators, 4, 4), acting on fractional positions
    note: str = ""


def settings(triplets: list[str], hall: str, name: str, lattice: NDArray[np.float64]) -> list[Setting]:
    """The readings that fit the cell: more than one where the file leaves the origin or its operators in doubt.

    `name` is a Hermann-Mauguin symbol or a group's number. Whatever the file does not give is empty.
    """
    named = [setting for setting in _named(hall, name) if _fits(setting, lattice)]
    if triplets:
        listed = _listed(triplets)
        if not _fits(listed, lattice):
            raise MatsearchError("the symmetry operators do not fit the cell: check its lengths and angles")
        count = len(listed.operators)
        fuller = [setting.operators for setting in named if len(setting.operators) > count]
        if not fuller:
            return [listed]
        doubt = f"the file lists {count} of the {len(fuller[0])} operators of {name or hall}"
        return [
            Setting(listed.operators, f"{doubt}; only those were used"),
            *(Setting(operators, f"{doubt}; all were used") for operators in fuller),
        ]
    if not (hall or name):
        return [Setting(np.eye(4)[np.newaxis], "the file gives no symmetry; its atoms were taken as the whole cell")]
    if not named:
        raise MatsearchError(
            f"the space group {name or hall!r} is unknown or does not fit the cell: add the symmetry operators"
        )
    return named


def _listed(triplets: list[str]) -> Setting:
    if len(triplets) > _MAX_OPERATORS:
        raise MatsearchError(f"the file has more symmetry operators than the limit of {_MAX_OPERATORS:,}")
    operators = list(dict.fromkeys(map(_operator, triplets)))
    # A group is closed under multiplication. A spread of its members is enough to expose a list with a gap.
    members = set(operators)
    probes = [*operators[:: len(operators) // 8 + 1], operators[-1]]
    if gemmi.Op() not in members or any((a * b).wrap() not in members for a in probes for b in operators):
        raise MatsearchError("the symmetry operators do not form a group: some are missing or mistyped")
    return Setting(_matrices(operators))


def _operator(triplet: str) -> gemmi.Op:
    try:
        return gemmi.Op(triplet.replace("−", "-").encode("ascii", "replace").decode()).wrap()
    except (RuntimeError, ValueError) as error:
        raise MatsearchError(f"{triplet[:40]!r} is not a symmetry operator such as -x,y+1/2,z: correct it") from error


def _named(hall: str, name: str) -> list[Setting]:
    if hall:
        try:
            return [Setting(_matrices(gemmi.symops_from_hall(hall.encode("ascii", "replace").decode())))]
        except (RuntimeError, ValueError):
            pass  # a damaged Hall symbol leaves the other name to go by
    name = re.sub(" (S|Z|HR|RS)$", lambda match: _SUFFIXES[match[0]], name.upper())
    if name.isdecimal():
        # A number fixes no axes, so the atoms decide among the settings of the group.
        groups = [group for group in gemmi.spacegroup_table_itb() if str(group.number) == name]
    else:
        choices = (gemmi.find_spacegroup_by_name(name, gamma=gamma, alpha=alpha, prefer=origin)
                   for alpha, gamma, origin in ((90, 120, "2"), (60, 60, "1")))  # fmt: skip
        groups = list({group.xhm(): group for group in choices if group}.values())
    in_doubt = len([group for group in groups if group.ext != "R"]) > 1
    return [
        Setting(
            _matrices(group.operations()),
            f"the file does not fix the setting of its space group; {group.xhm()} fits its atoms best" * in_doubt,
        )
        for group in groups
    ]


def _matrices(operators: Iterable[gemmi.Op]) -> NDArray[np.float64]:
    return np.array([operator.float_seitz() for operator in operators])


def _fits(setting: Setting, lattice: NDArray[np.float64]) -> bool:
    """Whether every rotation leaves the cell's lengths and angles as they are."""
    metric = lattice @ lattice.T
    rotations = setting.operators[:, :3, :3]
    lengths = np.sqrt(metric.diagonal())
    change = rotations.transpose(0, 2, 1) @ metric @ rotations - metric
    return bool((np.abs(change) < _METRIC_TOLERANCE * np.outer(lengths, lengths)).all())
