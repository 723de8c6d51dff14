"""Formulas as people type and paste them."""

from collections.abc import Callable, Mapping

from matsearch.inputs.grammar import evaluate


def parse_formula(text: str, known: Callable[[Mapping[str, float]], bool] | None = None) -> dict[str, float]:
    """Read a formula into element -> amount, as written and in order of first appearance."""
    return evaluate(text)
