"""How a team that is being edited is drawn: a row for each member, and all about the chosen one."""

import shlex
from functools import partial

from textual.content import Content

from teamroom.tui.screen.text import paint
from teamroom.workspace.journal.events import Names
from teamroom.workspace.journal.team_draft import Kind, TeamDraft
from teamroom.workspace.text import abilities

WAYS: dict[Kind, str] = {
    "supervisor": "A lead hands out the work",
    "channel": "The members take turns in one conversation",
    "debate": "The members argue, and a moderator writes it up",
}
WIDEST_NAME = 34


def rows(draft: TeamDraft) -> list[Content]:
    paths = list(draft.walk())
    names = [paint.text(_branch(draft, path), paint.MUTED) + _name(draft, path) for path in paths]
    width = min(max(name.cell_length for name in names), WIDEST_NAME)
    return [
        paint.joined(name.truncate(width, ellipsis=True, pad=True), _gist(draft, path), between="  ")
        for name, path in zip(names, paths, strict=True)
    ]


def details(draft: TeamDraft, name: str) -> list[paint.Block]:
    member, facts = draft.members[name], {}
    if member.kind != "agent":
        facts["How"] = WAYS[member.kind]
    if member.has_reviewer:
        facts["Reviewer"] = member.reviewer or "none"
    is_agent = member.kind == "agent"  # of a team, "Tools none" would seem to be about its members
    if program := member.settings.get("acp"):
        facts["Program"] = shlex.join(program)
        facts["Tools"] = ", ".join(["its own", *map(abilities.of, member.tools)])
    elif member.has_tools and (member.tools or is_agent):
        facts["Tools"] = abilities.listed(member.tools) or "none"
    shown = ("kind", "role", "tools", "members", "reviewer", "acp")
    if more := [f"{key.replace('_', ' ')}: {value}" for key, value in member.settings.items() if key not in shown]:
        facts["Also"] = ", ".join(more)
    if member.has_role and (member.role or is_agent):
        facts["Role"] = member.role or "none"
    if member.members:
        facts["Members"] = "\n".join(f"{each}: {_equipment(draft, each)}" for each in member.members)
    return [
        partial(paint.wrapped, paint.text(piece), first=paint.text(f"{'' if at else title:<10}", paint.MUTED))
        for title, fact in facts.items()
        for at, piece in enumerate(paint.pieces(fact))
    ]


def _equipment(draft: TeamDraft, name: str) -> str:
    member = draft.members[name]
    if member.settings.get("acp"):
        return "an outside agent"
    return f"a team of {len(member.members)}" if member.members else abilities.listed(member.tools) or "no tools"


def _branch(draft: TeamDraft, path: Names) -> str:
    is_last = [draft.members[path[at]].members[-1] == name for at, name in enumerate(path[1:])]
    above = "".join("  " if each else "│ " for each in is_last[:-1])
    return above + ("└ " if is_last[-1] else "├ ") if is_last else ""


def _name(draft: TeamDraft, path: Names) -> Content:
    is_team = draft.members[path[-1]].kind != "agent"
    return paint.line(f"#{path[-1]}", "bold $text-primary") if is_team else paint.line(path[-1], "bold")


def _gist(draft: TeamDraft, path: Names) -> Content:
    member = draft.members[path[-1]]
    team = draft.members[path[-2]] if path[1:] else None
    reviews = team is not None and team.has_reviewer and team.reviewer == path[-1]
    words = member.role if member.kind == "agent" else WAYS[member.kind]
    return paint.joined(paint.text("(reviewer)" if reviews else "", "$text-accent"), paint.line(words, paint.MUTED))
