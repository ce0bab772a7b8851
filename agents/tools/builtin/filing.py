"""Moving and deleting files. Every version stays in the journal. A link is moved or deleted, never its target."""

from msgspec.structs import replace

from teamroom.agents.tools.changes import guard_instructions, is_another_runs, is_stale
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.tool import Proposal, tool
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.files import disk, locks
from teamroom.workspace.files.versions import digest


@tool()
async def move_document(context: ToolContext, file_name: str, to: str) -> Proposal:
    """Rename a file, or move it into a folder."""
    files = context.files
    name, place = files.folder.locate(file_name, follow=False)
    is_folder = to == "." or to.endswith("/") or (to.strip("./") and files.place(to).is_dir())
    target, new_place = files.folder.locate(f"{to.rstrip('/')}/{place.name}" if is_folder else to, follow=False)
    if target == name:
        raise Problem(f"{name} already has that name.")
    result = f"Moved {name} to {target}."
    if context.call in context.calls.writes:
        return Proposal(lambda: _finish(context, name, result))
    content, replaced = _current(context, name), files.observe(target, context.agent.emit)
    if place.exists() and new_place.exists() and place.samefile(new_place):
        raise Problem(f"{name} and {target} are one file on this disk. Move it to another name first.")
    if is_another_runs(context, target) and is_stale(context, target, replaced):
        raise Problem(f"Another run has written {target}, so nothing was moved. Read it first, or choose another name.")
    personal = files.is_personal(name, content)

    async def perform() -> str:
        if (_current(context, name), files.peek(target)) != (content, replaced):
            raise Problem(f"{name} or {target} has changed meanwhile, so nothing was moved. Try again.")
        locks.refuse_if_open(place)  # or it would be copied, and then not removed
        event = files.write(
            target,
            disk.relinked(place, new_place) if place.is_symlink() else content,
            context.agent.name,
            lambda new: context.agent.emit(replace(new, moved_from=name)),
            personal=personal,
            call=context.call,
            mode=files.mode(name),
        )
        context.saw[target] = event.hash
        return await _finish(context, name, result)

    over = f", in place of the {target} that is there" if replaced is not None else ""
    question = f"{context.agent.name} wants to move {_described(context, name)} to {target}{over}."
    asks = personal or files.is_personal(target, replaced)
    return guard_instructions(context, Proposal(perform, question if asks else ""), question, name, target)


@tool()
async def delete_document(context: ToolContext, file_name: str) -> Proposal:
    """Delete a file."""
    files = context.files
    name = files.folder.locate(file_name, follow=False)[0]
    result = f"Deleted {name}. Its history keeps it."
    if context.call in context.calls.writes:
        return Proposal(lambda: _finish(context, name, result))
    personal = files.is_personal(name, _current(context, name))

    async def perform() -> str:
        _current(context, name)
        _remove(context, name)
        return result

    question = f"{context.agent.name} wants to delete {_described(context, name)}" + (
        ", which you wrote or edited." if personal else "."
    )
    return guard_instructions(context, Proposal(perform, question if personal else ""), question, name)


def _described(context: ToolContext, name: str) -> str:
    return f"the link {name}" if context.files.place(name).is_symlink() else name


def _current(context: ToolContext, name: str) -> bytes:
    if (content := context.files.observe(name, context.agent.emit)) is None:
        raise Problem(f"{name} is not in the workspace. {suggest(name, context.sources.in_workspace())}".strip())
    if is_stale(context, name, content):
        raise Problem(f"{name} has changed since you last saw it, so it was left. Read it, then try again.")
    return content


async def _finish(context: ToolContext, name: str, result: str) -> str:
    """Complete a move or a deletion, which the engine may have died in, by removing the old file if it is unchanged."""
    old = context.files.versions.latest(name, until=context.calls.writes[context.call].seq - 1)
    if old and digest(context.files.peek(name)) == old.hash:
        _remove(context, name)
    return result


def _remove(context: ToolContext, name: str) -> None:
    context.files.write(name, None, context.agent.name, context.agent.emit, personal=False, call=context.call)
    context.saw[name] = ""
