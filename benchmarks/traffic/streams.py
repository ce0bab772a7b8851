"""A reply that was recorded whole, as the events that its API streams. teamroom always asks for a stream."""

import json
from collections.abc import Iterator

PIECE = 50
"""Characters in a delta."""


def of(api: str, reply: dict) -> str:
    events = {"chat": _chat, "responses": _responses, "messages": _messages}[api](reply)
    if api == "chat":
        return "".join(f"data: {json.dumps(each)}\n\n" for each in events) + "data: [DONE]\n\n"
    return "".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events)


def saying(api: str, text: str) -> str:
    """The stream of a reply that is only this text."""
    if api == "messages":
        usage = {"input_tokens": 1, "output_tokens": 1}
        return of(api, {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn", "usage": usage})
    if api == "responses":
        said = {"type": "message", "content": [{"type": "output_text", "text": text}]}
        return of(api, {"output": [said], "status": "completed"})
    return of(api, {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]})


def _pieces(text: str) -> list[str]:
    return [text[at : at + PIECE] for at in range(0, len(text), PIECE)]


def _chat(reply: dict) -> Iterator[dict]:
    head = {key: value for key, value in reply.items() if key != "usage"} | {"object": "chat.completion.chunk"}
    choice = reply["choices"][0]
    delta = dict(choice["message"])
    delta["tool_calls"] = [call | {"index": at} for at, call in enumerate(delta.get("tool_calls") or [])]
    pieces = _pieces(delta.pop("content")) if isinstance(delta.get("content"), str) else []
    for each in [delta, *({"content": piece} for piece in pieces)]:
        yield head | {"choices": [{"index": 0, "delta": each}]}
    ending = {key: value for key, value in choice.items() if key != "message"} | {"delta": {}}
    yield head | {"choices": [ending], "usage": reply.get("usage")}


def _messages(reply: dict) -> Iterator[dict]:
    start = reply | {"content": [], "stop_reason": None, "usage": reply["usage"] | {"output_tokens": 1}}
    yield {"type": "message_start", "message": start}
    for index, block in enumerate(reply["content"]):
        emptied, deltas = {}, []
        if (kind := block["type"]) in ("text", "thinking"):
            emptied, deltas = {kind: ""}, [{"type": f"{kind}_delta", kind: each} for each in _pieces(block[kind])]
        if kind == "thinking":
            emptied["signature"] = ""
            deltas.append({"type": "signature_delta", "signature": block["signature"]})
        if kind == "tool_use":
            emptied = {"input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": p} for p in _pieces(json.dumps(block["input"]))]
        yield {"type": "content_block_start", "index": index, "content_block": block | emptied}
        yield from ({"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas)
        yield {"type": "content_block_stop", "index": index}
    usage = {"output_tokens": reply["usage"]["output_tokens"]}
    yield {"type": "message_delta", "delta": {"stop_reason": reply["stop_reason"]}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(reply: dict) -> Iterator[dict]:
    yield {"type": "response.created", "response": reply | {"output": [], "status": "in_progress", "usage": None}}
    for index, item in enumerate(reply["output"]):
        at = {"output_index": index}
        begun = {key: type(value)() if key in ("content", "arguments") else value for key, value in item.items()}
        yield {"type": "response.output_item.added", "item": begun, **at}
        for part in item.get("content") or []:
            for piece in _pieces(part.get("text") or part.get("refusal") or ""):
                yield {"type": f"response.{part['type']}.delta", "delta": piece, **at}
        for piece in _pieces(item.get("arguments") or ""):
            yield {"type": "response.function_call_arguments.delta", "delta": piece, **at}
        yield {"type": "response.output_item.done", "item": item, **at}
    yield {
        "type": "response.incomplete" if reply["status"] == "incomplete" else "response.completed",
        "response": reply,
    }
