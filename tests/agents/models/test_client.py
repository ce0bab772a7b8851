"""The client against a real HTTP server that replies, and fails, as servers in the field do."""

import json
import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.agents.models import window
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import ModelError, Request, ToolSpec, Turn
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.models.wire import tool_modes
from teamroom.agents.models.wire.stream import Assembly
from teamroom.workspace.journal.events import Call
from tests.support.scripted import Raw, chunk, refusal, sse

TOOL = ToolSpec("look", "Look.", {"type": "object", "properties": {"at": {"type": "string"}}})
STOP = chunk(finish="stop")


class Ear:
    def __init__(self):
        self.heard, self.retries = "", []

    def text(self, more):
        self.heard += more

    def waiting(self, what, fraction=None):
        pass

    def sending(self, body):
        pass

    def calling(self, name, arguments):
        self.waiting(f"preparing {name}")

    def retrying(self, why, failure=None):
        self.heard = ""
        self.retries.append(why)


@pytest.fixture
def ear():
    return Ear()


@pytest.fixture
async def ask(server, ear):
    model = Model(Endpoint("m", "m", server.url, key="sk-secret"))

    async def complete(*replies, turns=None, **more):
        server.script = lambda _: replies[min(len(server.asked), len(replies)) - 1]
        return await model.complete(Request("Be brief.", turns or [Turn("user", "Hi")], [TOOL], **more), ear)

    yield complete
    await model.close()


def piece(name=None, arguments=None, **more):
    return chunk({"tool_calls": [{"function": {"name": name, "arguments": arguments}, **more}]})


A, B = '{"at": "a"}', '{"at": "b"}'


@pytest.mark.parametrize(
    "pieces",
    [
        [piece("look", "", index=0, id="x"), piece("look", "", index=1, id="y"),
         piece(None, A, index=0), piece(None, B, index=1)],
        [piece("look", A[:4]), piece(None, A[4:]), piece("look", B)],
        [piece("look", A, index=0, id=""), piece("look", B, index=0, id="")],
        [piece("look", A, index=0, id="x"), piece("look", B, index=0, id="x")],
        [piece("look", {"at": "a"}, id="x"), piece("look", {"at": "b"}, id="y")],
        [piece("look", A[:4], index=0, id="x"), piece("look", A[4:], index=0, id="z"), piece("look", B, index=1)],
        [piece("lo", None, index=0), piece("ok", A, index=0), piece("look", B, index=1)],
    ],
)  # fmt: skip
async def test_calls_are_assembled_however_they_are_cut(ask, pieces):
    reply = await ask(Raw(sse(*pieces, STOP)))
    assert [(call.name, call.arguments) for call in reply.calls] == [("look", A), ("look", B)]


async def test_a_call_cut_off_by_length_is_not_made(ask):
    reply = await ask(Raw(sse(piece("look", A), chunk(finish="length"))))
    assert reply.cut_off and not reply.calls


async def test_keep_alives_empty_chunks_and_odd_line_ends(ask, ear):
    usage = {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 2}}
    body = ": ping\n\nevent: ping\n\ndata:\n\n" + sse({"choices": []}, chunk({"content": "a\u2028b"}), STOP, usage)
    reply = await ask(Raw(body.replace("\n", "\r\n")))
    assert (reply.text, ear.heard, reply.input_tokens, reply.output_tokens) == ("a\u2028b", "a\u2028b", 7, 2)


async def test_a_server_that_does_not_stream(ask):
    whole = {"choices": [{"message": {"content": "Hello"}, "finish_reason": "stop"}]}
    assert (await ask(Raw(json.dumps(whole, indent=2)))).text == "Hello"


@pytest.mark.parametrize(
    ("text", "is_call"),
    [
        (f'{{"name": "look", "arguments": {A}}}', True),
        (f'```json\n{{"name": "look", "parameters": {A}}}\n```', True),
        (f'<tool_call>{{"name": "look", "arguments": {A}}}</tool_call>', True),
        (f'You could send {{"name": "look", "arguments": {A}}}', False),
        ('{"name": "Ada", "born": 1815}', False),
    ],
)
async def test_a_call_written_as_text(ask, text, is_call):
    reply = await ask(text)
    assert (reply.calls, reply.text) == (([Call("", "look", A)], "") if is_call else ([], text))


@given(st.lists(st.integers(0, 40), max_size=8))
def test_reasoning_is_kept_apart_wherever_the_chunks_break(cuts):
    text, ear = "<think>Hmm, so.</think>\n\nFour <b>", Ear()
    assembly, edges = Assembly(ear), [0, *sorted(cuts), 99]
    for start, end in pairwise(edges):
        assembly.add(chunk({"content": text[start:end]}))
    assembly.add(STOP)
    reply = assembly.finish()
    assert (reply.reasoning, reply.text, ear.heard) == ("Hmm, so.", "Four <b>", "Four <b>")


@pytest.mark.parametrize(
    "failure",
    [
        refusal(429, "slow down"),
        refusal(503, "overloaded"),
        Raw(sse(chunk({"content": "Hal"}), done=False)),
        Raw(sse(chunk({"content": "Hal"}), {"error": {"message": "upstream died"}})),
        Raw(sse(chunk({"content": "Hal"}), done=False), headers={"Content-Length": 9999}),
        Raw(sse()),
        Raw("<html>Welcome</html>"),
    ],
)
async def test_a_passing_failure_is_retried(ask, ear, failure):
    assert (await ask(failure, "Whole")).text == ear.heard == "Whole"
    assert len(ear.retries) == 1


async def test_retry_after_is_honoured(ask):
    began = time.monotonic()
    await ask(refusal(429, "slow down", Retry_After=0.3), "Fine")
    assert time.monotonic() - began >= 0.3


@pytest.mark.parametrize(
    ("failure", "told", "tries"),
    [
        (refusal(401, "Bad key sk-secret"), "Bad key [key]. Check TEAMROOM_API_KEY", 1),
        (refusal(404, "No such model"), "Check the model's name", 1),
        (Raw('{"error": {"code": "insufficient_quota", "message": "Quota"}}', 429), "no credit", 1),
        (refusal(500, "Boom"), "HTTP 500: Boom", 3),
        (refusal(400, "maximum context length is 8 tokens"), "does not fit", 1),
    ],
)
async def test_a_lasting_failure_names_its_cause(ask, server, failure, told, tries):
    with pytest.raises(ModelError) as caught:
        await ask(failure)
    assert told in str(caught.value) and len(server.asked) == tries


async def test_a_parameter_that_is_refused_is_dropped(ask, server):
    await ask(refusal(400, "Unsupported value: 'temperature'"), "Fine", temperature=0.2)
    assert ["temperature" in asked.body for asked in server.asked] == [True, False]


async def test_an_overflow_shrinks_the_prompt(ask, server):
    exchange = [Turn("assistant", "", (Call("c", "look", A),)), Turn("tool", "word " * 500, call_id="c")]
    await ask(refusal(400, "context length exceeded"), "Fine", turns=[Turn("user", "Goal", pinned=True), *exchange * 6])
    first, second = (len(asked.text) for asked in server.asked)
    assert second < first * 0.7 and "Goal" in server.asked[1].text


words = st.text("ab ", max_size=900)
exchanges = st.one_of(
    st.builds(lambda text, pinned: [Turn("user", text, pinned=pinned)], words, st.booleans()),
    st.builds(lambda text: [Turn("assistant", text)], words),
    st.builds(lambda text: [Turn("assistant", "", (Call("c", "look", "{"),)), Turn("tool", text, call_id="c")], words),
)


@given(st.lists(st.tuples(st.sampled_from(["native", "schema", "text"]), st.sampled_from("ab")), max_size=5))
def test_a_conversation_is_sent_alike_whoever_was_sent_it_before(sendings):
    def conversation():
        thought = Turn("assistant", "", (Call("c", "look", "{}"),), echo={"model": "a", "reasoning_content": "Hm"})
        return Request("System", [Turn("user", "Go"), thought, Turn("tool", "1", call_id="c"), Turn("user", "On")])

    used = conversation()
    for way, model in sendings:
        endpoint = Endpoint(model, model, "")
        sent = tool_modes.body(used, way, endpoint)
        assert sent == tool_modes.body(conversation(), way, endpoint)
        assert ("Hm" in json.dumps(sent)) == ((way, model) == ("native", "a"))


@given(st.lists(exchanges, max_size=12), st.integers(100, 2000), st.sampled_from(["native", "schema"]))
def test_any_history_is_trimmed_into_one_that_servers_take(groups, size, way):
    turns = [Turn("user", "Goal", pinned=True), *(turn for group in groups for turn in group)]
    fitted = window.fit(Request("System", turns, [TOOL]), size)
    assert [turn for turn in fitted.turns if turn.pinned] == [turn for turn in turns if turn.pinned]
    messages = tool_modes.body(fitted, way, Endpoint("m", "m", ""))["messages"]
    assert [message["role"] for message in messages[:2]] == ["system", "user"] and messages[-1]["role"] != "assistant"
    for before, after in pairwise(messages):
        assert before["role"] != after["role"] and ("tool_calls" in before) == (after["role"] == "tool")
        assert all(json.loads(call["function"]["arguments"]) == {} for call in before.get("tool_calls", []))
