"""The numbers and dates in a column's cells, however they are written."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from itertools import islice
from typing import NamedTuple

from teamroom.workspace.text import numbers

_NUMBER = re.compile(
    r"(?P<before>[^\d.,#/]{0,6}?)(?P<digits>(?:\d[\d.,' ]*\d|\d|[.,]\d+)(?:[eE][-+]?\d{1,2})?)(?P<after>[^\d]{0,12})"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_UNSURE = re.compile(r"(?<![\d.,])[1-9]\d{0,2}[.,]\d{3}(?![\d.,])")
_SCALED = re.compile(r"(?i)\s*(?:(?:k|m|bn?|t|mio|mrd|thousand|\w*illion\w*)\b|[万亿만억])")
_FILE_ENDING = re.compile(r"\.[^\W\d]")
_CURRENCY = re.compile(r"\b(?:[A-Z]{3}|US|R|kr|Fr)\b")
_IN_DOLLARS = re.compile(r"(?<!R)[$£¥￥₹] ?\(?-?[1-9]\d{0,2},\d{3}(?![\d.,])")
"""An amount in a currency whose sign comes first and whose commas part thousands. Brazil's R$ is no such."""
UP, DOWN = "△▲∆", "▽▼"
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
_TIMES: tuple[str, ...] = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_TIMES += tuple(f"{time}{space}%z" for time in _TIMES[1:3] for space in ("", " "))


class Number(NamedTuple):
    value: Decimal
    unit: str
    """What stood beside the digits, but for a sign: a currency, a percent sign or a word."""


def number(cell: str, mark: str) -> Number | None:
    """The number in a cell. `mark` is the decimal mark, unless the cell can be read only with the other."""
    if not (found := _NUMBER.fullmatch(_plain(cell))):
        return None
    before, digits, after = found.groups()
    if after and (_SCALED.match(after) or _FILE_ENDING.match(after)):
        return None
    if before and _LETTER.search(_CURRENCY.sub("", before)):
        return None
    if numbers.parse(digits, mark := _own_mark(digits) or mark) is None:
        return None
    value = Decimal(re.sub(rf"[^\deE+{mark}-]", "", digits).replace(mark, "."))
    is_negative = any(sign in before for sign in f"-({UP}{DOWN}") or bool(re.fullmatch(r"\s*-\W*|\W*-", after))
    return Number(value.copy_negate() if is_negative else value, (before + after).strip(f"+-() {UP}{DOWN}"))


def triangles(cells: list[str]) -> tuple[str, str]:
    """The triangles that mark a rise in a column, and a sentence on how its triangles were read.

    In Japanese accounts △ and ▲ are minus signs. Beside ▼, or on every figure as in a dashboard, ▲ is a rise.
    """
    text = "".join(cells)
    ups, downs = ("".join(sign for sign in signs if sign in text) for signs in (UP, DOWN))
    if downs:
        return ups, f"{downs} was read as a fall, and so as a minus sign."
    if ups == "▲" and all(ups in cell for cell in cells if re.search("[1-9]", cell)):
        return ups, "▲ was read as a rise, though in Japanese accounts it is a minus sign."
    return "", f"{ups} was read as a minus sign, as in Japanese accounts." if ups else ""


def reader(cells: list[str], mark: str) -> Callable[[str], tuple[Decimal, str] | None]:
    """A function like `number`, which is several times quicker on cells that are written as the first number is."""
    first, found = next(
        ((cell, each) for cell in cells[:100] if (each := number(cell, mark)) and each.value > 0), ("", None)
    )
    before, after = (re.escape(re.split(r"\d", text)[0][::way]) for text, way in ((first, 1), (first[::-1], -1)))
    group, unit = "," if mark == "." else ".", found.unit if found else ""
    digits = rf"-?(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}][0-9]{{3}})+)(?:[{mark}][0-9]+)?"
    usual = re.compile(rf"{before}({digits}){after}" if not {".", ","} & set(before) else "(?!)").fullmatch

    def read(cell: str) -> tuple[Decimal, str] | None:
        if alike := usual(cell):
            return Decimal(alike[1].replace(group, "").replace(mark, ".")), unit
        return number(cell, mark)

    return read


def decimal_mark(cells: list[str], delimiter: str) -> tuple[str, str]:
    """A column's decimal mark, and a sentence on it if it had to be assumed.

    Its own cells decide. Where they do not, a file with semicolons has decimal commas, and any other has points.
    """
    text = "\n".join(cells)
    unsure = _UNSURE.search(text)
    if "," not in text and not unsure:
        return ".", ""
    shown = {mark for mark in ".," if mark in text and _shows(text, mark)}
    mark = next(iter(shown)) if len(shown) == 1 else "," if delimiter == ";" else "."
    if len(shown) > 1:
        example = f", and {unsure[0]} was taken as {numbers.parse(unsure[0], mark):g}" if unsure else ""
        return mark, f"It has both decimal points and decimal commas{example}."
    if shown or not unsure:
        is_odd = mark == delimiter == ","
        return mark, "Its commas were read as decimal marks, though commas also part the cells." if is_odd else ""
    if mark == "." and _IN_DOLLARS.search(text):
        return mark, ""
    has_short_integers = re.search(r"(?m)^[^\d\n]*\d{1,3}[^\d\n]*$", text)
    if delimiter == "," and "," not in text and not has_short_integers:
        return mark, ""
    return mark, f"{unsure[0]} could be read two ways, and was taken as {numbers.parse(unsure[0], mark):g}."


def _shows(text: str, mark: str) -> bool:
    """Whether a line of the text is a number that can be read only with this decimal mark."""
    other = "," if mark == "." else "."
    not_three_places = rf"[{mark}](?!\d{{3}}(?!\d))\d+(?![\d.,])"
    after_no_group = rf"(?:\d{{4}}|(?<!\d)0|[{other}' ]\d{{3}})[{mark}]\d"
    hints = rf"{not_three_places}|{after_no_group}|[{other}]\d+[{other}]"
    for hint in islice(re.finditer(hints, text), 100):
        cell = text[text.rfind("\n", 0, hint.start()) + 1 : hint.end() + 40].partition("\n")[0]
        if (found := _NUMBER.fullmatch(_plain(cell))) and _own_mark(found["digits"]) == mark and number(cell, mark):
            return True
    return False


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
            return [{cell: datetime.fromisoformat(re.sub(" ?(?:UTC|GMT)$", "Z", cell)) for cell in dated}]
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
