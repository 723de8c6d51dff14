from pathlib import Path
from typing import Any

import click

from matsearch_index.cli import options


@click.command()
@click.argument("catalog", type=options.FOLDER, metavar="DIR")
@options.sources
@options.settings
def add(catalog: Path, sources: tuple[str, ...], **settings: Any) -> None:
    """Put more structures in a catalog.

    A new DIR starts as a copy of the bundled catalog.

    \b
    Example:
      matsearch-index add ours new-cifs/
    """
    from matsearch_index.build import Settings, add

    options.report(add(catalog, sources, Settings(**settings)), catalog)
