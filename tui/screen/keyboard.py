"""Keys, taken strictly in order.

Textual hands a key on and takes the next at once. In a burst, as over a slow link, letters would then overtake a
Backspace, or reach the composer though they were meant for the dialog that the key before them opens.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

Input = events.Key | events.Paste
PATIENCE = 1
"""Seconds that a key waits for what the one before it began."""


class Keyboard:
    """Queues keys and pastes, and passes each to `take` once the one before it has had its effect."""

    def __init__(self, app: App[Any], take: Callable[[Input], Awaitable[None]]) -> None:
        self.waiting: asyncio.Queue[Input] = asyncio.Queue()
        self.commands = 0
        """How many slash commands are under way. Each may yet open a dialog."""
        self._app, self._take = app, take

    async def run(self) -> None:
        follows_letter = True
        while event := await self.waiting.get():
            is_letter = isinstance(event, events.Key) and event.is_printable
            if not (is_letter and follows_letter):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._settle(), PATIENCE)
            await self._take(event)
            follows_letter = is_letter

    async def _settle(self) -> None:
        app = self._app
        await _drain((app.focused or app.screen).ancestors_with_self)
        while self.commands and len(app.screen_stack) == 1:  # noqa: ASYNC110 (a dialog's opening has no event)
            await asyncio.sleep(0.005)
        await _drain([app.screen])


async def _drain(pumps: Iterable[MessagePump]) -> None:
    for pump in pumps:
        done = asyncio.Event()
        if pump.call_later(done.set):
            await done.wait()
