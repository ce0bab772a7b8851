"""A FAISS index over numbered texts, rebuilt from cached vectors and embedded as far as it is asked to be."""

import asyncio
import threading
from collections.abc import Iterable
from itertools import islice

import numpy as np

from teamroom.agents.models.embedding import Embedder, Matrix
from teamroom.workspace.settings.cache import Cache

BATCH = 32
LOADED_AT_ONCE = 5000


class Index:
    def __init__(self, cache: Cache, model: str, width: int) -> None:
        import faiss

        self.model, self.width = model, width
        self.missing: dict[int, str] = {}
        """Texts that have yet to be embedded."""
        self._cache = cache
        self._lock = threading.Lock()
        self._embedding = asyncio.Lock()
        halved = faiss.IndexScalarQuantizer(width, faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT)
        self._faiss = faiss.IndexIDMap2(halved)

    def add(self, texts: list[tuple[int, str]]) -> None:
        """Add texts by id. Those with a cached vector can be searched at once, and the rest go into `missing`."""
        for start in range(0, len(texts), LOADED_AT_ONCE):
            some = texts[start : start + LOADED_AT_ONCE]
            cached = zip(some, self._cache.get(self.key(text) for _, text in some), strict=True)
            known = {id: data for (id, _), data in cached if data and len(data) == self.width * 4}
            self._insert(list(known), np.frombuffer(b"".join(known.values()), np.float32).reshape(-1, self.width))
            self.missing |= {id: text for id, text in some if id not in known}

    def key(self, text: str) -> str:
        """The cache key of a text's vector. It has the width, as a model whose width has changed is another model."""
        return f"{self.model} {self.width} {text}"

    async def embed_some(self, embedder: Embedder, ids: Iterable[int] | None = None) -> bool:
        """Embed these missing texts, or else a batch of the newest. False if there are none, or the embedder fails."""
        async with self._embedding:
            wanted = islice(reversed(self.missing), BATCH) if ids is None else ids
            some = {id: self.missing[id] for id in wanted if id in self.missing}
            vectors = await embedder.embed(list(some.values())) if some else None
            if vectors is None or vectors.shape[1] != self.width:
                return False
            self._insert(list(some), vectors)
            for id in some:
                del self.missing[id]
            pairs = [(self.key(text), row.tobytes()) for text, row in zip(some.values(), vectors, strict=True)]
            await asyncio.to_thread(self._cache.put, pairs)
            return True

    def search(self, queries: Matrix, limit: int) -> dict[int, float]:
        """The ids of the nearest texts, each with its highest cosine with any of the queries."""
        with self._lock:
            scores, ids = self._faiss.search(queries, limit)
        return {int(id): float(score) for score, id in sorted(zip(scores.flat, ids.flat, strict=True)) if id >= 0}

    def cosines(self, query: Matrix, ids: Iterable[int]) -> dict[int, float]:
        with self._lock:
            return {id: float(self._faiss.reconstruct(id) @ query[0]) for id in ids if id not in self.missing}

    def _insert(self, ids: list[int], vectors: Matrix) -> None:
        with self._lock:
            self._faiss.add_with_ids(vectors, np.array(ids, np.int64))
