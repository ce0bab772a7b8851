"""Anthropic's Messages API, as a translation to and from Chat Completions."""

import json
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
}
"""What its errors call a parameter, each with its name in Chat Completions."""
CACHED = {"cache_control": {"type": "ephemeral"}}
THINKING = ("thinking", "redacted_thinking")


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
    if wanted := chat.get("response_format", {}).get("json_schema"):
        with suppress(schemas.CannotBeStrict):  # the prompt still asks for the JSON, and the reply is checked
            schema = schemas.strict(wanted["schema"])
            found["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
    return found


def with_cache_marks(chat: Json) -> Json:
    """A Chat Completions request with the same marks as `body` gives, for a gateway that passes them on to Claude."""
    messages = list(chat["messages"])
    for at in (0, -1) if "tools" in chat else (0,):
        if (text := messages[at]["content"]).strip():
            messages[at] = messages[at] | {"content": [{"type": "text", "text": text, **CACHED}]}
    return chat | {"messages": messages}


def _tool(name: str, description: str, parameters: Json) -> Json:
    """Without eager streaming, a long argument comes whole, after minutes of silence."""
    schema = {"type": "object"} | parameters
    return {"name": name, "description": description, "input_schema": schema, "eager_input_streaming": True}


def _conversation(messages: list[Json]) -> list[Json]:
    turns: list[Json] = []
    own_ids: dict[str, str] = {}
    for message in messages:
        (turn,) = translated(message, _turn)
        if "thinking_blocks" in message:
            given = [block["id"] for block in turn["content"] if block["type"] == "tool_use"]
            own_ids |= zip((call["id"] for call in message.get("tool_calls", [])), given, strict=True)
        elif own_id := own_ids.get(message.get("tool_call_id", "")):
            turn = {"role": "user", "content": [turn["content"][0] | {"tool_use_id": own_id}]}
        if turns and turns[-1]["role"] == turn["role"]:  # a reply's results go in one message
            turns[-1] = {"role": turn["role"], "content": [*turns[-1]["content"], *turn["content"]]}
        else:
            turns.append(turn)
    return turns


def _turn(message: Json) -> list[Json]:
    role = "assistant" if message["role"] == "assistant" else "user"
    return [{"role": role, "content": _blocks(message) or [{"type": "text", "text": "(nothing)"}]}]


def _blocks(message: Json) -> list[Json]:
    """A message's blocks. A reply that has thinking must go back exactly as it came, or else with none of it."""
    if message["role"] == "tool":
        return [{"type": "tool_result", "tool_use_id": message["tool_call_id"], "content": message["content"]}]
    text = [{"type": "text", "text": message["content"]}] if message["content"].strip() else []
    calls = [_tool_use(call["id"], **call["function"]) for call in message.get("tool_calls", [])]
    kept = message.get("thinking_blocks", [])
    if all(block["type"] in THINKING for block in kept):  # older journals have only the thinking, and not its places
        return [*kept, *text, *calls]
    kept_text = "".join(block["text"] for block in kept if block["type"] == "text").strip()
    if kept_text != message["content"] or sum(block["type"] == "tool_use" for block in kept) != len(calls):
        return [*text, *calls]
    return [calls.pop(0) | block if block["type"] == "tool_use" else block for block in kept]


def _tool_use(id: str, name: str, arguments: str) -> Json:
    return {"type": "tool_use", "id": id, "name": name, "input": json.loads(arguments)}


class Events:
    """Translates one reply's stream events into Chat Completions chunks."""

    def __init__(self) -> None:
        self._usage: Json = {}
        self._blocks: dict[int, tuple[Json, list[Json]]] = {}
        """By index, each block as it began, and its deltas."""

    def __call__(self, event: Json) -> Json:
        if event.get("type") == "content_block_start":
            self._blocks[event["index"]] = (event["content_block"], [])
        elif event.get("type") == "content_block_delta" and event.get("index") in self._blocks:
            self._blocks[event["index"]][1].append(event["delta"])
        match event:
            case {"type": "error"}:
                return event
            case {"type": "message_start"}:
                return self._used(event["message"].get("usage")) | {"model": event["message"].get("model")}
            case {"type": "content_block_start", "content_block": {"type": "tool_use", "id": id, "name": name}}:
                return chunk_of({"tool_calls": [{"index": event["index"], "id": id, "function": {"name": name}}]})
            case {"delta": {"type": "text_delta", "text": text}}:
                return chunk_of({"content": text})
            case {"delta": {"type": "input_json_delta", "partial_json": more}}:
                return chunk_of({"tool_calls": [{"index": event["index"], "function": {"arguments": more}}]})
            case {"delta": {"type": "thinking_delta", "thinking": more}}:
                return chunk_of({"reasoning": more})
            case {"type": "message_delta", "delta": {"stop_reason": str(reason)}}:
                return chunk_of(self._to_send_back(), reason) | self._used(event.get("usage"))
        return {}

    def _to_send_back(self) -> Json:
        """If the reply has thinking, all its blocks in their order."""
        blocks = [block for start, deltas in self._blocks.values() if (block := _whole(start, deltas))]
        self._blocks = {}
        return {"thinking_blocks": blocks} if any(block["type"] in THINKING for block in blocks) else {}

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


def _whole(start: Json, deltas: list[Json]) -> Json | None:
    """A block as it is kept, or None for one that the API would refuse. A call's input is kept with the call."""

    def joined(key: str) -> str:
        return "".join(each.get(key) or "" for each in (start, *deltas))

    match start["type"]:
        case "text" if text := joined("text"):
            return {"type": "text", "text": text}
        case "thinking" if signature := joined("signature"):
            return {"type": "thinking", "thinking": joined("thinking"), "signature": signature}
        case "redacted_thinking":
            return start
        case "tool_use":
            return {"type": "tool_use", "id": start["id"]}
    return None
