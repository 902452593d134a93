"""The multilingual model, run with numpy on the weights that its authors publish.

It is a small BERT. Its own library would bring in PyTorch, which is a far larger install and takes
seconds to start for each search.
"""

import json
import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy
from numpy.typing import NDArray
from safetensors import safe_open
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

FILES = ["model.safetensors", "config.json", "tokenizer.json"]
_WORDS = "embeddings.word_embeddings.weight"

Matrix = NDArray[Any]  # A row for each token.


class SentenceEncoder:
    """It has the two methods of fastembed's models that search calls."""

    def __init__(self, folder: str) -> None:
        weights, config, tokenizer = (os.path.join(folder, name) for name in FILES)
        with open(config, "rb") as file:
            self._config = json.load(file)
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        stored: Any = safe_open(weights, "numpy")
        # Four fifths of the file are the vocabulary, of which a text needs a few rows.
        self._words = stored.get_slice(_WORDS)
        self._weights = {name: stored.get_tensor(name) for name in set(stored.keys()) - {_WORDS}}

    def query_embed(self, text: str) -> Iterator[Matrix]:
        return self.passage_embed([text])

    def passage_embed(self, texts: Iterable[str], batch_size: int = 1) -> Iterator[Matrix]:
        # On a busy machine, threads that share so small a product mostly wait for each other.
        with threadpool_limits(1, "blas"):
            return iter([self._vector(text) for text in texts])

    def _vector(self, text: str) -> Matrix:
        states = self._embedded(self._tokenizer.encode(text, padding=None).ids)
        for number in range(self._config["num_hidden_layers"]):
            states = self._layer(f"encoder.layer.{number}", states)
        mean: Matrix = states.mean(axis=0)
        return mean

    def _embedded(self, tokens: list[int]) -> Matrix:
        words = numpy.concatenate([self._words[token : token + 1] for token in tokens])
        positions = self._weights["embeddings.position_embeddings.weight"][: len(tokens)]
        kind = self._weights["embeddings.token_type_embeddings.weight"][0]
        return self._normalised("embeddings", words + positions + kind)

    def _layer(self, name: str, states: Matrix) -> Matrix:
        attended = self._linear(f"{name}.attention.output.dense", self._attention(name, states))
        states = self._normalised(f"{name}.attention.output", states + attended)
        inner = _gelu(self._linear(f"{name}.intermediate.dense", states))
        outer = self._linear(f"{name}.output.dense", inner)
        return self._normalised(f"{name}.output", states + outer)

    def _attention(self, name: str, states: Matrix) -> Matrix:
        by_head = (len(states), self._config["num_attention_heads"], -1)
        query, key, value = (
            self._linear(f"{name}.attention.self.{part}", states).reshape(by_head).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        scores = query @ key.swapaxes(1, 2) / query.shape[-1] ** 0.5
        shares = numpy.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed: Matrix = shares @ value / shares.sum(axis=-1, keepdims=True)
        return mixed.swapaxes(0, 1).reshape(states.shape)

    def _linear(self, name: str, states: Matrix) -> Matrix:
        product: Matrix = states @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
        return product

    def _normalised(self, name: str, states: Matrix) -> Matrix:
        centred = states - states.mean(axis=-1, keepdims=True)
        spread = numpy.sqrt(centred.var(axis=-1, keepdims=True) + self._config["layer_norm_eps"])
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        normalised: Matrix = centred / spread * scale + shift
        return normalised


def _gelu(x: Matrix) -> Matrix:
    """In its usual approximation, since numpy has no `erf`."""
    curved: Matrix = 0.5 * x * (1 + numpy.tanh(0.7978846 * (x + 0.044715 * x * x * x)))
    return curved
