"""What a folded line holds, read from the journal when it is opened."""

import json
from contextlib import suppress
from typing import NamedTuple

from teamroom.tui import describe
from teamroom.tui.screen.state import file_history
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import Versions
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import editable

SEARCHED = 10_000
"""How many of the latest events are searched. Searching more at each key would lag."""


class Part(NamedTuple):
    text: str
    is_diff: bool = False


def read(folder: Folder, seqs: tuple[int, ...]) -> list[Part]:
    """The content of a fold, from the events with these seqs."""
    try:
        with Journal(folder) as journal:
            found = [event for seq in seqs for event in journal.select("seq = ?", seq)]
            if any(isinstance(event, ev.FileChanged) for event in found):  # the diff says what the arguments do
                found = [event for event in found if "content" not in getattr(event, "arguments", {})]
            return [part for event in found if (part := _part(event, Versions(journal))).text]
    except Problem as problem:
        return [Part(str(problem))]


def holding(folder: Folder, words: list[str]) -> set[int]:
    """The seqs of the latest events whose arguments, result or reasoning have all of the words."""
    if sum(map(len, words)) < 3:
        return set()
    has = " AND ".join(["instr(lower(json_extract(body, '$.arguments', '$.result', '$.reasoning')), ?)"] * len(words))
    sql = f"SELECT seq FROM events WHERE seq > ? AND type IN ('tool_called', 'tool_finished', 'replied') AND {has}"
    with suppress(Problem), Journal(folder) as journal:
        return {seq for (seq,) in journal.query(sql, journal.last_seq() - SEARCHED, *words)}
    return set()


def _part(event: ev.Event, store: Versions) -> Part:
    match event:
        case ev.Replied():
            return Part("\n".join(filter(None, [event.reasoning.strip(), describe.thoughts(event)])))
        case ev.Recalled():
            return Part("\n\n".join(event.texts))
        case ev.Source():
            return Part(f"[{event.id}] {event.location}")
        case ev.ToolCalled(name="fill_table", arguments={"columns": list(columns), **others}):
            lines = [f"{name}: {_plain(value)}" for name, value in others.items() if value]
            return Part("\n".join([*lines, *map(_column, columns)]))
        case ev.ToolCalled():
            return Part("\n".join(f"{name}: {_plain(value)}" for name, value in event.arguments.items()))
        case ev.ToolFinished():
            return Part(f"→ {event.result}")
        case ev.FileChanged():
            before, after = (store.latest(event.file_name, seq) for seq in (event.seq - 1, event.seq))
            texts = [editable.of_version(store, version) if version else "" for version in (before, after)]
            return Part(file_history.difference(texts[0], texts[1], event.file_name), is_diff=True)
    return Part("")


def _column(given: object) -> str:
    match given:
        case {"name": name, "question": question, **rest}:
            return f"- {name} ({rest.get('type', 'text')}): {question}"
    return f"- {_plain(given)}"


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
