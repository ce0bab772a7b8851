"""The person's correction of a table's cell."""

from msgspec.structs import replace

from teamroom.workspace.files.files import Files
from teamroom.workspace.grid import corrections, saving
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import E, Journal


def correct(command: cmd.Correct, journal: Journal, run: str) -> cmd.Accepted:
    """Store the correction, and save the file with it, unless the table is being filled and will be saved then."""
    grid, files = Grid.load(journal, command.file_name), Files(journal)

    def emit(event: E) -> E:
        event.run = run
        grid.apply(stored := journal.append(event))
        return stored

    cell = corrections.typed(grid, command.source, command.row, command.column, command.text)
    content = files.observe(grid.file_name, emit)
    with journal.transaction():
        for event in corrections.made_in_file(grid, files, content) if grid.table.saved and content else ():
            emit(event)
        emit(replace(cell, path=(), step=None))
    if grid.table.is_complete:
        saving.write(grid, files, saving.content(grid), ev.PERSON, emit)
    return cmd.Accepted(run=run)
