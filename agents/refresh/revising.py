"""Asking a model for a document's revision, and journaling what code can use of its reply."""

import math
from collections import Counter
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

import msgspec

from teamroom.agents.models.messages import Request
from teamroom.agents.refresh import briefing as briefings
from teamroom.agents.refresh import journaled
from teamroom.agents.refresh.briefing import Briefing, Unit
from teamroom.agents.refresh.charts import ChartCase
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import with_instructions
from teamroom.agents.run.structured import Fields
from teamroom.workspace.citations import checking, figures, marking, sentences
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.review import editable
from teamroom.workspace.status.wording import quoted
from teamroom.workspace.text.wording import one_line, printable

Read = Callable[[Fields], ev.Revised | None]
"""Makes a revision of a reply, or None if that cannot be read."""
Search = Callable[[list[str]], Awaitable[list[ev.Source]]]
Ask = Callable[[Job, Briefing, Search], Awaitable[list[ev.Revised]]]
"""Has a model revise a document, and returns each of its replies."""


class Unreadable(Problem):
    """The model's reply could not be used, twice."""


class _Change(msgspec.Struct):
    sentence: int
    text: str | None = None
    place: Literal["instead", "after", "paragraph_after"] | None = None
    why: str | None = None


class _Chart(msgspec.Struct):
    title: str
    bars: list[ev.Bar]


class _Reply(msgspec.Struct):
    changes: list[_Change] | None = None
    searches: list[str] | None = None
    charts: list[_Chart] | None = None


def revisions(job: Job, name: str) -> list[ev.Revised]:
    """The whole revisions of a document in this round of the run."""
    return [each for each in _journaled(job, name) if each.is_last]


async def revise(
    job: Job, ask: Ask, briefing: Briefing, search: Search, *, news: ev.Names = (), is_mending: bool = False
) -> None:
    """Have a document revised, and journal the outcome. `news` are the editions of the new sources in the briefing."""
    found = await ask(job, briefing, search)
    whole = ev.Revised(name=briefing.name, key="", round=job.round, news=news, is_last=True, is_mending=is_mending)
    whole.rewordings = [rewording for each in found for rewording in each.rewordings]
    whole.charts = {title: bars for each in found for title, bars in each.charts.items()}
    whole.remarks = tuple(remark for each in found for remark in each.remarks)
    whole.shown = tuple(each.id for each in briefing.shown(briefing.units))
    job.emit(whole)


async def part_by_part(job: Job, briefing: Briefing, search: Search) -> list[ev.Revised]:
    """For a capable model, which is shown as much of the document at once as fits."""
    parts = _parts(briefing, (await job.model()).window)
    return [await _of_part(job, briefing, units, search, with_charts=units is parts[0]) for units in parts]


async def sentence_by_sentence(job: Job, briefing: Briefing, _: Search) -> list[ev.Revised]:
    """For a small model, which has nothing looked up."""
    return [await _revision(job, briefing.name, request, read) for request, read in _for_small(briefing)]


def _journaled(job: Job, name: str) -> list[ev.Revised]:
    return [each for each in journaled.events(job, ev.Revised) if (each.name, each.round) == (name, job.round)]


async def _revision(job: Job, name: str, request: Request, read: Read) -> ev.Revised:
    """The reply to a request, from the journal if it was had before the run was cut short."""
    key = digest(ev.encode([request.system, request.turns[-1].text]))

    def keep(fields: Fields) -> None:
        tries.append(revision := read(fields))
        if revision:
            job.emit(msgspec.structs.replace(revision, name=name, key=key, round=job.round))

    tries: list[ev.Revised | None] = [each for each in _journaled(job, name) if each.key == key]
    while not (tries and tries[-1]):
        if len(tries) > 1:
            raise Unreadable("The model's reply could not be read.")
        await structured.ask(job, structured.once_more(request) if tries else request, f"revising {name}", keep)
    return tries[-1]


def _parts(briefing: Briefing, window: int) -> list[list[Unit]]:
    """Every part is read, as a change can upset any sentence. A mending keeps to the parts that failed."""
    parts = briefings.parts(briefing, window)
    return [units for units in parts if any(each.fault for each in units)] or parts


async def _of_part(job: Job, briefing: Briefing, units: list[Unit], search: Search, *, with_charts: bool) -> ev.Revised:
    """A capable model's revision of a stretch of the document. It may have passages looked up first, once."""

    async def asked(*, may_search: bool) -> ev.Revised:
        request = briefings.request(briefing, units, job.window, with_charts=with_charts, may_search=may_search)
        read = partial(_read, briefing, units, may_search=may_search)
        return await _revision(job, briefing.name, with_instructions(job, request), read)

    if not (revision := await asked(may_search=True)).searches:
        return revision
    briefing.new += await search(list(revision.searches))
    return await asked(may_search=False)


def _for_small(briefing: Briefing) -> list[tuple[Request, Read]]:
    """It rewrites only the sentences that have failed the check. It cannot tell for itself which still hold."""
    requests: list[tuple[Request, Read]] = [
        (briefings.small_request(briefing, each), partial(_read_small, briefing, each))
        for each in briefing.units
        if each.fault and briefings.small_evidence(briefing, each)
    ]
    charts = [each for each in briefing.charts if each.passages or briefing.new]
    return requests + [(briefings.small_chart_request(briefing, each), partial(_read_chart, each)) for each in charts]


def _read(briefing: Briefing, units: list[Unit], fields: Fields, *, may_search: bool) -> ev.Revised | None:
    try:
        reply = msgspec.convert(fields, _Reply, strict=False)
    except msgspec.ValidationError:
        return None
    if searches := tuple(filter(str.strip, reply.searches or [])):
        if may_search:
            return ev.Revised(name="", key="", round=0, searches=searches)
        if not reply.changes:
            return None
    elif fields.keys().isdisjoint(("changes", "charts")):
        return None
    by_number, titles = {each.number: each for each in units}, {each.chart.title for each in briefing.charts}
    if any(each.sentence not in by_number for each in reply.changes or []):
        return None
    changes = [each for each in reply.changes or [] if each.text is not None]  # only an empty text cuts a sentence
    revision = _revised(briefing, [(by_number[each.sentence], each) for each in changes])
    revision.charts = {
        each.title: _tidy(each.bars) for each in reply.charts or [] if each.title in titles and each.bars
    }
    return revision


def _read_small(briefing: Briefing, unit: Unit, fields: Fields) -> ev.Revised | None:
    """Its new sentence is taken only if all the new figures are in the passages. Code gives it its citations."""
    if not isinstance(text := fields.get("sentence"), str):
        return None
    shown, old = briefings.small_evidence(briefing, unit), unit.sentence.text
    evidence = "\n".join([checking.words_of(old), *map(checking.as_evidence, shown)])
    if not text.strip() or figures.lacking_digits(text, evidence):
        return _revised(briefing, [])
    if text.count("|") != old.count("|"):  # it would break a table's row
        return _revised(briefing, [])
    kept = [id for id in unit.sentence.ids if not (unit.case and id in unit.case.successors)]
    ids = tuple(dict.fromkeys([*kept, *(each.id for each in shown)]))
    new = marking.citing(text.strip(), ids) if unit.sentence.ids else sentences.strip_citations(text)
    why = f"from {', '.join(dict.fromkeys(each.location for each in shown))}"
    return _revised(briefing, [(unit, _Change(unit.number, new, "instead", why))])


def _read_chart(case: ChartCase, fields: Fields) -> ev.Revised | None:
    try:
        bars = msgspec.convert(fields.get("bars"), list[ev.Bar], strict=False)
    except msgspec.ValidationError:
        return None
    merged = {bar.label: bar for bar in (*case.chart.data, *_tidy(bars))}  # it may leave out what it has no news of
    return ev.Revised(name="", key="", round=0, charts={case.chart.title: list(merged.values())})


def _revised(briefing: Briefing, changes: list[tuple[Unit, _Change]]) -> ev.Revised:
    """The changes, one rewording for each sentence that they touch. The person's own sentences are never replaced."""
    by_number, remarks = dict[int, ev.Rewording](), list[str]()
    takes_citations = bool(sentences.ids_in(briefing.text)) or editable.is_word(briefing.name)
    occurrences, counts = dict[int, int](), Counter[str]()
    for unit in briefing.units:
        occurrences[unit.number] = counts[unit.sentence.text]
        counts[unit.sentence.text] += 1
    for unit, change in changes:
        text, why, place = _cleaned(change.text or ""), one_line(printable(change.why or "")), change.place or "instead"
        text = text if takes_citations else sentences.strip_citations(text)
        if place == "instead" and unit.sentence.header:  # a line break would end the table
            text = " ".join(text.split())
        if place == "instead" and text.split() == unit.sentence.text.split():
            continue
        if place == "instead" and unit.is_persons:
            if checking.words_of(text) != checking.words_of(unit.sentence.text):
                remarks.append(f"{quoted(unit.sentence.text)} may no longer hold: {why}")
            continue
        known = by_number.get(unit.number) or ev.Rewording(unit.sentence.text, occurrences[unit.number])
        lines = tuple(filter(None, map(str.strip, text.split("\n"))))
        if place == "instead":
            known = msgspec.structs.replace(known, new=text)
        elif place == "after":
            known = msgspec.structs.replace(known, after=(*known.after, *lines))
        elif text:
            known = msgspec.structs.replace(known, paragraphs=(*known.paragraphs, text))
        by_number[unit.number] = msgspec.structs.replace(
            known, why="; ".join(dict.fromkeys(filter(None, [known.why, why])))
        )
    rewordings = [by_number[number] for number in sorted(by_number)]
    return ev.Revised(name="", key="", round=0, rewordings=rewordings, remarks=tuple(remarks))


def _cleaned(text: str) -> str:
    return briefings.NUMBER.sub("", printable(text)).strip()


def _tidy(bars: list[ev.Bar]) -> list[ev.Bar]:
    finite = (each for each in bars if math.isfinite(each.value))
    return [ev.Bar(each.label, int(each.value) if float(each.value).is_integer() else each.value) for each in finite]
