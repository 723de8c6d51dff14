"""The `matsearch-export` command."""

import os

import click

from matsearch import __version__
from matsearch.cli.entry import Commands


@click.group("matsearch-export", cls=Commands, package=__name__, names=("encoder", "train", "evaluate"), extra="export")
@click.version_option(__version__)
def commands() -> None:
    """Train the models, evaluate them and convert them to ONNX."""


def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    commands.run()
