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
Api = Literal["chat", "responses", "messages"]
CHATGPT = "chatgpt"
LOCAL = "local"


class Provider(Struct, kw_only=True, frozen=True):
    title: str = ""
    url: str = ""
    url_variable: str = ""
    """If set in the environment, it replaces `url`."""
    other_url: str = ""
    """Where newer versions of its server listen, tried if `url` is silent."""
    path: str = ""
    """The path, such as /v1, that is added to its URL."""
    key_variable: str | None = None
    """The variable that holds a hosted provider's API key. With neither this nor `issuer`, it is free."""
    issuer: str = ""
    """The server at which a person signs in, so that their ChatGPT plan pays."""
    default_model: str = ""
    ollama_tags: tuple[str, ...] = ()
    """Where Ollama has a model with the provider's name, patterns for its tags. None of them is the provider's."""
    api: Api = "chat"
    limit_parameter: str = "max_tokens"
    catalogue: str = ""
    """The provider's name in genai-prices, if that differs."""
    window: Count = 32768
    """The context window to assume where neither its server nor the catalogue gives one."""
    parallel: Count = 16
    stall: Amount | None = None
    """Seconds of silence that end a call."""
    longest_reply: Count | None = None
    """The most tokens in a reply, where a request sets no limit."""
    needs_limit: bool = False
    """Whether a request with no limit on its reply is refused, is cut short, or has the longest reserved for it."""
    refuses: tuple[str, ...] = ()
    """Parameters that are never sent to it."""
    refuses_keywords: tuple[str, ...] = ()
    """Keywords of JSON Schema that are never sent to it. Replies are still checked against them here."""
    json_mode: bool = False
    """Whether its Chat Completions take no schema, and can only be told to reply in JSON."""
    reports_cost: bool = False
    """Whether a reply's `usage.cost` is what it bills, in dollars."""
    cache_marks_for: tuple[str, ...] = ()
    """A model with one of these in its name is cached only as far as its prompt is marked."""
    checks_calls: bool = False
    """Whether it refuses a model's tool call that does not fit the schema to the letter."""
    needs_reasoning: bool = False
    """Whether it refuses an assistant's turn with no `reasoning_content`."""
    strict_turns: bool = False
    """Whether it refuses a user's turn straight after a tool's."""
    call_extra: dict[str, Any] | None = None
    """The `extra_content` to send with a tool call that this provider's model did not make."""
    fix: str = "Check the network."

    @property
    def is_hosted(self) -> bool:
        """Whether it is somebody else's service, and not the user's own server."""
        return bool(self.key_variable or self.issuer)

    @property
    def address(self) -> str:
        """The base URL of its API, from `url_variable` or else `url`."""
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
    """One model on one server: how to reach it, and what it can do."""

    spec: str
    """The model's name as people give it, such as "ollama:qwen3"."""
    name: str
    """The model's name as its server knows it."""
    url: str
    key: str = field(default="", repr=False)
    provider: Provider = field(
        default=Provider(key_variable="TEAMROOM_API_KEY", fix="Start it, or check --base-url."), hash=False
    )
    window: int = 32768
    tool_mode: ToolMode = "native"
    parameters: int | None = None
    """The model's number of parameters, if its server tells."""
    is_small: bool = False
    llama_cpp: bool = False
    free: bool = False
    hosted_at: str = ""
    """Where a server on the user's machine sends this model's requests, as Ollama does for its cloud models."""
    temperature: float | None = None
    top_p: float | None = None
    """This and `temperature` are sent where the server would not use the model's own."""
    thinks: bool = False
    """Whether the model reasons before every reply unless it is told not to."""
    price: Price | None = None
    """The price from the user's config, if it gives one."""
    why: str = ""
    """Why this model was chosen, where the user named none."""
    advice: str = ""
    """What the user could do to get more from it."""


def table() -> dict[str, Provider]:
    """Every provider by name. The user's entries change built-in ones of the same name, or else come after them."""
    usual, own = _built_in(), config.table("providers").get(CHATGPT)
    if isinstance(own, dict) and "url" in own and "issuer" not in own:  # the user's own server, under that name
        usual = {name: fields for name, fields in usual.items() if name != CHATGPT}
    found = config.section("providers", Provider, usual)
    return {
        name: each if each.url == usual.get(name, {}).get("url") else replace(each, other_url="")
        for name, each in found.items()
    }


@functools.cache
def _built_in() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
