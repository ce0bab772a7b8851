"""The engine's clients, and what is sent to them. The engine never waits for one."""

import asyncio
import time
from collections import defaultdict
from dataclasses import dataclass, field

from msgspec.structs import replace

from teamroom.agents.engine.time_left import TimeLeft
from teamroom.workspace.journal import commands
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.drafts import Drafts
from teamroom.workspace.journal.signals import AtNode, Delta, Fault, Hello, Incoming, Ready, Signal, Waiting

BACKLOG = 8_000_000
"""Bytes that a client may fall behind. It is then cut off, and catches up from the journal when it returns."""


class InProgress:
    """The signals of one run that still hold: what is under way, and so not yet in the journal."""

    def __init__(self) -> None:
        self._replies: dict[str | None, list[Delta]] = {}
        self._files = Drafts()
        self._waits: dict[tuple[ev.Names, str | None], Waiting] = {}
        self._nodes: dict[str | None, AtNode] = {}

    def signals(self) -> list[Signal]:
        replies = [replace(parts[0], text="".join(part.text for part in parts)) for parts in self._replies.values()]
        return [*replies, *self._files.by_step.values(), *self._waits.values(), *self._nodes.values()]

    def take(self, message: Incoming) -> None:
        self._files.take(message)
        match message:
            case Delta():
                self._replies.setdefault(message.step, []).append(message)
            case Waiting(text=""):
                self._waits.pop((message.path, message.step), None)
            case Waiting():
                self._waits[message.path, message.step] = message
            case AtNode(node=""):
                self._nodes.pop(message.step, None)
            case AtNode():
                self._nodes[message.step] = message
            case ev.Replied() | ev.Interrupted():
                self._replies.pop(message.step, None)


@dataclass
class Foreground:
    """The runs of a client such as `teamroom run`."""

    followed: set[str] = field(default_factory=set)
    launched: set[str] = field(default_factory=set)
    """Those that it set going, and that have not halted since."""


class Clients:
    def __init__(self) -> None:
        self.all: set[asyncio.StreamWriter] = set()
        self.attending: set[asyncio.StreamWriter] = set()
        self.foreground: dict[asyncio.StreamWriter, Foreground] = {}
        self._in_progress: defaultdict[str | None, InProgress] = defaultdict(InProgress)
        """By run. The engine's own is under None."""
        self._ready: Ready | None = None
        self._time_left = TimeLeft()

    def join(self, client: asyncio.StreamWriter, hello: Hello) -> None:
        """Greet a client, and show it what is in progress."""
        self.all.add(client)
        signals = [signal for run in (None, *hello.live) for signal in self._in_progress[run].signals()]
        for message in (hello, *filter(None, [self._ready]), *signals):
            self.send(client, commands.line(message))

    def leave(self, client: asyncio.StreamWriter) -> None:
        self.all.discard(client)
        self.attending.discard(client)
        self.foreground.pop(client, None)

    def attend(self, client: asyncio.StreamWriter, command: commands.Attend) -> None:
        (self.attending.add if command.present else self.attending.discard)(client)
        if command.foreground:
            self.foreground.setdefault(client, Foreground())

    def is_attended(self, run: str) -> bool:
        """Whether a person is at a client that would put this run's asks to them."""
        return any(each not in self.foreground or run in self.foreground[each].followed for each in self.attending)

    def broadcast(self, message: Incoming) -> None:
        if isinstance(message, Waiting):
            message = self._time_left.added_to(message, time.monotonic())
        match message:
            case Ready():
                self._ready = message
            case ev.RunFinished() | Fault():
                self._in_progress.pop(message.run, None)
                for each in self.foreground.values():
                    each.launched.discard(message.run or "")
            case _:
                self._in_progress[message.run].take(message)
        if self.all:
            data = commands.line(message)
            for client in list(self.all):
                self.send(client, data)

    def send(self, client: asyncio.StreamWriter, data: bytes) -> None:
        if client.transport.get_write_buffer_size() > BACKLOG:
            self.foreground.pop(client, None)  # it is slow and not dead, so its run goes on
            client.transport.abort()
        if not client.is_closing():
            client.write(data)

    async def close(self) -> None:
        for client in self.all:
            client.close()
        await asyncio.gather(*(client.wait_closed() for client in self.all), return_exceptions=True)
