"""Having the model draft a team from a person's description, before there is any run."""

from dataclasses import replace
from typing import Any

import msgspec

from teamroom.agents import prompts
from teamroom.agents.engine import making, run_options
from teamroom.agents.engine.plugins import check_tool
from teamroom.agents.engine.runner import Runner
from teamroom.agents.models.messages import Request, Silent, Turn, examples, record
from teamroom.agents.run import structured
from teamroom.agents.run.run import WEB_TOOLS
from teamroom.agents.teams import editing
from teamroom.agents.teams.roster import Roster
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal.team_draft import DraftMember, Kind, TeamDraft
from teamroom.workspace.settings import secrets
from teamroom.workspace.text import abilities
from teamroom.workspace.text.wording import listed, one_line, printable

ATTEMPTS = 2
MOST_MEMBERS = 12
LONGEST_NAME = 40
LONGEST_REPLY = 3000
"""In tokens."""
KINDS: tuple[Kind, ...] = ("supervisor", "channel", "debate")


class _Member(msgspec.Struct):
    name: str
    role: str
    tools: list[str] | None = None


class _Team(msgspec.Struct):
    """All that is read of a reply. So the model can set nothing else, such as a member's model."""

    members: list[_Member]
    name: str | None = None
    about: str | None = None
    kind: str | None = None
    reviewer: str | None = None


async def draft(command: cmd.DraftTeam, folder: Folder, runner: Runner) -> TeamDraft:
    if not command.text.strip():
        raise Problem("Say what the team is for, as in /team new A researcher, a writer and a strict editor.")
    options = msgspec.structs.replace(run_options.for_new_run(folder, command.setup), allow_tool=[], sources=[])
    resolved = await run_options.resolve(options, Roster("", {}), command.setup, runner.tools, None)
    offer = making.tools_on_offer()
    usable = {name: about for name, about in offer.items() if not (options.private and name in WEB_TOOLS)}
    model = await runner.open(resolved.endpoint, options)
    description, fault = secrets.redact(command.text), ""
    request = _request(description, usable, is_small=model.profile.is_small)
    try:
        for _ in range(ATTEMPTS):
            reply = await model.complete(request, Silent())
            try:
                team = _read(structured.fields(reply, request), usable)
                editing.checked_text(team, check_tool)
                return msgspec.structs.replace(team, tools=offer)
            except Problem as problem:
                fault = str(problem)
                again = Turn("user", f"{description}\n\nYour last draft could not be used: {fault}")
                request = replace(request, turns=[*request.turns[:-1], again])
    finally:
        await model.close()
    raise Problem(f"The model's draft could not be used: {fault} Describe the team in other words, or try /model.")


def _request(description: str, tools: dict[str, str], *, is_small: bool) -> Request:
    text = {"type": "string"}
    member = record(name=text, role=text, tools={"type": "array", "items": text | {"enum": list(tools)}})
    schema = record(
        name=text,
        about=text,
        members={"type": "array", "items": member},
        kind=text | {"enum": list(KINDS)},
        reviewer={"type": ["string", "null"]},
    )
    system = prompts.render("team", tools="\n".join(f"- {name}: {about}" for name, about in tools.items()))
    turns = examples("team") if is_small else []
    return Request(
        system, [*turns, Turn("user", description)], schema=schema, schema_name="team", max_tokens=LONGEST_REPLY
    )


def _read(fields: dict[str, Any], tools: dict[str, str]) -> TeamDraft:
    try:
        reply = msgspec.convert(fields, _Team)
    except msgspec.ValidationError:
        raise Problem("it was not a whole JSON object of the form asked for.") from None
    if not 0 < len(reply.members) <= MOST_MEMBERS:
        raise Problem(f"a team has 1 to {MOST_MEMBERS} members.")
    team = TeamDraft(start="", members={}, about=reply.about or "")
    for member in reply.members:
        own = [tool for tool in dict.fromkeys(member.tools or ()) if tool in tools]
        team.start = team.free_name(_name(member.name))
        team.members[team.start] = DraftMember(role=printable(member.role).strip(), tools=own)
    if unknown := {one_line(tool, 60) for each in reply.members for tool in each.tools or () if tool not in tools}:
        team.notes.append(f"Left out, as no member can do it here: {listed(sorted(map(abilities.of, unknown)), 5)}.")
    if len(team.members) > 1:
        names = {name.casefold(): name for name in team.members}
        lead = DraftMember(kind=next((kind for kind in KINDS if kind == reply.kind), KINDS[0]), members=[*team.members])
        lead.reviewer = names.get(_name(reply.reviewer or "").casefold())
        name = _name(reply.name or "") or "desk"
        team.start = team.free_name(f"{name} team" if team.is_taken(name) else name)
        team.members[team.start] = lead
    return team


def _name(words: str) -> str:
    return one_line(printable(words), LONGEST_NAME).lstrip("@# ")
