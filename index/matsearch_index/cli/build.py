from pathlib import Path
from typing import Any

import click

from matsearch_index.cli import options


@click.command()
@options.sources
@click.option("--out", required=True, type=options.FOLDER, metavar="DIR", help="The catalog to write.")
@click.option("--models", type=options.FOLDER, metavar="DIR", help="Models, or a catalog with them. [default: bundled]")
@options.settings
def build(sources: tuple[str, ...], out: Path, models: Path | None, **settings: Any) -> None:
    """Make a catalog from structures. Run it again to resume.

    A SOURCE is a structure file, JSON Lines, a folder, a zip or tar archive, or mp:SYSTEM for the Materials Project.

    \b
    Examples:
      matsearch-index build cifs/ relaxed.extxyz --out ours
      MP_API_KEY=... matsearch-index build mp:Co-Sb --out cobalt
    """
    from matsearch.catalog.reader import BUNDLED
    from matsearch_index.build import Settings, build

    options.report(build(sources, out, models or BUNDLED, Settings(**settings)), out)
