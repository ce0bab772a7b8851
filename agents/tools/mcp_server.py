"""One MCP server: connected when it is first needed, and again after it has died or hung."""

import asyncio
import json
import logging
import os
import re
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, MCPError, types
from mcp.client.oauth import AuthorizationRequiredError
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from teamroom.agents.models.messages import ToolSpec
from teamroom.agents.models.wire.json_text import parse_json
from teamroom.agents.network import http_client
from teamroom.agents.teams.external import Server
from teamroom.agents.tools import functions, mcp_oauth
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.tool import Tool
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import secrets
from teamroom.workspace.text.wording import one_line

STARTING = 60
"""Seconds that a server may take to start, which may include fetching its own packages."""
NETWORK = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS")
"""Variables that a server needs behind a proxy, and that the SDK does not pass on."""


class Connection:
    def __init__(self, name: str, server: Server, keys: dict[str, str], log: Path) -> None:
        self._name, self._server, self._log = name, server, log
        self._key = keys.get(server.key_variable or "", "")
        self._holding: tuple[asyncio.Task[None], asyncio.Future[Client]] | None = None
        secrets.register(value for name, value in server.env.items() if re.search("KEY|TOKEN|SECRET|PASSWORD", name))

    async def tools(self) -> dict[str, Tool]:
        """The server's tools, keyed by its own names. Each Tool's name starts with the server's, so none clash."""
        async with self._connected(max(STARTING, self._server.timeout)) as client:
            found = (page := await client.list_tools()).tools
            while page.next_cursor:
                found += (page := await client.list_tools(cursor=page.next_cursor)).tools
        return {each.name: self._tool(each) for each in found}

    async def close(self) -> None:
        if holding := self._holding:
            self._holding = None
            holding[0].cancel()
            await asyncio.wait([holding[0]])

    def _tool(self, listed: types.Tool) -> Tool:
        name = re.sub(r"[^a-zA-Z0-9_-]", "_", f"{self._name}_{listed.name}")[:64]

        async def call(**arguments: Any) -> str:
            async with self._connected(self._server.timeout) as client:
                try:
                    result = await client.call_tool(listed.name, arguments)
                except MCPError as error:  # a refusal is no reason to end the server, with its state and other calls
                    if error.code == types.CONNECTION_CLOSED:
                        raise
                    result = types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
            text = _text(result)
            if result.is_error:
                raise Problem(one_line(text, 2000))
            return text

        async def warning(context: ToolContext, arguments: dict[str, Any]) -> tuple[str, str]:
            question = f"{context.agent.name} wants to call {listed.name} on the MCP server {self._name}."
            return question, json.dumps(arguments, ensure_ascii=False, indent=2)

        spec = ToolSpec(name, one_line(listed.description or "", 1000), {"properties": {}, **listed.input_schema})
        return Tool(spec, functions.wrap_external(name, call), None, warning=warning if self._server.ask else None)

    @asynccontextmanager
    async def _connected(self, seconds: float) -> AsyncIterator[Client]:
        if self._holding is None or self._holding[0].done():
            ready: asyncio.Future[Client] = asyncio.get_running_loop().create_future()
            self._holding = asyncio.create_task(self._hold(ready)), ready
        try:
            async with asyncio.timeout(max(STARTING, seconds)):
                client = await asyncio.shield(self._holding[1])
            async with asyncio.timeout(seconds):
                yield client
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            await self.close()
            if isinstance(error, AuthorizationRequiredError):
                if self._server.url and error.challenge:
                    mcp_oauth.note_challenge(self._server.url, error.challenge)
                fix = f"The person can run `teamroom login {self._name}`."
                raise Problem(f"The MCP server {self._name} wants a sign-in. {fix}") from None
            why = (
                f"did not answer within {seconds:g} s"
                if isinstance(error, TimeoutError)
                else f"failed ({one_line(str(error) or repr(error))})"
            )
            where = f" Its own messages are in {self._log}." if self._server.command else ""
            raise Problem(f"The MCP server {self._name} {why}.{where}") from None

    async def _hold(self, ready: asyncio.Future[Client]) -> None:
        """Connect, and stay connected until cancelled.

        The SDK's contexts must be exited by the task that entered them.
        """
        try:
            async with AsyncExitStack() as stack:
                ready.set_result(await stack.enter_async_context(Client(await self._transport(stack))))
                await asyncio.Event().wait()
        except Exception as error:
            logging.getLogger("teamroom").info("The MCP server %s ended", self._name, exc_info=error)
            with suppress(asyncio.InvalidStateError):
                ready.set_exception(error)

    async def _transport(self, stack: AsyncExitStack) -> Any:
        server = self._server
        if server.url:
            auth = None if server.key_variable or httpx2.URL(server.url).userinfo else mcp_oauth.auth_for(server.url)
            http = http_client(server.url, self._key, auth=auth, timeout=httpx2.Timeout(None, connect=10))
            return streamable_http_client(server.url, http_client=await stack.enter_async_context(http))
        env = {name: value for name, value in os.environ.items() if name.upper() in NETWORK} | server.env
        env |= {server.key_variable: self._key} if server.key_variable and self._key else {}
        parameters = StdioServerParameters(
            command=server.command, args=server.args, env=env, encoding_error_handler="replace"
        )
        out, into = os.pipe()
        threading.Thread(target=self._keep_log, args=(out,), daemon=True).start()
        return stdio_client(parameters, errlog=stack.enter_context(os.fdopen(into, "w")))

    def _keep_log(self, pipe: int) -> None:
        """Copy the server's stderr to the log, with keys redacted: a server may print the key that it was given."""
        with os.fdopen(pipe, encoding="utf-8", errors="replace") as lines:
            for line in lines:
                with suppress(OSError), self._log.open("a", encoding="utf-8") as log:
                    log.write(secrets.redact(line))


def _text(result: types.CallToolResult) -> str:
    """A result's parts, and then its structured content, unless they already give that."""
    parts = [_part(part) for part in result.content]
    data = result.structured_content
    plain = data["result"] if isinstance(data, dict) and data.keys() == {"result"} else data  # how SDKs wrap a value
    forms = (parts, [parse_json(part) for part in parts])
    if data is not None and not any(form in ([data], [plain], plain) for form in forms):
        parts.append(json.dumps(data, ensure_ascii=False))
    return "\n".join(parts)


def _part(part: types.ContentBlock) -> str:
    if isinstance(part, types.ResourceLink):
        return " · ".join(filter(None, [part.title or part.name, str(part.uri), part.description]))
    return getattr(getattr(part, "resource", part), "text", f"({part.type} left out)")
