"""What an export holds, gathered from the journal."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePath

from teamroom.tui import describe
from teamroom.workspace.citations import sentences
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.sources import evidence
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import printable

MARKDOWN = ("", ".md", ".markdown")
MOST_BARS = 40


@dataclass
class Text:
    file_name: str | None
    """None for the answer."""
    text: str

    @property
    def is_markdown(self) -> bool:
        return PurePath(self.file_name or "").suffix.lower() in MARKDOWN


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
    """The sources that are cited."""
    citations: list[ev.Citations] = field(default_factory=list)
    transcript: list[Said] = field(default_factory=list)


def gather(journal: Journal, id: str | None, *, transcript: bool) -> Contents:
    run = runs.find(journal, id)
    if id is None and run.started.checks:  # it is the work that is wanted, and not the check of it
        run = next((each for each in reversed(runs.earlier(journal, run.started)) if not each.started.checks), run)
    events, answer = journal.history(run.id), printable(run.finished.answer) if run.finished else ""
    found = Contents(run.id, printable(run.started.goal), run.status(None), answer)
    found.charts = list({each.title: each for each in events if isinstance(each, ev.Chart)}.values())
    if transcript:
        found.transcript = [said for event in events if (said := _said(event))]
    else:
        found.documents = _documents(journal, events) or (
            [Text(None, answer)] if found.status in ("done", "incomplete") else []
        )
        found.citations = list({each.file_name: each for each in events if isinstance(each, ev.Citations)}.values())
        if not (found.documents or found.charts):
            raise Problem(f"Run {run.id} has no document or answer yet. Resume it, or export its --transcript.")
    known = evidence.inherited(journal, run.started) | {each.id: each for each in events if isinstance(each, ev.Source)}
    cited = sentences.ids_in(
        "\n".join([each.text for each in found.documents] + [each.text for each in found.transcript])
    )
    found.sources = [source for id, source in known.items() if id in cited]
    return found


def _documents(journal: Journal, events: list[ev.Event]) -> list[Text]:
    """The files that the run wrote, with the person's later edits but not a later run's.

    An outline is left out if it led to a document.
    """
    changes = {each.file_name: each for each in events if isinstance(each, ev.FileChanged) and each.author != ev.PERSON}
    steps = [step for each in events if isinstance(each, ev.Plan) for step in each.steps]
    outlines = {step.file_name for step in steps if step.deliverable == "outline"}
    files, found = Files(journal), []
    for name in [name for name in changes if name not in outlines] or changes:
        versions = [each for each in files.versions.of(name) if each.author != ev.PERSON]
        own = next(each for each in versions if each.version == changes[name].version)
        text = files.versions.text(own)
        with suppress(Problem):
            text = reading.decode(content, name) if own == versions[-1] and (content := files.peek(name)) else text
        if own.hash:
            found.append(Text(name, printable(text)))
    return found


def _said(event: ev.Event) -> Said | None:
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
            parts = who, "", f"▸ {describe.call(event)}"
        case ev.Notice():
            parts = "teamroom", "", event.text
        case ev.RunFinished():
            parts = "teamroom", "", f"{event.status}: {event.answer}"
        case _:
            return None
    return Said(event.time, *map(printable, parts))
