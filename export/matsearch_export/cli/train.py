from pathlib import Path

import click

from matsearch.cli.entry import tell
from matsearch_export.cli import options


@click.group()
def train() -> None:
    """Train the default recipe's encoder, or either recipe's ranker."""


@train.command()
@click.option("--work", required=True, type=options.PATH, metavar="DIR", help="From matsearch-index describe.")
@options.data
@options.out
@options.effort
def encoder(work: Path, data: Path, out: Path, effort: float) -> None:
    """Train the small BERT on descriptions and calculated properties.

    \b
    Example:
      matsearch-export train encoder --work work --data data --out encoder
    """
    from matsearch_export.encoder.train import train_encoder

    cosine = train_encoder(work, data, out, effort)
    tell(f"Wrote {out}. Its vectors have a cosine of at least {cosine:.6f} with PyTorch's.")


@train.command()
@options.catalog
@options.data
@click.option("--labels", multiple=True, type=options.PATH, metavar="FILE", help="Your own measurements, as well.")
@options.out
@options.work
@options.effort
def ranker(
    catalog: Path | None, data: Path, labels: tuple[Path, ...], out: Path, work: Path | None, effort: float
) -> None:
    """Train a ranker on a catalog's vectors, and write it with that catalog's encoder.

    \b
    Example:
      matsearch-export train ranker --data data --labels lab.csv --out models
      matsearch-index rerank ours --models models
    """
    from matsearch.catalog.reader import BUNDLED
    from matsearch_export.ranker.train import train_ranker

    trained = train_ranker(catalog or BUNDLED, data, out, labels, work, effort)
    for note in trained.notes:
        tell(f"skipped: {note}")
    sources = ", ".join(f"{count:,} from {source}" for source, count in trained.rows.items())
    tell(f"Wrote {out}. Rows learnt: {sources}. ONNX differs from PyTorch by {trained.drift:.1e}.")
