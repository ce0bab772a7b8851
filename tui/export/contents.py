"""What an export holds, gathered from the journal."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from msgspec.structs import replace

from teamroom.tui import describe
from teamroom.tui.export import figures, owed, tables
from teamroom.tui.export.bibliography import Style
from teamroom.tui.export.redaction import Redaction
from teamroom.workspace import documents
from teamroom.workspace.citations import frequencies, marking, plain, sentences
from teamroom.workspace.citations.syntax import ALL_MARKS, MARKS
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import Version
from teamroom.workspace.grid import lookup
from teamroom.workspace.grid.grid import ENDINGS
from teamroom.workspace.grid.saving import is_workbook
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import LAST, Journal
from teamroom.workspace.review import verdicts
from teamroom.workspace.review.references import References
from teamroom.workspace.sources import evidence
from teamroom.workspace.status import drawings
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import printable

MARKDOWN = ("", *documents.MARKDOWN, *documents.OFFICE, ".pdf")


@dataclass
class Text:
    file_name: str | None
    """None for the answer."""
    text: str
    is_table: bool = False
    """Whether the text is a table's file, set out in Markdown."""

    @property
    def is_markdown(self) -> bool:
        return self.is_table or PurePath(self.file_name or "").suffix.lower() in MARKDOWN

    @property
    def is_prose(self) -> bool:
        return self.is_markdown or marking.can_mark(self.file_name or "")


@dataclass
class Said:
    time: str
    sender: str
    to: str
    text: str


@dataclass
class Contents:
    run: str
    goal: str
    status: str
    answer: str
    documents: list[Text] = field(default_factory=list)
    charts: list[ev.Chart] = field(default_factory=list)
    sources: list[ev.Source] = field(default_factory=list)
    """The sources that are cited, in the order of their first citation. The text of each is what was quoted of it."""
    notes: list[str] = field(default_factory=list)
    """The notes on the results that the documents rest on, where no reference gives them."""
    citations: list[ev.Citations] = field(default_factory=list)
    transcript: list[Said] = field(default_factory=list)
    style: Style | None = None
    """How citations are to read. With none, Markdown and JSON keep the sources' ids."""
    paper: str | None = None
    """The name of a size of paper. With none it is the template's, or else the usual one."""
    template: Path | None = None
    """A Word file whose look a Word export takes."""
    left_out: list[str] = field(default_factory=list)
    """The other files that the run wrote in. They are named to the person, and not in the export."""
    not_text: list[str] = field(default_factory=list)
    """The files that it wrote which are neither text nor a table, such as pictures. They too are only named."""


def gather(journal: Journal, id: str | None, *, transcript: bool, file_name: str | None = None) -> Contents:
    """A run's documents, or else its answer. With a `file_name` it is that file alone, as it now is."""
    if file_name and not runs.summaries(journal):
        return Contents("", "", "", "", [_as_it_is(journal, file_name, {})])
    run = runs.find(journal, id)
    if id is None and run.started.checks:  # it is the work that is wanted, and not the check of it
        run = next((each for each in reversed(runs.earlier(journal, run.started)) if not each.started.checks), run)
    events, redaction = journal.history(run.id), Redaction(journal)
    answer = printable(run.finished.answer) if run.finished else ""
    found = Contents(run.id, redaction.of(run.started.goal), run.status(None), redaction.of(answer))
    known = evidence.inherited(journal, run.started) | {each.id: each for each in events if isinstance(each, ev.Source)}
    own, given = set(known), References(journal)
    if file_name:
        found.documents = [_as_it_is(journal, file_name, known)]
    elif run.started.refresh and not transcript:
        _add(found, {name: _if_text(journal, name, known) for name in owed.refreshed(journal, run)})
    elif not transcript:
        names = owed.documents(journal, events)
        _add(found, {name: _as_written(journal, name, events, known) for name in names})
        found.left_out = [name for name in owed.written(events) if name not in names]
        has_an_answer = found.status in ("done", "incomplete") and not (run.started.table and names)
        if has_an_answer and all(each.is_table for each in found.documents):
            found.documents.insert(0, Text(None, answer))
    found.charts = _charts(journal, run, found.documents, is_whole=not file_name)
    if transcript:
        found.transcript = [said for event in events if (said := _said(event, redaction))]
        found.charts = [_redacted(chart, redaction) for chart in found.charts]
        reports = [each for each in events if isinstance(each, ev.Citations) and each.file_name is None]
    elif found.documents or found.charts:
        reports = found.citations = [each for text in found.documents if (each := _report(journal, text, events))]
    else:
        raise Problem(f"Run {run.id} has no document or answer yet. Resume it, or export its --transcript.")
    known = given.applied_to(known)  # with those of tables' cells
    found.answer = marking.with_current_references(found.answer, known)
    for document in found.documents:
        document.text = marking.with_current_references(document.text, known)
    texts = [*(plain.unlisted(each.text) for each in found.documents), *(each.text for each in found.transcript)]
    cited = [known[id] for id in sentences.ids_in("\n".join(texts)) if id in known]
    found.sources = [_as_quoted(each, reports) if each.id in own else each for each in cited]  # a cell's is a quotation
    if transcript:
        found.sources = [
            replace(each, text=redaction.of(each.text), notes=tuple(map(redaction.of, each.notes)))
            for each in found.sources
        ]
    else:
        found.notes = [*_unmarked_flags(journal, found.documents), *_notes(found, known)]
    return found


def _add(found: Contents, files: dict[str, Text | None]) -> None:
    """Prose comes first, as it gives the title, and tables last."""
    found.documents = sorted(filter(None, files.values()), key=lambda each: (each.is_table, not each.is_prose))
    found.not_text = [name for name, text in files.items() if not text]


def _unmarked_flags(journal: Journal, written: list[Text]) -> list[str]:
    """A line for each flagged claim that has no mark in its file, as in a CSV file, unless that has changed since."""
    lines = {}
    for name, text in ((each.file_name, each.text) for each in written if each.file_name):
        reports, latest = verdicts.reports(journal, name), Files(journal).versions.latest(name)
        is_current = reports and latest and latest.seq < reports[-1].seq and not reports[-1].read_only
        for claim in reports[-1].claims if is_current else ():
            if claim.is_flagged and not any(f"{claim.text.rstrip('| ')} {mark}" in text for mark in ALL_MARKS):
                words = printable(sentences.strip_citations(claim.text))
                lines[name, claim.text] = f"In {name}: “{words}” {MARKS[claim.verdict]}"
    return list(lines.values())


def _notes(found: Contents, known: dict[str, ev.Source]) -> list[str]:
    """The notes of results that a claim rests on without citing them."""
    ids = [claim.source for report in found.citations for claim in report.claims]
    listed = {each.id for each in found.sources}
    notes = [(known[id].title, note) for id in ids if id in known and id not in listed for note in known[id].notes]
    return marking.notes_beside("\n".join(each.text for each in found.documents), notes)


def _report(journal: Journal, document: Text, events: list[ev.Event]) -> ev.Citations | None:
    """The verdicts on a document, less any on a sentence that has since been taken out of it."""
    name = document.file_name
    reports = [each for each in events if isinstance(each, ev.Citations) and each.file_name == name]
    reports = [each for each in reports if not each.question]
    if not (reports := reports or (verdicts.reports(journal, name) if name else [])):
        return None
    words = " ".join(plain.Unmarked(document.text).text.split())
    return replace(
        reports[-1], claims=[each for each in reports[-1].claims if " ".join(printable(each.text).split()) in words]
    )


def _as_quoted(source: ev.Source, reports: list[ev.Citations]) -> ev.Source:
    """The source with only the words that verdicts rest on. The rest of its passage may be private."""
    quotes = dict.fromkeys(claim.quote for each in reports for claim in each.claims if claim.source == source.id)
    return replace(source, text=" … ".join(filter(None, quotes)), before="", after="", first_page="")


def _redacted(chart: ev.Chart, redaction: Redaction) -> ev.Chart:
    bars = [replace(bar, label=redaction.of(bar.label)) for bar in chart.data]
    return replace(chart, title=redaction.of(chart.title), data=bars, notes=tuple(map(redaction.of, chart.notes)))


def _as_it_is(journal: Journal, name: str, known: dict[str, ev.Source]) -> Text:
    canonical, place = journal.folder.locate(name)
    content = reading.read_bytes(place, name, documents.limit_for(name))
    if grid := lookup.in_file(Files(journal), canonical, content):
        return Text(name, tables.of_grid(grid, name, known), is_table=True)
    decode = documents.text_of if name.lower().endswith(documents.BINARY) else reading.decode
    return Text(name, printable(decode(content, name)))


def _if_text(journal: Journal, name: str, known: dict[str, ev.Source]) -> Text | None:
    """A file as it now is, if it is text or a table."""
    may_be_a_table = name.lower().endswith(ENDINGS)
    content = Files(journal).peek(name) or b""
    return _as_it_is(journal, name, known) if may_be_a_table or _decoded(content, name) is not None else None


def _decoded(content: bytes, name: str) -> str | None:
    """None for a picture, an Office file or anything else that is not text."""
    if documents.kind_of(content, name) not in (*documents.BINARY, ".svg"):
        with suppress(Problem):
            return reading.decode(content, name)
    return None


def _charts(journal: Journal, run: runs.Summary, written: list[Text], *, is_whole: bool) -> list[ev.Chart]:
    """The charts of the runs that wrote these documents, up to this one, and with `is_whole` all of this one's.

    A chart that a document places by its title may be from any run that this one follows up.
    """
    texts, found = {each.file_name: each.text for each in written}, dict[str, ev.Chart]()
    whole = "\n".join(texts.values())
    for each in [*owed.refreshed_runs(journal, run), *runs.earlier(journal, run.started), run]:
        is_own = (is_whole and each is run) or (each.finished and not texts.keys().isdisjoint(each.finished.files))
        if is_own or "![" in whole:
            drawn = (event for event in journal.history(each.id) if isinstance(event, ev.Chart))
            wanted = (chart for chart in drawn if is_own or figures.is_named_in(whole, chart))
            found |= {figures.title_key(chart.title): chart for chart in wanted}
    for drawing in drawings.every(journal, journal.last_seq(run.id) if is_whole else LAST):
        title = figures.title_key(drawing.first.title)
        if title in found and drawing.first.seq <= found[title].seq <= drawing.latest.seq:
            found[title] = drawing.latest
    return [
        replace(chart, data=frequencies.count(texts[chart.file_name], chart.unit, chart.top))
        if chart.unit and chart.file_name in texts
        else chart
        for chart in found.values()
    ]


def _as_written(journal: Journal, name: str, events: list[ev.Event], known: dict[str, ev.Source]) -> Text | None:
    """A file as the run left it, with the person's later edits but not a later run's. None if it is not text."""
    changes = (each for each in reversed(events) if isinstance(each, ev.FileChanged) and each.author != ev.PERSON)
    files, last = Files(journal), next(each for each in changes if each.file_name == name)
    versions = [each for each in files.versions.of(name) if each.author != ev.PERSON]
    own = next(each for each in versions if each.version == last.version)
    if name.lower().endswith(ENDINGS) and (table := _table(files, own, known, is_latest=own == versions[-1])):
        return Text(name, table, is_table=True)
    if (text := _decoded(files.versions.content(own.hash) or b"", name)) is None:
        return None
    with suppress(Problem):
        text = reading.decode(content, name) if own == versions[-1] and (content := files.peek(name)) else text
    return Text(name, printable(text))


def _table(files: Files, version: Version, known: dict[str, ev.Source], *, is_latest: bool) -> str:
    """A filled table or a workbook in Markdown, or "" for any other CSV file."""
    name = version.name
    content = (is_latest and files.peek(name)) or files.versions.content(version.hash) or b""
    if grid := lookup.in_file(files, name, content):
        return tables.of_grid(grid, name, known)
    return tables.of_workbook(content, name) if is_workbook(name) else ""


def _said(event: ev.Event, redaction: Redaction) -> Said | None:
    who = event.path[-1] if event.path else "teamroom"
    match event:
        case ev.Message():
            parts = event.sender, event.to, event.text
        case ev.Steer(state="queued"):
            parts = ev.PERSON, describe.addressee(event.to), event.text
        case ev.Ask(state="open", seat=None):
            parts = who, ev.PERSON, event.text
        case ev.Ask(state="answered", seat=None):
            parts = ev.PERSON, who, ": ".join(filter(None, [event.verdict, event.answer]))
        case ev.ToolCalled():
            # Before it is shortened, which could leave too little of a memory to be recognised.
            arguments = {key: redaction.of(str(value)) for key, value in event.arguments.items()}
            parts = who, "", f"▸ {describe.call(replace(event, arguments=arguments))}"
        case ev.Understood() if event.intent != "steer":
            parts = "teamroom", "", describe.understood(event)
        case ev.TeammateAdded():
            parts = "teamroom", "", f"{describe.teammate(event)}: {event.role}"
        case ev.Notice():
            parts = "teamroom", "", event.text
        case ev.RunFinished():
            parts = "teamroom", "", f"{event.status}: {event.answer}"
        case _:
            return None
    return Said(event.time, printable(parts[0]), printable(parts[1]), redaction.of(parts[2]))
