"""What the screen knows of a run, built up from its events. It needs no terminal."""

from datetime import datetime
from pathlib import PurePath
from typing import NamedTuple

from msgspec.structs import replace

from teamroom.tui.screen.state.nodes import NodeView, walk
from teamroom.tui.screen.state.transcript import Transcript
from teamroom.tui.spend import Spend
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import contract_text
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.drafts import Drafts
from teamroom.workspace.settings.config import DEFAULT_COST
from teamroom.workspace.text.wording import one_line, shorten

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
)
UNUSED += ("cell", "judged")
"""The event types that the screen need not read."""
LONGEST_RESULT = 2000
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
        self.held: ev.Held | None = None
        self.capped = False
        self.contract: ev.Contract | None = None
        self.nodes: dict[ev.Names, NodeView] = {}
        self.plans: dict[str | None, list[ev.Step]] = {}
        """The plans that a model made, by the step that they serve."""
        self.turns: dict[str | None, dict[str, ev.Step]] = {}
        """The turns of each talk, by the step that it serves."""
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
        self.asks: dict[str, ev.Ask] = {}
        """The open asks, by id."""
        self.steps: dict[str, ev.Step] = {}
        self.results: dict[str | None, str] = {}
        self.rewind_points: list[RewindPoint] = []
        self.began = self.first_run = ""
        """When this run began, and when the first of those in the transcript did."""
        self.calls, self.spend, self.max_cost = 0, Spend(), DEFAULT_COST
        self._authors: dict[str | None, NodeView] = {}
        self._last_time, self._last_seq = "", 0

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

    def task_of(self, node: NodeView) -> str:
        if node.state == "idle":
            return ""
        return step.task if (step := self.steps.get(node.step or "")) else self.goal

    def apply(self, event: ev.Event) -> None:
        node = self.nodes.get(event.path)
        match event:  # the commonest first, as a long run has tens of thousands
            case ev.Usage():
                self._use(event, node)
            case ev.Replied():
                if event.calls and event.step is None and node and not node.is_team:
                    label = f"{event.path[-1]} calls {event.calls[0].name}"
                    self.rewind_points.append(RewindPoint(self._last_seq, event.path, label))
            case ev.ToolCalled() if node:
                node.tools[event.call] = event.name
            case ev.ToolFinished() if node:
                if node.tools.pop(event.call, None) == "fill_table":  # it may have been refused
                    self.filling = ""
                node.loops += event.outcome is ev.Outcome.REPEAT
            case ev.Table() if event.is_complete:
                self.filling = ""
            case ev.Table():
                self.table = self.filling = event.file_name
                if node and not node.tools:  # or the tree would name each document as it is read
                    node.tools[event.file_name] = f"filling {event.file_name}"
            case ev.Message():
                pass
            case ev.Node() if node and (event.state == "running" or node.ended.get(event.step) != "cancelled"):
                node.mark(event.step, event.state, _seconds(event.time))
                self.results[event.step] = shorten(event.result, LONGEST_RESULT)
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
            case ev.RetryPrompt() if node:
                node.retries += 1
            case ev.RunStarted():
                self._begin(event)
            case ev.RunResumed():
                self._set_options(event)
                if not event.while_live:
                    self._stop_clocks()
                self.status, self.held, self.capped = "running", None, False
            case ev.Contract():
                self.contract = event
            case ev.Capped():
                self.capped = True
            case ev.RunFinished():
                self.status, self.held, self.answer = event.status, None, event.answer
            case ev.ModelChosen():
                self.model = event.model
            case ev.Held():
                self.held = event if event.paused else None
                for each in self.nodes.values():
                    each.clock(_seconds(event.time), running=not event.paused)
            case ev.Source():
                self.sources[event.id] = event
            case ev.Citations():
                self._check(event)
            case ev.Chart():
                self.charts.append(event)
            case ev.Ask(state="open"):
                self.asks[event.id] = event
            case ev.Ask():
                self.asks.pop(event.id, None)
        self._last_time, self._last_seq = event.time, event.seq
        self.transcript.apply(event)
        self.drafts.take(event)

    def wait(self, waiting: cmd.Waiting) -> None:
        if node := self.nodes.get(waiting.path):
            node.waits.pop(waiting.step, None)
            if waiting.text:
                node.waits[waiting.step] = waiting

    def move(self, moved: cmd.AtNode) -> None:
        if node := self.nodes.get(moved.path):
            node.at.pop(moved.step, None)
            if moved.node:
                node.at[moved.step] = moved.node

    def lose_engine(self) -> None:
        """Mark a live run as interrupted, because its engine has gone."""
        if self.live:
            self.status = "interrupted"
            self.transcript.drop_drafts()
            self.drafts = Drafts()
            self._stop_clocks()

    def _stop_clocks(self) -> None:
        for node in self.nodes.values():
            node.waits.clear()
            node.at.clear()
            for step, state in list(node.jobs.items()):
                if state == "running":
                    node.mark(step, "waiting", _seconds(self._last_time))

    def _use(self, event: ev.Usage, node: NodeView | None) -> None:
        self.calls += 1
        self.spend.add(event)
        for depth in range(1, len(event.path) + 1):
            if above := self.nodes.get(event.path[:depth]):
                above.spend.add(event)
        if node:
            node.calls += 1
            node.last_calls.append(event)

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
        self.status, self.held, self.capped = "running", None, False
        self.team, self.began, self.is_check = event.team, event.time, bool(event.checks)
        self.first_run = event.time if event.rewound else self.first_run or event.time
        self._set_options(event)
        self.claims.pop(None, None)
        self.filling, self.is_table = "", bool(event.table)
        if event.checks:
            self.document = None if PurePath(event.checks).is_absolute() else event.checks
        self.calls, self.spend = 0, Spend()
        for node in self.nodes.values():
            node.spend = Spend()
        if event.rewound:
            self._stop_clocks()
            return
        self.nodes = {node.path: node for node in walk(event.members, (event.team,))}
        self.plans, self.turns, self.asks, self.changes = {}, {}, {}, {}
        self.steps, self.results, self._authors, self.contract = {}, {}, {}, None
        self.rewind_points = [RewindPoint(event.seq, (event.team,), "The start")]
        self.transcript.begin(list(self.nodes.values()))

    def _plan(self, event: ev.Plan) -> None:
        def note(step: ev.Step, label: str) -> None:
            self.rewind_points.append(RewindPoint(event.seq, (*event.path, step.owner), label))

        for step in event.steps:
            earlier, self.steps[step.id] = self.steps.get(step.id), step
            if earlier and earlier.round < step.round and (owner := self.nodes.get((*event.path, step.owner))):
                owner.retries += 1
        before = {(step.id, step.round) for step in self.plans.get(event.step, []) if step.state == "running"}
        if event.made_by == "talk" or event.step in self.turns:
            before = {(step.id, step.round) for step in event.steps if step.state == "cancelled"}
            self.turns.setdefault(event.step, {}).update({step.id: step for step in event.steps})
            for step in event.steps if event.made_by else ():
                note(step, f"Turn {step.id}, {step.owner}")
        elif event.made_by in ("model", "outline") or event.step in self.plans:
            self.plans[event.step] = event.steps
            for step in event.steps:
                if step.state == "running" and (step.id, step.round) not in before:
                    note(step, f"Step {step.id}, {step.owner}: {one_line(step.task, 70)}")
        ended = {id for id, _ in before} - {step.id for step in event.steps if step.state == "running"}
        for node in self.nodes.values() if ended else ():
            for id in list(node.jobs):
                if id and any(f"{id}.".startswith(f"{each}.") for each in ended):
                    node.mark(id, "cancelled", _seconds(event.time))


def _seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()
