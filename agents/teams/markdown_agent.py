"""One agent in a Markdown file with front matter, as Claude Code and opencode define theirs."""

from pathlib import Path
from typing import Any

from teamroom.agents.teams import foreign_tools
from teamroom.agents.teams.roster import Agent
from teamroom.agents.teams.team_file import TeamFile, ToolCheck
from teamroom.workspace.errors import Problem
from teamroom.workspace.text import front_matter
from teamroom.workspace.text.reading import read_text
from teamroom.workspace.text.wording import listed, one_line, printable

SETTINGS = {"temperature": "temperature", "maxTurns": "max_rounds", "steps": "max_rounds", "maxSteps": "max_rounds"}
UNUSED = ("hooks", "mcpServers", "skills", "memory")


def read(path: Path, check_tool: ToolCheck) -> TeamFile:
    text = read_text(path)
    fields, body = front_matter.split(text, str(path))
    if fields is None:
        raise Problem(f"{path} has no front matter. Start it with `---`, lines such as `tools: Read`, and `---` again.")
    name, grant = name_of(path, fields), foreign_tools.granted(fields, check_tool)
    file = TeamFile(path, text, start=name, shared=False, notes=_notes(name, fields, grant))
    agent = {ours: fields[theirs] for theirs, ours in SETTINGS.items() if fields.get(theirs) is not None}
    role = printable(body).strip() or description(fields)
    file.declare(name, agent | {"role": role, "tools": grant.tools}, Agent, {})
    return file


def name_of(path: Path, fields: dict[str, Any]) -> str:
    return _text(fields, "name") or path.stem


def description(fields: dict[str, Any]) -> str:
    return _text(fields, "description")


def _text(fields: dict[str, Any], key: str) -> str:
    value = fields.get(key)
    return one_line(value) if isinstance(value, str) else ""


def _notes(name: str, fields: dict[str, Any], grant: foreign_tools.Grant) -> list[str]:
    notes = []
    if grant.unmatched:
        notes.append(f"{name} goes without tools that have no match here: {listed(grant.unmatched)}.")
    if grant.limited:
        notes.append(f"{name} goes without tools whose limits cannot be kept here: {listed(grant.limited)}.")
    if not grant.tools:
        notes.append(f"{name} has no tools, as it gets only those that its file names, as in `tools: Read, Write`.")
    if (model := _text(fields, "model")) not in ("", "inherit"):
        notes.append(f"{name} works with the run's model, and not {model}.")
    if unused := [key for key in UNUSED if fields.get(key)]:
        notes.append(f"These settings of {name} are not used: {', '.join(unused)}.")
    return notes
