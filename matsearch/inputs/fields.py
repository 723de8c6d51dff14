"""The two kinds of field in every structure format: numbers and atom labels."""

import re
from collections.abc import Collection, Sequence

from matsearch.crystal import MAX_SITES
from matsearch.elements import ATOMIC_NUMBER
from matsearch.errors import MatsearchError

_MAX_MAGNITUDE = 1e9  # far beyond any cell's volume, and safe to multiply
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_AS_PYTHON_WRITES = str.maketrans("EDd−", "eee-")  # Fortran's exponents, and the minus sign of a paper's table

# Nothing beyond lawrencium forms crystals, so NH4 is nitrogen and HS1 hydrogen.
_ELEMENT_OF = {symbol: symbol for symbol, z in ATOMIC_NUMBER.items() if z <= ATOMIC_NUMBER["Lr"]} | {"D": "H"}
_WATER = re.compile("wat|h2o", re.IGNORECASE)  # mineral databases name the molecule at its oxygen's position


def number(field: object, what: str) -> float:
    """Read one finite number. `what` names its place in the file."""
    text = str(field).translate(_AS_PYTHON_WRITES)
    if not _NUMBER.fullmatch(text) or abs(float(text)) > _MAX_MAGNITUDE:
        raise MatsearchError(f"{what} has {str(field)[:30]!r}, not a finite number such as 0.25: correct it")
    return float(text)


def vector(fields: Sequence[object], what: str) -> list[float]:
    """Read exactly three numbers."""
    numbers = [number(field, what) for field in fields]
    if len(numbers) != 3:
        raise MatsearchError(f"{what} needs three numbers but has {len(numbers)}: check that the file is whole")
    return numbers


def check_count(sites: int) -> None:
    """Refuse too many sites before any work is spent on them."""
    if sites > MAX_SITES:
        raise MatsearchError(f"the cell has more sites than the limit of {MAX_SITES:,}: give a smaller cell")


def symbol_in(label: str) -> str | None:
    """The element of a label whose letters are one symbol: Fe, FE1, Fe3+, K_sv."""
    letters = re.split("[^A-Za-z]", label.strip(), maxsplit=1)[0]
    return _ELEMENT_OF.get(letters.capitalize())


def species(label: str) -> str:
    """Like `symbol_in`, for a label that must name an element."""
    if symbol := symbol_in(label):
        return symbol
    raise MatsearchError(f"the atom label {label[:30]!r} names no element: use an element's symbol")


def site_element(label: str, stated: Collection[str]) -> str:
    """The element of a crystallographer's label, which may run on (FeM1, Ow2), given the file's stated elements."""
    if _WATER.match(label):
        return "O"
    if re.match(r"[A-Z][a-z]?[0-9]*[/,][A-Z]", label):
        raise MatsearchError(f"the label {label[:30]!r} names two elements: give each its own row and occupancy")
    pair = _ELEMENT_OF.get(label[:2].capitalize())
    single = _ELEMENT_OF.get(label[:1].upper())
    if pair and not (single in stated and pair not in stated):
        return pair
    # Va and Vac are vacancies, not vanadium: small letters may follow only the light elements or a stated one.
    if single and (single in stated or single in "HCNO" or not label[1:2].isalpha()):
        return single
    return species(label)
