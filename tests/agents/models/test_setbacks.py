"""Overflows, broken attempts, fallbacks and wrong addresses."""

import json

import pytest

from teamroom.agents.models.choice import choose
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.settings import home
from tests.support.rig import configure
from tests.support.scripted import Gate, Raw, call, chunk, refusal, sse


@pytest.mark.parametrize(
    "error",
    [
        {"message": "The input token count (9) exceeds the maximum number of tokens allowed (8)."},
        {"message": "Too much.", "code": "context_length_exceeded"},
    ],
)
@pytest.mark.parametrize("files", [1, 20])
def test_an_overflow_shrinks_the_prompt_however_many_results_it_has(rig, error, files):
    def script(asked):
        if len(json.dumps(asked.messages)) > 12_000:
            return Raw(json.dumps({"error": error}), 400)
        reads = [call("read_document", file_name=f"{number}.md") for number in range(files)]
        return "They repeat a word." if asked.turn else reads

    for number in range(files):
        rig.put(f"{number}.md", "word " * 3000)
    assert rig.run("Go", script, team="analyst").status == "done"
    assert rig.server.asked[-1].text.count("characters left out") == files


def test_an_attempt_that_breaks_is_counted_and_can_be_read(rig):
    broken = Raw(sse(chunk({"content": "word " * 60}), {"error": {"message": "Overloaded"}}, done=False))
    rig.run("Go", lambda _: broken if len(rig.server.asked) == 1 else "Hello.", team="analyst")
    assert sorted((each.output_tokens, each.estimated) for each in rig.events(ev.Usage)) == [(10, False)] * 2 + [
        (100, True)
    ]
    assert any("Overloaded" in each.received.get("error", "") for each in rig.events(ev.Exchanged))


def test_a_model_that_is_named_again_takes_over_from_its_fallback(rig):
    gate = Gate()
    replies = [lambda: refusal(400, "No"), lambda: gate.hold(call("list_documents")), lambda: "There are none."]
    rig.start("Go", lambda _: replies[len(rig.server.asked) - 1](), team="analyst", fallback_model="spare")
    gate.wait()
    rig.send(cmd.Adjust(setup=rig.setup(model="scripted")))
    gate.open()
    rig.finish()
    assert [each.body["model"] for each in rig.server.asked] == ["scripted", "spare", "scripted"]


def test_a_members_own_provider_holds_beside_a_base_url(rig):
    configure(f"[providers.lab]\nurl = '{rig.server.url}'")
    rig.run("Go", lambda _: "Hello.", team=rig.team("[agents.a]\nmodel = 'lab:big'"))
    assert rig.server.asked[0].body["model"] == "big"


def test_a_cached_reply_holds_no_key(rig):
    rig.keys = {"TEAMROOM_API_KEY": "sk-0123456789abcdef"}
    rig.run("Go", lambda _: "It is sk-0123456789abcdef.", team="analyst", cache=True)
    stored = b"".join(path.read_bytes() for path in home.cache_dir().glob("replies*"))
    assert b"It is [key]." in stored and b"sk-0123" not in stored


async def test_a_mistyped_address_names_its_variable(monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:1143a")
    with pytest.raises(Problem, match=r"bad address.*Set OLLAMA_HOST"):
        await choose("ollama:m", None, {})
    monkeypatch.setenv("OLLAMA_HOST", "::1")
    assert (await choose("ollama:m", None, {})).url == "http://[::1]:11434/v1"
