"""What a result that is computed from a grid rests on, and what it leaves out."""

from teamroom.workspace.grid import values
from teamroom.workspace.grid.grid import Grid, Row, State, left_out, state
from teamroom.workspace.journal.events import Cell, Column, Source
from teamroom.workspace.text.wording import listed, one_line, plural

GAPS: dict[State, str] = {
    "not stated": "is not stated",
    "unreadable": "could not be read",
    "not yet asked": "has not been asked",
    "flagged": "is flagged",
    "unchecked": "is unchecked",
}
NAMED = 8


def source_of(cell: Cell) -> Source:
    """The passage that a cell rests on, with no id yet."""
    title, place = cell.source, cell.location
    return Source(id="", title=title, location=place, text=cell.passage, origin=cell.origin, edition=cell.edition)


def meaning(column: Column, cells: list[Cell | None]) -> str:
    """A column's question, and the currencies or units that its numbers have."""
    units = list(dict.fromkeys(cell.unit for cell in cells if cell and cell.unit))
    question = column.question or "Added by hand."
    return f"{question} ({listed(units, NAMED)})" if units else question


def legend(grid: Grid, names: list[str]) -> str:
    """What these columns mean. Their names alone may not tell a judge the period or the scale."""
    rows, wanted = list(grid.rows()), [(at, each) for at, each in enumerate(grid.columns) if each.name in names]
    return "\n".join(f"{each.name}: {meaning(each, [row.cells[at] for row in rows])}" for at, each in wanted)


def description(grid: Grid, names: list[str]) -> str:
    """These columns of the table, and its documents, for a reader who has neither."""
    documents = [name for name in grid.table.sources if grid.rows_of(name)]
    columns = f"{listed(names, NAMED)} in " if len(names) < len(grid.columns) else ""
    return f"{columns}{grid.file_name}, a table drawn from {listed(documents, NAMED)}"


def gaps(grid: Grid, names: list[str]) -> list[str]:
    """Sentences that name the rows in which these columns are missing or in doubt, and the rows that are left out."""
    rows, alike = list(grid.rows()), dict[tuple[State, tuple[str, ...]], list[str]]()
    for at, column in enumerate(grid.columns):
        if column.name in names and column.question:
            for kind in GAPS:
                if labels := tuple(_label(row, at) for row in rows if state(row.cells[at], column) == kind):
                    alike.setdefault((kind, labels), []).append(column.name)
    notes = []
    for (kind, labels), columns in alike.items():
        what = f"{columns[0]} {GAPS[kind]}" if len(columns) == 1 else f"each of {listed(columns)} {GAPS[kind]}"
        named = listed(list(dict.fromkeys(labels)), NAMED)
        notes.append(f"In {len(labels):,} of {plural(len(rows), 'row')}, {what}: {named}.")
    return [*notes, *left_out(grid)]


def faults(grid: Grid, *, with_unchecked: bool) -> list[str]:
    """A line for each cell that needs the person, with the reason, and one for each document that could not be read."""
    lines: dict[str, None] = {}
    for row in grid.rows():
        is_by_hand = not any(cell and cell.origin for cell in row.cells)
        for cell, column in zip(row.cells, grid.columns, strict=True):
            how = state(cell, column)
            if cell and how == "unreadable":
                lines[f"{row.source} could not be read: {one_line(cell.reason, 160)}"] = None
            elif cell and (how == "flagged" or (with_unchecked and how == "unchecked")):
                lines[f"{_named(cell)}: {one_line(cell.reason, 160)}"] = None
            elif how == "not yet asked" and not is_by_hand:
                lines[f"{row.source}, {column.name} (empty): its document is not among this run's sources"] = None
    return list(lines)


def outdated_corrections(grid: Grid) -> list[str]:
    """A line for each of the person's values that was given for an earlier edition of its document."""
    lines = []
    for row in grid.rows():
        editions = {cell.edition for cell in row.cells if cell and cell.edition and not cell.by_person}
        for cell in row.cells:
            if cell and cell.by_person and cell.edition and editions - {cell.edition}:
                lines.append(f"{_named(cell)}: corrected by hand, and the document has changed since")
    return lines


def _named(cell: Cell) -> str:
    return f"{cell.source}, {cell.column} ({one_line(values.written(cell.value), 40) or 'empty'})"


def _label(row: Row, at: int) -> str:
    """A row's source, and any doubt that would make a sum or a ranking wrong, such as another currency."""
    cell = row.cells[at]
    return f"{row.source} ({cell.doubt})" if cell and cell.doubt else row.source
