"""Read-only SQL over one table, on DuckDB, with no access to any file or the network. It runs in a worker."""

import csv
import gc
import re
import tempfile
import threading
from collections.abc import Iterable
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
        about, notes = _load(db, data, name, sheet)
        try:
            rows = _select(db, sql)
        except Problem as problem:
            raise Problem(f"{problem}\n\n{about}") from None
        except duckdb.Error as error:
            raise Problem(f"{_explained(error)}\n\n{about}") from None
    used = [note for column, note in notes if not column or column.casefold() in sql.casefold()]
    if len(rows) > MOST_ROWS + 1:
        used.append(f"Only the first {MOST_ROWS} rows are shown.")
    return Result(rows[: MOST_ROWS + 1], used, about)


def describe(data: bytes, name: str) -> str:
    """The columns, their types and a few rows."""
    with duckdb.connect(config=SETTINGS) as db:
        return _load(db, data, name, None)[0]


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


def _load(
    db: duckdb.DuckDBPyConnection, data: bytes, name: str, sheet: str | None
) -> tuple[str, list[tuple[str, str]]]:
    """Make the table `data` and lock the database. Return its description, and notes with the column of each."""
    gc.disable()  # a million rows would be walked again and again
    try:
        tables, notices = columns.tables_of(data, name)
        table = _choose(tables, name, sheet)
        if len(table.rows[0]) > MOST_COLUMNS:
            raise Problem(f"{name} has over {MOST_COLUMNS} columns. Save the ones that you need as another file.")
        notes = [("", each) for each in notices]
        if others := [each.name for each in tables if each is not table and not sheet]:
            notes.append(("", f"This is the table “{table.name}”. With sheet, choose another: {listed(others, 10)}."))
        notes += [("", "The first row has figures, so it was not taken for a header.")] * (not any(table.rows[0]))
        source = Columns(table)
        notes += [("", each) for each in source.notes]
        typed = [source.typed(at) for at, key in enumerate(source.header) if key or any(source.texts(at))]
        del tables, table, source
        fields = _fields(typed, notes)
        _insert(db, fields)
    finally:
        gc.enable()
    db.execute("SET enable_external_access = false; SET lock_configuration = true")
    heading = ", ".join(f"{_quoted(key)} {kind}" for key, (kind, _) in fields.items())
    rows = _select(db, f"SELECT * FROM data LIMIT {EXAMPLES}")[1:]
    lines = [f"The table data has {plural(len(typed[0].cells), 'row')}, and the columns {heading}. It begins:"]
    lines += [" | ".join(one_line(cell, 60) for cell in row) for row in rows]
    return "\n".join([*lines, *(note for _, note in notes)]), notes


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


def _fields(typed: list[Column], notes: list[tuple[str, str]]) -> dict[str, tuple[str, Iterable[object]]]:
    """The SQL type and the values of each column, by a name that is unique. It adds to `notes`."""
    fields: dict[str, tuple[str, Iterable[object]]] = {}
    extra: dict[str, tuple[str, Iterable[object]]] = {}
    for at, column in enumerate(typed, 1):
        key = column.name or f"column {at}"
        while key.casefold() in map(str.casefold, fields):
            key += f" {at}"
        fields[key] = _values(column)
        remarks = [*[f"It is in {column.unit}."] * bool(column.unit), *column.notes]
        if odd := columns.describe_left_over(column):
            extra[f"{key} as text"] = "VARCHAR", column.cells
            remarks.append(f"It is NULL for {odd}; {_quoted(f'{key} as text')} has them.")
        notes += [(key, f"{_quoted(key)}: {' '.join(remarks)}")] if remarks else []
    return fields | {key: each for key, each in extra.items() if key not in fields}


def _values(column: Column) -> tuple[str, Iterable[object]]:
    if column.kind == "number":
        if all(each is None or (each.is_integer() and abs(each) < 1e15) for each in column.numbers):
            return "BIGINT", (None if each is None else int(each) for each in column.numbers)
        return "DOUBLE", column.numbers
    if column.kind == "date":
        days = {each: str(each or "") for each in set(column.dates)}
        return "TIMESTAMP" if any(each and each.time() != time() for each in days) else "DATE", map(
            days.get, column.dates
        )
    return "VARCHAR", column.cells


def _insert(db: duckdb.DuckDBPyConnection, fields: dict[str, tuple[str, Iterable[object]]]) -> None:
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
