"""The user's skills, which are listed by name and read on demand."""

from teamroom.agents.instructions import SKILL
from teamroom.agents.models import window
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.tool import tool
from teamroom.workspace import documents
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.folder import Folder

LISTED = 50


@tool()
async def read_skill(context: ToolContext, name: str, file_name: str = SKILL) -> str:
    """Read a skill's instructions, or another of its files."""
    skills = context.instructions.skills
    if name not in skills:
        raise Problem(f"There is no skill called {name}. {suggest(name, skills)}")
    folder = Folder(skills[name].folder)
    if not folder.has(file_name):
        raise Problem(f"The skill {name} has no file {file_name}. {suggest(file_name, folder.names())}")
    text = window.clip(documents.read(folder.locate(file_name)[1], file_name).text, context.budget)
    others = [each for each in folder.names(LISTED) if each != SKILL] if file_name == SKILL else []
    return text + (f"\n\nIts other files: {', '.join(others)}" if others else "")
