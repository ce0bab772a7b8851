"""A team with all its members found: what a run stores, and works from."""

from collections.abc import Collection, Iterator
from typing import Annotated, Any, Literal, Self

from msgspec import Meta, Struct, convert, to_builtins
from msgspec.structs import replace

from teamroom.workspace.journal.events import EVERYONE, PERSON, Names, TeammateAdded
from teamroom.workspace.settings.config import Amount, Count


class MemberSettings(Struct, kw_only=True, omit_defaults=True):
    """What `[defaults]` may set."""

    model: str | None = None
    fallback_model: str | None = None
    checker_model: str | None = None
    temperature: Annotated[float, Meta(ge=0, le=2)] | None = None
    max_rounds: Count | None = None
    max_results: Count | None = None
    recall_threshold: Annotated[float, Meta(ge=0, le=1)] | None = None


class Agent(MemberSettings, kw_only=True):
    role: str = ""
    tools: list[str] = []
    loop: Literal["tools", "react", "autogpt"] = "tools"
    interrupt: Literal["never", "always"] = "never"
    goals: list[str] = []
    acp: list[str] = []
    """The program, with its arguments, if this is an outside agent."""
    timeout: Amount | None = None
    """The seconds for which an outside agent may send nothing."""


class Team(MemberSettings, kw_only=True):
    members: list[str]
    """Empty for a debate that casts its own speakers."""
    role: str = ""
    tools: list[str] = []
    """A supervisor's own tools, for work that needs no plan, or those of the speakers that a debate casts."""
    kind: Literal["supervisor", "channel", "debate"] = "supervisor"
    reviewer: str | None = None
    rounds: Count = 3
    word_limit: Count = 40


Member = Agent | Team


def is_outside(member: Member) -> bool:
    return isinstance(member, Agent) and bool(member.acp)


def agent_like(member: Member, *tools: str) -> Agent:
    """An agent with this member's role and its models or program, and only these tools."""
    tuning = {name: getattr(member, name) for name in ("model", "fallback_model", "checker_model", "temperature")}
    if isinstance(member, Agent):
        tuning |= {"acp": member.acp, "timeout": member.timeout}
    return Agent(role=member.role, tools=list(tools), **tuning)


def name_fault(name: object, taken: Collection[str]) -> str:
    """Why this cannot be a member's name, given the case-folded names that are taken, or ""."""
    if not isinstance(name, str) or not name.isprintable() or not name or name != name.strip().lstrip("@#"):
        return f"{name!r} cannot be a name. Start it with a letter."
    if name.casefold() in (EVERYONE, PERSON):
        return f"the name {name!r} is reserved. Choose another."
    return f"two members are called {name!r}, case aside. Rename one." if name.casefold() in taken else ""


class Roster(Struct):
    """Every member of a run by name, and the one that gets the goal, `start`."""

    start: str
    members: dict[str, Member]

    @classmethod
    def from_stored(cls, start: str, stored: dict[str, Any]) -> Self:
        kinds: dict[bool, type[Member]] = {True: Team, False: Agent}
        return cls(start, {name: convert(fields, kinds["members" in fields]) for name, fields in stored.items()})

    def stored(self) -> dict[str, Any]:
        return {name: to_builtins(member) for name, member in self.members.items()}

    def walk(self, name: str, above: Names = ()) -> Iterator[Names]:
        """The path of this member, and of everyone under it."""
        yield (path := (*above, name))
        if isinstance(member := self.members[name], Team):
            for inner in member.members:
                yield from self.walk(inner, path)

    def without(self, tools: Collection[str]) -> "Roster":
        """A copy of the roster in which no member has these tools."""
        members = {
            name: replace(each, tools=[tool for tool in each.tools if tool not in tools])
            for name, each in self.members.items()
        }
        return Roster(self.start, members)

    def admit(self, added: TeammateAdded, models: Collection[str] = ()) -> None:
        """Add a teammate, with only its team's tools and one of `models`: the event may be from someone else."""
        if isinstance(team := self.members.get(added.path[-1]), Team) and added.name not in self.members:
            tools = [tool for tool in added.tools if tool in self.tools_in(added.path[-1])]
            model = added.model if added.model in models else None
            self.members[added.name] = Agent(role=added.role, tools=tools, model=model)
            team.members = [*team.members, added.name]

    def with_teammates(self, added: list[TeammateAdded]) -> "Roster":
        """A copy of the roster that these have joined."""
        roster = self.without(())
        for each in added:
            roster.admit(each)
        return roster

    def why_taken(self, name: str) -> str:
        """Why a new member cannot have this name, or ""."""
        return name_fault(name, {each.casefold() for each in self.members})

    def tools_in(self, name: str) -> list[str]:
        """The tools of this member and of everyone under it."""
        return list(dict.fromkeys(tool for path in self.walk(name) for tool in self.members[path[-1]].tools))

    def path_of(self, name: str, near: Names = ()) -> Names:
        """Where a member is. One who is in several teams is taken from the innermost of the teams in `near`."""
        for depth in range(len(near), -1, -1):
            walk = self.walk(near[depth - 1], near[: depth - 1]) if depth else self.walk(self.start)
            if found := [path for path in walk if path[-1] == name]:
                return min(found, key=len)
        raise KeyError(name)

    def holds(self, name: str, inner: str) -> bool:
        """Whether `inner` is the member `name`, or is anywhere under it."""
        return any(path[-1] == inner for path in self.walk(name))

    def is_played_by_person(self, name: str) -> bool:
        """Whether the person takes this member's turns."""
        member = self.members[name]
        return isinstance(member, Agent) and member.interrupt == "always"

    def agents_in(self, name: str) -> dict[str, Agent]:
        found = {path[-1]: self.members[path[-1]] for path in self.walk(name)}
        return {name: member for name, member in found.items() if isinstance(member, Agent)}

    def programs(self) -> dict[str, list[str]]:
        """The command of each outside agent."""
        return {name: each.acp for name, each in self.members.items() if isinstance(each, Agent) and each.acp}

    def first_with(self, tool: str, under: str) -> str | None:
        """The first agent who has this tool, at any depth under a member."""
        return next((name for name, agent in self.agents_in(under).items() if tool in agent.tools), None)
