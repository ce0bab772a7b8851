"""One member's piece of work: the goal, or a step of a plan."""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec.structs import replace

from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import ModelError, ToolSpec, Turn
from teamroom.agents.retrieval.source_store import SourceStore
from teamroom.agents.run import attachments
from teamroom.agents.run.activity import Halt
from teamroom.agents.run.run import Run
from teamroom.agents.run.state.log import SETBACK, Chat, Log, Outcome, Retries, step_above
from teamroom.agents.run.state.plan import PlanState
from teamroom.agents.run.state.run_state import RunState
from teamroom.agents.teams.roster import Agent, Member, Roster, Team
from teamroom.agents.tools.context import ToolContext
from teamroom.workspace.citations.lengths import Range
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.commands import AtNode
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.journal import E
from teamroom.workspace.settings.config import Options
from teamroom.workspace.text.wording import plural

TRIES = 3
USUAL_WINDOW = 32000


@dataclass(frozen=True)
class Input:
    """The result of a step that this work depends on."""

    step: ev.Step
    outcome: Outcome


@dataclass(frozen=True)
class Seat:
    """An agent's place in a talk, for one turn."""

    rules: str
    """The part of the agent's instructions that stays the same from turn to turn."""
    talk: tuple[Turn, ...]
    others: tuple[str, ...]
    solution: str = ""
    """The solution that the agent is to accept or reject, if it is a judge."""
    may_end: bool = False
    """Whether the agent may choose to end the talk: it has spoken before, and is not answering the person."""
    word_limit: int | None = None


@dataclass(frozen=True)
class Section:
    """A part of a long document."""

    title: str
    length: Range | None
    sources: tuple[str, ...]
    """The ids of the sources found for it, less the best of earlier sections unless that leaves none."""
    researched: bool
    file_name: str


@dataclass(frozen=True, eq=False)
class Job:
    run: Run
    perform: Callable[[Job], Awaitable[None]]
    """Runs a job in its member's graph. It is passed in, as the graphs that start jobs cannot import it."""
    path: ev.Names
    member: Member
    task: str
    step: str | None = None
    deliverable: ev.Deliverable | None = None
    file_name: str | None = None
    inputs: tuple[Input, ...] = ()
    round: int = 1
    sender: str = ev.PERSON
    seat: Seat | None = None
    spread: Literal["sources", "sections"] | None = None
    source: str | None = None
    """The one file that the job is to work from, in a step that is spread over sources."""
    gathers: bool = False
    """Whether the job is only to find passages, and need not draw an answer from them."""
    section: Section | None = None
    acts_for: Job | None = None
    """The job that this one is a copy of, made to call another model."""
    children: dict[tuple[str, int], tuple[Job, asyncio.Task[None]]] = field(default_factory=dict, init=False)
    """The job and the asyncio task of each step that this job has started, by the step's id and round."""

    @property
    def name(self) -> str:
        return self.path[-1]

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
    def state(self) -> RunState:
        return self.run.state

    @property
    def contract(self) -> ev.Contract:
        """The contract as it stands. `current_contract` waits for an amendment that is due."""
        return self.run.contract

    @property
    def options(self) -> Options:
        return self.run.options

    @property
    def roster(self) -> Roster:
        return self.run.roster

    @property
    def folder(self) -> Folder:
        return self.run.folder

    @property
    def files(self) -> Files:
        return self.run.files

    @property
    def sources(self) -> SourceStore:
        return self.run.sources

    @property
    def agent(self) -> Agent:
        assert isinstance(self.member, Agent)
        return self.member

    @property
    def team(self) -> Team:
        assert isinstance(self.member, Team)
        return self.member

    @property
    def is_self_given(self) -> bool:
        """Whether this is a step that a member gave to itself."""
        return self.step is not None and self.state.logs[step_above(self.step)].path == self.path

    def emit(self, event: E) -> E:
        event.path, event.step = self.path, self.step
        return self.run.emit(event)

    def transaction(self) -> AbstractContextManager[None]:
        return self.run.services.journal.transaction()

    def warn(self, text: str) -> None:
        self.run.warn(text)

    def show_node(self, node: str) -> None:
        """Tell clients which node of its graph the job is in."""
        self.run.services.signal(AtNode(path=self.path, step=self.step, node=node))

    def say(self, text: str) -> None:
        """Post a message to whoever gave the job."""
        channel = ev.channel_of(self.path, isinstance(self.roster.members[self.name], Team))
        self.emit(ev.Message(sender=self.name, to=self.sender, channel=channel, text=text))

    def begin(self) -> None:
        """Journal that the job is running, which creates its log, and post the message that hands it over."""
        digest = hashlib.sha256(ev.encode([self.task, [each.outcome.text for each in self.inputs]])).hexdigest()
        log = self.state.logs.get(self.step)
        with self.transaction():
            self.emit(ev.Node(state="running", round=self.round, digest=digest[:12], seated=self.seat is not None))
            if (log is None or (log.round < self.round and self.step)) and self._is_handed_over():
                channel = self.name if self.sender == ev.PERSON else self.sender
                self.emit(
                    ev.Message(
                        sender=self.sender,
                        to=self.name,
                        channel=channel,
                        text=self.section.title if self.section else self.task,
                    )
                )

    def _is_handed_over(self) -> bool:
        if self.gathers or self.source:  # its first call says as much
            return False
        return self.step is None or not (self.is_self_given or self.state.logs[step_above(self.step)].talk)

    def finish(self, ok: bool, text: str, *, aloud: bool = True, typed: bool = False) -> None:
        """End the job with this result, and post it if `aloud`. A turn in a talk is posted by the talk instead."""
        with self.transaction():
            if aloud and not self.seat:
                self.say(text)
            if ok and self.deliverable == "finding" and isinstance(self.member, Agent) and aloud and not self.gathers:
                self.remember(text, "finding", self.log.evidence.sources)
            self.emit(ev.Node(state="done" if ok else "failed", round=self.round, result=text, typed=typed))

    def remember(self, text: str, kind: ev.MemoryKind, sources: Iterable[str]) -> None:
        if memory := self.run.services.memory.new(text, kind, self.state.sources, sources):
            self.emit(memory)

    def mark(self, *, waiting: bool) -> None:
        """Journal whether the job is waiting or running."""
        self.emit(ev.Node(state="waiting" if waiting else "running", round=self.round))

    def steers(self) -> list[ev.Steer]:
        """The steers addressed to this job's member, to a team above it or to everyone."""
        return [steer for steer in self.state.steers.values() if steer.to in (ev.EVERYONE, *self.path)]

    def unheard(self) -> list[ev.Steer]:
        """The steers for this job that have yet to be delivered to it."""
        return [steer for steer in self.steers() if steer.id not in self.log.chat.heard]

    def deliver(self, steer: ev.Steer) -> None:
        """Add a steer, and any files that it attaches, to the job's conversation."""
        attached = attachments.of(self.run, steer.text, self.window // 4)
        with self.transaction():
            for text in attached if not (self.seat and steer.to in (ev.EVERYONE, *self.path[:-1])) else ():
                self.emit(ev.Briefed(text=text))
            self.emit(ev.Steer(id=steer.id, text=steer.text, to=steer.to, state="delivered"))

    def exhausted(self) -> str | None:
        """Why the job gets no further turn, or None if it may go on."""
        log = self.log
        if log.retries.strikes >= TRIES * SETBACK or (log.retries.strikes >= SETBACK and self.state.progress.stalled):
            return f"{self.name} made no progress, and was stopped."
        if self.member.max_rounds and log.chat.replies >= self.member.max_rounds:
            return f"{self.name} used its {plural(self.member.max_rounds, 'round')} (max_rounds)."
        return None

    @property
    def model_spec(self) -> str | None:
        """The spec of the model to call, which is the fallback after a failure. None means the run's own model."""
        own = self.member.model
        return self._fallback if (own or self.options.model) in self.run.models.failed and self._fallback else own

    @property
    def window(self) -> int:
        """The context window of the job's model in tokens, or a usual one if the model is not yet open."""
        return model.window if (model := self.run.models.opened(self.model_spec)) else USUAL_WINDOW

    @property
    def tools(self) -> list[str]:
        more = [*["read_skill"] * bool(self.run.instructions.skills), *["ask_human"] * self._may_clarify]
        return self.run.toolbox.names([*self.member.tools, *more])

    @property
    def _may_clarify(self) -> bool:
        """Whether this is a researching lead that may put its one question to the person, or is now doing so."""
        if self.step or not isinstance(self.member, Team) or "search_sources" not in self.member.tools:
            return False
        asked = {ask.call for ask in self.state.asks.values() if ask.kind == "question"}
        if asked:
            return bool(self.chat.reply and any(call.id in asked for call in self.chat.reply.calls))
        return self.run.services.attended() and not self.options.yes

    @property
    def tool_specs(self) -> list[ToolSpec]:
        return [self.run.toolbox[name].spec for name in self.tools]

    def tool_context(self, call: str = "", budget: int = 0) -> ToolContext:
        run, log = self.run, self.log
        services = (run.options, run.files, run.sources, run.web, run.services.memory, run.instructions)
        return ToolContext(self, *services, run.state, log.calls, log.evidence.charts, call, budget, run.all_words)

    async def owed_files(self) -> list[str | None]:
        return [self.file_name, *(each.file_name for each in (await self.current_contract()).files)]

    @property
    def _fallback(self) -> str | None:
        return self.member.fallback_model or self.options.fallback_model

    async def model(self) -> Model:
        while True:
            try:
                return await self.run.models.open(spec := self.model_spec)
            except StorageError:
                raise
            except Problem as problem:
                await self.recover(ModelError(str(problem)), spec or self.options.model)

    async def current_contract(self) -> ev.Contract:
        """Wait until the contract takes in the goal and every delivered steer, and return it."""
        while self.state.contract_is_due:
            await self.sleep()
        return self.contract

    def fall_back(self, error: ModelError, failed: str | None) -> bool:
        """Switch to the fallback model and return True, if there is one that has not failed too."""
        fallen_to = self._fallback and self.run.models.opened(self._fallback)
        if not self._fallback or failed in (self._fallback, fallen_to and fallen_to.endpoint.spec):
            return False
        self.run.models.failed.add(self.member.model or self.options.model)
        self.warn(f"{error} Going on with {self._fallback}.")
        self.run.activity.wake()
        return True

    async def recover(self, error: ModelError, failed: str | None) -> None:
        """Switch to the fallback model after a failure, or else sleep for good.

        The run then ends in a resumable state, once the calls under way have come back.
        """
        if self.fall_back(error, failed):
            return
        self.run.models.failure = str(error)
        while True:
            await self.sleep(Halt("failed", str(error)))

    async def sleep(self, halt: Halt | None = None) -> None:
        """Sleep until anything changes in the run. `halt` is how the run is to end if no job can go on."""
        await self.run.activity.sleep(self.acts_for or self, halt)

    async def ask(self, call: str, **fields: Any) -> ev.Ask:
        """Ask the person, and wait for the answer. An ask is keyed by its call, so a resume does not put it twice."""
        asks = self.state.asks
        ask = next((ask for ask in asks.values() if ask.call == call and ask.state != "withdrawn"), None)
        ask = ask or self.emit(ev.Ask(id=f"a{len(asks) + 1}", call=call, state="open", **fields))
        if ask.state == "open":
            self.mark(waiting=True)
            try:
                while asks[ask.id].state == "open":
                    await self.sleep(Halt("waiting", "The run is waiting for your answer."))
            finally:
                if not self.run.ended.done():
                    self.withdraw_ask(call)
            self.mark(waiting=False)
        return asks[ask.id]

    def withdraw_ask(self, call: str) -> None:
        for ask in list(self.state.asks.values()):
            if ask.call == call and ask.state == "open":
                self.emit(replace(ask, state="withdrawn"))
