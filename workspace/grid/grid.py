"""One grid as the journal shows it. It outlives its runs: the latest event for each cell counts."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple, Self

from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.grid.columns import SOURCE
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import LAST, Journal
from teamroom.workspace.text.wording import listed, plural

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
        self.saves: set[str] = set()
        """The hash of each version of its file that it has saved, or has taken the person's edits from."""
        self._cells: dict[str, dict[tuple[int, str], ev.Cell]] = {}
        self._row_counts: dict[str, int] = {}

    @classmethod
    def load(cls, journal: Journal, file_name: str, until: int = LAST) -> Self:
        """The grid that is saved under this name, up to an event. If there is none, it has no columns."""
        grid = cls(file_name)
        where = "type IN ('table', 'cell') AND json_extract(body, '$.file_name') = ? AND seq <= ?"
        for event in journal.select(where, file_name, until):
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
            if event.saved:
                self.saves.add(event.saved)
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
        return [cell for row in self.all_rows_of(source) for cell in row.cells if cell]

    def events_of(self, source: str) -> list[ev.Cell]:
        """The latest event for each of a document's cells, in their order. Applied again, they give the same rows."""
        return sorted(self._cells.get(source, {}).values(), key=lambda cell: cell.seq)

    def all_rows_of(self, source: str) -> list[Row]:
        """A document's rows, with any that the person has deleted."""
        corrected = [cell.row for cell in list(self._cells.get(source, {}).values()) if cell.by_person]
        numbers = range(1, max([self._row_counts.get(source, 1), *corrected]) + 1)
        return [Row(source, number, [self.cell(source, number, each) for each in self.columns]) for number in numbers]

    def rows_of(self, source: str) -> list[Row]:
        return [row for row in self.all_rows_of(source) if not self.is_deleted(row)]

    def is_deleted(self, row: Row) -> bool:
        """The person's deletion of a row is journaled as an empty cell in the column of sources."""
        cell = self._cells.get(row.source, {}).get((row.number, SOURCE))
        return cell is not None and cell.value is None

    def rows(self) -> Iterator[Row]:
        for source in self.table.sources:
            yield from self.rows_of(source)

    def to_ask(self, source: str, edition: str) -> list[ev.Column]:
        """The columns that this edition of a document has yet to answer. A column with no question is the person's."""

        def is_answered(cell: ev.Cell | None) -> bool:
            return cell is not None and (cell.by_person or (cell.edition == edition and not cell.is_to_retry))

        numbers = [row.number for row in self.rows_of(source)] if self.all_rows_of(source) else [1]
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
    cells = [f"Of {plural(counts.total(), 'cell')}: {parts}."] if parts else []
    return " ".join([rows, *cells, *left_out(grid)])


def left_out(grid: Grid) -> list[str]:
    """Sentences that name the documents that gave no row, and those with a row that the person has deleted."""
    rows = {source: grid.all_rows_of(source) for source in grid.table.sources}
    notes = []
    if silent := [source for source, own in rows.items() if not own]:
        notes.append(f"{plural(len(silent), 'document')} gave no row: {listed(silent, 5)}.")
    if deleted := [row.source for own in rows.values() for row in own if grid.is_deleted(row)]:
        notes.append(f"Left out, as deleted by hand: {plural(len(deleted), 'row')}, of {listed(deleted, 5)}.")
    return notes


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
