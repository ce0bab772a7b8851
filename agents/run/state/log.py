"""What the journal shows of one job: its conversation, its calls, its retries, and any plan or talk."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from teamroom.agents.models.messages import Fact, Turn
from teamroom.agents.models.wire.json_text import parse_json
from teamroom.agents.run.state.plan import PlanState
from teamroom.agents.run.state.talk import Talk
from teamroom.agents.tools.records import SEARCHES, CallRecord, signature
from teamroom.workspace.journal import events as ev

MAJOR, MINOR = 4, 1
"""The strikes given for a repeat or a rejected answer, and for a new mistake or a result seen before."""
IDLE = 8
"""Model calls with no useful tool result, after which a run that keeps having to retry gets no further tries."""


@dataclass(frozen=True)
class JobResult:
    """How a job ended. `typed` means that the person gave the text."""

    ok: bool
    text: str
    files: tuple[str, ...] = ()
    seq: int = 0
    typed: bool = False
    sources: tuple[str, ...] = ()


@dataclass
class Work:
    """What the journal shows of a job's work, and of the work that it handed down."""

    files: dict[str, ev.FileChanged] = field(default_factory=dict)
    charts: list[ev.Chart] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    tools: set[str] = field(default_factory=set)
    """The tools that were called with success."""
    attempted: set[str] = field(default_factory=set)
    members: set[str] = field(default_factory=set)
    queries: list[str] = field(default_factory=list)
    """What the job itself has searched for."""


@dataclass
class Progress:
    """Whether the run as a whole is getting anywhere."""

    useful: int = 0
    """How many replies have had a tool result that the job had not seen before."""
    wasted: int = 0
    """Turns that got nowhere, since anyone last made progress."""
    idle: int = 0
    """Model calls since anyone last made progress."""

    @property
    def stalled(self) -> bool:
        return self.wasted >= 2 and self.idle >= IDLE

    def advance(self) -> None:
        self.wasted = self.idle = 0


class PastCall(NamedTuple):
    tool: str
    arguments: dict[str, Any]
    result: str
    outcome: ev.Outcome | None


@dataclass
class Chat:
    """A job's conversation with its model."""

    turns: list[Turn] = field(default_factory=list)
    reply: ev.Replied | None = None
    """The reply that has yet to be acted on in full."""
    replies: int = 0
    owes_reply: bool = False
    """Whether the model has been told something since it last replied."""
    delivered: set[str] = field(default_factory=set)
    """The ids of the steers that have been delivered to the job."""
    facts: list[Fact] = field(default_factory=list)
    """What the reply's calls have made, read and found so far."""
    replied: int = 0
    """The seq of the last reply."""
    briefed: int = 0
    """The seq of the last briefing from code."""
    steered: int = 0
    """The seq at which a steer was last delivered."""
    shown_findings: int = 0
    """The seq at which the job was last told what its colleagues have found."""
    past: list[Turn] = field(default_factory=list)
    """The turns of a job that has ended, from which its member can still answer a question."""

    def call(self, id: str) -> ev.Call:
        """The reply's call with this id. One that code or an outside agent made with no reply has no name."""
        made = self.reply.calls if self.reply else []
        return next((call for call in made if call.id == id), ev.Call(id, "", ""))

    def calls(self, *tools: str, since: int = 0) -> list[PastCall]:
        """The conversation's calls to these tools, or to any if none is given, after the seq `since`."""
        made = {call.id: call for turn in self.turns for call in turn.calls if call.name in tools or not tools}
        found = []
        for turn in self.turns:
            if (call := made.get(turn.call_id)) and seq_of_call(call.id) > since:
                given = parse_json(call.arguments)
                found.append(PastCall(call.name, given if isinstance(given, dict) else {}, turn.text, turn.outcome))
        return found


@dataclass
class Retries:
    """The count of a job's failed tries, and what it was told about them."""

    strikes: int = 0
    """Points for turns that got nowhere. Enough of them stop the job, and progress clears them."""
    feedback: str = ""
    """What the model was last told was wrong."""
    cause: str = ""
    """If that was a reply that could not be used, why, in words for the person."""
    rejections: int = 0
    """How many of the job's answers were sent back."""
    rejected_answer: str = ""
    """The last answer that was sent back."""
    corrections: int = 0
    """How many times work was sent back for flaws, such as wrong claims."""
    misses: int = 0
    """How many times, since the last steer, an answer was sent back for what it had yet to deliver."""
    retried_at: int = 0
    """The seq at which a reply was last sent back."""
    reviews: list[ev.Reviewed] = field(default_factory=list)
    """The reviews of the result since the last steer."""
    revised_at: int = 0
    """The seq at which a review sent the result back, or 0 if none has since the last steer."""
    peer_reviews: list[ev.PeerReviewed] = field(default_factory=list)
    """What the team's reviewer has said of the result since the last steer."""
    chatter: int = 0
    """Turns in which the job only sent messages, since it last made progress."""

    def clear_strikes(self) -> None:
        self.strikes, self.feedback, self.chatter = 0, "", 0


@dataclass
class Log:
    """The state of one job in one round. A job that is done again gets a new round, and a new log."""

    path: ev.Names
    round: int
    digest: str
    """A hash of the job's task and inputs."""
    calls: CallRecord
    is_turn: bool = False
    answers: str = ""
    """The id of a message, if the job is only to reply to that."""
    state: str = "running"
    result: JobResult | None = None
    previous: JobResult | None = None
    """The result of the round before."""
    saved_for: set[str] = field(default_factory=set)
    """The steers that had been delivered when the job last saved a file, in any round."""
    work: Work = field(default_factory=Work)
    chat: Chat = field(default_factory=Chat)
    retries: Retries = field(default_factory=Retries)
    plan: PlanState = field(default_factory=PlanState)
    talk: Talk | None = None
    recalled: list[str] = field(default_factory=list)

    @property
    def first_seq(self) -> int:
        return self.calls.first_seq

    def inherit(self, old: "Log", *, is_goal: bool) -> None:
        """Take over the last round's result.

        If the instructions are unchanged, a team or the goal's lone agent also keeps its finished work.
        """
        self.previous, self.saved_for = old.result or old.previous, old.saved_for
        if (old.plan.steps or is_goal) and (old.digest, old.path) == (self.digest, self.path):
            self.plan, self.work = replace(old.plan, approved=True, latest=None, count=0, useful=0), old.work
            self.talk = old.talk and Talk(old.talk.entries, old.talk.readers)

    def apply(self, event: ev.Event, progress: Progress) -> None:
        chat, calls = self.chat, self.calls
        match event:
            case ev.Replied(is_interim=True):
                if event.text:
                    chat.turns.append(Turn("assistant", event.text))
            case ev.ToolCalled() if event.name.startswith(ev.OUTSIDE):
                kind = event.name.removeprefix(ev.OUTSIDE)
                chat.turns.append(Turn("assistant", f"({kind}: {event.arguments.get('what')})"))
                calls.own_under_way.add(event.call)
            case ev.ToolFinished() if event.call in calls.own_under_way:
                calls.own_under_way.remove(event.call)
            case ev.Replied():
                chat.reply, chat.owes_reply, chat.replied, chat.replies = event, False, event.seq, chat.replies + 1
                calls.called, calls.queries, calls.results, calls.writes = set(), {}, {}, {}
                turn = Turn("assistant", event.text, tuple(event.calls), thoughts=event.thoughts, echo=event.echo)
                chat.turns.append(turn)
            case ev.ToolCalled():
                calls.called.add(event.call)
                calls.queries[event.call] = query = str(event.arguments.get("query", ""))
                calls.query = query or calls.query
                if event.name in SEARCHES:
                    calls.searched.add(chat.replied)
                    self.work.queries.append(query)
            case ev.ToolBegan():
                calls.begun.add(event.call)
            case ev.ToolFinished() if chat.reply:
                self._result(event, chat.reply, progress)
            case ev.Briefed():
                self.tell(event.text, pinned=event.pinned)
                calls.noticed, chat.briefed = calls.noticed | event.noticed, event.seq
                if event.lists_findings:
                    chat.shown_findings = event.seq
                if event.noticed:  # the same call may now do something new
                    calls.tried = {}
            case ev.RetryPrompt():
                self._retry(event, progress)
            case ev.Reviewed():
                self.retries.reviews.append(event)
            case ev.PeerReviewed():
                self.retries.peer_reviews.append(event)
            case ev.Plan():
                self._plan(event, progress)
            case ev.Spoke() if self.talk:
                if event.kind != "reminder":
                    progress.advance()
                self.talk.add(event)
                self._start_afresh()
            case ev.Chose() if self.talk:
                self.talk.chosen = event
            case ev.Capped() if self.talk:
                self.talk.capped = True
            case ev.Recalled():
                self.recalled = event.texts

    def end(self, event: ev.Node) -> None:
        files, sources = tuple(self.work.files), tuple(self.work.sources)
        self.result = JobResult(event.state == "done", event.result, files, event.seq, event.typed, sources)
        self._close_reply("Cancelled.")
        self.chat.past = [] if self.answers else self.chat.turns
        self.chat.turns, self.calls.tried, self.calls.told = [], {}, set()

    def receive(self, steer: ev.Steer) -> None:
        """Record that a steer was delivered, and give the job its tries afresh."""
        self.chat.delivered.add(steer.id)
        self.chat.steered, self.plan.count = steer.seq, 0
        self.calls.tried, self.calls.told = {}, set()
        self.retries.clear_strikes()
        self.retries.misses = 0
        self.retries.reviews, self.retries.peer_reviews, self.retries.revised_at = [], [], 0

    def tell(self, text: str, *, pinned: bool) -> None:
        """Add a user turn to the conversation, cancelling any tool calls that have no result yet."""
        self._close_reply("Cancelled.")
        self.chat.turns.append(Turn("user", text, pinned=pinned))
        self.chat.owes_reply = True

    def _close_reply(self, result: str) -> None:
        """Give each of the reply's calls a result, in the order that they were made."""
        for call in self.chat.reply.calls if self.chat.reply else []:
            finished = self.calls.results.get(call.id)
            text, outcome = (finished.result, finished.outcome) if finished else (result, None)
            self.chat.turns.append(Turn("tool", text, call_id=call.id, outcome=outcome, facts=tuple(self.chat.facts)))
            self.chat.facts = []
            self.calls.see(finished.saw if finished else {})
        self.chat.reply = None

    def _start_afresh(self) -> None:
        """Clear the conversation, as each question that a talk or a long document puts to its model stands alone."""
        self.chat.reply, self.chat.turns, self.chat.owes_reply = None, [], False
        self.retries.strikes, self.retries.feedback = 0, ""

    def _result(self, event: ev.ToolFinished, reply: ev.Replied, progress: Progress) -> None:
        """Record a tool result. Once all of the reply's calls have one, count the turn as useful or wasted."""
        calls, retries = self.calls, self.retries
        calls.results[event.call], calls.acted = event, event.seq
        calls.given.update(event.sources)
        if event.call in calls.writes:  # the model knows what it wrote, but sees what it read only later
            calls.see(event.saw)
        if len(calls.results) < len(reply.calls):
            return
        results = {signature(call): calls.results[call.id] for call in reversed(reply.calls)}
        work = [result for result in results.values() if result.outcome is not ev.Outcome.SENT]
        retries.cause = ""
        if not work:
            retries.chatter += 1
        elif any(result.ok and result.result not in calls.told for result in work):
            retries.clear_strikes()
            progress.useful += 1
            progress.advance()
        else:
            retries.strikes += MAJOR if results.keys() <= calls.tried.keys() else MINOR
            retries.feedback = "" if event.ok else event.result
            progress.wasted += 1
        for key, result in results.items():
            if result.ok or not (key in calls.tried and calls.tried[key].ok):
                calls.tried[key] = result
        calls.told.update(result.result for result in results.values())
        calls.forget_old()
        self._close_reply("")

    def _retry(self, event: ev.RetryPrompt, progress: Progress) -> None:
        reply, retries = self.chat.reply, self.retries
        if reply and not reply.calls and not reply.as_json:
            retries.rejections, retries.rejected_answer = retries.rejections + 1, reply.text
        self._close_reply(event.text)
        if not (reply and reply.calls):
            self.tell(event.text, pinned=False)
        retries.cause = event.why if event.reason == "unusable" else ""
        retries.feedback, retries.retried_at, self.chat.owes_reply = event.text, event.seq, True
        if event.reason == "missing":
            retries.misses += 1
        if event.reason == "review":
            retries.revised_at = event.seq
        elif event.reason == "flaws":
            retries.strikes += MAJOR
            retries.corrections += 1
        else:
            retries.strikes += MAJOR
            progress.wasted += 1

    def _plan(self, event: ev.Plan, progress: Progress) -> None:
        plan = self.plan
        was_under_way = any(step.state == "running" for step in plan.steps)
        if any(step.id not in plan.added_at for step in event.steps):
            self.retries.chatter = 0
        plan.apply(event)
        if event.made_by == "model" and was_under_way:  # amending a running plan is no new try at the goal
            plan.count -= 1
        if event.made_by:
            self.retries.strikes = 0
        if event.made_by == "talk":
            self.talk = self.talk or Talk()
        if event.made_by in ("talk", "outline", "review"):
            self._start_afresh()
        if event.made_by == "model":
            has_led_nowhere = plan.count > 1 and plan.useful == progress.useful
            if has_led_nowhere and not was_under_way:
                progress.wasted += 1
            plan.by_model, plan.steers, plan.useful = True, set(self.chat.delivered), progress.useful
            self._close_reply("The plan stands.")


def seq_of_call(id: str) -> int:
    """The seq of the reply that made the tool call with this id."""
    return int(id[1:-2])


def step_above(step: str) -> str | None:
    """The id of the step whose plan holds this one, or None if the goal's plan does."""
    return step.rpartition(".")[0] or None
