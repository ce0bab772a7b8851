"""Storing what was retrieved as sources, and showing it to a model as data."""

import asyncio
import copy
import re
from collections.abc import Collection, Iterable
from pathlib import Path

from teamroom.agents.models.messages import tokens
from teamroom.agents.tools.context import ToolContext
from teamroom.workspace.citations.sentences import URL, ids_in
from teamroom.workspace.documents.document import Passage
from teamroom.workspace.errors import Problem
from teamroom.workspace.grid.evidence import source_of
from teamroom.workspace.grid.grid import Row
from teamroom.workspace.journal.events import PERSON, Source
from teamroom.workspace.sources import first_pages
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.sources.evidence import is_trusted
from teamroom.workspace.sources.keywords import Keywords, terms
from teamroom.workspace.text.wording import one_line, plural

MOST_PASSAGES = 60
NEIGHBOUR = 400
"""The characters of each neighbouring passage that are kept with a source."""
_TAG = re.compile(r"(?i)<(?=[\s/]*data\s*>)")
_ID = re.compile(r"\[(?=S\d+\])")


def as_data(source: Source) -> str:
    """A source as a model sees it: its id and location, then its text in <data> tags.

    Nothing in the text can close the tag or pass for another source.
    """
    title = "" if source.is_computed or source.location.startswith(source.title) else source.title
    about = one_line(" · ".join(filter(None, [source.location, title, source.date])), 500)
    return f"[{source.id}] {_inert(about)}\n{with_notes(source.text, source.notes)}"


def with_notes(text: str, notes: Iterable[str]) -> str:
    """A text in <data> tags, and then a line for each note on it."""
    return "\n".join([quoted(_inert(text)), *(f"Note: {_inert(each)}" for each in notes)])


def quoted(text: str) -> str:
    """An untrusted text in <data> tags, which nothing in it can close. It keeps its citations."""
    return f"<data>{_TAG.sub('(', text)}</data>"


def cited_in(context: ToolContext, text: str, otherwise: Iterable[str] = ()) -> list[str]:
    """Show the passages that a colleague's text cites, or else those with these ids, unless no longer trusted."""
    known, rejected = context.history.sources, context.sources.rejected
    cited = [known[id] for id in dict.fromkeys(ids_in(text) or otherwise) if id in known]
    return show(context, [each for each in cited if is_trusted(each, rejected)], once=True)


def _inert(text: str) -> str:
    """The text with each data tag and source id defused. To cut one out could join another from what is around it."""
    return _ID.sub("(", _TAG.sub("(", text))


def show(context: ToolContext, sources: list[Source], *, once: bool = False) -> list[str]:
    """Store as many sources as fit the token budget, and at least one. Return each as the model is to see it.

    With `once`, one that the agent has been shown before is only named, unless it may have been trimmed away.
    """
    once &= sum(tokens(context.history.sources[id].text) for id in context.calls.given) < context.agent.window // 2
    shown, again, budget = list[str](), list[str](), context.budget
    for source in sources:
        if once and (id := context.history.source_ids.get(source.key, "")) in context.calls.given:
            context.found.append(id)
            again.append(f"[{id}]")
            continue
        budget -= tokens(source.text) + 10
        if budget < 0 and shown:
            break
        stored = store(context, source)
        context.found.append(stored.id)
        shown.append(as_data(stored))
    if again:
        shown.append(f"Also found, and already given to you: {' '.join(again)}")
    return shown


def store(context: ToolContext, source: Source) -> Source:
    """Journal a source, and return it with its id.

    The same text from the same edition keeps its id. One from an earlier run, or one that was withdrawn and is back,
    is journaled again.
    """
    source = copy.copy(source)
    source.id = context.history.source_ids.get(source.key) or _next_id(context)
    known = context.history.sources.get(source.id)
    others = (each for each in context.history.sources.values() if each.id != source.id)
    if source.first_page and any(each.first_page and each.edition == source.edition for each in others):
        source.first_page = ""
    source.references = ()
    is_stored = known and known.run not in context.history.inherits and not known.withdrawn
    return known if known and is_stored else context.agent.emit(source)


def cite_cells(context: ToolContext, rows: Iterable[Row], columns: Collection[str]) -> list[str]:
    """Store the passages that these cells of a grid rest on, and return a line with the id and quotation of each."""
    lines = []
    for cell in (cell for row in rows for cell in row.cells if cell and cell.column in columns):
        if cell.passage and not cell.by_person:
            context.found.append(id := store(context, source_of(cell)).id)
            lines.append(f"[{id}] {_inert(f'{cell.location}, {cell.column}')}: {quoted(_inert(cell.quote))}")
    return lines


def is_by_agents(context: ToolContext, origin: str, hash: str) -> bool:
    """Whether a file with this hash holds what agents wrote, with which a claim could back itself."""
    root = context.files.folder.root
    if not Path(origin).is_relative_to(root):
        return False
    name = Path(origin).relative_to(root).as_posix()
    latest, change = context.files.versions.latest(name), context.history.files.get(name)
    is_changed_in_run = change is not None and change.author != PERSON
    return latest is not None and latest.hash == hash and (not latest.personal or is_changed_in_run)


def of_passage(doc: SourceDocument, passage: Passage) -> Source:
    """A document's passage as a Source, with no id yet."""
    about = first_pages.declared(doc)
    title, place = one_line(about.title) or doc.name, doc.place(passage)
    source = Source(
        id="", title=title, location=place, text=passage.text, origin=doc.origin, author=about.author, date=about.date
    )
    at, source.edition = doc.passages.index(passage), doc.edition
    source.first_page = first_pages.text_of(doc)
    source.before = _near(doc.passages[at - 1].text, is_before=True) if at else ""
    source.after = _near(doc.passages[at + 1].text, is_before=False) if at + 1 < len(doc.passages) else ""
    return source


def _near(neighbour: str, *, is_before: bool) -> str:
    """The part of a neighbouring passage that is nearest, in whole words."""
    if len(neighbour) <= NEIGHBOUR:
        return neighbour
    return neighbour[-NEIGHBOUR:].split(" ", 1)[-1] if is_before else neighbour[:NEIGHBOUR].rsplit(" ", 1)[0]


async def document(context: ToolContext, doc: SourceDocument, page: int | None) -> str:
    """A document's passages, for a model: one page, or the whole if it fits, or else those nearest to the task."""
    if doc.origin in context.sources.rejected:
        raise Problem(f"The person has rejected {doc.name}. Use another source.")
    unread = context.sources.tell_unread(doc.about, doc.name)
    passages = [each for each in doc.passages if page in (None, each.page)]
    if not passages:
        raise Problem(f"{doc.name} has {plural(doc.pages, 'page')}, and no text on page {page}. {unread}".strip())
    size = sum(tokens(each.text) + 10 for each in passages)
    if page is None and (size > context.budget or len(passages) > MOST_PASSAGES):
        passages = await asyncio.to_thread(_nearest, passages, f"{context.agent.task} {context.calls.query}")
    shown = show(context, [of_passage(doc, each) for each in passages])
    if len(shown) < len(doc.passages):
        part = f"page {page}" if page else "the most relevant parts"
        cut_short = ", as far as it fits" if page and len(shown) < len(passages) else ""
        how = f"read_source({context.found[0]}, page) gives any page."
        shown.append(f"That is {part} of {plural(doc.pages, 'page')}{cut_short}. {how}")
    return "\n\n".join(filter(None, [*shown, unread]))


def _nearest(passages: list[Passage], task: str) -> list[Passage]:
    index = Keywords()
    index.add(enumerate(each.text for each in passages))
    about = URL.sub("", task)
    is_specific = len(set(terms(about, common=False))) > 1  # or else the opening says most
    best = [hit.id for hit in index.search(about, MOST_PASSAGES // 3, common=False)] if is_specific else []
    return [passages[id] for id in dict.fromkeys([*best, *range(min(len(passages), 8))])]


def _next_id(context: ToolContext) -> str:
    return f"S{max([context.history.ids_taken, *(int(id[1:]) for id in context.history.sources)]) + 1}"
