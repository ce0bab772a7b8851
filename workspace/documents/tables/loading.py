"""Loading a table's typed columns into DuckDB."""

import csv
import tempfile
from collections.abc import Sequence
from datetime import time
from decimal import MAX_PREC, Decimal, localcontext
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import duckdb

from teamroom.workspace.documents.document import Table
from teamroom.workspace.documents.tables import columns
from teamroom.workspace.documents.tables.columns import Column, Columns
from teamroom.workspace.text.wording import listed, one_line, plural

EXAMPLES = 3
LARGE = 20_000
"""Rows, beyond which only the columns that a query names are loaded."""
MOST_PLACES = 9
FLOAT_DIGITS = 17
DECIMAL_DIGITS = 38
AS_TEXT = " as text"
Field = tuple[str, Sequence[object]]
"""A column's SQL type and its values."""
Notes = list[tuple[str, str]]
"""Each note, after the column that it is about or an empty string."""


class Loaded(NamedTuple):
    about: str
    """The table's name, its columns, their types and a few rows."""
    notes: Notes
    """What was left out, assumed or doubted."""


def load(db: duckdb.DuckDBPyConnection, table: Table, name: str, sql: str | None = None) -> Loaded:
    """Create the table `name`, in a database that may still read files.

    Of a large table, only the columns that `sql` names are loaded. With no `sql`, all are.
    """
    source = Columns(table)
    notes = [("", each) for each in source.notes]
    if not any(table.rows[0]):
        notes.append(("", "The first row has figures, so it was not taken for a header."))
    keys = _keys(source)
    named = list(keys)
    if sql is not None and len(source) > LARGE:
        named = [at for at, key in keys.items() if key.replace('"', '""').casefold() in sql.casefold()] or named[:1]
    head = source.first(columns.SAMPLE)
    fields = _fields({key: (source if at in named else head).typed(at) for at, key in keys.items()}, notes)
    unloaded = {key + end for at, key in keys.items() if at not in named for end in ("", AS_TEXT)}
    insert(db, name, {key: each for key, each in fields.items() if key not in unloaded})
    heading = ", ".join(f"{quoted(key)} {kind}" for key, (kind, _) in fields.items())
    rows = zip(*(values[:EXAMPLES] for _, values in fields.values()), strict=True)
    lines = [f"The table {name} has {plural(len(source), 'row')}, and the columns {heading}. It begins:"]
    lines += [" | ".join("" if cell is None else one_line(str(cell), 60) for cell in row) for row in rows]
    return Loaded("\n".join(lines), notes)


def _keys(source: Columns) -> dict[int, str]:
    """A unique name for each column that is not empty, by its index."""
    keys: dict[int, str] = {}
    for at, name in enumerate(source.header):
        key = name or f"column {at + 1}"
        while key.casefold() in map(str.casefold, keys.values()):
            key += f" {at + 1}"
        keys |= {at: key} if name or any(source.texts(at)) else {}
    return keys


def _fields(typed: dict[str, Column], notes: Notes) -> dict[str, Field]:
    """The columns in SQL, and after them a copy as text of each that has odd cells. It adds to `notes`."""
    fields = {key: _field(column) for key, column in typed.items()}
    beside = dict(pairwise(typed))
    for key, column in typed.items():
        remarks, odd = list(column.notes), columns.describe_left_over(column)
        if key in beside and (marks := _marks(column, typed[beside[key]])):
            remarks.append(f"Some of its figures have a mark beside them, in {quoted(beside[key])}: {marks}.")
        if odd or column.loses_something:
            fields.setdefault(key + AS_TEXT, ("VARCHAR", column.cells))
            copy = quoted(key + AS_TEXT)
            remarks.append(f"It is NULL for {odd}; {copy} has them." if odd else f"{copy} has them as written.")
        notes += [(key, f"{quoted(key)}: {' '.join(remarks)}")] if remarks else []
    return fields


def _marks(column: Column, right: Column) -> str:
    """The texts in the column to the right of some figures, if it has no heading of its own."""
    if column.kind != "number" or right.kind != "text" or not column.name or right.name not in ("", column.name):
        return ""
    marks = dict.fromkeys(mark for cell, mark in zip(column.cells, right.cells, strict=False) if cell and mark)
    return listed([f"“{one_line(mark, 20)}”" for mark in marks], 5)


def _field(column: Column) -> Field:
    if column.kind == "number":
        return _number_field(column.numbers)
    if column.kind == "date":
        moments = set(filter(None, column.dates))
        has_times = any(each.time() != time() for each in moments)
        texts: dict[object, str] = {each: str(each if has_times else each.date()) for each in moments}
        return "TIMESTAMP" if has_times else "DATE", list(map(texts.get, column.dates))
    return "VARCHAR", column.cells


def _number_field(numbers: list[Decimal | None]) -> Field:
    """Whole numbers and decimals are exact. What has as many places as a quotient has was a float to begin with."""
    given = list(filter(None, numbers))
    with localcontext(prec=MAX_PREC):
        places = max(-int(sum(given, Decimal()).as_tuple().exponent), 0)  # a sum has the places of its finest part
    whole = max(max(given, default=Decimal()).adjusted(), min(given, default=Decimal()).adjusted(), 0) + 1
    is_float = places > MOST_PLACES and all(len(each.as_tuple().digits) <= FLOAT_DIGITS for each in given)
    if is_float or whole + places > DECIMAL_DIGITS:
        return "DOUBLE", numbers
    if places and any(each != each.to_integral_value() for each in given):
        return f"DECIMAL({DECIMAL_DIGITS},{places})", numbers
    return "BIGINT" if whole < 19 else "HUGEINT", [None if each is None else int(each) for each in numbers]


def insert(db: duckdb.DuckDBPyConnection, name: str, fields: dict[str, Field]) -> None:
    """Load the values through a file, which is a hundred times quicker than INSERT."""
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "data.csv")).open("w", encoding="utf-8", errors="replace", newline="") as file:
            csv.writer(file).writerows(zip(*(values for _, values in fields.values()), strict=True))
        db.execute(
            f"CREATE TABLE {quoted(name)} AS FROM read_csv(?, columns = ?, header = false, auto_detect = false, "
            """delim = ',', quote = '"', escape = '"')""",
            [str(path), {key: kind for key, (kind, _) in fields.items()}],
        )


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
