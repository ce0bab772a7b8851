"""Searching the user's sources: BM25 and embeddings joined, and usable before all is embedded."""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass

from teamroom.agents.models.embedding import Embedder, Matrix
from teamroom.agents.retrieval import second_hop
from teamroom.agents.retrieval.index import Index
from teamroom.workspace.documents.document import Passage
from teamroom.workspace.settings import home
from teamroom.workspace.settings.cache import Cache
from teamroom.workspace.sources.collection import SourceDocument, Sources
from teamroom.workspace.sources.keywords import terms

CANDIDATES = 30
"""The passages taken from each of the two searches, by keyword and by meaning."""
FEW = 100
"""With no more passages than this to embed, all are embedded before the first search."""
MEANING = 0.6
"""The weight of the cosine in a score. The rest goes to BM25, as a share of the best hit's."""
FARTHEST = 0.25
"""The least cosine at which a passage is a candidate by meaning alone."""
COVERAGE, NEAR = 0.25, 0.45
"""A passage is relevant if it holds `COVERAGE` of the query, or its cosine reaches `NEAR`.

With less, it shares only common words with the query.
"""
LONG = 8
"""Words of substance, beyond which a query is long."""
KEPT, LED_TO = 3, 2
"""So many of the best matches come first, and then so many passages from the second hop."""
FOLLOWS = 2
"""The score to pass in the second hop, which takes three of its four signs."""


@dataclass(frozen=True)
class Found:
    doc: SourceDocument
    passage: Passage
    score: float
    relevant: bool


class HybridSearch:
    def __init__(self, sources: Sources, embedder: Embedder) -> None:
        self.sources, self.embedder = sources, embedder
        self._index: Index | None = None
        self._opening = asyncio.Lock()
        self._cache = Cache(home.cache_dir() / "vectors.db")

    @property
    def embedded(self) -> float:
        """The share of the passages that can be found by meaning."""
        return 1 - len(self._index.missing) / max(len(self.sources.passages), 1) if self._index else 0

    async def search(self, query: str, limit: int, without: Collection[str] = (), *, hops: bool = True) -> list[Found]:
        """The passages that best match the query, best first, from none of the origins in `without`.

        The best matches by keyword are embedded on the spot. With `hops`, the first few are followed by those that
        they lead to.
        """
        passages = self.sources.passages
        wanted = max(limit, CANDIDATES) + sum(
            len(c.passages) for c in self.sources.files.values() if c.origin in without
        )
        rows = await asyncio.to_thread(self.sources.keywords.ranked, query, wanted)
        rows = [row for row in rows if passages[row[0]][0].origin not in without][: max(limit, CANDIDATES)]
        hits = await asyncio.to_thread(self.sources.keywords.with_coverage, query, rows)
        cosines: dict[int, float] = {}
        if (vector := await self._vector(query)) is not None and (index := self._index):
            await index.embed_some(
                self.embedder, list(index.missing) if len(index.missing) <= FEW else [hit.id for hit in hits]
            )
            cosines = await asyncio.to_thread(index.search, vector, wanted)
            cosines |= index.cosines(vector, [hit.id for hit in hits])
            cosines = {id: cosine for id, cosine in cosines.items() if passages[id][0].origin not in without}
        weight = MEANING if cosines else 0
        scores = {id: weight * max(cosine, 0) for id, cosine in cosines.items() if cosine >= FARTHEST}
        for hit in hits:
            scores[hit.id] = weight * max(cosines.get(hit.id, 0), 0) + (1 - weight) * hit.score / hits[0].score
        best = sorted(scores, key=scores.__getitem__, reverse=True)
        covered = {hit.id for hit in hits if hit.coverage >= COVERAGE or self._is_enough(query, hit.id)}
        good = [id for id in best if id in covered or cosines.get(id, 0) >= NEAR]
        relevant = {id for id in good if scores[id] >= scores[good[0]] / 2}
        if hops and limit > KEPT and len(best) >= KEPT and best[0] in relevant:
            led_to = await asyncio.to_thread(self._led_to, query, best, scores, without)
            scores |= dict.fromkeys(led_to, scores[best[KEPT - 1]])
            best, relevant = list(dict.fromkeys([*best[:KEPT], *led_to, *best[KEPT:]])), {*relevant, *led_to}
        return [Found(*passages[id], scores[id], id in relevant) for id in best[:limit]]

    def _is_enough(self, query: str, id: int) -> bool:
        """Whether the query is too long for any passage to cover, and this one has a word of it that is not common."""
        wanted = set(terms(query, common=False))
        return len(wanted) > LONG and not wanted.isdisjoint(terms(self.sources.passages[id][1].text, common=False))

    def _led_to(self, query: str, best: list[int], scores: dict[int, float], without: Collection[str]) -> list[int]:
        """The passages, other than the first few, that follow best from the first two."""

        def is_wanted(id: int) -> bool:
            return id not in best[:KEPT] and self.sources.passages[id][0].origin not in without

        shares = {id: score / scores[best[0]] for id, score in scores.items()}
        hops = [second_hop.scores(self.sources, query, lead, shares, is_wanted) for lead in best[:2]]
        found = {id: max(each.get(id, 0) for each in hops) for hop in hops for id in hop}
        return [id for id in sorted(found, key=found.__getitem__, reverse=True)[:LED_TO] if found[id] > FOLLOWS]

    async def embed_more(self, query: str) -> bool:
        """Embed another batch of passages, if the embedder can handle this query. False once there is none."""
        if self._index is None:
            await self._vector(query)
        return self._index is not None and await self._index.embed_some(self.embedder)

    def close(self) -> None:
        self._cache.close()

    async def _vector(self, query: str) -> Matrix | None:
        known = self.sources.passages and self.embedder.knows(query)
        if (vector := await self.embedder.embed([query]) if known else None) is None:
            return None
        async with self._opening:
            if self._index is None:
                index = await asyncio.to_thread(Index, self._cache, self.embedder.name, vector.shape[1])
                texts = [(id, doc.searchable(passage)) for id, (doc, passage) in enumerate(self.sources.passages)]
                await asyncio.to_thread(index.add, texts)
                self._index = index
        return vector if vector.shape[1] == self._index.width else None
