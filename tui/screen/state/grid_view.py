"""A grid as the person has arranged it: its rows' order, the chosen cell, and how far it is filled.

Only the documents that have new cells are counted again, so a draw costs the same however long the table is.
"""

import re
import time
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple, Self

from rich.cells import cell_len

from teamroom.workspace.grid.grid import Grid, Row, State, state
from teamroom.workspace.journal import events as ev

Look = State | Literal["not yet checked"]
TO_REVIEW: tuple[Look, ...] = ("flagged", "unchecked", "unreadable")
RECENT = 1000
"""How many of the latest documents the time that is left is worked out from."""
REARRANGE_EVERY = 1
"""Seconds. While a table fills, sorted or filtered rows move no more often."""
PADDED_DECIMALS = 4
_CENTS = re.compile(r"[.,]\d\d$")


def look(cell: ev.Cell | None, column: ev.Column) -> Look:
    return "not yet checked" if cell and cell.awaits_judge else state(cell, column)


class Sorting(NamedTuple):
    column: int
    is_descending: bool


@dataclass
class Measure:
    """What a column's values need, to be written alike. It only grows, so the column does not jump about."""

    longest_text: int = 0
    largest: float = 0
    decimals: int = 0

    def add(self, value: ev.CellValue, printed: str = "") -> None:
        if isinstance(value, str):
            self.longest_text = max(self.longest_text, cell_len(value[:200]))
        elif value is not None:
            decimals = max(_decimals(value), 2 if _CENTS.search(printed) else 0)
            self.largest, self.decimals = max(self.largest, abs(value)), max(self.decimals, decimals)

    @property
    def width(self) -> int:
        return max(self.longest_text, len(self.written(-self.largest)))

    def written(self, value: ev.CellValue) -> str:
        """A value as it is shown. No number is rounded, and those that could be years are not grouped."""
        if value is None or isinstance(value, str):
            return value or ""
        decimals = max(_decimals(value), min(self.decimals, PADDED_DECIMALS))
        grouping = "," if self.decimals or self.largest > 9999 else ""
        return format(Decimal(repr(value)), f"{grouping}.{decimals}f")


class GridView:
    """Columns are numbered as they are shown: 0 is the source, and the grid's own follow."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.file_name = grid, grid.file_name
        self.measures = [Measure() for _ in range(len(grid.columns) + 1)]
        self.tally = Counter[Look]()
        self.sorting: Sorting | None = None
        self.is_filtered = False
        """Whether only the rows with a cell to review are listed."""
        self.listed: list[tuple[str, int]] = []
        """The source and number of each row that is listed, in order."""
        self.chosen: int | None = None
        """The place of the chosen row among those."""
        self.column = 1
        self.latest = 0
        """The place of the furthest row that this filling has answered."""
        self._rows: dict[str, list[Row]] = {source: [] for source in grid.table.sources}
        self._unanswered = set(self._rows)
        self._places: dict[tuple[str, int], int] = {}
        self._to_review: set[str] = set()
        self._changed: dict[str, float] = {}
        """When each document first had a cell that is not yet counted, the earliest first."""
        self._answered_at = deque([time.monotonic()], maxlen=RECENT)
        self._arranged_at: float | None = None
        """When the rows were arranged, if they have changed since."""
        for source in self._rows:
            self.measures[0].add(source)
            self._count(source)
        self.arrange()

    @property
    def documents(self) -> int:
        return len(self._rows)

    @property
    def answered(self) -> int:
        """How many documents have been asked every column."""
        return self.documents - len(self._unanswered)

    @property
    def is_under_way(self) -> bool:
        """Whether a document has been answered since the filling began or went on."""
        return len(self._answered_at) > 1

    @property
    def seconds_left(self) -> float | None:
        """None until there is enough to go by: the first replies come all at once."""
        taken = self._answered_at[-1] - self._answered_at[0]
        return taken / (len(self._answered_at) - 1) * len(self._unanswered) if taken >= 2 else None

    @property
    def row_count(self) -> int:
        return self.tally.total() // len(self.grid.columns)

    def row(self, at: int) -> Row:
        source, number = self.listed[at]
        return next(row for row in self._rows[source] if row.number == number)  # a deleted row leaves a gap

    def looks(self, row: Row) -> list[Look]:
        return [look(cell, column) for cell, column in zip(row.cells, self.grid.columns, strict=True)]

    def is_reshaped_by(self, event: ev.Event) -> bool:
        old = self.grid.table
        if not isinstance(event, ev.Table) or event.file_name != self.file_name or event.seq <= old.seq:
            return False
        return (event.columns, event.sources, event.rows) != (old.columns, old.sources, old.rows)

    def apply(self, event: ev.Event) -> None:
        """Take an event that does not reshape the table. It shows after the next `catch_up`."""
        is_new_shape = isinstance(event, ev.Table) and event.seq > self.grid.table.seq
        if isinstance(event, ev.Cell) and event.file_name == self.file_name and event.source in self._rows:
            self.grid.apply(event)
            self._changed.setdefault(event.source, time.monotonic())
        elif is_new_shape or isinstance(event, ev.Held):
            self.grid.apply(event)
            self._answered_at = deque([time.monotonic()], maxlen=RECENT)

    def catch_up(self, *, is_filling: bool) -> None:
        changed, self._changed, now = self._changed, {}, time.monotonic()
        has_other_rows, answered = False, []
        for source in changed:
            numbers, was_unanswered = [row.number for row in self._rows[source]], source in self._unanswered
            self._count(source)
            has_other_rows |= [row.number for row in self._rows[source]] != numbers
            if was_unanswered and source not in self._unanswered:
                answered.append(source)
        if changed and (self.sorting or self.is_filtered):
            self._arranged_at = self._arranged_at or now
        is_due = self._arranged_at is not None and (not is_filling or now >= self._arranged_at + REARRANGE_EVERY)
        if has_other_rows or is_due:
            self.arrange()
        self._answered_at.extend(changed[each] for each in answered if changed[each] >= self._answered_at[0])
        self.latest = max([self.latest, *(self._places.get((source, 1), 0) for source in answered)])

    def take_over(self, old: Self) -> None:
        """Keep the order and the choice from before the table was reshaped. A new column is chosen."""
        names, before = ([None, *(each.name for each in view.grid.columns)] for view in (self, old))
        if old.sorting and before[old.sorting.column] in names:
            self.sorting = old.sorting._replace(column=names.index(before[old.sorting.column]))
        wanted = [*(name for name in names if name not in before), before[old.column]]
        self.column = next((names.index(name) for name in wanted if name in names), min(old.column, len(names) - 1))
        self.is_filtered, self.listed, self.chosen = old.is_filtered, old.listed, old.chosen
        self.arrange()

    def sort(self) -> None:
        """Sort by the chosen column: ascending, the next time descending, and then not at all."""
        ascending, descending = Sorting(self.column, False), Sorting(self.column, True)
        self.sorting = descending if self.sorting == ascending else None if self.sorting == descending else ascending
        self.arrange()

    def arrange(self) -> None:
        """List the rows again. The choice stays on its row, or if that has gone, where it was."""
        rows = [row for rows in self._rows.values() for row in rows]
        if self.is_filtered:
            rows = [
                row
                for row in rows
                if row.source in self._to_review and any(each in TO_REVIEW for each in self.looks(row))
            ]
        if self.sorting:
            rows = _sorted(rows, self.sorting)
        chosen = None if self.chosen is None else self.listed[self.chosen]
        self.listed, self._arranged_at = [(row.source, row.number) for row in rows], None
        self._places = {key: at for at, key in enumerate(self.listed)}
        if chosen and self.chosen is not None:
            self.chosen = self._places.get(chosen, min(self.chosen, len(rows) - 1)) if rows else None

    def choose(self, at: int, column: int) -> None:
        self.chosen = min(max(at, 0), len(self.listed) - 1) if self.listed else None
        self.column = min(max(column, 0), len(self.grid.columns))

    def choose_row(self, key: tuple[str, int]) -> None:
        if key in self._places:
            self.choose(self._places[key], self.column)

    def choose_next_to_review(self, by: int) -> bool:
        """Choose the next or the previous cell to review, going round. False if there is none."""
        if not any(self.tally[each] for each in TO_REVIEW):
            return False
        for at, column in self._onwards(by):
            if column and self._is_a_stop(self.row(at), column - 1):
                self.choose(at, column)
                return True
        return False

    def _is_a_stop(self, row: Row, index: int) -> bool:
        """A document that could not be read is one stop, however many cells it has."""
        own = look(row.cells[index], self.grid.columns[index])
        return self.looks(row).index(own) == index if own == "unreadable" else own in TO_REVIEW

    def _onwards(self, by: int) -> Iterator[tuple[int, int]]:
        width = len(self.measures)
        start, count = (self.chosen * width + self.column if self.chosen is not None else 0), len(self.listed) * width
        return (divmod((start + by * step) % count, width) for step in range(1, count + 1))

    def _count(self, source: str) -> None:
        self.tally.subtract(each for row in self._rows[source] for each in self.looks(row))
        self._rows[source] = rows = self.grid.rows_of(source)
        looks = [each for row in rows for each in self.looks(row)]
        self.tally.update(looks)
        (self._unanswered.add if "not yet asked" in looks else self._unanswered.discard)(source)
        (self._to_review.discard if set(looks).isdisjoint(TO_REVIEW) else self._to_review.add)(source)
        for row in rows:
            for measure, cell in zip(self.measures[1:], row.cells, strict=True):
                if cell:
                    measure.add(cell.value, cell.printed)


def _sorted(rows: list[Row], by: Sorting) -> list[Row]:
    """Empty cells come last either way. The documents are in order already."""
    if not by.column:
        return rows[::-1] if by.is_descending else rows

    def key(pair: tuple[Row, str | float]) -> tuple[float, str]:
        return (float("inf"), pair[1].casefold()) if isinstance(pair[1], str) else (pair[1], "")

    values = [(row, cell.value if (cell := row.cells[by.column - 1]) else None) for row in rows]
    filled = sorted(((row, value) for row, value in values if value is not None), key=key, reverse=by.is_descending)
    return [*(row for row, _ in filled), *(row for row, value in values if value is None)]


def _decimals(number: float) -> int:
    return max(-int(Decimal(repr(number)).as_tuple().exponent), 0)
