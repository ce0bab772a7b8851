"""The passages that a document is revised from: what has taken the place of those that it cited, and what is new."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from msgspec.structs import replace

from teamroom.agents.models.messages import tokens
from teamroom.agents.refresh.computing import Computer, Failed, Gone
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.tools import passages
from teamroom.workspace.citations import checking, quotes
from teamroom.workspace.grid import grid as grids
from teamroom.workspace.grid.evidence import source_of
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal import events as ev
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.sources.inventory import File
from teamroom.workspace.sources.keywords import Keywords
from teamroom.workspace.status.documents import Document, Doubt
from teamroom.workspace.status.passages import Fate
from teamroom.workspace.text.numbers import FIGURE

WHOLE = 1500
"""Tokens of a new source that is short enough to be shown whole."""
OPENING = 400
"""Tokens of a longer one's start that are shown, as that tells what it is and often has what matters."""
NEAREST = 4
"""How many more of its passages are shown, unless a table has already drawn from it what the document is about."""
CANDIDATES = 20
MUCH_ALIKE = 0.6
SEARCHES, FOUND = 8, 3
"""The most searches that a model can ask for, and the passages that each gives."""


@dataclass
class Case:
    """A sentence in doubt, with what now stands for its sources."""

    doubt: Doubt
    successors: dict[str, list[ev.Source]] = field(default_factory=dict)
    """By the old source's id. One that is gone has none."""
    failure: str = ""
    """Why a result that it rests on could not be worked out again."""

    @property
    def passages(self) -> list[ev.Source]:
        return list({each.id: each for own in self.successors.values() for each in own}.values())


class Evidence:
    def __init__(self, job: Job, document: Document, computer: Computer) -> None:
        self._job, self._document, self._computer = job, document, computer
        self._indexes: dict[str, Keywords] = {}

    async def carry(self) -> None:
        """Journal again, under their ids, the passages and results that say what they did. Withdraw the others."""
        for fate in self._document.fates.values():
            known, new = self._job.state.sources.get(fate.source.id), fate.carried
            if new and (not known or known.withdrawn or (known.key, known.origin) != (new.key, new.origin)):
                self._job.emit(new)
            elif fate.source.is_computed and fate.changes:
                await self._computer.current(fate.source, self._document.folders)
            known = self._job.state.sources.get(fate.source.id, fate.source)
            if fate.is_outdated and known.key == fate.source.key and not known.withdrawn:
                is_gone = any(each.kind == "gone" for each in fate.changes)
                self._job.emit(replace(known, withdrawn="gone" if is_gone else "changed"))

    async def case(self, doubt: Doubt) -> Case | None:
        """None if the results that the sentence rests on have come out as they were."""
        case = Case(doubt)
        for fate in doubt.fates:
            old = fate.source
            quoted = " ".join(each.quote for each in doubt.claims if each.source == old.id)
            found = await self.successors(fate, quoted or checking.words_of(doubt.text))
            if isinstance(found, Failed):
                case.failure = found.why
            elif not (old.is_computed and not old.withdrawn and [each.id for each in found] == [old.id]):
                case.successors[old.id] = found
        return case if case.successors or case.failure or not doubt.fates else None

    async def successors(self, fate: Fate, taken: str) -> list[ev.Source] | Failed:
        """What now stands for a source. `taken` is what was quoted of it."""
        old, folders = fate.source, self._document.folders
        if old.is_computed:
            result = await self._computer.current(old, folders)
            return [] if isinstance(result, Gone) else result if isinstance(result, Failed) else [result]
        file = fate.changes[0].file if fate.changes else folders.files.get(old.origin)
        if not (doc := file and await self._read(file)):
            return []
        asked = {(each.file_name, each.column) for each in self._cells_that_had(old)}
        if cells := [each for each in self._cells_of(doc) if (each.file_name, each.column) in asked]:
            return self._of_cells(cells)
        return [self._stored(passages.of_passage(doc, doc.passages[self._most_alike(doc, old, taken)[1]]))]

    async def of_new(self, file: File, claims: list[ev.Claim]) -> list[ev.Source]:
        """A new source's opening, and the passages that are most like those that the document rests on.

        It may have come in place of a source that is gone, so any that is much like one of that is shown.
        """
        if not (doc := await self._read(file)):
            return []
        fates, votes, heirs = self._document.fates, Counter[int](), set[int]()
        for id, taken in dict.fromkeys((c.source, c.quote or checking.words_of(c.text)) for c in claims):
            if fate := fates.get(id or ""):
                likeness, at = self._most_alike(doc, fate.source, taken)
                votes[at] += round(likeness * 100)
                if likeness >= MUCH_ALIKE and any(each.kind == "gone" for each in fate.changes):
                    heirs.add(at)
        sizes = list(accumulate(tokens(each.text) for each in doc.passages))
        cells = self._cells_of(doc) if sizes[-1] > WHOLE else []  # a short one is shown whole
        opening = [at for at, size in enumerate(sizes) if sizes[-1] <= WHOLE or size <= OPENING or at == 0]
        nearest = [at for at, _ in votes.most_common() if at not in opening][: max(NEAREST - len(heirs), 1)]
        chosen = sorted({0, *heirs} if cells else {*opening, *heirs, *nearest})
        return [*(self._stored(passages.of_passage(doc, doc.passages[at])) for at in chosen), *self._of_cells(cells)]

    async def search(self, queries: list[str]) -> list[ev.Source]:
        """Passages that a model has asked for, from the document's own sources."""
        store = self._job.run.sources
        cited = {origin for each in self._document.fates.values() for origin in each.source.origins}
        others = set(map(store.origin, store.own)) - cited - self._document.folders.files.keys()
        without = {store.origin(self._document.name), *others}
        hits = [hit for query in queries[:SEARCHES] for hit in await store.search(query, FOUND, without)]
        return [self._stored(passages.of_passage(each.doc, each.passage)) for each in hits]

    async def _read(self, file: File) -> SourceDocument | None:
        edition = await asyncio.to_thread(self._document.folders.read, file)
        if isinstance(edition, str):
            return None
        self._job.run.sources.expose(file.name)
        return edition.doc

    def _most_alike(self, doc: SourceDocument, old: ev.Source, taken: str) -> tuple[float, int]:
        """How like an old passage a document's nearest one is, from 0 to 1, and its position.

        Figures are left out, as they are what is likely to differ.
        """
        taken, whole = FIGURE.sub("", taken), FIGURE.sub("", old.text)
        ranked = [at for query in (taken, whole) for at, _ in self._index(doc).ranked(query, CANDIDATES, common=False)]

        def likeness(at: int) -> float:
            text = FIGURE.sub("", doc.passages[at].text)
            return (quotes.overlap(taken, text) + min(quotes.overlap(whole, text), quotes.overlap(text, whole))) / 2

        best = max(ranked, key=likeness, default=0)
        return likeness(best), best

    def _index(self, doc: SourceDocument) -> Keywords:
        if doc.origin not in self._indexes:
            self._indexes[doc.origin] = Keywords()
            self._indexes[doc.origin].add(enumerate(each.text for each in doc.passages))
        return self._indexes[doc.origin]

    def _stored(self, source: ev.Source) -> ev.Source:
        return passages.store(tool_calls.context_of(self._job), source)

    def _of_cells(self, cells: list[ev.Cell]) -> list[ev.Source]:
        return list({each.id: each for each in map(self._stored, map(source_of, cells))}.values())

    def _cells_of(self, doc: SourceDocument) -> list[ev.Cell]:
        """The cells that were read from this edition of a document, in the tables that the text draws on."""
        cells = (cell for grid in self._grids for row in grid.rows_of(doc.name) for cell in row.cells)
        return [each for each in cells if each and each.passage and each.edition == doc.edition and not each.by_person]

    def _cells_that_had(self, source: ev.Source) -> list[ev.Cell]:
        where = "type = 'cell' AND json_extract(body, '$.passage') = ?"
        found = self._job.run.services.journal.select(where, source.text) if self._grids else []
        return [each for each in found if isinstance(each, ev.Cell)]

    @cached_property
    def _grids(self) -> list[Grid]:
        journal, store = self._job.run.services.journal, self._job.run.sources
        sources = [each.source for each in self._document.fates.values()]
        origins = {self._job.run.editions.origin_now(origin) for each in sources for origin in each.origins}
        texts = {each.text for each in sources}
        every = (Grid.load(journal, name) for name in grids.names(journal) if journal.folder.has(name))
        sql = (
            "SELECT json_extract(body, '$.file_name'), json_extract(body, '$.passage') FROM events WHERE type = 'cell'"
        )
        quoted = {name for name, passage in journal.query(sql) if passage in texts}
        return [each for each in every if each.file_name in quoted or store.origin(each.file_name) in origins]
