"""The keys that this process has been given, so that whatever it stores or logs can be rid of them."""

import json
import logging
from collections.abc import Iterable

SHORTEST = 12
"""A shorter key, such as a placeholder for a local server, could be an ordinary word."""
_known: set[str] = set()


def keep(keys: Iterable[str]) -> None:
    _known.update(json.dumps(key)[1:-1] for key in keys if len(key) >= SHORTEST and not key.replace("-", "").isalpha())


def hidden(text: str) -> str:
    for key in list(_known):
        text = text.replace(key, "[key]")
    return text


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return hidden(super().format(record))
