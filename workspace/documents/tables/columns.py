"""A table's columns as numbers, dates or text, without its total rows. Charts and queries both start from this."""

import math
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Literal

from teamroom.workspace import documents
from teamroom.workspace.documents import workers
from teamroom.workspace.documents.document import Table
from teamroom.workspace.documents.tables import cells, grid
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import listed, one_line, plural

SAMPLE = 1000
_CODE = re.compile(r"0\d+|\+?\d{16,}")
_TOTAL = re.compile(
    r"(?i)(?:grand |sub-? ?|sous-|zwischen)?"
    r"(?:totals?|totale|totaal|sum|summe|gesamt|insgesamt|итого|合计|总计|合計|합계)\b"
)
"""How tables label a total. The label alone is believed only in the last row; elsewhere the figures must add up."""


@dataclass
class Column:
    name: str
    kind: Literal["text", "number", "date"]
    cells: list[str]
    """As they are shown."""
    numbers: list[float | None] = field(default_factory=list)
    dates: list[datetime | None] = field(default_factory=list)
    unit: str = ""
    notes: list[str] = field(default_factory=list)
    """What had to be assumed."""

    @property
    def left_over(self) -> list[str]:
        """The cells that are not of the column's kind."""
        values = self.numbers or self.dates
        return [cell for cell, value in zip(self.cells, values, strict=False) if value is None and cell]


def tables_of(data: bytes, name: str) -> tuple[list[Table], list[str]]:
    """A file's tables, and what was not read of it. A file of plain text is tried as CSV."""
    kind = documents.kind_of(data, name)
    if kind in documents.DELIMITED or kind not in documents.READERS:
        return [each.table for each in workers.run("tables.delimited.tables_in", data, name)], []
    document = documents.parse(data, name)
    if not document.tables:
        raise Problem(f"{name} has no table. {' '.join(document.notices)}".strip())
    return document.tables, document.notices


class Columns:
    """A table's columns, each typed when it is first asked for."""

    def __init__(self, table: Table) -> None:
        self.header, self._rows, self._exact = table.rows[0], table.rows[1:], table.exact[1:]
        self.notes = list(table.notes)
        self._leave_out(self._remarks(), "units or notes")
        self._leave_out(self._totals(), "totals")

    def __len__(self) -> int:
        return len(self._rows)

    def texts(self, at: int) -> list[str]:
        return [row[at] for row in self._rows]

    def place(self, name: str) -> int | None:
        """The index of a column, ignoring case, spacing and a unit in brackets."""
        for noise in (r"\s+", r"[\s_*-]+|\(.*\)|\[.*\]"):
            keys = [re.sub(noise, "", unicodedata.normalize("NFKC", key).casefold()) for key in (name, *self.header)]
            if keys[0] in keys[1:]:
                return keys.index(keys[0], 1) - 1
        return None

    def typed(self, at: int) -> Column:
        """A column as numbers or dates if most of its cells are that, and else as text."""
        texts = self.texts(at)
        sample = [cell for cell in texts[:: len(texts) // SAMPLE + 1] if cell]
        if cells.dates(sample[:50]) and (readings := cells.dates(list(filter(None, dict.fromkeys(texts))))):
            if len(readings) == 1:
                return Column(self.header[at], "date", texts, dates=list(map(readings[0].get, texts)))
            note = f"{sample[0]} could have its day or its month first, so the column is text. strptime can read it."
            return Column(self.header[at], "text", texts, notes=[note])
        found = [each for cell in sample if (each := cells.number(cell, ".") or cells.number(cell, ","))]
        words = {each.unit for each in found if re.search(r"[^\W\d]{3}", each.unit)}
        digits = sum(bool(re.search(r"\d", cell)) for cell in sample)
        if len(found) < max(digits * 0.6, len(sample) * 0.3, 1) or len(words) > 2 or any(map(_CODE.fullmatch, sample)):
            return Column(self.header[at], "text", texts)
        return self.numbers(at)

    def numbers(self, at: int) -> Column:
        """A column as numbers, with None for each cell that is none."""
        column = Column(self.header[at], "number", texts := self.texts(at))
        exact = [row[at] for row in self._exact] or [""] * len(texts)
        unsure = [
            cell for cell, number in zip(texts, exact, strict=True) if not number and ("." in cell or "," in cell)
        ]
        if not (mark := cells.decimal_mark(unsure) or self._mark):
            mark, note = cells.guess_mark(texts) if unsure else (".", "")
            column.notes += filter(None, [note])
        units = Counter[str]()
        read = cells.reader(texts, mark)
        for cell, number in zip(texts, exact, strict=True):
            value, unit = read(cell) or (None, "")
            column.numbers.append(float(number) if number else value)
            units[unit] += value is not None
        bare = units.pop("", 0)
        units = Counter({unit: count for unit, count in units.items() if unit.strip("*†‡")})  # those are footnotes
        if bare > units["%"] > 0:  # a currency is often written only once, but never a percentage
            units["none"] = 1
        if len(units) > 1:
            column.notes.append(f"Its units differ ({listed(list(units), 4)}), and were not converted.")
        column.unit = next(iter(units)) if len(units) == 1 else ""
        return column

    @cached_property
    def _mark(self) -> str | None:
        """The decimal mark that the table's other columns show."""
        return cells.decimal_mark(cell for row in self._rows[: grid.SAMPLE] for cell in row if cell[:1].isdigit())

    def _leave_out(self, unwanted: set[int], kind: str) -> None:
        if unwanted:
            texts = (", ".join(filter(None, self._rows[at])) for at in sorted(unwanted))
            self.notes.append(f"Left out as {kind}: {listed([f'“{one_line(text, 80)}”' for text in texts], 3)}.")
            self._rows, self._exact = (
                [row for at, row in enumerate(rows) if at not in unwanted] for rows in (self._rows, self._exact)
            )

    def _remarks(self) -> set[int]:
        """In a table of figures: a row of units under the header, and the lines of text at its foot."""
        rows, found = self._rows, set[int]()
        if len(rows) < 3 or not all(map(grid.is_data, rows[1:3])):
            return found
        if not re.search(r"\d", "".join(rows[0])) and not re.match(r"\w", rows[0][0]):
            found.add(0)
        for at in reversed(range(len(rows))):
            if any(rows[at][1:]) or len(rows[at][0].split()) < 3 or len(self.header) < 2:
                break
            found.add(at)
        return found

    def _totals(self) -> set[int]:
        """The rows that only add up others."""
        rows = self._rows
        labels = set(filter(_TOTAL.search, {cell for row in rows for cell in row[:2] if cell > "@"}))
        labelled = [at for at, row in enumerate(rows) if not labels.isdisjoint(row[:2])] if labels else []
        last = max((at for at in range(max(len(rows) - 5, 0), len(rows)) if grid.is_data(rows[at])), default=0)
        is_blank = last > 1 and not rows[last][0] and all(row[0] for row in rows[:last])
        is_odd = is_blank or 2 < last < SAMPLE
        if len(labelled) > SAMPLE or not (labelled or is_odd):
            return set()
        figures = [
            at for at in range(len(self.header)) if any(grid.is_figure(rows[each][at]) for each in {*labelled, last})
        ]
        columns, found, start = [self.numbers(at).numbers for at in figures], set[int](), 0
        for at in sorted({*labelled, last}):
            sums = [_adds_up(values, at, (start, 0), found) for values in columns]
            if at == 0 and labelled[:1] == [0]:  # above what it adds up
                is_total = len(rows) > 2 and any(
                    _adds_up(values[::-1], len(rows) - 1, (0,), found) for values in columns
                )
            elif at in labelled:
                is_bare = any(_TOTAL.fullmatch(cell.rstrip(":")) for cell in rows[at][:2])
                is_total = any(sums) or (at == last > 1 and is_bare and len(labelled) == 1)
            else:  # with no label, a sum could be chance unless it is large, or there are several
                is_total = (
                    is_odd
                    and bool(sums)
                    and all(sums)
                    and (is_blank or len(sums) > 1 or abs(columns[0][at] or 0) > 100)
                )
            if is_total:
                found.add(at)
                start = at + 1
        return found


def _adds_up(values: list[float | None], at: int, starts: tuple[int, ...], totals: set[int]) -> bool:
    """Whether a value is the sum of those above it, from one of these rows on."""
    total = values[at]
    for start in starts:
        parts = [value for row, value in enumerate(values[start:at], start) if value and row not in totals]
        if total and parts and math.isclose(math.fsum(parts), total, abs_tol=0.011):
            return True
    return False


def describe_left_over(column: Column) -> str:
    odd = column.left_over
    examples = listed([one_line(cell, 20) for cell in dict.fromkeys(odd[:SAMPLE])], 3)
    return f"{plural(len(odd), 'cell')} with no {column.kind} ({examples})" if odd else ""
