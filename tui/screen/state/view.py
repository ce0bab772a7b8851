"""What the screen knows of a run, built up from its events. It needs no terminal."""

import time
from pathlib import PurePath
from typing import NamedTuple

from msgspec.structs import replace

from teamroom.tui.screen.state.nodes import NodeView, Subject, walk
from teamroom.tui.screen.state.transcript import ENGINE_LOST, Transcript
from teamroom.tui.screen.state.workers import Worker, Workers, is_reply
from teamroom.tui.spend import Spend
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import contract_text
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.drafts import Drafts
from teamroom.workspace.settings.config import DEFAULT_COST
from teamroom.workspace.text.wording import shorten

UNUSED: tuple[str, ...] = (
    "exchanged",
    "briefed",
    "spoke",
    "remembered",
    "tool_began",
    "surveyed",
    "profiled",
    "reviewed",
    "chose",
    "delivered",
)
UNUSED += ("cell", "judged")
"""The event types that the screen need not read."""
NO_SIGN_OF_WORK = (ev.Steer, ev.Citations)
NEEDS = {"question": "needs your answer", "approval": "needs your approval", "plan": "needs its plan reviewed"}
LONGEST_RESULT = 6000
PROSE = (".md", ".markdown", ".txt")


class RewindPoint(NamedTuple):
    seq: int
    """The event to branch after, so that what `label` names is done again."""
    path: ev.Names
    label: str


class RunView:
    def __init__(self) -> None:
        self.run: str | None = None
        self.goal = self.team = self.model = self.answer = ""
        self.status = "idle"
        self.ended = 0
        """The seq at which the run last ended."""
        self.held: ev.Held | None = None
        self.capped: ev.Capped | ev.PlanCapped | None = None
        self.contract: ev.Contract | None = None
        self.nodes: dict[ev.Names, NodeView] = {}
        self.plans: dict[str | None, list[ev.Step]] = {}
        """The plans that a model made, by the step that they serve."""
        self.turns: dict[str | None, dict[str, ev.Step]] = {}
        """The turns of each talk, by the step that it serves."""
        self.workers = Workers()
        self.in_hand: dict[str | None, Worker] = {}
        """The workers that are running or waiting, by step."""
        self.transcript = Transcript()
        self.sources: dict[str, ev.Source] = {}
        self.is_check = self.is_table = False
        """Whether the run only checks a file, or only fills a table."""
        self.claims: dict[str | None, list[ev.Claim]] = {}
        """The checked claims, by file. Those of the answer are under None."""
        self.source_paths: list[str] = []
        self.charts: list[ev.Chart] = []
        self.changes: dict[str, ev.FileChanged] = {}
        self.drafts = Drafts()
        self.document: str | None = None
        """The text file that this run, or one that it follows up, last wrote or checked."""
        self.table = ""
        """The table that this run, or one that it follows up, last filled."""
        self.filling = ""
        """The table that this run has begun to fill, and not yet saved."""
        self.own_tables: set[str] = set()
        """The tables that this run itself is to fill, is filling or has filled."""
        self.asks: dict[str, ev.Ask] = {}
        """The open asks, by id."""
        self.steps: dict[str, ev.Step] = {}
        self.rewind_points: list[RewindPoint] = []
        self.began = self.first_run = ""
        """When this run began, and when the first of those in the transcript did."""
        self.calls, self.spend, self.max_cost = 0, Spend(), DEFAULT_COST
        self._authors: dict[str | None, NodeView] = {}
        self._saved: list[str] = []
        self._numbers: dict[str | None, str] = {}
        self._last_time, self.last_seq = "", 0

    @property
    def live(self) -> bool:
        return self.status == "running"

    @property
    def state(self) -> str:
        if self.live and self.held:
            return "paused"
        return "waiting" if self.live and self.asks else self.status

    @property
    def ask(self) -> ev.Ask | None:
        return next(iter(self.asks.values()), None) if self.status in ("running", "waiting", "interrupted") else None

    @property
    def terms(self) -> list[str]:
        """The contract, as lines."""
        return contract_text.lines(self.contract) if self.contract else []

    @property
    def result_file(self) -> str | None:
        """The document to open, if the run has ended having written or checked one."""
        has_one = self.status in ("done", "incomplete") and (self.is_check or self.document in self._saved)
        return self.document if has_one else None

    @property
    def need(self) -> str:
        """What the run needs from the person, or else how it stands."""
        if self.ask:
            return NEEDS[self.ask.kind]
        steps = self.plans.get(None, [])
        if self.state == "running" and steps:
            return f"{sum(step.state == 'done' for step in steps)}/{len(steps)}"
        return "at its limit" if self.status == "limit" else self.state

    @property
    def busy_channels(self) -> set[str]:
        """Where the work is. A lead who only waits for other teams does not make its channel busy."""
        found = {entry.channel for entry in self.transcript.answering.values()}
        for worker in self.in_hand.values() if self.live else ():
            if not any(each.is_in_hand for each in self.workers.below(worker)):
                found.add(self.nodes[worker.path].channel)
        return found

    def subject(self, worker: Worker) -> Subject | None:
        return Subject(node, worker) if (node := self.nodes.get(worker.path)) else None

    def model_of(self, node: NodeView) -> str:
        return "outside" if node.program else str(node.member.get("model") or self.model)

    def apply(self, event: ev.Event) -> None:
        node, worker = self.nodes.get(event.path), self.workers.get(event.step)
        if worker and event.path == worker.path and not isinstance(event, NO_SIGN_OF_WORK):
            worker.last_event = event.time
        match event:  # the commonest first, as a long run has tens of thousands
            case ev.Usage():
                self._use(event, node, worker)
            case ev.Replied() if worker:
                worker.replied, worker.is_writing = event.seq, False
                if event.calls and event.step is None and node and not node.is_team:
                    label = f"{event.path[-1]} calls {event.calls[0].name}"
                    self.rewind_points.append(RewindPoint(self.last_seq, event.path, label))
            case ev.ToolCalled() if worker:
                worker.tools[event.call] = event
            case ev.ToolFinished() if worker:
                if (call := worker.tools.pop(event.call, None)) and call.name == "fill_table":  # it may be refused
                    self.filling = ""
                worker.loops, worker.awaits = worker.loops + (event.outcome is ev.Outcome.REPEAT), ""
            case ev.Table() if event.is_complete:
                self.filling = ""
            case ev.Table():
                self.table = self.filling = event.file_name
                self.own_tables.add(event.file_name)
            case ev.Message():
                if worker and event.wait and event.sender != ev.PERSON:
                    asked = self.workers.addressed_by(event)
                    worker.awaits = asked.name if asked else event.to
            case ev.Node() if node and not is_reply(event.step):
                self._mark(event, node)
            case ev.Interrupted() if worker:
                worker.is_writing = False
            case ev.TeammateAdded():
                self._add_teammate(event)
            case ev.FileChanged() if event.is_first_sight:
                pass
            case ev.FileChanged():
                earlier = self.changes.pop(event.file_name, event)
                self.changes[event.file_name] = (
                    replace(event, author=earlier.author) if event.author == ev.CHECKER else event
                )
                if event.call and event.hash and not event.moved_from and event.file_name.lower().endswith(PROSE):
                    self.document = event.file_name
                elif event.file_name == self.document and not event.hash:
                    self.document = None
                if node and event.call:
                    self._authors[event.file_name] = node
            case ev.Plan():
                self._plan(event)
            case ev.RetryPrompt() if worker:
                worker.retries += 1
            case ev.RunStarted():
                self._begin(event)
            case ev.RunResumed():
                self._set_options(event)
                if not event.while_live:
                    self._stop_clocks()
                self.status, self.held, self.capped = "running", None, None
            case ev.Contract():
                self.contract = event
            case ev.Capped() | ev.PlanCapped():
                self.capped = event
            case ev.RunFinished():
                self._saved = event.files
                self.status, self.held, self.answer = event.status, None, event.answer
                self.ended, self._last_time = event.seq, event.time
                self._stop_clocks()
            case ev.ModelChosen():
                self.model = event.model
            case ev.Held():
                self.held = event if event.paused else None
                self._set_clocks(event.time, running=not event.paused)
            case ev.Source():
                self.sources[event.id] = event
            case ev.Citations() if not event.question:
                self._check(event)
            case ev.Chart():
                self.charts.append(event)
            case ev.Ask(state="open"):
                self.asks[event.id] = event
            case ev.Ask():
                self.asks.pop(event.id, None)
        self._last_time, self.last_seq = event.time, event.seq
        self.transcript.apply(event)
        self.drafts.take(event)

    def stream(self, delta: cmd.Delta) -> None:
        if worker := self.workers.get(delta.step):
            worker.is_writing, worker.last_signal = True, time.time()
        self.transcript.stream(delta)

    def wait(self, waiting: cmd.Waiting) -> None:
        if is_reply(waiting.step):
            return
        node = self.nodes.get(waiting.path)
        # A call that is no part of a job's conversation, such as a judge's, has a label in place of a step.
        if worker := self.workers.get(waiting.step) or (node.foremost if node else None):
            worker.wait(waiting)

    def move(self, moved: cmd.AtNode) -> None:
        if worker := self.workers.get(moved.step):
            worker.graph_node = moved.node

    def lose_engine(self) -> None:
        """Mark a live run as interrupted, because its engine has gone."""
        if self.live:
            self.status = "interrupted"
            self.transcript.leave_unanswered(ENGINE_LOST)
            self.drafts = Drafts()
            self._stop_clocks()

    def _stop_clocks(self) -> None:
        self._set_clocks(self._last_time, running=False)
        for worker in self.in_hand.values():
            worker.state = "waiting"
            worker.forget_signals()

    def _set_clocks(self, time: str, *, running: bool) -> None:
        for worker in self.in_hand.values():
            worker.clock.set(time, running=running)
            worker.last_event = time  # a pause is no stall
            self.nodes[worker.path].clock.set(time, running=running)

    def _mark(self, event: ev.Node, node: NodeView) -> None:
        worker = self.workers.begin(event, self.goal)
        if worker.state != "cancelled" or event.state == "running":
            node.take_on(worker)
            worker.result, worker.last_event = shorten(event.result, LONGEST_RESULT), event.time
            self._set_state(worker, event.state, event)

    def _set_state(self, worker: Worker, state: str, event: ev.Event) -> None:
        worker.mark(state, event)
        node = self.nodes[worker.path]
        node.clock.set(event.time, running=worker.is_in_hand or bool(node.in_hand))
        if worker.is_in_hand:
            self.in_hand[worker.step] = worker
        else:
            self.in_hand.pop(worker.step, None)

    def _add_teammate(self, event: ev.TeammateAdded) -> None:
        member = {"role": event.role, "tools": list(event.tools), "model": event.model}
        new, nodes = NodeView((*event.path, event.name), member), list(self.nodes.values())
        inside = [at for at, node in enumerate(nodes) if node.path[: len(event.path)] == event.path]
        if inside and new.path not in self.nodes:
            nodes.insert(inside[-1] + 1, new)
            self.nodes = {node.path: node for node in nodes}
            self.transcript.welcome(new)

    def _use(self, event: ev.Usage, node: NodeView | None, worker: Worker | None) -> None:
        self.calls += 1
        self.spend.add(event)
        for depth in range(1, len(event.path) + 1):
            if above := self.nodes.get(event.path[:depth]):
                above.spend.add(event)
        if node:
            node.calls += 1
        if worker:
            worker.spend.add(event)
            worker.calls += 1
            worker.last_calls.append(event)

    def _check(self, event: ev.Citations) -> None:
        self.claims[event.file_name] = event.claims
        for node in self.nodes.values():
            node.unproven.pop(event.file_name, None)
        if author := self._authors.get(event.file_name) or self.nodes.get((self.team,)):
            author.unproven[event.file_name] = len({each.id for each in event.claims if each.is_flagged})

    def _set_options(self, event: ev.RunStarted | ev.RunResumed) -> None:
        self.model, self.source_paths = event.model, event.options.get("sources", [])
        self.max_cost = event.options.get("max_cost") or DEFAULT_COST

    def _begin(self, event: ev.RunStarted) -> None:
        self.run, self.model = event.run, event.model
        self.goal = event.goal.partition(". ")[0] if event.comments else event.goal
        self.status, self.held, self.capped = "running", None, None
        self.team, self.began, self.is_check = event.team, event.time, bool(event.checks)
        self.first_run = event.time if event.rewound else self.first_run or event.time
        self._set_options(event)
        self.claims.pop(None, None)
        self.filling, self.is_table = "", bool(event.table)
        self.own_tables = {event.table.file_name} if event.table else set()
        if event.checks:
            self.document = None if PurePath(event.checks).is_absolute() else event.checks
        self.calls, self.spend = 0, Spend()
        for node in self.nodes.values():
            node.spend = Spend()
        for worker in self.workers.by_step.values():
            worker.spend = Spend()
        if event.rewound:
            self._stop_clocks()
            return
        self.nodes = {node.path: node for node in walk(event.members, (event.team,))}
        self.plans, self.turns, self.asks, self.changes = {}, {}, {}, {}
        self.steps, self._numbers, self._authors, self.contract = {}, {}, {}, None
        self.workers, self.in_hand = Workers({node.path[-1] for node in self.nodes.values() if node.is_team}), {}
        self.rewind_points = [RewindPoint(event.seq, (event.team,), "The start")]
        self.transcript.begin(list(self.nodes.values()), self.workers, self.in_hand)

    def _plan(self, event: ev.Plan) -> None:
        def note(step: ev.Step, label: str) -> None:
            self.rewind_points.append(RewindPoint(event.seq, (*event.path, step.owner), label))

        is_talk = event.made_by == "talk" or event.step in self.turns
        self.workers.plan(event, is_talk=is_talk)
        for step in event.steps:  # one that has passed to another owner has a new worker
            if (former := self.in_hand.get(step.id)) and former is not self.workers.get(step.id):
                self._set_state(former, "cancelled", event)
        above = f"{self._numbers[event.step]}." if event.step in self._numbers else ""
        for number, step in enumerate(event.steps, 1):
            earlier, self.steps[step.id] = self.steps.get(step.id), step
            self._numbers[step.id] = step.id if is_talk else f"{above}{number}"
            if earlier and earlier.round < step.round:
                self.workers.by_step[step.id].retries += 1
        before = {(step.id, step.round) for step in self.plans.get(event.step, []) if step.state == "running"}
        if is_talk:
            before = {(step.id, step.round) for step in event.steps if step.state == "cancelled"}
            self.turns.setdefault(event.step, {}).update({step.id: step for step in event.steps})
            for step in event.steps if event.made_by else ():
                note(step, f"Turn {step.id}, {step.owner}")
        elif event.made_by in ("model", "outline") or event.step in self.plans:
            self.plans[event.step] = event.steps
            for step in event.steps:
                if step.state == "running" and (step.id, step.round) not in before:
                    label = self.workers.labels.of(step.task, 70)
                    note(step, f"Step {self._numbers[step.id]}, {step.owner}: {label}")
        ended = {id for id, _ in before} - {step.id for step in event.steps if step.state == "running"}
        for id, worker in list(self.in_hand.items()) if ended else ():
            if id and any(f"{id}.".startswith(f"{each}.") for each in ended):
                self._set_state(worker, "cancelled", event)
