"""The small BERT, trained to turn a crystal's prose into its teacher vector."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import nn
from torch.nn.utils import parametrize
from transformers import BertConfig, BertModel

from matsearch.elements import ATOMIC_NUMBER
from matsearch_export.encoder.tokens import SHARE_TOKEN
from matsearch_export.training import optimise

LAYERS, WIDTH, MAX_TOKENS = 3, 128, 128
STEPS, BATCH = 14000, 64

_NUMBER_TOKEN = re.compile(r"(CN)?(\d+\.?\d*)(Å³?)?")


class _TiedEmbeddings(nn.Module):
    """Builds related tokens from shared parts while training, so that a rare one (Os@35, 3.7Å) learns from the rest."""

    def __init__(self, vocabulary: dict[str, int], elements: NDArray[np.float64]) -> None:
        super().__init__()
        chemistry = np.linalg.svd(elements, full_matrices=False)
        vectors = (chemistry.U * chemistry.S)[:, :64]
        width = vectors.shape[1]
        parts = np.zeros((len(vocabulary), 3 * width + 4 * 16), np.float32)
        free = np.ones((len(vocabulary), 1), np.float32)

        def set_number(row: int, kind: int, value: float, least: float, most: float) -> None:
            place = np.log(np.clip(value, least, most) / least) / np.log(most / least) * 15
            start = 3 * width + 16 * kind
            parts[row, start : start + 16] = np.exp(-((np.arange(16) - place) ** 2) / 4) / 2
            free[row] = 0

        for token, row in vocabulary.items():
            if token in ATOMIC_NUMBER:
                parts[row, :width] = vectors[ATOMIC_NUMBER[token] - 1]
            elif found := SHARE_TOKEN.fullmatch(token):
                vector, share = vectors[ATOMIC_NUMBER[found[1]] - 1], int(found[2]) / 100
                parts[row, width : 3 * width] = np.concatenate([vector, 2 * share**0.75 * vector])
                set_number(row, 0, share + 0.1, 0.1, 1.1)
            elif (found := _NUMBER_TOKEN.fullmatch(token)) and (found[1] or found[3]):
                kind, least, most = {None: (1, 1, 20), "Å": (2, 0.9, 4.5), "Å³": (3, 5, 100)}[found[3]]
                set_number(row, kind, float(found[2]), least, most)
        self.parts, self.free = torch.from_numpy(parts), torch.from_numpy(free)
        self.mix = nn.Parameter(torch.randn(parts.shape[1], WIDTH) * 0.05)

    def forward(self, own: torch.Tensor) -> torch.Tensor:
        return self.parts @ self.mix + self.free * own


def train_student(
    tokenizer: Tokenizer,
    texts: Sequence[str],
    teacher: NDArray[np.float32],
    chance: NDArray[np.float64],
    elements: NDArray[np.float64],
    steps: int,
) -> BertModel:
    """`chance` is how often each text is drawn, and `elements` starts the element tokens."""
    config = BertConfig(
        vocab_size=tokenizer.get_vocab_size(),
        hidden_size=WIDTH,
        num_hidden_layers=LAYERS,
        num_attention_heads=4,
        intermediate_size=2 * WIDTH,
        max_position_embeddings=MAX_TOKENS,
        hidden_dropout_prob=0,
        attention_probs_dropout_prob=0,
        initializer_range=0.04,
        pad_token_id=None,
    )
    model = BertModel(config, add_pooling_layer=False)
    # Waves as a start let a token attend to its neighbours, which tell whose bonds a number is about.
    phases = torch.arange(MAX_TOKENS)[:, None] / torch.logspace(0, 2, WIDTH // 2)
    model.embeddings.position_embeddings.weight.data = 0.03 * torch.cat([phases.sin(), phases.cos()], dim=1)
    words = model.embeddings.word_embeddings
    parametrize.register_parametrization(words, "weight", _TiedEmbeddings(tokenizer.get_vocab(), elements))

    ids = [each.ids[:MAX_TOKENS] for each in tokenizer.encode_batch(list(texts))]
    batches = _batches([len(each) for each in ids], chance, steps)
    targets = torch.from_numpy(teacher)

    def loss(step: int) -> torch.Tensor:
        rows = batches[step]
        hidden = model(input_ids=torch.tensor([ids[row] for row in rows])).last_hidden_state
        cosine = nn.functional.cosine_similarity(hidden[..., : teacher.shape[1]].mean(dim=1), targets[rows])
        return (1.002 - cosine).sqrt().mean()  # the root keeps the pull strong where the fit is close

    optimise(model, loss, steps, rate=2.5e-3, decay=0.02, title="Training the encoder")
    parametrize.remove_parametrizations(words, "weight")
    return model


def _batches(lengths: list[int], chance: NDArray[np.float64], steps: int) -> list[NDArray[np.intp]]:
    """Rows of one length for each step, so that nothing is padded."""
    random = np.random.default_rng(0)
    by_length = defaultdict(list)
    for row, length in enumerate(lengths):
        by_length[length].append(row)
    groups = [np.array(rows) for rows in by_length.values()]
    totals = np.array([chance[rows].sum() for rows in groups])
    picks = random.choice(len(groups), steps, p=totals / totals.sum())
    return [random.choice(groups[pick], BATCH, p=chance[groups[pick]] / totals[pick]) for pick in picks]
