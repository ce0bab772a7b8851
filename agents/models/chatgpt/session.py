"""Keeping a signed-in session alive, and ending it."""

import asyncio
import time
from collections.abc import AsyncGenerator

import httpx2

from teamroom.agents.models.chatgpt import accounts, issuer
from teamroom.agents.models.chatgpt.accounts import Account, Accounts, Tokens
from teamroom.agents.models.chatgpt.issuer import IssuerError
from teamroom.agents.models.messages import ModelError
from teamroom.agents.models.providers import Provider
from teamroom.agents.models.wire.refusals import Refusal
from teamroom.workspace.errors import Problem

SIGN_IN = "Run `teamroom login chatgpt`."
HAS_ENDED = "Your ChatGPT sign-in has ended. Run `teamroom login chatgpt`, or add --forget to do without it."
MARGIN = 120
"""Seconds before its end at which an access token is renewed."""
ENDED = (
    "invalid_grant",
    "invalid_refresh_token",
    "token_expired",
    "refresh_token_expired",
    "refresh_token_invalidated",
    "refresh_token_reused",
)
"""The errors which say that a refresh token will never work again."""
REVOKING_PAUSES = (0.5, 2)


class Bearer(httpx2.Auth):
    """Adds the active account's access token to each request.

    The token is read anew each time, since another process may have renewed it or signed out.
    """

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._renewing = asyncio.Lock()

    async def async_auth_flow(self, request: httpx2.Request) -> AsyncGenerator[httpx2.Request, httpx2.Response]:
        token = await self._token()
        request.headers["Authorization"] = f"Bearer {token}"
        response = yield request
        if response.status_code == httpx2.codes.UNAUTHORIZED:
            request.headers["Authorization"] = f"Bearer {await self._token(refused=token)}"
            yield request

    async def _token(self, refused: str = "") -> str:
        try:
            _, tokens = require(accounts.read(), self._provider)
            if _is_fresh(tokens, refused):
                return tokens.access
            # A refresh token works once. A thread outlasts a cancelled call, so the next one is always saved.
            async with self._renewing:
                return await asyncio.to_thread(_renew, self._provider, refused)
        except Problem as problem:
            raise ModelError(str(problem)) from None


def require(known: Accounts, provider: Provider) -> tuple[Account, Tokens]:
    """The active account and its tokens. It is a Problem if they cannot pay for a call."""
    account = known.find(provider)
    if account and account.has_ended:
        raise Problem(HAS_ENDED)
    if not (account and account.tokens):
        raise Problem(f"You are not signed in to ChatGPT. {SIGN_IN}")
    if not account.may_use_plan:
        raise Problem(f"You have not allowed teamroom to use your ChatGPT plan. {SIGN_IN}")
    return account, account.tokens


def _is_fresh(tokens: Tokens, refused: str) -> bool:
    return tokens.access != refused and time.time() < tokens.expires - MARGIN


def _renew(provider: Provider, refused: str) -> str:
    with accounts.changing() as known:
        account, old = require(known, provider)
        if _is_fresh(old, refused):  # another process was first
            return old.access
        try:
            account.tokens = issuer.grant(account, grant_type="refresh_token", refresh_token=old.refresh).tokens(old)
        except IssuerError as error:
            if error.code in ENDED:
                account.tokens, account.has_ended = None, True
                raise Problem(HAS_ENDED) from None
            if old.access != refused and time.time() < old.expires:
                return old.access
            why = f"sign-in could not be renewed: {error.why}"
            if error.is_transient:
                raise Refusal(f"the {why}") from None
            raise Problem(f"Your ChatGPT {why}. {SIGN_IN}") from None
        return require(known, provider)[1].access


def sign_out(label: str | None) -> bool:
    """Remove the tokens of this account, or of every one. Returns whether OpenAI confirmed that they are revoked."""
    confirmed = True
    with accounts.changing() as known:
        if label and label not in known.by_label:
            raise Problem(f"No ChatGPT account is called {label}. There is: {', '.join(known.by_label) or 'none'}.")
        for name, account in known.by_label.items():
            if label in (None, name):
                tokens, account.tokens, account.has_ended = account.tokens, None, False
                if tokens and tokens.refresh:
                    confirmed &= _revoked(account, tokens)
    return confirmed


def _revoked(account: Account, tokens: Tokens) -> bool:
    for pause in (0, *REVOKING_PAUSES):
        time.sleep(pause)
        try:
            issuer.revoke(account, tokens.refresh)
        except IssuerError as error:
            if not error.is_transient:
                break
        else:
            return True
    return False
