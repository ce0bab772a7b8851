"""A run that only fills a table, and what any run says of its tables as it ends."""

from teamroom.agents.extraction import filling
from teamroom.agents.run.job import Job
from teamroom.agents.run.run import Run
from teamroom.agents.tools.approval import Refused
from teamroom.agents.tools.result import ToolError
from teamroom.workspace.grid import evidence
from teamroom.workspace.grid import grid as grids
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal.events import TableOrder

LISTED = 10


async def perform(job: Job, order: TableOrder) -> None:
    """Fill the table and end the job, as failed if any cell is flagged or could not be read."""
    job.begin()
    try:
        grid = await filling.fill(job, order, f"table{job.round}")
    except Refused as refusal:
        job.end(False, f"{order.file_name} was not saved, as you refused that. {refusal.answer}".strip())
        return
    except ToolError as error:
        job.end(False, str(error))
        return
    lines, is_sound = account(job.run, grid)
    job.end(is_sound, "\n".join(lines))


def account(run: Run, grid: Grid) -> tuple[list[str], bool]:
    """Lines that count a table's cells and list those that need the person, and whether none of those fails the run."""
    faults = evidence.faults(grid, with_unchecked=run.options.strict)
    lines = [*faults, *evidence.outdated_corrections(grid)]
    more = [f"and {len(lines) - LISTED:,} more"] if len(lines) > LISTED else []
    return [grids.summary(grid), *(f"- {line}" for line in [*lines[:LISTED], *more])], not faults
