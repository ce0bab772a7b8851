"""Reading and writing the workspace's files."""

import asyncio
from functools import partial
from pathlib import PurePath
from typing import Annotated

from pydantic import BaseModel, Field, PositiveInt

from teamroom.agents.models import window
from teamroom.agents.models.messages import tokens
from teamroom.agents.tools.changes import propose
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.large import off_loop
from teamroom.agents.tools.tool import Proposal, tool
from teamroom.workspace import documents
from teamroom.workspace.documents.document import Document
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.files.versions import digest
from teamroom.workspace.text import counting, reading
from teamroom.workspace.text.wording import plural

READ_ON = "Read on with start="
MOST_FOUND = 100
AROUND = 150
"""Characters on each side of a match."""


class Insert(BaseModel):
    line: PositiveInt
    text: str


async def load(context: ToolContext, file_name: str) -> tuple[str, Document, str]:
    """Read a file, and return its canonical name, its Document and its hash.

    Markup is kept in a file that an agent wrote, or is to change.
    """
    name, content = context.sources.find(file_name)
    kind = PurePath(name).suffix.lower()
    as_written = kind in documents.PLAIN or (kind in documents.READERS and kind not in documents.BINARY)
    if as_written and kind not in documents.PLAIN and context.files.is_personal(name, content):
        as_written = name in await context.agent.owed_files()
    if as_written:
        return name, Document([await off_loop(content, partial(reading.decode, content, name))]), digest(content)
    return name, await context.sources.parse(name, content), digest(content)


@tool(delivers="file")
async def write_document(context: ToolContext, file_name: str, content: str, append: bool = False) -> Proposal:
    """Save text as a new file, or with append add it to the end. To change a file, use edit_document."""
    if not content.strip():
        raise Problem("content is empty. Give the whole text to save.")
    text = content.replace("\r\n", "\n")

    def appended(before: str | None) -> str:
        return (_ended(before) if before and not text.startswith("\n") else before or "") + text

    return await propose(context, file_name, appended if append else lambda _: text, appends=append)


@tool(delivers="outline")
async def create_outline(
    context: ToolContext, file_name: str, points: Annotated[list[str], Field(min_length=1)]
) -> Proposal:
    """Save a numbered outline as a file."""
    points = [" ".join(point.split()) for point in points if point.strip()]
    if not points:
        raise Problem("Every point is empty. Give a few words for each.")
    text = "".join(f"{number}. {point}\n" for number, point in enumerate(points, 1))
    return await propose(context, file_name, lambda _: text)


@tool(delivers="file")
async def edit_document(
    context: ToolContext,
    file_name: str,
    inserts: list[Insert] | None = None,
    old: str | None = None,
    new: str | None = None,
) -> Proposal:
    """Change a file: replace the one place where `old` stands with `new`, or put each of `inserts` before
    the line that now has its number (from 1)."""
    if bool(inserts) == bool(old) or (old and new is None):
        raise Problem("Give either inserts, or both old and new.")

    def edited(before: str | None) -> str:
        if before is None:
            raise _absent(context, file_name)
        return _replaced(before, old, new or "") if old else _inserted(before, inserts or [])

    return await propose(context, file_name, edited)


@tool()
async def read_document(
    context: ToolContext,
    file_name: str,
    start: PositiveInt = 1,
    end: PositiveInt | None = None,
    page: PositiveInt | None = None,
) -> str:
    """Read a file of the workspace or the sources: whole, or one page, or its lines from start to end (inclusive)."""
    name, document, hash = await load(context, file_name)
    if page and page > len(document.pages):
        raise Problem(f"{name} has only {plural(len(document.pages), 'page')}.")
    lines = await asyncio.to_thread(lambda: _lines(document.shown_page(page) if page else document.shown))
    if end is not None and end < start:
        raise Problem("end comes before start. Lines are counted from 1.")
    if start > max(len(lines), 1):
        raise Problem(f"{name} has only {plural(len(lines), 'line')}.")
    if context.files.folder.has(name):
        context.saw[name] = hash
    shown = _within(context.budget, lines, start, end, f"{name} has {len(lines):,} lines.")
    unread = context.sources.tell_unread(document, name)
    return "\n".join(
        [*filter(None, [unread]), *(shown or [f"({name} has no text.)" if unread else f"({name} is empty.)"])]
    )


@tool()
async def list_documents(context: ToolContext, start: PositiveInt = 1) -> str:
    """List the files of the workspace and the sources."""
    names = [*context.sources.in_workspace(), *(f"{name} (a source, read-only)" for name in context.sources.given)]
    if start > len(names):
        return f"There are only {plural(len(names), 'file')}." if names else "There are no files yet."
    return "\n".join(_within(context.budget, names, start, None, f"There are {len(names):,} files."))


@tool()
async def find_text(
    context: ToolContext, text: Annotated[str, Field(min_length=1)], file_name: str | None = None
) -> str:
    """Find the lines that hold this text, whatever its case, in one file or in all."""
    found, unread, partly = list[str](), list[str](), list[str]()
    for each in [file_name] if file_name else context.sources.file_names():
        try:
            name, document, _ = await load(context, each)
        except Problem:
            if file_name:
                raise
            unread.append(each)
            continue
        partly += filter(None, [context.sources.tell_unread(document, name)])
        found += await asyncio.to_thread(_matches, text, document, name)
    count = f"{plural(len(found), 'line')} with “{text}”" + (":" if found else ".")
    notes = [f"Not readable, so not searched: {', '.join(unread[:10])}."] if unread else []
    notes += [f"Only the first {MOST_FOUND} are shown."] if len(found) > MOST_FOUND else []
    return window.clip("\n".join([count, *notes, *partly[:10], *found[:MOST_FOUND]]), context.budget)


def _matches(text: str, document: Document, name: str) -> list[str]:
    wanted = counting.fold(text)
    return [
        f"{name}:{number}: {line[max(at - AROUND, 0) : at + len(text) + AROUND].strip()}"
        for number, line in enumerate(_lines(document.shown), 1)
        if (at := counting.fold(line).find(wanted)) >= 0
    ]


def _within(budget: int, lines: list[str], start: int, end: int | None, total: str) -> list[str]:
    """As many of the lines from `start` to `end` as fit, and if any are left, the `total` and where to read on."""
    left, shown = budget, list[str]()
    for number, line in enumerate(lines[start - 1 : end], start):
        left -= tokens(line) + 1
        if left < 0 and shown:
            return [*shown, f"[{total} {READ_ON}{number}.]"]
        shown.append(window.clip(line, budget))
    return shown


def _absent(context: ToolContext, name: str) -> Problem:
    return Problem(
        f"{name} does not exist. {suggest(name, context.sources.in_workspace()) or 'There are no files yet.'}"
    )


def _ended(text: str) -> str:
    return text if text.endswith("\n") else text + "\n"


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _replaced(text: str, old: str, new: str) -> str:
    if (found := text.count(old)) == 1:
        return text.replace(old, new)
    if found:
        raise Problem(f"old stands in {found} places. Give more of the text around the one you mean.")
    raise Problem("old is not in the file. Read the file, and copy the text exactly.")


def _inserted(text: str, inserts: list[Insert]) -> str:
    lines = _lines(text)
    if (last := max(insert.line for insert in inserts)) > len(lines) + 1:
        raise Problem(f"There is no line {last}. Use 1 to {len(lines) + 1}, which adds to the end.")
    for insert in reversed(sorted(inserts, key=lambda insert: insert.line)):  # noqa: C413 (ties keep their order)
        lines.insert(insert.line - 1, insert.text.removesuffix("\n"))
    return "\n".join(lines) + "\n" * (text.endswith("\n") or not text)
