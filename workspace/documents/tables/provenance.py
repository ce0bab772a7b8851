"""What a query takes from its tables, and what was only written in its SQL. DuckDB's parser and planner tell which."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

import duckdb

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.tables import printing
from teamroom.workspace.documents.tables.loading import quoted
from teamroom.workspace.journal.events import Query
from teamroom.workspace.text.numbers import FIGURE

Node = dict[str, Any]
NO_CHANCE = 3
"""Significant digits, from which a figure that is in both the SQL and the result is no coincidence."""
COUNTING = ("0", "1")
"""Constants that queries count with, and that a true count often equals."""
_READS_ROWS = ("COLUMN_REF", "STAR", "POSITIONAL_REFERENCE", "WINDOW", "SUBQUERY")
_NUMBERS = ("BIGINT", "DOUBLE", "DECIMAL")
_BEFORE_A_BOUND = ("<", ">", "<=", ">=", "between", "and", "limit", "date", "timestamp")


def tokens(sql: str) -> list[tuple[str, str]]:
    """The kind and the text of each of the SQL's tokens, without comments."""
    return [(kind, text.strip()) for kind, text in pieces(sql) if kind != "comment"]


def on_one_line(sql: str) -> str:
    """The SQL without its comments, its last semicolon, and any line break that is not within quotes."""
    line = ""
    for kind, piece in pieces(sql):
        token = "" if kind == "comment" else piece.rstrip()
        line = line + token if token == piece else f"{line}{token}".rstrip() + " "
    return line.strip("; ")


def pieces(sql: str) -> list[tuple[str, str]]:
    """Each token with the space after it."""
    raw, found = sql.encode(), duckdb.tokenize(sql)
    ends = [*(start for start, _ in found[1:]), len(raw)]
    return [(kind.name, raw[start:end].decode()) for (start, kind), end in zip(found, ends, strict=False)]


def tables_read(db: duckdb.DuckDBPyConnection, sql: str, names: list[str]) -> list[str]:
    """Those of these tables that the query's plan scans. Neither an unused WITH nor one that hides a table does."""
    plan = json.loads(dict(db.execute(f"EXPLAIN (FORMAT json) {sql}").fetchall())["logical_plan"])
    scanned = {node["Table"].rpartition(".")[2].strip('"') for node in _nodes(plan) if "Table" in node}
    return [name for name in names if name in scanned]


def constants(db: duckdb.DuckDBPyConnection, sql: str) -> set[str]:
    """The values that the query can give without reading them, as a result prints them."""
    tree = _parsed(db, sql)
    if tree["error"]:  # a PIVOT has no tree until its columns are known
        return {text for kind, text in tokens(sql) if kind == "numeric_const" and text not in COUNTING}
    outermost, found = tree["statements"][0]["node"].get("select_list", []), set[str]()
    for expression in filter(_is_constant, _outputs(tree)):
        with suppress(duckdb.BinderException, duckdb.ConversionException):
            value = _value(db, expression)
            if value not in COUNTING or any(expression is each for each in outermost):
                found.add(value)
    return found


def account(db: duckdb.DuckDBPyConnection, sql: str, rows: Rows, read: list[str], fixed: set[str]) -> Query:
    """Where the figures of a query and its result come from. `fixed` has its constants."""
    written = {figure for _, text in tokens(sql) for figure in FIGURE.findall(text)}
    held = _held(db, read, written | set(FIGURE.findall(" ".join(rows[0]))))
    cells = {cell for row in rows[1:] for cell in row}
    typed = {figure for cell in cells & fixed for figure in FIGURE.findall(cell)}
    telling = {float(each) for each in _plain(written - held) if len(each.replace(".", "").strip("0")) >= NO_CHANCE}
    shown = {figure for cell in cells for figure in FIGURE.findall(cell)}
    typed |= {each for each in _plain(shown) if float(each) in telling}
    return Query(sql, held=tuple(sorted(held)), bounds=_bounds(sql), typed=tuple(sorted(typed)))


def _bounds(sql: str) -> tuple[str, ...]:
    """The constants that rows are compared with, and the labels that CASE gives to such ranges."""
    found = []
    for (_, before), (kind, text) in pairwise(each for each in tokens(sql) if each[1] != "-"):
        is_compared = kind in ("numeric_const", "string_const") and before.lower() in _BEFORE_A_BOUND
        is_label = kind == "string_const" and before.lower() in ("then", "else")
        if (is_compared or is_label) and FIGURE.search(text):
            found.append(text.strip("'"))
    return tuple(dict.fromkeys(found))


def _held(db: duckdb.DuckDBPyConnection, tables: list[str], figures: set[str]) -> set[str]:
    """Those of the figures that are in a cell or a column's name."""
    wanted, found = {each: float(each) for each in _plain(figures)}, set[float]()
    for table in map(quoted, tables if wanted else ()):
        for name, kind, *_ in db.execute(f"DESCRIBE {table}").fetchall():
            found |= set(map(float, _plain(set(FIGURE.findall(name)))))
            in_text = rf"unnest(regexp_extract_all({quoted(name)}::VARCHAR, '\d+(?:\.\d+)?'))"
            each = f"abs({quoted(name)})" if kind.startswith(_NUMBERS) else in_text
            sql = f"SELECT DISTINCT n FROM (SELECT {each}::DOUBLE AS n FROM {table}) WHERE n IN ?"
            found |= {row[0] for row in db.execute(sql, [list(wanted.values())]).fetchall()}
    return {text for text, value in wanted.items() if value in found}


def _plain(figures: set[str]) -> set[str]:
    return {each for each in figures if each.replace(".", "", 1).isdecimal()}


def _outputs(tree: Node) -> Iterator[Node]:
    """The expressions whose values may become cells as they are."""
    for node in _nodes(tree):
        yield from node.get("select_list", ())
        yield from (cell for row in node.get("values", ()) for cell in row)
        yield from (node[key] for key in ("then_expr", "else_expr") if key in node)
        if node.get("type") == "OPERATOR_COALESCE":
            yield from node["children"]


def _is_constant(expression: Node) -> bool:
    return not any(
        node.get("class") in _READS_ROWS or node.get("function_name") in ("count", "count_star", "sum")
        for node in _nodes(expression)
    )


def _value(db: duckdb.DuckDBPyConnection, expression: Node) -> str:
    tree = _parsed(db, "SELECT 1")
    tree["statements"][0]["node"]["select_list"] = [expression]
    sql = db.execute("SELECT json_deserialize_sql(?)", [json.dumps(tree)]).fetchall()[0][0]
    return printing.cell((db.execute(sql).fetchone() or [None])[0])


def _parsed(db: duckdb.DuckDBPyConnection, sql: str) -> Node:
    return dict(json.loads(db.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()[0][0]))


def _nodes(tree: object) -> Iterator[Node]:
    if isinstance(tree, dict):
        yield tree
    for child in tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ():
        yield from _nodes(child)
