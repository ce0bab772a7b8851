"""Asking once before a team may start a program or import code, and before a project's own team runs."""

import hashlib
import shlex
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from teamroom.agents.teams import external, library
from teamroom.agents.teams.library import Gathered
from teamroom.workspace.journal import events
from teamroom.workspace.journal.link import NeedsTrust
from teamroom.workspace.settings import home
from teamroom.workspace.text.wording import listed, one_line

OUTSIDE = (
    "An outside agent is outside teamroom's sandbox, and outside its limits on cost. It gets a copy of the workspace "
    "and the sources, and may send them to its own provider."
)


def check(team: str, gathered: Gathered, *, given: bool, own: Collection[str] = ()) -> None:
    """Raise NeedsTrust if the team needs the person's trust, unless that is `given` now or was before.

    Trust is for this team and for what it does now, so a change to that asks again. A program vouches for its `own`
    tools.
    """
    _settle(_project_doubt(gathered) | _program_doubt(team, gathered, own), given=given)


def check_project(gathered: Gathered, *, given: bool) -> None:
    """As `check`, for only what comes from a project."""
    _settle(_project_doubt(gathered), given=given)


def _settle(doubts: dict[Path, str], *, given: bool) -> None:
    """`doubts` has what to tell the person, by the file that marks their trust in it."""
    doubts = {mark: text for mark, text in doubts.items() if not mark.exists()}
    if doubts and not given:
        raise NeedsTrust("\n".join(doubts.values()))
    for mark in doubts:
        with suppress(OSError):  # it will only ask again
            mark.parent.mkdir(parents=True, exist_ok=True)
            mark.touch()


def is_accepted(gathered: Gathered) -> bool:
    """Whether all of the team that comes from a project has been accepted as it now is."""
    return all(mark.exists() for mark in _project_doubt(gathered))


def _mark(*facts: object) -> Path:
    return home.state_dir() / "trusted" / hashlib.sha256(events.encode(facts)).hexdigest()


def _program_doubt(team: str, gathered: Gathered, own: Collection[str]) -> dict[Path, str]:
    entries = {tool for member in gathered.roster.members.values() for tool in member.tools if tool not in own}
    risks = sorted(set(filter(None, map(external.risk, entries))))
    programs = gathered.roster.programs()
    risks += [f"start {shlex.join(command)} as the outside agent {name}" for name, command in programs.items()]
    lines = [f"The team {team} would, with all your rights:", *(f"  {risk}" for risk in risks)]
    if programs:
        lines.append(OUTSIDE)
    return {_mark(team, risks): "\n".join(lines)} if risks else {}


def _project_doubt(gathered: Gathered) -> dict[Path, str]:
    roster = gathered.roster
    texts = {str(file.path): file.text for file in (*gathered.given, *gathered.files.values()) if file.is_projects}
    if not texts:
        return {}
    known = {name.casefold() for file in library.shared_files() for name in file.members}
    members = roster.members.values()
    models = [model for each in members for model in (each.model, each.fallback_model, each.checker_model) if model]
    facts = {
        "Members": listed(list(roster.members)),
        "Tools": ", ".join(roster.tools_in(roster.start)) or "none",
        "Models": ", ".join(dict.fromkeys(models)),
        "Programs": ", ".join(map(shlex.join, roster.programs().values())),
        "In place of your own or the built-in": ", ".join(
            name for name, file in gathered.files.items() if file.is_projects and name.casefold() in known
        ),
    }
    opening = f"This team comes with the project, and is new or has changed. Its roles are in {listed(list(texts))}."
    lines = [opening, *(f"  {title}: {one_line(fact, len(fact))}" for title, fact in facts.items() if fact)]
    return {_mark(texts): "\n".join(lines)}
