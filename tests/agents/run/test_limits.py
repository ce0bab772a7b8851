import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.agents.models.wire import repetition
from teamroom.agents.run import model_calls
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.scripted import USAGE, Gate, Raw, ScriptedServer, cast, chunk, in_turn, plan, sse, step, write


def six_files(asked):
    return write(f"{asked.turn}.md", "Text") if asked.turn < 6 else "Six files."


@pytest.mark.parametrize(("limit", "low", "high"), [("max_calls", 4, 8), ("max_tokens", 410, 9000)])
def test_a_limit_keeps_the_files_and_counts_across_resumes(rig, limit, low, high):
    end = rig.run("Go", six_files, team="assistant", **{limit: low})
    assert (end.status, end.files) == ("limit", ["0.md", "1.md", "2.md"])
    assert limit.replace("_", "-") in end.answer
    assert rig.resume().status == "limit" and len(rig.server.asked) == 3
    assert rig.resume(**{limit: high}).status == "done" and len(rig.server.asked) == 7


def test_a_time_limit(rig):
    def slow(asked):
        time.sleep(0.1)
        return six_files(asked)

    end = rig.run("Go", slow, team="assistant", max_time=0.25)
    assert end.status == "limit" and end.seconds >= 0.25
    assert rig.resume(max_time=600).status == "done" and len(rig.server.asked) == 7


def test_a_call_that_outlasts_the_time_limit_is_cut_short(rig, monkeypatch):
    monkeypatch.setattr(model_calls, "GRACE", 0.05)
    gate = Gate()
    assert rig.run("Go", lambda _: gate.hold("Late", first="On and"), max_time=1).status == "limit"
    assert rig.server.asked[0].dropped.wait(30) and rig.events(ev.Interrupted)[0].text == "On and"


@pytest.mark.parametrize("piece", ["And again, and again. ", {"name": "write_document", "arguments": "la " * 50}])
def test_a_reply_that_loops_is_stopped_and_is_no_answer(rig, piece):
    def endless(asked):
        delta = {"content": piece * 9} if isinstance(piece, str) else {"tool_calls": [{"index": 0, "function": piece}]}
        return "Once." if asked.turn else Raw(sse(*[chunk(delta)] * 400, done=False))

    assert rig.run("Go", endless).answer == "Once." and "nothing in it was done" in rig.server.asked[1].last


@given(st.text(max_size=30), st.text(min_size=1, max_size=90))
def test_a_loop_is_found_and_what_came_before_it_is_kept(start, turn):
    text = start + turn * (800 // len(turn) + 5)
    assert (at := repetition.loop_start(text, 700)) and at <= len(start + turn) and text[at:] != ""


def test_a_chorus_or_a_table_is_no_loop():
    song = "".join(
        f"Verse {number} is new.\nRow, row, the river is wide, and home is the other side.\n" for number in range(40)
    )
    assert (
        repetition.loop_start(song, 700)
        is repetition.loop_start("".join(f"| {n} | 0 | 0 |\n" for n in range(300)), 700)
        is None
    )


def test_a_cost_limit(rig, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", rig.server.url)
    rig.server.script = six_files
    flags = {"model": "openai:gpt-4o", "team": "assistant", "max_cost": 0.0006}
    rig.send(cmd.Start(goal="Go", setup=cmd.Setup(flags=flags, keys={"OPENAI_API_KEY": "sk-test"})))
    assert rig.finish().status == "limit"
    assert [usage.cost for usage in rig.events(ev.Usage)] == [pytest.approx(0.00035)] * 2
    assert b"sk-test" not in b"".join(path.read_bytes() for path in rig.folder.state.iterdir())


def test_a_hosted_model_with_no_price_has_a_limit_in_tokens(rig, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", rig.server.url)
    monkeypatch.setitem(USAGE, "prompt_tokens", 400_000)
    rig.server.script, keys = six_files, {"OPENAI_API_KEY": "sk-test"}
    rig.send(cmd.Start(goal="Go", setup=cmd.Setup(flags={"model": "openai:brand-new", "team": "assistant"}, keys=keys)))
    end = rig.finish()
    assert end.status == "limit" and "1,000,000 tokens" in end.answer and len(rig.events(ev.Usage)) == 3
    assert sum("No price is known for openai:brand-new" in each.text for each in rig.events(ev.Notice)) == 1
    rig.send(cmd.Resume(run=None, setup=cmd.Setup(flags={"max_tokens": 10**7}, keys=keys)))
    assert rig.finish().status == "done"


def test_a_model_on_this_machine_has_no_limit_in_tokens(rig, monkeypatch):
    monkeypatch.setitem(USAGE, "prompt_tokens", 400_000)
    assert rig.run("Go", six_files, team="assistant").status == "done" and not rig.events(ev.Notice)


def test_a_cost_limit_without_a_price_is_refused(rig):
    with pytest.raises(Problem, match="none is known"):
        rig.start("Go", max_cost=1.0)


@pytest.mark.parametrize(("flags", "calls"), [({"max_calls": 5}, 4), ({"max_tokens": 410}, 3)])
def test_parallel_calls_do_not_overrun_a_limit(rig, flags, calls):
    script = cast(
        writing=in_turn(plan(*(step(str(n), "writer", "file", f"{n}.md") for n in range(8))), "Eight."),
        writer=lambda asked: "Written." if asked.turn else write(asked.task, "Text"),
    )
    end = rig.run("Go", script, team="writing", **flags)
    assert (end.status, len(rig.server.asked)) == ("limit", calls) and "Left:" in end.answer
    assert len(rig.resume(max_calls=99, max_tokens=10**6).files) == 8 and len(rig.server.asked) == 18


def test_a_server_that_goes_away_is_retried_in_sight_and_the_run_resumes(rig):
    def leaving(asked):
        if asked.turn == 1:
            rig.server.close()
        return six_files(asked)

    end = rig.run("Go", leaving, team="assistant")
    assert end.status == "failed" and "cannot be reached" in end.answer
    assert all("Trying again" in notice.text for notice in rig.events(ev.Notice)) and rig.events(ev.Notice)
    back = ScriptedServer(six_files, rig.server.server_port)
    assert rig.resume().status == "done" and len(back.asked) == 5
    back.close()
