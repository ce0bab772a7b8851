"""Moving and deleting files. Every version stays in the journal."""

from msgspec.structs import replace

from teamroom.agents.tools.changes import guarded, is_stale
from teamroom.agents.tools.tool import Proposal, Use, tool
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.files.versions import digest


@tool()
def move_document(use: Use, file_name: str, to: str) -> Proposal:
    """Rename a file, or move it into a folder."""
    job, files = use.job, use.job.run.files
    name = files.folder.locate(file_name)[0]
    is_folder = to.endswith("/") or (to.strip("./") and files.folder.locate(to)[1].is_dir())
    target = files.folder.locate(f"{to.rstrip('/')}/{name.rpartition('/')[2]}" if is_folder or to == "." else to)[0]
    if target == name:
        raise Problem(f"{name} already has that name.")
    result = f"Moved {name} to {target}."
    if use.call in job.log.writes:
        return Proposal(lambda: _finish(use, name, target, result))
    content, replaced = _current(use, name), files.observe(target, job.emit)
    if replaced is not None and files.folder.locate(name)[1].samefile(files.folder.locate(target)[1]):
        raise Problem(f"{name} and {target} are one file on this disk. Move it to another name first.")
    personal = files.is_personal(name, content)

    def perform() -> str:
        if (_current(use, name), files.peek(target)) != (content, replaced):
            raise Problem(f"{name} or {target} has changed meanwhile, so nothing was moved. Try again.")
        event = files.write(
            target,
            content,
            job.name,
            lambda new: job.emit(replace(new, moved_from=name)),
            personal=personal,
            call=use.call,
        )
        use.saw[target] = event.hash
        return _finish(use, name, target, result)

    over = f", in place of the {target} that is there" if replaced is not None else ""
    question = f"{job.name} wants to move {name} to {target}{over}."
    asks = personal or files.is_personal(target, replaced)
    return guarded(use, Proposal(perform, question if asks else ""), question, name, target)


@tool()
def delete_document(use: Use, file_name: str) -> Proposal:
    """Delete a file."""
    job, files = use.job, use.job.run.files
    name = files.folder.locate(file_name)[0]
    result = f"Deleted {name}. Its history keeps it."
    if use.call in job.log.writes:
        return Proposal(lambda: _finish(use, name, None, result))
    personal = files.is_personal(name, _current(use, name))

    def perform() -> str:
        _current(use, name)
        _remove(use, name)
        return result

    question = f"{job.name} wants to delete {name}" + (", which you wrote or edited." if personal else ".")
    return guarded(use, Proposal(perform, question if personal else ""), question, name)


def _current(use: Use, name: str) -> bytes:
    run = use.job.run
    if (content := run.files.observe(name, use.job.emit)) is None:
        raise Problem(f"{name} is not in the workspace. {suggest(name, run.folder.names())}".strip())
    if is_stale(use.job, name, content):
        raise Problem(f"{name} has changed since you last saw it, so it was left. Read it, then try again.")
    return content


def _finish(use: Use, name: str, target: str | None, result: str) -> str:
    """Remove the old file if it is still the one that was dealt with, as it is when the engine died half way."""
    last = use.job.log.writes[use.call]
    expected = last.hash if last.file_name == target else last.base
    if digest(use.job.run.files.peek(name)) == expected:
        _remove(use, name)
    return result


def _remove(use: Use, name: str) -> None:
    use.job.run.files.write(name, None, use.job.name, use.job.emit, personal=False, call=use.call)
    use.saw[name] = ""
