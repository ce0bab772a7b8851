"""The order in which commands are carried out: one at a time for each run. `Stop` waits for none."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Any

from teamroom.agents.engine.live import LiveRuns
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import runs, signals
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import NoLiveRun, Stopped

Launch = cmd.Start | cmd.Resume | cmd.Rewind | cmd.Reject
"""The commands that can set a run going."""
OnFile = cmd.Comment | cmd.Correct | cmd.Restore | cmd.Review | cmd.UndoReview


class CommandQueue:
    def __init__(self, journal: Journal, live: LiveRuns) -> None:
        self._journal, self._live = journal, live
        self._run_locks = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._file_locks = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._launches: dict[asyncio.Task[Any], str | None] = {}
        """The task of each `Launch` that is queued or under way, with the id of the run that it names."""
        self._launch_ended = asyncio.Event()

    @property
    def is_launching(self) -> bool:
        return bool(self._launches)

    @asynccontextmanager
    async def turn(self, command: cmd.Command) -> AsyncIterator[None]:
        """Wait for the command's turn, and hold it while the block carries the command out."""
        earlier = set(self._launches)
        with self._stoppable(command):
            if isinstance(command, OnFile):
                async with self._file_turn(command.file_name):
                    yield
            elif name := _run_named(command):
                async with self._run_turn(self._live.id_named(name)):
                    yield
            elif isinstance(command, cmd.RunCommand):
                async with self._turn_of_the_only_run(earlier):
                    yield
            else:
                yield

    async def stop(self, command: cmd.Stop) -> signals.Accepted:
        """Stop a run, and cancel each command that would set it going. With none named or going, that is every one."""
        id, live = self._live.id_of(command.run), self._live.find(command.run)
        was_running = bool(live and not live.run.ended.done())
        means_any = command.run is None and not was_running
        launches = [task for task, run in self._launches.items() if means_any or run == id]
        self.cancel(launches)
        if live:
            await self._live.stop(live)
        if was_running:
            return signals.Accepted(run=id)
        if not launches:
            raise NoLiveRun(self._journal.folder, id if command.run else None)
        return signals.Accepted()

    async def stop_all(self) -> None:
        self.cancel(list(self._launches))
        await self._live.stop(*self._live)

    def cancel(self, tasks: Collection[asyncio.Task[Any]]) -> None:
        """Cancel those of these tasks that are about to set a run going."""
        for task in self._launches.keys() & tasks:
            del self._launches[task]
            task.cancel()

    @asynccontextmanager
    async def _run_turn(self, id: str) -> AsyncIterator[None]:
        async with self._run_locks[id]:
            if (live := self._live.find(id)) and live.run.is_ending:  # it has its answer, so it is too late to steer
                await self._live.wait(live)
            yield

    @asynccontextmanager
    async def _turn_of_the_only_run(self, earlier: set[asyncio.Task[Any]]) -> AsyncIterator[None]:
        """The turn of a command that names no run. With none live, it may mean one that is about to start."""
        while not self._live.ids and self._launches.keys() & earlier:
            self._launch_ended.clear()
            await self._launch_ended.wait()
        id = self._live.id_of(None) or next(reversed(runs.summaries(self._journal)), None)
        if id is None:
            yield
            return
        async with self._run_turn(id):
            if self._live.ids and id not in self._live.ids:  # another has started meanwhile, and was not meant
                raise NoLiveRun(self._journal.folder, id)
            yield

    @asynccontextmanager
    async def _file_turn(self, name: str) -> AsyncIterator[None]:
        async with self._file_locks[name]:
            marking = [live for live in self._live if live.run.is_ending and name in live.run.state.files]
            await self._live.wait(*marking)
            yield

    @contextmanager
    def _stoppable(self, command: cmd.Command) -> Iterator[None]:
        """Let `stop` cancel the block if the command is a `Launch`. The block then raises `Stopped`."""
        task, name = asyncio.current_task(), getattr(command, "run", None)
        if task is None or not isinstance(command, Launch):
            yield
            return
        self._launches[task] = self._live.id_named(name) if name else None
        try:
            yield
        except asyncio.CancelledError:
            is_cancelled_by_stop = task not in self._launches
            if is_cancelled_by_stop and task.uncancel() == 0:
                raise Stopped("It was stopped before any work began.") from None
            raise
        finally:
            self._launches.pop(task, None)
            self._launch_ended.set()


def _run_named(command: cmd.Command) -> str | None:
    return command.follows if isinstance(command, cmd.Start) else getattr(command, "run", None)
