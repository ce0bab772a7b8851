"""The workers that read a pile of documents, as many at once as their model's server takes."""

import asyncio
from collections import deque
from dataclasses import replace
from typing import NamedTuple

import msgspec

from teamroom.agents.claims import batch_judge
from teamroom.agents.claims.judge import as_checker
from teamroom.agents.extraction import judging, reading
from teamroom.agents.run.job import Job
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal.events import Cell, Column
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.text.wording import duration

APART = 0.005
"""Seconds between two documents' starts. Workers that keep in step would all wait for each other's replies to be
stored, and leave the server idle meanwhile."""


class Task(NamedTuple):
    doc: SourceDocument
    columns: list[Column]
    hint: str = ""


def as_reader(job: Job) -> Job:
    """The job with the model that reads its documents."""
    model = job.run.options.worker_model or job.member.model
    return replace(job, member=msgspec.structs.replace(job.member, model=model))


async def judged_together(job: Job) -> int:
    """How many cells the judge takes in one call."""
    return 1 if (await as_checker(job).model()).profile.is_small else batch_judge.MOST


class Workers:
    """Each takes the next document, journals its cells at once, and has cells judged when a batch has gathered."""

    def __init__(self, job: Job, grid: Grid, total: int) -> None:
        self._job, self._grid, self._total = job, grid, total
        self._reader = as_reader(job)
        self._unjudged = [cell for source in grid.table.sources for cell in grid.cells_of(source) if cell.awaits_judge]
        self._turnstile = asyncio.Lock()
        self._reading = self._judging = self._done = 0
        self._began = job.run.activity.seconds

    async def work(self, tasks: list[Task]) -> None:
        """Return once these documents are read, and every cell that was waiting is judged."""
        if not (tasks or self._unjudged):
            return
        run, queue = self._job.run, deque(tasks)
        count = min((await self._reader.model()).parallel, max(len(tasks), 1))
        batch = await judged_together(self._job)
        running = [run.spawn(self._take_from(queue, batch)) for _ in range(count)]
        try:
            while not all(each.done() for each in running):
                await self._job.sleep()
        finally:
            for each in running:
                each.cancel()
            run.show_progress("", None)

    async def _take_from(self, queue: deque[Task], batch: int) -> None:
        try:
            while queue:
                await self._read(queue.popleft())
                if batch > 1 or not self._judging:  # a small judge is slow, and reading is not to queue behind it
                    await self._judge(batch, batch)
            await self._judge(batch if self._reading else 1, batch)
        finally:
            self._job.run.activity.wake()

    async def _read(self, task: Task) -> None:
        self._reading += 1
        async with self._turnstile:
            await asyncio.sleep(APART)
        cells = await reading.cells_of(self._reader, self._grid, *task)
        with self._job.transaction():
            stored = [self._job.emit(cell) for cell in cells]
        self._unjudged += [cell for cell in stored if cell.awaits_judge]
        self._reading, self._done = self._reading - 1, self._done + 1
        self._show_progress()

    async def _judge(self, least: int, most: int) -> None:
        self._judging += 1
        while len(self._unjudged) >= least:
            cells: list[Cell] = self._unjudged[:most]
            del self._unjudged[:most]
            await judging.add_verdicts(self._job, self._grid, cells)
        self._judging -= 1

    def _show_progress(self) -> None:
        run, left = self._job.run, self._total - self._done
        if left > 0 and (self._total < 200 or self._done % (self._total // 200) == 0):
            seconds = (run.activity.seconds - self._began) / self._done * left
            text = f"Filling {self._grid.file_name}: {self._done:,} of {self._total:,}, about {duration(seconds)} left"
            run.show_progress(text, self._done / self._total)
