"""One grid as the journal shows it. It outlives its runs: the latest event for each cell counts."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple, Self

from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.text.wording import plural

State = Literal["supported", "flagged", "unchecked", "corrected", "not stated", "unreadable", "not yet asked"]
ENDINGS = (".csv", ".xlsx")


class Row(NamedTuple):
    source: str
    number: int
    """Its place among the document's rows, from 1."""
    cells: list[ev.Cell | None]
    """One for each column. None has not been asked yet."""

    @property
    def values(self) -> list[ev.CellValue]:
        return [cell.value if cell else None for cell in self.cells]


class Grid:
    def __init__(self, file_name: str) -> None:
        self.table = ev.Table(file_name=file_name, columns=[], sources=[])
        self.changes = 0
        """How many events have been applied."""
        self._cells: dict[str, dict[tuple[int, str], ev.Cell]] = {}
        self._row_counts: dict[str, int] = {}

    @classmethod
    def load(cls, journal: Journal, file_name: str) -> Self:
        """The grid that is saved under this name. If there is none, it has no columns."""
        grid = cls(file_name)
        where = "type IN ('table', 'cell') AND json_extract(body, '$.file_name') = ?"
        for event in journal.select(where, file_name):
            grid.apply(event)
        return grid

    @property
    def file_name(self) -> str:
        return self.table.file_name

    @property
    def columns(self) -> list[ev.Column]:
        return self.table.columns

    def apply(self, event: ev.Event) -> None:
        if isinstance(event, ev.Table) and event.file_name == self.file_name:
            self.table, self.changes = event, self.changes + 1
        elif isinstance(event, ev.Cell) and event.file_name == self.file_name:
            self._cells.setdefault(event.source, {})[event.row, event.column] = event
            self.changes += 1
            if not event.by_person:
                self._row_counts[event.source] = event.rows

    def cell(self, source: str, row: int, column: ev.Column) -> ev.Cell | None:
        """A cell, unless it answers another question than the column now asks. The person's own always counts."""
        cell = self._cells.get(source, {}).get((row, column.name))
        return cell if cell and (cell.by_person or cell.asked == self.table.key_of(column)) else None

    def cells_of(self, source: str) -> list[ev.Cell]:
        return [cell for row in self.rows_of(source) for cell in row.cells if cell]

    def rows_of(self, source: str) -> list[Row]:
        corrected = [row for (row, _), cell in list(self._cells.get(source, {}).items()) if cell.by_person]
        numbers = range(1, max([self._row_counts.get(source, 1), *corrected]) + 1)
        return [Row(source, number, [self.cell(source, number, each) for each in self.columns]) for number in numbers]

    def rows(self) -> Iterator[Row]:
        for source in self.table.sources:
            yield from self.rows_of(source)

    def to_ask(self, source: str, edition: str) -> list[ev.Column]:
        """The columns that this edition of a document has yet to answer. A column with no question is the person's."""

        def is_answered(cell: ev.Cell | None) -> bool:
            return cell is not None and (cell.by_person or (cell.edition == edition and not cell.is_to_retry))

        numbers = [row.number for row in self.rows_of(source)] or [1]
        asked = (column for column in self.columns if column.question)
        return [each for each in asked if not all(is_answered(self.cell(source, row, each)) for row in numbers)]

    def tally(self) -> Counter[State]:
        return Counter(
            state(cell, each) for row in self.rows() for cell, each in zip(row.cells, self.columns, strict=True)
        )


def state(cell: ev.Cell | None, column: ev.Column) -> State:
    if cell is None:
        return "not yet asked" if column.question else "not stated"
    if cell.by_person:
        return "corrected"
    if cell.is_unreadable:
        return "unreadable"
    if cell.verdict == "unsupported":
        return "flagged"
    return "not stated" if cell.value is None else cell.verdict


def summary(grid: Grid) -> str:
    """Such as "leases.csv has 8 rows. Of 24 cells: 21 supported, 1 flagged, 2 not stated."."""
    counts, words = grid.tally(), {"unreadable": "could not be read", "corrected": "corrected by you"}
    order: list[State] = ["supported", "flagged", "unchecked", "corrected", "not stated", "unreadable", "not yet asked"]
    parts = ", ".join(f"{counts[each]:,} {words.get(each, each)}" for each in order if counts[each])
    rows = f"{grid.file_name} has {plural(sum(1 for _ in grid.rows()), 'row')}."
    return f"{rows} Of {plural(counts.total(), 'cell')}: {parts}." if parts else rows


def file_name(folder: Folder, given: str) -> str:
    """A grid's canonical name. Raises a Problem if it cannot be saved so."""
    if not (name := folder.locate(given)[0]).lower().endswith(ENDINGS):
        raise Problem(f"A table is saved as .csv or .xlsx, so it cannot be called {name}.")
    return name


def names(journal: Journal) -> list[str]:
    """The file name of each grid, the latest last."""
    name = "json_extract(body, '$.file_name')"
    sql = f"SELECT {name} FROM events WHERE type = 'table' GROUP BY 1 ORDER BY max(seq)"
    return [name for (name,) in journal.query(sql)]
