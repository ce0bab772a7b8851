"""The table of an engine's live runs."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import link, runs
from teamroom.workspace.journal.journal import Journal

if TYPE_CHECKING:  # the server has the table before these have loaded
    from teamroom.agents.engine.hooks import Hooks
    from teamroom.agents.run.job import Job
    from teamroom.agents.run.run import Run

MOST_LIVE = 8


@dataclass(frozen=True)
class LiveRun:
    goal: "Job"
    """The run's top job."""
    task: asyncio.Task[None]
    """It is done once the run's end is journaled and the run has left the table."""
    hooks: "Hooks"

    @property
    def run(self) -> "Run":
        return self.goal.run


class LiveRuns:
    """The live runs by id, in the order that they were started or resumed."""

    def __init__(self, journal: Journal, on_end: Callable[[], None]) -> None:
        self._journal, self._on_end = journal, on_end
        self._by_id: dict[str, LiveRun] = {}

    def __iter__(self) -> Iterator[LiveRun]:
        return iter(list(self._by_id.values()))

    @property
    def ids(self) -> list[str]:
        return list(self._by_id)

    def others(self, id: str) -> tuple[str, ...]:
        return tuple(each for each in self._by_id if each != id)

    def check_capacity(self, in_place_of: str = "") -> None:
        """Raise a Problem if no further run may start or resume."""
        if len(live := self.others(in_place_of)) >= MOST_LIVE:
            raise Problem(
                f"A workspace can have {MOST_LIVE} live runs, and these are live: {', '.join(live)}. "
                f"Wait for one, or end one, as in `teamroom stop --run {live[0]}`."
            )

    def check_none_refreshes(self, in_place_of: str = "") -> None:
        """Two refreshes at once would pay for the same changes, and make each twice."""
        if others := [id for id in self.others(in_place_of) if self._by_id[id].run.refresh]:
            raise link.AlreadyRefreshing(others[0])

    def add(self, live: LiveRun) -> None:
        self._by_id[live.run.id] = live

    def remove(self, id: str) -> None:
        del self._by_id[id]
        self._on_end()

    def id_of(self, name: str | None) -> str | None:
        """The id of the run that a command names, as in "r2" or "2". With no name, that of the only live run."""
        return runs.only_live(self._journal, self.ids) if name is None else self.id_named(name)

    def id_named(self, name: str) -> str:
        return name if name in self._by_id else runs.find(self._journal, name).id

    def find(self, name: str | None) -> LiveRun | None:
        """The run that a command means, if it is live."""
        return self._by_id.get(self.id_of(name) or "")

    def require(self, name: str | None) -> LiveRun:
        """The run that a command means, or a Problem if it is not live."""
        if live := self.find(name):
            return live
        raise link.NoLiveRun(self._journal.folder, self.id_of(name))

    async def wait(self, *some: LiveRun) -> None:
        """Wait until these runs have ended. Cancelling the wait leaves them going."""
        if some:
            await asyncio.wait([live.task for live in some])

    async def stop(self, *some: LiveRun) -> None:
        """Stop these runs, whatever they are doing, and wait until that is journaled."""
        for live in some:
            live.run.stop()
        await self.wait(*some)
