"""What the screen knows of one team or agent."""

import shlex
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct, field

from teamroom.tui.screen.state.clock import Clock
from teamroom.tui.screen.state.workers import Worker
from teamroom.tui.spend import Spend
from teamroom.workspace.journal import events as ev


class NodeView(Struct, eq=False):
    path: ev.Names
    member: dict[str, Any]
    """The member's settings, as its team file declares them."""
    workers: dict[str | None, Worker] = {}
    """Its workers that have begun, by step. Of its turns in a talk, only the latest is kept."""
    spend: Spend = field(default_factory=Spend)
    """The tokens and cost of this member and all under it."""
    clock: Clock = field(default_factory=Clock)
    """How long it has had any job in hand."""
    calls: int = 0
    unproven: dict[str | None, int] = {}
    """The number of its claims that failed their check, by file."""

    @property
    def is_team(self) -> bool:
        return "members" in self.member

    @property
    def program(self) -> str:
        """The command of an outside agent, or ""."""
        return shlex.join(self.member.get("acp", ()))

    @property
    def handle(self) -> str:
        return f"{'#' if self.is_team else '@'}{self.path[-1]}"

    @property
    def channel(self) -> str:
        return ev.channel_of(self.path, self.is_team)

    @property
    def in_hand(self) -> list[Worker]:
        return [each for each in self.workers.values() if each.is_in_hand]

    @property
    def foremost(self) -> Worker | None:
        """The worker that stands for the member: one that is running, or else waiting, or else the last to end."""
        return max(
            self.workers.values(), key=lambda each: (each.state == "running", each.is_in_hand, each.ended), default=None
        )

    @property
    def state(self) -> str:
        return worker.state if (worker := self.foremost) else "idle"

    def take_on(self, worker: Worker) -> None:
        if worker.is_turn and worker.step not in self.workers:
            self.workers = {step: each for step, each in self.workers.items() if each.is_in_hand or not each.is_turn}
        self.workers[worker.step] = worker


class Subject(NamedTuple):
    """What a row of the team or the plan stands for: one worker, or with none a member as a whole."""

    node: NodeView
    own: Worker | None = None

    @property
    def worker(self) -> Worker | None:
        return self.own or self.node.foremost

    @property
    def clock(self) -> Clock:
        return (self.own or self.node).clock

    @property
    def name(self) -> str:
        return self.own.name if self.own else self.node.path[-1]

    @property
    def handle(self) -> str:
        return self.node.handle if self.name == self.node.path[-1] else f"@{self.name}"


def walk(members: dict[str, Any], path: ev.Names) -> Iterator[NodeView]:
    """A new NodeView for the member at `path`, and for each member under it."""
    yield NodeView(path, member := members.get(path[-1], {}))
    for name in member.get("members", []):
        if name not in path:
            yield from walk(members, (*path, name))
