"""Small helpers for text that people and models read."""

import re

_SEQUENCES = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # cursor, colour, clear screen
    r"|(?:\x1b[\]PX^_]|[\x90\x9d-\x9f])[^\x07\x1b\x9c\n]*(?:\x07|\x1b\\|\x9c)"  # title, clipboard
)
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text without escape sequences and control characters, which a terminal would obey."""
    return _CONTROLS.sub("", without_escapes(text))


def spelt_out(text: str) -> str:
    """The text with each control character as its code, for where `printable` would hide what a sequence encloses."""
    return _CONTROLS.sub(lambda found: ascii(found[0]).strip("'"), text.replace("\r\n", "\n"))


def without_escapes(text: str) -> str:
    return _SEQUENCES.sub("", text)


def one_line(text: str, width: int = 200) -> str:
    return shorten(" ".join(text[: width * 4].split()), width)


def shorten(text: str, width: int) -> str:
    return text if len(text) <= width else text[: max(width - 1, 0)] + "…"


def listed(names: list[str], most: int = 20) -> str:
    """The names joined by commas, with a count in place of any beyond the first `most`."""
    return ", ".join(names[:most]) + (f", and {len(names) - most:,} more" if len(names) > most else "")


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def size_text(size: int) -> str:
    for unit, name, digits in ((1e9, "GB", 1), (1e6, "MB", 1), (1e3, "kB", 0)):
        if size >= unit:
            return f"{size / unit:,.{digits}f} {name}"
    return plural(size, "byte")


def duration(seconds: float) -> str:
    minutes, rest = divmod(int(max(seconds, 0)), 60)
    if minutes >= 60:
        return f"{minutes // 60}h{minutes % 60:02}m"
    return f"{minutes}m{rest:02}s" if minutes else f"{rest}s"


def fence(text: str) -> str:
    """A Markdown code fence that the text cannot close."""
    return max(["``", *re.findall("`+", text)], key=len) + "`"


def fenced(text: str) -> str:
    return "\n".join([fence(text), text.strip("\n"), fence(text)])
