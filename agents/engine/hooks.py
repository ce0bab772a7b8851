"""Telling plugins of one run's events, in order, without ever holding the run up or ending it."""

import asyncio
import copy
import inspect
import logging
from collections.abc import Callable
from contextvars import ContextVar

from teamroom.agents.engine.plugins import name_of
from teamroom.agents.run.run import Run
from teamroom.agents.tools.functions import is_cancellation
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line

log = logging.getLogger("teamroom")
CALLERS: ContextVar[tuple["Hooks", ...]] = ContextVar("callers", default=())
"""The `Hooks` from which the current code was called, and which it must therefore not wait for."""


def answer_to(ask: ev.Ask, given: str | bool) -> cmd.Answer:
    """The command that answers an ask.

    True approves and False refuses. Words answer a question, and refuse any other ask with that reason.
    """
    if isinstance(given, bool):
        return cmd.Answer(ask=ask.id, run=ask.run, verdict="approve" if given else "deny")
    return cmd.Answer(ask=ask.id, run=ask.run, text=given, verdict=None if ask.kind == "question" else "deny")


class Hooks:
    def __init__(self, plugins: list[object], run: Run, handle: Callable[[cmd.Command], object]) -> None:
        self._plugins, self._run, self._handle = plugins, run, handle
        self._queue: asyncio.Queue[ev.Event | None] = asyncio.Queue()
        self._asks: set[str] = set()
        """The ids of the open asks that have yet to be put to every plugin."""
        self._asking: tuple[str, asyncio.Task[None]] | None = None
        """The id of the ask that is being put to them, and the task that does so."""
        self._notifying = asyncio.create_task(self._notify_all())

    @property
    def may_answer(self) -> bool:
        """Whether an open ask has yet to be put to every plugin, so that one may still answer it."""
        return bool(self._asks)

    def on_event(self, event: ev.Event) -> None:
        if event.run != self._run.id or not self._plugins:
            return
        if isinstance(event, ev.Ask) and event.state == "open":
            self._asks.add(event.id)
        elif isinstance(event, ev.Ask | ev.RunFinished):
            self._asks -= {event.id} if isinstance(event, ev.Ask) else self._asks
            self._cancel_closed_ask()
        if isinstance(event, ev.RunStarted | ev.Message | ev.Ask | ev.RunFinished):
            self._queue.put_nowait(event)

    async def drain(self) -> None:
        """Wait until the plugins have had every queued event, and stop."""
        self._queue.put_nowait(None)
        await self._notifying

    def _cancel_closed_ask(self) -> None:
        """Stop putting an ask to the plugins once it has been answered elsewhere, or its run has ended."""
        if self._asking:
            id, task = self._asking
            if id not in self._asks and task is not asyncio.current_task():
                task.cancel()

    async def _notify_all(self) -> None:
        CALLERS.set((*CALLERS.get(), self))
        while event := await self._queue.get():
            match event:
                case ev.Ask() if event.id in self._asks:
                    self._asking = event.id, asyncio.create_task(self._ask(event))
                    await asyncio.wait([self._asking[1]])
                    self._asks.discard(event.id)
                    self._run.activity.wake()
                case ev.RunFinished():
                    if event.status == "failed":
                        await self._notify("on_error", event)
                    await self._notify("on_terminate", event)
                case ev.Message():
                    await self._notify("on_message", event)
                case ev.RunStarted():
                    await self._notify("on_start", event)

    async def _ask(self, ask: ev.Ask) -> None:
        """Put an ask to every plugin. The first answer counts."""
        for plugin in self._plugins:
            given = await self._call(plugin, "on_interrupt", ask)
            if isinstance(given, str | bool) and ask.id in self._asks:
                try:
                    self._handle(answer_to(ask, given))
                except Exception as error:
                    self._report(plugin, "on_interrupt", error)

    async def _notify(self, hook: str, event: ev.Event) -> None:
        for plugin in self._plugins:
            await self._call(plugin, hook, event)

    async def _call(self, plugin: object, hook: str, event: ev.Event) -> object:
        try:
            result = getattr(plugin, hook)(copy.deepcopy(event)) if hasattr(plugin, hook) else None
            return await result if inspect.isawaitable(result) else result
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if is_cancellation(error):
                raise
            self._report(plugin, hook, error)
            return None

    def _report(self, plugin: object, hook: str, error: BaseException) -> None:
        text = f"The plugin {name_of(plugin)} failed in {hook}: {one_line(repr(error))}"
        log.warning(text, exc_info=error)
        if not self._run.ended.done():
            self._run.warn(text)
