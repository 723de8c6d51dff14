"""From descriptions and calculated properties to an exported encoder."""

from pathlib import Path

import numpy as np
import torch

from matsearch.catalog.manifest import Recipe
from matsearch.catalog.stages import read_described
from matsearch.elements import NOBLE_GASES, RADIOACTIVE
from matsearch_export.data.computed import read_calculated
from matsearch_export.data.elements import mat2vec
from matsearch_export.encoder.convert import export_encoder
from matsearch_export.encoder.descriptors import descriptors
from matsearch_export.encoder.student import MAX_TOKENS, STEPS, train_student
from matsearch_export.encoder.substitutions import element_vectors
from matsearch_export.encoder.surrogate import fill_in
from matsearch_export.encoder.teacher import DIMENSIONS, teacher_vectors
from matsearch_export.encoder.tokens import build_tokenizer
from matsearch_export.models_folder import check_out

PLAUSIBLE_HULL = 0.05  # eV/atom
CHECKED_TEXTS = 300


def train_encoder(work: Path, data: Path, out: Path, effort: float = 1) -> float:
    """Train on the descriptions in `work`, and return the least cosine between the ONNX model and PyTorch's."""
    check_out(out, for_ranker=False)
    torch.manual_seed(0)
    steps = max(1, round(effort * STEPS))
    ids, descriptions, _ = zip(*read_described(work), strict=True)
    facts, texts = [each.facts for each in descriptions], [each.text for each in descriptions]
    calculated = read_calculated(data, ids, [each.composition for each in facts])
    usable = np.array([(RADIOACTIVE | NOBLE_GASES).isdisjoint(each.composition) for each in facts])
    near_hull = np.asarray(calculated["hull"] <= PLAUSIBLE_HULL)

    elements = element_vectors([facts[row] for row in np.flatnonzero(near_hull)], mat2vec(data))
    described = descriptors(facts)
    teacher = teacher_vectors(described, elements, fill_in(described, calculated, steps), near_hull & usable)

    # Most practice goes to what lists hold and people ask for: plausible crystals of few elements.
    chance = np.where(near_hull & usable, 1, 0.3) / np.array([max(len(each.composition), 2) for each in facts]) ** 2
    tokenizer = build_tokenizer(texts)
    model = train_student(tokenizer, texts, teacher, chance, elements, steps)
    recipe = Recipe("default", "matsearch", DIMENSIONS, MAX_TOKENS, centred=False)
    return export_encoder(model, tokenizer, recipe, texts[:: max(1, len(texts) // CHECKED_TEXTS)], out)
