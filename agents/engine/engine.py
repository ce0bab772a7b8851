"""Starting, resuming and rewinding runs, one at a time."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

import msgspec

from teamroom.agents.claims import reports
from teamroom.agents.engine import controls, lifecycle, plugins, rewind, run_options, signature
from teamroom.agents.engine.clients import Clients
from teamroom.agents.engine.hooks import CALLERS, Hooks
from teamroom.agents.engine.plugins import Plugins, check_tool
from teamroom.agents.models import choice, embedding
from teamroom.agents.models.client import Model
from teamroom.agents.models.embedding import Embedder
from teamroom.agents.models.pool import Pool
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.models.reply_cache import ReplyCache
from teamroom.agents.planning import steering
from teamroom.agents.retrieval.memory import Memory
from teamroom.agents.run.job import Job
from teamroom.agents.run.run import Run, Services
from teamroom.agents.run.state.run_state import RunState
from teamroom.agents.teams import library, trust
from teamroom.agents.teams.roster import Roster
from teamroom.agents.tools import builtin
from teamroom.agents.tools.tool import Tool
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import comments
from teamroom.workspace.settings.config import Options
from teamroom.workspace.sources import collection, evidence, exposure
from teamroom.workspace.text.wording import printable

EARLIER_RUNS = 5
"""How many earlier runs a follow-up is told of."""
FIXED_WHILE_LIVE = ("embeddings", "embeddings_url", "private")
PLUGIN_GRACE = 5
"""Seconds that an ending engine gives its plugins."""


class Engine:
    def __init__(
        self, journal: Journal, clients: Clients, on_idle: Callable[[], None], own: Plugins | None = None
    ) -> None:
        self._goal: Job | None = None
        self._journal = journal
        self._folder = journal.folder
        self._clients = clients
        self._on_idle = on_idle
        self._plugins = [plugins.installed(), own or Plugins()]
        self._memory = Memory(journal)
        self._pool = Pool(journal.folder.log, self._report)
        self._running: asyncio.Task[None] | None = None
        self._notifying: dict[asyncio.Task[None], Hooks] = {}
        self._warming: asyncio.Task[None] | None = None

    @property
    def live(self) -> Run | None:
        return self._goal.run if self._goal else None

    @property
    def _tools(self) -> dict[str, Tool]:
        return builtin.by_name() | {name: tool for each in self._plugins for name, tool in each.tools.items()}

    async def handle(self, command: cmd.Command) -> cmd.Accepted:
        cmd.check_text(command)
        if self.live and self.live.is_ending and not (isinstance(command, cmd.Stop) and self.live.models.pending):
            await self.run_over()
        match command:
            case cmd.Warm():
                options = run_options.for_new_run(self._folder, command.setup)
                library.load(options.team, check_tool)
                self._warming = asyncio.create_task(self._warm(options, command.setup))
                return cmd.Accepted()
            case cmd.Resume() if self.live and runs.find(self._journal, command.run).id == self.live.id:
                return await self._adjust(self.live, command.setup, unpause=True)
            case cmd.Start():
                return await self.start(command)
            case cmd.Resume():
                return await self._resume(command)
            case cmd.Rewind():
                return await self._rewind(command)
            case cmd.ListModels():
                options = self.live.options if self.live else run_options.for_new_run(self._folder, command.setup)
                return cmd.Accepted(text="\n".join(await choice.available(options.base_url, command.setup.keys)))
            case cmd.Adjust() if self.live:
                return await self._adjust(self.live, command.setup)
            case cmd.Reject():
                return await self._reject(command)
            case cmd.Stop() if self.live:
                stopped = cmd.Accepted(run=self.live.id)
                await self._stop_live()
                return stopped
        return controls.handle(command, self._journal, self._goal)

    async def run_over(self) -> None:
        """Wait until the live run, if any, has ended."""
        if self._running:
            await asyncio.wait([self._running])

    async def plugins_notified(self) -> None:
        """Wait until the plugins have had every event of the ended runs, except for hooks that led to this call."""
        if tasks := [task for task, hooks in self._notifying.items() if hooks not in CALLERS.get()]:
            await asyncio.wait(tasks)

    async def close(self) -> None:
        await self._stop_live()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.plugins_notified(), PLUGIN_GRACE)
        await self._memory.close()
        await self._pool.close()

    def _report(self, text: str, fraction: float | None) -> None:
        self._clients.broadcast(cmd.Waiting(text=text, fraction=fraction))

    def _refuse_if_live(self) -> None:
        if self.live:
            raise Problem(
                f"Run {self.live.id} is live here. Watch it with `teamroom attach`, or end it with `teamroom stop`."
            )

    async def _stop_live(self) -> None:
        if self.live:
            self.live.end(lifecycle.STOPPED)
            await self.run_over()

    async def _warm(self, options: Options, setup: cmd.Setup) -> None:
        """Choose the model and get it ready before there is a goal, and tell the clients."""
        try:
            collection.check_paths(options.sources)
            endpoint = await run_options.main_endpoint(options, setup)
            self._clients.broadcast(cmd.Ready(model=endpoint.spec, why=endpoint.why))
            endpoint = await self._pool.ready(endpoint, options.context_window)
            self._clients.broadcast(cmd.Ready(model=endpoint.spec, why=endpoint.why))
        except Problem as problem:
            self._clients.broadcast(cmd.Ready(problem=str(problem)))

    async def start(
        self, command: cmd.Start, roster: Roster | None = None, history: Sequence[ev.Line] = ()
    ) -> cmd.Accepted:
        """Start a run. A program may give its own roster, which has no team name, and which a follow-up inherits."""
        self._refuse_if_live()
        cmd.check_text(command)
        if not (
            goal := comments.message(self._journal, command.comments) if command.comments else command.goal.strip()
        ):
            raise Problem("The goal is empty. Say what the team is to do.")
        parent = runs.find(self._journal, command.follows) if command.follows else None
        options = run_options.for_new_run(self._folder, command.setup, parent)
        if roster:
            options = msgspec.structs.replace(options, team="")
        elif parent and not options.team:
            roster = Roster.from_stored(parent.started.team, parent.started.members)
        else:
            roster = library.load(options.team, check_tool)
            trust.check(options.team, roster, given=command.setup.trust)
        options, endpoint = await run_options.settle(options, roster, command.setup, self._tools, parent)
        started = self._start_event(goal, roster, options, endpoint, parent)
        started.checks, started.comments = command.checks, command.comments
        started.history = list(history or (parent.started.history if parent else ()))
        started.inherits = evidence.to_inherit(self._journal, parent.started if parent else None)
        if parent:
            started.parent, started.parent_seq = parent.id, self._journal.last_seq(parent.id)
        return await self._launch(self._journal.append(started), options, endpoint, command.setup)

    async def _resume(self, command: cmd.Resume, *, again: bool = False) -> cmd.Accepted:
        self._refuse_if_live()
        run = runs.find(self._journal, command.run)
        if run.finished and run.finished.status == "done" and not again:
            return cmd.Accepted(run=run.id, text=f"Run {run.id} is already done.")
        options, roster = run_options.for_stored_run(self._folder, command.setup, run)
        options, endpoint = await run_options.settle(options, roster, command.setup, self._tools, run)
        if run.started.rewound and not self._journal.select("run = ? AND type = 'node'", run.id):
            rewind.restore_files(self._journal, run.started)  # the engine died while it was doing so
        self._record_options(run, options, endpoint.spec)
        return await self._launch(
            run.started, options, endpoint, command.setup, retry=again or run.status(None) == "incomplete"
        )

    async def _reject(self, command: cmd.Reject) -> cmd.Accepted:
        run = runs.find(self._journal, command.run)
        known = evidence.inherited(self._journal, run.started) | RunState.of(self._journal.history(run.id)).sources
        if command.source not in known:
            raise Problem(f"Run {run.id} has no source {command.source}. /sources lists them.")
        if not (self.live and self.live.id == run.id):
            self._refuse_if_live()
            run_options.for_stored_run(self._folder, command.setup, run)
        for origin in known[command.source].origins:
            self._journal.append(ev.Rejected(origin=origin))
        if self.live:
            reports.discredit(self.live)
            return cmd.Accepted(run=run.id)
        return await self._resume(cmd.Resume(run=run.id, setup=command.setup), again=True)

    async def _adjust(self, run: Run, setup: cmd.Setup, *, unpause: bool = False) -> cmd.Accepted:
        """Give a live run new options."""
        stored, old, paused = runs.find(self._journal, run.id), run.options, run.state.paused
        options, roster = run_options.for_stored_run(self._folder, setup, stored)
        if fixed := [name for name in FIXED_WHILE_LIVE if getattr(options, name) != getattr(old, name)]:
            raise Problem(
                f"A live run keeps its {fixed[0]} setting. Run `teamroom stop`, then resume with the new one."
            )
        run.options, endpoint = await run_options.settle(options, roster, setup, self._tools, stored)
        run.services.add_keys(setup)
        if run.options.sources != old.sources:
            run.sources.set_paths(run.options.sources)
        if any(
            getattr(run.options, name) != getattr(old, name)
            for name in ("model", "base_url", "context_window", "tool_mode", "model_size", "cache", "parallel")
        ):
            run.models.switch()
        if "model" in setup.flags:
            run.models.failed.discard(run.options.model)
        if not run.ended.done():
            with self._journal.transaction():
                self._record_options(stored, run.options, endpoint.spec)
                run.emit(ev.Held(paused=paused and not unpause))
        return cmd.Accepted(run=run.id)

    async def _rewind(self, command: cmd.Rewind) -> cmd.Accepted:
        run = runs.find(self._journal, command.run)
        point = rewind.point(self._journal, run.id, command.seq)
        options, roster = run_options.for_stored_run(self._folder, command.setup, run)
        options, endpoint = await run_options.settle(options, roster, command.setup, self._tools, run)
        to = roster.addressee(command.to)
        await self._stop_live()
        started = self._start_event(run.started.goal, roster, options, endpoint, run)
        started.parent, started.parent_seq, started.rewound = point.run, point.seq, True
        started.history, started.inherits = run.started.history, run.started.inherits
        started.checks, started.comments = run.started.checks, run.started.comments
        started.adopted = not signature.is_own(self._folder, run)
        with self._journal.transaction():
            started = self._journal.append(started)
            if feedback := command.feedback.strip():
                state = RunState.of(self._journal.history(started.run))
                caught = steering.has_step_in_hand(roster, state, to)
                self._journal.append(state.new_steer(started.run, feedback, to, caught=caught))
        rewind.restore_files(self._journal, started)
        return await self._launch(started, options, endpoint, command.setup)

    def _start_event(
        self, goal: str, roster: Roster, options: Options, endpoint: Endpoint, parent: runs.Summary | None
    ) -> ev.RunStarted:
        run = runs.next_id(self._journal)
        stored, members = run_options.stored(self._folder, options), roster.stored()
        mark = signature.sign(self._folder, run, stored, members)
        return ev.RunStarted(
            run=run,
            goal=goal,
            team=roster.start,
            model=endpoint.spec,
            members=members,
            options=stored,
            seal=mark,
            folder=printable(str(self._folder.root)),
            starts_unexposed=not (parent and exposure.is_exposed(self._journal, parent.id)),
        )

    def _record_options(self, run: runs.Summary, options: Options, model: str) -> None:
        folder, stored = self._folder, run_options.stored(self._folder, options)
        mark, adopted = signature.sign(folder, run.id, stored, run.started.members), not signature.is_own(folder, run)
        self._journal.append(
            ev.RunResumed(
                run=run.id,
                model=model,
                options=stored,
                seal=mark,
                adopted=adopted,
                while_live=bool(self.live),
                folder=printable(str(folder.root)),
            )
        )

    async def _launch(
        self, started: ev.RunStarted, options: Options, endpoint: Endpoint, setup: cmd.Setup, *, retry: bool = False
    ) -> cmd.Accepted:
        async def open_model(spec: str | None) -> Model:
            now, is_first = run.options, spec is None and run.options.model == endpoint.spec
            chosen = (
                endpoint if is_first else await run_options.endpoint_for(spec or str(now.model), now, run.roster, setup)
            )
            model = await self._pool.open(chosen, now.context_window, now.tool_mode, now.parallel, now.model_size)
            model.cache = ReplyCache() if now.cache else None
            return model

        async def run_to_end() -> None:
            try:
                await lifecycle.run_to_end(goal)
            finally:
                self._journal.listeners.remove(run.on_event)
                self._journal.listeners.remove(hooks.on_event)
                self._notifying[notifying := asyncio.create_task(hooks.drain())] = hooks
                notifying.add_done_callback(self._notifying.pop)
                self._goal = None
                self._on_idle()

        def attended() -> bool:
            return bool(self._clients.attending) or hooks.may_answer

        embedder = Embedder(await embedding.choose(options, setup.keys), self._report)
        services = Services(
            self._journal,
            self._clients.broadcast,
            open_model,
            attended,
            self._tools,
            self._memory,
            embedder,
            setup.keys,
            setup.key_files,
        )
        run = Run(services, started, options, runs.earlier(self._journal, started)[-EARLIER_RUNS:])
        goal = self._goal = lifecycle.goal_job(run, retry=retry)
        listeners = [plugin for each in self._plugins for plugin in each.objects]
        hooks = Hooks(listeners, run, lambda answer: controls.handle(answer, self._journal, goal))
        for event in (started, *run.state.asks.values()):
            hooks.on_event(msgspec.structs.replace(event, run=run.id))
        self._journal.listeners += [run.on_event, hooks.on_event]
        for fault in self._plugins[0].faults:
            run.warn(fault)
        self._running = asyncio.create_task(run_to_end())
        return cmd.Accepted(run=run.id)
