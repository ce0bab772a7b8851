"""Read-only SQL over one table, on DuckDB, with no access to any file or the network. It runs in a worker."""

import gc
import re
import threading
from decimal import Decimal
from typing import Any

import duckdb

from teamroom.workspace.documents.document import Rows, Table
from teamroom.workspace.documents.tables import cells, columns, loading
from teamroom.workspace.documents.tables.loading import Notes
from teamroom.workspace.documents.tables.results import Result
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.text.wording import listed, one_line

SECONDS = 20
MOST_ROWS = 200
MOST_COLUMNS = 500
LONGEST_CELL = 500
_EVERY_COLUMN = re.compile(
    r"(?i)^(?!\s*select)|(?:select|distinct|[,.])\s*\*|\bcolumns\s*\(|#|\(\s*(?:from|data)\b|pivot"
)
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
        loaded = loading.load(db, table, "data", None if _EVERY_COLUMN.search(sql) else sql)
    finally:
        gc.enable()
    db.execute("SET enable_external_access = false; SET lock_configuration = true")
    notes += loaded.notes
    return "\n".join([loaded.about, *(note for _, note in notes)]), notes


def _table(data: bytes, name: str, sheet: str | None) -> tuple[Table, Notes]:
    tables, notes = columns.tables_of(data, name)
    table = _choose(tables, name, sheet)
    if len(table.rows[0]) > MOST_COLUMNS:
        raise Problem(f"{name} has over {MOST_COLUMNS} columns. Save the ones that you need as another file.")
    if others := [each.name for each in tables if each is not table and sheet != table.name]:
        notes.append(f"This is the table “{table.name}”. With sheet, choose another: {listed(others, 10)}.")
    return table, [("", each) for each in notes]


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
