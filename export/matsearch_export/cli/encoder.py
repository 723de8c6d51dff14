from pathlib import Path

import click

from matsearch.cli.entry import tell
from matsearch.cli.options import choice
from matsearch_export.cli import options


@click.command()
@click.argument("model")
@options.out
@click.option("--precision", type=choice("float32", "float16", "int8"), default="float32", show_default=True)
def encoder(model: str, out: Path, precision: str) -> None:
    """Convert a BERT to ONNX for the paper's recipe.

    MODEL is matbert, a name on the Hugging Face hub, or a folder. float16 is for GPUs and int8 for CPUs.

    \b
    Examples:
      matsearch-export encoder matbert --out models
      matsearch-export encoder m3rg-iitd/matscibert --out models --precision int8
    """
    from matsearch_export.encoder.pretrained import export_pretrained

    cosine = export_pretrained(model, out, precision)
    tell(f"Wrote {out}. Its vectors have a cosine of at least {cosine:.6f} with PyTorch's.")
