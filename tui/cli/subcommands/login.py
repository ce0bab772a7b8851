"""`login`: signing in to a ChatGPT plan or an MCP server, or saving a provider's key."""

import asyncio
import sys
import threading
from argparse import Namespace
from contextlib import suppress

import httpx2

from teamroom.agents.models import providers
from teamroom.agents.network import is_loopback
from teamroom.tui.cli import model_login, output
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.folder import Folder
from teamroom.workspace.settings import config


def login_command(args: Namespace, _: Folder) -> int:
    if not args.server and (args.forget or not (sys.stdin and sys.stdin.isatty())):
        raise Problem("Say to what: chatgpt, a provider such as anthropic, or an MCP server.")
    name, hosted, servers = args.server or model_login.pick_provider(), model_login.hosted(), config.table("mcp")
    if args.account and not (name in hosted and hosted[name].issuer):
        raise Problem("--account is only for `teamroom login chatgpt`.")
    if args.server in servers:
        return _mcp_server(args)
    if name not in hosted:
        if (provider := providers.table().get(name)) and provider.is_hosted:
            raise Problem(f"{name} has no address. Set {provider.url_variable or f'url under [providers.{name}]'}.")
        known = suggest(name, [*hosted, *servers])
        raise Problem(f"{name} is no provider that takes a key, and config.toml has no [mcp.{name}]. {known}")
    output.out(model_login.log_out(name, args.account) if args.forget else model_login.log_in(name, args.account))
    return 0


def _mcp_server(args: Namespace) -> int:
    from teamroom.agents.tools import mcp_oauth  # slow to load

    if args.forget:
        asyncio.run(mcp_oauth.sign_out(args.server))
        output.out(f"You are signed out of {args.server}.")
        return 0
    output.err(model_login.OVER_SSH)
    threading.Thread(target=_follow_pasted, daemon=True).start()
    has_token = asyncio.run(mcp_oauth.sign_in(args.server))
    output.out(f"You are signed in to {args.server}." if has_token else f"{args.server} did not ask you to sign in.")
    return 0


def _follow_pasted() -> None:
    """Do here what a browser elsewhere could not: bring the redirect to the port that waits for it."""
    # Unbuffered, as a thread that waits in sys.stdin holds a lock which the interpreter needs at exit.
    with (
        suppress(OSError, ValueError, AttributeError),
        open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as lines,
    ):
        for line in lines:
            with suppress(ValueError, httpx2.HTTPError, httpx2.InvalidURL):
                if is_loopback(url := line.decode().strip()):
                    httpx2.get(url, trust_env=False)
