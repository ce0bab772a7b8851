"""Requests to OpenAI's authorization server. None follows a redirect, and no error quotes a token."""

import time
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

import httpx2
import msgspec

from teamroom.agents.models.chatgpt.accounts import Account, Tokens
from teamroom.agents.network import blocking_http_client
from teamroom.workspace.settings import secrets
from teamroom.workspace.text.wording import one_line

AUTHORIZE, TOKEN = "/api/accounts/authorize", "/api/accounts/oauth/token"
DISCOVERY = "/.well-known/openid-configuration"
TIMEOUT = 20
T = TypeVar("T")


@dataclass
class IssuerError(Exception):
    why: str
    code: str = ""
    """OAuth's name for the error, if the server gave one."""
    is_transient: bool = False


class Grant(msgspec.Struct):
    """The token endpoint's answer."""

    access_token: Annotated[str, msgspec.Meta(pattern=r"^[!-~]*\Z")] = ""
    refresh_token: str = ""
    id_token: str = ""
    expires_in: float = 0
    scope: str = ""

    def tokens(self, before: Tokens | None = None) -> Tokens:
        """The tokens to keep. What a refresh leaves out stays as it was `before`."""
        refresh = self.refresh_token or (before.refresh if before else "")
        scopes = self.scope.split() or (before.scopes if before else [])
        return Tokens(self.access_token, refresh, time.time() + self.expires_in, scopes)


def grant(account: Account, **fields: str) -> Grant:
    form = {"client_id": account.client_id, "resource": account.resource, **fields}
    return _parsed(_request(account.issuer + TOKEN, form), Grant)


def revoke(account: Account, refresh_token: str) -> None:
    form = {"token": refresh_token, "token_type_hint": "refresh_token", "client_id": account.client_id}
    _request(_published(account.issuer, "revocation_endpoint"), form)


def signing_keys(issuer: str) -> dict[str, Any]:
    return _parsed(_request(_published(issuer, "jwks_uri")), dict[str, Any])


def _published(issuer: str, name: str) -> str:
    """An address from the issuer's discovery document. It must be the issuer's own."""
    url = _parsed(_request(issuer + DISCOVERY), dict[str, Any]).get(name)
    if not (isinstance(url, str) and url.startswith(f"{issuer}/")):
        raise IssuerError(f"{issuer} names no {name} of its own")
    return url


def _request(url: str, form: dict[str, str] | None = None) -> httpx2.Response:
    host = httpx2.URL(url).host
    try:
        with blocking_http_client(url, timeout=TIMEOUT) as http:
            response = http.request("POST" if form else "GET", url, data=form)
    except httpx2.HTTPError:
        raise IssuerError(f"{host} cannot be reached", is_transient=True) from None
    if response.is_success:
        return response
    code, status = _error_code(response), response.status_code
    why = f"{host} answered HTTP {status}" + (f", {code}" if code else "")
    raise IssuerError(why, code, is_transient=response.is_server_error or status == httpx2.codes.TOO_MANY_REQUESTS)


def _error_code(response: httpx2.Response) -> str:
    try:
        body = response.json()
    except ValueError:
        return ""
    match body:
        case {"error": str(code)} | {"error": {"code": str(code)}}:
            return one_line(secrets.redact(code), 60)
    return ""


def _parsed(response: httpx2.Response, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(response.content, type=kind)
    except msgspec.DecodeError:
        raise IssuerError(f"{response.url.host} gave an answer that cannot be read", is_transient=True) from None
