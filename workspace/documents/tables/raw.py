"""A sheet or a CSV file as it stands, before any table is looked for in it."""

from typing import NamedTuple

from teamroom.workspace import documents
from teamroom.workspace.documents import workers
from teamroom.workspace.documents.document import Rows


class RawSheet(NamedTuple):
    name: str
    """As in `Table.sheet`. It is empty for a CSV file."""
    rows: Rows
    """The cells as they are shown, all rows of one width. `rows[0][0]` is A1, so a row's number is its index plus 1."""


def sheets_of(data: bytes, name: str) -> list[RawSheet]:
    """Each sheet of a workbook, or the one of a CSV or text file. Other kinds of file have none."""
    kind = documents.kind_of(data, name)
    if kind in documents.SHEETS:
        return [RawSheet(*each) for each in workers.run("readers.sheets.raw_rows", data, name).items()]
    if kind in documents.DELIMITED or kind not in documents.READERS:
        return [RawSheet("", workers.run("tables.delimited.read", data, name).rows)]
    return []
