"""Work on a copy of the workspace: making the copy, finding what changed in it, and saving that like any change."""

import hashlib
import shutil
from collections.abc import Collection, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from teamroom.agents.tools import approval
from teamroom.agents.tools.changes import STANDING, keeps_a_line, only_appends
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.large import off_loop
from teamroom.workspace.errors import Problem
from teamroom.workspace.files import formats, locks, versions
from teamroom.workspace.files.files import Files
from teamroom.workspace.folder import Folder
from teamroom.workspace.review import editable
from teamroom.workspace.text import reading

MOST_BYTES = 500_000_000
MOST_FILES = 100_000
MOST_CHANGES = 200
Changes = dict[str, bytes | None]
"""The new content of each file, or None if it was removed."""
Hashes = dict[str, str]


class _Original(NamedTuple):
    mode: int | None = None
    is_personal: bool = False


def make(files: dict[str, Path], copy: Path, budget: int) -> tuple[Hashes, list[str]]:
    """Copy files, as far as `budget` bytes go. Return the hash of each that was copied, and the names of the rest."""
    hashes, left_out = {}, []
    for name, path in files.items():
        try:
            if (size := path.stat().st_size) > budget or not path.is_file():
                raise OSError
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy / name)
            hashes[name], budget = hash_of(copy / name), budget - size
        except OSError:
            left_out.append(name)
    return hashes, left_out


def hash_of(path: Path) -> str:
    return versions.digest(path.read_bytes())


def changes(folder: Folder, copy: Path, paths: Iterable[Path], before: Hashes, who: str) -> tuple[Changes, list[str]]:
    """What `who` has changed in a copy that now holds these paths, and the names of the files too large to save.

    A link could point at anything of the user's, so none is followed.
    """
    after = {path.relative_to(copy).as_posix(): path for path in paths if not path.is_symlink() and path.is_file()}
    changed = [name for name, path in after.items() if name not in before or hash_of(path) != before[name]]
    if len(changed) + len(gone := sorted(before.keys() - after.keys())) > MOST_CHANGES:
        raise Problem(f"{who} changed over {MOST_CHANGES} files, so none was saved.")
    too_large = [name for name in changed if after[name].stat().st_size > reading.MAX_BYTES]
    kept = {folder.locate(name)[0]: reading.read_bytes(after[name], name) for name in changed if name not in too_large}
    return kept | dict.fromkeys(gone), too_large


def too_large_to_save(name: str) -> str:
    return f"{name} is over {reading.MAX_BYTES // 10**6} MB, so it was not saved."


def refuse_if_untracked(files: Files, name: str, content: bytes | None) -> None:
    """Raise a Problem if this would replace a Word file of the person's, which only tracked changes may alter."""
    if content is not None and editable.is_word(name) and files.is_personal(name, files.peek(name)):
        raise Problem(
            f"{name} is the person's Word file, so nothing was saved over it. Only edit_document may change it, as "
            "that tracks each change. Otherwise save your version under another name."
        )


def refuse_to_break(files: Files, changes: Changes) -> None:
    for name, content in changes.items():
        if content is not None:
            formats.refuse_to_break(name, shown(files.peek(name), name), shown(content, name))


async def diffs_to_approve(context: ToolContext, changes: Changes, approved: Collection[str]) -> dict[str, str]:
    """The diff of each change to standing instructions, and of each to the person's writing that is not `approved`."""
    files, diffs = context.files, {}
    for name, content in changes.items():
        loses = files.is_personal(name, old := files.peek(name)) and not await off_loop(
            old, partial(only_appends, name, old or b"", content)
        )
        if context.instructions.guards(name) or (loses and name not in approved):
            word = await editable.word_contents_soon(old, name)
            diffs[name] = versions.diff(word.text if word else shown(old, name), shown(content, name), name)
    return diffs


async def seek_approval(context: ToolContext, tool: str, who: str, changes: Changes, diffs: dict[str, str]) -> None:
    """Ask the person about these diffs. The ask is keyed by the changes, as work that is done again may make others."""
    part = f":{hashlib.sha256(repr(changes).encode()).hexdigest()[:12]}"
    for ask in list(context.history.asks.values()):
        if ask.call.startswith(f"{context.call}:") and ask.call != context.call + part:
            context.agent.withdraw_ask(ask.call)
    if diffs:
        in_person, detail = any(map(context.instructions.guards, diffs)), "\n".join(diffs.values())
        question = f"{who} wants to change {', '.join(diffs)}"
        question += f". {STANDING}" if in_person else ", which you wrote or edited."
        await approval.seek(context, tool, question, detail, is_overwrite=True, in_person=in_person, part=part)


def shown(content: bytes | None, name: str) -> str:
    try:
        return reading.decode(content or b"", name)
    except Problem:
        return f"({len(content or b''):,} bytes that are not text)"


def save(context: ToolContext, changes: Changes, before: Hashes) -> dict[str, int]:
    """Save each change, unless its file is no longer as it was `before`. Return the version of each that was saved."""
    files, saved = context.files, {}
    for name in changes:  # or those before it would be saved, and those after it lost
        locks.refuse_if_open(files.place(name))
    originals = _originals(files, changes, before)
    for name, content in changes.items():
        now = files.observe(name, context.agent.emit)
        removes_a_link = content is None and files.place(name).is_symlink()  # the copy had its target
        if versions.digest(now) != before.get(name, "") and not removes_a_link:
            continue
        original = originals.get(name, _Original())
        personal = files.is_personal(name, now) and keeps_a_line(shown(now, name), shown(content, name))
        event = files.write(
            name,
            content,
            context.agent.name,
            context.agent.emit,
            personal=personal or original.is_personal,
            call=context.call,
            mode=original.mode,
        )
        context.saw[name], saved[name] = event.hash, event.version
    return saved


def _originals(files: Files, changes: Changes, before: Hashes) -> dict[str, _Original]:
    """For each file that was moved or copied into place, what it takes over from its original."""
    names, found = {hash: name for name, hash in before.items()}, {}
    for name, content in changes.items():
        original = names.get(versions.digest(content)) if content else None
        if original and (name not in before or original in changes):
            original = files.folder.locate(original)[0]
            found[name] = _Original(files.mode(original), files.is_personal(original, content))
    return found
