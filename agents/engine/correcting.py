"""The person's correction of a table's cell."""

import asyncio

from msgspec.structs import replace

from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.grid import corrections, saving
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.journal import E, Journal


async def correct(command: cmd.Correct, journal: Journal, run: str) -> signals.Accepted:
    """Store the correction, and save the file with it, unless the table is being filled and will be saved then."""
    grid, files = Grid.load(journal, command.file_name), Files(journal)

    def emit(event: E) -> E:
        event.run = run
        grid.apply(stored := journal.append(event))
        return stored

    cell = corrections.typed(grid, command.source, command.row, command.column, command.text)
    before = files.observe(grid.file_name, emit)
    with journal.transaction():
        for event in corrections.made_in_file(grid, files, before) if grid.table.saved and before else ():
            emit(event)
        emit(replace(cell, path=(), step=None))
    if grid.table.is_complete:
        content = await asyncio.to_thread(saving.content, grid)  # a large workbook takes seconds
        if files.peek(grid.file_name) != before:
            raise Problem(f"The correction is kept, but {grid.file_name} changed as it was being saved. Fill it again.")
        saving.write(grid, files, content, ev.PERSON, emit)
    return signals.Accepted(run=run)
