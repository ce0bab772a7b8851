"""Letting go of a long conversation's oldest turns."""

import json
import random
from dataclasses import replace

import pytest

from teamroom.agents.models import window
from teamroom.agents.models.messages import Request, Turn
from teamroom.agents.tools.records import signature
from teamroom.workspace.journal.events import Call
from tests.support.scripted import write


def exchange(chance, number):
    def text():
        return chance.choice("aé语") * chance.choice([5, 50, 290, 590, 610, 3000])

    if chance.random() < 0.2:
        return [Turn("assistant", text()), Turn("user", text()[:20], pinned=chance.random() < 0.1)]
    calls = [Call(f"{number}.{at}", chance.choice("abcdefghijk"), text()) for at in range(chance.randint(1, 3))]
    return [Turn("assistant", "", tuple(calls)), *(Turn("tool", text(), call_id=call.id) for call in calls)]


@pytest.mark.parametrize("size", [500, 4096, 30_000])
def test_forgetting_changes_no_prompt(size):
    chance, whole, kept = random.Random(size), [Turn("user", "Goal", pinned=True)], []
    kept += whole
    for number in range(400):
        new = exchange(chance, number)
        whole, kept = whole + new, kept + new
        if chance.random() < 0.3:
            kept = window.forget(kept, size)
            assert window.fit(Request("", kept), size) == window.fit(Request("", whole), size)
    assert len(kept) < len(whole) / 2


def test_a_prompt_is_cut_as_if_for_the_first_time_but_keeps_the_turns_that_were_cut_before():
    chance, turns = random.Random(1), [Turn("user", "Goal", pinned=True)]
    for number in range(60):
        turns += exchange(chance, number)
        first, again = (window.fit(Request("", turns), 30_000).turns for _ in range(2))
        assert all(one is other for one, other in zip(first, again, strict=True))
        window._summary.cache_clear()
        assert first == window.fit(Request("", [replace(turn) for turn in turns]), 30_000).turns
    assert any(turn.text.startswith("Earlier turns") for turn in first)


def test_a_larger_window_is_told_what_was_forgotten():
    turns = [Turn("user", "Goal", pinned=True)]
    for number in range(300):
        turns += [Turn("assistant", "", (Call(str(number), "look", "{}"),)), Turn("tool", "x", call_id=str(number))]
    goal, note, *rest = window.fit(Request("", window.forget(turns, 500)), 10**6).turns
    assert goal == turns[0] and rest == turns[-len(rest) :]
    assert note.text == f"Earlier turns are left out; look was called {300 - len(rest) // 2} times."


def test_a_long_run_forgets_and_still_knows_a_repeat(rig):
    calls = [*(write(f"{number}.md", "word " * 200) for number in range(200)), write("0.md", "word " * 200)]
    replies = iter([*calls, "They are all written."])
    end = rig.run("Go", lambda _: next(replies), team="assistant", context_window=4096, max_calls=300)
    assert end.status == "done" and "already made" in rig.server.asked[-1].last
    asked = rig.server.asked[-1]
    assert f"write_document was called {len(calls) - len(asked.results)} times" in asked.text


def test_a_signature_tells_documents_apart_without_holding_them():
    def of(**arguments):
        return signature(Call("", "write_document", json.dumps(arguments)))

    long = "word " * 1000
    assert of(name="a", content=long) == of(content=long, name="a") != of(name="a", content=long + "\ud800")
    assert len(of(name="a", content=long)[1]) < 100
