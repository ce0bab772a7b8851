"""The contract as a model reads and writes it: its schema, and its JSON."""

import json
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec.structs import astuple, replace

from teamroom.agents.models.messages import record
from teamroom.agents.run import structured
from teamroom.agents.run.run import Run
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line

T = TypeVar("T")
_SPELT = {"move": "rename_file", "delete": "delete_file"}
"""These actions as a model sees them, so that it does not take them for what is done to a line."""
_TEXT, _NAME, _FLAG = ({"type": each} for each in ("string", ["string", "null"], "boolean"))
_FILE = record(file_name=_NAME, action={"enum": ["read", "write", "edit", *_SPELT.values(), "keep"]})
_LENGTH = record(
    amount={"type": "integer"},
    # A length in "other" is dropped. Without it, a count of bullets would have to be given as one of lines.
    unit={"enum": ["words", "characters", "pages", "lines", "sentences", "paragraphs", "other"]},
    bound={"enum": ["exactly", "about", "at_least", "at_most", "under"]},
)
_LENGTH["properties"]["file_name"] = _NAME
SCHEMA = record(
    language=_TEXT,
    files={"type": "array", "items": _FILE},
    chart=_FLAG,
    needs={"enum": ["nothing", "search", "each_source", "calculation"]},
    creative=_FLAG,
    lengths={"type": "array", "items": _LENGTH},
    instructions={"type": "array", "items": _TEXT},
    citations=_FLAG,
)


def as_json(contract: ev.Contract) -> str:
    """The contract in the JSON form that a model is to write."""
    fields = msgspec.to_builtins(contract)
    files = [*((name, "read") for name in contract.reads), *map(astuple, contract.files)]
    fields["files"] = [{"file_name": name, "action": _SPELT.get(action, action)} for name, action in files]
    order = ("amount", "unit", "bound", "file_name")
    fields["lengths"] = [{key: each[key] for key in order if each[key]} for each in fields["lengths"]]
    shown = [key for key in SCHEMA["properties"] if key != "citations" or not contract.citations]
    return json.dumps({key: fields[key] for key in shown}, ensure_ascii=False)


class _File(msgspec.Struct):
    file_name: str | None = None
    action: Any = None


class _Public(msgspec.Struct):
    files: list[_File | str] | None = None
    chart: bool | None = None
    instructions: list[str] | None = None


def parsed(run: Run, fields: structured.Fields) -> ev.Contract | None:
    """The contract in a reply's fields, or None if `files`, `chart` or `instructions` is malformed or all are absent.

    Any other malformed field is left out.
    """
    if not (said := _converted(fields, _Public)) or said == _Public():
        return None
    instructions = list(dict.fromkeys(filter(None, map(str.strip, said.instructions or []))))
    contract, owed = ev.Contract(chart=bool(said.chart), instructions=instructions), dict[object, ev.Owed]()
    for at, file in enumerate(_File(each) if isinstance(each, str) else each for each in said.files or []):
        name = file.file_name or None
        with suppress(Problem):
            name = name and run.folder.locate(name, follow=file.action not in ("move", "delete"))[0]
        action = next((ours for ours, spelt in _SPELT.items() if spelt == file.action), file.action)
        if action != "read":
            owed[name or at] = _converted({"file_name": name, "action": action}, ev.Owed) or ev.Owed(name)
        elif name and name not in contract.reads:
            contract.reads.append(name)
    for key in ("language", "needs", "creative", "citations"):
        setattr(contract, key, getattr(_converted({key: fields.get(key)}, ev.Contract) or contract, key))
    lengths = (_converted(each, ev.Length) for each in _converted(fields.get("lengths"), list[Any]) or [])
    contract.lengths = [each for each in lengths if each and each.amount > 0]
    return replace(contract, files=list(owed.values()), language=one_line(contract.language, 40))


def _converted(value: object, kind: type[T]) -> T | None:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return None
