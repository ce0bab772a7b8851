"""The order in which commands are carried out: one at a time, except for `Stop`, which waits for none."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from teamroom.agents.engine.live import LiveRuns
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal.link import NoLiveRun, Stopped

Launch = cmd.Start | cmd.Resume | cmd.Rewind | cmd.Reject
"""The commands that can set a run going."""


class CommandQueue:
    def __init__(self, folder: Folder, live: LiveRuns) -> None:
        self._folder, self._live = folder, live
        self._one_at_a_time = asyncio.Lock()
        self._launches: dict[asyncio.Task[Any], str | None] = {}
        """The task of each `Launch` that is queued or under way, with the id of the run that it names."""

    @asynccontextmanager
    async def turn(self, command: cmd.Command) -> AsyncIterator[None]:
        """Wait for the command's turn, and hold it while the block carries the command out."""
        with self._stoppable(command):
            async with self._one_at_a_time:
                await self._wait_for_ending_runs(command)
                yield

    async def stop(self, command: cmd.Stop) -> cmd.Accepted:
        """Stop a run, and cancel each command that would set it going. With no run named, that is every `Launch`."""
        id, live = self._live.id_of(command.run), self._live.find(command.run)
        launches = [task for task, run in self._launches.items() if command.run is None or run == id]
        self._cancel(launches)
        if live:
            was_running = not live.run.ended.done()
            await self._live.stop(live)
            if was_running:
                return cmd.Accepted(run=id)
        if not launches:
            raise NoLiveRun(self._folder, id if command.run else None)
        return cmd.Accepted()

    async def stop_all(self) -> None:
        self._cancel(list(self._launches))
        await self._live.stop(*self._live)

    async def _wait_for_ending_runs(self, command: cmd.Command) -> None:
        """Wait for the end of a run that has its answer: it is too late to steer it, and its files are being marked."""
        name = _run_named(command)
        concerned = filter(None, [self._live.find(name)]) if name else self._live
        await self._live.wait(*(live for live in concerned if live.run.is_ending))

    @contextmanager
    def _stoppable(self, command: cmd.Command) -> Iterator[None]:
        """Let `stop` cancel the block if the command is a `Launch`. The block then raises `Stopped`."""
        task, name = asyncio.current_task(), _run_named(command)
        if task is None or not isinstance(command, Launch):
            yield
            return
        self._launches[task] = self._live.id_of(name) if name else None
        try:
            yield
        except asyncio.CancelledError:
            is_cancelled_by_stop = task not in self._launches
            if is_cancelled_by_stop and task.uncancel() == 0:
                raise Stopped("It was stopped before any work began.") from None
            raise
        finally:
            self._launches.pop(task, None)

    def _cancel(self, launches: list[asyncio.Task[Any]]) -> None:
        for task in launches:
            del self._launches[task]
            task.cancel()


def _run_named(command: cmd.Command) -> str | None:
    return getattr(command, "run", None)
