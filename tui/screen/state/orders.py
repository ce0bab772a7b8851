"""The orders that the screen gives for a table that is there already, and the run that they follow."""

from collections.abc import Callable

from teamroom.workspace.errors import Problem
from teamroom.workspace.grid import columns
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal


def to_ask_again(table: ev.Table, again: tuple[tuple[str, str], ...], hint: str) -> ev.TableOrder:
    return ev.TableOrder(file_name=table.file_name, adds_documents=False, again=again, hint=hint)


def to_change_columns(table: ev.Table, change: Callable[[list[ev.Column]], list[ev.Column]]) -> ev.TableOrder:
    columns.check(new := change(table.columns))
    return ev.TableOrder(file_name=table.file_name, columns=tuple(new), rows=table.rows, adds_documents=False)


def edited(grid: Grid, text: str) -> list[ev.Column]:
    """The columns that are written one a line, and then the person's own, which have no question to edit."""
    unchanged = {columns.written(each): each for each in grid.columns}  # a name may hold a colon
    new = [unchanged.get(line.strip()) or columns.parse(line) for line in text.split("\n") if line.strip()]
    if not new:
        raise Problem("A table needs at least one column.")
    columns.check(new)
    names = {each.name.casefold() for each in new}
    for at, column in enumerate(grid.columns):
        if column.name.casefold() in names:
            continue
        if not column.question:
            new.append(column)
        elif any((cell := row.cells[at]) and cell.by_person for row in grid.rows()):
            raise Problem(f"{column.name} holds corrections of yours, so it cannot be removed or renamed.")
    return new


def standing(journal: Journal, file_name: str, shown: str | None) -> tuple[ev.Table, str]:
    """The table as it is now, and the run to follow in order to have its sources.

    That is the run that last filled it, which a correction's run need not be. It is the run that is `shown` if that
    follows it up with the same sources, so that the conversation goes on.
    """
    found = journal.select("type = 'table' AND json_extract(body, '$.file_name') = ?", file_name)
    tables = [each for each in found if isinstance(each, ev.Table)]
    filler = runs.find(journal, next(each.run for each in reversed(tables) if not each.is_complete))
    later = runs.find(journal, shown) if shown else filler
    follows_up = any(each.id == filler.id for each in runs.earlier(journal, later.started))
    has_its_sources = later.settings.options.get("sources") == filler.settings.options.get("sources")
    return tables[-1], later.id if follows_up and has_its_sources else filler.id
