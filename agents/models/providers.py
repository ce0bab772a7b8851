"""The table of providers, with the user's own, and what is known of one endpoint."""

import functools
import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from msgspec import Meta, Struct
from msgspec.structs import replace

from teamroom.workspace.journal.events import ToolMode
from teamroom.workspace.settings import config
from teamroom.workspace.settings.config import Amount, Count

Rate = Annotated[float, Meta(ge=0)]


class Provider(Struct, kw_only=True, frozen=True):
    title: str = ""
    url: str = ""
    url_variable: str = ""
    """If set in the environment, it replaces `url`."""
    other_url: str = ""
    """Where newer versions of its server listen, tried if `url` is silent."""
    path: str = ""
    key_variable: str | None = None
    """A hosted provider has one. The others are the user's own, and cost nothing."""
    default_model: str = ""
    api: Literal["chat", "responses"] = "chat"
    limit_parameter: str = "max_tokens"
    catalogue: str = ""
    """Its name in genai-prices, if that differs."""
    window: Count = 32768
    """Where neither its server nor the catalogue tells."""
    parallel: Count = 16
    stall: Amount | None = None
    longest_reply: Count | None = None
    """Tokens."""
    refuses: tuple[str, ...] = ()
    """Parameters that are never sent to it."""
    needs_reasoning: bool = False
    """It refuses an assistant's turn with no `reasoning_content`."""
    strict_turns: bool = False
    """It refuses a user's turn straight after a tool's."""
    call_extra: dict[str, Any] | None = None
    """The `extra_content` for a call that it did not make itself."""
    fix: str = "Check the network."

    @property
    def address(self) -> str:
        given = os.environ.get(self.url_variable, "").strip().rstrip("/")
        if given and "://" not in given:  # a host, as Ollama takes it
            given = f"[{given}]" if given.count(":") > 1 and "[" not in given else given
            port = "" if ":" in given.rpartition("]")[2] else f":{urlsplit(self.url).port or 443}"
            host = f"127.0.0.1{given}" if given.startswith(":") else given
            given = f"{urlsplit(self.url).scheme or 'https'}://{host}{port}"
        base = (given or self.url).replace("//0.0.0.0", "//127.0.0.1").rstrip("/")
        return base and base.removesuffix(self.path) + self.path


class Price(Struct, frozen=True):
    """Dollars for a million tokens."""

    input: Rate
    output: Rate
    cached: Rate | None = None


@dataclass(frozen=True)
class Endpoint:
    spec: str
    """How people name this model."""
    name: str
    """How its server does."""
    url: str
    key: str = field(default="", repr=False)
    provider: Provider = field(
        default=Provider(key_variable="TEAMROOM_API_KEY", fix="Start it, or check --base-url."), hash=False
    )
    window: int = 32768
    tool_mode: ToolMode = "native"
    llama_cpp: bool = False
    free: bool = False
    price: Price | None = None
    """As the user's config gives it."""
    why: str = ""
    """How it came to be chosen, where nobody named it."""
    advice: str = ""
    """What the user could do to get more from it."""


def table() -> dict[str, Provider]:
    """The user's entries change those of the same name, and otherwise come after them."""
    found, usual = config.section("providers", Provider, _built_in()), _built_in()
    return {
        name: each if each.url == usual.get(name, {}).get("url") else replace(each, other_url="")
        for name, each in found.items()
    }


@functools.cache
def _built_in() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
