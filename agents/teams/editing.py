"""Opening a team as a draft, checking the draft, and saving it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from msgspec import to_builtins

from teamroom.agents.teams import catalogue, library, writing
from teamroom.agents.teams.library import Gathered
from teamroom.agents.teams.roster import Member, Roster, Team, name_fault
from teamroom.agents.teams.team_file import TeamFile, ToolCheck
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.link import WouldReplace
from teamroom.workspace.journal.team_draft import COMMAND_WORDS, DraftMember, TeamDraft
from teamroom.workspace.settings import home, own_files
from teamroom.workspace.text.reading import read_text
from teamroom.workspace.text.wording import listed


def opened(gathered: Gathered) -> TeamDraft:
    roster, file = gathered.roster, gathered.given[0]
    assert file.path
    is_toml = not catalogue.is_markdown(file.path)
    is_own = is_toml and not (file.is_projects or file.path.is_relative_to(_trials()))
    return TeamDraft(
        start=roster.start,
        members={name: _as_drafted(name, member) for name, member in roster.members.items()},
        about=catalogue.summary(file.path),
        name=file.path.stem,
        text=file.text if is_toml else "",
        path=str(file.path) if is_own and file.path.parent != catalogue.BUILT_IN else "",
        apart=[name for name in file.members if name not in roster.members],
        notes=gathered.notes,
    )


def checked_text(draft: TeamDraft, check_tool: ToolCheck) -> str:
    """The draft as a team file, which has been read back and checked as any other is."""
    taken = set[str]()
    for name in (*draft.members, *draft.apart):
        if why := name_fault(name, taken):
            raise Problem(why)
        taken.add(name.casefold())
    with suppress(Problem):  # a member that was borrowed from another file may be out of this one's reach
        text = writing.text_of(draft)
        if _shape(_read_back(text, check_tool)) == {name: each.members for name, each in draft.members.items()}:
            return text
    _read_back(text := writing.text_of(draft, whole=True), check_tool)
    return text


def _read_back(text: str, check_tool: ToolCheck) -> Roster:
    file = TeamFile.of_text(text)
    return library.gather(file.start, [file], check_tool).roster


def side_effects(draft: TeamDraft, text: str) -> str:
    """A warning if the edited file newly declares members that other teams would then get in place of their own."""
    file = TeamFile.of_text(text)
    if not (file.shared and Path(draft.path).parent == catalogue.own_folder()):
        return ""
    before = TeamFile.of_text(draft.text).members
    others = {name.casefold() for each in library.shared_files() for name in each.members}
    names = [name for name in file.members if name not in before and name.casefold() in others]
    return f"Other teams will get this file's {listed(names)} too, as it does not say shared = false." if names else ""


def save_for_trial(draft: TeamDraft, text: str) -> Path:
    """Keep a draft where it is no team of the person's, but a run and its follow-ups can read it."""
    path = _trials() / hashlib.sha256(text.encode()).hexdigest()[:16] / f"{own_files.name_like(draft.start)}.toml"
    own_files.write(path, text)
    return path


def save(draft: TeamDraft, text: str, name: str, cwd: str, *, replace: bool) -> Path:
    """Save a draft to its own file, or else among the person's teams as `name`."""
    if draft.path:
        path = Path(draft.path)
        if path.exists() and read_text(path) != draft.text and not replace:
            raise WouldReplace(f"{path} has changed since you opened it.")
    else:
        path = _place_for(draft, name, cwd, replace=replace)
    own_files.write(path, text)
    return path


def _place_for(draft: TeamDraft, name: str, cwd: str, *, replace: bool) -> Path:
    if name.casefold() in COMMAND_WORDS:
        raise Problem(f"/team {name} is a command, so a team cannot have that name. Choose another.")
    path, rival = own_files.path_for(catalogue.own_folder(), name), catalogue.entries(cwd).get(name.casefold())
    if rival and rival.origin == "yours" and not catalogue.is_markdown(rival.path):
        path = rival.path
    if os.path.lexists(path) and not replace:
        raise WouldReplace(f"You already have a team called {name}, in {path}.")
    is_its_original = name.casefold() == draft.name.casefold()
    if rival and not (replace or is_its_original):
        raise WouldReplace(f"There is already a team called {name} ({rival.origin}). Yours would take its name.")
    return path


def _shape(roster: Roster) -> dict[str, list[str]]:
    return {name: member.members if isinstance(member, Team) else [] for name, member in roster.members.items()}


def _as_drafted(name: str, member: Member) -> DraftMember:
    drafted = DraftMember(role=member.role, tools=list(member.tools), was=name, settings=to_builtins(member))
    if isinstance(member, Team):
        drafted.kind, drafted.members, drafted.reviewer = member.kind, list(member.members), member.reviewer
    drafted.settings = writing.keys_of(drafted)
    return drafted


def _trials() -> Path:
    return home.state_dir() / "trials"
