"""A BERT encoder in numpy, straight from its safetensors file, for a model that has no ONNX build to fetch."""

import json
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np

from teamroom.agents.models.local import tensors
from teamroom.agents.models.local.tensors import Weights


class Bert:
    prefix = ""
    """What the names of the encoder's tensors start with."""

    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        mapped = tensors.mapped(folder / "model.safetensors")
        stored = {key.removeprefix(self.prefix): raw for key, raw in mapped.items()}
        self._words = stored.pop("embeddings.word_embeddings.weight")  # large and little used, so left on disk
        self._weights = {key: tensors.widened(raw) for key, raw in stored.items()}
        self._layers = [f"encoder.layer.{number}" for number in range(self._config["num_hidden_layers"])]

    def __call__(self, ids: list[int], check: Callable[[], None] = lambda: None) -> Weights:
        """A vector for each token. `check` is called before each layer, and may raise to stop the work."""
        state = self._normed("embeddings", self._embedded(ids))
        for layer in self._layers:
            check()
            state = self._added(f"{layer}.attention.output", self._attended(layer, state), state)
            state = self._added(f"{layer}.output", gelu(self._dense(f"{layer}.intermediate.dense", state)), state)
        return state

    def _embedded(self, ids: list[int]) -> Weights:
        places, kinds = (self._weights[f"embeddings.{each}_embeddings.weight"] for each in ("position", "token_type"))
        return np.asarray(tensors.widened(self._words[ids]) + places[: len(ids)] + kinds[0])

    def _attended(self, layer: str, state: Weights) -> Weights:
        query, key, value = (self._heads(layer, part, state) for part in ("query", "key", "value"))
        scores = self._scores(layer, query, key)
        shares = np.exp(scores - scores.max(axis=2, keepdims=True))
        return np.asarray(shares @ value / shares.sum(axis=2, keepdims=True)).swapaxes(0, 1).reshape(state.shape)

    def _heads(self, layer: str, part: str, state: Weights) -> Weights:
        """The queries, keys or values, by attention head and then by token."""
        projected = self._dense(f"{layer}.attention.self.{part}", state)
        return projected.reshape(len(state), self._config["num_attention_heads"], -1).swapaxes(0, 1)

    def _scores(self, layer: str, query: Weights, key: Weights) -> Weights:
        return np.asarray(query @ key.swapaxes(1, 2) / math.sqrt(query.shape[2]))

    def _added(self, name: str, change: Weights, state: Weights) -> Weights:
        return self._normed(name, state + self._dense(f"{name}.dense", change))

    def _dense(self, name: str, state: Weights) -> Weights:
        return np.asarray(state @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"])

    def _normed(self, name: str, state: Weights) -> Weights:
        spread = np.sqrt(state.var(axis=1, keepdims=True) + self._config["layer_norm_eps"])
        scale, shift = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return np.asarray((state - state.mean(axis=1, keepdims=True)) / spread * scale + shift)


def gelu(state: Weights) -> Weights:
    """By the usual approximation, as numpy has no erf."""
    return np.asarray(state * (1 + np.tanh(math.sqrt(2 / math.pi) * state * (1 + 0.044715 * state * state))) / 2)
