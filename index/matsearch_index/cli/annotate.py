from pathlib import Path

import click

from matsearch.cli.entry import tell
from matsearch_index.cli import options


@click.command()
@click.argument("catalog", type=options.FOLDER, metavar="DIR")
@click.argument("table", type=options.FOLDER, metavar="TABLE")
@click.option("--column", "columns", multiple=True, metavar="TITLE", help="Take only this column. Can be repeated.")
@click.option("--prefix", default="", help="Put this before each column's name.")
def annotate(catalog: Path, table: Path, columns: tuple[str, ...], prefix: str) -> None:
    """Attach a table's columns to a catalog, for --where and the output.

    TABLE has a column named id or formula. A new DIR starts as a copy of the bundled catalog.

    \b
    Example:
      matsearch-index annotate ours hull.csv
      matsearch search --catalog ours --where 'e_above_hull<0.01'
    """
    from matsearch_index.annotate import annotate

    done = annotate(catalog, table, columns, prefix)
    for line in done.skipped:
        tell(f"skipped: {line}")
    tell(f"Attached {', '.join(done.names)} to {done.entries:,} entries of {catalog}.")
