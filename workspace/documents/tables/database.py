"""The tables that a query can read: `data`, `cells`, and any that are joined to them."""

import gc
import re
from contextlib import suppress
from itertools import count, islice, product
from string import ascii_uppercase
from typing import NamedTuple

import duckdb

from teamroom.workspace.documents.document import Rows, Table
from teamroom.workspace.documents.tables import columns, loading, raw
from teamroom.workspace.documents.tables.loading import Notes
from teamroom.workspace.documents.tables.results import Input
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.text.wording import listed

MOST_COLUMNS = 500
CELLS = 'The table cells is the first file as it stands: "row" (its number), and each column as text, named A, B, C…'
_EVERY_COLUMN = re.compile(
    r"(?i)^(?!\s*select)|(?:select|distinct|[,.])\s*\*|\bcolumns\s*\(|#|\(\s*(?:from|data)\b|pivot|\bnatural\b"
)


class Made(NamedTuple):
    """A table in the database."""

    input: Input
    title: str
    """What its file calls it, or ""."""
    notes: list[str]
    """Those that bear on the query."""
    about: str


def fill(db: duckdb.DuckDBPyConnection, inputs: list[Input], sql: str) -> dict[str, Made]:
    """Make the tables and lock the database. Return them by name. `cells` is made only if the SQL has that word."""
    gc.disable()  # a million rows would be walked again and again
    try:
        made = _first(db, inputs[0], sql)
        made |= {each.name: _load(db, each, *_read(each), sql) for each in inputs[1:]}
    finally:
        gc.enable()
    db.execute("SET TimeZone = 'UTC'; SET explain_output = 'all'")
    db.execute("SET enable_external_access = false; SET lock_configuration = true")
    return made


def _first(db: duckdb.DuckDBPyConnection, first: Input, sql: str) -> dict[str, Made]:
    """`data` and `cells`. The second can be had even where the first cannot."""
    wants_cells, made = bool(re.search(r"(?i)\bcells\b", sql)), dict[str, Made]()
    table, notices, failure = None, list[str](), ""
    try:
        table, others, notices = _read(first)
        made["data"] = _load(db, first, table, others, notices, sql)
    except Problem as problem:
        failure = str(problem)
    if not (wants_cells or failure):
        return made
    title, rows = _as_it_stands(first, table)
    if not any(map(any, rows)):
        raise Problem(failure or f"{first.file_name} is empty.")
    if not wants_cells:
        raise Problem(f"{failure}\n\n{CELLS} Query that.")
    names = ("".join(letters) for size in count(1) for letters in product(ascii_uppercase, repeat=size))
    texts = zip(islice((each for each in names if each != "ROW"), len(rows[0])), zip(*rows, strict=True), strict=True)
    fields: dict[str, loading.Field] = {"row": ("BIGINT", range(1, len(rows) + 1))}
    loading.insert(db, "cells", fields | {name: ("VARCHAR", cells) for name, cells in texts})
    return made | {"cells": Made(first, title, notices, failure and f"There is no table data. {failure}")}


def _as_it_stands(first: Input, table: Table | None) -> tuple[str, Rows]:
    """The name and cells of the sheet that a table is on, or that was asked for. A document's table is its own."""
    sheets = list[raw.RawSheet]()
    with suppress(Problem):
        sheets = raw.sheets_of(first.content, first.file_name)
    wanted = (table.sheet if table else first.sheet or "").strip().casefold()
    for each in sheets:
        is_wanted = not (wanted and each.name) or each.name.casefold() in (wanted, f"{wanted} (hidden)")
        if is_wanted and any(map(any, each.rows)):
            return each
    return (table.name, table.rows) if table else ("", [])


def _read(given: Input) -> tuple[Table, list[str], list[str]]:
    """The chosen table, the names of the others if none was named, and what was not read of the file."""
    tables, notices = columns.tables_of(given.content, given.file_name)
    table = _choose(tables, given.file_name, given.sheet)
    return table, [each.name for each in tables if each is not table and given.sheet != table.name], notices


def _load(
    db: duckdb.DuckDBPyConnection, given: Input, table: Table, others: list[str], notices: list[str], sql: str
) -> Made:
    if len(table.rows[0]) > MOST_COLUMNS:
        raise Problem(f"{given.file_name} has over {MOST_COLUMNS} columns.")
    uses_all = bool(_EVERY_COLUMN.search(sql))
    loaded = loading.load(db, table, given.name, None if uses_all else sql)
    notes: Notes = [("", each) for each in notices]
    if others:
        notes.append(("", f"This is the table “{table.name}”. The file also has {listed(others, 10)}."))
    notes += loaded.notes
    used = [note for column, note in notes if uses_all or column.replace('"', '""').casefold() in sql.casefold()]
    return Made(given, table.name, used, "\n".join([loaded.about, *(note for _, note in notes)]))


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
