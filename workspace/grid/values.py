"""A cell's value: reading it from what a model or a person wrote, finding it in a document, and writing it out."""

import math
import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from dateutil import parser

from teamroom.workspace.citations import figures, quotes
from teamroom.workspace.documents.tables import cells
from teamroom.workspace.journal.events import CellValue, Column
from teamroom.workspace.text import counting, numbers
from teamroom.workspace.text.wording import one_line, printable

LONGEST = 4000
"""Characters in a text cell."""
LONGEST_UNIT = 20
DAY_OR_MONTH_FIRST = re.compile(r"(\d\d?)[-./](\d\d?)[-./]\d+")
SCALES = (1e3, 1e6, 1e9, 1e-3, 1e-6, 1e-9)
"""What a printed figure may be counted in, or the column may ask for."""
_AMOUNT = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[ '’]\d{3}(?!\d))+|\d*[.,]?\d+)(?:[.,]\d+)*")
_MINUS = re.compile(r"^\s*[-−△▲]|[-−]\s*$")
_DATE = re.compile(
    r"(?<!\d)(?:\d{1,4}[-./]\d{1,2}[-./]\d{1,4}"
    r"|\d{1,2}(?:st|nd|rd|th)?[-./ ]?(?:of )?[A-Za-z]{3,9}[-.,/ ]{0,2}\d{2,4}"
    r"|(?<![A-Za-z])[A-Za-z]{3,9}\.? \d{1,2}(?:st|nd|rd|th)?,? \d{4})(?!\d)"
)


class Value(NamedTuple):
    value: CellValue
    unit: str = ""
    """A number's currency or unit, as it was written."""


def read(column: Column, given: object, mark: str = ".") -> Value | None:
    """What was given as a value of the column's type, or None if it is no such. `mark` is the usual decimal mark."""
    if isinstance(given, bool):
        given = "yes" if given else "no"
    if isinstance(given, int | float) and column.type == "number":
        return Value(_plain(given)) if math.isfinite(given) else None
    text = printable("; ".join(map(str, given)) if isinstance(given, list) else str(given)).strip()
    match column.type:
        case "number":
            return _number(text, mark)
        case "date":
            return Value(found[0]) if (found := dates(text)) else None
        case "yes/no" | "choice":
            choices = {counting.fold(each): each for each in column.choices or ("yes", "no")}
            return Value(choices[key]) if (key := counting.fold(text)) in choices else None
    return Value(one_line(text, LONGEST))


def dates(text: str) -> list[str]:
    """What a date could mean, in ISO 8601: day first, and then month first if that differs. A part of one stays so."""
    return list(_readings(found[0] if (found := _DATE.search(text)) else text))


@lru_cache(maxsize=256)
def _readings(text: str) -> tuple[str, ...]:
    if re.fullmatch(r"\d{4}", text):
        return (text,)
    readings = []
    for is_day_first in [False] if re.match(r"\d{4}", text) else [True, False]:
        with suppress(ValueError, OverflowError):  # two defaults show which parts the text leaves out
            one, other = (
                parser.parse(text, default=datetime(2000 + n, n, n), dayfirst=is_day_first, ignoretz=True)
                for n in (1, 4)
            )
            if (one.year, one.month) == (other.year, other.month):
                readings.append(one.date().isoformat()[: 10 if one.day == other.day else 7])
    return tuple(dict.fromkeys(readings))


def printed_dates(text: str) -> list[str]:
    """The whole dates in a text, as it writes them."""
    return [each for each in dict.fromkeys(_DATE.findall(text)) if any(len(iso) == 10 for iso in dates(each))]


def places(column: Column, value: CellValue, text: str) -> list[quotes.Span]:
    """Where a text has this value, however it writes it. A choice is a judgement, and has no place of its own."""
    if column.type == "date":
        return [each.span() for each in _DATE.finditer(text) if value in dates(each[0])]
    if column.type == "number" and isinstance(value, int | float):
        amounts = [(each.span(), numbers.readings(each[0])) for each in _AMOUNT.finditer(text)]
        exact = [span for span, readings in amounts if abs(value) in readings]
        scaled = {round(abs(value) / scale, 9) for scale in SCALES}
        return exact or [span for span, readings in amounts if scaled & readings]
    return [span] if column.type == "text" and (span := quotes.find(str(value), text)) else []


def decimal_mark(text: str) -> str:
    """The decimal mark that most of a document's amounts have."""
    return max(".,", key=lambda mark: len(re.findall(rf"\d[{mark}]\d\d?(?![\d.,])", text)))


def written(value: CellValue) -> str:
    """A value as a CSV file holds it."""
    return "" if value is None else value if isinstance(value, str) else format(Decimal(repr(value)), "f")


def decimals(number: float) -> str:
    """The digits after a number's point."""
    return written(number).partition(".")[2].rstrip("0")


def _number(text: str, mark: str) -> Value | None:
    """The one number in a text, with its sign and unit. A word such as "million" is multiplied in."""
    if len(amounts := list(_AMOUNT.finditer(text))) != 1:
        return None
    digits, scale = amounts[0], 1.0
    before, after = text[: digits.start()], text[digits.end() :]
    if after and (figure := next((each for each in figures.stated(text[digits.start() :]) if each.scales), None)):
        scale, after = min(figure.scales), text[digits.start() + len(figure.text) :]  # a billion is the English one
    is_negative = bool(_MINUS.search(before)) or after.strip() == "-" or ("(" in before and ")" in after)
    unit = " ".join(each.strip("-−()△▲ ") for each in (before, after)).strip()
    found = cells.number(f"{'-' if is_negative else ''}{digits[0]}", mark)
    if not found or len(unit) > LONGEST_UNIT:
        return None
    return Value(_plain(float(found.value * Decimal(repr(scale)))), unit)


def _plain(number: float) -> int | float:
    return int(number) if float(number).is_integer() and abs(number) < 2**53 else number
