"""Each provider's row and quirks, the Responses API, fallbacks, cost and keys, through a run."""

import json
import threading
import time

import pytest

from teamroom.agents.models import providers
from teamroom.agents.models.choice import choose
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import exchanges
from tests.support.rig import configure, json_lines
from tests.support.scripted import Gate, Raw, ScriptedServer, call, chunk, in_turn, plan, refusal, sse, step, write

KEY = "sk-0123456789-secret"
LIST = call("list_documents")
HOSTED = {name: each for name, each in providers._built_in().items() if "key_variable" in each}


def on(rig, name, more="", **flags):
    """The options for a run whose provider is at the rig's server."""
    configure(f'[providers.{name}]\nurl = "{rig.server.url}"\n{more}')
    rig.keys = {providers.table()[name].key_variable: KEY, "OTHER_API_KEY": "other-0123456789"}
    return {"base_url": None, "model": name, "team": "assistant"} | flags


def events(*kinds):
    return Raw(sse(*({"type": f"response.{kind}", **fields} for kind, fields in kinds), done=False))


@pytest.mark.parametrize("name", HOSTED)
async def test_any_known_key_is_enough(name, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", "https://mine.openai.azure.com/")
    configure("".join(f'[providers.{each}]\nkey_variable = "X"\n' for each in providers._built_in().keys() - HOSTED))
    chosen = await choose(None, None, {HOSTED[name]["key_variable"]: KEY})
    assert (chosen.spec, chosen.key) == (f"{name}:{HOSTED[name]['default_model']}", KEY)
    assert chosen.url == HOSTED[name].get("url", "https://mine.openai.azure.com/openai/v1")
    assert (await choose(None, None, {HOSTED[name]["key_variable"]: KEY}, private=True)).spec == "local"


def test_the_responses_api_with_reasoning_sent_back_after_a_resume(rig):
    rig.server.paths = ("/responses",)
    thought = {"type": "reasoning", "summary": [], "encrypted_content": "opaque"}
    asked = {"type": "function_call", "call_id": "x", "name": "list_documents", "arguments": "{}"}
    usage = {"input_tokens": 1000, "output_tokens": 10, "input_tokens_details": {"cached_tokens": 900}}
    done = ("completed", {"response": {"usage": usage}})
    replies = [
        events(("failed", {"response": {"error": {"message": "Busy"}}})),
        events(("output_item.done", {"item": thought | {"id": "rs"}}), ("output_item.done", {"item": asked}), done),
        events(("output_text.delta", {"delta": "None."}), done),
    ]
    assert rig.run("Go", lambda _: replies.pop(0), **on(rig, "openai", max_calls=1)).status == "limit"
    rig.close()
    assert rig.resume(**on(rig, "openai", max_calls=5)).answer == "None."
    body = rig.server.asked[-1].body
    assert [item["type"] for item in body["input"]] == ["message", "reasoning", "function_call", "function_call_output"]
    assert body["input"][1] == thought and body["store"] is False and body["tools"][0]["name"] == "search_sources"
    counted = rig.events(ev.Usage, estimated=False)  # the contract's reply gives no usage
    assert len(counted) == 2 and all(each.cached_tokens == 900 and 0 < each.cost < 0.0005 for each in counted)


def test_an_openai_base_url_with_no_responses_gets_chat(rig):
    assert rig.run("Go", lambda _: "Hello.", **on(rig, "openai")).answer == "Hello."


def test_reasoning_and_signatures_go_back_unchanged_and_only_to_their_own_model(rig):
    signed = {"index": 0, "function": LIST, "extra_content": {"google": {"thought_signature": "sig"}}}
    first = Raw(sse(chunk({"reasoning_content": " Hm. "}), chunk({"tool_calls": [signed]}, "stop")))
    turns = in_turn(first, refusal(401, "No"))
    rig.run("Go", lambda asked: turns(asked) if "tools" in asked.body else '{"files": []}', **on(rig, "deepseek"))
    rig.close()
    rig.resume(**on(rig, "deepseek"))
    said = rig.server.asked[-1].messages[2]
    assert (said["reasoning_content"], said["tool_calls"][0]["extra_content"]) == (" Hm. ", signed["extra_content"])
    rig.resume(**on(rig, "gemini"))
    said = rig.server.asked[-1].messages[2]
    assert "reasoning_content" not in said and "skip" in json.dumps(said["tool_calls"][0]["extra_content"])


def test_mistral_never_gets_a_user_straight_after_a_tool(rig):
    rig.run("Go", in_turn(LIST, "Ok then."), **on(rig, "mistral", max_calls=1))
    rig.send(cmd.Say(text="Hurry", run="r1"))
    rig.resume(**on(rig, "mistral", max_calls=5))
    assert [message["role"] for message in rig.server.asked[-1].messages[-3:]] == ["tool", "assistant", "user"]


def test_a_server_that_ignores_tools_and_schemas_is_asked_in_plain_text(rig):
    def script(asked):
        if "Action Input" not in asked.messages[0]["content"]:
            return "I would love to."
        return (
            "Final Answer: Drawn."
            if "Observation" in asked.last
            else 'Action: chart_text\nAction Input: {"file_name": "a.md", "unit": "words"}'
        )

    rig.server.without_tools()
    rig.put("a.md", "one two")
    rig.server.owes(chart=True)
    end = rig.run("Chart the words in a.md", script, tool_mode="text")
    assert end.status == "done" and not any(asked.format for asked in rig.server.asked)


def test_keep_alives_do_not_hide_a_stall_but_slow_tokens_are_waited_for(rig):
    def slowly():
        for word in "a b c d".split():  # noqa: SIM905
            time.sleep(0.25)
            yield word

    replies = [lambda: time.sleep(2) or "Late", slowly]
    assert rig.run("Go", lambda _: replies.pop(0)(), **on(rig, "groq", "stall = 0.9")).answer == "abcd"
    assert "sent nothing for 0.9 s" in rig.events(ev.Notice)[-1].text


def test_a_provider_gets_only_so_many_calls_at_once(rig):
    now, most, pair = [], [], threading.Barrier(2, timeout=30)

    def script(asked):
        if asked.who == "writing":
            return (
                "All there." if asked.turn else plan(*(step(str(n), "writer", "reply", f"Say {n}") for n in range(6)))
            )
        now.append(asked)
        pair.wait()
        most.append(len(now))
        now.remove(asked)
        return asked.task

    assert rig.run("Go", script, **on(rig, "groq", "parallel = 2", team="writing")).status == "done" and max(most) == 2


def test_a_fallback_takes_over_and_each_key_goes_only_to_its_provider(rig):
    spare = ScriptedServer(in_turn(LIST, "From the spare."))
    flags = on(
        rig, "groq", f'[providers.spare]\nurl = "{spare.url}"\nkey_variable = "OTHER_API_KEY"', fallback_model="spare:m"
    )
    assert rig.run("Go", lambda _: refusal(401, f"Bad key {KEY}"), **flags).answer == "From the spare."
    assert [{each.headers["authorization"] for each in server.asked} for server in (rig.server, spare)] == [
        {f"Bearer {KEY}"},
        {"Bearer other-0123456789"},
    ]
    spare.close()
    assert rig.run("Go", **flags).status == "failed"


def test_no_key_reaches_the_journal_the_log_or_a_file(rig):
    rig.run(f"My key is {KEY}", in_turn(write("a.md", f"It is {KEY}"), f"See {KEY}"), **on(rig, "groq"))
    rig.close()
    assert not [path for path in rig.root.rglob("*") if path.is_file() and KEY.encode() in path.read_bytes()]


def test_the_model_is_switched_in_mid_run(rig):
    gate = Gate()
    rig.start("Go", in_turn(gate.hold(LIST), "Ok then."), team="assistant")
    gate.wait()
    rig.send(cmd.Adjust(setup=cmd.Setup(flags={"model": "bigger"})))
    gate.open()
    assert rig.finish().status == "done" and [each.body["model"] for each in rig.server.asked] == ["scripted", "bigger"]


def test_a_priced_run_stops_at_two_dollars_and_an_unknown_price_cannot_be_capped(rig):
    with pytest.raises(Problem, match=r'under \[prices\."scripted"\]'):
        rig.start("Go", max_cost=1)
    configure("[prices.scripted]\ninput = 7000\noutput = 10000")
    end = rig.run(
        "Go", lambda asked: write(f"{asked.turn}.md", "Text") if asked.turn < 5 else "Five.", team="assistant"
    )
    assert "limit of $2" in end.answer and [each.cost for each in rig.events(ev.Usage)] == [0.8] * 3
    assert rig.resume(max_cost=9).status == "done"


def test_the_cache_reuses_replies_to_identical_requests(rig):
    for goal in ("Go", "Go", "Other"):
        assert rig.run(goal, in_turn(LIST, "None yet."), team="assistant", cache=True).answer == "None yet."
    assert len(rig.server.asked) == 4 and [each.input_tokens for each in rig.events(ev.Usage, run="r2")] == [0, 0, 0]


def test_300_calls_fit_a_small_window_and_each_can_be_read_as_it_was_sent(rig):
    def script(_):
        turn = len(rig.server.asked)
        reply = write("log.md", f"Entry {turn}. " * 20, append=True) if turn < 300 else "All logged."
        return gate.hold(reply) if turn == 3 else reply

    gate = Gate()
    rig.start("Keep the log", script, team="assistant", context_window=4096, max_calls=302)
    gate.wait()
    rig.send(cmd.Say(text="Use blue ink"))
    gate.open()
    assert rig.finish().status == "done"
    last = rig.server.asked[-1]
    assert max(len(json.dumps([each.messages, each.body["tools"]])) for each in rig.server.asked) < 4096 * 3.5
    assert all(words in last.text for words in ("Keep the log", "Use blue ink", "write_document was called 29"))
    sent = [each.sent for each in exchanges.unpacked(rig.events()) if "tools" in each.sent]
    assert sent == [each.body for each in rig.server.asked]


def test_ollamas_model_is_remembered_and_a_cramped_window_gets_its_fix(rig, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", rig.server.url.removeprefix("http://").removesuffix("/v1"))
    rig.server.pages["/api/show"] = {"capabilities": ["completion", "tools"], "model_info": {"q.context_length": 40960}}
    for names in (["all-minilm", "first"], ["newer", "first"]):
        rig.server.pages["/v1/models"] = {"data": [{"id": name} for name in names]}
        rig.run("Go", lambda _: "Hello.", base_url=None, model="ollama")
    assert [each.body["model"] for each in rig.server.asked] == ["first", "first"]
    assert rig.events(ev.Notice)[-1].text.endswith("OLLAMA_CONTEXT_LENGTH=32768 ollama serve")


@pytest.mark.parametrize(
    ("config", "told"),
    [
        ("[providers.x]\nulr = 1", "Did you mean url"),
        ("[providers.x]", "x has no address"),
        ("providers = 1", "as a table"),
    ],
)
async def test_a_bad_provider_names_its_fix(config, told):
    configure(config)
    with pytest.raises(Problem, match=told):
        await choose("x:m", None, {})


def test_doctor_tries_each_part_and_gives_the_fix(rig, web, monkeypatch):
    monkeypatch.setenv("TEAMROOM_SEARXNG_URL", web.url)
    web.pages["/search"] = Raw("", 403)
    rig.server.script = lambda asked: "Ding." if "tools" in asked.body else '{"tool": "ring", "arguments": {}}'
    done = rig.cli("doctor", "--json", *rig.model)
    found = {row["check"]: row for row in json_lines(done.stdout)}
    assert (
        done.returncode == 1
        and "JSON format" in found["search"]["text"]
        and "--tool-mode schema" in found["tools"]["text"]
    )
    assert found.keys() >= {"model", "window", "embeddings", "sandbox", "terminal"}
