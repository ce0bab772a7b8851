"""Making a journaled run live, and holding what runs share: models, memory, tools and plugins."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from msgspec.structs import replace

from teamroom.agents.engine import controls, lifecycle, plugins, questions, run_options
from teamroom.agents.engine.clients import Clients
from teamroom.agents.engine.hooks import CALLERS, Hooks
from teamroom.agents.engine.live import LiveRun, LiveRuns
from teamroom.agents.engine.plugins import Plugins
from teamroom.agents.engine.run_options import Resolved
from teamroom.agents.extraction import filling
from teamroom.agents.models.client import Model
from teamroom.agents.models.embedding import Embedder
from teamroom.agents.models.pool import Pool
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.models.reply_cache import ReplyCache
from teamroom.agents.retrieval.memory import Memory
from teamroom.agents.run.job import Job
from teamroom.agents.run.run import Run, Services
from teamroom.agents.tools import builtin
from teamroom.agents.tools.tool import Tool
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs, signals
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import NeedsModel
from teamroom.workspace.settings.config import Options
from teamroom.workspace.sources import collection

EARLIER_RUNS = 5
"""How many earlier runs a follow-up is told of."""
PLUGIN_GRACE = 5
"""Seconds that an ending engine gives its plugins."""
StartBeside = Callable[[Run, cmd.Setup, ev.Steer], Awaitable[str]]
"""Starts a run like this one, for what was typed to it, and returns its id."""


class Runner:
    def __init__(
        self, journal: Journal, live: LiveRuns, clients: Clients, own: Plugins, start_beside: StartBeside
    ) -> None:
        self._start_beside = start_beside
        self._journal, self._live, self._clients = journal, live, clients
        self._plugins = [plugins.installed(), own]
        self._memory = Memory(journal)
        self._pool = Pool(journal.folder.log, self._show_progress)
        self._fillings: list[tuple[str, str]] = []
        self._draining: dict[asyncio.Task[None], Hooks] = {}
        """The hooks of ended runs that still have events to pass to plugins."""
        self._answering: dict[asyncio.Task[None], Run] = {}
        """The tasks that answer questions to runs which are not live."""
        self._warming: asyncio.Task[None] | None = None

    @property
    def tools(self) -> dict[str, Tool]:
        return builtin.by_name() | {name: tool for each in self._plugins for name, tool in each.tools.items()}

    def launch(self, started: ev.RunStarted, resolved: Resolved, setup: cmd.Setup, *, retry: bool = False) -> None:
        """Make a run live. This awaits nothing, so no `stop` can fall between a run's first event and its launch."""
        self._stop_answering(started.run)  # the run takes its open questions over
        run = self._new_run(started, resolved, setup)
        goal = lifecycle.goal_job(run, retry=retry)
        is_the_programs = setup.is_hosts or not resolved.options.team  # its hooks must not answer for another's run
        serving = self._plugins if is_the_programs else [plugins.installed()]
        listeners = [plugin for each in serving for plugin in each.objects]
        hooks = Hooks(listeners, run, lambda answer: controls.handle(answer, self._journal, self._live))
        for event in (started, *run.state.asks.values()):
            hooks.on_event(replace(event, run=run.id))
        self._journal.listeners += [run.on_event, hooks.on_event]
        self._live.add(LiveRun(goal, asyncio.create_task(self._run_to_end(goal, hooks)), hooks))
        for error in plugins.installed().load_errors:
            run.warn(error)

    def answer(self, command: cmd.Question, started: ev.RunStarted, resolved: Resolved) -> ev.Message:
        """Journal a question to a run that is not live, and have it answered in the background."""
        run = self._new_run(started, resolved, command.setup)
        question = questions.put(run, command)
        run.on_event(question)
        self._journal.listeners.append(run.on_event)

        def forget(task: asyncio.Task[None]) -> None:
            self._journal.listeners.remove(self._answering.pop(task).on_event)

        task = asyncio.create_task(questions.answer_alone(run, question))
        self._answering[task] = run
        task.add_done_callback(forget)
        return question

    def warm_up(self, options: Options, setup: cmd.Setup) -> None:
        """Choose the model and load it in the background, before there is a goal, and tell the clients."""
        self._warming = asyncio.create_task(self._warm_up(options, setup))

    async def open(self, endpoint: Endpoint, options: Options) -> Model:
        window, tool_mode = options.context_window, options.tool_mode
        return await self._pool.open(endpoint, window, tool_mode, options.parallel, options.model_size)

    async def plugins_notified(self) -> None:
        """Wait until the plugins have had every event of the ended runs, except for hooks that led to this call."""
        if tasks := [task for task, hooks in self._draining.items() if hooks not in CALLERS.get()]:
            await asyncio.wait(tasks)

    async def close(self) -> None:
        await asyncio.gather(*self._stop_answering(), return_exceptions=True)
        with suppress(TimeoutError):
            await asyncio.wait_for(self.plugins_notified(), PLUGIN_GRACE)
        await self._memory.close()
        await self._pool.close()

    def _stop_answering(self, run: str | None = None) -> list[asyncio.Task[None]]:
        """Cancel the tasks that answer questions to this run, or to any, and return them."""
        return [task for task, each in self._answering.items() if run in (None, each.id) and task.cancel()]

    def _new_run(self, started: ev.RunStarted, resolved: Resolved, setup: cmd.Setup) -> Run:
        async def open_model(spec: str | None) -> Model:
            options, endpoint = run.options, resolved.endpoint
            if spec or options.model != endpoint.spec:
                endpoint = await run_options.endpoint_for(spec or str(options.model), options, run.roster, setup)
            model = await self.open(endpoint, options)
            model.cache = ReplyCache() if options.cache else None
            return model

        def attended() -> bool:
            live = self._live.find(run.id)
            return self._clients.is_attended(run.id) or bool(live and live.hooks.may_answer)

        def show_progress(text: str, fraction: float | None) -> None:
            run.show_progress(text, fraction)

        services = Services(
            self._journal,
            self._clients.broadcast,
            open_model,
            attended,
            self.tools,
            filling.fill,
            self._memory,
            Embedder(resolved.embeddings, show_progress),
            setup.keys,
            setup.key_files,
            self._fillings,
            lambda typed: self._start_beside(run, setup, typed),
        )
        run = Run(services, started, resolved.options, runs.earlier(self._journal, started)[-EARLIER_RUNS:])
        return run

    async def _run_to_end(self, goal: Job, hooks: Hooks) -> None:
        try:
            await lifecycle.run_to_end(goal)
        finally:
            self._journal.listeners.remove(goal.run.on_event)
            self._journal.listeners.remove(hooks.on_event)
            draining = asyncio.create_task(hooks.drain())
            self._draining[draining] = hooks
            draining.add_done_callback(self._draining.pop)
            self._live.remove(goal.run.id)

    async def _warm_up(self, options: Options, setup: cmd.Setup) -> None:
        try:
            collection.check_paths(options.sources)
            endpoint = await run_options.main_endpoint(options, setup)
            self._clients.broadcast(signals.Ready(model=endpoint.spec, why=endpoint.why))
            started = await self._pool.ready(endpoint, options.context_window)
            self._clients.broadcast(signals.Ready(model=started.spec, why=started.why))
            if not endpoint.url:  # it reads its examples while the person types
                await (await self.open(endpoint, options)).close()
        except NeedsModel as built_in:
            self._clients.broadcast(signals.Ready(built_in=str(built_in)))
        except Problem as problem:
            self._clients.broadcast(signals.Ready(problem=str(problem)))

    def _show_progress(self, text: str, fraction: float | None) -> None:
        """Show how the built-in model is loading. Runs share that model, so the signal names none."""
        self._clients.broadcast(signals.Waiting(text=text, fraction=fraction))
