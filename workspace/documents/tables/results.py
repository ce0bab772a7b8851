"""A query's result, and its text as a source."""

import csv
import io
from typing import NamedTuple

from teamroom.workspace.documents.document import Rows, Table


class Result(NamedTuple):
    rows: Rows
    """The header first."""
    notes: list[str]
    """What was left out of the table, or had to be assumed."""
    about: str
    """The table's columns, their types and a few rows."""

    @property
    def is_empty(self) -> bool:
        return not any(map(any, self.rows[1:]))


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
