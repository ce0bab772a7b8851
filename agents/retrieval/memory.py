"""An engine's view of its workspace's memories, kept up with the journal. Nothing is loaded until it is needed."""

import asyncio
import re
from collections.abc import Collection, Iterable
from itertools import takewhile

from teamroom.agents.models.embedding import Embedder
from teamroom.agents.retrieval.index import Index
from teamroom.workspace.citations import sentences
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.settings.cache import Cache
from teamroom.workspace.sources import memories
from teamroom.workspace.sources.keywords import Keywords
from teamroom.workspace.text import counting
from teamroom.workspace.text.wording import shorten

LONGEST_MEMORY = 2000
WAITED_FOR = 4
"""Batches that a recall embeds itself. Any more are left to the background, and meanwhile found by keyword."""


class Memory:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._all: dict[int, ev.Remembered] | None = None
        self._texts: set[int] = set()
        self._keywords, self._keywords_until = Keywords(), 0
        self._index: Index | None = None
        self._index_until = 0
        self._cache: Cache | None = None
        self._catching_up: asyncio.Task[None] | None = None
        self._one_at_a_time = asyncio.Lock()
        self._stale = False
        journal.listeners.append(self._on_event)

    def new(
        self, text: str, kind: ev.MemoryKind, known: dict[str, ev.Source], sources: Iterable[str] = ()
    ) -> ev.Remembered | None:
        """The event that would store a text as a memory, or None if it is already remembered.

        A source id means nothing in a later run, so each citation is replaced by the source's location.
        """
        cited = [known[id] for id in sentences.ids_in(text) or sources if id in known]
        origins = tuple(dict.fromkeys(origin for each in cited for origin in each.origins))
        text = re.sub(r"(?m)^\[S\d+\] |</?data>", "", text)
        text = re.sub(r"\[(S\d+)\]", lambda id: f"({known[id[1]].location})" if id[1] in known else "", text)
        text = shorten(text.strip(), LONGEST_MEMORY)
        self._memories()
        return None if _fingerprint(text) in self._texts else ev.Remembered(text=text, kind=kind, origins=origins)

    def since(self, seq: int) -> list[ev.Remembered]:
        return list(takewhile(lambda memory: memory.seq >= seq, reversed(self._memories().values())))[::-1]

    async def recall(
        self, queries: list[str], embedder: Embedder, limit: int, threshold: float, without: Collection[int] = ()
    ) -> list[ev.Remembered]:
        """The memories that match any of the queries with a score of at least `threshold`, best first.

        A score runs from 0 to 1: a cosine, or by keyword the share of the query that is matched.
        """
        queries = list(filter(str.strip, queries))
        if len(self._memories()) <= len(without) or not queries:
            return []
        async with self._one_at_a_time:
            if self._stale:
                self._keywords, self._keywords_until, self._index, self._stale = Keywords(), 0, None, False
            wanted = limit * 2 + len(without)
            known = await asyncio.to_thread(list, filter(embedder.knows, queries))
            scores, whole = await self._by_meaning(known, embedder, wanted)
            for query in [query for query in queries if not (whole and query in known)]:
                for id, score in (await self._by_keyword(query, wanted)).items():
                    scores[id] = max(score, scores.get(id, 0))
        ranked = sorted(scores, key=lambda id: (-scores[id], -id))
        found = (self._memories().get(id) for id in ranked if scores[id] >= threshold and id not in without)
        return _distinct(list(filter(None, found)))[:limit]

    async def close(self) -> None:
        if self._catching_up:
            self._catching_up.cancel()
            await asyncio.wait([self._catching_up])
        if self._cache:
            self._cache.close()

    def _memories(self) -> dict[int, ev.Remembered]:
        if self._all is None:
            self._all = {memory.seq: memory for memory in memories.read(self._journal)}
            self._texts = {_fingerprint(memory.text) for memory in self._all.values()}
        return self._all

    def _on_event(self, event: ev.Event) -> None:
        if isinstance(event, ev.Remembered) and self._all is not None:
            self._all[event.seq] = event
            self._texts.add(_fingerprint(event.text))
        elif _may_remove_some(event):
            self._all, self._stale = None, True

    async def _by_keyword(self, query: str, limit: int) -> dict[int, float]:
        if new := self.since(self._keywords_until + 1):
            self._keywords_until = new[-1].seq
            await asyncio.to_thread(self._keywords.add, [(memory.seq, memory.text) for memory in new])
        hits = await asyncio.to_thread(self._keywords.search, query, limit, common=False)
        return {hit.id: hit.coverage for hit in hits}

    async def _by_meaning(self, queries: list[str], embedder: Embedder, limit: int) -> tuple[dict[int, float], bool]:
        """The cosine of each near memory by seq, and whether every memory was searched."""
        if not queries or (vectors := await embedder.embed(queries)) is None:
            return {}, False
        self._cache = self._cache or Cache(self._journal.folder.state / "vectors.db")
        index = self._index
        if index is None or (index.model, index.width) != (embedder.name, vectors.shape[1]):
            index = self._index = await asyncio.to_thread(Index, self._cache, embedder.name, vectors.shape[1])
            self._index_until = 0
        if new := self.since(self._index_until + 1):
            self._index_until = new[-1].seq
            await asyncio.to_thread(index.add, [(memory.seq, memory.text) for memory in new])
        for _ in range(WAITED_FOR):
            if not await index.embed_some(embedder):
                break
        if index.missing and not (self._catching_up and not self._catching_up.done()):
            self._catching_up = asyncio.create_task(self._catch_up(index, embedder))
        whole = not index.missing
        return await asyncio.to_thread(index.search, vectors, limit), whole

    async def _catch_up(self, index: Index, embedder: Embedder) -> None:
        while index is self._index and await index.embed_some(embedder):
            pass


def _may_remove_some(event: ev.Event) -> bool:
    match event:
        case ev.Forgot() | ev.Rejected() | ev.RunStarted(rewound=True) | ev.Source(withdrawn="changed"):
            return True
    return False


def _fingerprint(text: str) -> int:
    return hash(" ".join(text.casefold().split()).rstrip(".!。"))


def _distinct(found: list[ev.Remembered]) -> list[ev.Remembered]:
    """The memories without any that a better-ranked one contains word for word."""
    kept: dict[str, ev.Remembered] = {}
    for memory in found:
        words = f" {' '.join(counting.words(memory.text))} "
        if not any(words in other for other in kept):
            kept[words] = memory
    return list(kept.values())
