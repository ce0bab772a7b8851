"""Keys, taken strictly in order.

Textual hands a key on and takes the next at once. In a burst, as over a slow link, letters would then overtake a
Backspace, or reach the composer though they were meant for the dialog that the key before them opens.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App

from teamroom.tui.screen.pumps import drain

Input = events.Key | events.Paste
PATIENCE = 1
"""Seconds that a key waits for what the one before it began."""
BURST = 0.02
"""Seconds between keys, within which they were not typed by hand."""


class Keyboard:
    """Queues keys and pastes, and passes each to `take` once the one before it has had its effect."""

    def __init__(self, app: App[Any], take: Callable[[Input], Awaitable[None]]) -> None:
        self._waiting, self._arrived = deque[Input](), asyncio.Event()
        self.commands = 0
        """How many slash commands are under way. Each may yet open a dialog."""
        self._app, self._take = app, take

    def add(self, event: Input) -> None:
        self._waiting.append(event)
        self._arrived.set()

    async def run(self) -> None:
        follows_letter = True
        while self._waiting or await self._arrived.wait():
            self._arrived.clear()
            if not self._waiting:
                continue
            event = self._waiting.popleft()
            is_letter = isinstance(event, events.Key) and event.is_printable
            if not (is_letter and follows_letter):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._settle(), PATIENCE)
            await self._take(event)
            follows_letter = is_letter

    async def rest_of_paste(self, enter: events.Key) -> str:
        """The text from this Enter on, if it came faster than anyone types. Otherwise nothing.

        A terminal without bracketed paste sends a paste as keys, and each of its lines would be sent by itself.
        """
        text, last = "\r", enter
        while key := await self._next_in_burst(last):
            text, last = text + (key.character or ""), key
        return text if text.strip() else ""

    async def _next_in_burst(self, last: events.Key) -> events.Key | None:
        if not self._waiting:
            await asyncio.sleep(BURST)
            await drain([self._app])
        key = self._waiting[0] if self._waiting else None
        if not isinstance(key, events.Key) or key.time - last.time > BURST:
            return None
        if not (key.is_printable or key.key in ("enter", "tab", "ctrl+j")):
            return None
        self._waiting.popleft()
        return key

    async def _settle(self) -> None:
        app = self._app
        await drain((app.focused or app.screen).ancestors_with_self)
        while self.commands and len(app.screen_stack) == 1:  # noqa: ASYNC110 (a dialog's opening has no event)
            await asyncio.sleep(0.005)
        await drain([app.screen])
