"""What the screen knows of a run, built up from its events. It needs no terminal."""

import time
from pathlib import PurePath

from msgspec.structs import replace

from teamroom.tui.screen.state.crew import Crew
from teamroom.tui.screen.state.nodes import NodeView, Subject, walk
from teamroom.tui.screen.state.plans import Plans, RewindPoint
from teamroom.tui.screen.state.transcript import ENGINE_LOST, Transcript
from teamroom.tui.screen.state.workers import Worker, Workers
from teamroom.tui.spend import Spend
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.drafts import Drafts
from teamroom.workspace.settings.config import DEFAULT_COST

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
NEEDS = {"question": "needs your answer", "approval": "needs your approval", "plan": "needs its plan reviewed"}
PROSE = (".md", ".markdown", ".txt", ".docx")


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
        self.crew, self.plans = Crew(), Plans()
        self.transcript = Transcript()
        self.sources: dict[str, ev.Source] = {}
        self.is_check = self.is_table = self.is_refresh = False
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
        self.began = self.first_run = ""
        """When this run began, and when the first of those in the transcript did."""
        self.calls, self.spend, self.max_cost = 0, Spend(), DEFAULT_COST
        self._authors: dict[str | None, NodeView] = {}
        self._saved: list[str] = []
        self._last_time, self.last_seq = "", 0

    @property
    def nodes(self) -> dict[ev.Names, NodeView]:
        return self.crew.nodes

    @property
    def workers(self) -> Workers:
        return self.crew.workers

    @property
    def in_hand(self) -> dict[str | None, Worker]:
        return self.crew.in_hand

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
    def result_file(self) -> str | None:
        """The document to open, if the run has ended having written or checked one."""
        has_one = self.status in ("done", "incomplete") and (self.is_check or self.document in self._saved)
        return self.document if has_one else None

    @property
    def need(self) -> str:
        """What the run needs from the person, or else how it stands."""
        if self.ask:
            return NEEDS[self.ask.kind]
        if self.state == "running" and self.plans.top:
            return f"{self.plans.done}/{len(self.plans.top)}"
        return "at its limit" if self.status == "limit" else self.state

    @property
    def busy_channels(self) -> set[str]:
        """Where the work is. A lead who only waits for other teams does not make its channel busy."""
        found = {entry.channel for entry in self.transcript.threads.answering.values()}
        for worker in self.in_hand.values() if self.live else ():
            if not any(each.is_in_hand for each in self.workers.below(worker)):
                found.add(self.nodes[worker.path].channel)
        return found

    def subject(self, worker: Worker) -> Subject | None:
        return Subject(node, worker) if (node := self.nodes.get(worker.path)) else None

    def model_of(self, node: NodeView) -> str:
        return "outside" if node.program else str(node.member.get("model") or self.model)

    def apply(self, event: ev.Event) -> None:
        node = self.nodes.get(event.path)
        match event:  # the commonest first, as a long run has tens of thousands
            case ev.Usage():
                self.calls += 1
                self.spend.add(event)
            case ev.Replied(step=None) if event.calls and node and not node.is_team and self.workers.get(None):
                label = f"{event.path[-1]} calls {event.calls[0].name}"
                self.plans.rewind_points.append(RewindPoint(self.last_seq, event.path, label))
            case ev.ToolFinished() if worker := self.workers.get(event.step):
                if (call := worker.tools.get(event.call)) and call.name == "fill_table":  # it may be refused
                    self.filling = ""
            case ev.Table() if event.is_complete:
                self.filling = ""
            case ev.Table():
                self.table = self.filling = event.file_name
                self.own_tables.add(event.file_name)
            case ev.TeammateAdded() if new := self.crew.add_teammate(event):
                self.transcript.welcome(new)
            case ev.FileChanged() if not event.is_first_sight:
                self._change(event, node)
            case ev.Plan():
                self.crew.take_steps(event, self.plans)
                self.crew.cancel(self.plans.apply(event, self.workers.labels), event)
            case ev.RunStarted():
                self._begin(event)
            case ev.RunResumed():
                self._set_options(event)
                if not event.while_live:
                    self.crew.stop_clocks(self._last_time)
                self.status, self.held, self.capped = "running", None, None
            case ev.Contract():
                self.contract = event
            case ev.Capped() | ev.PlanCapped():
                self.capped = event
            case ev.RunFinished():
                self._saved = event.files
                self.status, self.held, self.answer = event.status, None, event.answer
                self.ended, self._last_time = event.seq, event.time
                self.crew.stop_clocks(self._last_time)
            case ev.ModelChosen():
                self.model = event.model
            case ev.Held():
                self.held = event if event.paused else None
                self.crew.set_clocks(event.time, running=not event.paused)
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
        self.crew.apply(event)
        self.transcript.apply(event)
        self.drafts.take(event)

    def stream(self, delta: signals.Delta) -> None:
        if worker := self.workers.get(delta.step):
            worker.is_writing, worker.last_signal = True, time.time()
        self.transcript.stream(delta)

    def lose_engine(self) -> None:
        """Mark a live run as interrupted, because its engine has gone."""
        if self.live:
            self.status = "interrupted"
            self.transcript.leave_unanswered(ENGINE_LOST)
            self.drafts = Drafts()
            self.crew.stop_clocks(self._last_time)

    def _change(self, event: ev.FileChanged, node: NodeView | None) -> None:
        earlier = self.changes.pop(event.file_name, event)
        self.changes[event.file_name] = replace(event, author=earlier.author) if event.author == ev.CHECKER else event
        if event.call and event.hash and not event.moved_from and event.file_name.lower().endswith(PROSE):
            self.document = event.file_name
        elif event.file_name == self.document and not event.hash:
            self.document = None
        if node and event.call:
            self._authors[event.file_name] = node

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
        self.filling, self.is_table, self.is_refresh = "", bool(event.table), bool(event.refresh)
        self.own_tables = {event.table.file_name} if event.table else set()
        if event.checks:
            self.document = None if PurePath(event.checks).is_absolute() else event.checks
        self.calls, self.spend = 0, Spend()
        if event.rewound:
            self.crew.forget_spend()
            self.crew.stop_clocks(self._last_time)
            return
        self.crew, self.plans = Crew(walk(event.members, (event.team,)), self.goal), Plans()
        self.asks, self.changes, self._authors, self.contract = {}, {}, {}, None
        self.plans.rewind_points.append(RewindPoint(event.seq, (event.team,), "The start"))
        self.transcript.begin(list(self.nodes.values()), self.workers, self.in_hand)
