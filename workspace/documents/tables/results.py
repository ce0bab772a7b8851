"""A query's result, and its text as a source."""

import csv
import io
from collections.abc import Iterable
from typing import NamedTuple

from teamroom.workspace.documents.document import Rows, Table
from teamroom.workspace.journal.events import Query
from teamroom.workspace.text.wording import one_line, printable

LONGEST_NOTE = 1000


class Input(NamedTuple):
    """A file's table that a query is given."""

    name: str
    """What the SQL calls it."""
    file_name: str
    content: bytes
    sheet: str | None

    def label(self, title: str) -> str:
        """The file's name, and the table's title in it if it has one."""
        return f"{self.file_name}, {one_line(title)}" if title else self.file_name


class Result(NamedTuple):
    rows: Rows
    """The header first."""
    notes: list[str]
    """What was left out of the table, or had to be assumed."""
    about: str
    """The table's columns, their types and a few rows."""
    query: Query
    titles: dict[str, str]
    """The title in its file of each input that the query read, by the input's name."""
    whole: list[list[object]] | None = None
    """If they were asked for, all the rows after the header, as DuckDB's own values."""
    cuts: tuple[str, ...] = ()
    """Those of the notes that tell only how `rows` is less than the whole."""

    @property
    def is_empty(self) -> bool:
        return not any(map(any, self.rows[1:]))


def as_notes(notes: Iterable[str]) -> tuple[str, ...]:
    """Each note once, and inert."""
    return tuple(dict.fromkeys(map(inert, notes)))


def inert(text: str) -> str:
    """The text on one line. A file's or a model's words in it cannot pass for a citation, a link or a tag."""
    return one_line(printable(text), LONGEST_NOTE).translate(str.maketrans("[]<>", "()‹›"))


def as_text(rows: Rows) -> str:
    """The rows with " | " between cells."""
    csv.writer(out := io.StringIO(), delimiter="|", lineterminator="\n").writerows(
        [f" {cell} " for cell in row] for row in rows
    )
    return "\n".join(line.strip() for line in out.getvalue().split("\n")).strip()


def as_table(text: str) -> Table:
    """The table that `as_text` wrote."""
    rows = [[cell.strip() for cell in row] for row in csv.reader(text.split("\n"), delimiter="|")] or [[]]
    return Table("", [(row + [""] * len(rows[0]))[: len(rows[0])] for row in rows])
