"""How tools change a file: never from an outdated version, and never over the person's words without asking."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from teamroom.agents.tools import word_files
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.large import LARGE, off_loop
from teamroom.agents.tools.tool import Proposal
from teamroom.workspace.citations import lengths
from teamroom.workspace.errors import Problem
from teamroom.workspace.files import formats, locks, versions
from teamroom.workspace.review import editable
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import plural

STANDING = "That changes the standing instructions of every agent."
CHASES = 2
"""How often a large file may change under an edit that is worked out in a thread, before it is done at once."""
READ_IT = "Read it, then try again."
Change = Callable[[str | None], str]
"""A function from a file's text, or None if there is no file, to its new text."""


class _Edit(NamedTuple):
    old: bytes | None
    new: bytes
    before: str
    after: str
    removes: bool
    keeps_a_line: bool


async def propose(
    context: ToolContext,
    file_name: str,
    change: Change,
    *,
    appends: bool = False,
    replies: dict[int, str] | None = None,
) -> Proposal:
    """A Proposal to apply `change` to a file, with a question if it would remove the person's words.

    With `appends` the change loses nothing, so it is made on any version. One that would break the file is refused.
    In a Word file the change is tracked, and `replies` go to the comments with these numbers.
    """
    files = context.files
    name, _ = files.folder.locate(file_name)
    if not editable.can_be_edited(name):
        advice = editable.advice(name) or "Save a Markdown file instead."
        raise Problem(f"{name} is not a text file, so it cannot be written or changed. {advice}")
    if replies and not editable.is_word(name):
        raise Problem(f"replies are only for the comments in a Word file. Give none for {name}.")
    editor = word_files.Editor(context, name, replies or {}) if editable.is_word(name) else None
    make = partial(_word_edit, editor) if editor else partial(_edit, name)

    async def saved_already() -> str:
        return f"Saved {name} (version {context.calls.writes[context.call].version})."

    if done := context.calls.writes.get(context.call):  # it was journaled just before the engine died
        context.saw[name] = done.hash
        return Proposal(saved_already)

    async def work_out(known: _Edit | None = None) -> _Edit:
        """The edit, of the file as it is when this returns."""
        for attempt in range(CHASES + 1):
            content = files.observe(name, context.agent.emit)
            if not appends and is_stale(context, name, content):
                raise Problem(f"{name} has changed since you last saw it, so nothing was written. {READ_IT}")
            if known and known.old == content:
                return known
            is_quick = len(content or b"") < LARGE and not editor
            if is_quick or attempt == CHASES:
                break
            known = await asyncio.to_thread(make, content, change)
        return make(content, change)

    async def perform() -> str:
        edit = await work_out(proposed)
        known, personal = not is_stale(context, name, edit.old), files.is_personal(name, edit.old) and edit.keeps_a_line
        event = files.write(
            name, edit.new, context.agent.name, context.agent.emit, personal=personal, call=context.call
        )
        if known:
            context.saw[name] = event.hash
        sizes = await off_loop(edit.new, partial(_sizes, context, edit.after))
        return f"Saved {name} (version {event.version}, {sizes})."

    proposed = await work_out()
    if not (context.instructions.guards(name) or (proposed.removes and files.is_personal(name, proposed.old))):
        return Proposal(perform)
    question = f"{context.agent.name} wants to change {name}, which you wrote or edited."
    if locks.lock_of(files.place(name)):
        question += " It is open in Word or LibreOffice: close it before you approve."
    diff = await off_loop(proposed.old, partial(versions.diff, proposed.before, proposed.after, name))
    diff = "\n".join([diff.rstrip("\n"), *editor.worded_replies()]) if editor and replies else diff
    proposal = Proposal(perform, question, diff)
    return guard_instructions(context, proposal, f"{context.agent.name} wants to change {name}.", name)


def _edit(name: str, content: bytes | None, change: Change) -> _Edit:
    before = None if content is None else reading.decode(content, name)
    before, after = before or "", change(before)
    formats.refuse_to_break(name, before, after)
    new = reading.encode(after, name, like=content)
    return _Edit(content, new, before, after, _removes(before, after), keeps_a_line(before, after))


def _word_edit(editor: word_files.Editor, content: bytes | None, change: Change) -> _Edit:
    name = editor.name
    if not content:
        change(None)  # which may have a better reason
        raise Problem(
            f"{name} cannot be made, as a Word file can only be edited. Save a Markdown file instead, which the "
            "person can export to Word."
        )
    before = editable.decode(content, name)
    new = editor.edited(content, change(before))
    after = editable.decode(new, name)
    return _Edit(content, new, before, after, _removes(before, after), keeps_a_line=True)


def _sizes(context: ToolContext, text: str) -> str:
    """The text's length in the contract's units, which a model cannot count, or else in lines."""
    units = dict.fromkeys("words" if each.unit == "pages" else each.unit for each in context.agent.contract.lengths)
    sizes = [plural(lengths.count(text, unit), unit[:-1]) for unit in units]
    return ", ".join(sizes) or plural(len(text.splitlines()), "line")


def guard_instructions(context: ToolContext, proposal: Proposal, question: str, *names: str) -> Proposal:
    """The proposal, made to need the person's own approval if any of these files holds standing instructions.

    A change to those would steer every later run.
    """
    if not any(map(context.instructions.guards, names)):
        return proposal
    return replace(proposal, question=f"{question} {STANDING}", in_person=True)


def is_stale(context: ToolContext, name: str, content: bytes | None) -> bool:
    """Whether the file is not as this job last knew it, or else as it was when the job began.

    What a run beside this one has written must be read first, however long ago that was.
    """
    if content is None:
        return False
    hash = versions.digest(content)
    if name in context.calls.seen:
        return hash != context.calls.seen[name]
    if is_another_runs(context, name):
        return True
    latest = context.history.files.get(name)
    if latest and latest.hash == hash:
        return latest.seq > context.calls.first_seq and (
            latest.modified is None or latest.modified > context.calls.began
        )
    return (context.files.modified(name) or 0) > context.calls.began


def is_another_runs(context: ToolContext, name: str) -> bool:
    """Whether the file was last written by a run that has been live together with this one."""
    stored = context.files.versions
    written = [each for each in stored.of(name) if each.is_by_agent] if context.history.beside else []
    return bool(written) and stored.run_of(written[-1]) in context.history.beside


def keeps_a_line(before: str, after: str) -> bool:
    """Whether the new text keeps any line of the old. While it does, the person's file still counts as theirs."""
    return after.startswith(before) or any(line.strip() for line in set(before.splitlines()) & set(after.splitlines()))


def only_appends(name: str, old: bytes, new: bytes | None) -> bool:
    """Whether the new content is the old text, byte for byte, and then further lines."""
    with suppress(Problem):
        if new and new.startswith(old):
            return not _removes(reading.decode(old, name), reading.decode(new, name))
    return False


def _removes(before: str, after: str) -> bool:
    """Whether any line of the old text is gone or altered. A last line that has been made longer is altered."""
    remaining = iter(after.split("\n"))
    return bool(before) and not all(line in remaining for line in before.removesuffix("\n").split("\n"))
