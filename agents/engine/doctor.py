"""Trying each part of the set-up, and saying how to fix what fails."""

import asyncio
import importlib.metadata
import platform
import shutil
from collections.abc import AsyncIterator
from pathlib import Path

from teamroom.agents.engine import run_options, trial
from teamroom.agents.engine.plugins import check_tool
from teamroom.agents.engine.trial import Finding
from teamroom.agents.models import embedding, prices
from teamroom.agents.models.local import defaults, faster
from teamroom.agents.models.pool import Pool
from teamroom.agents.teams import external, library
from teamroom.agents.tools import sandbox
from teamroom.agents.web.client import Web
from teamroom.agents.web.fetch import Unreachable
from teamroom.agents.web.services.base import Query
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.commands import Setup
from teamroom.workspace.settings import secrets
from teamroom.workspace.settings.config import DEFAULT_TOKENS, Options

UNUSED_GPU = (
    "The built-in model does not use it. Install Ollama, which does, and run `ollama pull qwen3`. "
    "teamroom then finds it."
)
UNUSED_AVX512 = (
    "The built-in model does not use this processor's AVX-512, which reads a prompt about twice as fast. Get llama.cpp "
    "from https://github.com/ggml-org/llama.cpp/releases and run these, each in its own terminal:"
)


async def findings(folder: Folder, setup: Setup) -> AsyncIterator[Finding]:
    secrets.register(setup.keys.values())
    options = run_options.for_new_run(folder, setup)
    system = f"Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    yield Finding("teamroom", "ok", f"{importlib.metadata.version('teamroom')} on {system}")
    for name, check in {"model": _model, "team": _team, "search": _search, "embeddings": _embeddings}.items():
        try:
            async for finding in check(options, setup):
                yield finding
        except Problem as problem:
            yield Finding(name, "failed", secrets.redact(str(problem)))
    fault = await asyncio.to_thread(sandbox.fault)
    yield (
        Finding("sandbox", "warning", f"run_python will ask each time: {fault}")
        if fault
        else Finding("sandbox", "ok", "bubblewrap")
    )


async def _model(options: Options, setup: Setup) -> AsyncIterator[Finding]:
    endpoint = await run_options.main_endpoint(options, setup)
    name = endpoint.spec + (f" ({endpoint.why})" if endpoint.why else "")
    if not endpoint.url:
        yield _built_in(name, endpoint.name)
        if shutil.which("nvidia-smi") or shutil.which("rocm-smi"):
            yield Finding("gpu", "warning", UNUSED_GPU)
        elif (commands := faster.commands(endpoint.name)) and faster.wastes_avx512():
            yield Finding("speed", "warning", "\n".join([UNUSED_AVX512, *commands]))
        return
    model = await Pool(Path(), lambda *_: None).open(endpoint, options.context_window, options.tool_mode)
    try:
        tried = [finding._replace(text=secrets.redact(finding.text)) async for finding in trial.findings(model)]
    finally:
        await model.close()
    yield Finding("model", "ok", f"{name} answers at {endpoint.url}, through the {model.api} API")
    advice = model.endpoint.advice or ("That is cramped. Serve it with 4,096 or more." if model.window < 4096 else "")
    yield Finding("window", "warning" if advice else "ok", f"{model.window:,} tokens. {advice}".strip())
    for finding in tried:
        yield finding
    if endpoint.provider.issuer:
        yield Finding("price", "ok", f"Your plan pays. A run stops at {DEFAULT_TOKENS:,} tokens by default.")
    elif prices.cost(model.endpoint, 1, 1) is None:
        fix = f'Give input and output under [prices."{endpoint.spec}"] in config.toml.'
        limit = (
            f"a run stops at {DEFAULT_TOKENS:,} tokens" if prices.is_unknown(model.endpoint) else "no cost is capped"
        )
        yield Finding("price", "warning", f"It is unknown, so {limit}. {fix}")


def _built_in(name: str, wanted: str) -> Finding:
    """Report on the built-in model without starting it, which could mean an unexpected download of gigabytes."""
    if defaults.is_at_hand(wanted):
        return Finding("model", "ok", f"{name} is on this machine. It was not started.")
    others = "`teamroom login` uses a ChatGPT plan or an API key instead."
    return Finding("model", "warning", f"{name} is not here yet. The first run downloads it, 2 to 6 GB. {others}")


async def _team(options: Options, setup: Setup) -> AsyncIterator[Finding]:
    library.load(options.team, check_tool, setup.cwd)
    servers = external.servers()
    yield Finding("team", "ok", options.team + (f"; MCP servers, not started: {', '.join(servers)}" if servers else ""))


async def _search(options: Options, setup: Setup) -> AsyncIterator[Finding]:
    web = Web(lambda: options, setup.keys, lambda _: None, setup.key_files)
    if options.private or not web.engines:
        fix = "" if options.private else " Set TAVILY_API_KEY, SERPAPI_API_KEY or searxng_url."
        yield Finding("search", "ok" if options.private else "warning", f"The web is not searched.{fix}")
        return
    for service in web.engines:
        try:
            found = await web.search_with(service, Query("weather", 1))
            yield Finding(
                "search",
                "ok" if found else "warning",
                f"{service.name} answers" + ("" if found else ", with no result"),
            )
        except Problem as problem:
            fix = " Check the network, and its address." if isinstance(problem, Unreachable) else ""
            yield Finding("search", "failed", secrets.redact(f"{problem}{fix}"))


async def _embeddings(options: Options, setup: Setup) -> AsyncIterator[Finding]:
    embedder = embedding.Embedder(await embedding.choose(options, setup.keys), lambda *_: None)
    vector = await embedder.embed(["a test"])
    if embedder.failure:
        raise Problem(f"Search is by keyword alone: {embedder.failure}")
    yield Finding("embeddings", "ok", "off" if vector is None else f"{options.embeddings}, {vector.shape[1]} wide")
