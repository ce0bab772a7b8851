"""Making a revision's changes, one at a time through `edit_document`, in the file as it is at that moment."""

import re

from teamroom.agents.refresh import journaled
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.tools.builtin.documents import edit_document
from teamroom.agents.tools.tool import Proposal
from teamroom.workspace.citations import marking
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.citations.sentences import Sentence
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.review import editable
from teamroom.workspace.status import sentences as in_file
from teamroom.workspace.status.wording import quoted
from teamroom.workspace.text.wording import one_line

_ITEM = re.compile(r"[ \t>]*(?:[-*+•]|\d{1,3}[.)]) +")


async def make(job: Job, revision: ev.Revised) -> list[str]:
    """Make the changes that are not yet made, and return a line for each that could not be.

    They are made from the end, so that each leaves the number of like sentences before the next as it was.
    """
    faults = []
    for at, rewording in reversed(list(enumerate(revision.rewordings))):
        if not is_made(job, revision, at):
            try:
                await _make(job, revision.name, rewording, _call(revision, at))
            except StorageError:
                raise
            except Problem as problem:
                faults.append(
                    f"In {revision.name}, {quoted(rewording.old)} was left as it is. {one_line(str(problem))}"
                )
    return faults[::-1]


def is_made(job: Job, revision: ev.Revised, at: int) -> bool:
    return any(each.call == _call(revision, at) for each in journaled.events(job, ev.FileChanged))


def _call(revision: ev.Revised, at: int) -> str:
    return f"revision{revision.seq}.{at}"


async def _make(job: Job, name: str, rewording: ev.Rewording, call: str) -> None:
    """No approval is sought for a file that the person has written in, as none of their sentences is changed."""
    content = job.run.files.observe(name, job.emit)
    file = Unmarked(editable.decode(content or b"", name))
    alike = [each for each in in_file.units(name, file.text) if each.text == rewording.old]
    if len(alike) <= rewording.occurrence:
        raise Problem("It has been edited meanwhile.")
    start, end, new = _edit(file, alike[rewording.occurrence], rewording, is_prose=marking.can_mark(name))
    old, new = _unique(file.whole, start, end, new)
    job.log.calls.see({name: digest(content)})
    proposal = await edit_document.function(tool_calls.context_of(job, call), file_name=name, old=old, new=new)
    assert isinstance(proposal, Proposal)
    if proposal.in_person:
        raise Problem("The file holds standing instructions.")
    await proposal.perform()


def _edit(file: Unmarked, sentence: Sentence, rewording: ev.Rewording, *, is_prose: bool) -> tuple[int, int, str]:
    """The stretch of the file that changes, and what takes its place."""
    text, (start, end) = file.whole, file.in_whole((sentence.start, sentence.end))
    line_start, line_end = text.rfind("\n", 0, start) + 1, _end_of(text, "\n", end)
    item = _ITEM.match(text, line_start) if is_prose else None
    own = text[start:end] if rewording.new is None else _unmargined(rewording.new, item)
    is_a_line = bool(item or sentence.header or sentence.is_heading or not is_prose)
    added, stop = "", end
    if rewording.after and is_a_line:
        margin = item[0] if item else "" if is_prose else text[line_start:start]
        stop = _end_of(text, "\n", line_end + 1) if sentence.header and sentence.is_table_head else line_end
        added = "".join(f"\n{margin}{_unmargined(each, item)}" for each in rewording.after)
    elif rewording.after:
        own = " ".join(filter(None, [own, *rewording.after]))
    rest = text[end:stop] + added
    if rewording.paragraphs:
        last = max(_end_of(text.rstrip("\n"), "\n\n", stop), stop)
        rest, stop = rest + text[stop:last] + "".join(f"\n\n{each}" for each in rewording.paragraphs), last
    if own:
        return start, stop, own + rest
    is_all_of_its_line = end == line_end and not text[item.end() if item else line_start : start].strip()
    if not is_all_of_its_line:
        return (
            (start, stop + (not rest), rest[1:])
            if text[end : end + 1] == " "
            else (len(text[:start].rstrip(" ")), stop, rest)
        )
    if rest:
        return line_start, stop, rest.lstrip("\n")
    is_a_paragraph = text[max(line_start - 2, 0) : line_start] in ("", "\n\n") and text.startswith("\n\n", end)
    return line_start, min(end + 1 + is_a_paragraph, len(text)), ""


def _unmargined(text: str, item: re.Match[str] | None) -> str:
    """The text of an item without any bullet or number, which the file gives it."""
    return text[found.end() :] if item and (found := _ITEM.match(text)) else text


def _end_of(text: str, mark: str, at: int) -> int:
    return found if (found := text.find(mark, at)) >= 0 else len(text)


def _unique(text: str, start: int, end: int, new: str) -> tuple[str, str]:
    """The edit's old and new words, with enough of the text around them to stand in one place only."""
    first, last = start, end
    while text.find(text[first:last]) != text.rfind(text[first:last]):
        first, last = max(first - 20, 0), min(last + 20, len(text))
    return text[first:last], text[first:start] + new + text[end:last]
