"""A DeBERTa-v3 classifier in numpy (He et al., arXiv 2006.03654).

It is BERT, except that a token has no position of its own: attention is scored by the distance between two tokens too.
"""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from teamroom.agents.models.local import tensors
from teamroom.agents.models.local.bert import Bert, gelu
from teamroom.agents.models.local.tensors import Weights


class Deberta(Bert):
    """Its large products are shared among threads that sleep while they wait.

    numpy's own threads spin, which makes a pass twenty times slower when another program wants the cores.
    """

    prefix = "deberta."

    def __init__(self, folder: Path, cores: int = 1) -> None:
        super().__init__(folder)
        self._cores, self._threads = cores, ThreadPoolExecutor(cores)
        self.longest: int = self._config["max_position_embeddings"]
        distances = self._normed("encoder", self._weights["encoder.rel_embeddings.weight"])
        with threadpool_limits(1, "blas"):
            self._distances = {
                layer: [self._heads(layer, part, distances) for part in ("query", "key")] for layer in self._layers
            }

    def classify(self, ids: list[int], check: Callable[[], None]) -> dict[str, float]:
        """The probability of each of the model's labels."""
        with threadpool_limits(1, "blas"):
            logits = self._dense("classifier", gelu(self._dense("pooler.dense", self(ids, check)[0])))
        odds = np.exp(logits - logits.max())
        return {label: float(odds[int(at)] / odds.sum()) for at, label in self._config["id2label"].items()}

    def _embedded(self, ids: list[int]) -> Weights:
        return tensors.widened(self._words[ids])

    def _dense(self, name: str, state: Weights) -> Weights:
        shares = np.array_split(self._weights[f"{name}.weight"], self._cores)
        products = self._threads.map(lambda share: state @ share.T, shares)
        return np.asarray(np.concatenate(list(products), axis=-1) + self._weights[f"{name}.bias"])

    def _heads(self, layer: str, part: str, state: Weights) -> Weights:
        return super()._heads(layer, f"{part}_proj", state)

    def _scores(self, layer: str, query: Weights, key: Weights) -> Weights:
        """Content against content, plus each side's content against the distance between them."""
        heads, length, width = query.shape
        rows = _distance_rows(length, self._config["position_buckets"], self.longest)
        first, last = rows.min(), rows.max()
        as_query, as_key = (each[:, first : last + 1].swapaxes(1, 2) for each in self._distances[layer])
        starts = np.arange(length) * (last + 1 - first) - first  # of each token's scores, once they are flattened
        scores = query @ key.swapaxes(1, 2)
        scores += (query @ as_key).reshape(heads, -1).take(starts[:, None] + rows, axis=1)
        scores += (key @ as_query).reshape(heads, -1).take(starts[None, :] + rows, axis=1)
        return np.asarray(scores / math.sqrt(3 * width))


@lru_cache(maxsize=1)
def _distance_rows(length: int, buckets: int, longest: int) -> NDArray[np.intp]:
    """For each pair of tokens, the row of their distance's embedding. Long distances share rows, on a log scale."""
    distance, exact = np.subtract.outer(np.arange(length), np.arange(length)), buckets // 2
    scaled = np.log(np.maximum(abs(distance), exact) / exact) / math.log((longest - 1) / exact)
    bucket = np.sign(distance) * (np.minimum(abs(distance), exact) + np.ceil(scaled * (exact - 1)))
    return np.asarray(np.clip(bucket + buckets, 0, 2 * buckets - 1), np.intp)
