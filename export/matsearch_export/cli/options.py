"""What the subcommands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)

out = click.option("--out", required=True, type=PATH, metavar="DIR", help="The folder to write.")
data = click.option("--data", required=True, type=PATH, metavar="DIR", help="Holds labels/ and materials/.")
catalog = click.option("--catalog", type=PATH, metavar="DIR", help="Gives crystals and vectors. [default: bundled]")
work = click.option("--work", type=PATH, metavar="DIR", help="Keep finished folds here, to resume or share them.")
effort = click.option("--effort", type=click.FloatRange(0, 100, min_open=True), default=1.0, help="Scales the steps.")
