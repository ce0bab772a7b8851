"""Two columns of a table as bars."""

import re
import unicodedata
from dataclasses import dataclass

from teamroom.workspace.documents.document import Document
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal.events import Bar
from teamroom.workspace.text import numbers
from teamroom.workspace.text.wording import one_line, plural

_NUMBER = re.compile(
    r"(?P<before>[^\d.,#/]{0,6}?)(?P<digits>(?:\d[\d.,' ]*\d|\d|[.,]\d+)(?:[eE][-+]?\d{1,2})?)(?P<after>[^\d]{0,12})"
)
_GROUPED = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_TOTAL = re.compile(r"(?i)(?:grand )?totals?:?|sum|summe|gesamt|合计|总计|합계")


@dataclass
class Bars:
    title: str
    data: list[Bar]
    notes: list[str]
    """What was left out, or had to be assumed."""


def bars(document: Document, name: str, label_column: str, value_column: str) -> Bars:
    table, (label, value) = _find(document, name, label_column, value_column)
    cells = [_plain(row[value]) for row in table[1:]]
    mark = _decimal_mark(cells) or _decimal_mark(
        [_plain(cell) for row in table[1:200] for cell in row if cell[:1].isdigit()]
    )
    notes = []
    if not mark and (unsure := next((found[0] for cell in cells if (found := _GROUPED.search(cell))), None)):
        mark = "," if "." in unsure and any(re.fullmatch(r"\D*\d{1,3}\D*", cell) for cell in cells) else "."
        notes.append(f"{unsure} could be read two ways, and was taken as {_number(unsure, mark)}.")
    values = [(row[label], _number(cell, mark or ".")) for row, cell in zip(table[1:], cells, strict=True)]
    data = [Bar(text, number) for text, number in values if number is not None]
    if not data:
        first = f", but {one_line(cells[0], 40)!r} and the like" if any(cells[:1]) else ""
        raise Problem(f"The column {table[0][value]} of {name} has no numbers{first}. Choose another.")
    if lacking := [one_line(text, 30) for text, number in values if number is None and text]:
        notes.append(f"Left out {plural(len(lacking), 'row')} with no number: {', '.join(lacking[:5])}.")
    if len(data) > 2 and _TOTAL.fullmatch(data[-1].label):
        notes.append(f"Left out the row {data.pop().label}.")
    if len(totals := _totals(data)) < len(data) and all(bar.label for bar in data):
        data = totals
        notes.append("Rows with the same label were added up.")
    return Bars(f"{table[0][value]} by {table[0][label]}".removesuffix(" by "), data, notes)


def _totals(data: list[Bar]) -> list[Bar]:
    totals: dict[str, float] = {}
    for bar in data:
        totals[bar.label] = totals.get(bar.label, 0) + bar.value
    return [Bar(label, round(total, 10)) for label, total in totals.items()]


def kinds(document: Document) -> tuple[list[str], list[str]]:
    """The headers of the columns that hold words, and of those that hold numbers."""
    found: tuple[list[str], list[str]] = [], []
    for header, *rows in document.tables:
        for at, key in enumerate(header[:60]):
            values = sum(_number(_plain(row[at]), ".") is not None for row in rows[:20])
            if key:
                found[values * 2 > len(rows[:20])].append(key)
    return found


def _find(document: Document, name: str, *columns: str) -> tuple[list[list[str]], list[int]]:
    """The first sheet that has all these columns, and their indexes in it."""
    if not document.tables:
        raise Problem(f"{name} has no table. Give a CSV or XLSX file.")
    for table in document.tables:
        places = [_place(table[0], column) for column in columns]
        if None not in places:
            return table, [place or 0 for place in places]
    known = [key for table in document.tables for key in table[0] if key]
    lacking = next((column for column in columns if _place(known, column) is None), columns[1])
    raise Problem(f"{name} has no column {lacking!r} beside the other. {suggest(lacking, known)}")


def _place(header: list[str], column: str) -> int | None:
    """The index of a column in the header, ignoring case, spacing and a unit in brackets."""
    for noise in (r"\s+", r"[\s_*-]+|\(.*\)|\[.*\]"):
        keys = [re.sub(noise, "", _plain(key).casefold()) for key in (column, *header)]
        if keys[0] in keys[1:]:
            return keys.index(keys[0], 1) - 1
    return None


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-").replace("–", "-").replace("’", "'").strip("=\"' ")


def _decimal_mark(cells: list[str]) -> str | None:
    """The cells' decimal mark, judged from the first number that can be read only one way."""
    for found in filter(None, map(_NUMBER.fullmatch, cells)):
        marks = re.findall(r"[.,]", found["digits"])
        if len(marks) > 1 and marks[-1] == marks[-2]:
            if re.search(r"[.,]\d{3}$", found["digits"]):
                return "." if marks[0] == "," else ","
        elif marks and not _GROUPED.fullmatch(found["digits"]):
            return str(marks[-1])
    return None


def _number(cell: str, mark: str) -> int | float | None:
    if not (found := _NUMBER.fullmatch(cell)) or re.search(
        r"(?i)^\s*(?:(?:k|m|bn?|t|mio|mrd|thousand|\w*illion\w*)\b|[万亿만억])", found["after"]
    ):
        return None
    if re.search(r"[^\W\d]", re.sub(r"\b(?:[A-Z]{3}|US|R|kr|Fr)\b", "", found["before"])):
        return None
    if (number := numbers.parse(found["digits"], _decimal_mark([cell]) or mark)) is None:
        return None
    negative = "-" in found["before"] or "(" in found["before"] or found["after"] == "-"
    return (int(number) if number.is_integer() else number) * (-1 if negative else 1)
