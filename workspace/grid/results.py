"""A query's whole result as a CSV file or a workbook."""

import math
from datetime import date, datetime
from decimal import Decimal

from teamroom.workspace.documents.tables import printing
from teamroom.workspace.errors import Problem
from teamroom.workspace.grid import saving, workbook
from teamroom.workspace.grid.workbook import Workbook

RESULT = "Result"
"""The sheet that has the rows."""
LONGEST_TEXT = 32_767
"""Characters that a workbook's cell holds."""


def content(name: str, header: list[str], rows: list[list[object]], about: list[tuple[str, str]]) -> bytes:
    """`about` says how the result was made and what it lacks. Only a workbook has room for that."""
    if not saving.is_workbook(name):
        return saving.rows_as_csv([header, *([_in_csv(value) for value in row] for row in rows)])
    book = Workbook()
    sheet = book.sheet(RESULT, header)
    for at in range(len(header)):
        column = [_in_workbook(row[at]) for row in rows]
        for line, (value, number_format) in enumerate(zip(column, workbook.number_formats(column), strict=True), 1):
            sheet.write(line, at, value, number_format=number_format)
    sheet = book.sheet(saving.ABOUT, ["Item", "Meaning"])
    for line, (item, meaning) in enumerate(about, 1):
        sheet.write(line, 0, item)
        sheet.write(line, 1, meaning)
    return book.close()


def _in_csv(value: object) -> str | Decimal:
    if isinstance(value, str):
        return value
    if not _is_number(value):
        return printing.cell(value)
    digits = printing.cell(value)
    return Decimal(digits.rstrip("0") if "." in digits else digits)


def _in_workbook(value: object) -> workbook.Value:
    """What a spreadsheet cannot hold exactly is text: a long id, a time with a zone, or a date before 1900."""
    if isinstance(value, date) and value.year >= 1900 and not (isinstance(value, datetime) and value.tzinfo):
        return value
    found = _in_csv(value)
    if isinstance(found, Decimal):
        if found != found.to_integral_value():
            return float(found)
        is_exact = isinstance(value, float) or len(found.as_tuple().digits) <= printing.EXACT
        return int(found) if is_exact else str(found)
    if len(found) > LONGEST_TEXT:
        raise Problem(f"A workbook's cell holds at most {LONGEST_TEXT:,} characters. Save the result as .csv.")
    return found


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal) and not isinstance(value, bool) and math.isfinite(value)
