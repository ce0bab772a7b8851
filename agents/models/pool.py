"""The models that an engine has ready. A built-in one stays loaded from run to run."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from teamroom.agents.models import discovery, prices
from teamroom.agents.models.client import Model
from teamroom.agents.models.gate import Gate
from teamroom.agents.models.local.process import LocalModel, Progress
from teamroom.agents.models.providers import Endpoint
from teamroom.workspace.journal.events import ToolMode

SMALL = 7_000_000_000
"""Parameters."""


class Pool:
    def __init__(self, log: Path, progress: Progress) -> None:
        self._log = log
        self._progress = progress
        self._gates = defaultdict[str, Gate](Gate)
        self._local: dict[tuple[str, int | None], LocalModel] = {}

    async def open(
        self,
        endpoint: Endpoint,
        window: int | None,
        tool_mode: ToolMode | None = None,
        parallel: int | None = None,
        size: str | None = None,
    ) -> Model:
        """A client for the endpoint, with its window, tool mode and size found out unless they are given."""
        key = None if endpoint.url else (endpoint.name, window)
        endpoint = await self.ready(endpoint, window)
        if catalogued := await asyncio.to_thread(prices.catalogued_window, endpoint):
            endpoint = replace(endpoint, window=catalogued)
        else:
            endpoint = await discovery.describe(endpoint)
        endpoint = replace(endpoint, window=window or endpoint.window, tool_mode=tool_mode or endpoint.tool_mode)
        endpoint = replace(endpoint, is_small=size == "small" if size else _needs_guiding(endpoint))
        if key and endpoint.is_small:
            await self._local[key].prime()
        return Model(endpoint, self._gates[endpoint.url.rstrip("/")], parallel)

    async def ready(self, endpoint: Endpoint, window: int | None) -> Endpoint:
        """The endpoint with a URL to call, once the built-in model has started if it is that one."""
        if endpoint.url:
            return endpoint
        key = (endpoint.name, window)
        if key not in self._local or self._local[key].dead:
            old, self._local[key] = (self._local.get(key), LocalModel(endpoint, window, self._log, self._progress))
            if old:
                await old.stop()
        return await self._local[key].ready()

    async def close(self) -> None:
        for model in self._local.values():
            await model.stop()


def _needs_guiding(endpoint: Endpoint) -> bool:
    """Whether a model counts as small by default: it is known to have few parameters, and has no native tools."""
    return isinstance(endpoint.parameters, int) and endpoint.parameters < SMALL and endpoint.tool_mode != "native"
