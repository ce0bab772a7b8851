"""Read-only SQL over one table, on DuckDB, with no access to any file or the network. It runs in a worker."""

import csv
import gc
import re
import tempfile
import threading
from collections.abc import Sequence
from datetime import time
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb

from teamroom.workspace.documents.document import Rows, Table
from teamroom.workspace.documents.tables import cells, columns
from teamroom.workspace.documents.tables.columns import Column, Columns
from teamroom.workspace.documents.tables.results import Result
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.text.wording import listed, one_line, plural

SECONDS = 20
MOST_ROWS = 200
MOST_COLUMNS = 500
LONGEST_CELL = 500
EXAMPLES = 3
LARGE = 20_000
"""Rows, beyond which only the columns that a query names are loaded."""
AS_TEXT = " as text"
_EVERY_COLUMN = re.compile(
    r"(?i)^(?!\s*select)|(?:select|distinct|[,.])\s*\*|\bcolumns\s*\(|#|\(\s*(?:from|data)\b|pivot"
)
Field = tuple[str, Sequence[object]]
"""A column's SQL type and its values."""
Notes = list[tuple[str, str]]
"""Each note, after the column that it is about or an empty string."""
SETTINGS: dict[str, Any] = {
    "memory_limit": "600MB",
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}


def run(data: bytes, name: str, sql: str, sheet: str | None) -> Result:
    """The result of a query. Any error in it shows the columns, their types and a few rows."""
    with duckdb.connect(config=SETTINGS) as db:
        about, notes = _load(db, data, name, sheet, sql)
        try:
            rows = _select(db, sql)
        except Problem as problem:
            raise Problem(f"{problem}\n\n{about}") from None
        except duckdb.Error as error:
            raise Problem(f"{_explained(error)}\n\n{about}") from None
    used = [note for column, note in notes if column.casefold() in sql.casefold() or _EVERY_COLUMN.search(sql)]
    if len(rows) > MOST_ROWS + 1:
        used.append(f"Only the first {MOST_ROWS} rows are shown.")
    return Result(rows[: MOST_ROWS + 1], used, about)


def describe(data: bytes, name: str) -> str:
    """The columns, their types and a few rows."""
    with duckdb.connect(config=SETTINGS) as db:
        return _load(db, data, name, None, "SELECT")[0]


def _select(db: duckdb.DuckDBPyConnection, sql: str) -> Rows:
    statements = db.extract_statements(sql)
    if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
        raise Problem("Give one SELECT statement. A query cannot change anything.")
    timer = threading.Timer(SECONDS, db.interrupt)
    timer.start()
    try:
        result = db.execute(statements[0])
        rows = [
            [each[0] for each in result.description],
            *(list(map(_shown, row)) for row in result.fetchmany(MOST_ROWS + 1)),
        ]
    finally:
        timer.cancel()
    if not re.search(r"(?i)\bdata\b", sql):  # or any figure could be made into a source
        raise Problem("The query does not read the table, which is called data.")
    return rows


def _explained(error: duckdb.Error) -> str:
    if isinstance(error, duckdb.InterruptException):
        return f"The query took over {SECONDS} s, and was stopped. Make it simpler."
    if isinstance(error, duckdb.PermissionException):
        return "A query can read only the table data, and no file or address."
    return one_line(str(error).partition("\n\nLINE")[0], 400)


def _shown(value: object) -> str:
    if isinstance(value, float | Decimal):
        return cells.written(float(f"{value:.13g}"))  # which drops the noise of a sum of floats
    return "" if value is None else one_line(str(value), LONGEST_CELL)


def _load(db: duckdb.DuckDBPyConnection, data: bytes, name: str, sheet: str | None, sql: str) -> tuple[str, Notes]:
    """Make the table `data` and lock the database. Return its description, and notes on it."""
    gc.disable()  # a million rows would be walked again and again
    try:
        table, notes = _table(data, name, sheet)
        source = Columns(table)
        notes += [("", each) for each in source.notes]
        keys = _keys(source)
        is_large = len(source) > LARGE and not _EVERY_COLUMN.search(sql)
        named = [at for at, key in keys.items() if key.replace('"', '""').casefold() in sql.casefold()] or list(keys)[
            :1
        ]
        head = Columns(Table("", table.rows[: columns.SAMPLE], table.exact[: columns.SAMPLE])) if is_large else source
        typed = {key: (source if at in named else head).typed(at) for at, key in keys.items()}
        fields = _fields(typed, notes)
        unloaded = {key + end for at, key in keys.items() if is_large and at not in named for end in ("", AS_TEXT)}
        count, loaded = len(source), {key: each for key, each in fields.items() if key not in unloaded}
        del table, source, head
        _insert(db, loaded)
    finally:
        gc.enable()
    db.execute("SET enable_external_access = false; SET lock_configuration = true")
    heading = ", ".join(f"{_quoted(key)} {kind}" for key, (kind, _) in fields.items())
    rows = zip(*(values[:EXAMPLES] for _, values in fields.values()), strict=True)
    lines = [f"The table data has {plural(count, 'row')}, and the columns {heading}. It begins:"]
    lines += [" | ".join(one_line(_shown(cell), 60) for cell in row) for row in rows]
    return "\n".join([*lines, *(note for _, note in notes)]), notes


def _table(data: bytes, name: str, sheet: str | None) -> tuple[Table, Notes]:
    tables, notes = columns.tables_of(data, name)
    table = _choose(tables, name, sheet)
    if len(table.rows[0]) > MOST_COLUMNS:
        raise Problem(f"{name} has over {MOST_COLUMNS} columns. Save the ones that you need as another file.")
    if others := [each.name for each in tables if each is not table and sheet != table.name]:
        notes.append(f"This is the table “{table.name}”. With sheet, choose another: {listed(others, 10)}.")
    if not any(table.rows[0]):
        notes.append("The first row has figures, so it was not taken for a header.")
    return table, [("", each) for each in notes]


def _keys(source: Columns) -> dict[int, str]:
    """A unique name for each column that is not empty, by its index."""
    keys: dict[int, str] = {}
    for at, name in enumerate(source.header):
        key = name or f"column {at + 1}"
        while key.casefold() in map(str.casefold, keys.values()):
            key += f" {at + 1}"
        keys |= {at: key} if name or any(source.texts(at)) else {}
    return keys


def _choose(tables: list[Table], name: str, sheet: str | None) -> Table:
    if not tables:
        raise Problem(f"{name} is empty.")
    if not sheet or not tables[0].name:
        return next((table for table in tables if len(table.rows) > 1 and len(table.rows[0]) > 1), tables[0])
    for wanted in (sheet, f"{sheet} (hidden)", f"{sheet} 1"):
        for table in tables:
            if table.name.casefold() == wanted.strip().casefold():
                return table
    raise Problem(f"{name} has no sheet or table called {sheet}. {suggest(sheet, [each.name for each in tables])}")


def _fields(typed: dict[str, Column], notes: Notes) -> dict[str, Field]:
    """The columns in SQL, and after them a copy as text of each that has odd cells. It adds to `notes`."""
    fields = {key: _field(column) for key, column in typed.items()}
    for key, column in typed.items():
        remarks = [*[f"It is in {column.unit}."] * bool(column.unit), *column.notes]
        if odd := columns.describe_left_over(column):
            fields.setdefault(key + AS_TEXT, ("VARCHAR", column.cells))
            remarks.append(f"It is NULL for {odd}; {_quoted(key + AS_TEXT)} has them.")
        notes += [(key, f"{_quoted(key)}: {' '.join(remarks)}")] if remarks else []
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


def _insert(db: duckdb.DuckDBPyConnection, fields: dict[str, Field]) -> None:
    """Load the values through a file, which is a hundred times quicker than INSERT."""
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "data.csv")).open("w", encoding="utf-8", errors="replace", newline="") as file:
            csv.writer(file).writerows(zip(*(values for _, values in fields.values()), strict=True))
        db.execute(
            "CREATE TABLE data AS FROM read_csv(?, columns = ?, header = false, auto_detect = false, "
            """delim = ',', quote = '"', escape = '"')""",
            [str(path), {key: kind for key, (kind, _) in fields.items()}],
        )


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
