"""Numbers in digits, with either decimal mark and any usual grouping."""

import re

MARKS = ".,"
FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_WHOLE = re.compile(r"\d*(?:[eE][-+]?\d+)?|\d{1,3}(?:[.,'’ ]\d{2,3})*[.,'’ ]\d{3}")
_SEPARATOR = re.compile(r"[.,'’ ]")


def parse(digits: str, mark: str) -> float | None:
    """The value if `mark` is the decimal mark, or None if the digits are then no number."""
    whole, _, fraction = digits.partition(mark)
    if not _WHOLE.fullmatch(whole) or _SEPARATOR.search(fraction):
        return None
    try:
        return float(f"{_SEPARATOR.sub('', whole)}.{fraction}" if fraction else _SEPARATOR.sub("", whole))
    except ValueError:
        return None


def readings(digits: str) -> set[float]:
    """Every value that the digits could mean: 1.000 is one or a thousand, depending on the language."""
    return {value for mark in MARKS if (value := parse(digits, mark)) is not None}


def in_text(text: str) -> set[float]:
    """Every possible value of every number in the text. Commas may also separate a list, as in a row of CSV."""
    written = FIGURE.findall(text)
    return {value for each in written for part in {each, *each.split(",")} for value in readings(part)}
