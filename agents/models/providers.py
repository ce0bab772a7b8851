"""The providers that `--model provider:name` knows, and what is known of one endpoint."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from teamroom.agents.models.messages import Way


@dataclass(frozen=True)
class Provider:
    title: str
    url: Callable[[], str]
    key_variable: str | None = None
    """A hosted provider has one. The others run on the user's machine and cost nothing."""
    default_model: str = ""
    limit_parameter: str = "max_tokens"
    how_to_start: str = "Check the network."


@dataclass(frozen=True)
class Endpoint:
    spec: str
    """How people name this model."""
    name: str
    """How its server does."""
    url: str
    key: str = field(default="", repr=False)
    key_variable: str = "TEAMROOM_API_KEY"
    window: int = 32768
    way: Way = "native"
    llama_cpp: bool = False
    limit_parameter: str = "max_tokens"
    free: bool = False
    fix: str = "Start it, or check --base-url."
    why: str = ""
    """How it came to be chosen, where nobody named it."""


def _ollama_url() -> str:
    host = os.environ.get("OLLAMA_HOST", "").strip().rstrip("/") or "127.0.0.1"
    if "://" not in host:
        host = f"http://{host}" + ("" if urlsplit(f"//{host}").port else ":11434")
    return host.replace("//0.0.0.0", "//127.0.0.1") + "/v1"


PROVIDERS = {
    "openai": Provider(
        "OpenAI",
        lambda: os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1",
        key_variable="OPENAI_API_KEY",
        default_model="gpt-5.4-mini",
        limit_parameter="max_completion_tokens",
    ),
    "ollama": Provider("Ollama", _ollama_url, how_to_start="Start it with `ollama serve`."),
    "lmstudio": Provider("LM Studio", lambda: "http://127.0.0.1:1234/v1", how_to_start="Start its local server."),
    "llama-server": Provider("llama-server", lambda: "http://127.0.0.1:8080/v1", how_to_start="Start it."),
}
"""With no --model, the first that has a key or is running is used."""
