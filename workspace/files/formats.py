"""Whether a data file parses."""

import csv
import io
import json
from pathlib import PurePath


def is_checked(name: str) -> bool:
    return PurePath(name).suffix.lower() in (".json", ".csv")


def fault(name: str, text: str) -> str:
    """A sentence on why the text is not valid JSON or CSV, or an empty string if it is valid."""
    kind = PurePath(name).suffix[1:].upper()
    try:
        json.loads(text) if kind == "JSON" else _read_csv(text)
    except (ValueError, RecursionError, csv.Error) as error:
        return f"{name} is not valid {kind}: {error}."
    return ""


def _read_csv(text: str) -> None:
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    rows = list(filter(None, csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)))
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} fields, and the header {len(rows[0])}")
