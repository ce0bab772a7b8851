"""The tools of one run. MCP and LangChain tools are loaded when an agent that has them first works."""

from __future__ import annotations

import asyncio
import importlib
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from teamroom.agents.models.wire import schemas
from teamroom.agents.network import is_loopback
from teamroom.agents.teams import external
from teamroom.agents.tools import langchain_bridge
from teamroom.agents.tools.tool import Tool
from teamroom.workspace.errors import Problem, suggest

if TYPE_CHECKING:
    from teamroom.agents.tools.mcp_server import Connection


class Toolbox:
    def __init__(
        self, own: dict[str, Tool], keys: dict[str, str], log: Path, warn: Callable[[str], None], *, private: bool
    ) -> None:
        self._tools, self._keys, self._log, self._warn, self._private = dict(own), keys, log, warn, private
        self._granted: dict[str, list[str]] = {}
        """The names of the tools that each MCP or LangChain entry of a team file stands for."""
        self._served: dict[str, dict[str, Tool]] = {}
        self._connections: list[Connection] = []
        self._opening = asyncio.Lock()

    def __getitem__(self, name: str) -> Tool:
        return self._tools[name]

    def names(self, entries: list[str]) -> list[str]:
        """The names of the tools that these entries of a team file stand for."""
        return list(dict.fromkeys(name for entry in entries for name in self._granted.get(entry, [entry])))

    async def open(self, entries: list[str]) -> None:
        """Load the MCP and LangChain tools among `entries`. One that fails gives a warning, and is left out."""
        for entry in filter(external.is_external, entries):
            async with self._opening:
                if entry not in self._granted:
                    try:
                        self._granted[entry] = [self._add(tool) for tool in self._adapted(await self._load(entry))]
                    except Problem as problem:
                        self._granted[entry] = []
                        self._warn(f"{entry} is left out. {problem}")

    async def close(self) -> None:
        await asyncio.gather(*(connection.close() for connection in self._connections))

    def _adapted(self, tools: list[Tool]) -> list[Tool]:
        """The tools with schemas that providers take. A tool still checks its arguments by its own."""
        found, changed = [], []
        for tool in tools:
            if (parameters := schemas.as_one_object(tool.spec.parameters)) != tool.spec.parameters:
                changed.append(tool.name)
            found.append(replace(tool, spec=replace(tool.spec, parameters=parameters)))
        if changed:
            names = ", ".join(changed)
            self._warn(f"Providers refuse a tool with several forms of arguments, so these are given as one: {names}.")
        return found

    def _add(self, tool: Tool) -> str:
        stem, numbers = tool.name[:60], count(2)
        while self._tools.get(tool.name, tool).function is not tool.function:
            tool = replace(tool, spec=replace(tool.spec, name=f"{stem}_{next(numbers)}"))
        self._tools[tool.name] = tool
        return tool.name

    async def _load(self, entry: str) -> list[Tool]:
        if fault := external.fault(entry):
            raise Problem(fault)
        if entry.startswith(external.LANGCHAIN):
            return [await asyncio.to_thread(langchain_bridge.load, entry.removeprefix(external.LANGCHAIN))]
        name, wanted = external.server_of(entry), entry.partition("/")[2]
        if name not in self._served:
            self._served[name] = await (await self._connect(name)).tools()
        if wanted and wanted not in self._served[name]:
            raise Problem(f"{name} has no such tool. {suggest(wanted, self._served[name])}")
        return [tool for own, tool in self._served[name].items() if wanted in ("", own)]

    async def _connect(self, name: str) -> Connection:
        server = external.servers()[name]
        if self._private and server.url and not is_loopback(server.url):
            raise Problem("This run is private, and that server is on another machine.")
        module = await asyncio.to_thread(importlib.import_module, "teamroom.agents.tools.mcp_server")
        self._connections.append(module.Connection(name, server, self._keys, self._log))
        return self._connections[-1]
