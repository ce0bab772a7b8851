"""The contract as a model reads and writes it: its schema, and its JSON."""

import json
from contextlib import suppress
from typing import Any

import msgspec
from msgspec.structs import asdict, astuple

from teamroom.agents.assignments import forms
from teamroom.agents.models.messages import record
from teamroom.agents.run import structured
from teamroom.agents.run.run import Run
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line

_NEEDS = ["nothing", "search", "each_source", "calculation"]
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
    needs={"enum": _NEEDS},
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


class _Essentials(msgspec.Struct):
    files: list[_File | str] | None = None
    chart: bool | None = None
    instructions: list[str] | None = None


def parsed(run: Run, fields: structured.Fields) -> ev.Contract | None:
    """The contract in a reply's fields, or None if `files`, `chart` or `instructions` is malformed or all are absent.

    Any other malformed field gets its default.
    """
    said = forms.typed(fields, _Essentials)
    if said is None or said == _Essentials():
        return None
    files = [_located(run, _File(each) if isinstance(each, str) else each) for each in said.files or []]
    latest = {each.file_name or at: each for at, each in enumerate(files) if each.action != "read"}  # one for a name
    return ev.Contract(
        files=[forms.typed(asdict(each), ev.Owed) or ev.Owed(each.file_name) for each in latest.values()],
        reads=list(dict.fromkeys(each.file_name for each in files if each.file_name and each.action == "read")),
        chart=bool(said.chart),
        instructions=list(dict.fromkeys(filter(None, map(str.strip, said.instructions or [])))),
        lengths=[each for each in forms.items(fields.get("lengths"), ev.Length) if each.amount > 0],
        language=one_line(forms.typed(fields.get("language"), str) or "", 40),
        needs=fields["needs"] if fields.get("needs") in _NEEDS else "nothing",
        creative=fields.get("creative") is True,
        citations=fields.get("citations") is not False,
    )


def _located(run: Run, file: _File) -> _File:
    """The file under the name that the workspace knows it by, and with its action as the journal spells it."""
    action = next((ours for ours, spelt in _SPELT.items() if spelt == file.action), file.action)
    name = file.file_name or None
    with suppress(Problem):
        name = name and run.folder.locate(name, follow=action not in ("move", "delete"))[0]
    return _File(name, action)
