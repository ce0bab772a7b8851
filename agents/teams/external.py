"""How a team file names a tool that is not teamroom's own, and the MCP servers in the user's config."""

import re

from msgspec import Struct

from teamroom.workspace.errors import suggest
from teamroom.workspace.settings import config
from teamroom.workspace.settings.config import Amount, Url

MCP, LANGCHAIN = "mcp:", "langchain:"


class Server(Struct, kw_only=True):
    command: str = ""
    args: list[str] = []
    env: dict[str, str] = {}
    url: Url | None = None
    key_variable: str | None = None
    """The variable that holds its key, which is sent as a bearer token or set in the command's environment."""
    ask: bool = True
    timeout: Amount = 60

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("give either command or url")


def servers() -> dict[str, Server]:
    return config.section("mcp", Server)


def is_external(entry: str) -> bool:
    return entry.startswith((MCP, LANGCHAIN))


def server_of(entry: str) -> str:
    return entry.removeprefix(MCP).partition("/")[0]


def fault(entry: str) -> str:
    """What is wrong with a tool entry, or an empty string. Nothing is started or imported to find out."""
    if entry.startswith(LANGCHAIN):
        is_a_path = re.fullmatch(r"\w+(?:[.:]\w+)+", entry.removeprefix(LANGCHAIN))
        return "" if is_a_path else "Give an import path, as in langchain:package.module.Class."
    name, known = server_of(entry), servers()
    return "" if name in known else f"Declare [mcp.{name}] in your config.toml. {suggest(name, known)}".strip()


def risk(entry: str) -> str:
    """The program that a tool entry would start or the code that it would import, in words. Empty if neither."""
    if entry.startswith(LANGCHAIN):
        return f"import {entry.removeprefix(LANGCHAIN)}"
    server = servers().get(server_of(entry)) if entry.startswith(MCP) else None
    return f"start {' '.join([server.command, *server.args])}" if server and server.command else ""
