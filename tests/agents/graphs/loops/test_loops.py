import json
from datetime import date

import pytest

from teamroom.agents.assignments import autogpt
from teamroom.agents.models.messages import Reply
from teamroom.agents.models.wire import text_calls
from teamroom.agents.tools import builtin
from teamroom.workspace.journal import events as ev
from tests.support.scripted import cast, command, contract, in_turn

REACT = '[agents.scout]\nloop = "react"\ntools = ["search_sources", "write_document"]'
SEARCH = "Thought: I must look.\nAction: search_sources\nAction Input: lighthouse"


def test_react_discards_a_made_up_observation(rig, library):
    script = in_turn(SEARCH + "\nObservation: By Bob.\nFinal Answer: Bob", "Thought: Found.\nFinal Answer: Ada Brenn")
    assert rig.run("Who built it?", script, team=rig.team(REACT), sources=library).answer.startswith("Ada Brenn [S1]\n")
    asked = rig.server.asked[1]
    assert "tools" not in asked.body and asked.body["stop"] == ["\nObservation:"] and "Bob" not in asked.text
    assert asked.last.startswith("Observation: [S1] lighthouse.md") and "Thought: I must look.\nAction:" in asked.text


def test_a_small_model_is_held_to_the_format_and_searches_before_it_answers(rig, library):
    rig.server.without_tools()
    rig.server.owes(needs="search")
    rig.run("Who built it?", in_turn(SEARCH, "Final Answer: Ada Brenn"), team=rig.team(REACT), sources=library)
    assert ["Final Answer" in asked.body["grammar"] for asked in rig.server.asked] == [False, True]


def test_a_small_model_that_has_searched_is_offered_it_no_more(rig, library):
    rig.server.without_tools()
    rig.server.owes(needs="search")
    script = in_turn(SEARCH, "Final Answer: Ada Brenn")
    rig.run("Who built it for King Olaf?", script, team=rig.team(REACT), sources=library)
    assert ["search_sources" in asked.body.get("grammar", "") for asked in rig.server.asked] == [True, False]


def test_a_small_models_made_up_figure_is_sent_back(rig, library):
    rig.server.without_tools()
    rig.server.owes("a.txt", needs="search")
    wrong, right = (command("write_document", file_name="a.txt", content=f"In {year} [S1].") for year in (1933, 1871))
    finish = command("finish", response="Saved")
    replies = iter([command("search_sources", query="lighthouse"), wrong, finish, right, finish])
    goal = "When was the Skarn lighthouse built? Save it in a.txt"
    rig.run(goal, lambda _: next(replies), team="autogpt", sources=library)
    assert rig.read("a.txt").startswith("In 1871 [S1].") and "does not have 1933" in rig.server.asked[3].last


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ('**Action:** `search_sources`\n**Action Input:** "a b"', {"query": "a b"}),
        ("I will look. Action: search_sources[a b]", {"query": "a b"}),
        ("Action: search_sources\nAction Input:\n```json\n{'query': 'a',}\n```", {"query": "a"}),
        ('Action: search_sources\nAction Input: {"query": "a\nAction: b"}\nObservation: x', {"query": "a\nAction: b"}),
        ("Thought: Easy.\nFinal Answer: Plan\nAction: buy milk", "Plan\nAction: buy milk"),
        ("Action: Final Answer\nAction Input: 4", "4"),
        ("Just 4.", "Just 4."),
        ("Action: None\nFinal Answer: 4\nObservation: x", "4"),
        ("Action: search_sources\nAction Input: A film. Action: good", {"query": "A film. Action: good"}),
        ("Thought: Hm.\nObservation: It is 5.\nFinal Answer: 5", None),
        ("Thought: Hm.", None),
    ],
)
def test_react_as_models_write_it(text, meant):
    text_calls.read(reply := Reply(text), [builtin.by_name()["search_sources"].spec])
    found = json.loads(reply.calls[0].arguments) if reply.calls else None if reply.fault else reply.text
    assert found == meant and all(call.name == "search_sources" for call in reply.calls)


def test_autogpt_pursues_its_goals_and_says_only_speak(rig, library):
    team = '[agents.Tom]\nloop = "autogpt"\ntools = ["search_sources", "write_document"]\ngoals = ["Write log.md"]'
    script = in_turn(
        f"```json\n{command('search_sources', query='lighthouse')}\n```",
        "I would rather chat.",
        command("finish", response="Ada Brenn"),
        command("write_document", file_name="log.md", content="Ada Brenn")[:-1],
        command("finish", response="Ada Brenn"),
    )
    rig.server.fields["contract"] = lambda asked: contract(*["log.md"] * ("Write log.md" in asked.last))
    end = rig.run("Who built the lighthouse?", script, team=rig.team(team), sources=library)
    assert end.status == "done" and all(
        each.startswith("Ada Brenn [S1]\n") for each in (end.answer, rig.read("log.md"))
    )
    asked = rig.server.asked
    assert all(words in asked[0].messages[0]["content"] for words in (date.today().isoformat(), "Write log.md"))
    assert "That was not JSON" in asked[2].last and "log.md has not been written" in asked[3].last
    assert json.loads(asked[1].messages[2]["content"])["thoughts"]["plan"] == "- one\n- two"
    assert {each.text for each in rig.events(ev.Message, sender="Tom")} == {
        *(f"Now {name}." for name in ("search_sources", "write_document", "finish")),
        "Ada Brenn",
    }
    assert not any("You remember" in each.text for each in asked)


@pytest.mark.parametrize(
    "text",
    [
        "Sure! {'thoughts': {'speak': 'Hi'}, 'command': {'name': 'recall', 'args': {'query': 'a'},},} Ok?",
        '{"thoughts": {"speak": "Hi", "command": {"name": "recall", "args": {"query": "a"}}}',
        '{thoughts: {speak: "Hi"}, command: {name: "recall", arguments: {query: "a"}}}',
    ],
)
def test_slightly_broken_json_is_repaired(text):
    autogpt.read(reply := Reply(text))
    assert (reply.text, reply.calls) == ("Hi", [ev.Call("", "recall", '{"query": "a"}')])


@pytest.mark.parametrize(
    "text",
    [
        "",
        "{",
        "[1]",
        '{"command": {"name": "a", "args": {"b": "Half a sen',
        '{"command": "finish"}',
        '{"command": {"name": 3}}',
        "[" * 5000 + "{",
    ],
)
def test_anything_else_is_a_fault(text):
    autogpt.read(reply := Reply(text))
    assert reply.fault and not reply.calls


def test_a_turn_that_no_longer_fits_comes_back_from_memory(rig, library):
    def script(_):
        turn = len(rig.server.asked)
        if turn == 1:
            return command("search_sources", query="lighthouse")
        filler = command("write_document", file_name=f"{turn}.md", content="filler " * 60)
        return filler if turn < 12 else command("finish", response="Ada")

    rig.run("Who built the lighthouse?", script, team="autogpt", sources=library, context_window=2048)
    first, last = rig.server.asked[1], rig.server.asked[-1]
    assert "returned: [S1]" in first.text and "You remember" not in first.text
    assert "returned: [S1]" not in last.text and "lighthouse.md:1" in last.last and "Who built" in last.text


def test_any_loop_can_sit_in_a_channel(rig):
    team = 'start = "c"\n[agents.a]\nloop = "react"\n[agents.b]\nloop = "autogpt"\n'
    team += '[teams.c]\nkind = "channel"\nmembers = ["a", "b"]'
    script = cast(a=lambda _: "Final Answer: Four?", b=lambda _: command("finish", response="Four.\nTERMINATE"))
    assert rig.run("Go", script, team=rig.team(team)).answer == "Four." and "a: Four?" in rig.server.asked[1].text


def test_a_small_model_is_told_the_persons_language(rig):
    rig.server.without_tools()
    rig.server.owes(language="Korean")
    script = in_turn("안녕하세요")
    rig.run("안녕", script, team=rig.team(REACT))
    assert "Answer in Korean" in rig.server.asked[0].messages[0]["content"]
