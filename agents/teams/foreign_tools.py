"""Which of our tools an agent gets, given what its Claude Code or opencode file names.

A tool is granted only if it is named and allowed outright. One that the file limits, to some paths or to calls that are
approved, is withheld, since the limit could not be kept.
"""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from teamroom.agents.teams import external
from teamroom.agents.teams.team_file import ToolCheck

OURS = {
    "read": "read_document",
    "glob": "list_documents",
    "ls": "list_documents",
    "list": "list_documents",
    "grep": "find_text",
    "write": "write_document",
    "edit": "edit_document",
    "multiedit": "edit_document",
    "patch": "edit_document",
    "websearch": "web_search",
    "webfetch": "scrape_webpage",
    "askuserquestion": "ask_human",
    "question": "ask_human",
    "skill": "read_skill",
}
EVERYTHING = ("", "*", "**", "**/*")
_ENTRY = re.compile(r"([^\s,()]+)(?:\(([^)]*)\)?)?")
"""A name in a list of Claude Code's, perhaps with a limit: `Bash(git log:*)`."""


class Rule(NamedTuple):
    name: str
    effect: str
    limit: str = ""


class Grant(NamedTuple):
    tools: list[str]
    unmatched: list[str]
    limited: list[str]


def granted(fields: dict[str, Any], check_tool: ToolCheck) -> Grant:
    rules = list(_rules(fields))
    grant = Grant([], [], [])
    for name in dict.fromkeys(rule.name for rule in rules if rule.effect != "deny"):
        tool = _ours(name, check_tool)
        effect = _effect(rules, name, tool)
        if effect == "deny":
            continue
        if not tool:
            grant.unmatched.append(name)
        elif effect == "allow":
            grant.tools.append(tool)
        else:
            grant.limited.append(name)
    return grant._replace(tools=list(dict.fromkeys(grant.tools)))


def _ours(name: str, check_tool: ToolCheck) -> str:
    """Our tool for a name of theirs, or an empty string."""
    if name.startswith("mcp__"):
        server, _, tool = name.removeprefix("mcp__").partition("__")
        entry = f"{external.MCP}{server}" + ("" if tool in EVERYTHING else f"/{tool}")
        return "" if external.fault(entry) else entry
    return OURS.get(name.casefold()) or ("" if check_tool(name) else name)


def _effect(rules: list[Rule], name: str, tool: str) -> str:
    """What the rules come to for one tool: "allow", "deny" or "limit". The last that bears on it counts."""
    effect = "deny"
    for rule in rules:
        is_named = rule.name.casefold() == name.casefold() or OURS.get(rule.name.casefold()) == tool
        is_covered = is_named or fnmatchcase(name.casefold(), rule.name.casefold()) or name.startswith(f"{rule.name}__")
        is_a_part = rule.name.startswith(name.removesuffix("__*") + "__") and not is_named
        if is_covered and rule.limit in EVERYTHING:
            if rule.effect != "allow":
                effect = "deny" if rule.effect == "deny" else "limit"
            elif is_named:
                effect = "allow"
        elif (is_covered or is_a_part) and rule.effect != effect:
            effect = "limit"
    return effect


def _rules(fields: dict[str, Any]) -> Iterator[Rule]:
    tools = fields.get("tools")
    switches = {str(name): on is True for name, on in tools.items()} if isinstance(tools, dict) else {}
    yield from (Rule(name, "allow" if on else "deny") for name, on in switches.items())
    yield from _listed(tools, "allow")
    for key in ("permission", "permissions"):
        for rule in _permissions(fields.get(key)):
            yield rule
            if rule.name == "edit":  # in opencode, this one permission is for writing too
                yield rule._replace(name="write")
    yield from (Rule(name, "deny") for name, on in switches.items() if not on and "*" not in name)
    yield from _listed(fields.get("disallowedTools"), "deny")
    if fields.get("permissionMode") == "plan":
        yield from (Rule("write", "deny"), Rule("edit", "deny"))


def _listed(names: object, effect: str) -> Iterator[Rule]:
    for entry in names if isinstance(names, list) else [names]:
        if isinstance(entry, str):
            yield from (Rule(name, effect, limit) for name, limit in _ENTRY.findall(entry))


def _permissions(given: object) -> Iterator[Rule]:
    """opencode's rules: a list of them, or a table by tool, or one effect for all."""
    if isinstance(given, list):
        for rule in given:
            parts = rule if isinstance(rule, dict) else {}
            yield Rule(_word(parts.get("action", "*")), _word(parts.get("effect")), _word(parts.get("resource", "")))
    elif isinstance(given, dict):
        for name, effects in given.items():
            by_limit = effects if isinstance(effects, dict) else {"": effects}
            yield from (Rule(str(name), _word(effect), str(limit)) for limit, effect in by_limit.items())
    elif given is not None:
        yield Rule("*", _word(given))


def _word(value: object) -> str:
    return value if isinstance(value, str) else "?"
