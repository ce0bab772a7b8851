"""What models are told. Each prompt is a file beside this one, and a missing value is an error."""

import functools
import json
import tomllib
from datetime import date
from pathlib import Path
from string import Template
from typing import Any, Literal

Examples = list[tuple[Literal["user", "assistant"], str]]
"""Worked examples, as the role and text of each turn."""


def render(prompt: str, /, **values: object) -> str:
    """A prompt with its values filled in. `prompt` names a .txt file, or as `file.key` an entry in a TOML file."""
    today, conduct = date.today().isoformat(), _load("conduct").template.strip()
    return _load(prompt).substitute(values, today=today, conduct=conduct).strip()


def examples(name: str) -> Examples:
    """The examples in NAME_examples.toml. A JSON reply is filled in from the file's `usual` fields."""
    table, turns = _table(f"{name}_examples"), Examples()
    for asked, reply in table["examples"].items():
        whole = json.dumps(table["usual"] | json.loads(reply), ensure_ascii=False) if "usual" in table else reply
        turns += [("user", asked), ("assistant", table.get("form", "{}").format(whole))]
    return turns


@functools.cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@functools.cache
def _load(prompt: str) -> Template:
    file, _, key = prompt.partition(".")
    return Template(_table(file)[key] if key else Path(__file__).with_name(f"{file}.txt").read_text(encoding="utf-8"))
