"""Tables that are filled from documents."""

import functools
import hashlib
from typing import Literal

from msgspec import Struct

from teamroom.workspace.journal.events.base import Event, Names, encode

CellValue = str | int | float | None


class Column(Struct, frozen=True):
    """A question that is put to every document. One with no question is the person's own, and is never filled."""

    name: str
    question: str
    type: Literal["text", "number", "date", "yes/no", "choice"] = "text"
    choices: Names = ()


class TableOrder(Struct, kw_only=True, frozen=True):
    """A table that is to be filled from documents."""

    file_name: str
    columns: tuple[Column, ...] = ()
    """With none, those that the table has."""
    rows: str = ""
    """What a row is, where one document gives several."""
    sources: Names = ()
    """The names of the documents or their folders. With none, all of the person's."""
    adds_documents: bool = True
    """If not, it keeps to those that the table has."""
    again: tuple[tuple[str, str], ...] = ()
    """The source and column of cells that are to be asked again."""
    hint: str = ""
    """What the model is told as it is asked those again."""
    asks_nothing: bool = False
    """Whether only its rows are to follow their documents, which needs no model."""


class Table(Event, kw_only=True, tag="table"):
    """The shape of a table that is filled from documents. The latest for a file counts, whatever its run."""

    file_name: str
    columns: list[Column]
    sources: list[str]
    rows: str = ""
    """What a row is, where one document gives several."""
    allowance: int = 0
    """The model calls that are approved for it, beyond the run's default limit."""
    saved: str = ""
    """The hash of its file as that was last saved."""
    is_complete: bool = False
    """Whether it has been saved since its filling began."""

    def key_of(self, column: Column) -> str:
        """What tells whether a cell answers the question that its column now asks."""
        return _key(column, self.rows)


class Cell(Event, kw_only=True, tag="cell"):
    """One document's answer to one column's question. The latest for a cell counts, whatever its run."""

    file_name: str
    source: str
    column: str
    value: CellValue = None
    quote: str = ""
    location: str = ""
    verdict: Literal["supported", "unsupported", "unchecked"] = "unchecked"
    reason: str = ""
    row: int = 1
    rows: int = 1
    """How many rows the document gave. With 0, the cell only records that it was asked."""
    printed: str = ""
    """The value as the document has it."""
    unit: str = ""
    date_as_read: str = ""
    """The date that the model took it for, if it chose one with the whole document before it."""
    passage: str = ""
    """The document's words around the quotation."""
    reading: str = ""
    """How the document was read, if not whole."""
    origin: str = ""
    edition: str = ""
    asked: str = ""
    """The key of the column as it was asked."""
    is_unreadable: bool = False
    is_to_retry: bool = False
    """Whether the next filling is to ask for it again."""
    awaits_judge: bool = False
    by_person: bool = False
    doubt: str = ""
    """What comparing it with the rest of its column has left open. While it is set, the cell is not `supported`."""


@functools.lru_cache(maxsize=1024)
def _key(column: Column, rows: str) -> str:
    return hashlib.sha256(encode([column.question, column.type, column.choices, rows])).hexdigest()[:10]
