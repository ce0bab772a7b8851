"""What a run knows, folded from its events. A live run and a resumed one are the same fold."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from teamroom.agents.models.messages import Turn
from teamroom.workspace import events as ev
from teamroom.workspace.events import Call, Names, Step

SETBACK, SLIP = 4, 1
"""Strikes for a repeat or a refused answer, and for a new mistake or a call that told nothing new."""


@dataclass(frozen=True)
class Outcome:
    ok: bool
    text: str
    files: tuple[str, ...] = ()
    seq: int = 0


@dataclass
class Evidence:
    """What the journal shows of a job's work, and of the work that it handed down."""

    files: dict[str, ev.FileChanged] = field(default_factory=dict)
    charts: list[ev.Chart] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    tools: set[str] = field(default_factory=set)
    """The tools that were called with success."""
    members: set[str] = field(default_factory=set)


@dataclass
class Log:
    """One round of one job."""

    path: Names
    round: int
    digest: str
    first_seq: int
    began: float
    state: str = "running"
    previous: Outcome | None = None
    new_inputs: bool = False
    outcome: Outcome | None = None
    evidence: Evidence = field(default_factory=Evidence)
    turns: list[Turn] = field(default_factory=list)
    reply: ev.Replied | None = None
    """The reply that has yet to be acted on in full."""
    called: set[str] = field(default_factory=set)
    results: dict[str, ev.ToolFinished] = field(default_factory=dict)
    writes: dict[str, ev.FileChanged] = field(default_factory=dict)
    """These three are of the latest reply's calls."""
    briefed: bool = False
    replies: int = 0
    owes_reply: bool = False
    """It has been told something since it last replied."""
    heard: set[str] = field(default_factory=set)
    seen: dict[str, str] = field(default_factory=dict)
    """The hash of each file as this job last knew it."""
    noticed: dict[str, str] = field(default_factory=dict)
    tried: dict[tuple[str, str], ev.ToolFinished] = field(default_factory=dict)
    told: set[str] = field(default_factory=set)
    strikes: int = 0
    complaint: str = ""
    steps: list[Step] = field(default_factory=list)
    plan: ev.Plan | None = None
    """The latest new plan of this round."""
    plans: int = 0
    planned_for: set[str] = field(default_factory=set)
    """The steers that had been heard when the latest plan was made."""
    by_model: bool = False
    approved: bool = True

    @property
    def wrote_last(self) -> bool:
        """Its latest reply saved a file, or it has drawn a chart."""
        return bool(self.writes or self.evidence.charts)

    def close_reply(self, result: str) -> None:
        """Give each of the reply's calls a result, in the order that they were made."""
        for call in self.reply.calls if self.reply else []:
            text = self.results[call.id].result if call.id in self.results else result
            self.turns.append(Turn("tool", text, call_id=call.id))
        self.reply = None

    def tell(self, text: str, *, pinned: bool) -> None:
        self.close_reply("Cancelled.")
        self.turns.append(Turn("user", text, pinned=pinned))
        self.owes_reply = True


def signature(call: Call) -> tuple[str, str]:
    try:
        return call.name, json.dumps(json.loads(call.arguments), sort_keys=True)
    except (ValueError, RecursionError):
        return call.name, call.arguments


def step_above(step: str) -> str | None:
    return step.rpartition(".")[0] or None


class State:
    def __init__(self) -> None:
        self.logs: dict[str | None, Log] = {}
        """By step. The goal itself has no step."""
        self.steers: dict[str, ev.Steer] = {}
        """As queued, less those withdrawn."""
        self.delivered: set[str] = set()
        self.caught: set[str] = set()
        """Steers whose addressee was an agent at work when they came."""
        self._steers_made = 0
        self.asks: dict[str, ev.Ask] = {}
        self.sources: dict[str, ev.Source] = {}
        self.files: dict[str, ev.FileChanged] = {}
        """The latest change to each, by anyone."""
        self.paused = False
        self.wasted = 0
        """Turns that got nowhere since anyone last made progress."""
        self.calls = self.tokens = 0
        self.cost = self.seconds = 0.0

    @classmethod
    def of(cls, history: list[ev.Event]) -> "State":
        state = cls()
        for event in history:
            state.apply(event)
        return state

    @property
    def next_steer_id(self) -> str:
        return f"s{self._steers_made + 1}"

    def apply(self, event: ev.Event) -> None:
        match event:
            case ev.Node():
                self._node(event)
            case ev.Steer():
                self._steer(event)
            case ev.Ask():
                self.asks[event.id] = event
            case ev.Source():
                self.sources[event.id] = event
            case ev.Held():
                self.paused = event.paused
            case ev.Usage():
                self.calls += 1
                self.tokens += event.input_tokens + event.output_tokens
                self.cost += event.cost or 0
                self.seconds = max(self.seconds, event.seconds)
            case ev.RunFinished():
                self.seconds, self.paused, self.wasted = max(self.seconds, event.seconds), False, 0
            case ev.RunStarted() | ev.RunResumed():
                self.paused = False
                if isinstance(event, ev.RunStarted):  # a rewound run pays only for its own calls
                    self.calls, self.tokens, self.cost, self.seconds = 0, 0, 0.0, 0.0
            case ev.FileChanged():
                self.files[event.file_name] = event
                if event.call and event.step in self.logs:
                    self.logs[event.step].writes[event.call] = event
                    for evidence in self._evidence(event.step):
                        evidence.files[event.file_name] = event
            case ev.Chart():
                for evidence in self._evidence(event.step):
                    evidence.charts.append(event)
            case _ if event.step in self.logs:
                self._work(self.logs[event.step], event)

    def _evidence(self, step: str | None) -> Iterator[Evidence]:
        while step in self.logs:
            yield self.logs[step].evidence
            if step is None:
                return
            step = step_above(step)

    def _node(self, event: ev.Node) -> None:
        log = self.logs.get(event.step)
        if log is None or event.round > log.round:
            new = Log(
                event.path,
                event.round,
                event.digest,
                event.seq,
                datetime.fromisoformat(event.time).timestamp(),
            )
            if log:
                new.previous, new.new_inputs = log.outcome or log.previous, log.digest != new.digest
                if log.steps and (log.digest, log.path) == (
                    new.digest,
                    new.path,
                ):  # a team keeps finished work
                    new.steps, new.evidence, new.by_model = log.steps, log.evidence, log.by_model
            log = self.logs[event.step] = new
            for evidence in self._evidence(event.step):
                evidence.members.update(event.path)
        log.state = event.state
        if event.state in ("done", "failed"):
            log.outcome = Outcome(event.state == "done", event.result, tuple(log.evidence.files), event.seq)
            log.reply, log.turns, log.tried, log.told = None, [], {}, set()
            if log.outcome.ok:
                self.wasted = 0

    def _steer(self, event: ev.Steer) -> None:
        if event.state == "queued":
            self.steers[event.id] = event
            self._steers_made += 1
            if any(
                log.path[-1] == event.to and not (log.outcome or log.steps or log.path[:-1] == ())
                for log in self.logs.values()
            ):
                self.caught.add(event.id)
        elif event.state == "withdrawn":
            self.steers.pop(event.id, None)
        elif log := self.logs.get(event.step):
            if event.id not in self.delivered:
                self.wasted = 0
            self.delivered.add(event.id)
            log.heard.add(event.id)
            to = "" if event.to in (ev.EVERYONE, *log.path) else f" to {event.to}"
            log.tell(f"The person says{to}: {event.text}", pinned=True)
            log.tried, log.told, log.strikes, log.complaint, log.plans = {}, set(), 0, "", 0

    def _work(self, log: Log, event: ev.Event) -> None:
        match event:
            case ev.Briefed():
                log.tell(event.text, pinned=event.pinned)
                log.noticed |= event.noticed
                log.briefed |= event.pinned
            case ev.Replied():
                log.reply, log.owes_reply = event, False
                log.called, log.results, log.writes = set(), {}, {}
                log.replies += 1
                log.turns.append(Turn("assistant", event.text, tuple(event.calls)))
            case ev.ToolCalled():
                log.called.add(event.call)
            case ev.ToolFinished() if log.reply:
                self._result(log, log.reply, event)
            case ev.Setback():
                had_calls = bool(log.reply and log.reply.calls)
                log.close_reply(event.text)
                if not had_calls:
                    log.tell(event.text, pinned=False)
                log.strikes, log.complaint, log.owes_reply = log.strikes + SETBACK, event.text, True
                self.wasted += 1
            case ev.Plan():
                log.steps, log.approved = event.steps, event.approved
                if event.made_by:
                    log.plan, log.plans, log.strikes = event, log.plans + 1, 0
                if event.made_by == "model":
                    log.by_model, log.planned_for = True, set(log.heard)
                    log.close_reply("The plan stands.")

    def _result(self, log: Log, reply: ev.Replied, event: ev.ToolFinished) -> None:
        log.results[event.call] = event
        for name, hash in event.saw.items():
            log.seen.pop(name, None)  # the latest go last
            log.seen[name] = hash
        for evidence in self._evidence(event.step):
            evidence.sources += [source for source in event.sources if source not in evidence.sources]
            evidence.tools.update(call.name for call in reply.calls if call.id == event.call and event.ok)
        if len(log.results) < len(reply.calls):
            return
        results = {signature(call): log.results[call.id] for call in reversed(reply.calls)}
        if any(result.ok and result.result not in log.told for result in results.values()):
            log.strikes, log.complaint, self.wasted = 0, "", 0
        else:
            log.strikes += SETBACK if results.keys() <= log.tried.keys() else SLIP
            log.complaint = "" if event.ok else event.result
            self.wasted += 1
        log.tried |= {
            key: result
            for key, result in results.items()
            if not (key in log.tried and log.tried[key].ok and not result.ok)
        }
        log.told.update(result.result for result in results.values())
        log.close_reply("")
