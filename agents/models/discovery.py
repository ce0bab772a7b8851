"""What a server says about itself: its chat models, their window, and whether they take tools."""

import re
from dataclasses import replace
from typing import Any

import httpx2

from teamroom.agents.models.messages import ModelError
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.network import http_client

OLLAMA_WINDOW = 4096
"""The context window that Ollama serves by default. It silently cuts a longer prompt."""
AMPLE = 32768
LOADING = 300
"""Seconds that Ollama may take to load a model."""


def unreachable(endpoint: Endpoint) -> ModelError:
    return ModelError(f"The model server at {endpoint.url} cannot be reached. {endpoint.provider.fix}")


async def chat_models(endpoint: Endpoint) -> list[str]:
    names = [str(model["id"]) for model in _rows(await _ask(endpoint, "/models"), "data") if "id" in model]
    chat = []
    for name in names:
        if re.search(r"embed|rerank|minilm|\bbge-", name.lower()):
            continue
        shown = await _ask(endpoint, "/api/show", {"model": name}) if endpoint.spec.startswith("ollama:") else {}
        if "completion" in shown.get("capabilities", ["completion"]):
            chat.append(name)
    return chat


async def describe(endpoint: Endpoint) -> Endpoint:
    """The endpoint, corrected by its server's metadata."""
    listed = _rows(await _ask(endpoint, "/models"), "data")
    entry = next((model for model in listed if model.get("id") == endpoint.name), {})
    owners = {str(model.get("owned_by")) for model in listed}
    if isinstance(window := entry.get("max_model_len") or entry.get("context_length"), int):
        return replace(endpoint, window=window)
    if "llamacpp" in owners:
        return _from_llama_cpp(endpoint, await _ask(endpoint, "/props"))
    if "library" in owners or endpoint.spec.startswith("ollama:"):
        return await _from_ollama(endpoint)
    if endpoint.spec.startswith("lmstudio:"):
        shown = await _ask(endpoint, f"/api/v0/models/{endpoint.name}")
        return replace(endpoint, window=shown.get("loaded_context_length") or 4096)
    return endpoint


def _from_llama_cpp(endpoint: Endpoint, props: dict[str, Any]) -> Endpoint:
    window = (props.get("default_generation_settings") or {}).get("n_ctx") or endpoint.window
    in_template = "tool" in props.get("chat_template", "tool")
    caps = props.get("chat_template_caps") or {}
    # llama.cpp learns to parse calls from how the template shows earlier ones.
    takes_tools = caps.get("supports_tools", in_template) and caps.get("supports_tool_calls", True)
    mode = endpoint.tool_mode if takes_tools else "schema"
    return replace(endpoint, window=window, tool_mode=mode, llama_cpp=True, free=True)


async def _from_ollama(endpoint: Endpoint) -> Endpoint:
    shown = await _ask(endpoint, "/api/show", {"model": endpoint.name})
    names = (endpoint.name, f"{endpoint.name}:latest")
    if shown:  # only a loaded model tells its window, and a request with no prompt loads it
        await _ask(endpoint, "/api/generate", {"model": endpoint.name}, seconds=LOADING)
    loaded = next((row for row in _rows(await _ask(endpoint, "/api/ps"), "models") if row.get("name") in names), {})
    served = loaded.get("context_length") or OLLAMA_WINDOW
    own = next((size for key, size in (shown.get("model_info") or {}).items() if key.endswith(".context_length")), 0)
    advice = (
        f"Ollama serves {endpoint.name} with a window of {served:,} tokens, though it can take {own:,}. To give it "
        f"more, stop Ollama and run: OLLAMA_CONTEXT_LENGTH={min(own, AMPLE)} ollama serve"
    )
    return replace(
        endpoint,
        window=served,
        advice=advice if served * 2 <= min(own, AMPLE) else "",
        tool_mode="native" if "tools" in shown.get("capabilities", ["tools"]) else "schema",
    )


def _rows(found: dict[str, Any], key: str) -> list[dict[str, Any]]:
    rows = found.get(key)
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


async def _ask(endpoint: Endpoint, path: str, body: dict[str, str] | None = None, seconds: float = 5) -> dict[str, Any]:
    """The server's JSON, or nothing if it has no such page. Only /models lies under /v1."""
    base = endpoint.url if path == "/models" else endpoint.url.removesuffix("/v1")
    try:
        async with http_client(base, endpoint.key, timeout=httpx2.Timeout(seconds, connect=5)) as http:
            response = await http.request("POST" if body else "GET", base + path, json=body)
        found = response.json() if response.is_success else {}
    except (httpx2.ConnectError, httpx2.ConnectTimeout):
        raise unreachable(endpoint) from None
    except (httpx2.HTTPError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}
