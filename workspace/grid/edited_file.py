"""Reading a grid's file back, after any program may have saved it in its own way."""

import io
import math
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from typing import Any, NamedTuple

from teamroom.workspace.documents.tables import cells, delimited
from teamroom.workspace.errors import Problem
from teamroom.workspace.grid import saving, values
from teamroom.workspace.grid.columns import SOURCE
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal.events import CellValue, Column
from teamroom.workspace.text.wording import listed, one_line

Record = dict[str, CellValue]
"""One row's values, by column."""
_DAY_ZERO = date(1899, 12, 30)
"""A spreadsheet counts its dates in days from this."""
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")


class Edited(NamedTuple):
    names: list[str]
    """Its columns besides the source, spelt as the grid spells them."""
    records: dict[str, list[Record]]
    """Each source's rows."""
    extras: list[str]
    """What else it has, which saving the grid over it would lose."""
    has_formulas: bool


class _Sheet(NamedTuple):
    rows: list[list[str]]
    marks: str = "."
    """The decimal marks that it may have, the likeliest first."""
    others: tuple[str, ...] = ()
    """The names of the sheets that the person has added."""
    has_formulas: bool = False


class _Typed(NamedTuple):
    """A cell's text, beside the values that the grid has for its column and source."""

    text: str
    column: Column
    known: list[CellValue]


def read(content: bytes, grid: Grid) -> Edited:
    """Raises a Problem if the file is no longer such a table."""
    name = grid.file_name
    sheet = _table_sheet(content, name) if saving.is_workbook(name) else _csv(content, name)
    names, texts, strays = _texts(sheet.rows, grid)
    columns = {each: Column(each, "") for each in names} | {each.name: each for each in grid.columns}
    typed = list(_beside_the_grid(texts, grid))
    mark, date_order = _decimal_mark(typed, sheet.marks), _date_order(typed)
    records = {
        source: [{key: _value(text, columns[key], mark, date_order) for key, text in row.items()} for row in rows]
        for source, rows in texts.items()
    }
    extras = [f"the sheet {one_line(each, 40)}" for each in sheet.others]
    if sheet.has_formulas:
        extras.append("formulas")
    for source in _totals(records, grid):
        del records[source]
        extras.append(f"the row of totals “{one_line(source, 40)}”")
    if strays:
        extras.append(f"text outside the table ({listed([f'“{one_line(each, 40)}”' for each in strays], 3)})")
    return Edited(names, records, extras, sheet.has_formulas)


def _texts(rows: list[list[str]], grid: Grid) -> tuple[list[str], dict[str, list[dict[str, str]]], list[str]]:
    """The columns' names, the text of each source's rows, and any text that is in no row or column."""
    spelt = {_composed(each).casefold(): each for each in (SOURCE, *(column.name for column in grid.columns))}
    sources = {_composed(each): each for each in grid.table.sources}
    rows = [[_composed(_unguarded(text)) for text in row] for row in rows]
    top = next((at for at, row in enumerate(rows) if SOURCE in map(str.casefold, row)), None)
    if top is None:
        raise Problem(f"{grid.file_name} has no column called {SOURCE}.")
    header = [spelt.get(" ".join(title.split()).casefold(), title) for title in rows[top]]
    if twice := [title for title, count in Counter(map(str.casefold, header)).items() if title and count > 1]:
        raise Problem(f"{grid.file_name} has two columns called {twice[0]}.")
    found: dict[str, list[dict[str, str]]] = {}
    strays = [text for row in rows[:top] for text in row]
    for row in (each for each in rows[top + 1 :] if each != rows[top]):
        texts = dict(zip(header, row, strict=True))
        source = texts.pop(SOURCE)
        strays += [text for title, text in zip(header, row, strict=True) if not (source and title)]
        if source:
            found.setdefault(sources.get(source, source), []).append({key: text for key, text in texts.items() if key})
    return [title for title in header if title and title != SOURCE], found, list(filter(None, strays))


def _beside_the_grid(texts: dict[str, list[dict[str, str]]], grid: Grid) -> Iterator[_Typed]:
    for source, rows in texts.items():
        filled = [row.values for row in grid.rows_of(source)]
        for at, column in enumerate(grid.columns):
            known = [each[at] for each in filled]
            yield from (_Typed(text, column, known) for row in rows if (text := row.get(column.name)))


def _decimal_mark(typed: list[_Typed], marks: str) -> str:
    """The mark with which most numbers are as they were. A number such as 5,8 can have only one, and counts for it."""
    numbers = [each for each in typed if each.column.type == "number"]

    def votes(mark: str) -> int:
        plain = sum(bool(re.search(rf"\d[{mark}]\d\d?(?![\d.,])", each.text)) for each in numbers)
        return plain + sum(_value(each.text, each.column, mark, None) in each.known for each in numbers)

    return max(marks, key=votes)


def _date_order(typed: list[_Typed]) -> int | None:
    """0 if the file has the day first, 1 if the month, and None if nothing tells."""
    dates, votes = [each for each in typed if each.column.type == "date"], Counter[int]()
    is_rewritten = not any(re.fullmatch(r"\d{4}-\d\d-\d\d", each.text) for each in dates)
    for each in dates:
        if digits := values.DAY_OR_MONTH_FIRST.match(each.text):
            votes.update(order for order in (0, 1) if int(digits[order + 1]) > 12)
        if is_rewritten and len(readings := values.dates(each.text)) > 1:
            votes.update(order for order in (0, 1) if readings[order] in each.known)
    return None if votes[0] == votes[1] else int(votes[1] > votes[0])


def _value(text: str, column: Column, mark: str, date_order: int | None) -> CellValue:
    """Words that do not fit the column's type are kept as they are, and so is a date that could be two."""
    if not text:
        return None
    plain = text if column.type == "text" else unicodedata.normalize("NFKC", text)
    if column.type == "date" and re.fullmatch(r"\d{5}", plain):  # its cell has lost its format
        return (_DAY_ZERO + timedelta(days=int(plain))).isoformat()
    if column.type == "date" and len(readings := values.dates(plain)) > 1:
        return text if date_order is None else readings[date_order]
    if not (found := values.read(column, plain, mark)):
        return text
    is_a_remark = any(map(str.isalpha, found.unit)) and not cells.number(plain, mark)  # "see note 2", or "#DIV/0!"
    return text if is_a_remark else found.value


def _totals(records: dict[str, list[Record]], grid: Grid) -> list[str]:
    """The added rows that only add up the others."""
    known, rows = set(grid.table.sources), [row for source in grid.table.sources for row in records.get(source, [])]

    def numbers(row: Record) -> dict[str, float]:
        return {name: value for name, value in row.items() if isinstance(value, int | float)}

    def is_a_total(row: Record) -> bool:
        parts = {name: [own[name] for each in rows if name in (own := numbers(each))] for name in numbers(row)}
        return any(len(each) > 1 and math.isclose(sum(each), numbers(row)[name]) for name, each in parts.items())

    return [source for source, added in records.items() if source not in known and is_a_total(added[0])]


def _csv(content: bytes, name: str) -> _Sheet:
    found = delimited.read(content, name)
    return _Sheet(found.rows, ",." if found.delimiter == ";" else ".,")


def sheets(content: bytes, name: str) -> dict[str, list[list[Any]]]:
    """The values in each sheet of a workbook."""
    import python_calamine as calamine

    try:
        book = calamine.load_workbook(io.BytesIO(content))
        return {title: book.get_sheet_by_name(title).to_python() for title in book.sheet_names}
    except calamine.CalamineError as error:
        raise Problem(f"{name} cannot be read as a workbook: {error}.") from None


def _table_sheet(content: bytes, name: str) -> _Sheet:
    """The workbook's sheet that is called Table, or else its first."""
    if not zipfile.is_zipfile(io.BytesIO(content)) or not (found := sheets(content, name)):
        raise Problem(f"{name} cannot be read as a workbook.")
    title = saving.TABLE if saving.TABLE in found else next(iter(found))
    with zipfile.ZipFile(io.BytesIO(content)) as parts:
        has_formulas = any(_FORMULA.search(parts.read(each)) for each in parts.namelist() if "worksheets/" in each)
    others = tuple(each for each in found if each not in (title, saving.EVIDENCE, saving.ABOUT))
    return _Sheet([[_text(each) for each in row] for row in found[title]], others=others, has_formulas=has_formulas)


def _text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()[:10]
    return values.written(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _composed(text: str) -> str:
    """An accent may be saved as part of its letter or after it."""
    return unicodedata.normalize("NFC", text)


def _unguarded(text: str) -> str:
    """The text without the apostrophe that kept it from being a formula."""
    text = text.strip()
    return text[1:] if text.startswith("'") and text[1:].startswith(saving.FORMULA_STARTS) else text
