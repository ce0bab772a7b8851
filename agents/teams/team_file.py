"""One team file, read and checked. A program's declarations are a file with no path."""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import msgspec

from teamroom.agents.teams.roster import Agent, Member, MemberSettings, Team, name_fault
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.settings.config import expected, read_toml
from teamroom.workspace.text.reading import read_text

T = TypeVar("T", bound=MemberSettings)
ToolCheck = Callable[[str], str]
"""A function that returns advice if there is no tool of this name, and otherwise an empty string."""
SECTIONS = ("start", "shared", "defaults", "agents", "teams")
HEADER = re.compile(r"""(?:agents|teams)\.(?:"([^"\n]+)|'([^'\n]+)|([\w-]+))(?=["']?\s*[\].=])""")
ONLY_FOR = {
    "goals": ("loop", "autogpt"),
    "rounds": ("kind", "debate"),
    "word_limit": ("kind", "debate"),
}
NOT_WITH_ACP = ("model", "fallback_model", "temperature", "loop")
"""An outside agent has these in its own settings."""


@dataclass
class TeamFile:
    path: Path | None = None
    text: str = ""
    start: str = ""
    members: dict[str, Member] = field(default_factory=dict)
    shared: bool = True
    """Whether its members take the place of those with the same names in other teams."""
    notes: list[str] = field(default_factory=list)
    """What of a Markdown agent could not be carried over, in sentences."""
    is_projects: bool = False
    """Whether it was found in a project's folders, and so must be accepted before it runs."""
    _folded: set[str] = field(default_factory=set)

    @classmethod
    def read(cls, path: Path) -> "TeamFile":
        file = cls(path, read_text(path))
        file._fill(read_toml(path))
        return file

    @classmethod
    def of_text(cls, text: str) -> "TeamFile":
        """A file that is yet to be saved. Its faults name no line."""
        file = cls(None, text)
        file._fill(tomllib.loads(text))
        return file

    def fault(self, text: str, *words: str) -> Problem:
        """A Problem that names the line of the last of `words`, each of which is sought after the one before."""
        if self.text and not self.path:
            return Problem(text.rstrip())
        at = 0
        for word in words:
            if found := re.compile(rf"^[^#\n]*?(?<!\w)({re.escape(word)})(?!\w)", re.MULTILINE).search(self.text, at):
                at = self.text.rfind("\n", 0, found.start(1)) + 1
        line = self.text.count("\n", 0, at) + 1
        return Problem((f"{self.path}, line {line}: {text}" if self.path else f"In this room, {text}").rstrip())

    def header_of(self, name: str) -> str:
        """The text of the header that declares a member, such as "agents.writer", for `fault` to look for."""
        return self._headers.get(name, name)

    @cached_property
    def _headers(self) -> dict[str, str]:
        return {found[found.lastindex or 0]: found[0] for found in reversed(list(HEADER.finditer(self.text)))}

    def declare(self, name: str, fields: object, kind: type[Member], defaults: dict[str, Any]) -> None:
        """Check a member's name and fields, and add it to the file's members."""
        if why := name_fault(name, self._folded):
            raise self.fault(why, self.header_of(str(name)))
        member = self._convert(name, fields, kind, defaults)
        if isinstance(member, Team):
            self._check_team(name, member)
        self.members[name] = member
        self._folded.add(name.casefold())

    def _fill(self, found: dict[str, Any]) -> None:
        for key in found:
            if key not in SECTIONS:
                raise self.fault(f"{key!r} is not part of a team file. {suggest(key, SECTIONS)}", key)
        defaults = msgspec.to_builtins(self._convert("defaults", found.get("defaults", {}), MemberSettings, {}))
        kinds: dict[str, type[Member]] = {"agents": Agent, "teams": Team}
        for section, kind in kinds.items():
            if not isinstance(entries := found.get(section, {}), dict):
                raise self.fault(f"write each of the {section} as a table: [{section}.NAME].", section)
            for name, fields in entries.items():
                self.declare(name, fields, kind, defaults)
        start = found.get("start", next(iter(self.members)) if len(self.members) == 1 else None)
        if not isinstance(start, str):
            raise self.fault('the first line should say who gets the goal, as in start = "desk".', "start")
        self.start, self.shared = start, found.get("shared", True)
        if not isinstance(self.shared, bool):
            raise self.fault("shared is wrong: give true or false.", "shared")

    def _convert(self, name: str, fields: object, kind: type[T], defaults: dict[str, Any]) -> T:
        header, types = self.header_of(name), _types_of(kind)
        if not isinstance(fields, dict):
            raise self.fault(f"{name} must be a table with its own [header].", header)
        for key, value in fields.items():
            if key not in types:
                raise self.fault(f"{name} has an unknown key, {key!r}. {suggest(key, types)}", header, key)
            if get_origin(types[key]) is Literal and value not in get_args(types[key]):
                raise self.fault(f"{key} cannot be {value!r}. {suggest(str(value), get_args(types[key]))}", header, key)
        for key, (other, value) in ONLY_FOR.items():
            if key in fields and fields.get(other) != value:
                raise self.fault(f'{key} needs {other} = "{value}". Add that to {name}, or remove {key}.', header, key)
        if "acp" in fields or "timeout" in fields:
            self._check_outside(name, fields)
            defaults = {key: value for key, value in defaults.items() if key not in NOT_WITH_ACP}
        try:
            return msgspec.convert(({"members": []} if kind is Team else {}) | defaults | fields, kind)
        except msgspec.ValidationError as error:
            key = str(error).partition("`$.")[2].partition("[")[0].rstrip("`")
            raise self.fault(f"{key} of {name} is wrong: {expected(error)}.", header, key) from None

    def _check_outside(self, name: str, fields: dict[str, Any]) -> None:
        header, command = self.header_of(name), fields.get("acp")
        if command is None:
            raise self.fault(f"timeout is for an outside agent. Give {name} acp, or remove it.", header, "timeout")
        is_words = isinstance(command, list | tuple) and all(
            isinstance(each, str) and each.isprintable() for each in command
        )
        if not (is_words and command and command[0].strip()):
            example = 'acp = ["opencode", "acp"]'
            raise self.fault(
                f"acp of {name} is wrong: list a program and its arguments, as in {example}.", header, "acp"
            )
        if key := next((key for key in NOT_WITH_ACP if key in fields), None):
            why = f"{name} is an outside agent, so teamroom cannot set its {key}. Use its own settings or arguments."
            raise self.fault(why, header, key)

    def _check_team(self, name: str, team: Team) -> None:
        header, members = self.header_of(name), {each.casefold() for each in team.members}
        casts = team.kind == "debate" and not members
        if not (members or casts):
            raise self.fault(f'the team {name} is empty. Give it members = ["…"].', header)
        if team.tools and team.kind != "supervisor" and not casts:
            why = f"only a supervisor has tools of its own. Give them to a member of {name}."
            raise self.fault(why, header, "tools")
        if team.role and team.kind != "supervisor":
            raise self.fault(f"only a supervisor has a role of its own. Give it to a member of {name}.", header, "role")
        if team.reviewer and team.kind == "debate":
            raise self.fault(
                f"a debate has no reviewer. Remove it from {name}, or change its kind.", header, "reviewer"
            )
        if team.reviewer and team.reviewer.casefold() not in members:
            near = suggest(team.reviewer, team.members)
            raise self.fault(f"the reviewer {team.reviewer!r} is not a member of {name}. {near}", header, "reviewer")
        needs_two = team.kind == "debate" or (team.kind == "channel" and team.reviewer)
        if len(members) == 1 and needs_two:
            raise self.fault(f"{name} needs at least two members. Add another.", header, "members")


@cache
def _types_of(kind: type[MemberSettings]) -> dict[str, Any]:
    return {each.name: each.type for each in msgspec.structs.fields(kind)}
