"""What models are told. Each prompt is a file beside this one, and a missing value is an error."""

import functools
import json
import tomllib
from datetime import date
from pathlib import Path
from string import Template
from typing import Any, Literal


def render(prompt: str, /, **values: object) -> str:
    """A prompt with its values filled in. `prompt` names a .txt file, or as `file.key` an entry in a TOML file."""
    today, conduct = date.today().isoformat(), _load("conduct").template.strip()
    return _load(prompt).substitute(values, today=today, conduct=conduct).strip()


def contract_examples() -> list[tuple[Literal["user", "assistant"], str]]:
    """The worked examples for reading a contract, as the role and text of each turn."""
    table = _table("contract_examples")
    turns: list[tuple[Literal["user", "assistant"], str]] = []
    for asked, reply in table["examples"].items():
        turns += [("user", asked), ("assistant", json.dumps(table["usual"] | json.loads(reply), ensure_ascii=False))]
    return turns


def query_examples() -> list[tuple[Literal["user", "assistant"], str]]:
    """The worked examples for writing SQL, in the same form."""
    turns: list[tuple[Literal["user", "assistant"], str]] = []
    for asked, sql in _table("query_examples")["examples"].items():
        turns += [("user", asked), ("assistant", f"```sql\n{sql}\n```")]
    return turns


@functools.cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@functools.cache
def _load(prompt: str) -> Template:
    file, _, key = prompt.partition(".")
    return Template(_table(file)[key] if key else Path(__file__).with_name(f"{file}.txt").read_text(encoding="utf-8"))
