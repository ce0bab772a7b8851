"""What a server says about itself: its chat models, their window, and whether they take tools."""

import asyncio
import re
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

import httpx2

from teamroom.agents.models.chatgpt import plan
from teamroom.agents.models.messages import ModelError
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.network import http_client
from teamroom.workspace.text.wording import one_line

OLLAMA_WINDOW = 4096
"""The context window that Ollama serves by default. It silently cuts a longer prompt."""
OLLAMA_SAMPLING = {"temperature": "0.8", "top_p": "0.9"}
"""Its own defaults. Its OpenAI route puts 1 for both, in place of these and of the model's."""
AMPLE = 32768
LOADING = 300
"""Seconds that a server may take to load a model."""


def unreachable(endpoint: Endpoint) -> ModelError:
    return ModelError(f"The model server at {endpoint.url} cannot be reached. {endpoint.provider.fix}")


async def model_names(endpoint: Endpoint) -> list[str]:
    """The name of every model that the server lists."""
    return [str(model["id"]) for model in _rows(await _ask(endpoint, "/models"), "data") if "id" in model]


async def chat_models(endpoint: Endpoint) -> list[str]:
    """The chat models that the server itself runs. One that it passes on to a cloud has to be named."""
    if endpoint.provider.issuer:
        return [model.slug for model in await plan.models(endpoint)]
    listed, chat = _rows(await _ask(endpoint, "/models"), "data"), []
    for name in (str(model["id"]) for model in listed if "id" in model):
        if re.search(r"embed|rerank|minilm|\bbge-", name.lower()):
            continue
        shown = await _ask(endpoint, "/api/show", {"model": name}) if _is_ollama(endpoint, listed) else {}
        if "completion" in shown.get("capabilities", ["completion"]) and not shown.get("remote_host"):
            chat.append(name)
    return chat


async def located(endpoint: Endpoint) -> Endpoint:
    """The endpoint of one of Ollama's models, marked as hosted if it is."""
    return _located(endpoint, await _ask(endpoint, "/api/show", {"model": endpoint.name}))


def _located(endpoint: Endpoint, shown: dict[str, Any]) -> Endpoint:
    if not (host := shown.get("remote_host")):
        return endpoint
    why = f"it is hosted, and Ollama sends your text to {one_line(str(host))}"
    return replace(endpoint, hosted_at=one_line(str(host)), free=False, why=why)


def _is_ollama(endpoint: Endpoint, listed: list[dict[str, Any]]) -> bool:
    return endpoint.spec.startswith("ollama:") or any(model.get("owned_by") == "library" for model in listed)


async def describe(endpoint: Endpoint) -> Endpoint:
    """The endpoint, corrected by its server's metadata."""
    if endpoint.provider.issuer:
        return await _from_plan(endpoint)
    listed = _rows(await _ask(endpoint, "/models"), "data")
    entry = next((model for model in listed if model.get("id") == endpoint.name), {})
    if isinstance(window := entry.get("max_model_len") or entry.get("context_length"), int):
        return replace(endpoint, window=window)
    if any(model.get("owned_by") == "llamacpp" for model in listed):
        endpoint = replace(endpoint, parameters=((entry or listed[0]).get("meta") or {}).get("n_params"))
        return _from_llama_cpp(endpoint, await _ask(endpoint, "/props"))
    if _is_ollama(endpoint, listed):
        return await _from_ollama(endpoint)
    return await _from_lm_studio(endpoint) if endpoint.spec.startswith("lmstudio:") else endpoint


async def _from_plan(endpoint: Endpoint) -> Endpoint:
    with suppress(ModelError):  # the first call then says what is wrong, after its retries
        for model in await plan.models(endpoint):
            if model.slug == endpoint.name and model.context_window:
                return replace(endpoint, window=model.context_window)
    return endpoint


async def _from_lm_studio(endpoint: Endpoint) -> Endpoint:
    page = f"/api/v0/models/{endpoint.name}"
    if (shown := await _ask(endpoint, page)).get("state") == "not-loaded":  # the first request loads it
        hello = {"model": endpoint.name, "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 1}
        await _ask(endpoint, "/v1/chat/completions", hello, seconds=LOADING)
        shown = await _ask(endpoint, page)
    return replace(endpoint, window=shown.get("loaded_context_length") or 4096)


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
    able = shown.get("capabilities", ["tools"])
    own = next((size for key, size in (shown.get("model_info") or {}).items() if key.endswith(".context_length")), 0)
    sampling = OLLAMA_SAMPLING | dict(re.findall(r"(?m)^(\w+) +(\d*\.?\d+)$", str(shown.get("parameters"))))
    endpoint = replace(
        _located(endpoint, shown),
        tool_mode="native" if "tools" in able else "schema",
        thinks="thinking" in able,
        parameters=(shown.get("model_info") or {}).get("general.parameter_count"),
        temperature=float(sampling["temperature"]),
        top_p=float(sampling["top_p"]),
    )
    if endpoint.hosted_at:
        return replace(endpoint, window=own or endpoint.window)
    names = (endpoint.name, f"{endpoint.name}:latest")
    if shown:  # only a loaded model tells its window, and a request with no prompt loads it
        await _ask(endpoint, "/api/generate", {"model": endpoint.name}, seconds=LOADING)
    loaded = next((row for row in _rows(await _ask(endpoint, "/api/ps"), "models") if row.get("name") in names), {})
    served = loaded.get("context_length") or OLLAMA_WINDOW
    advice = (
        f"Ollama serves {endpoint.name} with a window of {served:,} tokens, though it can take {own:,}. To give it "
        f"more, stop Ollama and run: OLLAMA_CONTEXT_LENGTH={min(own, AMPLE)} ollama serve"
    )
    return replace(endpoint, window=served, advice=advice if served * 2 <= min(own, AMPLE) else "")


def _is_loading(response: httpx2.Response) -> bool:
    """Whether it is llama-server's answer while it starts, when it does not yet tell its model's size or window."""
    return response.status_code == httpx2.codes.SERVICE_UNAVAILABLE and "Loading model" in response.text


def _rows(found: dict[str, Any], key: str) -> list[dict[str, Any]]:
    rows = found.get(key)
    return [row for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []


async def _ask(endpoint: Endpoint, path: str, body: dict[str, Any] | None = None, seconds: float = 5) -> dict[str, Any]:
    """The server's JSON, or nothing if it has no such page. Only /models lies under /v1."""
    base = endpoint.url if path == "/models" else endpoint.url.removesuffix("/v1")
    try:
        async with http_client(base, endpoint.key, timeout=httpx2.Timeout(seconds, connect=5)) as http:
            deadline = time.monotonic() + LOADING
            while _is_loading(response := await http.request("POST" if body else "GET", base + path, json=body)):
                if time.monotonic() > deadline:
                    raise ModelError(f"The server at {endpoint.url} is still loading its model. Try again later.")
                await asyncio.sleep(0.5)
        found = response.json() if response.is_success else {}
    except (httpx2.ConnectError, httpx2.ConnectTimeout):
        raise unreachable(endpoint) from None
    except (httpx2.HTTPError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}
