"""Find the crystals most likely to behave like a given thermoelectric.

>>> from matsearch import Engine
>>> Engine().similar("CoSb3", top=15).to_frame()  # doctest: +SKIP
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matsearch.engine import Engine
    from matsearch.errors import MatsearchError
    from matsearch.recall.filters import Filters

__version__ = "0.1.0"
__all__ = ["Engine", "Filters", "MatsearchError"]

# ONNX Runtime reports usage over the network unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_MODULES = {"Engine": "engine", "Filters": "recall.filters", "MatsearchError": "errors"}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `matsearch --help` does not wait for numpy."""
    if name not in _MODULES:
        raise AttributeError(f"module 'matsearch' has no attribute {name!r}")
    return getattr(import_module(f"matsearch.{_MODULES[name]}"), name)
