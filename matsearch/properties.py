"""The five thermoelectric properties, declared once for training, ranking and every output."""

from numbers import Real
from typing import NamedTuple

from matsearch.errors import OptionError


class Property(NamedTuple):
    """`floor` is the least that a relative difference is divided by, so that a value near zero swamps nothing."""

    name: str
    symbol: str
    unit: str
    floor: float
    logarithmic: bool  # whether it is learnt and scored as its logarithm


PROPERTIES = (
    Property("seebeck", "S", "µV/K", 10.0, False),
    Property("electrical_conductivity", "σ", "S/cm", 1.0, True),
    Property("thermal_conductivity", "κ", "W/m/K", 0.1, True),
    Property("power_factor", "PF", "µW/cm/K²", 0.1, True),
    Property("zt", "zT", "", 0.01, False),
)
NAMES = tuple(each.name for each in PROPERTIES)
SEEBECK, ZT = NAMES.index("seebeck"), NAMES.index("zt")

CARRIERS = ("n", "p")
DEFAULT_TEMPERATURE = 600.0  # K
TEMPERATURE_RANGE = (50.0, 1500.0)  # K: what the measurements span


def checked_temperature(temperature: float) -> float:
    if not isinstance(temperature, Real):
        raise OptionError(f"the temperature must be one number, in kelvin, not {temperature!r:.80}")
    least, most = TEMPERATURE_RANGE
    if not least <= temperature <= most:
        raise OptionError(f"{temperature:g} K is outside what has been measured: give {least:g} to {most:g}, in kelvin")
    return float(temperature)
