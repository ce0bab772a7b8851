"""What a cell or a row looks like: a value, a label, a unit, or a line of text. It is all that a layout is told by."""

import re

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.tables import grid
from teamroom.workspace.text.wording import listed, one_line

_YEAR = r"(?:1[5-9]|2[01])\d\d"
_SCALE = r"['’‘]?000['’]?s?|thousands?|[mb]illions?|mio|mrd|mn|bn|[kmb]"
_MEASURE = (
    r"%|‰|per ?cent|no\.?|number|units?|persons|index|ratio|rate|years|days|hours|tonnes|tons|litres|dollars|euros"
    r"|[mk]?g|t|[ckm]?m[²³23]?|ha|h|min|m?l|[kmgt]wh?|[gtp]j|°[cf]|[$€£¥₹]|usd|eur|gbp|chf|jpy|cny|aud|cad|nzd|inr|sek|nok|dkk"
)
_UNIT = re.compile(rf"(?i)(?:in )?(?:(?:{_SCALE}|{_MEASURE})[ /]?){{1,3}}|[(\[][^\d]+[)\]]|\(?\W{{0,2}}000s?\b\D*")
_MISSING = re.compile(
    r"(?i)\W*(?:|\w|n\W?[adp]\W?|n\W?[ey]\W?[acs]|nan|null|nil|none|no data|not \w+|unknown|missing|pending|tb[acd]"
    r"|closed|absent|cancell?ed|suppressed|withheld|confidential|unavailable|error|free|yes|no|true|false)\W*|#.*"
)
_NO_VALUE = re.compile(rf"{_YEAR}\W*[*†‡⁰¹²³⁴⁵⁶⁷⁸⁹]*|\d+ ?\+")


def is_value(cell: str) -> bool:
    """Whether a cell is a figure that would be no heading, as a year, `65+` or `'000` would."""
    return grid.is_figure(cell) and not _NO_VALUE.fullmatch(cell)


def has_values(row: list[str]) -> bool:
    return any(map(is_value, row))


def is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell))


def is_word(cell: str) -> bool:
    """Whether a cell has words, other than those that stand for a missing value or follow a figure."""
    return bool(re.search(r"[^\W\d]", cell)) and not (
        _MISSING.fullmatch(cell) or re.fullmatch(r"\W*\w{0,3}\W*\d[\d.,' ]*(?<!\d{4} )\D{0,5}(?<!\d)", cell)
    )


def is_period(cell: str) -> bool:
    return bool(re.search(rf"(?<![\d.,]){_YEAR}(?![\d.,])|^[QH][1-4]$", cell))


def is_line(row: list[str]) -> bool:
    """Whether a row has one text and no value, as a title has. A merged cell's text is in each cell that it covers."""
    texts = set(row) - {""}
    return len(texts) == 1 and not is_value(texts.pop())


def is_remark(row: list[str]) -> bool:
    """Whether a row is two cells of a note: `Source:` and a name, or a wide table's number and its title."""
    texts = list(dict.fromkeys(filter(None, row)))
    if len(texts) != 2:
        return False
    return texts[0].endswith(":") or (len(row) > 3 and len(texts[0]) < 5 and len(texts[1].split()) > 3)


def value_columns(rows: Rows) -> list[int]:
    """The columns that hold more values than words, in the rows that have any value."""
    columns = zip(*filter(has_values, rows[: grid.SAMPLE]), strict=True)
    return [at for at, cells in enumerate(columns) if sum(map(is_value, cells)) > sum(map(is_word, cells))]


def quote(row: list[str], width: int = 80) -> str:
    texts = [cell for left, cell in zip(["", *row], row, strict=False) if cell and (cell != left or is_value(cell))]
    return f"“{one_line(', '.join(texts), width)}”"


def quote_all(rows: Rows, most: int = 3, width: int = 80) -> str:
    return listed([quote(row, width) for row in rows[:most]] + [""] * (len(rows) - most), most)
