"""What the rest of a pile will cost, going by its first rows."""

import math
from typing import NamedTuple

from teamroom.agents.extraction.reading import SHARE
from teamroom.agents.extraction.workers import Task, as_reader, judged_together
from teamroom.agents.models.messages import tokens
from teamroom.agents.run.job import Job
from teamroom.workspace.grid import columns, values
from teamroom.workspace.grid.grid import Grid, state
from teamroom.workspace.settings.config import DEFAULT_COST
from teamroom.workspace.text.wording import duration, one_line, plural

OVERHEAD = 500
"""Tokens of instructions and reply for each document."""


class Spent(NamedTuple):
    calls: int
    cost: float
    seconds: float


def spent(job: Job) -> Spent:
    return Spent(job.state.calls, job.state.cost, job.run.activity.seconds)


async def of_the_rest(job: Job, trial: list[Task], rest: list[Task], before: Spent) -> str:
    """The question for the person. Cost and time are scaled by the documents' lengths."""
    model, now = await as_reader(job).model(), spent(job)
    scale = sum(map(_size, rest)) / sum(map(_size, trial))
    calls = (now.calls - before.calls) * len(rest) / len(trial)
    if (batch := await judged_together(job)) > 1:  # the trial's few cells had a call of the judge's to themselves
        calls = sum(_parts(each, model.window) + len(each.columns) / batch for each in rest)
    seconds = (now.seconds - before.seconds) * scale
    if not model.endpoint.free:  # a model on this machine gains little from more at once
        seconds *= min(len(trial), model.parallel) / min(len(rest), model.parallel)
    cost, limit = (now.cost - before.cost) * scale, job.run.options.max_cost or DEFAULT_COST
    price = f"${max(cost, 0.01):,.2f}" if cost else "no money" if model.endpoint.free else "an unknown price"
    over = f" The run will halt at its limit of ${limit:g}: --max-cost raises that." if now.cost + cost > limit else ""
    about = f"about {plural(math.ceil(calls), 'model call')}, {price} and {duration(seconds)}"
    return f"{plural(len(trial), 'document')} are read. The other {len(rest):,} will take {about}.{over}"


def preview(grid: Grid, trial: list[Task]) -> str:
    """The columns, and the rows that have been filled."""
    lines = [columns.written(each) for each in grid.columns]
    for row in [row for task in trial for row in grid.rows_of(task.doc.name)][:10]:
        cells = zip(row.cells, grid.columns, strict=True)
        shown = [
            one_line(values.written(cell.value if cell else None), 40) or f"({state(cell, each)})"
            for cell, each in cells
        ]
        lines.append(" | ".join([row.source, *shown]))
    return "\n".join(lines)


async def most_calls(job: Job, tasks: list[Task]) -> int:
    """The calls that these tasks could take, if each reply and choice were asked twice and each cell judged alone."""
    window = (await as_reader(job).model()).window
    reading = sum(2 * _parts(each, window) * (1 + _choices(each)) for each in tasks)
    return reading + sum(2 * len(each.columns) for each in tasks) + len(tasks[0].columns)


def _choices(task: Task) -> int:
    return sum(bool(each.choices) for each in task.columns)


def _size(task: Task) -> int:
    return OVERHEAD + sum(tokens(each.text) for each in task.doc.passages)


def _parts(task: Task, window: int) -> int:
    return math.ceil(_size(task) / (window * SHARE))
