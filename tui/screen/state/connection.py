"""The screen's connection to the engine, read on the event loop."""

import asyncio
from collections import deque
from collections.abc import Callable

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.link import EngineGone, Link, accepted

GATHER = 0.02
"""Seconds for which streamed text is left to gather. Waking for each token of many workers would slow the keys."""


class Connection:
    def __init__(self, link: Link, on_message: Callable[[signals.Incoming], None], on_loss: Callable[[], None]) -> None:
        self._link = link
        self._on_message = on_message
        self._on_loss = on_loss
        self._answers: deque[asyncio.Future[signals.Accepted | signals.Refused | None]] = deque()
        self._resting: asyncio.TimerHandle | None = None
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(link.socket, self._read)
        self._hand_on()

    async def request(self, command: cmd.Command) -> signals.Accepted:
        self._link.send(command)
        self._answers.append(waited := self._loop.create_future())
        if (answer := await waited) is None:
            raise EngineGone
        return accepted(answer)

    def close(self) -> None:
        if self._resting:
            self._resting.cancel()
        self._loop.remove_reader(self._link.socket)
        self._link.socket.close()
        while self._answers:
            self._settle(None)

    def _read(self) -> None:
        try:
            self._link.fill()
        except Problem:
            self.close()
            self._on_loss()
        else:
            is_streaming = bool(self._link.backlog) and isinstance(self._link.backlog[-1], signals.Delta)
            if is_streaming and not self._answers:
                self._loop.remove_reader(self._link.socket)
                self._resting = self._loop.call_later(GATHER, self._loop.add_reader, self._link.socket, self._read)
            self._hand_on()

    def _hand_on(self) -> None:
        while self._link.backlog:
            message = self._link.backlog.popleft()
            if isinstance(message, signals.Accepted | signals.Refused):
                self._settle(message)
            else:
                self._on_message(message)

    def _settle(self, answer: signals.Accepted | signals.Refused | None) -> None:
        if not (waited := self._answers.popleft()).done():
            waited.set_result(answer)
