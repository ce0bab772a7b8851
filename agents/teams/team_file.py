"""One team file, read and checked."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from teamroom.agents.teams.roster import Agent, Member, Team, Tuning
from teamroom.agents.tools import TOOLS
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.events import EVERYONE, PERSON
from teamroom.workspace.reading import read_text
from teamroom.workspace.settings import expected, read_toml

T = TypeVar("T", bound=Tuning)
SECTIONS = ("start", "defaults", "agents", "teams")
CHOICES = {"loop": "tools", "interrupt": "never", "kind": "supervisor"}


@dataclass
class TeamFile:
    path: Path
    text: str
    start: str
    members: dict[str, Member]

    @classmethod
    def read(cls, path: Path) -> "TeamFile":
        file = cls(path, read_text(path), "", {})
        file._fill(read_toml(path))
        return file

    @property
    def summary(self) -> str:
        """Its opening comment."""
        first = self.text.lstrip().partition("\n")[0]
        return first.lstrip("# ") if first.startswith("#") else ""

    def fault(self, text: str, *words: str) -> Problem:
        """A Problem at the line where the last of `words` stands, each being sought after the one before."""
        at = 0
        for word in words:
            if found := re.compile(rf"^[^#\n]*?(?<!\w)({re.escape(word)})(?!\w)", re.MULTILINE).search(self.text, at):
                at = self.text.rfind("\n", 0, found.start(1)) + 1
        line = self.text.count("\n", 0, at) + 1
        return Problem(f"{self.path}, line {line}: {text}".rstrip())

    def line_of(self, name: str) -> str:
        """The header that declares a member, for `fault` to seek."""
        header = re.search(rf"(?:agents|teams)\.[\"']?{re.escape(name)}(?![\w-])", self.text)
        return header[0] if header else name

    def _fill(self, found: dict[str, Any]) -> None:
        for key in found:
            if key not in SECTIONS:
                raise self.fault(f"{key!r} is not part of a team file. {suggest(key, SECTIONS)}", key)
        defaults = msgspec.to_builtins(self._convert("defaults", found.get("defaults", {}), Tuning, {}))
        kinds: dict[str, type[Member]] = {"agents": Agent, "teams": Team}
        for section, kind in kinds.items():
            if not isinstance(entries := found.get(section, {}), dict):
                raise self.fault(f"write each of the {section} as a table: [{section}.NAME].", section)
            for name, fields in entries.items():
                self._check_name(name)
                self.members[name] = self._convert(name, fields, kind, defaults)
                self._check_member(name, self.members[name])
        start = found.get("start", next(iter(self.members)) if len(self.members) == 1 else None)
        if not isinstance(start, str):
            raise self.fault('the first line should say who gets the goal, as in start = "desk".', "start")
        self.start = start

    def _convert(self, name: str, fields: object, kind: type[T], defaults: dict[str, Any]) -> T:
        header = self.line_of(name)
        if not isinstance(fields, dict):
            raise self.fault(f"{name} must be a table with its own [header].", header)
        for key, value in fields.items():
            if key not in kind.__struct_fields__:
                raise self.fault(
                    f"{name} has an unknown key, {key!r}. {suggest(key, kind.__struct_fields__)}", header, key
                )
            if key in CHOICES and value != CHOICES[key]:
                raise self.fault(f'{key} cannot be {value!r}. This version has only "{CHOICES[key]}".', header, key)
        if kind is Team and not fields.get("members"):
            raise self.fault(f'the team {name} is empty. Give it members = ["…"].', header)
        try:
            return msgspec.convert(defaults | fields, kind)
        except msgspec.ValidationError as error:
            key = str(error).partition("`$.")[2].partition("[")[0].rstrip("`")
            raise self.fault(f"{key} of {name} is wrong: {expected(error)}.", header, key) from None

    def _check_name(self, name: str) -> None:
        if name.casefold() in (EVERYONE, PERSON):
            raise self.fault(f"the name {name!r} is reserved. Choose another.", self.line_of(name))
        if name.casefold() in map(str.casefold, self.members):
            raise self.fault(f"two members are called {name!r}, case aside. Rename one.", self.line_of(name))
        if not name.isprintable() or not name or name != name.strip().lstrip("@#"):
            raise self.fault(f"{name!r} cannot be a name. Start it with a letter.", self.line_of(name))

    def _check_member(self, name: str, member: Member) -> None:
        for tool in member.tools if isinstance(member, Agent) else []:
            if tool not in TOOLS:
                raise self.fault(
                    f"{name} has an unknown tool, {tool!r}. {suggest(tool, TOOLS)}", self.line_of(name), tool
                )
