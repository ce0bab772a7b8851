"""An outside agent's calls to its own tools, as it reports them."""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from acp import schema

from teamroom.agents.outside.tool_server import NAME
from teamroom.agents.outside.working_copy import WorkingCopy
from teamroom.workspace.text.wording import listed, one_line, spelt_out

Update = schema.ToolCallStart | schema.ToolCallProgress | schema.ToolCallUpdate
ON_FILES = ("read", "edit", "delete", "move")
OUR_TOOLS = ("mcp__{server}__{tool}", "{server}: {tool}", "{server}_{tool}")
"""How Claude Code, Codex and opencode title a call to an MCP server."""
OUR_TOOL_IDS = "mcp_{server}_{tool}__"
"""How Gemini CLI begins the id of one."""


@dataclass
class OwnCall:
    """All that has been reported of one call. An update has only the fields that have changed."""

    their_id: str = ""
    title: str = ""
    kind: str = "other"
    status: str = "pending"
    raw_input: Any = None
    raw_output: Any = None
    locations: list[schema.ToolCallLocation] = field(default_factory=list)
    content: list[object] = field(default_factory=list)
    id: str = ""
    """Its id in the journal, once it is there."""

    def apply(self, update: Update) -> None:
        for name in ("title", "kind", "status", "raw_input", "raw_output", "locations", "content"):
            if (value := getattr(update, name)) is not None:
                setattr(self, name, value)

    @property
    def is_over(self) -> bool:
        return self.status in ("completed", "failed")

    @property
    def is_described(self) -> bool:
        """Whether it can be shown. Agents announce a call before their model has written its arguments."""
        return bool(self.raw_input or self.paths) or self.status != "pending"

    @property
    def diffs(self) -> list[schema.FileEditToolCallContent]:
        return [each for each in self.content if isinstance(each, schema.FileEditToolCallContent)]

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys([*(each.path for each in self.locations), *(each.path for each in self.diffs)]))

    @property
    def command(self) -> str:
        command = self.raw_input.get("command") if isinstance(self.raw_input, dict) else None
        return command if isinstance(command, str) else ""

    @property
    def input(self) -> str:
        """All that it is called with. A command is given as a shell would read it."""
        if not self.command:
            return _as_text(self.raw_input) or self.title
        rest = (f"{key}: {_as_text(value) or value}" for key, value in self.raw_input.items() if key != "command")
        return "\n".join([self.command, *rest])

    @property
    def output(self) -> str:
        blocks = (each.content for each in self.content if isinstance(each, schema.ContentToolCallContent))
        text = "\n".join(each.text for each in blocks if isinstance(each, schema.TextContentBlock))
        return text or _as_text(self.raw_output)

    def is_to_teamroom(self, tools: Collection[str]) -> bool:
        """Whether it is a call to one of these tools of ours, which is shown and approved as it reaches us."""
        is_a_command = isinstance(self.raw_input, dict) and "command" in self.raw_input  # a model words its title
        titles = {form.format(server=NAME, tool=tool) for form in OUR_TOOLS for tool in tools}
        openings = tuple(OUR_TOOL_IDS.format(server=NAME, tool=tool) for tool in tools)
        return (self.title in titles or self.their_id.startswith(openings)) and not (is_a_command or self.paths)

    def subject(self, copy: WorkingCopy) -> str:
        """What it acts on, in a line: its files, its command, or else the agent's own title for it."""
        if self.kind in ON_FILES and self.paths:
            text = listed([copy.name_of(path) or path for path in self.paths], 5)
        else:
            text = self.command if self.kind == "execute" and self.command else self.title
        return one_line(spelt_out(without_folder(text, copy))) or "something"


def without_folder(text: str, copy: WorkingCopy) -> str:
    """The text with the copy's paths as the person knows them, by their names in the workspace."""
    return text.replace(f"{copy.root}/", "")


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False, indent=2) if value else ""
