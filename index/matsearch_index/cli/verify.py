from pathlib import Path

import click

from matsearch_index.cli import options


@click.command()
@click.argument("catalog", type=options.FOLDER, metavar="DIR")
def verify(catalog: Path) -> None:
    """Check a catalog's files, and that they agree with each other."""
    from matsearch_index.verify import verify

    for passed in verify(catalog):
        click.echo(f"ok: {passed}")
