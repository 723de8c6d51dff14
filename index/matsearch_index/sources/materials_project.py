"""The Materials Project as a source, through mp-api: `mp:Co-Sb` is a chemical system, and `mp:all` everything."""

import json
import os
import re
import warnings
from collections.abc import Sequence
from pathlib import Path

from matsearch.catalog.stages import written_aside
from matsearch.elements import ATOMIC_NUMBER
from matsearch.errors import MatsearchError, needing_extra

PREFIX = "mp:"
KEY = "MP_API_KEY"  # never an option, which would put it in the shell's history and the process list
ENDPOINT = "MP_API_ENDPOINT"  # mp-api's own setting, which it reads only as it is imported
FIELDS = ("material_id", "structure", "energy_above_hull", "band_gap", "theoretical")


def local_sources(sources: Sequence[str | Path], work: Path) -> list[Path]:
    """Each `mp:` source is downloaded into `work` as JSON Lines, unless a stopped build has left it there."""
    return [
        _download(each.removeprefix(PREFIX), work) if isinstance(each, str) and each.startswith(PREFIX) else Path(each)
        for each in sources
    ]


def _download(wanted: str, work: Path) -> Path:
    symbols = [each.capitalize() for each in re.split(r"[-,\s]+", wanted.strip())]
    if symbols != ["All"] and not set(symbols) <= {*ATOMIC_NUMBER, "*"}:
        raise MatsearchError(f"{PREFIX}{wanted} is not a chemical system: write it like mp:Co-Sb, mp:Te-* or mp:all")
    system = "-".join(symbols)
    path = work / f"mp-{system.replace('*', 'any')}.jsonl"
    if path.exists():
        return path
    if not (key := os.environ.get(KEY, "").strip()):
        raise MatsearchError(f"set {KEY} to your key, from https://next-gen.materialsproject.org/api")
    with needing_extra("mp"), warnings.catch_warnings(action="ignore"):
        from mp_api.client import MPRester

    try:
        with MPRester(key, os.environ.get(ENDPOINT), use_document_model=False) as rester:
            # With no criterion at all, mp-api turns to a bulk store whose documents have another shape.
            criterion = {"num_elements": (1, len(ATOMIC_NUMBER))} if system == "All" else {"chemsys": system}
            found = rester.materials.summary.search(**criterion, fields=list(FIELDS))
            lines = sorted(json.dumps({name: each.get(name) for name in FIELDS}) + "\n" for each in found)
    except Exception as error:  # it lets through whatever its libraries raise, and their text may quote the key
        cause = " ".join(str(error).replace(key, "***").split())[:300]
        raise MatsearchError(f"the Materials Project did not answer ({cause}): check {KEY} and the network") from None
    work.mkdir(parents=True, exist_ok=True)
    with written_aside(path) as aside, aside.open("w", encoding="utf-8") as stream:
        stream.writelines(lines)
    return path
