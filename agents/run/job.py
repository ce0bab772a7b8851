"""A job: one member's work on one assignment, with its log and its inbox."""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import AbstractContextManager, AsyncExitStack
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

from msgspec.structs import replace

from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Turn
from teamroom.agents.run import fallback
from teamroom.agents.run.activity import Halt
from teamroom.agents.run.inbox import Inbox
from teamroom.agents.run.run import Run
from teamroom.agents.run.state.log import MAJOR, Chat, JobResult, Log, Retries
from teamroom.agents.run.state.plan import PlanState
from teamroom.agents.run.state.run_state import RunState
from teamroom.agents.teams.roster import Agent, Member, Team
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import E
from teamroom.workspace.text.wording import plural

TRIES = 3
USUAL_WINDOW = 32000
AWAITING_ANSWER = Halt("waiting", "The run is waiting for your answer.")


class Input(NamedTuple):
    """The result of an earlier step, which a job is to work from."""

    task: str
    result: JobResult


@dataclass(frozen=True, kw_only=True)
class Assignment:
    """What a job is for. Each kind in `teamroom.agents.assignments` overrides what is particular to it."""

    task: str
    deliverable: str | None = None
    """The name of what it must deliver. None leaves that to the contract."""
    file_name: str | None = None
    inputs: tuple[Input, ...] = ()
    is_turn: ClassVar[bool] = False
    """Whether it is a turn in a channel or a debate. That gives the speaker its transcript, and posts what they say."""

    def graph(self) -> str | None:
        """The module in `teamroom.agents.graphs` that does it, if not that of the member's own way of working."""
        return None

    def answers(self) -> ev.Message | None:
        """The message to reply to, if that is all that the job is for."""
        return None

    def handover(self, job: Job) -> str:
        """The message that is posted as the job begins, or "" for none."""
        return self.task

    def obstacle(self) -> str:
        """Why the job cannot be done at all, so that it fails at once, or ""."""
        return ""

    def request(self) -> str:
        """The words that put the task to the model."""
        return f"Your task: {self.task}"

    def instructions(self) -> str:
        """What is added to the agent's role in the system prompt."""
        return ""

    def history(self) -> tuple[Turn, ...]:
        """The turns that come before the job's own conversation."""
        return ()

    def draft_of(self) -> tuple[str, str]:
        """The file in which the answer is shown as it streams, if any, and the heading that it stands under."""
        return "", ""

    def owed(self, job: Job) -> ev.Contract:
        """The files, chart and lengths that the job must deliver."""
        return ev.Contract()

    def cleaned(self, job: Job, reply: str) -> str:
        """The answer that is made of the model's reply."""
        return reply

    def flaws(self, job: Job, reply: str) -> list[str]:
        """Faults for which a reply is sent back along with any wrong claims, but which never fail the job."""
        return []

    def is_for_the_person(self, job: Job) -> bool:
        """Whether the person reads the answer as it is, so that its uncited claims are judged too."""
        return False

    def is_judged(self) -> bool:
        """Whether a model judges the job's claims. If not, they are judged in what is made from them."""
        return True

    async def accepted(self, job: Job, answer: str) -> str:
        """The job's result, given an answer that has passed its checks."""
        return answer


@dataclass(frozen=True, eq=False)
class Job:
    run: Run
    path: ev.Names
    """The names from the top team down to the member."""
    member: Member
    assignment: Assignment
    step: str | None = None
    """The id by which the job's events and log are found. The goal's job has None."""
    round: int = 1
    sender: str = ev.PERSON
    """Who gave the job, and gets its result."""
    children: dict[tuple[str, int], tuple[Job, asyncio.Task[None]]] = field(default_factory=dict, init=False)
    """The job and the asyncio task of each step that this job has started, by the step's id and round."""
    resources: AsyncExitStack = field(default_factory=AsyncExitStack, init=False)
    """What is closed when the job leaves its graph, such as an outside agent's process."""

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def task(self) -> str:
        return self.assignment.task

    @property
    def agent(self) -> Agent:
        assert isinstance(self.member, Agent)
        return self.member

    @property
    def team(self) -> Team:
        assert isinstance(self.member, Team)
        return self.member

    @property
    def state(self) -> RunState:
        return self.run.state

    @property
    def log(self) -> Log:
        return self.state.logs[self.step]

    @property
    def chat(self) -> Chat:
        return self.log.chat

    @property
    def retries(self) -> Retries:
        return self.log.retries

    @property
    def plan(self) -> PlanState:
        return self.log.plan

    @property
    def inbox(self) -> Inbox:
        return Inbox(self.run, self.path, self.step, self.emit, self.window // 4)

    @property
    def contract(self) -> ev.Contract:
        """The contract as it stands. `current_contract` waits for an amendment that is due."""
        return self.run.contract

    @property
    def window(self) -> int:
        """The context window of the job's model in tokens, or a usual one if the model is not yet open."""
        return model.window if (model := fallback.current(self.run, self.member)) else USUAL_WINDOW

    async def model(self) -> Model:
        return await fallback.open_model(self.run, self.member)

    async def current_contract(self) -> ev.Contract:
        """Wait until the contract takes in the goal and every delivered steer, and return it."""
        while self.state.contract_is_due:
            await self.sleep()
        return self.contract

    async def owed_files(self) -> list[str | None]:
        return [self.assignment.file_name, *(each.file_name for each in (await self.current_contract()).files)]

    def emit(self, event: E) -> E:
        event.path, event.step = self.path, self.step
        return self.run.emit(event)

    def transaction(self) -> AbstractContextManager[None]:
        return self.run.services.journal.transaction()

    def warn(self, text: str) -> None:
        self.run.warn(text)

    @property
    def is_for_a_question(self) -> bool:
        """Whether it answers the person's side question, which is to change nothing in the run."""
        asked = self.assignment.answers()
        return asked is not None and asked.sender == ev.PERSON

    @property
    def channel(self) -> str:
        return ev.channel_of(self.path, isinstance(self.run.roster.members[self.name], Team))

    def say(self, text: str) -> None:
        """Post a message in the channel, for whoever gave the job. It goes to no inbox."""
        self.emit(ev.Message(sender=self.name, to=self.sender, channel=self.channel, text=text))

    def reply(self, asked: ev.Message, text: str, *, wait: bool = False, call: str = "") -> ev.Message:
        """Reply to a message, in its channel. Its sender hears that if still at work."""
        is_heard = asked.sender != ev.PERSON and self.state.steps.is_at_work(asked.step)
        reply = ev.Message(sender=self.name, to=asked.sender, channel=asked.channel, text=text, wait=wait, call=call)
        reply.id, reply.reply_to, reply.to_step = self.run.next_message_id(), asked.id, asked.step
        reply.readers = (asked.step,) if is_heard else ()
        reply.from_step = asked.to_step if self.assignment.answers() else None
        return self.emit(reply)

    def begin(self) -> None:
        """Journal that the job is running, which creates its log, and post the message that hands it over."""
        work, log = self.assignment, self.state.logs.get(self.step)
        digest = hashlib.sha256(ev.encode([work.task, [each.result.text for each in work.inputs]])).hexdigest()
        is_new = log is None or (log.round < self.round and self.step is not None)
        with self.transaction():
            self.mark("running", digest=digest[:12], is_turn=work.is_turn)
            if is_new and (text := work.handover(self)):
                channel = self.name if self.sender == ev.PERSON else self.sender
                self.emit(ev.Message(sender=self.sender, to=self.name, channel=channel, text=text))

    def end(self, ok: bool, text: str, *, post: bool = True, typed: bool = False) -> None:
        """Journal the job's result, unchecked. A model's answer goes through `graphs.finishing.finish` instead."""
        with self.transaction():
            if asked := self.assignment.answers():
                self.reply(asked, text)
            elif post and not self.assignment.is_turn:
                self.say(text)
            self.mark("done" if ok else "failed", result=text, typed=typed)

    def mark(self, state: Literal["running", "waiting", "done", "failed"], **fields: Any) -> None:
        """Journal the job's state."""
        asked = self.assignment.answers()
        self.emit(ev.Node(state=state, round=self.round, answers=asked.id if asked else "", **fields))

    def exhausted(self) -> str | None:
        """Why the job gets no further turn, or None if it may go on."""
        strikes = self.retries.strikes
        if strikes >= TRIES * MAJOR or (strikes >= MAJOR and self.state.progress.stalled):
            return f"{self.name} made no progress, and was stopped."
        if self.member.max_rounds and self.chat.replies >= self.member.max_rounds:
            return f"{self.name} used its {plural(self.member.max_rounds, 'round')} (max_rounds)."
        return None

    async def sleep(self, halt: Halt | None = None) -> None:
        """Sleep until anything changes in the run. `halt` is how the run is to end if no job can go on."""
        await self.run.activity.sleep(halt)

    async def wait_until(self, is_over: Callable[[], bool], halt: Halt | None = None) -> None:
        """Sleep until `is_over`, and be shown as waiting meanwhile."""
        if not is_over():
            self.mark("waiting")
            while not is_over():
                await self.sleep(halt)
            self.mark("running")

    async def ask(self, call: str, **fields: Any) -> ev.Ask:
        """Ask the person, and wait for the answer. An ask is keyed by its call, so a resume does not put it twice."""
        asks = self.state.asks
        ask = next((ask for ask in asks.values() if ask.call == call and ask.state != "withdrawn"), None)
        ask = ask or self.emit(ev.Ask(id=f"a{len(asks) + 1}", call=call, state="open", **fields))
        try:
            await self.wait_until(lambda: asks[ask.id].state != "open", AWAITING_ANSWER)
        finally:
            if not self.run.ended.done():  # a halted run keeps it, for the person to answer before it goes on
                self.withdraw_ask(call)
        return asks[ask.id]

    def withdraw_ask(self, call: str) -> None:
        for ask in list(self.state.asks.values()):
            if ask.call == call and ask.state == "open":
                self.emit(replace(ask, state="withdrawn"))
