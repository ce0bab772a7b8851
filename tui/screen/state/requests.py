"""What a worker's model was really sent, read from the journal's record of each call."""

import json
from typing import Any, NamedTuple

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import exchanges
from teamroom.workspace.journal.journal import Journal

ROLES = {"system": "Instructions", "developer": "Instructions", "user": "Told", "assistant": "It replied"}
NOT_EXCHANGES = tuple(name for name, kind in ev.TYPES.items() if kind is not ev.Exchanged)


class Request(NamedTuple):
    time: str
    messages: list[tuple[str, str]]
    """Each has a heading and its text."""


class Requests:
    """The model calls of one run. Each is read from the journal once, when a later one is first wanted."""

    def __init__(self, folder: Folder, run: str) -> None:
        self.run = run
        self._folder = folder
        self._calls: list[ev.Exchanged] = []
        self._parts: list[str] = []

    def answered_at(self, step: str | None, seq: int) -> Request | None:
        """The request that a step's reply with this seq answered."""
        with Journal(self._folder) as journal:
            if self._calls:
                found = journal.select("run = ? AND type = 'exchanged' AND seq > ?", self.run, self._calls[-1].seq)
            else:
                found = list(journal.replay(self.run, without=NOT_EXCHANGES))
        for event in found:
            if isinstance(event, ev.Exchanged):
                self._calls.append(event)
                self._parts += event.new
        if not (call := next((each for each in reversed(self._calls) if each.step == step and each.seq < seq), None)):
            return None
        body = exchanges.Exchange(call, self._parts).sent
        items = [{"role": "system", "content": body["instructions"]}] if body.get("instructions") else []
        items += [item for key in exchanges.CONVERSATION for item in body.get(key, [])]
        return Request(call.time, [(ROLES.get(item.get("role", ""), "A tool"), _text(item)) for item in items])


def _text(item: dict[str, Any]) -> str:
    """A message of either API as text, with any tool calls that it makes."""
    content = item.get("content") or item.get("output") or ""
    parts = [content] if isinstance(content, str) else [each.get("text") or json.dumps(each) for each in content]
    calls = [each["function"] for each in item.get("tool_calls", [])] + ([item] if "arguments" in item else [])
    return "\n".join(filter(None, [*parts, *(f"{call['name']} {call['arguments']}" for call in calls)]))
