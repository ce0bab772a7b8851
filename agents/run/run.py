"""One live run: what its jobs share, and how it ends."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass
from typing import Any, NamedTuple

from teamroom.agents.instructions import Instructions
from teamroom.agents.models import prices
from teamroom.agents.models.client import Model
from teamroom.agents.models.embedding import Embedder
from teamroom.agents.retrieval.memory import Memory
from teamroom.agents.retrieval.source_store import SourceStore
from teamroom.agents.run import limits
from teamroom.agents.run.activity import STOPPED, Activity, Halt
from teamroom.agents.run.models import Models
from teamroom.agents.run.state.run_state import RunState
from teamroom.agents.teams.roster import Roster
from teamroom.agents.tools.tool import Tool
from teamroom.agents.tools.toolbox import Toolbox
from teamroom.agents.web.client import Web
from teamroom.workspace.files.files import Files
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.commands import Setup
from teamroom.workspace.journal.journal import E, Journal
from teamroom.workspace.journal.runs import Summary
from teamroom.workspace.journal.signals import Signal, Waiting
from teamroom.workspace.review import comments
from teamroom.workspace.review.references import References
from teamroom.workspace.settings.config import DEFAULT_TOKENS, Options
from teamroom.workspace.sources import evidence
from teamroom.workspace.sources.editions import Editions

WAKING = (ev.Plan, ev.Steer, ev.Ask, ev.Held, ev.Usage, ev.Contract, ev.Understood)
WEB_TOOLS = ("web_search", "arxiv", "wikipedia", "scrape_webpage")
PRECEDENCE = ("failed", "limit", "waiting")


@dataclass(frozen=True)
class Services:
    """What a run needs of its engine."""

    journal: Journal
    broadcast: Callable[[Signal], None]
    open_model: Callable[[str | None], Awaitable[Model]]
    attended: Callable[[], bool]
    tools: dict[str, Tool]
    fill_table: Callable[..., Awaitable[Grid]]
    """Takes a job, and what `ToolContext.fill_table` does."""
    memory: Memory
    embedder: Embedder
    keys: dict[str, str]
    key_files: dict[str, str]
    """The file that each of `keys` was read from, for those that the person did not export."""
    fillings: list[tuple[str, str]]
    """The file name of each table that is being filled, with the id of the run that fills it."""
    start_run: Callable[[ev.Steer], Awaitable[str]]
    """Starts another run like this one, for what the person has typed, and returns its id."""

    def add_keys(self, setup: Setup) -> None:
        """Take another client's keys. One from a file never replaces one that the run has."""
        from_files = {name: path for name, path in setup.key_files.items() if name not in self.keys}
        self.keys.update({name: setup.keys[name] for name in from_files} | setup.exported_keys)
        self.key_files.update(from_files)
        for name in setup.exported_keys:
            self.key_files.pop(name, None)


class FoundEvidence(NamedTuple):
    sources: list[ev.Source]
    read: int
    """How many passages agents had read by then."""


class Run:
    def __init__(self, services: Services, started: ev.RunStarted, options: Options, earlier: list[Summary]) -> None:
        self.services = services
        self.id = started.run
        self.goal = started.goal
        self.checks = started.checks
        self.table = started.table
        self.refresh = started.refresh
        self.history = started.history
        self.options = options
        self.earlier = earlier
        """The runs that this one follows up, oldest first."""
        self.roster = Roster.from_stored(started.team, started.members).without(WEB_TOOLS if options.private else ())
        self.files = Files(services.journal)
        self.folder = services.journal.folder
        self.state = _restored(services.journal, started)
        self.references = References(services.journal)
        self.state.sources |= self.references.applied_to(self.state.sources)
        for each in self.state.teammates:
            self.roster.admit(each, self.allowed_models())
        self.activity = Activity(self._on_idle, self.state.seconds)
        self.models = Models(self._open_model)
        self.instructions = Instructions(self.folder, self.warn)
        self.sources = SourceStore(options.sources, self.files, services.embedder, self, self.instructions.guards)
        self.web = Web(lambda: self.options, services.keys, self.warn, services.key_files)
        self.toolbox = Toolbox(
            services.tools, services.keys, self.folder.state / "mcp.log", self.warn, private=options.private
        )
        self.evidence_found: dict[tuple[str, ...], FoundEvidence] = {}
        """The evidence that was found for each statement, so that a second check asks the judge nothing new."""
        self.editions = Editions(services.journal)
        self.single_steps = 0
        """How many model calls may be made although the run is paused."""
        self.round = 1
        """The round of the goal's job, which rises each time the goal is tried again."""
        self.ended: asyncio.Future[Halt] = asyncio.get_running_loop().create_future()
        self._warned: set[str] = set()
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def is_ending(self) -> bool:
        """Whether the run has ended or its goal has a result, so that it is too late to steer."""
        top = self.state.logs.get(None)
        return self.ended.done() or bool(top and top.result and top.round == self.round)

    @property
    def contract(self) -> ev.Contract:
        """The latest contract, or an empty one until the goal has been read."""
        return self.state.contract or ev.Contract(made_by="nobody")

    def emit(self, event: E) -> E:
        event.run = self.id
        return self.services.journal.append(event)

    def next_message_id(self) -> str:
        """The id for a message that is to be the next event."""
        return f"m{self.services.journal.last_seq() + 1}"

    def roles(self) -> dict[str, str]:
        """The role of each member that the person declared, by name. A model wrote those of any others."""
        added = {each.name for each in self.state.teammates}
        return {name: member.role for name, member in self.roster.members.items() if name not in added}

    def allowed_models(self) -> list[str]:
        """The models that the person has named for this run's work, its own first."""
        named = [self.options.model, self.options.worker_model, *(each.model for each in self.roster.members.values())]
        return list(dict.fromkeys(filter(None, named)))

    def signal(self, signal: Signal) -> None:
        """Send clients a signal of this run's. Unlike an event, it is not stored."""
        signal.run = self.id
        self.services.broadcast(signal)

    def show_progress(self, text: str, fraction: float | None) -> None:
        self.signal(Waiting(text=text, fraction=fraction))

    def words(self) -> list[str]:
        """What the person has typed in this run. Of a comment that is its text and its file, not what it quotes."""
        state = self.state
        stored = comments.stored(self.services.journal) if state.comments else []
        return [
            "" if state.goal_comments else self.goal,
            *(steer.text for steer in state.steers.values() if not steer.comments),
            *(ask.answer for ask in state.asks.values() if ask.kind == "question"),
            *(f"{each.file_name} {each.text}" for each in stored if each.id in state.comments),
        ]

    def can_search(self, tool: str) -> bool:
        """Whether a search tool has anything to search: documents, or a web that can be reached."""
        if tool == "search_sources":
            return bool(self.sources.given or self.sources.own)
        return self.web.is_up if tool == "web_search" else not (self.options.private or self.web.is_down)

    def all_words(self) -> list[str]:
        """As `words`, with the person's earlier requests and their standing instructions."""
        return [
            *self.words(),
            *(ask.answer for ask in self.state.asks.values()),
            *(each.started.goal for each in self.earlier if not each.started.comments),
            *(line.text for line in self.history if line.sender == ev.PERSON),
            *self.instructions.texts.values(),
            *self.roles().values(),
        ]

    def warn(self, text: str, *, unread: bool = False) -> None:
        """Journal a warning, unless the same one has been given already."""
        if text not in self._warned:
            self._warned.add(text)
            self.emit(ev.Notice(level="warning", text=text, unread=unread))

    def on_event(self, event: ev.Event) -> None:
        if isinstance(event, ev.Rejected):
            self.sources.rejected = evidence.rejected(self.services.journal)
            self.evidence_found.clear()
            self.activity.wake()
        elif isinstance(event, ev.Referenced):
            self.references.add(event)
            self.state.sources |= self.references.applied_to(self.state.sources)
        if event.run == self.id:
            self.state.apply(self.references.applied(event) if isinstance(event, ev.Source) else event)
            has_new_words = isinstance(event, ev.Steer | ev.Ask) and event.state in ("queued", "withdrawn", "answered")
            if has_new_words or isinstance(event, ev.Contract | ev.Understood):
                self.sources.admit_named()
            if isinstance(event, ev.TeammateAdded):
                self.roster.admit(event, self.allowed_models())
            if isinstance(event, WAKING) or (isinstance(event, ev.Message) and event.id):
                self.activity.wake()
        elif isinstance(event, ev.RunStarted | ev.RunResumed):
            self.state.beside.add(event.run)
            self.state.ids_taken = evidence.highest_id(self.services.journal)
        elif isinstance(event, ev.Source):
            self.state.ids_taken = max(self.state.ids_taken, int(event.id[1:]))

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Start a job's work as a task. An exception in it ends the run."""

        def over(task: asyncio.Task[None]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()) and not self.ended.done():
                self.ended.set_exception(error)

        self._tasks.add(task := self.activity.start(work, over))
        return task

    def end(self, halt: Halt) -> None:
        if not self.ended.done():
            self.ended.set_result(halt)

    def stop(self) -> None:
        self.end(STOPPED)

    async def close(self) -> None:
        tasks = list(self._tasks)
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self.models.close()
        await self.sources.close()
        await self.toolbox.close()
        self.web.close()

    def limit_reached(self, spare_calls: int = 0) -> str | None:
        """The message of any limit that forbids another call, counting those under way and any to be kept spare."""
        return limits.reached(self.options, self.state, self.models, self.activity.seconds, spare_calls)

    def note_profile(self, model: Model) -> None:
        """Journal the model's profile if it is new or has changed."""
        spec, now, known = model.endpoint.spec, vars(model.profile), self.state.profiles.get(model.endpoint.spec)
        if known is None or now != {name: getattr(known, name) for name in now}:
            self.emit(ev.Profiled(model=spec, **now))

    @property
    def is_computing(self) -> bool:
        """Whether a model on this machine is answering a call."""
        return any(call.is_local for call in self.models.pending.values())

    async def _open_model(self, spec: str | None) -> Model:
        model = await self.services.open_model(spec)
        self.note_profile(model)
        if model.endpoint.advice:
            self.warn(model.endpoint.advice)
        if spec is None:
            self.emit(ev.ModelChosen(model=model.endpoint.spec))
        if (why := model.endpoint.why) and (model.endpoint.hosted_at or not self.earlier):
            self.emit(ev.Notice(level="info", text=f"Using {model.endpoint.spec}: {why}."))
        self.models.is_unpriced[spec] = await asyncio.to_thread(prices.is_unknown, model.endpoint)
        if self.models.is_unpriced[spec] and not self.options.max_tokens:
            capped = f"so this run is capped at {DEFAULT_TOKENS:,} tokens. --max-tokens changes that."
            self.warn(f"No price is known for {model.endpoint.spec}, {capped}")
        return model

    def _on_idle(self, halts: list[Halt]) -> None:
        """No job can go on, so end the run with the gravest halt, unless it waits for a person who may yet answer."""
        halt = min(halts, key=lambda halt: PRECEDENCE.index(halt.status), default=None)
        if halt and not (halt.status == "waiting" and (self.services.attended() or self.state.paused)):
            self.end(halt)


def _restored(journal: Journal, started: ev.RunStarted) -> RunState:
    """A run's state so far: its own events, after what it inherits from earlier runs."""
    inherited = [*evidence.inherited(journal, started).values(), *evidence.inherited_verdicts(journal, started)]
    state = RunState.of([*inherited, *journal.history(started.run)])
    for id in started.refresh.after if started.refresh else ():  # their calls count against this run's limits
        for usage in journal.select("run = ? AND type = 'usage'", id):
            assert isinstance(usage, ev.Usage)
            state.count(usage)
    state.beside = runs.beside(journal, started.run)
    has_later_runs = any(each.run != started.run and each.seq > started.seq for each in runs.marks(journal))
    if state.beside or has_later_runs:
        state.ids_taken = evidence.highest_id(journal)
    return state
