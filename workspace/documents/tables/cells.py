"""The numbers and dates in a column's cells, however they are written."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from teamroom.workspace.text import numbers

_NUMBER = re.compile(
    r"(?P<before>[^\d.,#/]{0,6}?)(?P<digits>(?:\d[\d.,' ]*\d|\d|[.,]\d+)(?:[eE][-+]?\d{1,2})?)(?P<after>[^\d]{0,12})"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SCALED = re.compile(r"(?i)\s*(?:(?:k|m|bn?|t|mio|mrd|thousand|\w*illion\w*)\b|[万亿만억])")
_CURRENCY = re.compile(r"\b(?:[A-Z]{3}|US|R|kr|Fr)\b")
_LETTER = re.compile(r"[^\W\d]")
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]")
_DAYS: tuple[str, ...] = (
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d.%m.%y",
    "%d %B %Y",
    "%d %b %Y",
    "%B %d, %Y",
    "%b %d, %Y",
)
_DAYS += ("%d-%b-%Y", "%d-%b-%y", "%Y年%m月%d日")
_DAYS += tuple(
    f"{one}{mark}{other}{mark}{year}"
    for mark in "/-"
    for year in ("%Y", "%y")
    for one, other in (("%d", "%m"), ("%m", "%d"))
)
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


class Number(NamedTuple):
    value: float
    unit: str
    """What stood beside the digits, but for a sign: a currency, a percent sign or a word."""


def number(cell: str, mark: str) -> Number | None:
    """The number in a cell. `mark` is the decimal mark, unless the cell can be read only with the other."""
    if not (found := _NUMBER.fullmatch(_plain(cell))):
        return None
    before, digits, after = found.groups()
    if (after and _SCALED.match(after)) or (before and _LETTER.search(_CURRENCY.sub("", before))):
        return None
    if (value := numbers.parse(digits, _own_mark(digits) or mark)) is None:
        return None
    is_negative = "-" in before or "(" in before or after == "-"
    return Number(-value if is_negative else value, (before + after).strip("+-() "))


def reader(cells: list[str], mark: str) -> Callable[[str], tuple[float, str] | None]:
    """A function like `number`, which is several times quicker on cells that are written as the first number is."""
    first, found = next(
        ((cell, each) for cell in cells[:100] if (each := number(cell, mark)) and each.value > 0), ("", None)
    )
    before, after = (re.escape(re.split(r"\d", text)[0][::way]) for text, way in ((first, 1), (first[::-1], -1)))
    group, unit = "," if mark == "." else ".", found.unit if found else ""
    digits = rf"-?(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+)(?:[{mark}][0-9]+)?"
    usual = re.compile(rf"{before}({digits}){after}" if not {".", ","} & set(before) else "(?!)").fullmatch

    def read(cell: str) -> tuple[float, str] | None:
        if alike := usual(cell):
            return float(alike[1].replace(group, "").replace(mark, ".")), unit
        return number(cell, mark)

    return read


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The cells' decimal mark, judged from the first number that can be read only one way."""
    found = filter(None, (_NUMBER.fullmatch(_plain(cell)) for cell in cells))
    return next(filter(None, (_own_mark(each["digits"]) for each in found)), None)


def guess_mark(cells: list[str]) -> tuple[str, str]:
    """The likelier decimal mark of cells that do not tell, and a sentence on it if it matters."""
    if not (unsure := next((found[0] for cell in cells if (found := _GROUPED.search(cell))), None)):
        return ".", ""
    mark = "," if "." in unsure and any(re.fullmatch(r"\D*\d{1,3}\D*", cell) for cell in cells) else "."
    return mark, f"{unsure} could be read two ways, and was taken as {numbers.parse(unsure, mark):g}."


def written(value: float) -> str:
    """A number as text that cannot be misread as thousands: 1.234 becomes 1.2340."""
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return text + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text


def dates(cells: list[str]) -> list[dict[str, datetime]]:
    """Each different way to read these cells as dates: none, one, or two if day and month could be swapped.

    A few cells may be no date, and are then missing from the readings.
    """
    dated = [cell for cell in cells if re.search(r"\d", cell)]
    if not dated or len(dated) < len(cells) * 0.6 or not re.search(r"\d\D+\d", dated[0]):
        return []
    with suppress(ValueError):
        if all(cell[4:5] == cell[7:8] == "-" for cell in dated):
            return [{cell: datetime.fromisoformat(cell) for cell in dated}]
    found: list[dict[str, datetime]] = []
    for day in _DAYS:
        with suppress(ValueError):
            if (reading := {cell: _date(cell, day) for cell in dated}) not in found:
                found.append(reading)
    return found


def _date(cell: str, day: str) -> datetime:
    for time in _TIMES[1:] if ":" in cell else _TIMES[:1]:
        with suppress(ValueError):
            return datetime.strptime(cell, day + time)
    raise ValueError(cell)


def _plain(cell: str) -> str:
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", _SUPERSCRIPTS.sub("^0", cell))  # 10⁶ is then no number, and never 106
        cell = cell.replace("−", "-").replace("–", "-").replace("’", "'")
    return cell.strip("=\"' ")


def _own_mark(digits: str) -> str | None:
    marks = [char for char in digits if char in numbers.MARKS]
    if len(marks) > 1 and marks[-1] == marks[-2]:
        return ("." if marks[0] == "," else ",") if digits[-4:-3] == marks[-1] else None
    return marks[-1] if marks and not _GROUPED.fullmatch(digits) else None
