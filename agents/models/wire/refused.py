"""What one model's server has refused so far, which later requests leave out."""

import re
from typing import Any

from teamroom.agents.models.providers import Provider
from teamroom.agents.models.wire import schemas
from teamroom.agents.models.wire.refusals import Refusal
from teamroom.agents.models.wire.tool_modes import ECHOED
from teamroom.workspace.journal.events import encode

Json = dict[str, Any]
OPTIONAL = (
    "stream_options",
    "temperature",
    "top_p",
    "reasoning_effort",
    "encrypted_reasoning",
    "response_format",
    "max_tokens",
    "max_completion_tokens",
    "stop",
    "grammar",
)
SIGNED = ("thinking_blocks", "reasoning_details")
SHORTEST_REPLY = 1000
"""The least tokens that are asked for where a provider needs some limit."""


class Refused:
    """Each `learn` method takes the Chat Completions request that was refused, and says if the next will differ."""

    def __init__(self, provider: Provider) -> None:
        self.parameters = set(provider.refuses)
        self.longest_reply: int | None = None
        self._provider = provider
        self._tools: set[str] = set()
        self._thinking: set[int] = set()
        self._needs_plain_schemas = False

    def left_out_of(self, body: Json) -> Json:
        body, limit = dict(body), self._provider.limit_parameter
        if self._tools and "tools" in body:
            body["tools"] = [each for each in body["tools"] if each["function"]["name"] not in self._tools] or None
        if self._needs_plain_schemas and body.get("tools"):
            body["tools"] = [*map(_with_plain_schema, body["tools"])]
        if self._thinking or self.parameters.intersection(ECHOED):
            body["messages"] = [self._message(each) for each in body["messages"]]
        if self.longest_reply and body[limit]:
            body[limit] = min(body[limit], self.longest_reply)
        return {name: value for name, value in body.items() if value is not None and name not in self.parameters}

    def _message(self, message: Json) -> Json:
        refused = self.parameters.union(SIGNED) if _thinking_of(message) in self._thinking else self.parameters
        return {key: value for key, value in message.items() if key not in refused}

    def learn_tool(self, refusal: Refusal, body: Json) -> str | None:
        """Leave out the one tool whose schema is refused, and return its name."""
        if name := refusal.tool_among([each["function"]["name"] for each in body.get("tools", [])]):
            self._tools.add(name)
        return name

    def learn_plain_schemas(self, refusal: Refusal, body: Json) -> bool:
        """Simplify every tool's schema, where the server refuses one and does not say which."""
        is_of_use = refusal.is_of_a_schema and any(each != _with_plain_schema(each) for each in body.get("tools", []))
        self._needs_plain_schemas |= is_of_use
        return is_of_use

    def learn_thinking(self, body: Json) -> bool:
        """Leave out this request's thinking. What the model thinks from now on follows from a prompt without it."""
        found = {digest for message in body["messages"] if (digest := _thinking_of(message)) is not None}
        self._thinking |= found
        return bool(found)

    def learn_limit(self, limit: int | None) -> bool:
        """Ask for no longer a reply than this, unless that is too short to be of use."""
        if limit is None or limit < SHORTEST_REPLY:
            return False
        self.longest_reply = min(limit, self.longest_reply or limit)
        return True

    def learn_parameters(self, said: str, body: Json, aliases: dict[str, str], needed: set[str]) -> bool:
        """Leave out the optional parameters that an error names. `aliases` are its API's own names for them."""
        said += "".join(f" {ours}" for theirs, ours in aliases.items() if theirs in said.lower())
        sent = {*body, *(key for message in body["messages"] for key in message if key in ECHOED)}
        named = {name for name in (*OPTIONAL, *ECHOED) if re.search(rf"\b{name}\b", said)} & sent - needed
        self.parameters |= named
        return bool(named)


def _with_plain_schema(tool: Json) -> Json:
    return tool | {"function": tool["function"] | {"parameters": schemas.plain(tool["function"]["parameters"])}}


def _thinking_of(message: Json) -> int | None:
    signed = [message[key] for key in SIGNED if key in message]
    return hash(encode(signed)) if signed else None
