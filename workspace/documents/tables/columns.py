"""A table's columns as numbers, dates or text, without its total rows. Charts and queries both start from this."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from itertools import compress
from operator import itemgetter
from typing import Literal

from teamroom.workspace import documents
from teamroom.workspace.documents import workers
from teamroom.workspace.documents.document import Table
from teamroom.workspace.documents.tables import cells, groups, shapes
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import listed, one_line, plural

SAMPLE = 1000
MOST_LABELS = 100_000
"""A column with more different texts than this is not one to group by."""
_CODE = re.compile(r"(?m)^(?:0\d+|\W?000\D+|\+\d{10,}|\d{39,})$")


@dataclass
class Column:
    name: str
    kind: Literal["text", "number", "date"]
    cells: list[str]
    """As they are shown."""
    numbers: list[Decimal | None] = field(default_factory=list)
    dates: list[datetime | None] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Its unit, and what had to be assumed."""
    loses_something: bool = False
    """Whether the cells tell more than their values, as a time's zone does."""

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
    document = documents.workbook(data, name) if kind in documents.SHEETS else documents.parse(data, name)
    if not document.tables:
        raise Problem(f"{name} has no table. {' '.join(document.notices)}".strip())
    return document.tables, document.notices


class Columns:
    """A table's columns, each typed from its own cells when it is first asked for."""

    def __init__(self, table: Table) -> None:
        self.header, self.notes = list(table.rows[0]), list(table.notes)
        self._table, self._rows, self._exact = table, table.rows[1:], table.exact[1:]
        self._sections, self._remarks = table.sections, table.remarks or [""] * len(self.header)
        self._read, self._texts = dict[int, Column](), dict[int, list[str]]()
        if not table.row_numbers:
            self._leave_out_remarks()
        if len(self._rows) > 1:
            self._leave_out_totals()
        if any(self._sections):
            self.header.append(groups.SECTION)

    def __len__(self) -> int:
        return len(self._rows)

    def first(self, count: int) -> "Columns":
        """The same columns, cut to their first rows."""
        cut = copy(self)
        cut._rows, cut._exact, cut._sections = self._rows[:count], self._exact[:count], self._sections[:count]
        cut._read, cut._texts = {}, {}
        return cut

    def texts(self, at: int) -> list[str]:
        if at not in self._texts:
            self._texts[at] = list(map(itemgetter(at), self._rows)) if at < len(self._remarks) else self._sections
        return self._texts[at]

    def place(self, name: str) -> int | None:
        """The index of a column, ignoring case, spacing and a unit in brackets."""
        for noise in (r"\s+", r"[\s_*-]+|\(.*\)|\[.*\]"):
            keys = [re.sub(noise, "", unicodedata.normalize("NFKC", key).casefold()) for key in (name, *self.header)]
            if keys[0] in keys[1:]:
                return keys.index(keys[0], 1) - 1
        return None

    def typed(self, at: int) -> Column:
        """A column as numbers or dates if most of its cells are that, and else as text."""
        name, texts = self.header[at], self.texts(at)
        if at >= len(self._remarks):
            return Column(name, "text", texts)
        sample = _sample(texts)
        if cells.dates(sample[:50]) and (readings := cells.dates(list(filter(None, dict.fromkeys(texts))))):
            column = _dated(name, texts, readings)
            column.notes[:0] = filter(None, [self._remarks[at]])
            return column
        as_text = Column(name, "text", texts, notes=list(filter(None, [self._remarks[at]])))
        if not _are_numbers(sample):
            as_text.notes += _spellings(texts)
            return as_text
        if _CODE.search(text := "\n".join(texts)):
            return as_text
        if not (look_alike := _versions(text)) or any(row[at] for row in self._exact):
            return self.numbers(at)
        if look_alike[0] + "0" == look_alike[1] or re.search(r"(?i)\b(?:ver|release|section|clause|chapter)", name):
            as_text.notes.append(f"It is text, as {' and '.join(look_alike)} look like versions or section numbers.")
            return as_text
        column = self.numbers(at)
        column.notes.append(f"{look_alike[1]} was read as a number, though beside {look_alike[0]} it may be a version.")
        column.loses_something = True
        return column

    def numbers(self, at: int) -> Column:
        """A column as numbers, with None for each cell that is none."""
        if at in self._read:
            return self._read[at]
        column = Column(self.header[at], "number", texts := self.texts(at))
        exact = [row[at] for row in self._exact] if at < len(self._remarks) else []
        counts = Counter(texts)
        unsure = {cell: 0 for cell, number in zip(texts, exact, strict=True) if not number} if exact else counts
        mark, note = cells.decimal_mark(list(unsure), self._table.delimiter)
        rises, signs = cells.triangles(list(unsure))
        read, values, beside = cells.reader(texts, mark), dict[str, Decimal](), Counter[str]()
        for cell, count in counts.items():
            if found := read(re.sub(f"[{rises}]", "", cell) if rises else cell):
                values[cell] = found[0]
                beside[found[1]] += count
        column.numbers = list(map(values.get, texts))
        for place, number in enumerate(exact):
            if number:
                column.numbers[place] = Decimal(number)
        units = _units(beside)
        column.notes = list(filter(None, [*self._remarks[at : at + 1], units, note, signs]))
        self._read[at] = column
        return column

    def _amounts(self, at: int) -> list[float]:
        """A column's values, with 0 for a cell that has none."""
        if len(self._rows) > SAMPLE:
            with suppress(ValueError):  # which is several times quicker
                return list(map(float, map(itemgetter(at), self._exact or self._rows)))
        return [float(each or 0) for each in self.numbers(at).numbers]

    def _leave_out(self, unwanted: set[int]) -> None:
        wanted = [at not in unwanted for at in range(len(self._rows))]
        self._rows, self._exact = list(compress(self._rows, wanted)), list(compress(self._exact, wanted))
        self._sections, self._read, self._texts = list(compress(self._sections, wanted)), {}, {}

    def _leave_out_remarks(self) -> None:
        """In a document's table of figures: a row of units under the header, and the lines of text at its foot."""
        rows, values = self._rows, shapes.value_columns(self._rows)
        found = set(groups.footnotes(rows, list(range(len(rows))), values))
        if values and (units := [rows[0][at] for at in values if rows[0][at]]) and all(map(shapes.is_unit, units)):
            found.add(0)
        if found:
            self.notes.append(f"Left out as units or notes: {shapes.quote_all([rows[at] for at in sorted(found)])}.")
            self._leave_out(found)

    def _has_tables_abreast(self, values: list[int], samples: list[list[str]]) -> bool:
        """Whether a second column of labels is followed by the same headings again."""
        for at in range(values[0] + 1, values[-1]):
            if at not in values and any(map(shapes.is_word, samples[at])):
                before = {self.header[each] for each in values if each < at} - {""}
                if any(self.header[each] in before for each in values if each > at):
                    return True
        return False

    def _leave_out_totals(self) -> None:
        from teamroom.workspace.documents.tables import totals  # which brings numpy

        samples = [list(filter(None, each)) for each in zip(*self._rows[:: len(self._rows) // SAMPLE + 1], strict=True)]
        values = [at for at, sample in enumerate(samples) if _are_amounts(sample)]
        labels = [self.texts(at) for at, sample in enumerate(samples) if at not in values and sample]
        if not values:
            return
        in_words = [self.texts(at) for at in values if any(self._rows[end][at][:1].isalpha() for end in (0, -1))]
        found = totals.find(self._table, labels, in_words, [self._amounts(at) for at in values])
        if self._has_tables_abreast(values, samples):  # a total of one shares its row with a figure of the other
            found = found._replace(sure=[], adding_up=sorted([*found.sure, *found.adding_up]), parents={})
        self.notes += totals.sentences(found, self._rows, self._table.row_numbers)
        if found.parents:
            names = {at: _own_label(self._rows[at], values[0]) for at in found.sure}
            self.notes.append(f"The column {groups.SECTION} names the totals that each row stands under.")
            self._sections = [
                groups.SEPARATOR.join(filter(None, [section, *map(names.get, found.parents.get(at, []))]))
                for at, section in enumerate(self._sections or [""] * len(self._rows))
            ]
        if found.sure:
            self._leave_out(set(found.sure))


def _own_label(row: list[str], first_value: int) -> str:
    """A row's last label before its values, since those further left are its groups'."""
    return next(filter(shapes.is_word, [*reversed(row[:first_value]), *row[first_value:]]), row[0])


def _sample(texts: list[str]) -> list[str]:
    return [cell for cell in texts[:: len(texts) // SAMPLE + 1] if cell] or list(filter(None, texts))[:SAMPLE]


def _are_numbers(sample: list[str]) -> bool:
    found = [each for cell in sample if (each := cells.number(cell, ".") or cells.number(cell, ","))]
    words = {each.unit for each in found if re.search(r"[^\W\d]{3}", each.unit)}
    digits = sum(bool(re.search(r"\d", cell)) for cell in sample)
    others = sum(map(shapes.is_word, sample))
    return len(found) >= max(digits * 0.6, (len(found) + others) * 0.3, 1) and len(words) < 3


def _are_amounts(sample: list[str]) -> bool:
    """Whether cells are numbers other than years, which are labels."""
    are_years = all(re.fullmatch(r"(?:19|20)\d\d|\D*", cell) for cell in sample)
    return not are_years and _are_numbers(sample)


def _spellings(texts: list[str]) -> list[str]:
    """A sentence on labels that differ only in case, width, a last full stop or how an accent is stored."""
    labels, alike = dict.fromkeys(texts), dict[str, list[str]]()
    for label in labels if len(labels) <= MOST_LABELS else ():
        if key := unicodedata.normalize("NFKC", label).casefold().rstrip(". "):
            alike.setdefault(key, []).append(f"“{one_line(label, 30)}”")
    found = [" and ".join(each[:3]) for each in alike.values() if len(each) > 1]
    return [f"Some labels are written in several ways, and count as different: {listed(found, 3)}."] if found else []


def _versions(text: str) -> tuple[str, str] | None:
    """Two lines such as 3.9 and 3.10, among lines that are all like them. Amounts are seldom written both ways."""
    tens = dict.fromkeys(re.findall(r"(?m)^\d{1,2}\.[123]0$", text[:100_000]))
    if not tens or re.search(r"[^\d.\n]|\.0\d|\.[5-9]\d|\.\d{3}", text):
        return None
    lines = set(text.split("\n"))
    pairs = [(short, ten) for ten in tens for minor in range(1, 10) if (short := f"{ten[:-2]}{minor}") in lines]
    return min(pairs, key=lambda pair: pair[0] + "0" != pair[1], default=None)


def _dated(name: str, texts: list[str], readings: list[dict[str, datetime]]) -> Column:
    dates, first = readings[0], next(iter(readings[0]))
    if len(readings) > 1:
        note = f"{first} could have its day or its month first, so the column is text. strptime can read it."
        return Column(name, "text", texts, notes=[note])
    zoned = sum(each.tzinfo is not None for each in dates.values())
    if not zoned:
        return Column(name, "date", texts, dates=list(map(dates.get, texts)))
    if zoned < len(dates):
        return Column(name, "text", texts, notes=["Only some of its times have a zone, so the column is text."])
    in_utc = {cell: each.astimezone(UTC).replace(tzinfo=None) for cell, each in dates.items()}
    column = Column(name, "date", texts, dates=list(map(in_utc.get, texts)))
    if any(each.utcoffset() for each in dates.values()):
        column.notes, column.loses_something = ["Its times were converted to UTC."], True
    return column


def _units(counts: Counter[str]) -> str:
    """A sentence on what stands beside a column's numbers, given how often each thing does."""
    bare = counts.pop("", 0)
    units = [unit for unit in counts if unit.strip("*†‡")]  # those are footnotes
    if bare and len(units) == 1 and unicodedata.category(units[0][-1]) == "Sc":  # a currency is often given once
        return f"Some of its figures are in {units[0]}, and the others show no unit."
    if bare and units:
        units.append("none")
    if len(units) > 1:
        return f"Its units differ ({listed(units, 4)}), and were not converted."
    return f"Its figures are written with “{units[0]}”." if units else ""


def describe_left_over(column: Column) -> str:
    odd = column.left_over
    examples = listed([one_line(cell, 20) for cell in dict.fromkeys(odd[:SAMPLE])], 3)
    return f"{plural(len(odd), 'cell')} with no {column.kind} ({examples})" if odd else ""
