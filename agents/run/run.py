"""One live run: what its jobs share, and how it ends."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from teamroom.agents.run import limits
from teamroom.agents.run.activity import Activity, Halt
from teamroom.agents.run.limits import Reservation
from teamroom.agents.run.shelf import Shelf
from teamroom.agents.run.standing import Standing
from teamroom.agents.run.state import State
from teamroom.agents.teams.roster import Roster
from teamroom.workspace import documents
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.files.files import Files
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.commands import Signal
from teamroom.workspace.journal.journal import E, Journal
from teamroom.workspace.journal.runs import Summary
from teamroom.workspace.settings.config import Options
from teamroom.workspace.sources import evidence
from teamroom.workspace.text import reading

if TYPE_CHECKING:  # it loads openai, which listing teams does not need
    from teamroom.agents.graphs.crew import Crew
    from teamroom.agents.models.client import Model
    from teamroom.agents.models.embedding import Embedder
    from teamroom.agents.retrieval.memory import Memory
    from teamroom.agents.run.job import Job
    from teamroom.agents.tools.toolbox import Toolbox
    from teamroom.agents.web.client import Web

WAKING = (ev.Plan, ev.Steer, ev.Ask, ev.Held, ev.Usage, ev.Contract)
WEB_TOOLS = ("web_search", "arxiv", "wikipedia", "scrape_webpage")
PRECEDENCE = ("failed", "limit", "waiting")


@dataclass(frozen=True)
class Host:
    """What a run needs of its engine."""

    journal: Journal
    signal: Callable[[Signal], None]
    open_model: Callable[[str | None], Awaitable[Model]]
    attended: Callable[[], bool]
    toolbox: Callable[[Run], Toolbox]
    memory: Memory
    embedder: Embedder
    keys: dict[str, str]


@dataclass(frozen=True)
class Flight:
    """A model call that is under way."""

    path: ev.Names
    reservation: Reservation
    is_local: bool


class Run:
    def __init__(self, host: Host, started: ev.RunStarted, options: Options, earlier: list[Summary]) -> None:
        self.host = host
        self.id = started.run
        self.goal = started.goal
        self.history = started.history
        self.options = options
        self.earlier = earlier
        """The runs that this one follows up, oldest first."""
        self.roster = Roster.from_stored(started.team, started.members).without(WEB_TOOLS if options.private else ())
        self.files = Files(host.journal)
        self.folder = host.journal.folder
        self.inherits = started.inherits
        self.rejected = evidence.rejected(host.journal)
        self.state = State.of([*evidence.inherited(host.journal, started).values(), *host.journal.history(self.id)])
        self.shelf, self.toolbox = Shelf(self), host.toolbox(self)
        self.standing = Standing(self.folder, self.warn_once)
        self.activity = Activity(self._lull, self.state.seconds)
        self.flights: dict[asyncio.Task[Any], Flight] = {}
        self.crews: dict[Job, Crew] = {}
        self.single_steps = 0
        self.round = 1
        """The goal's."""
        self.failure: str | None = None
        self.fallen: set[str | None] = set()
        """Models that have failed, in whose place a fallback is used."""
        self.ended: asyncio.Future[Halt] = asyncio.get_running_loop().create_future()
        self._retired: list[asyncio.Task[Model]] = []
        self._warned: set[str] = set()
        self._tasks: set[asyncio.Task[Any]] = set()
        self._models: dict[str | None, asyncio.Task[Model]] = {}

    @property
    def is_ending(self) -> bool:
        """It is too late to steer."""
        top = self.state.logs.get(None)
        return self.ended.done() or bool(top and top.outcome and top.round == self.round)

    @property
    def contract(self) -> ev.Contract:
        """Empty until it has been read."""
        return self.state.contract or ev.Contract(made_by="nobody")

    def file_names(self) -> list[str]:
        """In the workspace, and then among the sources."""
        return list(dict.fromkeys([*self.folder.names(), *self.shelf.given]))

    def find(self, file_name: str) -> tuple[str, bytes]:
        """The name and content of a file in the workspace, or else among the sources."""
        if not self.folder.has(file_name) and (path := self.shelf.path_of(file_name)):
            return file_name, reading.read_bytes(path, file_name, documents.MAX_BINARY_BYTES)
        name, _ = self.folder.locate(file_name)
        if (content := self.files.peek(name)) is None:
            raise Problem(f"{name} does not exist. {suggest(name, self.file_names()) or 'There are no files yet.'}")
        return name, content

    def emit(self, event: E) -> E:
        event.run = self.id
        return self.host.journal.append(event)

    def warn_once(self, text: str) -> None:
        if text not in self._warned:
            self._warned.add(text)
            self.emit(ev.Notice(level="warning", text=text))

    def hear(self, event: ev.Event) -> None:
        if isinstance(event, ev.Rejected):
            self.rejected = evidence.rejected(self.host.journal)
            self.activity.wake()
        if event.run == self.id:
            self.state.apply(event)
            if isinstance(event, WAKING):
                self.activity.wake()

    def spawn(self, job: object, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        def over(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()) and not self.ended.done():
                self.ended.set_exception(error)
            self.activity.leave(job)

        self.activity.enter(job)
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(over)
        return task

    def end(self, halt: Halt) -> None:
        if not self.ended.done():
            self.ended.set_result(halt)

    def interrupt(self, to: str) -> None:
        for task, flight in self.flights.items():
            if to == ev.EVERYONE or to in flight.path:
                task.cancel()

    async def wind_down(self) -> None:
        tasks = [*self._tasks, *self._retired, *self._models.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.shelf.close()
        if "web" in vars(self):
            self.web.close()
        await self.toolbox.close()
        for task in (*self._retired, *self._models.values()):
            if not task.cancelled() and not task.exception():
                await task.result().close()

    async def model(self, spec: str | None) -> Model:
        if spec not in self._models:
            self._models[spec] = asyncio.create_task(self._open_model(spec))
        return await asyncio.shield(self._models[spec])

    def opened(self, spec: str | None) -> Model | None:
        task = self._models.get(spec)
        return task.result() if task and task.done() and not (task.cancelled() or task.exception()) else None

    def switch_model(self) -> None:
        """To that of its options. Calls under way end on the old one."""
        self._retired += filter(None, [self._models.pop(None, None)])
        self.failure = None

    @cached_property
    def web(self) -> Web:
        from teamroom.agents.web.client import Web

        return Web(lambda: self.options, self.host.keys, self.warn_once)

    def limit_reached(self, *more: Reservation) -> str | None:
        """The limit that forbids another call, besides those under way and these."""
        under_way = [*(flight.reservation for flight in self.flights.values()), *more]
        return limits.reached(self.options, self.state, under_way, self.activity.seconds)

    def note_profile(self, model: Model) -> None:
        spec, now, known = model.endpoint.spec, vars(model.profile), self.state.profiles.get(model.endpoint.spec)
        if known is None or now != {name: getattr(known, name) for name in now}:
            self.emit(ev.Profiled(model=spec, **now))

    @property
    def is_computing(self) -> bool:
        return any(flight.is_local for flight in self.flights.values())

    async def _open_model(self, spec: str | None) -> Model:
        model = await self.host.open_model(spec)
        self.note_profile(model)
        if model.endpoint.advice:
            self.warn_once(model.endpoint.advice)
        if spec is None:
            self.emit(ev.ModelChosen(model=model.endpoint.spec))
        if (why := model.endpoint.why) and not self.earlier:
            self.emit(ev.Notice(level="info", text=f"Using {model.endpoint.spec}: {why}."))
        return model

    def _lull(self, halts: list[Halt]) -> None:
        halt = min(halts, key=lambda halt: PRECEDENCE.index(halt.status), default=None)
        if halt and not (halt.status == "waiting" and (self.host.attended() or self.state.paused)):
            self.end(halt)
