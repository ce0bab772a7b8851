"""Finding the passages that a statement is to be judged against."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache, cached_property

from teamroom.agents.claims import given, scope
from teamroom.agents.claims.redaction import Redactor
from teamroom.agents.claims.texts import Text
from teamroom.agents.retrieval.hybrid import Found
from teamroom.agents.run.run import FoundEvidence, Run
from teamroom.agents.tools import passages
from teamroom.workspace.citations import checking, figures, quotes, verifying
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.citations.statements import Statement, is_named
from teamroom.workspace.journal.events import Judged, Source
from teamroom.workspace.sources import evidence
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.sources.keywords import Keywords

SEARCHED = 5
"""The passages that a search finds for a statement."""
READ = 3
"""Of those, the most that come from what agents have read, before the rest of the sources get a turn."""
GIVEN = 2
COMPARED = 12
"""The documents that are searched for a comparison, besides those that the judge asks for."""
LEAD_UP = 200
"""Characters of a statement's context that join a search, as they may name its subject."""


class Pool:
    """Passages to choose from by keyword."""

    def __init__(self, sources: list[Source]) -> None:
        self.sources, self._index = sources, Keywords()
        self._index.add(enumerate(f"{each.title} {each.text}" for each in sources))

    def best(self, query: str, limit: int, without: Collection[str] = ()) -> list[Source]:
        hits = [self.sources[id] for id, _ in self._index.ranked(query, limit * 10, common=False)]
        return [each for each in hits if each.origin not in without][:limit]


class Finder:
    """Puts the questions for one check of a run's texts."""

    def __init__(self, run: Run, compared: list[Source] | None = None) -> None:
        self._run, self._redactor, self._known_compared = run, Redactor(run), compared
        self._seen: dict[str, Source] = {}
        """The passages of the questions so far, by digest."""
        self._given = cache(self._given_for)

    async def question(self, statement: Statement, text: Text) -> Question:
        """A statement with the passages that it cites, or else with those that are found for it.

        What cites a withdrawn passage is judged against its document's new text.
        """
        run, claim, without = self._run, statement.claim, {text.origin} - {""}
        cited = [run.state.sources[id] for id in statement.cited]
        sources = [each for each in cited if not each.withdrawn]
        if outdated := {run.editions.origin_now(each.origin) for each in cited if each.withdrawn}:
            sources += await self._found(statement, text, without | await self._all_but(outdated))
        elif not cited:
            sources = await self._found(statement, text, without | await self._all_but(await self._named(statement)))
        if cited and not run.checks:  # it may join what the person said to what its source says
            sources += self._with_figures(claim, sources, self._given(text.name).best(claim, GIVEN * 5))
        return replace(self._asked(claim, sources, statement.context), is_cited=bool(cited))

    async def widened(self, question: Question, judged: Judged, text: Text) -> Question:
        """A comparison, with the evidence for all that it compares."""
        known = self._seen | {checking.digest(each): each for each in self._beside}
        shown = [known[each] for each in judged.shown if each in known]
        quoted = verifying.basis(Question(question.claim, (*question.sources, *shown)), judged)
        if self._known_compared is not None:
            return self._asked(question.claim, [*question.sources, *quoted, *self._known_compared], question.context)
        key, kept = (question.key, *judged.compares), self._run.evidence_found
        if key not in kept or kept[key].read != len(self._read):
            kept[key] = FoundEvidence(
                await self._compared(question, judged.compares, {text.origin} - {""}), len(self._read)
            )
        return self._asked(question.claim, [*question.sources, *quoted, *kept[key].sources], question.context)

    async def _named(self, statement: Statement) -> set[str]:
        """The origins of the documents that a statement's footnotes name."""
        docs = await self._documents() if statement.notes else ()
        return {doc.origin for doc in docs for note in statement.notes if is_named(note, doc.origin, doc.about.title)}

    async def _all_but(self, wanted: set[str]) -> set[str]:
        """The origins of the other documents, if any of these is at hand, so that a search keeps to these."""
        present = {doc.origin for doc in (await self._documents() if wanted else ())}
        return present - wanted if present & wanted else set()

    async def _documents(self) -> Collection[SourceDocument]:
        return (await self._run.sources.read_all()).files.values() if self._has_documents else ()

    def _asked(self, claim: str, sources: Iterable[Source], context: str) -> Question:
        each_once = [self._redactor.of(each) for each in _distinct(map(self._stored, sources))]
        self._seen |= {checking.digest(each): each for each in each_once}
        return Question(claim, tuple(each_once), context, beside=self._beside)

    def _stored(self, source: Source) -> Source:
        """The passage with its id, if it has been given one."""
        state = self._run.state
        known = state.sources.get(state.source_ids.get(source.key, ""))
        return known if known and not known.withdrawn else source

    async def _found(self, statement: Statement, text: Text, without: set[str]) -> list[Source]:
        """The passages for a statement. They are sought again only if it has failed, and agents have read more."""
        run = self._run
        key = (statement.claim, statement.context, *statement.cited, *statement.cited_later, *sorted(without))
        if kept := run.evidence_found.get(key):
            judged = run.state.verdicts.get(self._asked(statement.claim, kept.sources, statement.context).key)
            if kept.read == len(self._read) or (judged and judged.verdict in ("supported", "no_claim")):
                return list(kept.sources)
        found = await self._sought(statement, self._given(text.name), {*without, *run.sources.rejected})
        run.evidence_found[key] = FoundEvidence(found, len(self._read))
        return list(found)

    async def _sought(self, statement: Statement, said: Pool, without: set[str]) -> list[Source]:
        run, claim = self._run, statement.claim
        if self._known_compared and statement.sentence.is_heading:  # it sums up what those say, if anything
            return Pool(self._known_compared).best(claim, READ, without) or self._known_compared[:READ]
        wider = f"{statement.context[-LEAD_UP:]} {claim}".strip()
        hits = await self._search(claim, SEARCHED, without)
        if wider != claim:  # the last is sought with the words before, which may name its subject
            kept = [each.passage for each in hits[: SEARCHED - 1]]
            more = [each for each in await self._search(wider, SEARCHED, without) if each.passage not in kept]
            hits = [*hits[: SEARCHED - 1], *more][:SEARCHED]
        if run.checks:
            return [passages.of_passage(each.doc, each.passage) for each in hits]
        later = [run.state.sources[id] for id in statement.cited_later]
        allowed = [each for each in self._read if each.origin not in without]
        read = [*self._read_pool.best(claim, READ - 1, without), *self._read_pool.best(wider, READ, without)]
        searched = [passages.of_passage(each.doc, each.passage) for each in hits if each.relevant]
        best = [*(each for each in later if self._is_current(each)), *_distinct(read)[:READ], *searched]
        found = _distinct([*best, *allowed[-SEARCHED:]])[:SEARCHED]  # a paraphrase or a translation shares no keyword
        found += said.best(claim, GIVEN)
        others = [*(each for each in allowed if each.is_computed), *allowed[-10:], *said.sources[-10:]]
        return [*found, *self._with_figures(claim, found, others)]

    async def _compared(self, question: Question, queries: list[str], without: Collection[str]) -> list[Source]:
        """The best passages for each thing that is compared, and the best of each document that bears on the claim."""
        found = []
        for query in queries[: COMPARED * 2]:
            hits = [each for each in await self._search(query, 2, without) if each.relevant]
            found += [*self._read_pool.best(query, 1, without), *(passages.of_passage(h.doc, h.passage) for h in hits)]
        hits = await self._search(" ".join(queries) or question.claim, COMPARED * 3, without)
        best = {each.doc.origin: each for each in reversed(hits) if each.relevant}
        return [*found, *(passages.of_passage(each.doc, each.passage) for each in list(best.values())[-COMPARED:])]

    async def _search(self, query: str, limit: int, without: Collection[str]) -> list[Found]:
        return await self._run.sources.search(query, limit, without) if self._has_documents else []

    def _with_figures(self, claim: str, found: list[Source], others: list[Source]) -> list[Source]:
        """Those of the other passages that have a figure of the claim which the ones found lack."""
        lacking, more = set(figures.lacking_digits(claim, Question(claim, tuple(found)).evidence)), []
        for source in sorted(others, key=lambda each: -quotes.overlap(claim, each.text)) if lacking else ():
            if lacking != (left := lacking.intersection(figures.lacking_digits(claim, source.text))):
                lacking = left
                more.append(source)
        return more

    def _is_current(self, source: Source) -> bool:
        return evidence.is_trusted(source, self._run.sources.rejected)

    @cached_property
    def _has_documents(self) -> bool:
        return bool(self._run.checks) or scope.uses_own_files(self._run)

    @cached_property
    def _read(self) -> tuple[Source, ...]:
        """The passages that agents have been shown, in the runs that this one follows up and then in this one."""
        state, followed = self._run.state, {each.id for each in self._run.earlier}
        ids = [*(id for id, each in state.sources.items() if each.run in followed or (followed and each.formerly))]
        ids += [id for found in state.retrievals for id in found]
        return tuple(filter(self._is_current, (state.sources[id] for id in dict.fromkeys(ids))))

    @cached_property
    def _read_pool(self) -> Pool:
        return Pool(list(self._read))

    @cached_property
    def _beside(self) -> tuple[Source, ...]:
        return tuple(map(self._redactor.of, self._read if self._known_compared is None else self._known_compared))

    def _given_for(self, file_name: str | None) -> Pool:
        run = self._run
        if run.checks:
            return Pool([])
        # A refresh judges the person's own sentences too, which must not vouch for themselves.
        earlier = given.earlier_text(run, file_name) if file_name and not run.refresh else []
        return Pool([*earlier, *given.passages(run)])


def _distinct(sources: Iterable[Source]) -> list[Source]:
    """Each passage once, with its id if any copy has one."""
    found: dict[tuple[str, str], Source] = {}
    for source in sources:
        if not (known := found.get((source.origin, source.text))) or not known.id:
            found[source.origin, source.text] = source
    return list(found.values())
