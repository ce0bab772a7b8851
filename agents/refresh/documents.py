"""Refreshing one document: have it revised, make the changes, judge them, and mend once what fails."""

import asyncio

from teamroom.agents.models.messages import tokens
from teamroom.agents.refresh import approaches, charts, editing, journaled, note, rechecking, revising
from teamroom.agents.refresh.briefing import Briefing, Unit
from teamroom.agents.refresh.charts import ChartCase
from teamroom.agents.refresh.computing import Computer
from teamroom.agents.refresh.evidence import Case, Evidence
from teamroom.agents.refresh.rechecking import Recheck
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import ready_model
from teamroom.workspace.citations import checking, marking
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.review import editable
from teamroom.workspace.sources.inventory import File
from teamroom.workspace.status import documents, history
from teamroom.workspace.status import sentences as in_file
from teamroom.workspace.status.documents import Document

MAX_CHECKS = 3
"""How often a file is judged, if the person keeps changing it meanwhile."""


async def bring_up_to_date(job: Job, document: Document, computer: Computer, seen: int) -> list[str]:
    """Return what went wrong, if anything. `seen` is the seq by which the run had listed its sources."""
    done = (each for each in journaled.events(job, ev.Refreshed) if each.seq > job.log.first_seq)
    if any(each.file_name == document.name for each in done):
        return []
    try:
        return await _DocumentRefresh(job, document, computer).perform(seen)
    except revising.Unreadable as problem:
        return [f"{document.name} is still out of date. {problem}"]


class _DocumentRefresh:
    def __init__(self, job: Job, document: Document, computer: Computer) -> None:
        self._job, self._document, self._name = job, document, document.name
        assert job.run.refresh
        self._order = job.run.refresh
        self._evidence = Evidence(job, document, computer)
        self._cases: list[Case] = []
        self._charts: list[ChartCase] = []
        self._unread: list[File] = []
        self._faults: dict[int, list[str]] = {}
        """What could not be made of each revision, by its seq."""

    @property
    def _revisions(self) -> list[ev.Revised]:
        return revising.revisions(self._job, self._name)

    async def perform(self, seen: int) -> list[str]:
        job, document = self._job, self._document
        await self._evidence.carry()
        doubts = [*document.doubts, *(document.for_the_person if job.round > 1 else ())]
        self._cases = [case for each in doubts if (case := await self._evidence.case(each))]
        self._charts = [await charts.case(self._evidence, each) for each in document.charts]
        if not self._order.needs_model and (self._cases or document.news or self._has_stale_charts):
            return []  # it has turned out to need a model, and is left for the next run
        await self._edit()
        await self._revise()
        result = await self._judge() if document.is_a_file else None
        faults = [line for lines in self._faults.values() for line in lines]
        if result and result.was_cut_short:
            return [*faults, f"{self._name} is still out of date, as it could not be checked. Refresh it again."]
        faults += {
            f"In {self._name}, a result could not be worked out again. {c.failure}" for c in self._cases if c.failure
        }
        if result and result.hash != digest(job.run.files.peek(self._name)):
            return [*faults, f"{self._name} kept changing, so its new sentences are not checked. Refresh it again."]
        claims = rechecking.save(job, result) if result else []
        borne_out = "\n".join(checking.words_of(each.text) for each in claims if each.verdict == "supported")
        with job.transaction():
            for chart in self._charts if self._revisions or document.stale_charts else ():
                faults += charts.draw(job, chart, self._revisions, borne_out)
            if result:
                self._finish(result, document.weighed_at if self._was_overtaken else seen)
        return faults

    @property
    def _has_stale_charts(self) -> bool:
        return any(each.lost for each in self._charts)

    @property
    def _was_overtaken(self) -> bool:
        """Whether a change failed as the person edited the file meanwhile, so that its new sources are still due."""
        failed = [seq for seq, lines in self._faults.items() if lines]
        theirs = [each.seq for each in self._job.run.files.versions.of(self._name) if each.author == ev.PERSON]
        return bool(failed and theirs and theirs[-1] > failed[0])

    async def _revise(self) -> None:
        """The first revision is for all that is in doubt. New sources that do not fit it get further ones."""
        weighed = {edition for each in self._revisions for edition in each.news}
        waiting = [each for each in self._document.news if self._document.folders.edition(each) not in weighed]
        has_doubts = self._has_stale_charts or any(each.successors and not each.failure for each in self._cases)
        if has_doubts and not self._revisions:
            await self._revise_once(self._cases, [] if (await approaches.of(self._job)).judges_first else waiting)
        while waiting:
            await self._revise_once([], waiting)

    async def _revise_once(self, cases: list[Case], waiting: list[File]) -> None:
        """Take as many new sources from `waiting` as fit."""
        briefing, news = await self._briefing(self._order.why, cases), list[str]()
        is_first = not self._revisions
        briefing.charts = [
            each._replace(chart=each.after(self._revisions), passages=each.passages if is_first else [])
            for each in self._charts
        ]
        while waiting and not (briefing.new and await self._is_full(briefing)):
            briefing.new += (found := await self._evidence.of_new(file := waiting.pop(0), self._claims_to_match()))
            self._unread += [] if found else [file]
            news.append(self._document.folders.edition(file))
        has_doubts = briefing.loose or any(each.is_in_doubt and not each.is_persons for each in briefing.units)
        if briefing.new or has_doubts or (is_first and self._has_stale_charts):
            await self._have_revised(briefing, news=tuple(news))

    async def _have_revised(self, briefing: Briefing, *, news: ev.Names = (), is_mending: bool = False) -> None:
        ask = (await approaches.of(self._job)).ask
        await revising.revise(self._job, ask, briefing, self._evidence.search, news=news, is_mending=is_mending)
        await self._edit()

    async def _judge(self) -> Recheck:
        result = await self._rechecked()
        flagged = {
            each.statement.sentence.text: each.claims
            for each in result.judged
            if any(c.is_flagged for c in each.claims)
        }
        if flagged and not any(each.is_mending for each in self._revisions):
            cases = self._cases if (await approaches.of(self._job)).judges_first else []  # or else it has seen them
            why = "The changes that you made have been checked, and some failed."
            briefing = await self._briefing(why, cases, flagged)
            ids = [
                *(id for each in self._revisions for id in each.shown),
                *(c.source for own in flagged.values() for c in own),
            ]
            known = self._job.state.sources
            briefing.new = [known[id] for id in dict.fromkeys(ids) if id in known and not known[id].withdrawn]
            if any(each.fault for each in briefing.units):
                await self._have_revised(briefing, is_mending=True)
                result = await self._rechecked()
        return result

    async def _rechecked(self) -> Recheck:
        for _ in range(MAX_CHECKS):
            result = await rechecking.recheck(self._job, self._name, self._cases, self._revisions)
            if result.was_cut_short and self._job.run.limit_reached():
                await ready_model(self._job)  # which halts the run, unless the limit is raised
            elif result.hash == digest(self._job.run.files.peek(self._name)):
                break
        return result

    async def _edit(self) -> None:
        for revision in (each for each in self._revisions if each.seq not in self._faults):
            self._faults[revision.seq] = await editing.make(self._job, revision)

    async def _briefing(
        self, why: str, cases: list[Case], flagged: dict[str, list[ev.Claim]] | None = None
    ) -> Briefing:
        if not self._document.is_a_file:
            return Briefing(self._name, "", [], why)
        files, name = self._job.run.files, self._name
        content = files.observe(name, self._job.emit) or b""
        file = Unmarked(await asyncio.to_thread(editable.decode, content, name))
        theirs, by_text = in_file.the_persons(files, name, content), {each.doubt.text: each for each in cases}
        standing = in_file.standing(files, name, file, history.reports(files, name))
        claims, units = {each.text: each.claims for each in standing}, list[Unit]()
        for number, sentence in enumerate(in_file.units(name, file.text), 1):
            is_persons, text = checking.words_of(sentence.text) in theirs, sentence.text
            reasons = [each.reason for each in (flagged or {}).get(text, []) if each.is_flagged and not is_persons]
            fault = f"failed the check: {reasons[0]}" if reasons else ""
            units.append(Unit(number, sentence, claims.get(text, []), is_persons, by_text.get(text), fault))
        loose = [] if marking.can_mark(name) else [each for each in cases if not each.failure]
        return Briefing(name, file.text, units, why, loose=loose)

    def _claims_to_match(self) -> list[ev.Claim]:
        reports = history.reports(self._job.run.files, self._name)
        return reports[-1].claims if reports else []

    async def _is_full(self, briefing: Briefing) -> bool:
        room = (await approaches.of(self._job)).room_for_news(self._job.window)
        return sum(tokens(each.text) for each in briefing.new) >= room

    def _left(self, result: Recheck) -> ev.Names:
        """The keys of the sentences that failed, and of those that still rest on what is withdrawn."""
        known, document, keys = self._job.state.sources, self._document, []
        for finding in result.judged:
            sentence, claims = finding.statement.sentence, finding.claims
            cited = " ".join(f"[{id}]" for id in finding.citation) or sentence.text
            sources = [known[id] for id in documents.ids_of(cited, claims) if id in known]
            if any(each.is_flagged for each in claims) or any(each.withdrawn for each in sources):
                keys.append(documents.key_of(sentence.text, sources, document.folders))
            elif not claims:  # it has turned out to state no fact
                keys += [each.doubt.key for each in self._cases if each.doubt.text == sentence.text]
        keys += [each.doubt.key for each in self._cases if each.failure]
        judged = {each.statement.sentence.text for each in result.judged}
        return (*keys, *(each.key for each in document.left if each.text not in judged))

    def _finish(self, result: Recheck, seen: int) -> None:
        job, read = self._job, {each.origin for each in self._document.news}
        unread = (*(each for each in self._document.unread if each not in read), *(f.origin for f in self._unread))
        said = note.of_document(job, self._name, self._revisions, result, [each.name for each in self._unread])
        done = ev.Refreshed(file_name=self._name, sources=tuple(job.run.options.sources), seen=seen, note=said)
        done.left, done.unread = self._left(result), unread
        job.emit(done)
