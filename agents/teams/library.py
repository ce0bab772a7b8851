"""The teams there are, and finding each member: in the file, then the user's teams, then the built-in ones."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from teamroom.agents.teams import catalogue, external, markdown_agent
from teamroom.agents.teams.catalogue import Entry
from teamroom.agents.teams.roster import Member, Roster, Team
from teamroom.agents.teams.team_file import TeamFile, ToolCheck
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.settings import config

DEEPEST = 20
"""The most levels of teams."""


class Gathered(NamedTuple):
    roster: Roster
    files: dict[str, TeamFile]
    """The file that declares each member of the roster."""
    given: list[TeamFile]

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for file in self.files.values() for note in file.notes))


def find(team: str, check_tool: ToolCheck, cwd: str = "") -> TeamFile:
    """Read a team's file, given its path, or its name as a person in the folder `cwd` knows it."""
    if config.is_team_path(team):
        return read(Entry(Path(team), "yours"), check_tool)
    known = catalogue.team_files()
    if team.casefold() not in known:
        known = catalogue.entries(cwd)
    if team.casefold() not in known:
        raise Problem(f"There is no team called {team}. {suggest(team, known)} `teamroom teams` lists them.")
    return read(known[team.casefold()], check_tool)


def read(entry: Entry, check_tool: ToolCheck) -> TeamFile:
    path = entry.path
    file = markdown_agent.read(path, check_tool) if catalogue.is_markdown(path) else TeamFile.read(path)
    if entry.origin == "project":
        file.is_projects, file.shared = True, False
    return file


def load(team: str, check_tool: ToolCheck, cwd: str = "") -> Gathered:
    file = find(team, check_tool, cwd)
    return gather(file.start, [file], check_tool, cwd)


def gather(start: str, files: list[TeamFile], check_tool: ToolCheck, cwd: str = "") -> Gathered:
    """Build the roster of `start` and all under it, looking first in `files`, and check every member of those."""
    gathering = _Gathering(files, check_tool, cwd)
    start = gathering.add(start, files[0], "start", ())
    gathered = Gathered(Roster(start, dict(gathering.members)), dict(gathering.files), files)
    for file in files:
        for name in file.members:  # a fault is reported also in a part that `start` does not reach
            gathering.add(name, file, name, ())
    return gathered


def shared_files() -> list[TeamFile]:
    """The files whose members any team may name, the user's first."""
    files = []
    for path in catalogue.paths():
        with suppress(Problem):  # a broken file is reported only to those who ask for it
            files.append(TeamFile.read(path))
    return [file for file in files if file.shared]


class _Gathering:
    def __init__(self, files: list[TeamFile], check_tool: ToolCheck, cwd: str) -> None:
        self.members: dict[str, Member] = {}
        self.files: dict[str, TeamFile] = {}
        self._given, self._check_tool, self._cwd = files, check_tool, cwd
        self._levels: dict[str, int] = {}
        """How many levels of teams each member is or holds."""

    @cached_property
    def _shared(self) -> list[TeamFile]:
        return shared_files()

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        return catalogue.entries(self._cwd)

    def add(self, wanted: str, asker: TeamFile, where: str, above: tuple[str, ...]) -> str:
        """Add a member and all under it, and return its name as declared."""
        name, file = self._look_up(wanted, asker, where)
        if name in above:
            circle = " → ".join([*above[above.index(name) :], name])
            raise asker.fault(f"a team cannot contain itself: {circle}. Remove one of these members.", where, wanted)
        if len(above) + self._levels.get(name, isinstance(file.members[name], Team)) > DEEPEST:
            fix = "Put the inner ones side by side."
            raise asker.fault(f"{above[0]} has teams nested more than {DEEPEST} deep. {fix}", where, wanted)
        if name in self.members:
            return name
        self.members[name] = member = file.members[name]
        self.files[name] = file
        self._check_tools(name, member, file)
        if isinstance(member, Team):
            inner = {
                each.casefold(): self.add(each, file, file.header_of(name), (*above, name)) for each in member.members
            }
            self._levels[name] = 1 + max((self._levels.get(each, 0) for each in inner.values()), default=0)
            reviewer = member.reviewer and inner[member.reviewer.casefold()]
            self.members[name] = replace(member, members=list(dict.fromkeys(inner.values())), reviewer=reviewer)
        return name

    def _check_tools(self, name: str, member: Member, file: TeamFile) -> None:
        for tool in member.tools:
            if external.is_external(tool):
                if fault := external.fault(tool):
                    raise file.fault(
                        f"{name} has a tool that cannot be found, {tool!r}. {fault}", file.header_of(name), tool
                    )
            elif advice := self._check_tool(tool):
                raise file.fault(f"{name} has an unknown tool, {tool!r}. {advice}", file.header_of(name), tool)

    def _look_up(self, wanted: str, asker: TeamFile, where: str) -> tuple[str, TeamFile]:
        if found := _declared(wanted, self._given if asker.shared else [*self._given, asker]):
            return found
        found = _declared(wanted, self._shared)
        entry = (catalogue.team_files() if found else self._entries).get(wanted.casefold())
        if entry and self._may_stand_for(entry, asker):
            named = read(entry, self._check_tool)
            if named.start in named.members and (not found or _comes_first(named, wanted)):
                return named.start, named
        if found:
            return found
        known = [name for file in (*self._given, *self._shared) for name in file.members]
        raise asker.fault(f"there is no agent or team called {wanted!r}. {suggest(wanted, known)}", where, wanted)

    def _may_stand_for(self, entry: Entry, asker: TeamFile) -> bool:
        """Whether a file may be the member that has its name. A project's is one only of that project's teams."""
        is_given = entry.path in [file.path for file in self._given]
        return not is_given and (asker.is_projects or entry.origin != "project")


def _comes_first(named: TeamFile, wanted: str) -> bool:
    """Whether the file that has this name goes before a member that is declared under it elsewhere."""
    if named.shared:
        return named.start.casefold() != wanted.casefold()
    return (catalogue.BUILT_IN / f"{wanted.casefold()}.toml").exists()


def _declared(wanted: str, files: list[TeamFile]) -> tuple[str, TeamFile] | None:
    return next(((name, file) for file in files for name in file.members if name.casefold() == wanted.casefold()), None)
