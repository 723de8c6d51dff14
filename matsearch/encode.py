"""Prose to vectors, with a BERT in ONNX Runtime."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from matsearch.catalog.manifest import Recipe
from matsearch.runtime import open_session

BATCH_TOKENS, GPU_BATCH_TOKENS = 1024, 32_768


class Encoder:
    """A text's vector is the mean of the last hidden state over all its tokens."""

    def __init__(self, model: bytes | Path, tokenizer: bytes, recipe: Recipe, device: str = "auto") -> None:
        self._session = open_session(model, device)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.providers: list[str] = self._session.get_providers()
        self._tokenizer = Tokenizer.from_buffer(tokenizer)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(recipe.max_tokens)
        self._dimensions = recipe.dimensions
        self._batch_tokens = GPU_BATCH_TOKENS if device == "cuda" else BATCH_TOKENS

    def pieces(self, text: str) -> list[list[int]]:
        """The text's token ids, in pieces that the model can take."""
        encoding = self._tokenizer.encode(text)
        return [piece.ids for piece in (encoding, *encoding.overflowing)]

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """(texts, dimensions), not normalised."""
        sums = np.zeros((len(texts), self._dimensions), np.float32)
        tokens = np.zeros((len(texts), 1), np.float32)
        for owners, ids in self._batches(texts):
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            (hidden,) = self._session.run(["last_hidden_state"], {name: feed[name] for name in self._inputs})
            np.add.at(sums, owners, hidden[..., : self._dimensions].sum(axis=1))
            np.add.at(tokens, owners, ids.shape[1])
        return sums / tokens

    def _batches(self, texts: Sequence[str]) -> Iterator[tuple[list[int], NDArray[np.int64]]]:
        """Pieces of equal length, so that nothing is padded and no vector depends on its batch."""
        by_length = defaultdict(list)
        for owner, text in enumerate(texts):
            for ids in self.pieces(text):
                by_length[len(ids)].append((owner, ids))
        for length, pieces in by_length.items():
            size = max(1, self._batch_tokens // length)
            for start in range(0, len(pieces), size):
                batch = pieces[start : start + size]
                yield [owner for owner, _ in batch], np.array([ids for _, ids in batch], np.int64)


def as_stored(vectors: NDArray[np.float32], centre: Sequence[float] | None) -> NDArray[np.float16]:
    """Encoder output as a catalog holds it: centred if its recipe says so, of unit length, in float16."""
    moved = vectors if centre is None else vectors - np.array(centre, np.float32)
    stored: NDArray[np.float16] = (moved / np.maximum(np.linalg.norm(moved, axis=1, keepdims=True), 1e-12)).astype("f2")
    return stored
