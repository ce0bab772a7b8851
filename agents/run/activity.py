"""Which jobs can proceed. A run halts only when none can."""

import asyncio
import time
from collections.abc import Callable
from typing import NamedTuple

from teamroom.workspace.journal.events import Status


class Halt(NamedTuple):
    """The status and text with which a run ends."""

    status: Status
    text: str
    tally: str = ""
    """How its claims fared, for the closing line."""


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
        """Time spent running: waits for a person do not count."""
        return self._seconds + (0 if self._since is None else time.monotonic() - self._since)

    def enter(self, job: object) -> None:
        self._working.add(job)
        if self._since is None:
            self._since = time.monotonic()

    def leave(self, job: object) -> None:
        self._working.discard(job)
        if not self._working:
            self._seconds, self._since = self.seconds, None
            self._on_idle([halt for _, halt in self._asleep.values() if halt])

    async def sleep(self, job: object, halt: Halt | None = None) -> None:
        """Sleep until `wake` is called. `halt` is how the run is to end if no job can go on."""
        woken = asyncio.get_running_loop().create_future()
        self._asleep[job] = (woken, halt)
        self.leave(job)
        try:
            await woken
        finally:
            self._asleep.pop(job, None)

    def wake(self) -> None:
        asleep, self._asleep = self._asleep, {}
        for job, (woken, _) in asleep.items():
            if not woken.done():
                self.enter(job)
                woken.set_result(None)
