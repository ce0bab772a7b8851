"""Posting a request to a model's server, and handing back the response as an open stream."""

import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import httpx2

from teamroom.agents.models.providers import Api, Endpoint
from teamroom.agents.models.wire import claude
from teamroom.agents.models.wire.refusals import Refusal
from teamroom.agents.network import http_client
from teamroom.workspace.errors import Problem

PATHS = {"chat": "/chat/completions", "responses": "/responses", "messages": "/messages"}
HEADER_VARIABLES = {"openai": {"OPENAI_ORG_ID": "OpenAI-Organization", "OPENAI_PROJECT_ID": "OpenAI-Project"}}
"""By provider, the environment variables that each hold the value of one header."""
CUSTOM_HEADER_VARIABLES = {"openai": "OPENAI_CUSTOM_HEADERS", "anthropic": "ANTHROPIC_CUSTOM_HEADERS"}
"""By provider, the environment variable that holds further headers, one `Name: value` on each line."""


class Transport:
    """The connections to one endpoint."""

    def __init__(self, endpoint: Endpoint, auth: httpx2.Auth | None = None) -> None:
        self._urls = {api: httpx2.URL(endpoint.url.rstrip("/") + path) for api, path in PATHS.items()}
        idle_connections = 0 if endpoint.llama_cpp else 100  # llama.cpp closes one without saying so
        self._client = http_client(
            endpoint.url,
            endpoint.key or "none",  # some servers want a key, and take any
            timeout=httpx2.Timeout(None, connect=10),  # the caller times the silence between events
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=idle_connections),
            follow_redirects=True,
            auth=auth,
        )
        self._client.headers.update({"Accept": "application/json", "Content-Type": "application/json"})
        if endpoint.provider.api == "messages":
            self._client.headers["anthropic-version"] = claude.API_VERSION
        self._client.headers.update(_headers_from_environment(endpoint))

    @asynccontextmanager
    async def post(self, api: Api, body: bytes) -> AsyncIterator[httpx2.Response]:
        """Post a JSON body. Raises Refusal for an error status, and ConnectionError if the connection fails."""
        request = self._client.build_request("POST", self._urls[api], content=body)
        try:
            response = await self._client.send(request, stream=True)
        except (Problem, Refusal):  # from `auth`
            raise
        except Exception as error:  # the TLS and SOCKS libraries raise errors of their own
            raise ConnectionError from error
        try:
            if not response.is_success:
                await response.aread()
                raise Refusal.of(_error_body(response), response)
            yield response
        except httpx2.RequestError as error:
            raise ConnectionError from error
        finally:
            await response.aclose()

    async def close(self) -> None:
        await self._client.aclose()


def _error_body(response: httpx2.Response) -> object:
    try:
        body = response.json()
    except ValueError:
        body = response.text.strip()
    return body or response.reason_phrase


def _headers_from_environment(endpoint: Endpoint) -> dict[str, str]:
    """The headers that the provider's own SDK takes from the environment. No other provider is sent them."""
    if endpoint.spec == endpoint.name:  # a model at --base-url, whatever it is called
        return {}
    provider = endpoint.spec.partition(":")[0]
    headers = dict(
        _checked_header(variable, name, os.environ[variable])
        for variable, name in HEADER_VARIABLES.get(provider, {}).items()
        if os.environ.get(variable)
    )
    if variable := CUSTOM_HEADER_VARIABLES.get(provider):
        lines = os.environ.get(variable, "").splitlines()
        headers.update(_checked_header(variable, *line.split(":", 1)) for line in lines if ":" in line)
    return headers


def _checked_header(variable: str, name: str, value: str) -> tuple[str, str]:
    name, value = name.strip(), value.strip()
    if not (re.fullmatch(r"[!-~]+", name) and re.fullmatch(r"[\t -~]*", value)):
        raise Problem(f"{variable} holds a character that no HTTP header has. Correct it, or unset it.")
    return name, value
