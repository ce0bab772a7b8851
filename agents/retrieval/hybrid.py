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
from teamroom.workspace.sources.keywords import Hit, terms
from teamroom.workspace.text import language

CANDIDATES = 30
"""The passages taken from each of the two searches, by keyword and by meaning."""
FEW, FEW_ACROSS = 100, 1000
"""With no more passages than this to embed, all are embedded before a search, or one across languages."""
MEANING = 0.6
"""The weight of the cosine in a score. The rest goes to BM25, as a share of the best hit's."""
FARTHEST = 0.25
"""The least cosine at which a passage is a candidate by meaning alone."""
COVERAGE, NEAR, NEAR_ACROSS = 0.25, 0.45, 0.35
"""A passage is relevant if it holds `COVERAGE` of the query, or its cosine reaches `NEAR`.

With less, it shares only common words with the query. Cosines are lower across languages.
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
        self.sources, self._embedder = sources, embedder
        self._indexes: dict[Embedder, Index] = {}
        self._opening = asyncio.Lock()
        self._cache = Cache(home.cache_dir() / "vectors.db")

    def embedder(self, query: str) -> Embedder:
        """The English embedder where it will do, or where the other has failed and the query may be English."""
        english, multilingual = self._embedder, self._embedder.multilingual
        if multilingual is english:
            return english
        suits_sources = multilingual.failure or self.sources.languages <= {language.ENGLISH}
        return english if suits_sources and english.knows(query) else multilingual

    @property
    def failure(self) -> str:
        """Why some searches are by keyword alone, or ""."""
        return self._embedder.failure or self._embedder.multilingual.failure

    def embedded(self, query: str) -> float:
        """How much of the embedding for queries like this one is done. It is all done if none was begun."""
        index = self._indexes.get(self.embedder(query))
        return 1 - len(index.missing) / max(len(self.sources.passages), 1) if index else 1

    async def search(self, query: str, limit: int, without: Collection[str] = (), *, hops: bool = True) -> list[Found]:
        """The passages that best match the query, best first, from none of the origins in `without`.

        With `hops`, the first few are followed by those that they lead to.
        """
        passages = self.sources.passages
        wanted = max(limit, CANDIDATES) + sum(
            len(c.passages) for c in self.sources.files.values() if c.origin in without
        )
        rows = await asyncio.to_thread(self.sources.keywords.ranked, query, wanted)
        rows = [row for row in rows if passages[row[0]][0].origin not in without][: max(limit, CANDIDATES)]
        hits = await asyncio.to_thread(self.sources.keywords.with_coverage, query, rows)
        cosines = await self._cosines(query, hits, wanted)
        cosines = {id: cosine for id, cosine in cosines.items() if passages[id][0].origin not in without}
        scores = _joined(hits, cosines)
        best = sorted(scores, key=scores.__getitem__, reverse=True)
        covered, near = self._covered(query, hits), NEAR_ACROSS if cosines and self._is_across(query) else NEAR
        good = [id for id in best if id in covered or cosines.get(id, 0) >= near]
        relevant = {id for id in good if scores[id] >= scores[good[0]] / 2}
        if hops and limit > KEPT and len(best) >= KEPT and best[0] in relevant:
            led_to = await asyncio.to_thread(self._led_to, query, best, scores, without)
            scores |= dict.fromkeys(led_to, scores[best[KEPT - 1]])
            best, relevant = list(dict.fromkeys([*best[:KEPT], *led_to, *best[KEPT:]])), {*relevant, *led_to}
        return [Found(*passages[id], scores[id], id in relevant) for id in best[:limit]]

    def _is_across(self, query: str) -> bool:
        """Whether some of the sources are in another language than the query, so that keywords cannot find them."""
        return not all(language.may_be(query, code) for code in self.sources.languages)

    async def _cosines(self, query: str, hits: list[Hit], wanted: int) -> dict[int, float]:
        """The cosines of the nearest passages and of the hits, which are embedded on the spot."""
        embedder = await asyncio.to_thread(self.embedder, query)  # the first call loads the language model
        if (vector := await self._vector(query)) is None:
            return {}
        index, ids = self._indexes[embedder], [hit.id for hit in hits]
        await index.embed_some(embedder, ids)
        few = FEW_ACROSS if await asyncio.to_thread(self._is_across, query) else FEW
        while len(index.missing) <= few and await index.embed_some(embedder):
            pass
        return await asyncio.to_thread(index.search, vector, wanted) | index.cosines(vector, ids)

    def _covered(self, query: str, hits: list[Hit]) -> set[int]:
        """The hits that hold enough of the query. Of one too long to cover, a word that is not common is enough."""
        found, rare = {hit.id for hit in hits if hit.coverage >= COVERAGE}, set(terms(query, common=False))
        texts = {hit.id: self.sources.passages[hit.id][1].text for hit in hits if len(rare) > LONG}
        return found | {id for id, text in texts.items() if not rare.isdisjoint(terms(text, common=False))}

    def _led_to(self, query: str, best: list[int], scores: dict[int, float], without: Collection[str]) -> list[int]:
        """The passages, other than the first few, that follow best from the first two."""

        def is_wanted(id: int) -> bool:
            return id not in best[:KEPT] and self.sources.passages[id][0].origin not in without

        shares = {id: score / scores[best[0]] for id, score in scores.items()}
        hops = [second_hop.scores(self.sources, query, lead, shares, is_wanted) for lead in best[:2]]
        found = {id: max(each.get(id, 0) for each in hops) for hop in hops for id in hop}
        return [id for id in sorted(found, key=found.__getitem__, reverse=True)[:LED_TO] if found[id] > FOLLOWS]

    async def embed_more(self, query: str) -> bool:
        """Embed another batch of passages for queries like this one. False once there is none."""
        if (embedder := self.embedder(query)) not in self._indexes:
            await self._vector(query)
        return embedder in self._indexes and await self._indexes[embedder].embed_some(embedder)

    def close(self) -> None:
        self._cache.close()

    async def _vector(self, query: str) -> Matrix | None:
        embedder = self.embedder(query)
        if not self.sources.passages or (vector := await embedder.embed([query])) is None:
            return None
        async with self._opening:
            if embedder not in self._indexes:
                index = await asyncio.to_thread(Index, self._cache, embedder.name, vector.shape[1])
                texts = [(id, doc.searchable(passage)) for id, (doc, passage) in enumerate(self.sources.passages)]
                await asyncio.to_thread(index.add, texts)
                self._indexes[embedder] = index
        return vector if vector.shape[1] == self._indexes[embedder].width else None


def _joined(hits: list[Hit], cosines: dict[int, float]) -> dict[int, float]:
    """A score for each candidate. Keywords count for less where no hit has half of the query, as across languages."""
    meaning, keywords = (MEANING, 1 - MEANING) if cosines else (0, 1)
    keywords *= min(2 * max((hit.coverage for hit in hits), default=0), 1) if cosines else 1
    scores = {id: meaning * cosine for id, cosine in cosines.items() if cosine >= FARTHEST}
    return scores | {
        hit.id: meaning * max(cosines.get(hit.id, 0), 0) + keywords * hit.score / hits[0].score for hit in hits
    }
