"""Writing and changing the workspace's files."""

from typing import Annotated

from pydantic import BaseModel, Field, PositiveInt

from teamroom.agents.tools import word_files
from teamroom.agents.tools.changes import Change, propose
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.tool import Proposal, tool
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.review import editable
from teamroom.workspace.text.replacing import replaced


class Insert(BaseModel):
    line: PositiveInt
    text: str


class Reply(BaseModel):
    comment: int
    text: str


@tool(delivers="file")
async def write_document(context: ToolContext, file_name: str, content: str, append: bool = False) -> Proposal:
    """Save text as a new file, or with append add it to the end. To change a file, use edit_document."""
    if not content.strip():
        raise Problem("content is empty. Give the whole text to save.")
    text = content.replace("\r\n", "\n")

    def appended(before: str | None) -> str:
        return (_ended(before) if before and not text.startswith("\n") else before or "") + text

    return await propose(context, file_name, appended if append else _whole(file_name, text), appends=append)


@tool(delivers="outline")
async def create_outline(
    context: ToolContext, file_name: str, points: Annotated[list[str], Field(min_length=1)]
) -> Proposal:
    """Save a numbered outline as a file."""
    points = [" ".join(point.split()) for point in points if point.strip()]
    if not points:
        raise Problem("Every point is empty. Give a few words for each.")
    text = "".join(f"{number}. {point}\n" for number, point in enumerate(points, 1))
    return await propose(context, file_name, _whole(file_name, text))


@tool(delivers="file")
async def edit_document(
    context: ToolContext,
    file_name: str,
    inserts: list[Insert] | None = None,
    old: str | None = None,
    new: str | None = None,
    replies: list[Reply] | None = None,
) -> Proposal:
    """Change a file: replace the one place where `old` stands with `new`, or put each of `inserts` before
    the line that now has its number (from 1). In a .docx the change is tracked, and `replies` answer its comments."""
    if (inserts and old) or not (inserts or old or replies) or (old and new is None) or (new and not old and replies):
        raise Problem("Give either inserts, or both old and new.")
    inserts = await _as_edited(context, file_name, inserts) if inserts else []

    def edited(before: str | None) -> str:
        if before is None:
            raise _absent(context, file_name)
        return replaced(before, old, new or "") if old else _inserted(before, inserts) if inserts else before

    return await propose(context, file_name, edited, replies={each.comment: each.text for each in replies or ()})


async def _as_edited(context: ToolContext, file_name: str, inserts: list[Insert]) -> list[Insert]:
    """The inserts, with other numbers if the agent was shown a Word file as a source, whose lines differ."""
    name, _ = context.files.folder.locate(file_name)
    content = context.files.peek(name) if editable.is_word(name) else None
    if not content or await word_files.is_for_editing(context, name, content):
        return inserts
    shown, own = _lines((await context.sources.parse(name, content)).shown), _lines(editable.decode(content, name))
    places = word_files.lines_after(shown, own)
    return [Insert(line=places.get(each.line, each.line), text=each.text) for each in inserts]


def _whole(name: str, text: str) -> Change:
    def change(before: str | None) -> str:
        if before is not None and editable.is_word(name):
            raise Problem(f"{name} is not a text file, so it cannot be written over. Change it with edit_document.")
        return text

    return change


def _absent(context: ToolContext, name: str) -> Problem:
    return Problem(
        f"{name} does not exist. {suggest(name, context.sources.in_workspace()) or 'There are no files yet.'}"
    )


def _ended(text: str) -> str:
    return text if text.endswith("\n") else text + "\n"


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _inserted(text: str, inserts: list[Insert]) -> str:
    lines = _lines(text)
    if (last := max(insert.line for insert in inserts)) > len(lines) + 1:
        raise Problem(f"There is no line {last}. Use 1 to {len(lines) + 1}, which adds to the end.")
    for insert in reversed(sorted(inserts, key=lambda insert: insert.line)):  # noqa: C413 (ties keep their order)
        lines.insert(insert.line - 1, insert.text.removesuffix("\n"))
    return "\n".join(lines) + "\n" * (text.endswith("\n") or not text)
