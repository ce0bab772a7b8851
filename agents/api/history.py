"""A talk as a JSON file: the plugin that writes it, and reading it back to start from."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.reading import read_text

Past = str | os.PathLike[str] | Iterable[Mapping[str, Any] | ev.Message]
FORM = 'an array of objects with "from" and "content"'


class JsonHistory:
    """A plugin that keeps `path` as an array of `from`, `to`, `content` and `state`: success, interrupt or error."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._path = Path(os.path.realpath(Path(path).expanduser()))
        self._team = ""
        self._rows()  # a file that holds something else is refused now, and never replaced

    def on_start(self, start: ev.RunStarted) -> None:
        self._team = start.team

    def on_message(self, message: ev.Message) -> None:
        self._add(message.sender, message.to, message.text, "success")

    def on_interrupt(self, ask: ev.Ask) -> None:
        self._add(ask.path[-1], ev.PERSON, ask.text, "interrupt")

    def on_error(self, end: ev.RunFinished) -> None:
        self._add(self._team, ev.PERSON, end.answer, "error")

    def _rows(self) -> list[Any]:
        return _read(self._path) if self._path.exists() else []

    def _add(self, sender: str, to: str, content: str, state: str) -> None:
        rows, row = self._rows(), {"from": sender, "to": to, "content": content, "state": state}
        if state == "interrupt" and rows[-1:] == [row]:  # a resumed run asks again
            return
        self._path.parent.mkdir(parents=True, exist_ok=True)
        draft = self._path.with_name(f".{self._path.name}.{os.getpid()}")
        draft.write_text(json.dumps([*rows, row], ensure_ascii=False, indent=2) + "\n", "utf-8", "replace")
        draft.replace(self._path)


def lines(past: Past) -> list[ev.Line]:
    """The messages of a history file, of its rows, or of an earlier result."""
    found = []
    for number, row in enumerate(_read(Path(past).expanduser()) if isinstance(past, str | os.PathLike) else past, 1):
        if isinstance(row, ev.Message):
            found.append(ev.Line(row.sender, row.text))
        elif isinstance(row, Mapping) and row.get("state", "success") != "success":
            continue
        elif isinstance(row, Mapping) and isinstance(row.get("from"), str) and isinstance(row.get("content"), str):
            found.append(ev.Line(row["from"], row["content"]))
        else:
            raise Problem(f"Message {number} of the history is not usable. Give {FORM}.")
    return found


def _read(path: Path) -> list[Any]:
    text = read_text(path)
    try:
        rows = json.loads(text) if text.strip() else []
    except (ValueError, RecursionError) as error:
        raise Problem(f"{path} is not valid JSON ({error}). Fix it, or choose another file.") from None
    if not isinstance(rows, list):
        raise Problem(f"{path} is not a history. It must hold {FORM}.")
    return rows
