"""What the text before the cursor could become."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from teamroom.workspace.text.wording import printable

TAKE_FILES = ("history", "open", "chart", "copy")


class Choice(NamedTuple):
    text: str
    about: str = ""


class Vocabulary(Struct):
    commands: dict[str, str] = {}
    handles: dict[str, str] = {}
    """Each @agent and #team, with its state."""
    files: list[str] = []
    arguments: dict[str, dict[str, str]] = {}
    """The arguments that each command may be given, each with a description."""


def complete(before: str, known: Vocabulary, *, asked: bool = False) -> tuple[int, list[Choice]]:
    """Where the unfinished part starts, and what could replace it. A plain word is taken for a file only if `asked`."""
    files = dict.fromkeys(known.files, "")
    if re.fullmatch(r"/[a-zA-Z]*", before):
        return 0, _starting(before, {f"/{name}": about for name, about in known.commands.items()})
    if found := re.fullmatch(r"/sources add +(.*)", before):
        return found.start(1), _starting(found[1], dict.fromkeys(_paths(found[1]), "")) if asked else []
    found = re.fullmatch(r"/([a-z]+) +(.*)", before)
    if found and (
        choices := _starting(found[2], files if found[1] in TAKE_FILES else known.arguments.get(found[1], {}))
    ):
        return found.start(2), choices
    found = re.search(r"(?<!\S)[@#][^@#\n]*$", before)
    if found and (choices := _starting(found[0], known.handles | {f"@{name}": "attach" for name in files})):
        return found.start(), choices
    found = re.search(r"(?<![^\s(\"'])[^\s(\"']+$", before)
    if found and (asked or re.search(r"\w[./]\w", found[0])):
        return found.start(), _starting(found[0], files)
    return len(before), []


def _starting(typed: str, known: dict[str, str]) -> list[Choice]:
    """The choices that match what was typed: an exact match first, and last those that match only a later word."""
    wanted = typed.casefold()
    first = sorted((name for name in known if name.casefold().startswith(wanted)), key=lambda name: name != typed)
    part = wanted.lstrip("@#")
    later = [name for name in known if part and (f"/{part}" in name[1:].casefold() or f" {part}" in name.casefold())]
    return [Choice(name, known[name]) for name in dict.fromkeys([*first, *later])]


def _paths(typed: str) -> Iterable[str]:
    folder, slash, start = typed.rpartition("/")
    with suppress(OSError, RuntimeError, ValueError), os.scandir(Path(folder + slash).expanduser()) as found:
        shown = (each for each in found if each.name.startswith(start) and (start or each.name[0] != "."))
        names = sorted(f"{folder}{slash}{each.name}{'/' if each.is_dir() else ''}" for each in islice(shown, 500))
        return [name for name in names if printable(name) == name]
    return []
