"""Loading a table's typed columns into DuckDB."""

import csv
import tempfile
from collections.abc import Sequence
from datetime import time
from pathlib import Path
from typing import NamedTuple

import duckdb

from teamroom.workspace.documents.document import Table
from teamroom.workspace.documents.tables import columns
from teamroom.workspace.documents.tables.columns import Column, Columns
from teamroom.workspace.text.wording import one_line, plural

EXAMPLES = 3
LARGE = 20_000
"""Rows, beyond which only the columns that a query names are loaded."""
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
    named, head = list(keys), source
    if sql is not None and len(source) > LARGE:
        named = [at for at, key in keys.items() if key.replace('"', '""').casefold() in sql.casefold()] or named[:1]
        head = Columns(Table("", table.rows[: columns.SAMPLE], table.exact[: columns.SAMPLE]))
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
    for key, column in typed.items():
        remarks = [*[f"It is in {column.unit}."] * bool(column.unit), *column.notes]
        if odd := columns.describe_left_over(column):
            fields.setdefault(key + AS_TEXT, ("VARCHAR", column.cells))
            remarks.append(f"It is NULL for {odd}; {quoted(key + AS_TEXT)} has them.")
        notes += [(key, f"{quoted(key)}: {' '.join(remarks)}")] if remarks else []
    return fields


def _field(column: Column) -> Field:
    if column.kind == "number":
        if all(each is None or (each.is_integer() and abs(each) < 1e15) for each in column.numbers):
            return "BIGINT", [None if each is None else int(each) for each in column.numbers]
        return "DOUBLE", column.numbers
    if column.kind == "date":
        moments = set(filter(None, column.dates))
        has_times = any(each.time() != time() for each in moments)
        texts: dict[object, str] = {each: str(each if has_times else each.date()) for each in moments}
        return "TIMESTAMP" if has_times else "DATE", list(map(texts.get, column.dates))
    return "VARCHAR", column.cells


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
