"""Runs a sentence-transformers model of the BERT kind from its publisher's own weights.

fastembed needs a third party's conversion of them, and PyTorch would add a gigabyte to every installation.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from huggingface_hub import snapshot_download
from numpy.typing import NDArray
from safetensors import safe_open
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

Matrix = NDArray[Any]

_FILES = ["config.json", "tokenizer.json", "model.safetensors"]
_WORDS = "embeddings.word_embeddings.weight"


class Bert:
    def __init__(self, model: str, cache_dir: str) -> None:
        folder = Path(_downloaded(model, cache_dir))
        self.config = json.loads((folder / "config.json").read_bytes())
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.file: Any = safe_open(folder / "model.safetensors", "numpy")
        names = set(self.file.keys()) - {_WORDS}  # four fifths of the file: its rows are read as they are needed
        self.weights: dict[str, Matrix] = {name: self.file.get_tensor(name) for name in names}
        threadpool_limits(1, "blas")  # web processes and workers bring their own parallelism

    def embed(self, texts: list[str], batch_size: int) -> Iterator[Matrix]:
        """The mean of each text's tokens. A batch's tokens are the rows of one matrix, so none is padding."""
        for start in range(0, len(texts), batch_size):
            tokens = [self.tokenizer.encode(text).ids for text in texts[start : start + batch_size]]
            borders = np.cumsum([len(each) for each in tokens])[:-1]
            states = self._inputs(tokens)
            for layer in range(self.config["num_hidden_layers"]):
                states = self._layer(f"encoder.layer.{layer}", states, borders)
            yield from (each.mean(axis=0) for each in np.split(states, borders))

    def _inputs(self, tokens: list[list[int]]) -> Matrix:
        table, positions = self.file.get_slice(_WORDS), self.weights["embeddings.position_embeddings.weight"]
        states = np.concatenate([table[token : token + 1] for each in tokens for token in each])
        states += np.concatenate([positions[: len(each)] for each in tokens])
        return self._normalised("embeddings", states + self.weights["embeddings.token_type_embeddings.weight"][0])

    def _layer(self, name: str, states: Matrix, borders: Matrix) -> Matrix:
        parts = (
            np.split(self._dense(f"{name}.attention.self.{p}", states), borders) for p in ("query", "key", "value")
        )
        attended = np.concatenate([self._attend(*of_a_text) for of_a_text in zip(*parts, strict=True)])
        states = states + self._dense(f"{name}.attention.output.dense", attended)
        states = self._normalised(f"{name}.attention.output", states)
        wide = _gelu(self._dense(f"{name}.intermediate.dense", states))
        return self._normalised(f"{name}.output", states + self._dense(f"{name}.output.dense", wide))

    def _attend(self, *parts: Matrix) -> Matrix:
        length, heads = len(parts[0]), self.config["num_attention_heads"]
        query, key, value = (part.reshape(length, heads, -1).swapaxes(0, 1) for part in parts)
        scores = query @ key.swapaxes(1, 2) * query.shape[2] ** -0.5
        shares = np.exp(scores - scores.max(axis=2, keepdims=True))
        return (shares @ value / shares.sum(axis=2, keepdims=True)).swapaxes(0, 1).reshape(length, -1)

    def _dense(self, name: str, states: Matrix) -> Matrix:
        return states @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _normalised(self, name: str, states: Matrix) -> Matrix:
        centred = states - states.mean(axis=1, keepdims=True)
        centred /= np.sqrt((centred * centred).mean(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        return centred * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]


def _gelu(values: Matrix) -> Matrix:
    """By the usual approximation, since NumPy has no error function."""
    return 0.5 * values * (1 + np.tanh(values * (0.7978846 + 0.0356774 * values * values)))


def _downloaded(model: str, cache_dir: str) -> str:
    """Asks the hub only for what is missing, so that a start needs no network."""
    try:
        folder = snapshot_download(model, cache_dir=cache_dir, allow_patterns=_FILES, local_files_only=True)
        if all(Path(folder, name).exists() for name in _FILES):
            return folder
    except FileNotFoundError:
        pass
    return snapshot_download(model, cache_dir=cache_dir, allow_patterns=_FILES)
