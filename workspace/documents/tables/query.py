"""Read-only SQL over tables, on DuckDB, with no access to any file or the network. It runs in a worker."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import duckdb

from teamroom.workspace.documents.tables import database, naming, printing, provenance
from teamroom.workspace.documents.tables.database import Made
from teamroom.workspace.documents.tables.results import Input, Result
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import listed, one_line, shorten

SECONDS = 20
MOST_ROWS = 200
MOST_SAVED = 1_000_000
"""Cells in a result that is wanted whole."""
LONGEST_CELL = 500
NO_SUCH_TABLE = (duckdb.ParserException, duckdb.CatalogException, duckdb.PermissionException)
"""What a file's name in place of a table's can raise."""
SETTINGS: dict[str, Any] = {
    "memory_limit": "600MB",
    "temp_directory": "",
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}


def run(
    data: bytes,
    name: str,
    sql: str,
    sheet: str | None,
    joined: Sequence[Input] = (),
    keeps_all: bool = False,
    files: dict[str, str] | None = None,
) -> Result:
    """The result of a query. Any error in it shows the columns, their types and a few rows.

    `files` has the name of each table's file, by which the SQL may call it too.
    """
    with duckdb.connect(config=SETTINGS) as db:
        tables = database.fill(db, [Input("data", name, data, sheet), *joined], sql)
        about = "\n".join(filter(None, [*(each.about for each in tables.values()), database.CELLS]))
        timer = threading.Timer(SECONDS, db.interrupt)
        timer.start()
        try:
            try:
                return _select(db, sql, tables, about, keeps_all)
            except NO_SUCH_TABLE:  # only now, as the SQL may have a WITH or a column of that name
                with suppress(duckdb.TransactionException):
                    db.rollback()
                return _select(db, naming.with_table_names(sql, files or {}), tables, about, keeps_all)
        except Problem as problem:
            raise Problem(f"{problem}\n\n{about}") from None
        except duckdb.Error as error:
            raise Problem(f"{_explained(error)}\n\n{about}") from None
        finally:
            timer.cancel()


def describe(data: bytes, name: str) -> str:
    """The columns, their types and a few rows."""
    with duckdb.connect(config=SETTINGS) as db:
        return database.fill(db, [Input("data", name, data, None)], "SELECT")["data"].about


def _select(db: duckdb.DuckDBPyConnection, sql: str, tables: dict[str, Made], about: str, keeps_all: bool) -> Result:
    sql = _one_query(db, sql)
    db.execute("BEGIN TRANSACTION READ ONLY")
    found = db.execute(sql)
    header = [each[0] for each in found.description]
    values = _all_rows(found, len(header)) if keeps_all else found.fetchmany(MOST_ROWS + 1)
    whole = [list(map(printing.cell, row)) for row in values[: MOST_ROWS + 1]]
    rows = [header, *([shorten(cell, LONGEST_CELL) for cell in row] for row in whole[:MOST_ROWS])]
    read, constants = provenance.tables_read(db, sql, list(tables)), provenance.constants(db, sql)
    cells = {cell for row in rows[1:] for cell in row if cell}
    if not read:
        raise Problem("The query does not read the table, which is called data.")
    query = provenance.account(db, sql, rows, read, constants)
    if cells and all(cell in constants or cell.lstrip("-") in query.typed for cell in cells):
        raise Problem("The query does not read the table: all that it gives was written in the SQL.")
    notes = _notes([tables[name] for name in read])
    if typed := sorted(cell for cell in cells if cell.lstrip("-") in query.typed and cell not in query.held):
        notes.append(f"Written in the query, and not read from the table: {listed(typed, 10)}.")
    cuts = []
    if len(whole) > MOST_ROWS:
        cuts.append(f"Only the first {MOST_ROWS} rows are shown.")
    if rows[1:] != whole[:MOST_ROWS]:
        cuts.append(f"Cells are cut short at {LONGEST_CELL} characters.")
    titles = {tables[name].input.name: tables[name].title for name in read}
    kept = list(map(list, values)) if keeps_all else None
    return Result(rows, [*notes, *cuts], about, query, titles, kept, tuple(cuts))


def _all_rows(found: duckdb.DuckDBPyConnection, width: int) -> list[tuple[Any, ...]]:
    rows = found.fetchmany(MOST_SAVED // width + 1)
    if len(rows) * width > MOST_SAVED:
        raise Problem(f"The result has over {MOST_SAVED:,} cells, which is too many to save. Save it in parts.")
    return rows


def _one_query(db: duckdb.DuckDBPyConnection, sql: str) -> str:
    """The SQL on one line and without comments, if it is a single query."""
    statements = db.extract_statements(sql)
    kinds = [each.type.name for each in statements]
    if kinds == ["SELECT"]:
        return provenance.on_one_line(sql)
    if kinds == ["MULTI"] and _is_subquery(db, provenance.on_one_line(sql)):  # a PIVOT first looks for its columns
        return provenance.on_one_line(sql)
    raise Problem("Give one SELECT statement. A query cannot change anything.")


def _is_subquery(db: duckdb.DuckDBPyConnection, sql: str) -> bool:
    try:
        return bool(db.extract_statements(f"FROM ({sql})"))
    except duckdb.ParserException:
        return False


def _notes(read: list[Made]) -> list[str]:
    """The tables' notes, each after its table's name if there are several."""
    is_join = len({each.input.name for each in read}) > 1
    return [f"In {each.input.label(each.title)}: {note}" if is_join else note for each in read for note in each.notes]


def _explained(error: duckdb.Error) -> str:
    if isinstance(error, duckdb.InterruptException):
        return f"The query took over {SECONDS} s, and was stopped. Make it simpler."
    if isinstance(error, duckdb.PermissionException):
        return "A query can read no file or address. To join another file, give it in tables."
    return one_line(str(error).partition("\n\nLINE")[0], 400)
