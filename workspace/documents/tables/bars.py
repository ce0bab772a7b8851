"""Two columns of a table as bars."""

from dataclasses import dataclass
from decimal import Decimal

from teamroom.workspace.documents.document import Table
from teamroom.workspace.documents.tables import grid
from teamroom.workspace.documents.tables.columns import Columns
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal.events import Bar
from teamroom.workspace.text.wording import one_line, plural


@dataclass
class Bars:
    title: str
    data: list[Bar]
    notes: list[str]
    """What was left out, or had to be assumed."""
    axes: tuple[str, str]


def bars(tables: list[Table], name: str, label_column: str, value_column: str) -> Bars:
    columns, label, value = _find(tables, name, label_column, value_column)
    column = columns.numbers(value)
    values = list(zip(columns.texts(label), column.numbers, strict=True))
    data, notes = [(text, number) for text, number in values if number is not None], [*column.notes, *columns.notes]
    if not data:
        first = f", but {one_line(column.cells[0], 40)!r} and the like" if any(column.cells[:1]) else ""
        raise Problem(f"The column {column.name} of {name} has no numbers{first}. Choose another.")
    if lacking := [text for text, number in values if number is None and text]:
        examples = ", ".join(one_line(text, 30) for text in lacking[:5])
        notes.append(f"Left out {plural(len(lacking), 'row')} with no number: {examples}.")
    if len(totals := _totals(data)) < len(data) and all(text for text, _ in data):
        data = totals
        notes.append("Rows with the same label were added up.")
    title = f"{column.name} by {columns.header[label]}".removesuffix(" by ")
    drawn = [Bar(text, int(number) if number == int(number) else float(number)) for text, number in data]
    return Bars(title, drawn, notes, (columns.header[label], column.name))


def kinds(tables: list[Table]) -> tuple[list[str], list[str]]:
    """The headers of the columns that hold words, and of those that hold numbers."""
    found: tuple[list[str], list[str]] = [], []
    for columns in (Columns(Table("", table.rows[: grid.SAMPLE])) for table in tables):
        for at, key in enumerate(columns.header[:60]):
            if key:
                found[columns.typed(at).kind == "number"].append(key)
    return found


def _totals(data: list[tuple[str, Decimal]]) -> list[tuple[str, Decimal]]:
    totals: dict[str, Decimal] = {}
    for text, number in data:
        totals[text] = totals.get(text, 0) + number
    return list(totals.items())


def _find(tables: list[Table], name: str, *wanted: str) -> tuple[Columns, int, int]:
    """The first table that has both columns, and their indexes in it."""
    if not tables:
        raise Problem(f"{name} has no table. Give a CSV file or a spreadsheet.")
    headers = [Columns(Table("", table.rows[:1], sections=table.sections)) for table in tables]
    for table, header in zip(tables, headers, strict=True):
        label, value = map(header.place, wanted)
        if label is not None and value is not None:
            return Columns(table), label, value
    lacking = next((each for each in wanted if all(header.place(each) is None for header in headers)), wanted[1])
    known = [key for table in tables for key in table.rows[0] if key]
    raise Problem(f"{name} has no column {lacking!r} beside the other. {suggest(lacking, known)}")
