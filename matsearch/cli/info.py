from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from matsearch.cli import options

if TYPE_CHECKING:
    from matsearch.engine import Engine
    from matsearch.results.answers import Info


@click.command()
@options.engine_and_form
def info(engine: "Engine", form: str | None) -> int:
    """Show the version, the catalog, and what runs its models.

    \b
    Example:
      matsearch info --catalog ours --device cuda
    """
    from matsearch.cli.output import write

    def view(answers: Iterator["Info"]) -> None:
        for name, value in next(answers).to_rows()[0].items():
            click.echo(f"{name.replace('_', ' '):24}{f'{value:,}' if isinstance(value, int) else value}")

    return write([engine.info()], form, view)
