"""Offering teamroom's tools to an outside agent, as an MCP server. That is how it gets passages that it can cite."""

import asyncio
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, cast

from acp.schema import McpServerStdio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from teamroom.agents.models.messages import ToolSpec
from teamroom.agents.outside import relay
from teamroom.agents.outside.program import LONGEST_LINE
from teamroom.agents.outside.session import ToolRequest
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import link

NAME = "teamroom"


class ToolServer:
    """It listens on a socket that only the user can reach, and passes each call to `put`."""

    def __init__(self, folder: Folder, id: str, specs: list[ToolSpec], put: Callable[[ToolRequest], None]) -> None:
        self._specs, self._put = specs, put
        self._socket = link.socket_path(folder).with_name(f"tools-{id}.sock")
        self._listener: asyncio.Server | None = None

    async def start(self) -> McpServerStdio:
        """Listen, and return what tells an agent how to connect."""
        self._listener = await asyncio.start_unix_server(self._serve, self._socket, limit=LONGEST_LINE)
        return McpServerStdio(name=NAME, command=sys.executable, args=["-I", relay.__file__, str(self._socket)], env=[])

    def close(self) -> None:
        """Stop listening. A connection ends with the agent's process."""
        if self._listener:
            self._listener.close()
        self._socket.unlink(missing_ok=True)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        server = Server(NAME, on_list_tools=self._list, on_call_tool=self._call)
        lines = cast(Any, _Lines(reader, writer))
        try:
            with suppress(Exception):  # however the connection breaks, the agent is told by its own MCP client
                async with stdio_server(lines, lines) as (incoming, outgoing):
                    await server.run(incoming, outgoing, server.create_initialization_options())
        finally:
            writer.close()

    async def _list(self, *_: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=each.name, description=each.description, input_schema=each.parameters)
            for each in self._specs
        ]
        return types.ListToolsResult(tools=tools)

    async def _call(self, _: object, asked: types.CallToolRequestParams) -> types.CallToolResult:
        self._put(request := ToolRequest(asked.name, asked.arguments or {}))
        ok, text = await request.result
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=not ok)


class _Lines:
    """A connection as the text file that the SDK's server reads and writes."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    def __aiter__(self) -> "_Lines":
        return self

    async def __anext__(self) -> str:
        return (await anext(self._reader)).decode(errors="replace")

    async def write(self, text: str) -> None:
        self._writer.write(text.encode(errors="replace"))

    async def flush(self) -> None:
        await self._writer.drain()
