"""What all calls to one server share, whatever their run: a bound on those in flight, and one back-off."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from teamroom.agents.models.messages import Listener
from teamroom.workspace.journal.signals import Holdup


class Gate:
    """Calls pass in the order that they came. Each brings its run's bound, and the lowest of those in flight holds."""

    def __init__(self) -> None:
        self._in_flight = Counter[int]()
        """How many calls are in flight, by their bound."""
        self._waiting: deque[tuple[int, asyncio.Future[None]]] = deque()
        self._opens = 0.0

    def close_for(self, seconds: float) -> None:
        self._opens = max(self._opens, time.monotonic() + seconds)

    @asynccontextmanager
    async def passed(self, parallel: int, listener: Listener) -> AsyncIterator[None]:
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._waiting.append((parallel, turn))
        try:
            self._admit()
            if not turn.done():
                listener.waiting(Holdup.QUEUE)
            await turn
            while (left := self._opens - time.monotonic()) > 0:
                listener.waiting(Holdup.RATE_LIMIT)
                await asyncio.sleep(left)
            yield
        finally:
            turn.cancel()
            if not turn.cancelled():  # it had been admitted
                self._in_flight -= Counter([parallel])
            self._admit()

    def _admit(self) -> None:
        while self._waiting:
            parallel, turn = self._waiting[0]
            if not turn.cancelled():
                if self._in_flight.total() >= min([parallel, *self._in_flight]):
                    return
                self._in_flight[parallel] += 1
                turn.set_result(None)
            self._waiting.popleft()
