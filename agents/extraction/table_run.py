"""A run that only fills a table, and what any run says of its tables as it ends."""

from teamroom.agents.extraction import filling
from teamroom.agents.run.job import Job
from teamroom.agents.run.run import Run
from teamroom.agents.tools.result import ToolError
from teamroom.workspace.grid import grid as grids
from teamroom.workspace.grid import values
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal.events import TableOrder
from teamroom.workspace.text.wording import one_line

LISTED = 10


async def perform(job: Job, order: TableOrder) -> None:
    """Fill the table and end the job, as failed if any cell is flagged or could not be read."""
    job.begin()
    try:
        grid = await filling.fill(job, order, f"table{job.round}")
    except ToolError as refusal:
        job.end(False, f"{order.file_name} was not saved. {str(refusal).replace('The person', 'You')}")
        return
    lines, is_sound = account(job.run, grid)
    job.end(is_sound, "\n".join(lines))


def account(run: Run, grid: Grid) -> tuple[list[str], bool]:
    """Lines that count a table's cells and list those that need the person, and whether there are none such."""
    failing = ["flagged", "unreadable", "not yet asked", *(["unchecked"] if run.options.strict else [])]
    faults: dict[str, None] = {}
    for row in grid.rows():
        for cell, column in zip(row.cells, grid.columns, strict=True):
            if (state := grids.state(cell, column)) == "unreadable" and cell:
                faults[f"- {row.source} could not be read: {one_line(cell.reason, 160)}"] = None
            elif state in failing and (cell or any(each and each.origin for each in row.cells)):
                value = one_line(values.written(cell.value if cell else None), 40) or "empty"
                why = one_line(cell.reason, 160) if cell else "its document is not among this run's sources"
                faults[f"- {row.source}, {column.name} ({value}): {why}"] = None
    more = [f"- and {len(faults) - LISTED:,} more"] if len(faults) > LISTED else []
    return [grids.summary(grid), *list(faults)[:LISTED], *more], not faults
