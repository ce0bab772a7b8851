"""Caching on disk the built-in model's state after the contract's examples, which a CPU takes a minute to read."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import httpx2

from teamroom.agents import prompts
from teamroom.agents.models.messages import Request, Turn, examples
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.models.wire import tool_modes
from teamroom.agents.network import http_client
from teamroom.workspace.settings import home

FEW = 50
"""If no more tokens than this had to be read, the state is not stored again."""


def folder() -> Path:
    place = home.cache_dir() / "prompts"
    with suppress(OSError):
        place.mkdir(parents=True, exist_ok=True)
    return place


async def prime(endpoint: Endpoint, stamp: str, report: Callable[[float], None]) -> None:
    """Restore the model's stored state, have it read the contract's examples, and store the state if much was new.

    `stamp` identifies the weights. llama.cpp uses a stored state only as far as it matches the next prompt.
    """
    name = hashlib.sha256(stamp.encode()).hexdigest()[:16]
    draft = f"{name}-{os.getpid()}"
    turns = [*examples("contract"), Turn("user", "Request:")]
    body = tool_modes.body(Request(prompts.render("contract"), turns), "schema", endpoint)
    body |= {"max_tokens": 1, "stream": True, "return_progress": True}
    base = endpoint.url.removesuffix("/v1")
    no_reuse = httpx2.Limits(max_keepalive_connections=0)  # llama.cpp closes a connection after a stream
    async with http_client(base, endpoint.key, base_url=base, timeout=None, limits=no_reuse) as http:
        with suppress(httpx2.HTTPError, OSError, ValueError, KeyError):  # the first call then reads it all
            if (folder() / name).exists():
                await http.post("/slots/0?action=restore", json={"filename": name})
            if await _read(http, body, report) > FEW:
                (await http.post("/slots/0?action=save", json={"filename": draft})).raise_for_status()
                (folder() / draft).replace(folder() / name)


async def _read(http: httpx2.AsyncClient, body: dict[str, object], report: Callable[[float], None]) -> int:
    """Have the model read a prompt, and return how many of its tokens were new to it."""
    new = 0
    async with http.stream("POST", "/v1/chat/completions", json=body) as response:
        async for line in response.aiter_lines():
            if line.startswith("data: {") and (progress := json.loads(line[5:]).get("prompt_progress")):
                new = progress["processed"] - progress["cache"]
                report(progress["processed"] / progress["total"])
    return new
