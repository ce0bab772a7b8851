"""Tracking which jobs are working and which are waiting. A run halts only when none is working."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextvars import ContextVar, copy_context
from typing import Any, NamedTuple

from teamroom.workspace.journal.events import Status

_JOB = ContextVar[object]("job")
"""Stands for the job whose code is running, in its own task and in any that it starts."""


class Halt(NamedTuple):
    """The status and text with which a run ends."""

    status: Status
    text: str
    tally: str = ""
    """A count of its claims by verdict, such as "Of 5 claims: 4 supported, 1 flagged, 0 unchecked."."""


STOPPED = Halt("stopped", "The run was stopped.")


class Activity:
    """Tracks which jobs are working and which are asleep, and calls `on_idle` when none is working.

    A woken job counts as working before its waker stops, so the run never looks idle between the two.
    """

    def __init__(self, on_idle: Callable[[list[Halt]], None], seconds: float) -> None:
        self._on_idle = on_idle
        self._working: set[object] = set()
        self._asleep: dict[object, tuple[asyncio.Future[None], Halt | None]] = {}
        self._seconds = seconds
        self._since: float | None = None

    @property
    def seconds(self) -> float:
        """The time during which at least one job was working, in this and earlier resumes."""
        return self._seconds + (0 if self._since is None else time.monotonic() - self._since)

    def start(
        self, work: Coroutine[Any, Any, None], on_done: Callable[[asyncio.Task[None]], None]
    ) -> asyncio.Task[None]:
        """Run a job's work as a task."""
        job, context = object(), copy_context()
        context.run(_JOB.set, job)
        self._enter(job)
        task = asyncio.create_task(work, context=context)
        task.add_done_callback(on_done)
        task.add_done_callback(lambda _: self._leave(job))
        return task

    def _enter(self, job: object) -> None:
        self._working.add(job)
        if self._since is None:
            self._since = time.monotonic()

    def _leave(self, job: object) -> None:
        self._working.discard(job)
        if not self._working:
            self._seconds, self._since = self.seconds, None
            self._on_idle([halt for _, halt in self._asleep.values() if halt])

    async def sleep(self, halt: Halt | None = None) -> None:
        """Sleep until `wake` is called. `halt` is how the run is to end if no job can go on."""
        job, woken = _JOB.get(), asyncio.get_running_loop().create_future()
        self._asleep[job] = (woken, halt)
        self._leave(job)
        try:
            await woken
        finally:
            self._asleep.pop(job, None)

    def wake(self) -> None:
        """Wake every sleeping job, so that each looks again at what it is waiting for."""
        asleep, self._asleep = self._asleep, {}
        for job, (woken, _) in asleep.items():
            if not woken.done():
                self._enter(job)
                woken.set_result(None)
