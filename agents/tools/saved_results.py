"""Saving a query's whole result as a file, with the approval and the version that any other change has."""

from teamroom.agents.tools import approval, changes
from teamroom.agents.tools.context import ToolContext
from teamroom.workspace.errors import Problem
from teamroom.workspace.grid import grid as grids
from teamroom.workspace.grid import lookup


def target(context: ToolContext, save_as: str, inputs: list[str]) -> str:
    """The name to save under. Raises a Problem if the result is not to go there."""
    files = context.files
    context.sources.refuse_if_left_out(name := grids.file_name(files.folder, save_as))
    if name in inputs:
        raise Problem(f"{name} is what the query reads. Save the result under another name.")
    if (content := files.peek(name)) and lookup.in_file(files, name, content):
        raise Problem(f"{name} is a filled table, and would lose its evidence. Save the result under another name.")
    return name


async def save(context: ToolContext, name: str, content: bytes, tool: str) -> int:
    """Write the file, and return its version."""
    files = context.files
    if not (saved := context.calls.writes.get(context.call)):  # or it was journaled just before the engine died
        old, is_guarded = files.observe(name, context.agent.emit), context.instructions.guards(name)
        if is_guarded or files.is_personal(name, old):
            why = changes.STANDING if is_guarded else "You wrote or edited it."
            question = f"{context.agent.name} wants to save a query's result as {name}. {why}"
            await approval.seek(context, tool, question, "", is_overwrite=True, in_person=is_guarded)
        if files.peek(name) != old or changes.is_stale(context, name, old):
            raise Problem(f"{name} has changed since you last saw it, so nothing was written. {changes.READ_IT}")
        saved = files.write(name, content, context.agent.name, context.agent.emit, personal=False, call=context.call)
    context.saw[name] = saved.hash
    return saved.version
