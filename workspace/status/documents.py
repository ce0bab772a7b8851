"""Which sentences of a document rest on what is no longer there, and which sources are new to it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from teamroom.workspace.citations import checking, sentences
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.review import editable
from teamroom.workspace.sources.inventory import File
from teamroom.workspace.status import history, passages, results
from teamroom.workspace.status import sentences as in_file
from teamroom.workspace.status.drawings import Drawing
from teamroom.workspace.status.folders import Baseline, Folders
from teamroom.workspace.status.passages import Fate
from teamroom.workspace.status.records import Item, Records
from teamroom.workspace.status.results import TypedChart
from teamroom.workspace.status.sentences import Standing


class Doubt(NamedTuple):
    """A sentence that may no longer hold."""

    text: str
    claims: list[ev.Claim]
    fates: list[Fate]
    """What has become of those of its sources that put it in doubt."""
    key: str
    """What identifies it, and its sources as they are now."""

    @property
    def fault(self) -> ev.Claim | None:
        """The first of its claims that was not borne out."""
        return next((each for each in self.claims if each.verdict != "supported"), None)


@dataclass
class Document(Item):
    is_a_file: bool = True
    """False if it is only a chart whose values a model gave."""
    doubts: list[Doubt] = field(default_factory=list)
    left: list[Doubt] = field(default_factory=list)
    """The sentences that a refresh has left in doubt. It takes them up again only once their sources change."""
    news: list[File] = field(default_factory=list)
    """The new sources, and if it compares documents, the changed ones that it does not cite."""
    fates: dict[str, Fate] = field(default_factory=dict)
    """What has become of each of its sources, by id."""
    charts: list[TypedChart] = field(default_factory=list)
    stale_charts: list[str] = field(default_factory=list)
    """The titles of those of them whose values rest on what has changed."""
    unread: ev.Names = ()
    """The origins of the sources that could not be read when they were new to it."""
    weighed_at: int = 0
    """The seq by which the sources that it has been weighed against had been listed."""
    is_unfinished: bool = False
    """Whether a refresh has changed it, and was cut short before that was checked."""

    @property
    def is_stale(self) -> bool:
        return bool(self.doubts or self.news or self.stale_charts or self.is_unfinished)

    @property
    def causes(self) -> set[str]:
        fates = [fate for each in (*self.doubts, *self.for_the_person) for fate in each.fates]
        fates += [fate for each in self.charts for fate in each.fates if fate.is_outdated]
        return {each.origin for fate in fates for each in fate.changes} | {each.origin for each in self.news}

    @property
    def for_the_person(self) -> list[Doubt]:
        return [each for each in self.left if each.fault and not each.fault.dismissed]

    @property
    def needs_model(self) -> bool:
        return self.is_stale


def of_file(records: Records, name: str, content: bytes | None = None) -> Document | None:
    """None if the file has no claim that rests on a source's file, or cannot be read. `content` stands for its own."""
    reports = history.reports(records.files, name)
    try:
        file = Unmarked(editable.decode(content or records.files.peek(name) or b"", name))
    except StorageError:
        raise
    except Problem:
        return None
    standing, last = in_file.standing(records.files, name, file, reports), _last_refresh(records, name)
    made_by, since = _origins(records, name, standing, reports, last)
    if not since:
        return None
    document = Document(name, made_by, records.folders(root for root in since if root))
    reported = max(each.seq for each in reports if not each.restated)
    versions, document.unread = records.files.versions, last.unread if last else ()
    written = [each for each in versions.of(name) if each.author not in (ev.PERSON, ev.CHECKER)]
    document.is_unfinished = any(
        each.is_by_agent and records.is_refresh(versions.run_of(each)) and not (last and last.seq > each.seq)
        for each in written[-1:]
    )
    document.weighed_at = min(each.seq for each in since.values())
    recent = [each for each in reports if not last or each.run == last.run or each.seq > last.seq]
    vouched_for = {checking.words_of(claim.text) for each in recent for claim in each.claims}
    for each in standing:
        is_put_back = bool(each.claims) and checking.words_of(each.text) not in vouched_for
        _add_sentence(records, document, each, reported, last.left if last else (), is_put_back=is_put_back)
    origins = (each.source.origin for each in document.fates.values())
    if not (document.is_unfinished or any(origin and "://" not in origin for origin in origins)):
        return None
    _add_news(records, document, since, compares=any(c.is_comparison for each in standing for c in each.claims))
    return document


def of_chart(records: Records, drawing: Drawing) -> Document:
    """A chart that belongs to no file."""
    chart = drawing.latest
    document = Document(chart.title, [chart.run], records.folders(records.roots_of(chart.run)), is_a_file=False)
    add_chart(records, document, drawing)
    return document


def add_chart(records: Records, document: Document, drawing: Drawing) -> None:
    """Give a document a chart whose values a model gave, so that the two are revised together."""
    document.charts.append(typed := results.typed_chart(records, drawing, document.folders))
    awaited = records.awaited(
        origin for each in typed.fates if each.source.is_computed for origin in each.source.origins
    )
    document.changes += [change for each in typed.fates for change in each.changes]
    document.waits_for |= {each.name for each in awaited}
    if any(each.is_outdated for each in typed.fates) or any(each.is_stale for each in awaited):
        document.stale_charts.append(drawing.latest.title)


def key_of(text: str, sources: list[ev.Source], folders: Folders) -> str:
    """What identifies a sentence, and the files of its sources as they are now."""

    def edition_now(file: ev.Joined) -> str:
        change = folders.change_of(file.origin, file.edition)
        return file.edition if not change else folders.edition(change.file) if change.file else ""

    files = {file for each in sources for file in results.files_of(each) if file.origin and "://" not in file.origin}
    return digest(ev.encode([checking.words_of(text), sorted(set(map(edition_now, files)))]))[:16]


def ids_of(text: str, claims: list[ev.Claim]) -> list[str]:
    """The ids that a sentence cites, and those that it was found to rest on."""
    return list(dict.fromkeys([*sentences.ids_in(text), *(each.source for each in claims if each.source)]))


def _add_sentence(
    records: Records, document: Document, sentence: Standing, reported: int, left: ev.Names, *, is_put_back: bool
) -> None:
    """A sentence `is_put_back` if its verdict is from before the last refresh, which ended without it."""
    sources = [source for id in ids_of(sentence.text, sentence.claims) if (source := records.source(id, reported))]
    fates = [records.fate(each, document.folders) for each in sources if not records.rejected.keys() & each.origins]
    document.fates |= {each.source.id: each for each in fates}
    document.changes += [change for each in fates for change in each.changes]
    awaited = records.awaited(origin for each in fates if each.source.is_computed for origin in each.source.origins)
    document.waits_for |= {each.name for each in awaited}
    document.is_misplaced |= bool(awaited) or any(each.is_misplaced and not each.source.withdrawn for each in fates)
    # Whoever dismissed a flag knew of the passages that had been withdrawn by then, and of no later change.
    dismissed = records.dismissals.get(checking.words_of(sentence.text), 0)
    unheeded = [each for each in fates if not (each.source.withdrawn and each.source.seq < dismissed)]
    doubted = [each for each in unheeded if _puts_in_doubt(records, each, sentence.claims)]
    doubt = Doubt(sentence.text, sentence.claims, doubted, key_of(sentence.text, sources, document.folders))
    if doubt.key in left:
        document.left.append(doubt)
    elif doubted or (is_put_back and sources and not dismissed):
        document.doubts.append(doubt)


def _puts_in_doubt(records: Records, fate: Fate, claims: list[ev.Claim]) -> bool:
    source, carried = fate.source, fate.carried
    if "://" in source.origin:
        return False
    if source.is_computed and any(each.is_stale for each in records.awaited(source.origins)):
        return True
    own = [each for each in claims if each.source == source.id]
    has_lost_its_verdict = bool(source.withdrawn) and not any(each.verdict == "supported" for each in own)
    has_lost_a_neighbour = carried and not all(passages.still_bears_out(each, source, carried) for each in own)
    return fate.is_outdated or has_lost_its_verdict or bool(has_lost_a_neighbour)


def _add_news(records: Records, document: Document, since: dict[str, Baseline], *, compares: bool) -> None:
    fates = document.fates.values()
    cited = {records.editions.origin_now(origin) for each in fates for origin in each.source.origins}
    cited |= {change.file.origin for each in fates for change in each.changes if change.file}
    passed_over = {*cited, *records.rejected, *records.by_agents}
    for change in document.folders.since(since):
        if change.origin in passed_over or (
            change.kind == "unreachable" and change not in document.folders.unreachable
        ):
            continue
        document.changes.append(change)
        may_bear_on_it = compares or change.origin in document.unread
        if change.file and (change.kind == "new" or (change.kind == "changed" and may_bear_on_it)):
            document.news.append(change.file)


def _last_refresh(records: Records, name: str) -> ev.Refreshed | None:
    where = "type = 'refreshed' AND json_extract(body, '$.file_name') = ?"
    found = [event for each in history.names_of(records.files, name) for event in records.journal.select(where, each)]
    standing = [each for each in found if isinstance(each, ev.Refreshed) and not runs.is_undone(records.runs, each)]
    return standing[-1] if standing else None


def _origins(
    records: Records, name: str, standing: list[Standing], reports: list[ev.Citations], last: ev.Refreshed | None
) -> tuple[list[str], dict[str, Baseline]]:
    """The runs that wrote what stands in a file, and a baseline for each of their sources' paths, or else for ""."""
    unplaced = {checking.words_of(each.text) for each in standing}
    made_by, since = list[str](), dict[str, Baseline]()
    is_all_reworded = not any(each.claims for each in standing)
    cited = {id for each in standing for id in sentences.ids_in(each.text)} if is_all_reworded else set()
    for report in reports:
        words = {checking.words_of(claim.text) for claim in report.claims}
        is_in_the_file = not unplaced.isdisjoint(words) or any(claim.source in cited for claim in report.claims)
        if is_in_the_file and report.run in records.runs:
            made_by.append(report.run)
            if not last or report.seq > last.seq:
                started = records.runs[report.run].started
                baseline = Baseline(report.seq, started.time, began=started.seq)
                since = dict.fromkeys(records.roots_of(report.run) or [""], baseline) | since
        unplaced -= words
    if last and any(each.seq < last.seq for each in reports if each.run in made_by):
        since |= dict.fromkeys(last.sources or [""], Baseline(last.seen, last.time))
        made_by = sorted({*made_by, last.run}, key=lambda run: records.runs[run].started.seq)
    return list(dict.fromkeys(made_by)), since
