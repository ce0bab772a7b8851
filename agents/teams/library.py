"""The teams there are, and finding each member: in the file, then the user's teams, then the built-in ones."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from teamroom.agents.teams.roster import Member, Roster, Team
from teamroom.agents.teams.team_file import TeamFile
from teamroom.workspace import home
from teamroom.workspace.errors import Problem, suggest

BUILT_IN = Path(__file__).with_name("builtin")


def team_files() -> dict[str, Path]:
    """By name, the user's first. One of theirs hides a built-in team of the same name."""
    found: dict[str, Path] = {}
    for path in _paths():
        found.setdefault(path.stem.casefold(), path)
    return found


def find(team: str) -> TeamFile:
    if team.endswith(".toml") or "/" in team:
        return TeamFile.read(Path(team))
    known = team_files()
    if team.casefold() not in known:
        raise Problem(f"There is no team called {team}. {suggest(team, known)} `teamroom teams` lists them.")
    return TeamFile.read(known[team.casefold()])


def load(team: str) -> Roster:
    file = find(team)
    gathering = _Gathering(file)
    start = gathering.add(file.start, file, "start", ())
    members = dict(gathering.members)
    for name in file.members:  # a fault is reported also in a part that `start` does not reach
        gathering.add(name, file, name, ())
    return Roster(start, members)


def _paths() -> list[Path]:
    return [path for folder in (home.config_dir() / "teams", BUILT_IN) for path in sorted(folder.glob("*.toml"))]


class _Gathering:
    def __init__(self, file: TeamFile) -> None:
        self.members: dict[str, Member] = {}
        self._files = [file]
        for path in _paths():
            with suppress(Problem):  # a broken file is reported only to those who ask for it
                self._files.append(TeamFile.read(path))

    def add(self, wanted: str, asker: TeamFile, where: str, above: tuple[str, ...]) -> str:
        """Take in a member and all under it, and return its name as declared."""
        name, file = self._look_up(wanted, asker, where)
        if name in above:
            circle = " → ".join([*above[above.index(name) :], name])
            raise asker.fault(f"a team cannot contain itself: {circle}. Remove one of these members.", where, wanted)
        if name not in self.members:
            self.members[name] = member = file.members[name]
            if isinstance(member, Team):
                inner = [self.add(each, file, file.line_of(name), (*above, name)) for each in member.members]
                self.members[name] = replace(member, members=list(dict.fromkeys(inner)))
        return name

    def _look_up(self, wanted: str, asker: TeamFile, where: str) -> tuple[str, TeamFile]:
        for file in self._files:
            for name in file.members:
                if name.casefold() == wanted.casefold():
                    return name, file
            if file is self._files[0] and (path := team_files().get(wanted.casefold())) not in (None, file.path):
                named = TeamFile.read(path or file.path)
                if named.start.casefold() != wanted.casefold() and named.start in named.members:
                    return named.start, named
        known = [name for file in self._files for name in file.members]
        raise asker.fault(f"there is no agent or team called {wanted!r}. {suggest(wanted, known)}", where, wanted)
