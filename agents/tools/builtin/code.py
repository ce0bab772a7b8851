"""`run_python`. The code works on a copy of the workspace, and what it changed is then saved like any other change."""

import asyncio
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from teamroom.agents.models import window
from teamroom.agents.tools import copies, functions, lending, sandbox
from teamroom.agents.tools.changes import READ_IT, is_another_runs, is_stale, only_appends
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.tool import tool
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import visible_files
from teamroom.workspace.text.wording import listed


async def _warning(context: ToolContext, arguments: dict[str, Any]) -> tuple[str, str] | None:
    if not await asyncio.to_thread(sandbox.fault):
        return None
    return f"{context.agent.name} wants to run this code with no sandbox, so it can do whatever you can.", arguments[
        "code"
    ]


@tool(delivers="file", warning=_warning, alone=True)
async def run_python(context: ToolContext, code: str) -> str:
    """Run Python in the workspace, with no network. The sources are there too, read-only, by their names. You get what
    it prints; files are saved. Besides the standard library it has only {libraries}."""
    sandboxed = not await asyncio.to_thread(sandbox.fault)
    # In the sandbox nothing lasts until it is saved, so code that was waiting for approval can be run again.
    was_waiting = any(ask.call.startswith(f"{context.call}:") for ask in context.history.asks.values())
    if not (sandboxed and was_waiting and context.call not in context.calls.writes):
        functions.begin(context)
    with _temporary() as copy, _temporary() as store:
        folder, names = context.files.folder, context.sources.in_workspace()[: copies.MOST_FILES]
        lent = lending.to_lend(context.sources, folder.root, names)
        loan = lending.Loan(Path(store), Path(sandbox.SOURCES if sandboxed else store))
        own = {name: folder.root / name for name in names if name not in lent}  # none stands in for a source
        before, left_out = await asyncio.to_thread(copies.make, own, Path(copy), copies.MOST_BYTES)
        await asyncio.to_thread(loan.make, lent, Path(copy), copies.MOST_BYTES)
        left_out += loan.left_out
        if loan.names:
            context.sources.expose(loan.names[0])
        for name, hash in before.items():
            context.sources.note_read(name, hash)
        if not sandboxed:
            context.sources.expose("run_python")
        ok, output = await sandbox.run(code, Path(copy), sandboxed=sandboxed, read_only=Path(store))
        absent = f"Too large or unreadable, so not there for the code: {listed(left_out, 5)}." if left_out else ""
        if touched := await asyncio.to_thread(loan.touched, Path(copy)):
            ok, output = False, f"{output}\nSources are read-only: {listed(touched, 5)}. Save under another name."
        if not ok:
            shown = window.clip(output, context.budget, keep_end=True)
            raise Problem(f"{shown}\nThe code failed, so no file was changed. {absent}".strip())
        paths = visible_files(Path(copy))
        changes, too_large = await asyncio.to_thread(copies.changes, folder, Path(copy), paths, before, "The code")
    for name in changes.keys() - before.keys():
        context.sources.refuse_if_left_out(name)
    for name, content in changes.items():
        copies.refuse_if_untracked(context.files, name, content)
    _refuse_to_replace_unread(context, changes)
    await asyncio.to_thread(copies.refuse_to_break, context.files, changes)
    approved = () if sandboxed else changes  # code with no sandbox was approved before it ran
    diffs = await copies.diffs_to_approve(context, changes, approved)
    await copies.seek_approval(context, "run_python", f"{context.agent.name}'s code", changes, diffs)
    saved = copies.save(context, changes, before)
    notes = [*map(copies.too_large_to_save, too_large), absent]
    notes += [_outcome(name, content, saved.get(name)) for name, content in changes.items()]
    return (
        "\n".join(filter(None, [window.clip(output, context.budget, keep_end=True), *notes])) or "It printed nothing."
    )


_description = run_python.spec.description.format(libraries=", ".join(sandbox.libraries()))
run_python = replace(run_python, spec=replace(run_python.spec, description=_description))


def _temporary() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="teamroom-", ignore_cleanup_errors=True)


def _refuse_to_replace_unread(context: ToolContext, changes: copies.Changes) -> None:
    for name, content in changes.items():
        old = context.files.peek(name)
        is_unread = is_another_runs(context, name) and is_stale(context, name, old)
        if is_unread and not only_appends(name, old or b"", content):
            raise Problem(f"Another run wrote {name}, and you have not seen it, so no file was changed. {READ_IT}")


def _outcome(name: str, content: bytes | None, version: int | None) -> str:
    if version is None:
        return f"{name} was changed by someone else meanwhile, so the code's version was not saved."
    return f"Removed {name}." if content is None else f"Saved {name} (version {version})."
