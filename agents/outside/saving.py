"""Saving what an outside agent has changed in its copy, once it has answered."""

import asyncio

from teamroom.agents.outside import permissions
from teamroom.agents.outside.work import Work
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.tools import copies
from teamroom.agents.tools.approval import Refused
from teamroom.agents.tools.changes import is_another_runs, only_appends
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.copies import Changes
from teamroom.workspace.errors import Problem
from teamroom.workspace.files import locks
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.events import RetryPrompt
from teamroom.workspace.text.wording import listed

ANSWER_AGAIN = "Your folder now holds the workspace as it is. Go on from that, and then give your answer again."


async def save(job: Job) -> None:
    """Save its changes. If any is not saved, its answer may be untrue, and is sent back."""
    assert job.chat.reply
    work, context = Work.of(job), tool_calls.context_of(job, f"{permissions.KEY}{job.chat.reply.seq}")
    try:
        unsaved = await _save(work, context)
    except StorageError:
        raise
    except (Problem, OSError) as error:  # its files stay as they are, for it to mend
        job.emit(RetryPrompt(text=f"{error} Mend that, and then give your answer again.", why=str(error)))
        return
    if why := " ".join(unsaved):
        job.emit(RetryPrompt(text=f"{why} {ANSWER_AGAIN}", why=why))
    await work.update_copy(discard=True)
    work.outdated -= context.saw.keys()


async def _save(work: Work, context: ToolContext) -> list[str]:
    """Save all that may be, and return a sentence on each thing that was not."""
    files, before = context.files, work.copy.copied
    changes, too_large = await asyncio.to_thread(work.copy.changes, files.folder)
    unsaved = [*map(copies.too_large_to_save, too_large)]
    if sources := await asyncio.to_thread(work.copy.changed_sources):
        unsaved.append(f"Sources are read-only, so nothing was saved of {listed(sources, 5)}. Use another name.")
    for name, content in list(changes.items()):
        try:
            context.sources.refuse_if_left_out(name)
            if (now := files.peek(files.folder.locate(name)[0])) == content:  # as after a kill
                del changes[name]
            else:
                _refuse_to_overwrite(work, context, name, now, content)
                copies.refuse_if_untracked(files, name, content)
                locks.refuse_if_open(files.place(name))
        except Problem as problem:
            del changes[name]
            unsaved.append(str(problem))
    await asyncio.to_thread(copies.refuse_to_break, files, changes)
    unsaved += await _drop_if_refused(work, context, changes)
    saved = copies.save(context, changes, before)
    return [*unsaved, *(_overtaken(name) for name in changes if name not in saved)]


def _refuse_to_overwrite(work: Work, context: ToolContext, name: str, now: bytes | None, new: bytes | None) -> None:
    """Raise a Problem if the file has changed since it was copied, or, the first time, if it is another run's."""
    if digest(now) != work.copy.hash_as_copied(name):
        raise Problem(_overtaken(name))
    if now and is_another_runs(context, name) and name not in work.warned_of and not only_appends(name, now, new):
        work.warned_of.add(name)
        raise Problem(f"Another run wrote {name}, so your version was not saved. Read it, and keep what it has.")


async def _drop_if_refused(work: Work, context: ToolContext, changes: Changes) -> list[str]:
    """Ask the person about the changes that need it. If they refuse, drop those, and return a sentence on that."""
    seen = work.permissions.approved
    approved = [name for name, content in changes.items() if content and copies.shown(content, name) == seen.get(name)]
    diffs = await copies.diffs_to_approve(context, changes, approved)
    tool = permissions.tool_name(work.job, "save")
    try:
        await copies.seek_approval(context, tool, work.job.name, {name: changes[name] for name in diffs}, diffs)
    except Refused as refused:
        for name in diffs:
            del changes[name]
        return [f"Nothing was saved of {listed(list(diffs))}. {refused}"]
    return []


def _overtaken(name: str) -> str:
    return f"{name} was changed by someone else meanwhile, so your version was not saved."
