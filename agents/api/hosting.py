"""Hosting a workspace's engine inside a program, for as long as any of its calls needs one."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass

from teamroom.agents.engine.engine import Engine
from teamroom.agents.engine.lock import Taken
from teamroom.agents.engine.plugins import Plugins
from teamroom.agents.engine.server import Server
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import link as links

HANDOVER = 15
"""Seconds that another engine may take to let go of the workspace."""
RECONNECT = 3
"""Seconds that the other engine's screen may take to connect to this one."""
POLL = 0.02


@dataclass(frozen=True)
class Hosted:
    server: Server
    engine: Engine


class Hosting:
    def __init__(self, folder: Folder, own: Plugins) -> None:
        self._folder, self._own = folder, own
        self._stack = AsyncExitStack()
        self._hosted: Hosted | None = None
        self._users = 0
        self._changing = asyncio.Lock()

    @asynccontextmanager
    async def engine(self) -> AsyncIterator[Hosted]:
        async with self._changing:
            self._hosted = self._hosted or await self._take_over()
            self._users += 1
        try:
            yield self._hosted
        finally:
            self._users -= 1
            if not self._users:
                async with self._changing:
                    self._hosted = None
                    await self._stack.aclose()

    async def _take_over(self) -> Hosted:
        """Become the workspace's engine, retiring any idle one.

        An open screen keeps such an engine, which cannot call this program's functions.
        """
        deadline, attended = time.monotonic() + HANDOVER, False
        while time.monotonic() < deadline:
            with suppress(Taken):
                server = Server(self._folder)
                hosted = Hosted(server, await self._stack.enter_async_context(server.hosted(self._own)))
                if attended:
                    await _wait_for_screen(server)
                return hosted
            attended |= await asyncio.to_thread(self._retire_other)
            await asyncio.sleep(POLL)
        raise links.unreachable(self._folder)

    def _retire_other(self) -> bool:
        """Ask the other engine to end, and return whether a person was attending it."""
        if link := links.Link.find(self._folder, HANDOVER):
            with link, suppress(links.EngineGone):
                return bool(link.request(cmd.Retire()).text)
        return False


async def _wait_for_screen(server: Server) -> None:
    for _ in range(round(RECONNECT / POLL)):
        if server.is_attended:
            return
        await asyncio.sleep(POLL)
