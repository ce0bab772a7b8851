"""A run's state, built by applying its events in order. A live run and a resumed one build it alike."""

from collections.abc import Iterator
from datetime import datetime

from msgspec.structs import replace

from teamroom.agents.models.messages import Fact
from teamroom.agents.run.state.log import Log, Progress, Work, step_above
from teamroom.agents.run.state.mail import Mail
from teamroom.agents.run.state.steps import Steps, is_within
from teamroom.agents.run.state.talk import Talk
from teamroom.agents.tools.passages import quoted
from teamroom.agents.tools.records import SEARCHES, TEAMWORK, CallRecord, RunRecord, Told
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line


class RunState(RunRecord):
    def __init__(self) -> None:
        super().__init__()
        self.logs: dict[str | None, Log] = {}
        """Each job's log, by step id. The goal's is under None."""
        self.steps = Steps(self.logs)
        self.finished: list[ev.Node] = []
        """The end of each step that was done, in order."""
        self.said: dict[str, ev.Steer] = {}
        """All that the person has said to the run, by id, whatever it turned out to be."""
        self.typed: dict[str, ev.Steer] = {}
        """Those of them that have yet to be read as a steer, a question or a new job."""
        self.understood: dict[str, ev.Understood] = {}
        self.steers: dict[str, ev.Steer] = {}
        """The steers by id, in the order they were queued, less those withdrawn."""
        self._spared: dict[str, dict[str, str]] = {}
        """By a steer's id, the task of each step that it has no bearing on."""
        self.delivered: set[str] = set()
        """The ids of the steers that have been delivered to any job."""
        self.mail = Mail()
        self.teammates: list[ev.TeammateAdded] = []
        self.struck_out: list[ev.Step] = []
        """Steps that the person deleted from a plan under review."""
        self.parts: dict[int, int] = {}
        """The number of each stored part of a model request, by the part's hash."""
        self.part_count = 0
        """How many such parts have been stored."""
        self.began = 0
        """The seq of the run's first event, or of the first event of the run that it was rewound from."""
        self.goal_comments: ev.Names = ()
        """The ids of the comments that the goal is made of."""
        self.paused = False
        self.contract: ev.Contract | None = None
        self.contracts: list[ev.Contract] = []
        """The contract as it has been, oldest first."""
        self.unread: dict[str, None] = {}
        """The notices of what could not be read, in order."""
        self.verdicts: dict[str, ev.Judged] = {}
        self.written_by: dict[str, str] = {}
        """The tool that last wrote each file which agents have written."""
        self.moved_from: dict[str, str] = {}
        """The former name of each file that agents have moved."""
        self.profiles: dict[str, ev.Profiled] = {}
        self.tables: dict[str, None] = {}
        """The file names of the tables that the run has filled, or begun to."""
        self.allowance = 0
        """How many calls the run may have made by the end of its tables. The default limit counts from there."""
        self.progress = Progress()
        self._resumed = 0
        self.calls = self.tokens = 0
        self.cost = self.seconds = 0.0

    @classmethod
    def of(cls, history: list[ev.Event]) -> "RunState":
        state = cls()
        for event in history:
            state.apply(event)
        return state

    @property
    def first_contract(self) -> ev.Contract | None:
        return self.contracts[0] if self.contracts else None

    @property
    def contract_is_due(self) -> bool:
        """Whether the goal, a delivered steer or anything just typed has yet to be read into the contract."""
        return bool(self.typed) or self.contract_is_behind

    @property
    def contract_is_behind(self) -> bool:
        """Whether the contract lacks the goal or a delivered steer.

        What could not be read is tried again after a resume.
        """
        known = self.contract
        if known is None or (known.made_by == "nobody" and not known.why_unread):
            return True
        if known.why_unread and known.seq < self._resumed:
            return True
        return not self.delivered.issubset(known.steers)

    @property
    def contract_is_unread(self) -> bool:
        """Whether the last try to read the goal or a steer into the contract failed."""
        return bool(self.contract and self.contract.why_unread)

    @property
    def comments(self) -> list[str]:
        """The ids of the comments that the run has been sent."""
        return [*self.goal_comments, *(id for steer in self.steers.values() for id in steer.comments)]

    def new_steer(self, run: str, text: str, to: str, *, caught: bool = False) -> ev.Steer:
        """The next steer, to be appended to the journal."""
        return ev.Steer(run=run, id=f"s{len(self.said) + 1}", text=text, to=to, state="queued", caught=caught)

    def bears_on(self, steer: ev.Steer, step: str | None) -> bool:
        """Whether a steer may concern this step, or one under it. A step that gets a new task is spared no more."""
        if steer.to_step:
            return is_within(step, steer.to_step) or is_within(steer.to_step, step)
        spared = self._spared.get(steer.id)
        while spared and step:
            if (planned := self.steps.get(step)) and spared.get(step) == planned.task:
                return False
            step = step_above(step)
        return True

    def speaker_of(self, message: ev.Message) -> str:
        """The sender's name, with its number if it has had several steps."""
        return self.steps.names.of_member(message.sender, message.from_step or message.step)

    def apply(self, event: ev.Event) -> None:
        match event:
            case ev.Node():
                self._node(event)
            case ev.Steer():
                self._steer(event)
            case ev.Message() if event.id:
                self.mail.add(event)
            case ev.StoppedWaiting():
                self.mail.interrupted.add(event.message)
            case ev.Delivered():
                self._deliver(self.mail.deliver(event.message, event.step), self.logs[event.step])
            case ev.Understood():
                self._understand(event)
            case ev.TeammateAdded():
                self.teammates.append(event)
            case ev.Ask():
                self._ask(event)
            case ev.Source():
                self.sources[event.id] = event
                self.source_ids[event.key] = event.id
            case ev.Exchanged():
                self.parts |= {hash(part): number for number, part in enumerate(event.new, self.part_count)}
                self.part_count += len(event.new)
            case ev.Contract():
                self.contract = event
                self.contracts.append(event)
            case ev.Judged():
                self.verdicts[event.key] = event
            case ev.Table():
                self.tables[event.file_name] = None
                self.allowance = max(self.allowance, self.calls + event.allowance if event.allowance else 0)
            case ev.Profiled():
                self.profiles[event.model] = event
            case ev.Notice() if event.unread:
                self.unread[event.text] = None
            case ev.Held():
                self.paused = event.paused
            case ev.Usage():
                self.count(event)
                self.progress.idle += 1
                self.seconds = max(self.seconds, event.seconds)
            case ev.RunFinished():
                self.seconds, self.paused = max(self.seconds, event.seconds), False
                self.progress.advance()
            case ev.RunStarted() | ev.RunResumed():
                self._start(event)
            case ev.FileChanged():
                self.files[event.file_name] = event
                if event.call and event.step in self.logs:
                    self._note_write(self.logs[event.step], event.call, event)
            case _ if log := self.logs.get(event.step):
                self._note_work(log, event)
                log.apply(event, self.progress)

    def count(self, usage: ev.Usage) -> None:
        """Count a model call against the run's limits."""
        self.calls += 1
        if not usage.is_outside:
            self.tokens += usage.input_tokens + usage.output_tokens
            self.cost += usage.cost or 0

    def _start(self, event: ev.RunStarted | ev.RunResumed) -> None:
        """Begin or go on with the run. Claims and reviews that could not be judged are forgotten, to be tried again."""
        self.began, self.paused, self._resumed = self.began or event.seq, False, event.seq
        self.verdicts = {key: each for key, each in self.verdicts.items() if each.verdict != "unchecked"}
        if top := self.logs.get(None):
            reviews = [] if self.contract_is_unread else top.retries.reviews
            top.retries.reviews = [each for each in reviews if not each.why_unread]
            if top.talk and top.talk.capped:
                top.talk.capped, top.talk.spent = False, 0
        for ask in self.asks.values():
            is_granted = ask.kind == "approval" and ask.verdict in ("approve", "always")
            if is_granted and event.adopted:  # approvals given elsewhere do not count
                self.asks[ask.id] = replace(ask, state="withdrawn", verdict=None)
        if isinstance(event, ev.RunStarted):  # a rewound run pays only for its own calls
            self.calls, self.tokens, self.cost, self.seconds = 0, 0, 0.0, 0.0
            self.run, self.goal = event.run, event.goal
            self.inherits, self.goal_comments = event.inherits, event.comments

    def _upwards(self, step: str | None) -> Iterator[Log]:
        """The log of a step, and then of each job above it. A reply to a message is no part of anyone's work."""
        while step in self.logs:
            yield self.logs[step]
            if step is None or self.logs[step].answers:
                return
            step = step_above(step)

    def _work(self, step: str | None) -> Iterator[Work]:
        return (log.work for log in self._upwards(step))

    def _talk_around(self, step: str | None) -> Talk | None:
        """The channel or debate in which this step is an agent's turn to speak, if it is one."""
        return self.logs[step_above(step)].talk if step and self.logs[step].is_turn else None

    def _ask(self, event: ev.Ask) -> None:
        if event.state == "answered" and event.verdict != "deny" and event.id in self.asks:  # it may edit a plan
            kept = {step.id for step in event.steps or []}
            self.struck_out += [step for step in self.asks[event.id].steps or [] if step.id not in kept]
        self.asks[event.id] = event

    def _node(self, event: ev.Node) -> None:
        log = self.logs.get(event.step)
        if log is None or event.round > log.round:
            calls = CallRecord(event.seq, datetime.fromisoformat(event.time).timestamp())
            old, log = log, Log(event.path, event.round, event.digest, calls, event.is_turn, event.answers)
            if old:
                log.inherit(old, is_goal=event.step is None)
                self.mail.end_waits_of(event.step)
            self.logs[event.step] = log
            if talk := self._talk_around(event.step):
                log.chat.delivered = {steer for steer, readers in talk.readers.items() if event.path[-1] in readers}
            for work in self._work(event.step):
                work.members.update(event.path)
        log.state = event.state
        if event.state == "done" and log.previous and not log.work.files:  # it left its files as they were
            for name in log.previous.files:
                for work in self._work(event.step):
                    work.files[name] = self.files[name]
        if event.state in ("done", "failed"):
            log.end(event)
        if event.state == "done" and not (log.answers or log.is_turn):
            self.finished.append(event)

    def _deliver(self, message: ev.Message, log: Log) -> None:
        name = self.speaker_of(message)
        lines = [f"Your colleague {name} {'replies' if message.reply_to else 'writes'}:", quoted(message.text)]
        is_mid_plan = any(step.state == "running" for step in log.plan.steps)  # its words then go to those who wait
        has_answered = any(turn.role == "assistant" and not turn.calls for turn in log.chat.turns[-1:])
        if message.wait:
            how = "" if is_mid_plan else " Give it with send_message, and then go on with your own task."
            lines.append(f"{name} is waiting for your reply.{how}")
        elif has_answered and not is_mid_plan:
            lines.append("Your answer has not been handed in. Give it again in full, changed if need be.")
        log.tell("\n".join(lines), pinned=False)

    def _understand(self, event: ev.Understood) -> None:
        self.understood[event.steer] = event
        if (steer := self.typed.pop(event.steer, None)) and event.intent == "steer":
            self.steers[steer.id] = steer
            self._spared[steer.id] = {id: step.task for id in event.spared if (step := self.steps.get(id))}

    def _steer(self, event: ev.Steer) -> None:
        if event.state == "queued":
            self.said[event.id] = event
            (self.typed if event.is_unread else self.steers)[event.id] = event
        elif event.state == "withdrawn":
            self.typed.pop(event.id, None)
            self.steers.pop(event.id, None)
        elif log := self.logs.get(event.step):
            if event.id not in self.delivered:
                self.progress.advance()
            self.delivered.add(event.id)
            to = "" if event.to in (ev.EVERYONE, *log.path) else f" to {event.to}"
            talk = self._talk_around(event.step)
            is_in_transcript = talk and talk.had(event.id, log.first_seq)
            if not is_in_transcript:
                log.tell(f"The person says{to}: {event.text}", pinned=True)
            for above in self._upwards(event.step):
                if above.talk:
                    above.talk.add_steer(event)
            log.receive(event)

    def _note_write(self, log: Log, call: str, event: ev.FileChanged) -> None:
        if event.moved_from:
            self.moved_from[event.file_name] = event.moved_from
        elif event.hash:
            self.written_by[event.file_name] = log.chat.call(call).name
        log.calls.writes[call], log.saved_for = event, set(log.chat.delivered)
        log.chat.facts.append(Fact("Files you saved" if event.hash else "Files you removed", event.file_name))
        for work in self._work(event.step):
            work.files[event.file_name] = event

    def _note_work(self, log: Log, event: ev.Event) -> None:
        """Record what a job has done in the run's state, and in the work of that job and those above it."""
        match event:
            case ev.Plan():
                self.steps.names.apply(event)
            case ev.Chart():
                log.chat.facts.append(Fact("Charts you drew", event.title))
                for work in self._work(event.step):
                    work.charts.append(event)
            case ev.ToolCalled():
                if event.name in SEARCHES:
                    self.searches[event.call] = str(event.arguments.get("query", ""))
                for work in self._work(event.step):
                    work.attempted.add(event.name)
            case ev.ToolFinished() if log.chat.reply:
                self._note_result(log, event)

    def _note_result(self, log: Log, event: ev.ToolFinished) -> None:
        call, has_written = log.chat.call(event.call), event.call in log.calls.writes
        if call.name in SEARCHES and any(ask.call == call.id and ask.verdict == "deny" for ask in self.asks.values()):
            self.searches.pop(call.id, None)
        if not has_written:
            log.chat.facts += [Fact("Files you read", name) for name in event.saw]
        for id in event.sources:
            log.chat.facts.append(Fact("Passages you found", f"{id} ({one_line(self.sources[id].location, 60)})"))
        if event.sources:
            self.retrievals.append(event.sources)
        elif event.ok and call.name == "run_python":
            self.told.append(Told(call.name, _computed(event.result, call.arguments)))
        elif event.ok and not (has_written or event.saw or call.name in TEAMWORK):
            query = log.calls.queries.get(call.id, "")  # the model's own words are no evidence
            self.told.append(Told(call.name, event.result.replace(query, "")))
        for work in self._work(event.step):
            work.sources += [source for source in event.sources if source not in work.sources]
            if event.ok and call.name:
                work.tools.add(call.name)


def _computed(printed: str, code: str) -> str:
    """What a program printed, less lines that it only copied from its code. Very short ones may match by chance."""
    return "\n".join(line for line in printed.split("\n") if len(line.strip()) < 4 or line.strip() not in code)
