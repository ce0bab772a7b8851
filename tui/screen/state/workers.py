"""The run's workers. A worker is one member's job on one step, so an agent with six steps in hand is six workers."""

from collections import deque
from collections.abc import Collection

from msgspec import Struct, field

from teamroom.tui.screen.state.clock import Clock, seconds
from teamroom.tui.screen.state.labels import Labels
from teamroom.tui.spend import Spend
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.step_names import StepNames

CALLS_KEPT = 5
IN_HAND = ("running", "waiting")


class Worker(Struct, eq=False):
    path: ev.Names
    step: str | None
    """None for the goal itself."""
    name: str
    task: str = ""
    state: str = "pending"
    is_turn: bool = False
    """Whether it is a turn in a talk, which is known by its speaker's name alone."""
    result: str = ""
    ended: int = 0
    """The seq at which it last ended."""
    replied: int = 0
    """The seq of its model's latest reply."""
    spend: Spend = field(default_factory=Spend)
    calls: int = 0
    last_calls: deque[ev.Usage] = field(default_factory=lambda: deque(maxlen=CALLS_KEPT))
    retries: int = 0
    loops: int = 0
    tools: dict[str, ev.ToolCalled] = {}
    """The calls that are under way."""
    waits: dict[str | None, signals.Waiting] = {}
    graph_node: str = ""
    is_writing: bool = False
    awaits: str = ""
    """The colleague whose reply it is waiting for."""
    clock: Clock = field(default_factory=Clock)
    last_event: str = ""
    last_signal: float = 0

    @property
    def is_in_hand(self) -> bool:
        return self.state in IN_HAND

    def quiet_for(self, now: float) -> float:
        """The seconds since anything was heard of it."""
        return max(now - max(self.last_signal, seconds(self.last_event) if self.last_event else now), 0)

    def mark(self, state: str, event: ev.Event) -> None:
        self.state = state
        self.clock.set(event.time, running=self.is_in_hand)
        if not self.is_in_hand:
            self.ended, self.awaits = event.seq, ""
            self.tools.clear()
            self.forget_signals()

    def wait(self, waiting: signals.Waiting) -> None:
        self.last_signal = max(self.last_signal, waiting.heard or waiting.since or 0)
        if waiting.text:
            self.waits[waiting.step] = waiting
        else:
            self.waits.pop(waiting.step, None)

    def forget_signals(self) -> None:
        self.waits, self.graph_node, self.is_writing = {}, "", False


class Workers:
    def __init__(self, teams: Collection[str] = ()) -> None:
        self._teams = teams
        self.by_step: dict[str | None, Worker] = {}
        self.labels = Labels()
        self._names = StepNames()
        self._plans: dict[str | None, list[str]] = {}
        self._first: dict[str, Worker] = {}
        """Each member's first worker, who gets a number once there is a second."""

    def get(self, step: str | None) -> Worker | None:
        return self.by_step.get(step)

    def find(self, name: str) -> Worker | None:
        """The worker with this numbered name, such as searcher-2, or with this step id."""
        return self.by_step.get(step) if (step := self._names.find(name)) else None

    def addressed_by(self, message: ev.Message) -> Worker | None:
        """The one worker that a message is for, if it names one or only one will hear it."""
        steps = [message.to_step] if message.to_step else message.readers
        worker = self.by_step.get(steps[0]) if len(steps) == 1 else None
        return worker if worker and worker.path[-1] == message.to else None

    def above(self, worker: Worker) -> Worker | None:
        """The worker whose plan this one's step is in."""
        return None if worker.step is None else self.by_step.get(worker.step.rpartition(".")[0] or None)

    def below(self, worker: Worker) -> list[Worker]:
        """The workers of the steps that this one has handed out."""
        return [self.by_step[id] for id in self._plans.get(worker.step, ())]

    def label(self, worker: Worker, width: int) -> str:
        """Its task in `width` characters, keeping what tells it from the others."""
        return self.labels.of(worker.task, width)

    def plan(self, plan: ev.Plan, *, is_talk: bool) -> None:
        """Make a worker for each step that is new, or has a new owner."""
        self._names.apply(plan)
        self._plans[plan.step] = [step.id for step in plan.steps]
        for step in plan.steps:
            owner, worker = self._names.owners[step.id], self.by_step.get(step.id)
            if worker is None or worker.path[-1] != owner:
                path = plan.path if owner == plan.path[-1] else (*plan.path, owner)
                worker = self.by_step[step.id] = Worker(path, step.id, owner, is_turn=is_talk)
                for each in (worker, self._first.setdefault(owner, worker)):
                    if each.step and self._is_numbered(each) and self._names.owners[each.step] == owner:
                        each.name = self._names.of(each.step)
            worker.task = step.task
            if not is_talk:
                self.labels.add(step.task)

    def _is_numbered(self, worker: Worker) -> bool:
        """A team that is handed a step is known by its own name. The number goes to whoever then does the work."""
        above = self.above(worker)
        is_own = above is not None and above.path == worker.path
        return not worker.is_turn and (is_own or worker.path[-1] not in self._teams)

    def begin(self, event: ev.Node, goal: str) -> Worker:
        """The worker that the event is about, made now if no plan has named it."""
        if (worker := self.by_step.get(event.step)) is None:
            worker = self.by_step[event.step] = Worker(event.path, event.step, event.path[-1], goal)
        worker.path = event.path
        return worker


def is_reply(step: str | None) -> bool:
    """Whether the step is that of a job which only replies to a message. Such a job is no worker."""
    return step is not None and step.startswith(".")
