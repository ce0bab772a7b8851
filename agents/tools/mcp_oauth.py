"""Signing in to an MCP server with OAuth. The SDK keeps and refreshes the tokens, in the user's state folder."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import httpx2
from mcp.client.oauth import (
    AuthorizationHandler,
    Challenge,
    FileOAuthStore,
    OAuthApp,
    OAuthError,
    UserAuth,
    authorize_in_browser,
)

from teamroom.agents.network import http_client
from teamroom.agents.teams import external
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.settings import home
from teamroom.workspace.text.wording import one_line

PROBES = ({"method": "ping"}, {"method": "tools/call", "params": {"name": "teamroom-sign-in-check", "arguments": {}}})
"""Requests that do nothing, but that a server may want a sign-in for. No server has that tool."""


def auth_for(url: str, handler: AuthorizationHandler | None = None) -> UserAuth:
    """What adds the user's token to requests. With no `handler`, nobody is asked to sign in, and a request fails."""
    store = FileOAuthStore(home.state_dir() / "mcp", encryption_key=None)
    app = OAuthApp("teamroom", store=store, authorization_handler=handler, http_client_factory=lambda: http_client(url))
    return app.auth(url, user_id="local")


async def sign_in(name: str) -> bool:
    """Have the person sign in if the server asks for that or offers it, and return whether there is then a token."""
    auth = auth_for(url := _url_of(name), authorize_in_browser)
    try:
        if challenge := _noted_challenge(url):
            await authorize_in_browser(auth, challenge)
            return True
        async with http_client(url, auth=auth) as http:
            for probe in PROBES:
                headers = {"Accept": "application/json, text/event-stream"}
                await http.post(url, json={"jsonrpc": "2.0", "id": 1, **probe}, headers=headers)
                if await auth.get_tokens():
                    return True
        if offers_it := await _offers_sign_in(auth):  # it may guard only some of its tools
            await auth.authorize()
        return offers_it
    except (OAuthError, httpx2.HTTPError) as error:
        fix = f"Try again, or give a token with key_variable under [mcp.{name}]."
        raise Problem(f"Signing in to {name} failed ({one_line(str(error) or repr(error))}). {fix}") from None


async def _offers_sign_in(auth: UserAuth) -> bool:
    try:
        await auth.discover()
    except OAuthError as error:
        if error.reason != "metadata_not_found":
            raise
        return False
    return True


def note_challenge(url: str, challenge: Challenge) -> None:
    """Keep what a server asked of a run, for the next sign-in. It may name an issuer or a scope that no probe would."""
    with suppress(OSError):
        _challenge_file(url).parent.mkdir(parents=True, exist_ok=True)
        _challenge_file(url).write_text(challenge.model_dump_json(), encoding="utf-8")


def _noted_challenge(url: str) -> Challenge | None:
    """The challenge that a run noted, if any. It is used once, as the server may have changed since."""
    with suppress(OSError, ValueError):
        noted = _challenge_file(url).read_bytes()
        _challenge_file(url).unlink()
        return Challenge.model_validate_json(noted)
    return None


def _challenge_file(url: str) -> Path:
    return home.state_dir() / "mcp-challenges" / sha256(url.encode()).hexdigest()


async def sign_out(name: str) -> None:
    try:
        await auth_for(_url_of(name)).delete_tokens()
    except OAuthError as error:
        raise Problem(f"The tokens for {name} could not be removed ({one_line(str(error))}).") from None


def _url_of(name: str) -> str:
    urls = {each: server.url for each, server in external.servers().items() if server.url and not server.key_variable}
    if name not in urls:
        raise Problem(f"config.toml has no [mcp.{name}] with a url and no key_variable. {suggest(name, urls)}".strip())
    return urls[name]
