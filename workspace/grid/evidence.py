"""What a result that is computed from a grid rests on, and what it leaves out."""

from teamroom.workspace.grid.grid import Grid, State, state
from teamroom.workspace.journal.events import Cell, Source
from teamroom.workspace.text.wording import listed, plural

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


def gaps(grid: Grid, names: list[str]) -> list[str]:
    """A sentence for each way in which these columns are missing or in doubt, which names the rows."""
    rows, notes = list(grid.rows()), []
    for at, column in ((at, each) for at, each in enumerate(grid.columns) if each.name in names):
        for kind, words in GAPS.items():
            if column.question and (sources := [row.source for row in rows if state(row.cells[at], column) == kind]):
                named = listed(list(dict.fromkeys(sources)), NAMED)
                notes.append(f"In {len(sources):,} of {plural(len(rows), 'row')}, {column.name} {words}: {named}.")
    return notes
