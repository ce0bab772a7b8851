"""OpenAI's Responses API, as a translation to and from Chat Completions."""

from collections.abc import Iterator
from typing import Any

from teamroom.agents.models.wire.stream import chunk_of
from teamroom.agents.models.wire.translation import translated

Json = dict[str, Any]
ALIASES = {
    "max_output_tokens": "max_completion_tokens",
    "text.format": "response_format",
    "encrypted content": "encrypted_reasoning reasoning_items",
    "encrypted_content": "encrypted_reasoning",
    "'include'": "encrypted_reasoning",
}
"""Parameters as a Responses error names them, each with its name in Chat Completions."""
KEPT = ("model", "stream", "temperature")


def body(chat: Json) -> Json:
    """Translate a Chat Completions request into a Responses one.

    Nothing is stored at the provider, so reasoning comes back encrypted and is sent again.
    """
    system, *messages = chat["messages"]
    found = {name: chat[name] for name in KEPT if name in chat}
    found |= {
        "store": False,
        "instructions": system["content"],
        "input": [item for message in messages for item in translated(message, _items)],
    }
    if "encrypted_reasoning" in chat:
        found["include"] = ["reasoning.encrypted_content"]
    if limit := chat.get("max_tokens") or chat.get("max_completion_tokens"):
        found["max_output_tokens"] = limit
    if "tools" in chat:
        found["tools"] = [{"type": "function", **tool["function"], "strict": False} for tool in chat["tools"]]
    if schema := chat.get("response_format", {}).get("json_schema"):
        found["text"] = {"format": {"type": "json_schema", **schema, "strict": False}}
    return found


class Events:
    """Translates one reply's stream events into Chat Completions chunks.

    A reply may hold several messages. Each is a paragraph of its own, and the final answer replaces any commentary.
    """

    def __init__(self) -> None:
        self._phase: str | None = None
        self._has_text = False
        self._items: list[Json] = []
        """The reasoning so far, with only the type of each other item, which marks its place."""

    def __call__(self, event: Json) -> Json:
        kind, response = event.get("type"), event.get("response") or event
        if kind == "response.output_item.added" and event["item"].get("type") == "message":
            before, self._phase = self._phase, event["item"].get("phase")
            if (before, self._phase) == ("commentary", "final_answer"):
                return chunk_of({"anew": True})
            return chunk_of({"content": "\n\n" * self._has_text})
        if kind in ("response.output_text.delta", "response.refusal.delta"):
            self._has_text = True
            return chunk_of({"content": event["delta"]})
        if kind in ("response.reasoning_text.delta", "response.reasoning_summary_text.delta"):
            return chunk_of({"reasoning": event["delta"]})
        if kind == "response.output_item.done":
            self._keep(event["item"])
            return chunk_of(_finished(event["item"]))
        if kind in ("error", "response.failed") or response.get("error"):
            return {"error": response.get("error") or event}
        if kind not in ("response.completed", "response.incomplete", "response.cancelled"):
            return {}
        usage = response.get("usage") or {}
        return chunk_of(self._to_send_back(), _finish_reason(kind, response)) | {
            "usage": usage and usage | {"prompt_tokens_details": usage.get("input_tokens_details")},
            "model": response.get("model"),
        }

    def _keep(self, item: Json) -> None:
        if item.get("type") in ("message", "function_call"):
            self._items.append({"type": item["type"]})
        elif item.get("type") == "reasoning" and item.get("encrypted_content"):
            self._items.append({key: item[key] for key in ("type", "summary", "encrypted_content") if key in item})

    def _to_send_back(self) -> Json:
        has_reasoning = any(item["type"] == "reasoning" for item in self._items)
        return {"reasoning_items": self._items} if has_reasoning else {}


def _finish_reason(kind: str, response: Json) -> str:
    """Why a response ended. Some servers send `response.completed` whatever its status."""
    status = response.get("status") if kind == "response.completed" else None
    reason = (response.get("incomplete_details") or {}).get("reason")
    return str(reason or status or kind.removeprefix("response."))


def _items(message: Json) -> Iterator[Json]:
    if message["role"] == "tool":
        yield {"type": "function_call_output", "call_id": message["tool_call_id"], "output": message["content"]}
        return
    said = {"type": "message"} | {key: message[key] for key in ("role", "content", "phase") if key in message}
    calls = message.get("tool_calls", [])
    left = {
        "message": [said] if message["content"] else [],
        "function_call": [{"type": "function_call", "call_id": call["id"], **call["function"]} for call in calls],
    }
    for item in message.get("reasoning_items", []):
        if item["type"] == "reasoning":
            yield item
        elif left[item["type"]]:
            yield left[item["type"]].pop(0)
    yield from (*left["message"], *left["function_call"])


def _finished(item: Json) -> Json:
    if item.get("type") == "function_call":
        function = {"name": item["name"], "arguments": item.get("arguments") or "{}"}
        return {"tool_calls": [{"id": item.get("call_id"), "function": function}]}
    return {"phase": item.get("phase")} if item.get("type") == "message" else {}
