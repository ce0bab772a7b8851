"""Where a provider departs from the common form, as its own documentation or source has it."""

import asyncio
import json
import threading

import httpx2
import pytest

from teamroom.agents.models import discovery
from teamroom.agents.models.choice import available, choose
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Request, Turn
from teamroom.agents.models.providers import Endpoint, Provider
from teamroom.agents.models.wire import schemas
from teamroom.agents.models.wire.refusals import Refusal
from teamroom.agents.network import http_client
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.agents.models.test_client import Ear
from tests.agents.models.test_providers import LIST, events, on
from tests.support.rig import configure, json_lines
from tests.support.scripted import Raw, call, chunk, in_turn, plan, refusal, sse, step

DONE = ("completed", {"response": {}})
CLOUD = {"capabilities": ["completion", "tools"], "remote_host": "https://ollama.com:443"}


def in_order(*replies):
    left = list(replies)
    return lambda _: left.pop(0)


def error(status, **fields):
    return Raw(json.dumps({"error": fields}), status)


def said(phase, text):
    item = {"item": {"type": "message", "phase": phase}}
    return ("output_item.added", item), ("output_text.delta", {"delta": text}), ("output_item.done", item)


def test_responses_keeps_commentary_out_of_the_answer_and_sends_its_phase_back(rig):
    rig.server.paths = ("/responses",)
    listing = ("output_item.done", {"item": {"type": "function_call", "call_id": "x", "name": "list_documents"}})
    script = in_order(
        events(*said("commentary", "Looking."), listing, DONE),
        events(*said("commentary", "Well."), *said("final_answer", "None."), *said("final_answer", "Add one."), DONE),
    )
    assert rig.run("Go", script, **on(rig, "openai")).answer == "None.\n\nAdd one."
    body = rig.server.asked[-1].body
    assert body["input"][1]["phase"] == "commentary" and body["include"] == ["reasoning.encrypted_content"]


def test_responses_gets_its_reasoning_back_between_the_calls(rig):
    rig.server.paths = ("/responses",)
    thought = {"type": "reasoning", "summary": [], "encrypted_content": "x"}
    listing = {"type": "function_call", "call_id": "x", "name": "list_documents"}
    first, second = ([("output_item.done", {"item": item}) for item in (thought, listing)] for _ in range(2))
    script = in_order(events(*first, *said("commentary", "More."), *second, DONE), events(*said(None, "None."), DONE))
    rig.run("Go", script, **on(rig, "openai"))
    sent = [item["type"] for item in rig.server.asked[-1].body["input"][1:6]]
    assert sent == ["reasoning", "function_call", "message", "reasoning", "function_call"]


def test_deepseek_is_asked_for_json_and_shown_the_schema(rig):
    def script(asked):
        if "tools" in asked.body:
            return "Hello."
        is_allowed = asked.body["response_format"] == {"type": "json_object"}
        return '{"files": []}' if is_allowed else refusal(400, "This response_format type is unavailable now")

    del rig.server.fields["contract"]
    assert rig.run("Go", script, **on(rig, "deepseek")).status == "done"
    (contract,) = [each for each in rig.server.asked if "tools" not in each.body]
    assert '"additionalProperties": false' in contract.messages[0]["content"]


def test_mistrals_thinking_is_kept_apart(rig):
    parts = [{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "Hello."}]
    rig.run("Go", lambda _: Raw(sse(chunk({"content": parts}, "stop"))), **on(rig, "mistral"))
    reply = rig.events(ev.Replied)[-1]
    assert (reply.reasoning, reply.text) == ("Hm.", "Hello.")


@pytest.mark.parametrize(
    ("provider", "more", "prices", "cost"),
    [
        ("openrouter", {"cost": 0.25}, "", 0.25),
        ("openrouter", {"cost": 0}, "", 0),
        ("openrouter", {"cost": 0.25, "cost_details": {"upstream_inference_cost": 0.25}}, "", 0.25),
        ("openrouter", {"cost": 0.25, "is_byok": True, "cost_details": {"upstream_inference_cost": 0.5}}, "", 0.75),
        ("openrouter", {"cost": 0.25}, '[prices."openrouter:m"]\ninput = 1\noutput = 1', 0.001),
        ("openrouter", {"cost": "free"}, "", None),
        ("together", {"cost": 0.25}, "", None),
    ],
)
def test_what_openrouter_bills_is_the_cost(rig, provider, more, prices, cost):
    reply = chunk({"content": "Hello."}, "stop") | {"usage": {"prompt_tokens": 1000, "completion_tokens": 0, **more}}
    rig.run("Go", lambda _: Raw(sse(reply)), **on(rig, provider, prices, model=f"{provider}:m"))
    assert [each.cost for each in rig.events(ev.Usage, input_tokens=1000)] == [cost]


@pytest.mark.parametrize(("asked", "served"), [("gpt-4o", "gpt-4o-mini-2024-07-18"), ("gpt-4o-mini", "unheard-of")])
def test_a_reply_is_priced_by_the_model_that_gave_it(rig, asked, served):
    usage = {"prompt_tokens": 1000, "completion_tokens": 0}
    reply = Raw(sse(chunk({"content": "Hello."}, "stop") | {"model": served, "usage": usage}))
    rig.run("Go", lambda _: reply, **on(rig, "openai", model=f"openai:{asked}"))
    assert rig.events(ev.Usage, input_tokens=1000)[0].cost == pytest.approx(1000 * 0.15 / 1e6)


@pytest.mark.parametrize(("model", "marked"), [("anthropic/claude-sonnet-4.6", [0, 3]), ("openai/gpt-5.4-mini", [])])
def test_claude_gets_its_cache_marks_through_openrouter(rig, model, marked):
    rig.run("Go", in_turn(LIST, "None."), **on(rig, "openrouter", model=f"openrouter:{model}"))
    messages = rig.server.asked[-1].messages
    assert [at for at, each in enumerate(messages) if "cache_control" in json.dumps(each)] == marked


def test_a_model_that_does_not_reason_is_not_asked_for_its_reasoning(rig):
    rig.server.paths = ("/responses",)
    no = refusal(400, "Encrypted content is not supported with this model.")
    end = rig.run("Go", lambda a: no if "include" in a.body else events(*said(None, "Hi."), DONE), **on(rig, "openai"))
    assert end.answer == "Hi."


@pytest.mark.parametrize("provider", ["openai", "together"])
def test_a_filtered_reply_is_neither_an_answer_nor_asked_for_again(rig, provider):
    reply = Raw(sse(chunk({"content": "It was"}), chunk(finish="content_filter")))
    if provider == "openai":
        rig.server.paths, why = ("/responses",), {"incomplete_details": {"reason": "content_filter"}}
        reply = events(*said(None, "It was"), ("incomplete", {"response": why}))
    end = rig.run("Go", lambda _: reply, **on(rig, provider))
    assert (end.status, len(rig.server.asked)) == ("failed", 1) and "content filter" in end.answer


def test_geminis_wait_is_in_its_body():
    details = [{"@type": "QuotaFailure"}, {"@type": "RetryInfo", "retryDelay": "13.5s"}]
    found = Refusal.of([{"error": {"code": 429, "message": "Quota", "details": details}}], httpx2.Response(429))
    assert (found.wait, found.said, found.is_transient) == (13.5, "Quota", True)


def test_gemini_is_sent_no_keyword_that_it_may_refuse(rig):
    rig.run("Go", lambda _: "Hello.", **on(rig, "gemini", team="newsroom"))
    sent = json.dumps([each.body for each in rig.server.asked + rig.server.structured])
    assert "maxItems" not in sent and "exclusiveMinimum" not in sent
    named = {"properties": {"maxItems": {"type": "array", "maxItems": 9}}}
    kept = schemas.accepted(named, Provider(refuses_keywords=("maxItems",)))
    assert kept == {"properties": {"maxItems": {"type": "array"}}}


@pytest.mark.parametrize("is_streamed", [False, True])
def test_a_call_that_groq_refuses_goes_back_to_the_model_in_the_same_mode(rig, is_streamed):
    fields = {"code": "tool_use_failed", "message": "tool call validation failed: 'x' not allowed"}
    failed = Raw(sse({"error": fields})) if is_streamed else error(400, **fields)
    assert rig.run("Go", in_order(failed, "Hello."), **on(rig, "groq")).answer == "Hello."
    last = rig.server.asked[-1]
    tools = {each["function"]["name"]: each["function"]["parameters"] for each in last.body["tools"]}
    assert (
        "'x' not allowed" in last.last and {"type": "null"} in tools["write_document"]["properties"]["append"]["anyOf"]
    )


def test_a_model_that_is_not_allowed_keeps_its_tool_mode(rig):
    end = rig.run("Go", lambda _: refusal(400, "The model `tool-use-8b` is not allowed"), **on(rig, "groq"))
    assert end.status == "failed" and {each.tool_mode for each in rig.events(ev.Profiled)} == {"native"}


@pytest.mark.parametrize("status", [413, 429])
def test_a_request_that_is_too_large_for_the_rate_limit_is_shrunk(rig, status):
    rig.put("long.md", "word " * 8000)
    large = error(status, message="Request too large on tokens per minute (TPM)", code="rate_limit_exceeded")
    script = in_order(call("read_document", file_name="long.md"), large, "Words.")
    assert rig.run("Go", script, **on(rig, "groq")).answer == "Words."
    assert len(rig.server.asked[2].text) < len(rig.server.asked[1].text) * 0.7


def test_openrouters_reasoning_goes_back_in_whole_blocks(rig):
    base = {"type": "reasoning.text", "index": 0, "format": "f"}
    sealed = {"type": "reasoning.encrypted", "data": "x", "index": 0}
    pieces = [base | {"text": "Let "}, base | {"text": "me.", "signature": None}, base | {"signature": "s"}, sealed]
    chunks = [chunk({"reasoning_details": [piece]}) for piece in pieces]
    first = Raw(sse(*chunks, chunk({"tool_calls": [{"function": LIST}]}, "stop")))
    rig.run("Go", in_turn(first, "None."), **on(rig, "openrouter"))
    whole = base | {"text": "Let me.", "signature": "s"}
    assert rig.server.asked[-1].messages[2]["reasoning_details"] == [whole, sealed]


def test_openrouters_cause_is_shown_and_its_404_can_mean_no_tools(rig):
    wrapped = error(400, message="Provider returned error", metadata={"raw": "Region is closed"})
    assert (
        "Provider returned error: Region is closed" in rig.run("Go", lambda _: wrapped, **on(rig, "openrouter")).answer
    )
    none = refusal(404, "No endpoints found that support tool use.")
    answer = json.dumps({"tool": "answer", "arguments": {"text": "Gone."}})
    end = rig.run("Go", lambda asked: none if "tools" in asked.body else answer, **on(rig, "openrouter"))
    assert end.status == "done" and rig.events(ev.Profiled)[-1].tool_mode == "schema"


def test_together_is_always_given_a_limit(rig):
    rig.run("Go", lambda _: "Hello.", **on(rig, "together"))
    assert rig.server.asked[-1].body["max_tokens"] >= 8192


@pytest.fixture
def ollama(server):
    others = "".join(f'[providers.{name}]\nkey_variable = "X"\n' for name in ("lmstudio", "llama-server", "vllm"))
    configure(f'[providers.ollama]\nurl = "{server.url}"\n{others}')
    return server


async def test_ollama_gets_the_models_own_sampling_and_no_thinking_in_a_short_reply(ollama):
    ollama.pages["/api/show"] = {"capabilities": ["tools", "thinking"], "parameters": 'stop  "x"\ntemperature   0.6'}
    ollama.script, model = lambda _: "Hi", Model(await discovery.describe(await choose("ollama:q", None, {})))
    for more in ({}, {"max_tokens": 50, "temperature": 0}):
        await model.complete(Request("", [Turn("user", "Hi")], **more), Ear())
    await model.close()
    sent = [[each.body.get(key) for key in ("temperature", "top_p", "reasoning_effort")] for each in ollama.asked]
    assert sent == [[0.6, 0.9, None], [0, 0.9, "none"]]


@pytest.mark.parametrize("private", [False, True])
async def test_an_ollama_cloud_model_is_never_chosen_unasked(ollama, private):
    ollama.pages["/api/show"] = CLOUD
    assert (await choose(None, None, {}, private=private)).spec == "local" and await available(None, {}) == ["local"]
    ollama.pages["/v1/models"]["data"][0]["owned_by"] = "library"
    with pytest.raises(Problem, match="lists no chat model"):
        await choose(None, ollama.url, {})


def test_a_named_cloud_model_is_shown_as_hosted_and_does_not_follow_into_a_private_run(rig, ollama):
    ollama.pages["/api/show"] = CLOUD
    rig.run("Go", in_turn(LIST, "None."), base_url=None, model="ollama:big", max_calls=1)
    assert any(
        "it is hosted, and Ollama sends your text to https://ollama.com" in n.text for n in rig.events(ev.Notice)
    )
    assert rig.events(ev.Usage)[-1].cost is None
    done = rig.cli("resume", "--private", "--max-calls", "9")
    assert "is hosted at" in done.stderr and len(ollama.asked) == 1


async def test_lm_studio_is_made_to_load_a_model_before_its_window_is_read(server):
    configure(f'[providers.lmstudio]\nurl = "{server.url}"')
    server.pages[page := "/api/v0/models/q"] = {"state": "not-loaded", "max_context_length": 131072}
    server.script = lambda _: server.pages.update({page: {"state": "loaded", "loaded_context_length": 16384}}) or "Hi"
    assert (await discovery.describe(await choose("lmstudio:q", None, {}))).window == 16384


async def test_one_rate_limit_holds_back_every_caller(server):
    server.script = in_order(refusal(429, "Slow down", Retry_After="0.5"), "One", "Two")
    model, ear, request = Model(Endpoint("m", "m", server.url)), Ear(), Request("", [Turn("user", "Hi")])
    first = asyncio.create_task(model.complete(request, ear))
    while not ear.retries:
        await asyncio.sleep(0.01)
    await asyncio.gather(first, model.complete(request, Ear()))
    await model.close()
    assert all(each.time >= server.asked[0].time + 0.5 for each in server.asked[1:])


def test_the_bound_on_calls_can_be_set_for_any_server(rig):
    together = threading.Barrier(20, timeout=30)

    def script(asked):
        if asked.who != "writing":
            return f"{asked.task}, as number {together.wait()}"
        return "All there." if asked.turn else plan(*(step(str(n), "writer", "reply", f"Say {n}") for n in range(20)))

    assert rig.run("Go", script, team="writing", parallel=20).status == "done" and not together.broken


async def test_a_socks_proxy_is_taken_and_a_bad_one_is_named(monkeypatch):
    """Clients are only made here. Nothing is sent."""
    monkeypatch.setenv("all_proxy", "socks5://127.0.0.1:9")
    await http_client("https://example.org").aclose()
    monkeypatch.setenv("all_proxy", "socks4://127.0.0.1:9")
    for make in (lambda: http_client("https://example.org"), lambda: Model(Endpoint("m", "m", "https://example.org"))):
        with pytest.raises(Problem, match="proxy in the environment"):
            make()


@pytest.mark.parametrize(
    ("second", "state"), [("Ticket 417.", "ok"), ("Ding.", "warning"), (refusal(400, "No signature"), "failed")]
)
def test_doctor_tries_a_call_a_second_turn_and_a_schema(rig, second, state):
    rig.server.script = lambda a: '{"legs": 4}' if a.format else second if a.results else call("ring", times=2)
    found = {row["check"]: row["state"] for row in json_lines(rig.cli("doctor", "--json", *rig.model).stdout)}
    assert [found[check] for check in ("teamroom", "tools", "next turn", "schema")] == ["ok", "ok", state, "ok"]


def test_a_rate_limit_that_speaks_of_tokens_is_waited_out(rig):
    script = in_order(error(429, message="Too many tokens, please wait before trying again."), "Hello.")
    assert rig.run("Go", script).status == "done"
    assert rig.server.asked[0].body == rig.server.asked[1].body


def test_a_cap_on_the_reply_leaves_room_for_the_prompt(rig):
    rig.run("word " * 54_000, lambda _: "Read.", context_window=100_000, **on(rig, "together"))
    assert 1000 < rig.server.asked[0].body["max_tokens"] < 10_000


def test_a_cloud_model_that_a_private_run_named_is_kept_and_always_said_to_be_hosted(rig, ollama):
    ollama.pages["/api/show"] = CLOUD
    rig.run("Go", in_turn(LIST, "None."), base_url=None, model="ollama:big", max_calls=1, private=True)
    setup = cmd.Setup(flags={"max_calls": 9}, standing=rig.standing)
    for command in (cmd.Resume(run=None, setup=setup), cmd.Start(goal="More", setup=setup, follows="r1")):
        rig.send(command)
        assert rig.finish().status == "done"
    assert any("ollama.com" in each.text for each in rig.events(ev.Notice, run="r2"))
