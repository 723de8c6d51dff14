"""A BERT to ONNX, through optimum, checked against PyTorch."""

import shutil
import warnings
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from optimum.exporters.onnx import onnx_export_from_model
from tokenizers import Tokenizer
from transformers import AutoModel, AutoTokenizer, PreTrainedModel

from matsearch.catalog.manifest import ENCODER, ENCODER_FILES, RANKER_FILES, RECIPE, TOKENIZER, Recipe
from matsearch.encode import Encoder
from matsearch.errors import MatsearchError

MIN_COSINE = 0.9999

_SENTENCE = "PbTe is Halite, Rock Salt structured and crystallizes in the cubic Fm-3m space group. "
_CHECK_TEXTS = ("PbTe", _SENTENCE, _SENTENCE * 40)  # the last is over 512 tokens


def export_pretrained(name: str, out: Path) -> float:
    """Export a BERT from a folder or the Hugging Face hub for the paper's recipe. Returns `export_encoder`'s cosine."""
    try:
        model = AutoModel.from_pretrained(name, add_pooling_layer=False)
        tokenizer = AutoTokenizer.from_pretrained(name).backend_tokenizer
    except (OSError, ValueError, TypeError) as error:
        cause = str(error).splitlines()[0]
        raise MatsearchError(f"{name} is neither a folder with a BERT model nor one on the hub ({cause})") from error
    recipe = Recipe("paper", "robocrys", model.config.hidden_size, model.config.max_position_embeddings, centred=True)
    return export_encoder(model, tokenizer, recipe, _CHECK_TEXTS, out)


def export_encoder(
    model: PreTrainedModel, tokenizer: Tokenizer, recipe: Recipe, texts: Sequence[str], out: Path
) -> float:
    """Write the encoder's files into `out`, and return the least cosine between ONNX and PyTorch over `texts`."""
    if stale := [name for name in RANKER_FILES if (out / name).exists()]:
        raise MatsearchError(f"{out} holds {stale[0]}, which fits another encoder: remove it, or give another --out")
    with TemporaryDirectory() as aside, warnings.catch_warnings(action="ignore"):
        folder = Path(aside)
        onnx_export_from_model(model.eval(), folder, task="feature-extraction", do_validation=False)
        (folder / "model.onnx").rename(folder / ENCODER)
        tokenizer.save(str(folder / TOKENIZER), pretty=False)
        recipe.write(folder / RECIPE)

        cosine = _least_cosine(
            model, Encoder((folder / ENCODER).read_bytes(), (folder / TOKENIZER).read_bytes(), recipe), texts
        )
        if not cosine >= MIN_COSINE:
            raise MatsearchError(f"the ONNX encoder drifts from PyTorch (cosine {cosine:.6f}), so nothing was written")
        out.mkdir(parents=True, exist_ok=True)
        for name in ENCODER_FILES:
            shutil.move(folder / name, out / name)
    return cosine


def _least_cosine(model: PreTrainedModel, encoder: Encoder, texts: Sequence[str]) -> float:
    cosines = []
    with torch.no_grad():
        for text, vector in zip(texts, torch.from_numpy(encoder.encode(texts)), strict=True):
            hidden = [model(input_ids=torch.tensor([ids])).last_hidden_state[0] for ids in encoder.pieces(text)]
            cosines.append(float(torch.cosine_similarity(torch.cat(hidden).mean(dim=0)[: len(vector)], vector, dim=0)))
    return float(np.min(cosines))
