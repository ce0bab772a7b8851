"""Starting, resuming and rewinding runs, one at a time."""

import asyncio
from collections.abc import Callable

import msgspec

from teamroom.agents.engine import admission, controls, lifetime, rewind, seal
from teamroom.agents.engine.clients import Clients
from teamroom.agents.graphs import steering
from teamroom.agents.models import choice
from teamroom.agents.models.client import Model
from teamroom.agents.models.pool import Pool
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.run.activity import Halt
from teamroom.agents.run.run import Host, Run
from teamroom.agents.run.state import State
from teamroom.agents.teams import library
from teamroom.agents.teams.roster import Roster
from teamroom.workspace import commands as cmd
from teamroom.workspace import events as ev
from teamroom.workspace import runs, sources
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import Journal
from teamroom.workspace.settings import Options

REMEMBERED = 5
"""Earlier runs that a follow-up is told of."""
FIXED_WHILE_LIVE = ("model", "base_url", "context_window", "sources")


class Engine:
    def __init__(self, journal: Journal, clients: Clients, on_idle: Callable[[], None]) -> None:
        self.live: Run | None = None
        self._journal = journal
        self._folder = journal.folder
        self._clients = clients
        self._on_idle = on_idle
        self._pool = Pool(
            journal.folder.log, lambda text, part: clients.broadcast(cmd.Waiting(text=text, fraction=part))
        )
        self._driving: asyncio.Task[None] | None = None
        self._warming: asyncio.Task[None] | None = None

    async def obey(self, command: cmd.Command) -> cmd.Accepted:
        if self.live and self.live.is_ending and self._driving:
            await asyncio.wait([self._driving])
        match command:
            case cmd.Warm():
                options = admission.for_new_run(self._folder, command.setup)
                library.load(options.team)
                self._warming = asyncio.create_task(self._warm(options, command.setup))
                return cmd.Accepted()
            case cmd.Resume() if self.live and runs.find(self._journal, command.run).id == self.live.id:
                return self._resume_live(self.live, command.setup)
            case cmd.Start() | cmd.Resume() if self.live:
                raise Problem(
                    f"Run {self.live.id} is live here. Watch it with `teamroom attach`, or end it with `teamroom stop`."
                )
            case cmd.Start():
                return await self._start(command)
            case cmd.Resume():
                return await self._resume(command)
            case cmd.Rewind():
                return await self._rewind(command)
            case cmd.Stop() if self.live:
                stopped = cmd.Accepted(run=self.live.id)
                await self._stop_live()
                return stopped
        return controls.obey(command, self._journal, self.live)

    async def close(self) -> None:
        await self._stop_live()
        await self._pool.close()

    async def _stop_live(self) -> None:
        if self.live and self._driving:
            self.live.end(Halt("stopped", "The run was stopped."))
            await asyncio.wait([self._driving])

    async def _warm(self, options: Options, setup: cmd.Setup) -> None:
        try:
            sources.check_paths(options.sources)
            endpoint = await choice.choose(options.model, options.base_url, setup.keys)
            self._clients.broadcast(cmd.Ready(model=endpoint.spec, why=endpoint.why))
            endpoint = await self._pool.ready(endpoint, options.context_window)
            self._clients.broadcast(cmd.Ready(model=endpoint.spec, why=endpoint.why))
        except Problem as problem:
            self._clients.broadcast(cmd.Ready(problem=str(problem)))

    async def _start(self, command: cmd.Start) -> cmd.Accepted:
        if not command.goal.strip():
            raise Problem("The goal is empty. Say what the team is to do.")
        parent = runs.find(self._journal, command.follows) if command.follows else None
        options = admission.for_new_run(self._folder, command.setup, parent)
        roster = library.load(options.team)
        options, endpoint = await admission.settle(options, roster, command.setup)
        started = self._opening(command.goal.strip(), roster, options, endpoint)
        if parent:
            started.parent, started.parent_seq = parent.id, self._journal.last_seq(parent.id)
        return self._launch(self._journal.append(started), options, endpoint, command.setup)

    async def _resume(self, command: cmd.Resume) -> cmd.Accepted:
        run = runs.find(self._journal, command.run)
        if run.finished and run.finished.status == "done":
            return cmd.Accepted(run=run.id, text=f"Run {run.id} is already done.")
        options, roster = admission.for_stored_run(self._folder, command.setup, run)
        options, endpoint = await admission.settle(options, roster, command.setup)
        if run.started.rewound and not self._journal.select("run = ? AND type = 'node'", run.id):
            rewind.restore_files(self._journal, run.started)  # the engine died while it was doing so
        self._record_options(run, options, endpoint.spec)
        return self._launch(run.started, options, endpoint, command.setup, retry=run.status(None) == "incomplete")

    def _resume_live(self, run: Run, setup: cmd.Setup) -> cmd.Accepted:
        stored = runs.find(self._journal, run.id)
        options, _ = admission.for_stored_run(self._folder, setup, stored)
        if any(getattr(options, name) != getattr(run.options, name) for name in FIXED_WHILE_LIVE):
            raise Problem("A live run keeps its model and sources. Run `teamroom stop`, then resume with the new ones.")
        run.options = options
        self._record_options(stored, options, stored.settings.model)
        run.emit(ev.Held(paused=False))
        return cmd.Accepted(run=run.id)

    async def _rewind(self, command: cmd.Rewind) -> cmd.Accepted:
        run = runs.find(self._journal, command.run)
        point = rewind.point(self._journal, run.id, command.seq)
        options, roster = admission.for_stored_run(self._folder, command.setup, run)
        options, endpoint = await admission.settle(options, roster, command.setup)
        to = roster.addressee(command.to)
        await self._stop_live()
        started = self._opening(run.started.goal, roster, options, endpoint)
        started.parent, started.parent_seq, started.rewound = point.run, point.seq, True
        started.adopted = not seal.is_own(self._folder, run)
        with self._journal.together():
            started = self._journal.append(started)
            if feedback := command.feedback.strip():
                state = State.of(self._journal.history(started.run))
                caught = steering.has_step_in_hand(roster, state, to)
                self._journal.append(state.new_steer(started.run, feedback, to, caught=caught))
        rewind.restore_files(self._journal, started)
        return self._launch(started, options, endpoint, command.setup)

    def _opening(self, goal: str, roster: Roster, options: Options, endpoint: Endpoint) -> ev.RunStarted:
        run = f"r{len(runs.summaries(self._journal)) + 1}"
        stored, members = msgspec.to_builtins(options), roster.stored()
        mark = seal.seal(self._folder, run, stored, members)
        return ev.RunStarted(
            run=run, goal=goal, team=roster.start, model=endpoint.spec, members=members, options=stored, seal=mark
        )

    def _record_options(self, run: runs.Summary, options: Options, model: str) -> None:
        folder, stored = self._folder, msgspec.to_builtins(options)
        mark, adopted = seal.seal(folder, run.id, stored, run.started.members), not seal.is_own(folder, run)
        self._journal.append(ev.RunResumed(run=run.id, model=model, options=stored, seal=mark, adopted=adopted))

    def _launch(
        self, started: ev.RunStarted, options: Options, endpoint: Endpoint, setup: cmd.Setup, *, retry: bool = False
    ) -> cmd.Accepted:
        async def open_model(spec: str | None) -> Model:
            chosen = await choice.choose(spec, options.base_url, setup.keys) if spec else endpoint
            return await self._pool.open(chosen, options.context_window)

        async def drive() -> None:
            try:
                await lifetime.drive(run, retry=retry)
            finally:
                self._journal.listeners.remove(run.hear)
                self.live = None
                self._on_idle()

        host = Host(self._journal, self._clients.broadcast, open_model, lambda: bool(self._clients.attending))
        run = self.live = Run(host, started, options, runs.earlier(self._journal, started)[-REMEMBERED:])
        self._journal.listeners.append(run.hear)
        self._driving = asyncio.create_task(drive())
        return cmd.Accepted(run=run.id)
