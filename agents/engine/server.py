"""The engine's socket and its lifetime. It answers before the heavy libraries have loaded."""

import asyncio
import functools
import gc
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import TYPE_CHECKING

import msgspec

from teamroom.agents.engine import lock
from teamroom.agents.engine.clients import Clients
from teamroom.agents.engine.command_queue import CommandQueue, Launch
from teamroom.agents.engine.live import LiveRuns
from teamroom.agents.teams import catalogue
from teamroom.workspace import errors
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands, database, link, runs, signals
from teamroom.workspace.journal.commands import Command
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.signals import Accepted, Refused
from teamroom.workspace.settings import secrets

if TYPE_CHECKING:
    from teamroom.agents.engine.engine import Engine
    from teamroom.agents.engine.plugins import Plugins

FIRST_CLIENT = 30
"""Seconds that a new engine waits for whoever started it."""
CLIENT_GRACE = 2
"""Seconds that an ending engine gives its last answers and events to get through."""
WATCH = 1
"""Seconds between looks at whether the workspace is still in its place."""
LONGEST_COMMAND = 64_000_000


class Server:
    def __init__(self, folder: Folder, die: Callable[[], None] | None = None) -> None:
        """`die` ends the process at once, for an engine that is all of one."""
        self.folder, self._die = folder, die
        self._clients = Clients()
        self._engine: Engine | None = None
        self._loop: asyncio.AbstractEventLoop | None = None
        self._visited = self._closing = self._hosted = False
        self._changed, self._loading = asyncio.Event(), asyncio.Lock()
        self._replying: set[asyncio.Task[None]] = set()

    def serve(self) -> None:
        """Serve, as the whole of a process or a thread, until there is no live run and no client."""
        with self._holding():
            handler = logging.FileHandler(self.folder.log, encoding="utf-8", errors="replace")
            handler.setFormatter(secrets.Formatter("%(asctime)s %(name)s %(message)s"))
            logging.basicConfig(handlers=[handler])
            asyncio.run(self._serve())

    @asynccontextmanager
    async def hosted(self, own: "Plugins") -> AsyncIterator["Engine"]:
        """Serve inside a program's own event loop, for as long as the context is open."""
        from teamroom.agents.engine.engine import Engine

        with self._holding():
            self._engine, self._hosted = Engine(self.journal, self.live, self._clients, own), True
            async with self._listening():
                try:
                    yield self._engine
                finally:
                    self._hand_over()

    async def handle(self, command: Command) -> Accepted:
        """Carry out a command from a client, or from the program that hosts the engine."""
        if isinstance(command, commands.Stop):
            return await self.queue.stop(command)
        if isinstance(command, commands.ListTeams):
            return Accepted(teams=await asyncio.to_thread(catalogue.summaries, command.cwd))
        if isinstance(command, commands.Retire):
            return self._retire(command)
        async with self.queue.turn(command):
            return await (await self._loaded_engine()).handle(command)

    @property
    def is_attended(self) -> bool:
        return bool(self._clients.attending)

    def close(self) -> None:
        """Stop the live runs, and end. It is safe to call from any thread or a signal handler."""
        self._closing = True
        if self._loop:
            with suppress(RuntimeError):
                self._loop.call_soon_threadsafe(self._changed.set)

    @contextmanager
    def _holding(self) -> Iterator[None]:
        with lock.hold(self.folder), Journal(self.folder, write=True) as self.journal:
            self.live = LiveRuns(self.journal, self._changed.set)
            self.queue = CommandQueue(self.journal, self.live)
            Files(self.journal).recover()
            runs.remember(self.folder)
            self.journal.listeners.append(self._clients.broadcast)
            yield

    async def _serve(self) -> None:
        self._loop = asyncio.get_running_loop()
        deadline = time.monotonic() + FIRST_CLIENT

        def is_needed() -> bool:
            awaits_first_client = not self._visited and time.monotonic() < deadline
            return bool(self._clients.all or self.live.ids or awaits_first_client)

        async with self._listening():
            while is_needed() and not self._closing:
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._changed.wait(), WATCH)
                self._changed.clear()
                if self.journal.has_moved:  # the lock has gone with it, and would shut out an engine in its new place
                    self._clients.broadcast(signals.Fault(text=str(database.moved(self.folder.root))))
                    break

    @asynccontextmanager
    async def _listening(self) -> AsyncIterator[None]:
        path = link.socket_path(self.folder)
        path.unlink(missing_ok=True)
        server = await asyncio.start_unix_server(self._serve_client, path, limit=LONGEST_COMMAND)
        try:
            yield
        finally:
            self._closing = True
            path.unlink(missing_ok=True)
            server.close()
            await self.queue.stop_all()
            if self._engine:
                await self._engine.runner.close()
            with suppress(TimeoutError):
                async with asyncio.timeout(CLIENT_GRACE):
                    await asyncio.gather(*self._replying)
                    await self._clients.close()

    async def _serve_client(self, reader: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        """Read a client's commands without waiting for their answers, so that a `Stop` is seen behind a slow one."""
        if self._closing:  # without a greeting, it looks for the next engine
            client.close()
            return
        hello = signals.Hello(protocol=commands.PROTOCOL, seq=self.journal.last_seq(), live=self.live.ids)
        self._clients.join(client, hello)
        last: asyncio.Task[None] | None = None
        pending: set[asyncio.Task[None]] = set()
        left = asyncio.Event()
        try:
            with suppress(asyncio.CancelledError):
                with suppress(OSError, ValueError):
                    async for line in reader:
                        self._visited = True
                        last = asyncio.create_task(self._reply(line, client, left, after=last))
                        for tasks in (self._replying, pending):
                            tasks.add(last)
                            last.add_done_callback(tasks.discard)
                left.set()
                if foreground := self._clients.foreground.get(client):
                    self.queue.cancel(pending)
                    self._abandon(foreground.launched)
                if last:
                    await last
        finally:
            self._clients.leave(client)
            client.close()
            self._reconsider_asks()
            self._changed.set()

    def _hand_over(self) -> None:
        """Have each foreground client go on with its run in another engine."""
        going = {live.run.id for live in self.live if not (live.run.ended.done() or live.run.state.paused)}
        for client, foreground in list(self._clients.foreground.items()):
            for id in foreground.launched & going:
                self._clients.send(client, commands.line(signals.Moving(run=id)))

    def _abandon(self, ids: set[str]) -> None:
        """End the runs of a foreground client that was killed. If nobody else is served, the kill takes the engine."""
        is_all_there_is = ids == set(self.live.ids) and len(self._clients.all) == 1
        if ids and is_all_there_is and self._die:
            self._die()
        for live in self.live:
            if live.run.id in ids:
                live.run.stop()

    def _reconsider_asks(self) -> None:
        """Wake the live runs, as an ask may now have nobody to wait for."""
        for live in self.live:
            live.run.activity.wake()

    async def _reply(
        self, line: bytes, client: asyncio.StreamWriter, left: asyncio.Event, after: asyncio.Task[None] | None
    ) -> None:
        """Carry out a command, and send its answer after that of the client's command before it."""
        answer = await self._answer(line, client, left)
        if after:
            await after
        self._clients.send(client, commands.line(answer))

    async def _answer(self, line: bytes, client: asyncio.StreamWriter, left: asyncio.Event) -> Accepted | Refused:
        try:
            command = commands.read_command(line)
        except (msgspec.MsgspecError, UnicodeDecodeError) as error:
            return Refused(text=f"The engine does not know that command ({error}). Is the client another version?")
        if isinstance(command, commands.Attend):
            self._clients.attend(client, command)
            self._reconsider_asks()
            return Accepted()
        try:
            was_live = self.live.ids
            work = self.handle(command)
            accepted = await (_until(left, work) if isinstance(command, commands.DraftTeam) else work)
        except Problem as problem:
            return link.refused(problem)
        except Exception as error:
            return Refused(text=errors.logged(error, self.folder.log))
        if isinstance(command, Launch) and accepted.run and (foreground := self._clients.foreground.get(client)):
            foreground.followed.add(accepted.run)
            if accepted.run in self.live.ids and accepted.run not in was_live:
                foreground.launched.add(accepted.run)
        return accepted

    def _retire(self, command: commands.Retire) -> Accepted:
        is_shared = command.unless_shared and len(self._clients.all) > 1
        if self.live.ids or self.queue.is_launching or self._hosted or is_shared:
            raise Problem(
                f"{self.folder.root} is in use by another run or program. Wait for it, or use another workspace."
            )
        self.close()
        return Accepted(text="attended" if self.is_attended else "")

    async def _loaded_engine(self) -> "Engine":
        async with self._loading:
            if self._engine is None:
                self._clients.broadcast(signals.Waiting(text="Starting the engine"))
                try:
                    engine = await asyncio.to_thread(_load_engine)
                    self._engine = engine(self.journal, self.live, self._clients)
                finally:
                    self._clients.broadcast(signals.Waiting())
            return self._engine


async def _until(left: asyncio.Event, work: Awaitable[Accepted]) -> Accepted:
    """Do work that is of use only to the client that asked, and give it up if that has `left`."""
    task, leaving = asyncio.ensure_future(work), asyncio.create_task(left.wait())
    leaving.add_done_callback(lambda _: task.cancel())
    try:
        return await task
    except asyncio.CancelledError:
        raise link.Stopped("It was cancelled.") from None
    finally:
        leaving.cancel()


@functools.cache
def _load_engine() -> "type[Engine]":
    """Import the engine, and exempt what that loads from garbage collection: it is many objects and no garbage."""
    gc.disable()
    try:
        from teamroom.agents.engine.engine import Engine
    finally:
        gc.freeze()
        gc.enable()
    return Engine
