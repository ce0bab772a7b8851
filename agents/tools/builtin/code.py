"""`run_python`. The code works on a copy of the workspace, and what it changed is then saved like any other change."""

import asyncio
import hashlib
import shutil
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from teamroom.agents.models import window
from teamroom.agents.tools import approval, functions, lending, sandbox
from teamroom.agents.tools.changes import READ_IT, STANDING, is_another_runs, is_stale, keeps_a_line, only_appends
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.large import off_loop
from teamroom.agents.tools.tool import tool
from teamroom.workspace.errors import Problem
from teamroom.workspace.files import formats, versions
from teamroom.workspace.files.files import Files
from teamroom.workspace.folder import Folder, visible_files
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import listed

MOST_BYTES = 500_000_000
MOST_FILES = 100_000
MOST_CHANGES = 200
Changes = dict[str, bytes | None]


class _Original(NamedTuple):
    mode: int | None = None
    is_personal: bool = False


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
        names = context.sources.in_workspace()[:MOST_FILES]
        lent = lending.to_lend(context.sources, context.files.folder.root, names)
        loan = lending.Loan(Path(store), Path(sandbox.SOURCES if sandboxed else store))
        names = [name for name in names if name not in lent]  # what agents wrote never stands in for a source
        before, left_out = await asyncio.to_thread(_copy, context.files.folder, names, Path(copy))
        await asyncio.to_thread(loan.make, lent, Path(copy), MOST_BYTES)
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
        changes, too_large = await asyncio.to_thread(_changes, context.files.folder, Path(copy), before)
    for name in changes.keys() - before.keys():
        context.sources.refuse_if_left_out(name)
    _refuse_to_replace_unread(context, changes)
    await asyncio.to_thread(_refuse_to_break, context.files, changes)
    await _seek_approval(context, changes, sandboxed=sandboxed)
    notes = [f"{name} is over {reading.MAX_BYTES // 10**6} MB, so it was not saved." for name in too_large]
    notes.append(absent)
    originals = _originals(context.files, changes, before)
    notes += [
        _save(context, name, content, before.get(name, ""), originals.get(name, _Original()))
        for name, content in changes.items()
    ]
    return (
        "\n".join(filter(None, [window.clip(output, context.budget, keep_end=True), *notes])) or "It printed nothing."
    )


_description = run_python.spec.description.format(libraries=", ".join(sandbox.libraries()))
run_python = replace(run_python, spec=replace(run_python.spec, description=_description))


def _temporary() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="teamroom-", ignore_cleanup_errors=True)


def _copy(folder: Folder, names: list[str], copy: Path) -> tuple[dict[str, str], list[str]]:
    """Copy these files of the workspace. Return the hash of each that was copied, and the names of the rest."""
    hashes, left_out, budget = {}, [], MOST_BYTES
    for name in names:
        try:
            if (size := (folder.root / name).stat().st_size) > budget or not (folder.root / name).is_file():
                raise OSError
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(folder.root / name, copy / name)
            hashes[name], budget = _hash(copy / name), budget - size
        except OSError:
            left_out.append(name)
    return hashes, left_out


def _hash(path: Path) -> str:
    return versions.digest(path.read_bytes())


def _changes(folder: Folder, copy: Path, before: dict[str, str]) -> tuple[Changes, list[str]]:
    """The new content of each file that the code changed (None if removed), and the names of those too large to save.

    A link could point at anything of the user's, so none is followed.
    """
    after = {
        path.relative_to(copy).as_posix(): path
        for path in visible_files(copy)
        if not path.is_symlink() and path.is_file()
    }
    changed = [name for name, path in after.items() if name not in before or _hash(path) != before[name]]
    if len(changed) + len(gone := sorted(before.keys() - after.keys())) > MOST_CHANGES:
        raise Problem(f"The code changed over {MOST_CHANGES} files, so none was saved.")
    too_large = [name for name in changed if after[name].stat().st_size > reading.MAX_BYTES]
    kept = {folder.locate(name)[0]: reading.read_bytes(after[name], name) for name in changed if name not in too_large}
    return kept | dict.fromkeys(gone), too_large


def _refuse_to_replace_unread(context: ToolContext, changes: Changes) -> None:
    for name, content in changes.items():
        old = context.files.peek(name)
        is_unread = is_another_runs(context, name) and is_stale(context, name, old)
        if is_unread and not only_appends(name, old or b"", content):
            raise Problem(f"Another run wrote {name}, and you have not seen it, so no file was changed. {READ_IT}")


def _refuse_to_break(files: Files, changes: Changes) -> None:
    for name, content in changes.items():
        if content is not None:
            formats.refuse_to_break(name, _shown(files.peek(name), name), _shown(content, name))


def _originals(files: Files, changes: Changes, before: dict[str, str]) -> dict[str, _Original]:
    """For each file that the code moved or copied into place, what it takes over from its original."""
    names, found = {hash: name for name, hash in before.items()}, {}
    for name, content in changes.items():
        original = names.get(versions.digest(content)) if content else None
        if original and (name not in before or original in changes):
            original = files.folder.locate(original)[0]
            found[name] = _Original(files.mode(original), files.is_personal(original, content))
    return found


async def _seek_approval(context: ToolContext, changes: Changes, *, sandboxed: bool) -> None:
    """Ask the person before saving changes to their writing or to standing instructions.

    The ask is keyed by the changes themselves, as code that is run again may make others.
    """
    files, guards, diffs = context.files, context.instructions.guards, {}
    for name, content in changes.items():
        loses = files.is_personal(name, old := files.peek(name)) and not await off_loop(
            old, partial(only_appends, name, old or b"", content)
        )
        if guards(name) or (loses and sandboxed):  # code with no sandbox has been approved already
            diffs[name] = versions.diff(_shown(old, name), _shown(content, name), name)
    part = f":{hashlib.sha256(repr(changes).encode()).hexdigest()[:12]}"
    for ask in list(context.history.asks.values()):
        if ask.call.startswith(f"{context.call}:") and ask.call != context.call + part:
            context.agent.withdraw_ask(ask.call)
    if diffs:
        in_person, detail = any(map(guards, diffs)), "\n".join(diffs.values())
        question = f"{context.agent.name}'s code wants to change {', '.join(diffs)}"
        question += f". {STANDING}" if in_person else ", which you wrote or edited."
        await approval.seek(context, "run_python", question, detail, is_overwrite=True, in_person=in_person, part=part)


def _shown(content: bytes | None, name: str) -> str:
    try:
        return reading.decode(content or b"", name)
    except Problem:
        return f"({len(content or b''):,} bytes that are not text)"


def _save(context: ToolContext, name: str, content: bytes | None, base: str, original: _Original) -> str:
    files = context.files
    now = files.observe(name, context.agent.emit)
    removes_a_link = content is None and files.place(name).is_symlink()  # the code had a copy of its target
    if versions.digest(now) != base and not removes_a_link:
        return f"{name} was changed by someone else meanwhile, so the code's version was not saved."
    personal = files.is_personal(name, now) and keeps_a_line(_shown(now, name), _shown(content, name))
    event = files.write(
        name,
        content,
        context.agent.name,
        context.agent.emit,
        personal=personal or original.is_personal,
        call=context.call,
        mode=original.mode,
    )
    context.saw[name] = event.hash
    return f"Removed {name}." if content is None else f"Saved {name} (version {event.version})."
