"""The one model that every contender is given. A built-in one is loaded once."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from teamroom.agents.models import choice, discovery
from teamroom.agents.models.pool import Pool
from teamroom.workspace.settings import config


@dataclass
class Served:
    name: str
    url: str
    key: str
    has_tools: bool
    options: list[str]
    """These and `keys` lead teamroom to it."""
    keys: dict[str, str]


@contextmanager
def served(spec: str | None, base_url: str | None, log: Path, tool_mode: str | None = None) -> Iterator[Served]:
    pool = Pool(log, lambda *_: None)
    with asyncio.Runner() as runner:
        chosen = runner.run(choice.choose(spec, base_url, config.api_keys()))
        model = runner.run(pool.open(chosen, None, tool_mode))
        there, by_name = model.endpoint, chosen.url and not base_url
        options = ["--model", there.spec] if by_name else ["--base-url", there.url, "--model", there.name]
        options += ["--tool-mode", model.profile.tool_mode]
        has_tools = runner.run(discovery.describe(replace(there, tool_mode="native"))).tool_mode == "native"
        keys = {} if by_name else {"TEAMROOM_API_KEY": there.key}
        try:
            yield Served(there.name, there.url, there.key, has_tools, options, keys)
        finally:
            runner.run(model.close())
            runner.run(pool.close())
