"""A BERT to ONNX, through optimum, checked against PyTorch."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16
from optimum.exporters.onnx import onnx_export_from_model
from tokenizers import Tokenizer
from transformers import PreTrainedModel

from matsearch.catalog.manifest import ENCODER, ENCODER_FILES, RECIPE, TOKENIZER, Recipe
from matsearch.encode import Encoder
from matsearch.errors import MatsearchError
from matsearch_export.models_folder import check_out, write_models
from matsearch_export.quiet import quiet

MIN_COSINE = {"float32": 0.9999, "float16": 0.999, "int8": 0.99}


def export_encoder(
    model: PreTrainedModel,
    tokenizer: Tokenizer,
    recipe: Recipe,
    texts: Sequence[str],
    out: Path,
    precision: str = "float32",
) -> float:
    """Write the encoder's files into `out`, and return the least cosine between ONNX and PyTorch over `texts`."""
    check_out(out, for_ranker=False)
    with TemporaryDirectory() as aside:
        folder = Path(aside)
        _write_onnx(model, folder, precision)
        tokenizer.save(str(folder / TOKENIZER), pretty=False)
        recipe.write(folder / RECIPE)

        encoder = Encoder((folder / ENCODER).read_bytes(), (folder / TOKENIZER).read_bytes(), recipe)
        cosine = least_cosine(model, encoder, texts)
        if not cosine >= MIN_COSINE[precision]:
            raise MatsearchError(f"the ONNX encoder drifts from PyTorch (cosine {cosine:.6f}), so nothing was written")
        write_models(out, {name: folder / name for name in ENCODER_FILES})
    return cosine


@quiet()
def _write_onnx(model: PreTrainedModel, folder: Path, precision: str) -> None:
    plain, final = folder / "model.onnx", folder / ENCODER
    onnx_export_from_model(model.eval(), folder, task="feature-extraction", do_validation=False)
    if precision == "float32":
        plain.rename(final)
    elif precision == "float16":
        onnx.save(convert_float_to_float16(onnx.load(plain), keep_io_types=True), final)
    else:
        # Each block of a token's row has its own scale. With one scale a tensor, BERT's few huge activations ruin
        # the rest (cosine 0.88), and a vector depends on its batch.
        quantizer = MatMulNBitsQuantizer(onnx.load(plain), bits=8, block_size=128, is_symmetric=True, accuracy_level=4)
        quantizer.process()
        onnx.save(quantizer.model.model, final)


def pytorch_vector(model: PreTrainedModel, pieces: Sequence[Sequence[int]]) -> torch.Tensor:
    """The mean of the last hidden state over all of a text's tokens."""
    with torch.no_grad():
        return torch.cat([model(input_ids=torch.tensor([ids])).last_hidden_state[0] for ids in pieces]).mean(dim=0)


def least_cosine(model: PreTrainedModel, encoder: Encoder, texts: Sequence[str]) -> float:
    vectors = torch.from_numpy(encoder.encode(texts))
    wanted = torch.stack([pytorch_vector(model, encoder.pieces(text)) for text in texts])[:, : vectors.shape[1]]
    return float(np.min(torch.cosine_similarity(wanted, vectors).numpy()))
