"""Waiting for widgets, each of which handles its messages in a task of its own."""

import asyncio
from collections.abc import Iterable

from textual.message_pump import MessagePump


async def drain(pumps: Iterable[MessagePump]) -> None:
    """Wait until each in turn has handled the messages that it has been sent."""
    for pump in pumps:
        done = asyncio.Event()
        if pump.call_later(done.set):
            await done.wait()
