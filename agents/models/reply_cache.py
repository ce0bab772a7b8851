"""Replies to requests that have been made before, for --cache."""

import asyncio
import re
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

import msgspec

from teamroom.agents.models.messages import Reply
from teamroom.agents.models.providers import Endpoint
from teamroom.workspace.journal import events
from teamroom.workspace.settings import home, secrets
from teamroom.workspace.settings.cache import Cache

VERSION = 2
"""Part of each key. Replies kept under an earlier one may have been cut short."""


class ReplyCache:
    async def get(self, endpoint: Endpoint, body: dict[str, Any]) -> Reply | None:
        def read() -> Reply | None:
            with closing(_opened()) as cache, suppress(msgspec.MsgspecError):
                (data,) = cache.get([_key(endpoint, body)])
                return replace(msgspec.json.decode(data, type=Reply), reused=True) if data else None
            return None

        return await asyncio.to_thread(read)

    async def put(self, endpoint: Endpoint, body: dict[str, Any], reply: Reply) -> None:
        def write() -> None:
            with closing(_opened()) as cache:
                cache.put([(_key(endpoint, body), secrets.redact(events.encode(reply).decode()).encode())])

        await asyncio.to_thread(write)


def _opened() -> Cache:
    return Cache(home.cache_dir() / "replies.db")


def _key(endpoint: Endpoint, body: dict[str, Any]) -> str:
    """A request's cache key, without call ids and the built-in model's port, which differ from run to run."""
    where = "" if endpoint.spec.startswith("local:") else endpoint.url
    return f"{VERSION} {where}" + re.sub(r'((?:id|_id)":")c\d{8,}"', r'\1"', events.encode(body).decode())
