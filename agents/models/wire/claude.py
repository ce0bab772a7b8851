"""Anthropic's Messages API, as a translation to and from Chat Completions."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from teamroom.agents.models.wire import schemas
from teamroom.agents.models.wire.stream import chunk_of
from teamroom.agents.models.wire.translation import translated

Json = dict[str, Any]
API_VERSION = "2026-10-21"
ALIASES = {
    "output_config": "response_format",
    "output format": "response_format",
    "schema": "response_format",
    "structured output": "response_format",
    "`thinking` block": "thinking_blocks",
}
"""What its errors call a parameter, each with its name in Chat Completions."""
CACHED = {"cache_control": {"type": "ephemeral"}}


def body(chat: Json) -> Json:
    """Translate a Chat Completions request.

    The tools and the system prompt are marked for the cache, as agents share them. So is a conversation with tools.
    """
    system, *messages = chat["messages"]
    found: Json = {name: chat[name] for name in ("model", "stream", "temperature", "max_tokens") if name in chat}
    found["messages"] = _conversation(messages)
    if system["content"].strip():
        found["system"] = [{"type": "text", "text": system["content"], **CACHED}]
    if "stop" in chat:
        found["stop_sequences"] = chat["stop"]
    if "tools" in chat:
        found |= {"tools": [_tool(**each["function"]) for each in chat["tools"]], **CACHED}
    if "response_format" in chat:
        with suppress(schemas.CannotBeStrict):  # the prompt still asks for the JSON, and the reply is checked
            schema = schemas.strict(chat["response_format"]["json_schema"]["schema"])
            found["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    return found


def _tool(name: str, description: str, parameters: Json) -> Json:
    """Without eager streaming, a long argument comes whole, after minutes of silence."""
    schema = {"type": "object"} | parameters
    return {"name": name, "description": description, "input_schema": schema, "eager_input_streaming": True}


def _conversation(messages: list[Json]) -> list[Json]:
    turns: list[Json] = []
    for message in messages:
        (turn,) = translated(message, _turn)
        if turns and turns[-1]["role"] == turn["role"]:  # a reply's results go in one message
            turns[-1] = {"role": turn["role"], "content": [*turns[-1]["content"], *_blocks(message)]}
        else:
            turns.append(turn)
    return turns


def _turn(message: Json) -> list[Json]:
    role = "assistant" if message["role"] == "assistant" else "user"
    return [{"role": role, "content": list(_blocks(message)) or [{"type": "text", "text": "(nothing)"}]}]


def _blocks(message: Json) -> Iterator[Json]:
    if message["role"] == "tool":
        yield {"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": message["content"]}
        return
    yield from message.get("thinking_blocks", [])
    if message["content"].strip():
        yield {"type": "text", "text": message["content"]}
    for call in message.get("tool_calls", []):
        name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
        yield {"type": "tool_use", "id": call["id"], "name": name, "input": arguments}


class Events:
    """Translates one reply's stream events into Chat Completions chunks."""

    def __init__(self) -> None:
        self._usage: Json = {}
        self._thought: list[str] = []

    def __call__(self, event: Json) -> Json:
        match event:
            case {"type": "error"}:
                return event
            case {"type": "message_start"}:
                return self._used(event["message"].get("usage"))
            case {"type": "content_block_start", "content_block": {"type": "tool_use", "id": id, "name": name}}:
                return chunk_of({"tool_calls": [{"index": event["index"], "id": id, "function": {"name": name}}]})
            case {"type": "content_block_start", "content_block": {"type": "redacted_thinking"} as block}:
                return chunk_of({"thinking_blocks": [block]})
            case {"delta": {"type": "text_delta", "text": text}}:
                return chunk_of({"content": text})
            case {"delta": {"type": "input_json_delta", "partial_json": more}}:
                return chunk_of({"tool_calls": [{"index": event["index"], "function": {"arguments": more}}]})
            case {"delta": {"type": "thinking_delta", "thinking": more}}:
                self._thought.append(more)
                return chunk_of({"reasoning": more})
            case {"delta": {"type": "signature_delta", "signature": signature}}:
                thought, self._thought = "".join(self._thought), []
                block = {"type": "thinking", "thinking": thought, "signature": signature}
                return chunk_of({"thinking_blocks": [block]})
            case {"type": "message_delta", "delta": {"stop_reason": str(reason)}}:
                return chunk_of({}, reason) | self._used(event.get("usage"))
        return {}

    def _used(self, usage: Json | None) -> Json:
        """Its count of input tokens leaves out those that are read from the cache or written to it."""
        self._usage |= {name: count for name, count in (usage or {}).items() if isinstance(count, int)}
        read, written = (self._usage.get(f"cache_{each}_input_tokens", 0) for each in ("read", "creation"))
        return {
            "usage": {
                "prompt_tokens": self._usage.get("input_tokens", 0) + read + written,
                "completion_tokens": self._usage.get("output_tokens"),
                "prompt_tokens_details": {"cached_tokens": read, "cache_write_tokens": written},
            }
        }
