"""A team that is being edited, as it passes between the screen and the engine."""

from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from teamroom.workspace.journal.events import Names

Kind = Literal["agent", "supervisor", "channel", "debate"]
COMMAND_WORDS = ("new", "edit")
"""What follows /team and is not a team's name."""


class DraftMember(Struct, kw_only=True):
    kind: Kind = "agent"
    role: str = ""
    tools: list[str] = []
    members: list[str] = []
    reviewer: str | None = None
    was: str = ""
    """Its name when the team was opened. A new member has none."""
    settings: dict[str, Any] = {}
    """Its keys in a team file when the team was opened, among them those that the editor does not show."""

    @property
    def has_role(self) -> bool:
        return self.kind in ("agent", "supervisor")

    @property
    def has_tools(self) -> bool:
        return self.has_role or (self.kind == "debate" and not self.members)

    @property
    def has_reviewer(self) -> bool:
        return self.kind in ("supervisor", "channel")


class TeamDraft(Struct, kw_only=True):
    start: str
    members: dict[str, DraftMember]
    about: str = ""
    name: str = ""
    """The name of the team that was opened, if any."""
    text: str = ""
    """Its TOML file, as it was then."""
    path: str = ""
    """That file, if it is the person's own. Any other team is saved as a new file."""
    apart: list[str] = []
    """Those that the file declares, and that are no part of the team."""
    notes: list[str] = []
    tools: dict[str, str] = {}
    """The tools that a member can be given, each with what it does."""

    def walk(self, above: Names = ()) -> Iterator[Names]:
        """The path of every member, from the top down."""
        yield (path := above or (self.start,))
        for name in self.members[path[-1]].members:
            yield from self.walk((*path, name))

    def is_taken(self, name: str) -> bool:
        return name.casefold() in map(str.casefold, self.members)

    def free_name(self, name: str) -> str:
        """This name, with a number if it is taken."""
        names = (name, *(f"{name} {number}" for number in range(2, len(self.members) + 2)))
        return next(each for each in names if not self.is_taken(each))

    def add(self, team: str, name: str, member: DraftMember) -> None:
        """Add a member to a team. A lone agent is first given a lead, so that there is a team to join."""
        self.members[name] = member
        if self.members[team].kind == "agent":
            self.start = self.free_name(f"{team} team")
            self.members[self.start] = DraftMember(kind="supervisor", members=[team])
            team = self.start
        self.members[team].members.append(name)

    def remove(self, team: str, name: str) -> None:
        """Take a member out of one team, and forget all who are then in none."""
        holder = self.members[team]
        holder.members.remove(name)
        if holder.reviewer == name:
            holder.reviewer = None
        left = {path[-1] for path in self.walk()}
        self.members = {each: member for each, member in self.members.items() if each in left}

    def name_after_its_file(self, name: str) -> None:
        """Give the top member this name if it is free, so that the team is listed and runs under the same."""
        if name.casefold() == self.start.casefold() or not self.is_taken(name):
            self.rename(self.start, name)

    def rename(self, old: str, new: str) -> None:
        self.members = {new if name == old else name: member for name, member in self.members.items()}
        self.start = new if self.start == old else self.start
        for member in self.members.values():
            member.members = [new if name == old else name for name in member.members]
            member.reviewer = new if member.reviewer == old else member.reviewer
