"""Listing, reading and searching the files of the workspace and the sources. The person's words come with ids."""

import asyncio
import re
from bisect import bisect_right
from functools import partial
from pathlib import PurePath
from typing import Annotated

from pydantic import Field, PositiveInt

from teamroom.agents.models import window
from teamroom.agents.models.messages import tokens
from teamroom.agents.tools import passages, word_files
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.large import off_loop
from teamroom.agents.tools.result import ToolResult
from teamroom.agents.tools.tool import tool
from teamroom.workspace import documents
from teamroom.workspace.documents.document import Document, Passage
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal.events import Outcome, Source
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.text import counting, reading
from teamroom.workspace.text.wording import one_line, plural

ID_LINE = re.compile(r"(?m)^\[S\d+\] \(.*\)\n")
"""The line that `read_document` puts before each passage."""
MOST_FOUND = 100
AROUND = 150
"""Characters on each side of a match."""


class Opened:
    """A file's lines as an agent is shown them, and the passages that they make, if it is a source."""

    def __init__(self, name: str, document: Document, source: SourceDocument | None, page: int | None = None) -> None:
        self.name, self._source = name, source
        text = document.shown_page(page) if page else document.shown
        self.lines = text.removesuffix("\n").split("\n") if text else []
        self._placed: list[tuple[int, int, Passage]] = []
        """Each passage, after the numbers of its first and last lines."""
        at, line = 0, 1
        for passage in source.passages if source else ():
            if (not (page and document.paged) or passage.page == page) and (start := text.find(passage.text, at)) >= 0:
                first = line + text.count("\n", at, start)
                at, line = start + len(passage.text), first + passage.text.count("\n")
                self._placed.append((first, line, passage))

    def passages_in(self, first: int, last: int) -> list[tuple[int, Passage]]:
        """The passages that these lines hold any of, each after the number of its first line among them."""
        before = self._placed[: bisect_right(self._placed, last, key=lambda each: each[0])]
        return [(max(start, first), passage) for start, end, passage in before if end >= first]

    def store(self, context: ToolContext, passage: Passage) -> Source:
        """Journal a passage as a source that this call has shown."""
        assert self._source
        source = passages.of_passage(self._source, passage)
        if self.name.lower().endswith(documents.DELIMITED) and passage.line > 1:
            source.before = self.lines[0][: passages.NEIGHBOUR]  # rows mean nothing without their header
        stored = passages.store(context, source)
        if stored.id not in context.found:
            context.found.append(stored.id)
        return stored


@tool()
async def read_document(
    context: ToolContext,
    file_name: str,
    start: PositiveInt = 1,
    end: PositiveInt | None = None,
    page: PositiveInt | None = None,
) -> ToolResult:
    """Read a file of the workspace or the sources: whole, or one page, or its lines from start to end (inclusive).
    A line such as "[S1] (a.md:1)" is no part of the file: it gives the id to cite for what follows."""
    name, document, hash = await _load(context, file_name)
    if page and page > len(document.pages):
        raise Problem(f"{name} has only {plural(len(document.pages), 'page')}.")
    opened = await _opened(context, name, document, hash, page)
    if end is not None and end < start:
        raise Problem("end comes before start. Lines are counted from 1.")
    if start > max(len(opened.lines), 1):
        raise Problem(f"{name} has only {plural(len(opened.lines), 'line')}.")
    if context.files.folder.has(name):
        context.saw[name] = hash
    shown, rest = _within(context.budget, opened.lines, start, end, f"{name} has {len(opened.lines):,} lines.")
    heads = dict.fromkeys(range(start, start + len(shown)), "")
    for number, passage in opened.passages_in(start, start + len(shown) - 1):
        if passage.text.partition("\n")[0][:AROUND] in shown[number - start] or not heads[number]:  # or it was clipped
            source = opened.store(context, passage)
            heads[number] += f"[{source.id}] ({one_line(source.location, 500)})\n"
    lines = [head + line for head, line in zip(heads.values(), shown, strict=True)]
    unread = context.sources.tell_unread(document, name)
    nothing = f"({name} has no text.)" if unread else f"({name} is empty.)"
    is_shadowed = context.files.folder.has(file_name) and not context.files.folder.has(name)
    which = f"[This is the source {name}. The workspace's file is ./{file_name}.]" if is_shadowed else ""
    text = "\n".join(
        [
            *filter(None, [which, unread, await word_files.preface(context, file_name)]),
            *(lines or [nothing]),
            *filter(None, [rest]),
        ]
    )
    return ToolResult(text, Outcome.PARTIAL if rest else Outcome.OK)


@tool()
async def list_documents(context: ToolContext, start: PositiveInt = 1) -> str:
    """List the files of the workspace and the sources."""
    own, given = _exact_names(context)
    names = [*own, *(f"{name} (a source, read-only)" for name in given)]
    if start > len(names):
        return f"There are only {plural(len(names), 'file')}." if names else "There are no files yet."
    shown, rest = _within(context.budget, names, start, None, f"There are {len(names):,} files.")
    return "\n".join([*shown, *filter(None, [rest])])


@tool()
async def find_text(
    context: ToolContext, text: Annotated[str, Field(min_length=1)], file_name: str | None = None
) -> str:
    """Find the lines that hold this text, whatever its case, in one file or in all."""
    found, unread, partly, total, room = list[str](), list[str](), list[str](), 0, context.budget
    own, given = ([], []) if file_name else _exact_names(context)
    for each in [file_name] if file_name else dict.fromkeys([*own, *given]):
        try:
            name, document, hash = await _load(context, each)
        except Problem:
            if file_name:
                raise
            unread.append(each)
            continue
        partly += filter(None, [context.sources.tell_unread(document, name)])
        matches = await asyncio.to_thread(_matches, text, document)
        total += len(matches)
        if matches and len(found) < MOST_FOUND and room > 0:
            opened = await _opened(context, name, document, hash)
            for number, words in matches[: MOST_FOUND - len(found)]:
                if (room := room - tokens(f"{name} {words}") - 6) > 0 or not found:
                    found.append(f"{name}:{number}: {words}{_citation(context, opened, number, text)}")
    count = f"{plural(total, 'line')} with “{text}”" + (":" if found else ".")
    notes = [f"Not readable, so not searched: {', '.join(unread[:10])}."] if unread else []
    notes += [f"Only the first {len(found)} are shown."] if total > len(found) else []
    return "\n".join([count, *notes, *partly[:10], *found])


def _exact_names(context: ToolContext) -> tuple[list[str], list[str]]:
    """The files of the workspace and of the sources, each by a name that fits no other."""
    sources = context.sources
    return list(map(sources.names.of_workspace, sources.in_workspace())), list(
        map(sources.names.of_source, sources.given)
    )


async def _load(context: ToolContext, file_name: str) -> tuple[str, Document, str]:
    """Read a file, and return its canonical name, its Document and its hash.

    Markup is kept in a file that an agent wrote, or is to change.
    """
    name, content = context.sources.find(file_name)
    if await word_files.is_for_editing(context, name, content):
        as_source = await context.sources.parse(name, content)
        return name, Document([word_files.with_comments(content, name)], notices=as_source.notices), digest(content)
    kind = PurePath(name).suffix.lower()
    as_written = kind in documents.PLAIN or (kind in documents.READERS and kind not in documents.BINARY)
    if as_written and kind not in documents.PLAIN and context.files.is_personal(name, content):
        as_written = name in await context.agent.owed_files()
    if as_written:
        return name, Document([await off_loop(content, partial(reading.decode, content, name))]), digest(content)
    return name, await context.sources.parse(name, content), digest(content)


async def _opened(context: ToolContext, name: str, document: Document, hash: str, page: int | None = None) -> Opened:
    """The file with its passages, unless it is rejected or has agents' words, with which a claim could back itself."""
    origin = context.sources.origin(name)
    if passages.is_by_agents(context, origin, hash) or origin in context.sources.rejected:
        return await asyncio.to_thread(Opened, name, document, None, page)
    source = await asyncio.to_thread(SourceDocument.of, document, name, origin, hash)
    return await asyncio.to_thread(Opened, name, document, source, page)


def _matches(text: str, document: Document) -> list[tuple[int, str]]:
    """The number of each line that has the text, and its words around the match."""
    wanted = counting.fold(text)
    return [
        (number, line[max(at - AROUND, 0) : at + len(text) + AROUND].strip())
        for number, line in enumerate(document.shown.split("\n"), 1)
        if (at := counting.fold(line).find(wanted)) >= 0
    ]


def _citation(context: ToolContext, opened: Opened, number: int, text: str) -> str:
    """The id of the passage that has a match, or "" if the file is no source."""
    held = [passage for _, passage in opened.passages_in(number, number)]
    best = max(held, key=lambda passage: counting.fold(text) in counting.fold(passage.text), default=None)
    return f" [{opened.store(context, best).id}]" if best else ""


def _within(budget: int, lines: list[str], start: int, end: int | None, total: str) -> tuple[list[str], str]:
    """As many of the lines from `start` to `end` as fit, and if any are left, the `total` and where to read on."""
    left, shown = budget, list[str]()
    for number, line in enumerate(lines[start - 1 : end], start):
        left -= tokens(line) + 1
        if left < 0 and shown:
            return shown, f"[{total} Read on with start={number}.]"
        shown.append(window.clip(line, budget))
    return shown, ""
