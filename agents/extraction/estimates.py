"""What the rest of a pile will cost, going by its first rows."""

import math
from typing import NamedTuple

from teamroom.agents.claims import batch_judge
from teamroom.agents.extraction.reading import SHARE
from teamroom.agents.extraction.workers import Task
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
    model, now = await job.model(), spent(job)
    scale = sum(map(_size, rest)) / sum(map(_size, trial))
    calls = (now.calls - before.calls) * len(rest) / len(trial)
    at_once = job.run.options.parallel or model.endpoint.provider.parallel
    if not model.profile.is_small:  # the trial's few cells had a call of the judge's to themselves
        calls = sum(_parts(each, job.window) + len(each.columns) / batch_judge.MOST for each in rest)
    seconds = (now.seconds - before.seconds) * scale
    if not model.endpoint.free:  # a model on this machine gains little from more at once
        seconds *= min(len(trial), at_once) / min(len(rest), at_once)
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


def most_calls(tasks: list[Task], window: int) -> int:
    """The calls that these tasks could take, if each reply had to be asked for twice and each cell judged alone."""
    return sum(2 * _parts(each, window) + 2 * len(each.columns) for each in tasks) + len(tasks[0].columns)


def _size(task: Task) -> int:
    return OVERHEAD + sum(tokens(each.text) for each in task.doc.passages)


def _parts(task: Task, window: int) -> int:
    return math.ceil(_size(task) / (window * SHARE))
