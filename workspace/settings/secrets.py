"""The API keys that this process has been given, so that they can be redacted from all that it stores or logs."""

import json
import logging
from collections.abc import Iterable

SHORTEST = 12
"""The shortest key that is redacted. A shorter one, such as a local server's placeholder, could be an ordinary word."""
_known: set[str] = set()


def register(keys: Iterable[str]) -> None:
    """Register keys for `hidden` to redact."""
    _known.update(json.dumps(key)[1:-1] for key in keys if len(key) >= SHORTEST and not key.replace("-", "").isalpha())


def redact(text: str) -> str:
    """The text with each registered key replaced by "[key]"."""
    for key in list(_known):
        text = text.replace(key, "[key]")
    return text


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redact(super().format(record))
