"""Storing every model request in full, but each message only once: a prompt is mostly the last one over again."""

import json
from dataclasses import dataclass
from typing import Any

from msgspec import Raw

from teamroom.workspace.journal import events as ev

CONVERSATION = ("messages", "input")


class Part(dict[str, Any]):
    """A message that is sent again at each turn, and so is encoded and hashed once. It must not be changed."""

    __slots__ = ("digest", "json")

    def __init__(self, message: dict[str, Any]) -> None:
        super().__init__(message)
        data = ev.encode(message)
        self.json, self.digest = Raw(data), hash(data.decode())


def encoded(body: dict[str, Any]) -> bytes:
    """A request as JSON, put together from that which its messages already have."""
    fields: dict[str, Raw | list[Raw]] = {}
    for key, value in body.items():
        if key in CONVERSATION:
            fields[key] = [part.json if isinstance(part, Part) else Raw(ev.encode(part)) for part in value]
        else:
            fields[key] = Raw(ev.encode(value))
    return ev.encode(fields)


def packed(body: dict[str, Any], known: dict[int, int], count: int) -> tuple[list[str], list[tuple[int, int]]]:
    """Split a request into the parts that are not yet stored, and the ranges of part numbers that make it up.

    `known` numbers the run's `count` stored parts by their hashes. The first part is all but the conversation.
    """
    head: dict[str, Any] = {key: [] if key in CONVERSATION else value for key, value in body.items()}
    new: dict[str, int] = {}
    ranges: list[list[int]] = []
    for part in (head, *body.get("messages", body.get("input", []))):
        if (number := known.get(part.digest if isinstance(part, Part) else hash(_text(part)))) is None:
            number = new.setdefault(_text(part), count + len(new))
        if ranges and ranges[-1][1] == number:
            ranges[-1][1] += 1
        else:
            ranges.append([number, number + 1])
    return list(new), [(start, end) for start, end in ranges]


def _text(part: dict[str, Any]) -> str:
    return ev.encode(part).decode()


@dataclass(frozen=True)
class Exchange:
    """One model call, with the run's stored parts from which its request is rebuilt."""

    event: ev.Exchanged
    parts: list[str]

    @property
    def sent(self) -> dict[str, Any]:
        """The request's body, as it was sent."""
        head, *items = (json.loads(part) for start, end in self.event.parts for part in self.parts[start:end])
        return {key: items if key in CONVERSATION else value for key, value in head.items()}


def unpacked(history: list[ev.Event]) -> list[Exchange]:
    """The model calls in a run's history."""
    events = [event for event in history if isinstance(event, ev.Exchanged)]
    parts = [part for event in events for part in event.new]
    return [Exchange(event, parts) for event in events]
