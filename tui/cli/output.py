"""All that the commands print. No escape code passes, and a closed terminal or pipe stops nothing."""

import os
import re
import sys
from typing import TextIO

from teamroom.workspace.journal import events
from teamroom.workspace.text.wording import printable

_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def out(text: str) -> None:
    write(sys.stdout, printable(text) + "\n")


def err(text: str) -> None:
    write(sys.stderr, printable(text) + "\n")


def json_line(value: object) -> None:
    write(sys.stdout, safe_json(events.encode(value).decode()) + "\n", "utf-8")


def safe_json(text: str) -> str:
    """The JSON with escapes for the characters that a terminal would obey, or that could be taken for a line end."""
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def table(rows: list[list[str]]) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        out("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


def write(stream: TextIO, text: str, encoding: str | None = None) -> None:
    write_bytes(stream, text.encode(encoding or stream.encoding, "replace"))


def write_bytes(stream: TextIO, data: bytes) -> None:
    try:
        while data:  # under PYTHONUNBUFFERED, an interrupted write takes only a part
            data = data[stream.buffer.write(data) :]
        stream.buffer.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
