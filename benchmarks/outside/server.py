"""A scripted model on loopback that speaks the four APIs which the outside agents use."""

import json
import threading
import time
from collections.abc import Iterator
from typing import Any, NamedTuple

from tests.support import loopback

Json = dict[str, Any]


class Move(NamedTuple):
    """A reply: words, and then perhaps a call. One that `holds` stays open after its words until it is dropped."""

    words: str
    tool: str = ""
    arguments: Any = None
    holds: bool = False


class Model(loopback.Server):
    """Gives its `moves` in order to the requests that offer tools. An agent's others are for titles and the like."""

    def __init__(self) -> None:
        super().__init__(_Handler, 0)
        self.moves: list[Move] = []
        self.requests: list[str] = []
        self.is_holding = threading.Event()

    def next_move(self, body: Json) -> Move:
        if not body.get("tools"):
            return Move("A title")
        self.requests.append(json.dumps(body))
        return self.moves[min(len(self.requests), len(self.moves)) - 1]


class _Handler(loopback.Handler):
    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        if not (stream := next((each for end, each in APIS.items() if path.endswith(end)), None)):
            self.send_error(404)
            return
        move = self.server.next_move(body)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        try:
            for event in stream(move, f"call_{len(self.server.requests)}"):
                if event:
                    name = f"event: {event['type']}\n" if "type" in event else ""
                    self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
                while move.holds and not event:
                    self.server.is_holding.set()
                    self.wfile.write(b"\n")
                    time.sleep(0.1)
        except ConnectionError:
            pass


def chat_completions(move: Move, id: str) -> Iterator[Json | None]:
    """Each of these gives an API's events, with None where the words end."""
    yield {"choices": [{"index": 0, "delta": {"role": "assistant", "content": move.words}}]}
    yield None
    if move.tool:
        call = {"index": 0, "id": id, "function": {"name": move.tool, "arguments": json.dumps(move.arguments)}}
        yield {"choices": [{"index": 0, "delta": {"tool_calls": [call]}}]}
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if move.tool else "stop"}
    yield {"choices": [ending], "usage": {"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1010}}


def messages(move: Move, id: str) -> Iterator[Json | None]:
    usage = {"input_tokens": 1000, "output_tokens": 10}
    message = {"id": f"msg_{id}", "role": "assistant", "model": "claude-sonnet-4-5", "content": [], "usage": usage}
    yield {"type": "message_start", "message": message | {"type": "message"}}
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    yield {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": move.words}}
    yield None
    yield {"type": "content_block_stop", "index": 0}
    if move.tool:
        block = {"type": "tool_use", "id": id, "name": move.tool, "input": {}}
        yield {"type": "content_block_start", "index": 1, "content_block": block}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(move.arguments)}
        yield {"type": "content_block_delta", "index": 1, "delta": delta}
        yield {"type": "content_block_stop", "index": 1}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if move.tool else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def responses(move: Move, id: str) -> Iterator[Json | None]:
    message = {"type": "message", "id": f"msg_{id}", "role": "assistant", "content": []}
    yield {"type": "response.created", "response": {"id": id}}
    yield {"type": "response.output_item.added", "item": message}
    yield {"type": "response.output_text.delta", "delta": move.words}
    yield None
    said = [{"type": "output_text", "text": move.words}]
    yield {"type": "response.output_item.done", "item": message | {"content": said}}
    if move.tool:
        namespace, _, name = move.tool.rpartition(".")
        call = {"type": "function_call", "call_id": id, "name": name, "arguments": json.dumps(move.arguments)}
        yield {"type": "response.output_item.done", "item": call | ({"namespace": namespace} if namespace else {})}
    usage = {"input_tokens": 1000, "output_tokens": 10, "total_tokens": 1010}
    yield {"type": "response.completed", "response": {"id": id, "usage": usage}}


def generate_content(move: Move, id: str) -> Iterator[Json | None]:
    yield {"candidates": [{"content": {"role": "model", "parts": [{"text": move.words}]}}]}
    yield None
    parts = [{"functionCall": {"name": move.tool, "args": move.arguments}} if move.tool else {"text": ""}]
    usage = {"promptTokenCount": 1000, "candidatesTokenCount": 10, "totalTokenCount": 1010}
    yield {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}],
        "usageMetadata": usage,
    }


APIS = {
    "/chat/completions": chat_completions,
    "/messages": messages,
    "/responses": responses,
    ":streamGenerateContent": generate_content,
}
