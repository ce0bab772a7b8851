"""Having a judge say whether each cell's passage gives its value as the answer to its column's question."""

import re

from msgspec.structs import replace

from teamroom.agents.claims import referencing
from teamroom.agents.claims.judge import judge
from teamroom.agents.run.job import Job
from teamroom.workspace.citations import verifying
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.grid import evidence, values
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal.events import Cell, Column
from teamroom.workspace.text import numbers
from teamroom.workspace.text.wording import one_line


async def add_verdicts(job: Job, grid: Grid, cells: list[Cell]) -> None:
    """Journal each cell again with its verdict. One that the run's limits leave unjudged goes on waiting."""
    columns = {column.name: column for column in grid.columns}
    questions = [_question(grid, columns[cell.column], cell) for cell in cells]
    await judge(job, questions, with_references=len(grid.table.sources) <= referencing.MOST_IN_A_TABLE)
    with job.transaction():
        for cell, question in zip(cells, questions, strict=True):
            is_current = grid.cell(cell.source, cell.row, columns[cell.column]) == cell
            if is_current and (judged := job.state.verdicts.get(question.key)):  # the person may have been quicker
                judged = verifying.verified(question, judged)
                verdict = "unchecked" if judged.verdict == "no_claim" else judged.verdict
                reason = "" if verdict == "supported" else judged.reason or "the judge could not confirm it"
                job.emit(replace(cell, verdict=verdict, reason=reason, awaits_judge=False))


def _question(grid: Grid, column: Column, cell: Cell) -> Question:
    value = _as_judged(column, cell)
    name = " ".join(re.sub(r"[\d_]+", " ", column.name).split())  # a figure in it would be sought in the passage
    claim = f"The {name or 'answer'} is {' '.join(filter(None, [value, cell.unit])).removesuffix('.')}."
    context = column.question
    if len(rows := grid.all_rows_of(cell.source)) > 1:
        others = [each for each in rows[cell.row - 1].cells if each and each.column != cell.column and each.value]
        context = f"Where {'; '.join(f'{c.column} is {one_line(str(c.value), 60)}' for c in others[:2])}: {context}"
    return Question(claim, (evidence.source_of(cell),), context, is_cited=True, is_cell=True)


def _as_judged(column: Column, cell: Cell) -> str:
    """The value as the document prints it, unless its sign or scale differs there. To a small judge, 4.5 is not 4.50.

    A date is always as printed, since code decides which way round its day and month are.
    """
    mark = values.decimal_mark(cell.passage)  # 391,642 in thousands may be the place of 391.642 in millions
    is_the_same_number = column.type == "number" and cell.value == numbers.parse(cell.printed, mark)
    return (
        cell.printed if cell.printed and (column.type == "date" or is_the_same_number) else values.written(cell.value)
    )
