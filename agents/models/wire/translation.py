"""Translating each message to another API's form once, though the conversation is sent at every turn."""

from collections.abc import Callable, Iterable
from typing import Any

from teamroom.workspace.journal.exchanges import Part

Json = dict[str, Any]
Translate = Callable[[Json], Iterable[Json]]


class Message(Part):
    """A Chat Completions message that remembers its translations."""

    __slots__ = ("translations",)

    def __init__(self, message: Json) -> None:
        super().__init__(message)
        self.translations: dict[Translate, list[Json]] = {}


def translated(message: Json, translate: Translate) -> list[Json]:
    """What `translate` makes of a message. The result is shared between turns, so it must not be changed."""
    if not isinstance(message, Message):
        return list(translate(message))
    if translate not in message.translations:
        message.translations[translate] = [Part(item) for item in translate(message)]
    return message.translations[translate]
