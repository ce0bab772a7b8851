"""The teams there are, and finding each member: in the file, then the user's teams, then the built-in ones."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from teamroom.agents.plugins import loading
from teamroom.agents.teams.catalogue import paths, team_files
from teamroom.agents.teams.roster import Member, Roster, Team
from teamroom.agents.teams.team_file import TeamFile
from teamroom.agents.tools import TOOLS, outside
from teamroom.workspace.errors import Problem, suggest


def find(team: str) -> TeamFile:
    if team.endswith(".toml") or "/" in team:
        return TeamFile.read(Path(team))
    known = team_files()
    if team.casefold() not in known:
        raise Problem(f"There is no team called {team}. {suggest(team, known)} `teamroom teams` lists them.")
    return TeamFile.read(known[team.casefold()])


def load(team: str) -> Roster:
    file = find(team)
    return gather(file.start, [file], ())


def gather(start: str, files: list[TeamFile], own_tools: Collection[str]) -> Roster:
    gathering = _Gathering(files, own_tools)
    start = gathering.add(start, files[0], "start", ())
    members = dict(gathering.members)
    for file in files:
        for name in file.members:  # a fault is reported also in a part that `start` does not reach
            gathering.add(name, file, name, ())
    return Roster(start, members)


class _Gathering:
    def __init__(self, files: list[TeamFile], own_tools: Collection[str]) -> None:
        self.members: dict[str, Member] = {}
        self._given, self._others = files, list[TeamFile]()
        self._tools = {*TOOLS, *own_tools}
        for path in paths():
            with suppress(Problem):  # a broken file is reported only to those who ask for it
                self._others.append(TeamFile.read(path))

    def add(self, wanted: str, asker: TeamFile, where: str, above: tuple[str, ...]) -> str:
        """Take in a member and all under it, and return its name as declared."""
        name, file = self._look_up(wanted, asker, where)
        if name in above:
            circle = " → ".join([*above[above.index(name) :], name])
            raise asker.fault(f"a team cannot contain itself: {circle}. Remove one of these members.", where, wanted)
        if name in self.members:
            return name
        self.members[name] = member = file.members[name]
        self._check_tools(name, member, file)
        if isinstance(member, Team):
            inner = {
                each.casefold(): self.add(each, file, file.line_of(name), (*above, name)) for each in member.members
            }
            reviewer = member.reviewer and inner[member.reviewer.casefold()]
            self.members[name] = replace(member, members=list(dict.fromkeys(inner.values())), reviewer=reviewer)
        return name

    def _check_tools(self, name: str, member: Member, file: TeamFile) -> None:
        for tool in member.tools:
            if outside.is_outside(tool):
                if fault := outside.fault(tool):
                    raise file.fault(
                        f"{name} has a tool that cannot be found, {tool!r}. {fault}", file.line_of(name), tool
                    )
            elif tool not in self._tools and tool not in (installed := loading.installed()).tools:
                advice = " ".join([suggest(tool, [*sorted(self._tools), *installed.tools]), *installed.faults])
                raise file.fault(f"{name} has an unknown tool, {tool!r}. {advice}", file.line_of(name), tool)

    def _look_up(self, wanted: str, asker: TeamFile, where: str) -> tuple[str, TeamFile]:
        if found := _declared(wanted, self._given):
            return found
        path = team_files().get(wanted.casefold())
        if path and path not in [file.path for file in self._given]:
            named = TeamFile.read(path)
            if named.start.casefold() != wanted.casefold() and named.start in named.members:
                return named.start, named
        if found := _declared(wanted, self._others):
            return found
        known = [name for file in (*self._given, *self._others) for name in file.members]
        raise asker.fault(f"there is no agent or team called {wanted!r}. {suggest(wanted, known)}", where, wanted)


def _declared(wanted: str, files: list[TeamFile]) -> tuple[str, TeamFile] | None:
    return next(((name, file) for file in files for name in file.members if name.casefold() == wanted.casefold()), None)
