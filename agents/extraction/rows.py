"""The `row` request: one call gives all of a document's columns. The instructions come first, so that a cache hits."""

from typing import Any, NamedTuple

from teamroom.agents import prompts
from teamroom.agents.models.messages import Request, Schema, Turn, record
from teamroom.agents.run.structured import Fields
from teamroom.agents.tools.passages import with_notes
from teamroom.workspace.grid import columns as column_text
from teamroom.workspace.grid import values
from teamroom.workspace.journal.events import Column
from teamroom.workspace.text.wording import one_line, printable

_TEXT: Schema = {"type": ["string", "null"]}


class Answer(NamedTuple):
    """What a model gave for one cell."""

    value: Any = None
    quote: str = ""
    unit: str = ""
    has_nothing_to_quote: bool = False
    """Whether the model said so, with a null. A small model is not asked for quotations."""
    doubt: str = ""
    """Why the model itself no longer stands by it."""


Row = dict[str, Answer]


class Reply(NamedTuple):
    rows: list[Row]
    illegible: str = ""
    """What the model found too garbled to read, such as the pages of a PDF whose fonts give no real letters."""


def request(columns: list[Column], what_a_row_is: str, text: str, notes: list[str], *, is_small: bool) -> Request:
    """A small model gives bare values, as its quotations are often of other lines, and take as long again to write."""
    rows = (
        f"Give a row for each of these, and none if it has none: {what_a_row_is}" if what_a_row_is else "Give one row."
    )
    listed = "\n".join(f"- {column_text.written(each)}" for each in columns)
    system = prompts.render("row_small" if is_small else "row", rows=rows, columns=listed)
    row = record(**{each.name: _printed(each, text) if is_small else _with_quote(each) for each in columns})
    several: Schema = {"type": "array", "items": row}
    bare = record(rows=several) if what_a_row_is else row
    schema = bare if is_small else record(rows=several, illegible=_TEXT)
    turns = [Turn("user", "\n".join([with_notes(text, ()), *notes]), pinned=True)]
    return Request(system, turns, schema=schema, schema_name="row", temperature=0 if is_small else None)


def read(fields: Fields, columns: list[Column]) -> Reply | None:
    """The rows in a reply, or None if it is not of the form that was asked for."""
    is_bare = any(each.name in fields for each in columns) and not isinstance(fields.get("rows"), list)
    rows = [fields] if is_bare else fields.get("rows")
    if not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        return None
    if any(row and row.keys().isdisjoint(each.name for each in columns) for row in rows):
        return None
    illegible = "" if is_bare else fields.get("illegible")
    answers = [{each.name: _answer(row.get(each.name)) for each in columns} for row in rows]
    return Reply(answers, one_line(printable(illegible), 160) if isinstance(illegible, str) else "")


def _answer(given: object) -> Answer:
    fields = given if isinstance(given, dict) else {"value": given}
    value = fields.get("value")
    is_empty = value in ([], {}) or (isinstance(value, str) and not value.strip())
    quote, unit = (str(fields.get(key) or "").strip() for key in ("quote", "unit"))
    return Answer(None if is_empty else value, quote, unit, has_nothing_to_quote="quote" in fields and not quote)


def _with_quote(column: Column) -> Schema:
    if column.type == "number":
        return record(quote=_TEXT, value={"type": ["number", "null"]}, unit=_TEXT)
    return record(quote=_TEXT, value=_choices(column) or _TEXT)


def _printed(column: Column, text: str) -> Schema:
    """A date is one that the text has, if code finds any. A number may keep its unit and a word for its scale."""
    options: list[Schema] = [{"type": "string", "maxLength": 300}]
    if column.type == "number":
        options = [{"type": "number"}, {"type": "string", "pattern": r'^[^"0-9]{0,5}[0-9][0-9., ]{0,20}[^"0-9]{0,14}$'}]
    elif column.type == "date" and (dates := values.printed_dates(text)):
        options = [{"type": "string", "enum": dates}]
    return _choices(column) or {"anyOf": [*options, {"type": "null"}]}


def _choices(column: Column) -> Schema | None:
    choices = ("yes", "no") if column.type == "yes/no" else column.choices
    return {"anyOf": [{"type": "string", "enum": list(choices)}, {"type": "null"}]} if choices else None
