"""One attempt to sign in: OAuth's code flow with PKCE, which registers teamroom with the account the first time.

The MCP SDK's client cannot do this. Here the client's id comes back with the code, and there is an ID token to verify.
"""

import base64
import hashlib
import queue
import secrets
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, quote, urlencode

import jwt

from teamroom.agents.models.chatgpt import accounts, issuer
from teamroom.agents.models.chatgpt.accounts import PLAN_SCOPE, Account
from teamroom.agents.models.chatgpt.issuer import IssuerError
from teamroom.agents.models.providers import Provider
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import one_line

NEW_CLIENT = "dynamic_agent_client"
SCOPES = f"openid profile email offline_access resource.invoke {PLAN_SCOPE}"
CLOCK_SKEW = 300
"""Seconds by which this machine's clock may be wrong."""
Callback = dict[str, str]
"""The query with which OpenAI sends the browser back."""


class Attempt:
    """Use it in a `with`: show `url` to the person, wait for `callback`, and `finish` with that."""

    def __init__(self, provider: Provider, label: str | None = None) -> None:
        known = accounts.read()
        self.label, self._host_id = label or known.active, accounts.host_id()
        self._account = known.find(provider, self.label)
        self._provider = provider
        self._state, self._nonce, self._verifier = (secrets.token_urlsafe(32) for _ in range(3))
        self._callbacks = queue.SimpleQueue[Callback]()
        self._listener = _Listener(self)
        self._redirect_uri = f"http://127.0.0.1:{self._listener.server_port}/auth/callback"

    def __enter__(self) -> Self:
        threading.Thread(target=self._listener.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._listener.shutdown()
        self._listener.server_close()

    @property
    def is_first(self) -> bool:
        """Whether this account has never been signed in to here."""
        return not (self._account and self._account.subject)

    @property
    def url(self) -> str:
        """The address to open in a browser. It is printed, so it has no `id_token_hint`."""
        account = self._account
        challenge = base64.urlsafe_b64encode(hashlib.sha256(self._verifier.encode()).digest())
        query = {
            "client_id": account.client_id if account else NEW_CLIENT,
            "agent_name_hint": "" if account else "teamroom",
            "ext_agent_host_id": self._host_id,
            "login_hint": account.email if account else "",
            "prompt": "consent" if account and account.declined else "",
            "response_type": "code",
            "redirect_uri": self._redirect_uri,
            "scope": SCOPES,
            "resource": self._provider.address,
            "state": self._state,
            "nonce": self._nonce,
            "code_challenge_method": "S256",
            "code_challenge": challenge.decode().rstrip("="),
        }
        given = {name: value for name, value in query.items() if value}
        return f"{self._provider.issuer}{issuer.AUTHORIZE}?{urlencode(given, quote_via=quote)}"

    def receive(self, address: str) -> bool:
        """Take the address that the browser was sent back to, and say whether it belongs to this attempt."""
        callback = dict(parse_qsl(address.strip().partition("?")[2].partition("#")[0]))
        is_ours = secrets.compare_digest(callback.get("state", "").encode(), self._state.encode())
        if is_ours:
            self._callbacks.put(callback)
        return is_ours

    def callback(self) -> Callback | None:
        return None if self._callbacks.empty() else self._callbacks.get()

    def finish(self, callback: Callback) -> Account:
        """Exchange the code for tokens, verify whose they are, and make that account the active one."""
        account = self._registered(callback)
        try:
            granted = issuer.grant(
                account,
                grant_type="authorization_code",
                code=callback.get("code", ""),
                code_verifier=self._verifier,
                redirect_uri=self._redirect_uri,
            )
            identity = self._verified(granted.id_token, account)
        except IssuerError as error:
            needs = "" if error.is_transient else " It needs a Plus or Pro plan. --account NAME adds another account."
            raise Problem(f"Signing in to ChatGPT failed: {error.why}. Try again.{needs}") from None
        if account.subject not in ("", identity["sub"]):
            raise Problem(f"That is not the account of {account.email}. To add another, give --account NAME.")
        account.subject, account.email = identity["sub"], one_line(str(identity.get("email", "")))
        account.tokens, account.has_ended = granted.tokens(), False
        account.declined = not account.may_use_plan
        with accounts.changing() as known:
            known.by_label[self.label] = account
            known.active = known.active if account.declined else self.label
        if account.declined:
            raise Problem(
                "You signed in, but did not allow teamroom to use your plan. "
                "Sign in again to allow it, or give an API key with `teamroom login`."
            )
        return account

    def _registered(self, callback: Callback) -> Account:
        """The registration that the callback is for. A new one is stored at once, as the exchange may yet fail."""
        if error := callback.get("error"):
            why = "you declined" if error == "access_denied" else f"OpenAI answered {one_line(error, 60)}"
            raise Problem(f"You are not signed in to ChatGPT: {why}.")
        client_id = callback.get("client_id")
        if self._account:
            if client_id not in (None, self._account.client_id):
                raise Problem("That sign-in is for another registration. To add an account, give --account NAME.")
            return self._account
        if not client_id or client_id == NEW_CLIENT:
            raise Problem("OpenAI did not finish registering teamroom. Try again, and paste the whole address.")
        account = Account(client_id, self._provider.issuer, self._provider.address)
        with accounts.changing() as known:
            known.by_label[self.label] = account
        return account

    def _verified(self, id_token: str, account: Account) -> dict[str, Any]:
        try:
            keys = jwt.PyJWKSet.from_dict(issuer.signing_keys(account.issuer))
            claims = jwt.decode(
                id_token,
                keys[jwt.get_unverified_header(id_token).get("kid", "")],
                algorithms=["RS256"],
                audience=account.client_id,
                issuer=account.issuer,
                leeway=CLOCK_SKEW,
                options={"require": ["exp", "sub", "nonce"]},
            )
            if claims["nonce"] != self._nonce:
                raise jwt.InvalidTokenError("it is from another sign-in")
        except (jwt.PyJWTError, KeyError) as error:
            fix = "Check this machine's clock, and try again."
            raise Problem(f"Your identity could not be verified ({one_line(str(error), 80)}). {fix}") from None
        return claims


class _Listener(ThreadingHTTPServer):
    def __init__(self, attempt: Attempt) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.attempt = attempt

    def handle_error(self, *_: object, **__: object) -> None:
        """A browser opens spare connections and drops them, which would print a traceback."""


class _Handler(BaseHTTPRequestHandler):
    server: _Listener

    def do_GET(self) -> None:
        is_ours = self.server.attempt.receive(self.path)
        self.send_response(HTTPStatus.OK if is_ours else HTTPStatus.NOT_FOUND)
        self.send_header("Content-Type", "text/plain")
        self.end_headers()
        self.wfile.write(b"Close this tab, and go back to teamroom." if is_ours else b"No sign-in waits for this.")

    def log_message(self, *_: object, **__: object) -> None:
        """Nothing is logged, as the address holds the code."""
