"""One recorded conversation as a whole run, and how the run differs from what was recorded."""

import inspect
import json
import math
import os
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.traffic import streams
from benchmarks.traffic.cassettes import APIS, Exchange
from benchmarks.traffic.expected import Expected
from teamroom.agents import Room
from teamroom.workspace.journal import events as ev
from tests.support import loopback
from tests.support.rig import OFFLINE, configure

Conversation = list[tuple[Exchange, Expected]]
CLOSING = "The recording ends here."


class Provider(loopback.Server):
    """Gives the agent the recorded replies in turn. An error is given again for as long as it is asked."""

    def __init__(self, conversation: Conversation) -> None:
        super().__init__(_Handler)
        self.conversation = conversation
        self.asked: list[str] = []

    def reply(self, api: str, request: str) -> tuple[int, str]:
        if "tools" not in json.loads(request):
            return 200, streams.saying(api, '{"files": []}')  # the goal's contract, which no recording has
        self.asked.append(request)
        if len(self.asked) > len(self.conversation) and not self.conversation[-1][1].error:
            return 200, streams.saying(api, CLOSING)
        exchange, expected = self.conversation[min(len(self.asked), len(self.conversation)) - 1]
        if exchange.is_stream or expected.error:
            return exchange.status, exchange.body
        return 200, streams.of(api, json.loads(exchange.body))


class _Handler(loopback.Handler):
    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        api = next((api for end, api in APIS.items() if self.path.endswith(end)), None)
        status, body = self.server.reply(api, request) if api else (404, "")
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode())


async def faults(conversation: Conversation) -> list[str]:
    """Replay the conversation, and say what came out otherwise. Each fault starts with its kind."""
    first, made = conversation[0][0], []
    with tempfile.TemporaryDirectory() as folder, closing(Provider(conversation)) as server:
        os.environ |= {"TEAMROOM_HOME": str(Path(folder, "home")), "REPLAY_API_KEY": "replayed-key"}
        settings = {"url": f"{server.origin}/v1", "url_variable": "", "path": "", "api": first.api}
        settings["key_variable"] = "REPLAY_API_KEY"
        configure(
            f"[providers.{first.provider}]\n" + "".join(f'{key} = "{value}"\n' for key, value in settings.items())
        )
        room = Room(Path(folder, "work"), model=f"{first.provider}:{first.request['model']}", **OFFLINE)
        room.agent("agent", tools=_tools(conversation, made))
        events = [event async for event in room.stream("Go on.")]
    if error := conversation[-1][1].error:
        return list(_error_faults(error, events[-1]))
    return list(_faults([expected for _, expected in conversation], events, made, server.asked))


def _tools(conversation: Conversation, made: list) -> list[Callable]:
    """A function for each tool that the recording calls, which notes its calls in `made`."""
    parameters: dict[str, set[str]] = {"never_called": set()}
    for name, arguments in (call for _, expected in conversation for call in expected.calls):
        parameters.setdefault(name, set()).update(arguments)

    def tool(name: str) -> Callable:
        async def function(**arguments):
            made.append(_plain(name, arguments))
            return f"Result {len(made)}"

        listed = [inspect.Parameter(each, inspect.Parameter.KEYWORD_ONLY, default=None) for each in parameters[name]]
        function.__name__, function.__signature__ = name, inspect.Signature(listed)
        return function

    return [tool(name) for name in parameters]


def _plain(name: str, arguments: dict) -> str:
    return name + json.dumps({key: value for key, value in arguments.items() if value is not None}, sort_keys=True)


def _error_faults(error: str, end: ev.RunFinished) -> Iterator[str]:
    if end.status == "done" or " ".join(error.split())[:60].rstrip(".") not in end.answer:
        yield f"error: ended {end.status} with {end.answer!r}, for {error!r}"


def _faults(replies: list[Expected], events: list[ev.Event], made: list[str], asked: list[str]) -> Iterator[str]:
    end, last = events[-1], replies[-1]
    answer = last.texts if last.is_usable and not last.calls and "".join(last.texts).strip() else [CLOSING]
    if not (_is_text(end.answer, answer) if end.status == "done" else not last.is_usable):
        yield f"text: ended {end.status} with {end.answer[:200]!r}, not {''.join(answer)[:200]!r}"
    calls = [_plain(*call) for each in replies if each.is_usable for call in each.calls]
    if sorted(made) != sorted(calls):
        yield f"calls: {made}, not {calls}"
    journaled = [(each, _usage_after(each, events)) for each in events if isinstance(each, ev.Replied)]
    if len(journaled) < len(replies):
        yield f"tokens: {len(journaled)} of {len(replies)} replies were counted"
    for number, (expected, (reply, usage)) in enumerate(zip(replies, journaled, strict=False), 1):
        if expected.calls and not _is_text(reply.text, expected.texts):
            yield f"text: {reply.text[:200]!r}, not {''.join(expected.texts)[:200]!r}"
        counted = None if usage.estimated else (usage.input_tokens, usage.output_tokens, usage.cached_tokens)
        if counted != expected.tokens:
            yield f"tokens: {counted}, not {expected.tokens}"
        if expected.cost is not None and (usage.cost is None or not math.isclose(usage.cost, expected.cost)):
            yield f"cost: {usage.cost}, not {expected.cost}"
        if expected.calls and not _has_in_order("".join(asked[number : number + 1]), expected.sent_back):
            yield f"reasoning: that of reply {number} is not sent back in its place"


def _usage_after(reply: ev.Replied, events: list[ev.Event]) -> ev.Usage:
    return next(each for each in events if isinstance(each, ev.Usage) and each.seq > reply.seq)


def _is_text(text: str, parts: list[str]) -> bool:
    """Whether the text is exactly these parts, but for white space between them."""
    return bool(re.fullmatch(r"\s*".join(re.escape(part.strip()) for part in parts), text.strip()))


def _has_in_order(request: str, marks: list[str]) -> bool:
    body = json.loads(request or "{}")
    turns = json.dumps(body.get("messages") or body.get("input"))
    return bool(re.search(".*".join(re.escape(json.dumps(mark)) for mark in marks), turns))
