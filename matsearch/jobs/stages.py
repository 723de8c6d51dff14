"""The stages of the funnel over one catalog, as every job shares them."""

from collections.abc import Iterable, Sequence

from matsearch.catalog.entries import Entry
from matsearch.catalog.manifest import RANKER
from matsearch.catalog.reader import Catalog
from matsearch.errors import OptionError
from matsearch.predict.estimates import Estimates
from matsearch.predict.predictor import Predictor
from matsearch.properties import CARRIERS, checked_temperature
from matsearch.recall.sieve import Sieves
from matsearch.resolve.resolver import Resolver

MAX_LIST = 1_000_000


class Stages:
    """Each is made once, and loads what it needs on first use."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.resolver = Resolver(catalog)
        self.sieves = Sieves(catalog)
        self.predictor = Predictor(catalog, self.resolver)
        self.can_predict = RANKER in catalog

    def temperature(self, given: float | None) -> float:
        """In K: the recipe's own if none is given."""
        return self.catalog.manifest.recipe.temperature if given is None else checked_temperature(given)

    def temperatures(self, given: float | Iterable[float] | str | None) -> list[float]:
        if isinstance(given, str):
            from matsearch.inputs.temperatures import kelvins

            return kelvins(given)
        if not (several := list(given) if isinstance(given, Iterable) else [self.temperature(given)]):
            raise OptionError("give at least one temperature")
        return list(map(self.temperature, several))

    def carrier(self, given: str | None) -> str | None:
        if given is not None and given not in CARRIERS:
            raise OptionError(f"the carrier type is n or p, not {given!r}")
        if given and "better" not in self.predictor.ranker.outputs:
            raise OptionError("this catalog's ranker takes no carrier type: leave --type out")
        return given

    def at_best(self, entries: Sequence[Entry], temperature: float, carrier: str | None) -> Estimates:
        """Entries at their best doping, where the recipe knows it."""
        outputs = self.predictor.ranker.run(self.predictor.entry_inputs(entries), temperature)
        return Estimates(outputs, temperature, carrier, at_best=True)


def check_choice(option: str, given: str, choices: Sequence[str]) -> None:
    if given not in choices:
        raise OptionError(f"{option} is one of {', '.join(choices)}, not {given!r}")


def check_count(option: str, given: int) -> None:
    if not 1 <= given <= MAX_LIST:
        raise OptionError(f"{option} must be from 1 to {MAX_LIST:,}")
