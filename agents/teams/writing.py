"""An edited team as the text of a team file. What was not edited stays as it was written, comments and all."""

import re
from collections.abc import Callable, Collection
from copy import copy
from typing import Any

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import InlineTable

from teamroom.agents.teams.roster import Member
from teamroom.agents.teams.team_file import ONLY_FOR, TeamFile
from teamroom.workspace.journal.team_draft import DraftMember, TeamDraft
from teamroom.workspace.text.wording import one_line, printable

SECTIONS = ("agents", "teams")
LONGEST_LINE = 100
_HEADER = re.compile(
    r"""^[ \t]*\[\s*(?:agents|teams)\s*\.\s*(?P<key>"[^"\n]+"|'[^'\n]+'|[\w-]+)\s*\][ \t]*(?:#.*)?\n?""", re.MULTILINE
)


def keys_of(member: DraftMember) -> dict[str, Any]:
    """The member's keys in a team file, less any that its kind does not take."""
    shown = {
        "kind": member.kind != "agent" and member.kind,
        "role": member.has_role and printable(member.role),
        "members": member.members,
        "reviewer": member.has_reviewer and member.reviewer,
        "tools": member.has_tools and member.tools,
    }
    keys = {key: value for key, value in shown.items() if value}
    keys |= {key: value for key, value in member.settings.items() if key not in shown}
    unfit = [key for key, (other, value) in ONLY_FOR.items() if keys.get(other) != value]
    return {key: copy(value) for key, value in keys.items() if key not in unfit}


def text_of(draft: TeamDraft, *, whole: bool = False) -> str:
    """The draft's file. A member from another file is written into it if it was edited, or with `whole`."""
    declared = TeamFile.of_text(draft.text).members if draft.text else {}
    renamed = {each.was: name for name, each in draft.members.items() if each.was and each.was != name}
    document = tomlkit.parse(_rename(_remove(draft.text, _removed(draft, declared)), renamed))
    _follow_renames(document, renamed)
    if not draft.text and draft.about:
        document.add(tomlkit.comment(one_line(printable(draft.about))))
    if document.get("start") != draft.start:
        document["start"] = draft.start
    if not draft.path:
        document["shared"] = False
    for name in dict.fromkeys(path[-1] for path in draft.walk()):
        member = draft.members[name]
        keys, before = keys_of(member), member.settings
        if member.was in declared:
            _update(document[_section_of(member)][name], keys, before)
        elif whole or name != member.was or keys != before or not draft.text:
            _add(document, _section_of(member), name, keys)
    return tomlkit.dumps(document)


def _section_of(member: DraftMember) -> str:
    return "agents" if member.kind == "agent" else "teams"


def _removed(draft: TeamDraft, declared: dict[str, Member]) -> set[str]:
    """The file's members that have left the team, unless a team of the file that is apart from it holds them."""
    names = {name.casefold(): name for name in declared}

    def under(tops: Collection[str]) -> set[str]:
        found = {names[top.casefold()] for top in tops if top.casefold() in names}
        return found.union(*(under(getattr(declared[name], "members", ())) for name in found))

    return declared.keys() - under(draft.apart) - {member.was for member in draft.members.values()}


def _remove(text: str, names: Collection[str]) -> str:
    """The text without these members. The comments in a table stay, as the last of them may be about the next."""
    document, headed = tomlkit.parse(text), _headed(text)
    for section in SECTIONS:
        for name in [name for name in document.get(section, {}) if name in names]:
            if name in headed:
                document[section][name].clear()
            else:
                del document[section][name]
    return _each_header(tomlkit.dumps(document), lambda name, header: "" if name in names else header[0])


def _rename(text: str, names: dict[str, str]) -> str:
    """tomlkit cannot rename a table where it stands, so a header is rewritten as text."""

    def renamed(name: str, header: re.Match[str]) -> str:
        key = tomlkit.key(names[name]).as_string() if name in names else header["key"]
        return text[header.start() : header.start("key")] + key + text[header.end("key") : header.end()]

    document, headed = tomlkit.parse(_each_header(text, renamed)), _headed(text)
    for section in SECTIONS:
        inline = [name for name in tomlkit.parse(text).get(section, {}) if name in names and name not in headed]
        for name, table in [(name, document[section].pop(name)) for name in inline]:
            document[section][names[name]] = table
    return tomlkit.dumps(document)


def _headed(text: str) -> set[str]:
    return {header["key"].strip("\"'") for header in _HEADER.finditer(text)}


def _each_header(text: str, change: Callable[[str, re.Match[str]], str]) -> str:
    return _HEADER.sub(lambda header: change(header["key"].strip("\"'"), header), text)


def _follow_renames(document: TOMLDocument, renamed: dict[str, str]) -> None:
    """Have every team of the file, also one that the draft does not reach, use the new names."""
    names = {old.casefold(): new for old, new in renamed.items()}
    for team in document.get("teams", {}).values():
        for at, name in enumerate(list(team.get("members", []))):
            if name.casefold() in names:
                team["members"][at] = names[name.casefold()]
        if team.get("reviewer", "").casefold() in names:
            team["reviewer"] = names[team["reviewer"].casefold()]


def _add(document: TOMLDocument, section: str, name: str, keys: dict[str, Any]) -> None:
    """Add a member as the others of its section are written: under a header, inline, or by a dotted key."""
    tables = document.setdefault(section, tomlkit.table(is_super_table=True))
    is_inline = isinstance(tables, InlineTable)
    is_dotted = any(key and key.key == section and key.is_dotted() for key, _ in document.body)
    _update(table := tomlkit.inline_table() if is_inline or is_dotted else tomlkit.table(), keys, {})
    if is_dotted:
        document.append(tomlkit.key([section, name]), table)
    else:
        tables[name] = table


def _update(table: Any, keys: dict[str, Any], before: dict[str, Any]) -> None:
    for key in before.keys() - keys.keys():
        table.pop(key, None)
    for key, value in keys.items():
        if value == before.get(key):
            continue
        if isinstance(value, list) and key in table:
            _update_list(table[key], value)
        elif isinstance(value, list):
            table[key] = tomlkit.array().multiline(len(repr(value)) > LONGEST_LINE)
            table[key].extend(value)
        else:
            table[key] = tomlkit.string(value, multiline="\n" in value) if isinstance(value, str) else value


def _update_list(written: list[str], wanted: list[str]) -> None:
    for at in reversed(range(len(written))):
        if written[at] not in wanted:
            del written[at]
    for at, entry in enumerate(wanted):
        if entry not in written:
            written.insert(at, entry)
