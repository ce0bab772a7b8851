"""What the screen knows of one team or agent."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from teamroom.tui.spend import Spend
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev

CALLS_KEPT = 5


@dataclass
class NodeView:
    path: ev.Names
    member: dict[str, Any]
    """The member's settings, as its team file declares them."""
    jobs: dict[str | None, str] = field(default_factory=dict)
    """The state of each running or waiting job, by step."""
    ended: dict[str | None, str] = field(default_factory=dict)
    """The state of each job that has ended, by step, the latest last."""
    tools: dict[str, str] = field(default_factory=dict)
    waits: dict[str | None, cmd.Waiting] = field(default_factory=dict)
    at: dict[str | None, str] = field(default_factory=dict)
    """The node of its graph that each job is in."""
    spent: float = 0
    since: float | None = None
    spend: Spend = field(default_factory=Spend)
    """The tokens and cost of this member and all under it."""
    calls: int = 0
    last_calls: deque[ev.Usage] = field(default_factory=lambda: deque(maxlen=CALLS_KEPT))
    retries: int = 0
    loops: int = 0
    unproven: dict[str | None, int] = field(default_factory=dict)
    """The number of its claims that failed their check, by file."""

    @property
    def is_team(self) -> bool:
        return "members" in self.member

    @property
    def handle(self) -> str:
        return f"{'#' if self.is_team else '@'}{self.path[-1]}"

    @property
    def channel(self) -> str:
        return ev.channel_of(self.path, self.is_team)

    @property
    def state(self) -> str:
        if self.jobs:
            return "running" if "running" in self.jobs.values() else "waiting"
        return next(reversed(self.ended.values()), "idle")

    @property
    def step(self) -> str | None:
        jobs, state = self.jobs or self.ended, self.state
        return next((step for step in reversed(jobs) if jobs[step] == state), None)

    @property
    def graph_node(self) -> str:
        return self.at.get(self.step, "") if self.jobs else ""

    @property
    def activities(self) -> list[str]:
        return [*self.tools.values(), *(wait.text for wait in self.waits.values())]

    def seconds(self, now: float) -> float:
        return self.spent + (0 if self.since is None else max(now - self.since, 0))

    def clock(self, now: float, *, running: bool) -> None:
        """Add up the running time until `now`, and let it run on only if the run and this member are running."""
        self.spent, self.since = self.seconds(now), now if running and self.state == "running" else None

    def mark(self, step: str | None, state: str, now: float) -> None:
        """Set the state of the member's job for a step."""
        self.jobs.pop(step, None)
        self.ended.pop(step, None)
        (self.jobs if state in ("running", "waiting") else self.ended)[step] = state
        self.clock(now, running=True)
        if not self.jobs:
            self.tools.clear()


def walk(members: dict[str, Any], path: ev.Names) -> Iterator[NodeView]:
    """A new NodeView for the member at `path`, and for each member under it."""
    yield NodeView(path, member := members.get(path[-1], {}))
    for name in member.get("members", []):
        if name not in path:
            yield from walk(members, (*path, name))
