"""What a run knows, folded from its events. A live run and a resumed one are the same fold."""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from teamroom.agents.models.messages import Turn
from teamroom.agents.run.log import Evidence, Log, Outcome, Talk, signature, step_above
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.events import Step

SETBACK, SLIP = 4, 1
"""Strikes for a repeat or a refused answer, and for a new mistake or a call that told nothing new."""
IDLE = 8
"""Model calls with no useful tool result, after which a run that keeps being set back gets no further tries."""


class State:
    def __init__(self) -> None:
        self.logs: dict[str | None, Log] = {}
        """By step. The goal itself has no step."""
        self.steers: dict[str, ev.Steer] = {}
        """As queued, less those withdrawn."""
        self.delivered: set[str] = set()
        self._steers_made = 0
        self.asks: dict[str, ev.Ask] = {}
        self.struck_out: list[Step] = []
        """Steps that the person deleted from a plan under review."""
        self.sources: dict[str, ev.Source] = {}
        self.parts: dict[int, int] = {}
        self.part_count = 0
        self.source_ids: dict[tuple[str, str], str] = {}
        self.retrievals: list[list[str]] = []
        """The sources of each call that had any."""
        self.told: list[str] = []
        """What tools and the person have said that is not a source."""
        self.files: dict[str, ev.FileChanged] = {}
        """The latest change to each, by anyone."""
        self.began = 0
        """The seq of its first event, or that of the run it was rewound from."""
        self.paused = False
        self.contract: ev.Contract | None = None
        self.first_contract: ev.Contract | None = None
        self.profiles: dict[str, ev.Profiled] = {}
        self.progress = 0
        """Useful tool results so far."""
        self._wasted = self._idle = 0
        """Turns that got nowhere, and all model calls, since anyone last made progress."""
        self._resumed = 0
        self.calls = self.tokens = 0
        self.cost = self.seconds = 0.0

    @classmethod
    def of(cls, history: list[ev.Event]) -> "State":
        state = cls()
        for event in history:
            state.apply(event)
        return state

    @property
    def stalled(self) -> bool:
        return self._wasted >= 2 and self._idle >= IDLE

    @property
    def contract_is_due(self) -> bool:
        """One that nobody could read is tried again after a resume."""
        known = self.contract
        if known is None or (known.made_by == "nobody" and known.seq < self._resumed):
            return True
        return not self.delivered.issubset(known.steers)

    def new_steer(self, run: str, text: str, to: str, *, caught: bool = False) -> ev.Steer:
        """The next steer, to be appended to the journal."""
        return ev.Steer(run=run, id=f"s{self._steers_made + 1}", text=text, to=to, state="queued", caught=caught)

    def apply(self, event: ev.Event) -> None:
        match event:
            case ev.Node():
                self._node(event)
            case ev.Steer():
                self._steer(event)
            case ev.Ask():
                self._ask(event)
            case ev.Source():
                self.sources[event.id] = event
                self.source_ids[event.location, event.text] = event.id
            case ev.Exchanged():
                self.parts |= {hash(part): number for number, part in enumerate(event.new, self.part_count)}
                self.part_count += len(event.new)
            case ev.Contract():
                self.contract, self.first_contract = event, self.first_contract or event
            case ev.Profiled():
                self.profiles[event.model] = event
            case ev.Held():
                self.paused = event.paused
            case ev.Usage():
                self.calls += 1
                self._idle += 1
                self.tokens += event.input_tokens + event.output_tokens
                self.cost += event.cost or 0
                self.seconds = max(self.seconds, event.seconds)
            case ev.RunFinished():
                self.seconds, self.paused = max(self.seconds, event.seconds), False
                self._advance()
            case ev.RunStarted() | ev.RunResumed():
                self.began, self.paused, self._resumed = self.began or event.seq, False, event.seq
                if (top := self.logs.get(None)) and top.talk and top.talk.capped:
                    top.talk.capped, top.talk.spent = False, 0
                for ask in self.asks.values() if event.adopted else ():
                    if ask.kind == "approval" and ask.verdict in ("approve", "always"):
                        self.asks[ask.id] = replace(ask, state="withdrawn", verdict=None)
                if isinstance(event, ev.RunStarted):  # a rewound run pays only for its own calls
                    self.calls, self.tokens, self.cost, self.seconds = 0, 0, 0.0, 0.0
            case ev.FileChanged():
                self.files[event.file_name] = event
                if event.call and event.step in self.logs:
                    log = self.logs[event.step]
                    log.writes[event.call], log.saved_for = event, set(log.heard)
                    for evidence in self._evidence(event.step):
                        evidence.files[event.file_name] = event
            case ev.Chart():
                for evidence in self._evidence(event.step):
                    evidence.charts.append(event)
            case _ if event.step in self.logs:
                self._work(self.logs[event.step], event)

    def _advance(self) -> None:
        self._wasted = self._idle = 0

    def _upwards(self, step: str | None) -> Iterator[Log]:
        while step in self.logs:
            yield self.logs[step]
            if step is None:
                return
            step = step_above(step)

    def _evidence(self, step: str | None) -> Iterator[Evidence]:
        return (log.evidence for log in self._upwards(step))

    def _talk_around(self, step: str | None) -> Talk | None:
        return self.logs[step_above(step)].talk if step and self.logs[step].seated else None

    def _ask(self, event: ev.Ask) -> None:
        if event.state == "answered" and event.verdict != "deny" and event.id in self.asks:
            kept = {step.id for step in event.steps or []}
            self.struck_out += [step for step in self.asks[event.id].steps or [] if step.id not in kept]
        self.asks[event.id] = event

    def _node(self, event: ev.Node) -> None:
        log = self.logs.get(event.step)
        if log is None or event.round > log.round:
            began = datetime.fromisoformat(event.time).timestamp()
            old, log = log, Log(event.path, event.round, event.digest, event.seq, began, origin=event.seq)
            if old:
                log.inherit(old, is_goal=event.step is None)
            self.logs[event.step], log.seated = log, event.seated
            if talk := self._talk_around(event.step):
                log.heard = {steer for steer, readers in talk.readers.items() if event.path[-1] in readers}
            for evidence in self._evidence(event.step):
                evidence.members.update(event.path)
        log.state = event.state
        if event.state == "done":
            for name in log.previous.files if log.previous and not log.evidence.files else ():  # left as they were
                for evidence in self._evidence(event.step):
                    evidence.files[name] = self.files[name]
        if event.state in ("done", "failed"):
            files = tuple(log.evidence.files)
            log.outcome = Outcome(
                event.state == "done", event.result, files, event.seq, event.typed, tuple(log.evidence.sources)
            )
            log.reply, log.turns, log.tried, log.told = None, [], {}, set()

    def _steer(self, event: ev.Steer) -> None:
        if event.state == "queued":
            self.steers[event.id] = event
            self._steers_made += 1
        elif event.state == "withdrawn":
            self.steers.pop(event.id, None)
        elif log := self.logs.get(event.step):
            if event.id not in self.delivered:
                self._advance()
            self.delivered.add(event.id)
            log.heard.add(event.id)
            to = "" if event.to in (ev.EVERYONE, *log.path) else f" to {event.to}"
            if not ((talk := self._talk_around(event.step)) and talk.had(event.id, log.first_seq)):
                log.tell(f"The person says{to}: {event.text}", pinned=True)
            for above in self._upwards(event.step):
                if above.talk:
                    above.talk.hear(event)
            log.tried, log.told, log.strikes, log.complaint, log.plans = {}, set(), 0, "", 0
            log.steered, log.reviews, log.revised = event.seq, [], 0

    def _work(self, log: Log, event: ev.Event) -> None:
        match event:
            case ev.Briefed():
                log.tell(event.text, pinned=event.pinned)
                log.noticed |= event.noticed
                log.briefed = event.seq
                if event.noticed:  # the same call may now do something new
                    log.tried = {}
            case ev.Replied():
                log.reply, log.owes_reply, log.replied = event, False, event.seq
                log.called, log.under_way, log.results, log.writes = set(), set(), {}, {}
                log.replies += 1
                log.turns.append(
                    Turn("assistant", event.text, tuple(event.calls), thoughts=event.thoughts, echo=event.echo)
                )
            case ev.ToolCalled():
                log.called.add(event.call)
                log.query = str(event.arguments.get("query", log.query))
                for evidence in self._evidence(event.step):
                    evidence.attempted.add(event.name)
            case ev.Surveyed():
                log.survey = event
            case ev.ToolBegan():
                log.under_way.add(event.call)
            case ev.Recalled():
                log.recalled = event.texts
            case ev.Reviewed():
                log.reviews.append(event)
            case ev.Chose() if log.talk:
                log.talk.chosen = event
            case ev.Spoke() if log.talk:
                if event.kind != "reminder":
                    self._advance()
                log.talk.entries.append(event)
                log.talk.spent += bool(event.turn) and not event.typed
                log.start_afresh()
            case ev.Capped() if log.talk:
                log.talk.capped = True
            case ev.ToolFinished() if log.reply:
                self._result(log, log.reply, event)
            case ev.Setback():
                had_calls = bool(log.reply and log.reply.calls)
                if log.reply and not had_calls and not log.reply.as_json:
                    log.refusals, log.refused = log.refusals + 1, log.reply.text
                log.close_reply(event.text)
                if not had_calls:
                    log.tell(event.text, pinned=False)
                log.returns += event.of_claims
                log.complaint, log.owes_reply, log.set_back = event.text, True, event.seq
                if event.of_review:
                    log.revised = event.seq
                else:
                    log.strikes += SETBACK
                    self._wasted += not event.of_claims
            case ev.Plan():
                log.steps, log.approved = event.steps, event.approved
                for step in event.steps:
                    log.planned_at.setdefault(step.id, event.seq)
                if event.made_by:
                    log.plan, log.plans, log.strikes = event, log.plans + 1, 0
                if event.made_by == "talk":
                    log.talk = log.talk or Talk()
                    log.start_afresh()
                if event.made_by in ("outline", "review"):
                    log.outlined = event.seq if event.made_by == "outline" else log.outlined
                    log.title = event.title or log.title
                    log.start_afresh()
                if event.made_by == "model":
                    self._wasted += log.plans > 1 and log.progress == self.progress
                    log.progress = self.progress
                    log.by_model, log.planned_for = True, set(log.heard)
                    log.close_reply("The plan stands.")

    def _result(self, log: Log, reply: ev.Replied, event: ev.ToolFinished) -> None:
        log.results[event.call], log.acted = event, event.seq
        if event.sources:
            self.retrievals.append(event.sources)
        elif event.ok and event.call not in log.writes and not event.saw:
            echoed = log.query and log.query in event.result  # a model's own words vouch for nothing
            self.told.append(event.result.replace(log.query, "") if echoed else event.result)
        if event.call in log.writes:  # what it reads, the model sees only after the whole reply
            log.see(event.saw)
        for evidence in self._evidence(event.step):
            evidence.sources += [source for source in event.sources if source not in evidence.sources]
            evidence.tools.update(call.name for call in reply.calls if call.id == event.call and event.ok)
        if len(log.results) < len(reply.calls):
            return
        results = {signature(call): log.results[call.id] for call in reversed(reply.calls)}
        if any(result.ok and result.result not in log.told for result in results.values()):
            log.strikes, log.complaint, self.progress = 0, "", self.progress + 1
            self._advance()
        else:
            log.strikes += SETBACK if results.keys() <= log.tried.keys() else SLIP
            log.complaint = "" if event.ok else event.result
            self._wasted += 1
        log.tried |= {
            key: result
            for key, result in results.items()
            if not (key in log.tried and log.tried[key].ok and not result.ok)
        }
        log.told.update(result.result for result in results.values())
        log.close_reply("")
