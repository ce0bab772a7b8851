"""Steering an outside agent, trusting it, and what happens when it or the engine fails."""

import asyncio
import os
import signal
import subprocess
from pathlib import Path

import pytest

from teamroom.agents.outside import session, turn
from teamroom.agents.outside.program import Program
from teamroom.agents.outside.working_copy import WorkingCopy
from teamroom.agents.teams import writing
from teamroom.agents.teams.team_file import TeamFile
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.link import NeedsTrust
from tests.support.outside import ALONE, MIXED
from tests.support.rig import until
from tests.support.scripted import call, cast, in_turn, plan, step, write

DONE, HOLD, HOLD_ON = ["say", "Done."], ["hold"], ["hold", "never"]
BOTH = plan(step("1", "coder", "reply", "Mend it"), step("2", "poet", "file", "Write", file_name="poem.md"))
TEAM = cast(desk=in_turn(BOTH, "That is all."), poet=in_turn(write("poem.md", "Rain."), "Written."))


def names_in(folder):
    return sorted(each.name for each in folder.iterdir())


def test_a_steer_ends_its_turn_and_its_work_so_far_stays(rig, outsider):
    outsider.start([["write", "a.md", "A"], ["say", "So far"], HOLD], [DONE])
    outsider.wait()
    rig.send(cmd.Say(text="Be brief"))
    assert rig.finish().status == "done" and rig.read("a.md") == "A"
    assert outsider.heard("prompt")[1] == "The person says: Be brief" and len(outsider.heard("pid")) == 1
    assert [each.text for each in rig.events(ev.Interrupted)] == ["So far"]


@pytest.mark.parametrize("now", [False, True])
def test_only_a_steer_that_is_for_now_cuts_a_call_short(rig, outsider, now):
    outsider.start([["begin", "execute", "make"], HOLD, ["end"], HOLD_ON], [DONE])
    rig.next(ev.ToolCalled)
    rig.send(cmd.Say(text="Be brief", now=now))
    if not now:
        rig.next(ev.Understood)
        outsider.go()
    assert rig.finish().answer == "Done." and [each.ok for each in rig.events(ev.ToolFinished)] == [not now]


@pytest.mark.parametrize("now", [False, True])
def test_it_is_paused_and_answers_a_question_meanwhile(rig, outsider, now):
    rig.put("a.md", "A")
    asked = [["look"], ["command", "make"], ["say", "I read a.md."]]
    outsider.start([["read", "a.md"], HOLD], asked, [DONE])
    outsider.wait()
    rig.send(cmd.Pause(now=now))
    rig.next(ev.Node, state="waiting")
    question = rig.send(cmd.Question(text="What have you read?", setup=rig.setup())).text
    assert rig.next(ev.Message, reply_to=question).text == "I read a.md."
    assert "(read: a.md)" in outsider.heard("prompt")[1]
    assert (outsider.heard("files"), outsider.heard("permission")) == ([[]], ["reject_once"])
    rig.send(cmd.Proceed())
    assert rig.finish().answer == "Done." and outsider.heard("prompt")[2].startswith("Go on")


def test_esc_calls_off_its_open_request(rig, outsider):
    rig.send(cmd.Attend(present=True))
    outsider.start([["command", "make"]])
    rig.next(ev.Ask, state="open")
    rig.send(cmd.Pause(now=True))
    rig.next(ev.Interrupted)
    assert rig.events(ev.Ask)[-1].state == "withdrawn" and outsider.heard("permission") == ["cancelled"]


def test_one_that_ignores_a_cancel_is_started_again_with_the_steer(rig, outsider, monkeypatch):
    monkeypatch.setattr(turn, "WINDING_UP", 0.1)
    monkeypatch.setattr(session, "PARTING", 0.1)
    outsider.start([["write", "a.md", "A"], ["hang"]], [DONE], goal="Mend it")
    outsider.wait()
    rig.send(cmd.Say(text="Be brief", now=True))
    assert rig.finish().status == "done" and rig.read("a.md") == "A" and len(outsider.heard("pid")) == 2
    assert all(each in outsider.heard("prompt")[1] for each in ("Mend it", "(edit: a.md)", "Be brief"))


def test_a_cancelled_step_leaves_no_change_and_no_process(rig, outsider):
    outsider.start([["write", "a.md", "A"], ["spawn"], HOLD], lead=TEAM, text=MIXED)
    outsider.wait()
    rig.send(cmd.CancelStep(step="1"))
    assert rig.finish().status == "incomplete" and outsider.heard("cancelled") == [True]
    assert not (outsider.living() or (rig.root / "a.md").exists())
    assert names_in(Path(outsider.heard("folder")[0])) == ["a.md"]


def test_a_stopped_run_keeps_only_the_unsaved_work_and_goes_on_with_it(rig, outsider):
    for name in ("kept.md", "gone.md"):
        rig.put(name, "Mine.")
    outsider.start([["write", "a.md", "A"], ["remove", "gone.md"], HOLD], [["look"], DONE], yes=True)
    outsider.wait()
    rig.send(cmd.Stop())
    assert rig.finish().status == "stopped" and outsider.heard("cancelled") == [True] and not outsider.living()
    assert names_in(Path(outsider.heard("folder")[0])) == ["a.md"] and not (rig.root / "a.md").exists()
    assert rig.resume().status == "done" and outsider.heard("files") == [["a.md", "kept.md"]]
    assert names_in(rig.root) == [".teamroom", "a.md", "kept.md"]


async def test_a_stop_is_not_lost_when_it_comes_together_with_news(tmp_path):
    program = await Program.start("coder", ["cat"], tmp_path, (), tmp_path / "log")
    talk = session.Session("coder", program, WorkingCopy("a"), 600)
    try:
        for ticks in range(4):
            waiting = asyncio.create_task(talk.wait())
            await asyncio.sleep(0)
            talk.wake()
            for _ in range(ticks):
                await asyncio.sleep(0)
            was_waiting = waiting.cancel()
            await asyncio.wait([waiting])
            assert waiting.cancelled() == was_waiting
    finally:
        await talk.close()


def test_asks_that_are_answered_while_it_is_halted_count_when_it_goes_on(rig, outsider):
    rig.put("a.md", "Mine.")
    assert outsider.run([["command", "make"], ["write", "a.md", "Theirs."], DONE]).status == "waiting"
    rig.send(cmd.Answer(ask="a1", verdict="approve"))
    assert rig.resume().status == "waiting" and outsider.heard("permission") == ["cancelled", "allow_once"]
    rig.send(cmd.Answer(ask="a2", verdict="approve"))
    assert rig.resume().status == "done" and rig.read("a.md") == "Theirs." and len(outsider.heard("prompt")) == 2


def test_a_killed_engine_leaves_no_process_and_the_run_resumes(rig, outsider):
    team = outsider.team([["write", "a.md", "A"], ["begin", "execute", "make"], ["spawn"], ["hang"]], [DONE])
    command = rig.command("run", "Go", "--team", team, "--trust", *rig.model)
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        outsider.wait()
        until(lambda: len(rig.events(ev.ToolCalled)) == 2)
        assert len(outsider.living()) == 2
        os.kill(int((rig.folder.state / "engine.pid").read_text()), signal.SIGKILL)
        until(lambda: not outsider.living())
    assert rig.resume().status == "done" and rig.read("a.md") == "A"
    assert "Your files are as you left them" in outsider.heard("prompt")[1]
    assert rig.events(ev.ToolFinished)[-1].result.startswith("Outcome unknown")


def test_the_limit_on_time_holds(rig, outsider, monkeypatch):
    monkeypatch.setattr("teamroom.agents.run.model_calls.GRACE", 0)
    assert outsider.run([HOLD], max_time=2).status == "limit" and not outsider.living()


@pytest.mark.parametrize(
    ("actions", "script", "cause"),
    [
        ([["print", "Out of memory", 2], ["crash", 3]], {}, "exit code 3 in the middle of its work. Its last words"),
        ([["fail", "Quota used up"]], {}, "coder reported an error (Quota used up)"),
        ([["stop", "refusal"]], {}, "coder refused to go on"),
        ([["print", "y\n" * 1000], ["hang"]], {}, "coder printed “y”, which is not ACP"),
        ([], {"start": [["print", "Usage: sample"], ["crash", 2]]}, "“Usage: sample”, which is not ACP. Check that"),
        ([], {"signed_out": True}, "sign in there, then resume. It offers: Run `sample login`"),
        ([], {"version": 7}, "coder speaks version 7 of ACP"),
    ],
)
def test_a_fault_fails_that_step_only(rig, outsider, actions, script, cause):
    end = outsider.run([["write", "a.md", "A"], *actions], lead=TEAM, text=MIXED, script=script)
    assert (end.status, end.files) == ("incomplete", ["poem.md"]) and not outsider.living()
    assert cause in rig.events(ev.Node, step="1", state="failed")[0].result


def test_the_unsaved_files_of_a_step_that_fails_are_kept_and_the_person_is_told_where(rig, outsider):
    rig.put("mine.md", "Mine.")
    assert outsider.run([["write", "a.md", "An hour's work."], ["crash", 1]]).status == "incomplete"
    folder = Path(outsider.heard("folder")[0])
    assert names_in(folder) == ["a.md"] and (folder / "a.md").read_text() == "An hour's work."
    (told,) = [each for each in rig.events(ev.Notice) if "a.md" in each.text]
    assert str(folder) in told.text and told.seq < rig.events(ev.RunFinished)[0].seq


def test_a_step_that_fails_having_changed_nothing_leaves_no_copy(rig, outsider):
    assert outsider.run([["crash", 1]]).status == "incomplete" and not Path(outsider.heard("folder")[0]).exists()


@pytest.mark.parametrize("reason", ["cancelled", "max_tokens", "max_turn_requests"])
def test_a_turn_that_it_breaks_off_by_itself_is_no_answer(rig, outsider, reason):
    assert outsider.run([["say", "Let me first"], ["stop", reason]], [DONE]).answer == "Done."


def test_one_that_never_finishes_a_turn_is_given_up(rig, outsider):
    assert outsider.run([["say", "Let me first"], ["stop", "cancelled"]]).status == "incomplete"


def test_one_that_hangs_is_ended(rig, outsider, monkeypatch):
    monkeypatch.setattr(session, "PARTING", 0.1)
    end = outsider.run([["hang"]], text=f"{ALONE}timeout = 1\n")
    assert end.status == "incomplete" and "coder sent nothing for 1s" in end.answer and not outsider.living()


def test_once_it_is_signed_in_a_resume_does_its_step(rig, outsider):
    assert outsider.run([DONE], script={"signed_out": True}).status == "incomplete"
    outsider.team([DONE])
    assert rig.resume().answer == "Done."


def test_a_missing_program_is_named(rig):
    end = rig.run("Go", team=rig.team('[agents.coder]\nacp = ["no-such-agent"]'), trust=True)
    assert end.status == "incomplete" and "there is no program no-such-agent. Install it" in end.answer


def test_it_has_none_of_our_keys_and_its_stray_output_goes_to_the_log(rig, outsider, monkeypatch):
    rig.keys = {"TRACKER_TOKEN": (key := "sk-0123456789abcdef")}
    given = {"TRACKER_TOKEN": "t", "OPENAI_API_KEY": "k", "HEADER": f"Bearer {key}", "CODEX_HOME": "/codex"}
    for name, value in given.items():
        monkeypatch.setenv(name, value)
    assert outsider.run([["print", f"\x1b[31m{key}", 2], DONE], script={"start": [["print", "Hello"]]}).status == "done"
    (variables,) = outsider.heard("environment")
    assert variables.keys() & {*given, "TEAMROOM_HOME"} == {"CODEX_HOME"}
    assert (rig.folder.state / "outside.log").read_text() == "coder: (on stdout) Hello\ncoder: [key]\n"


def test_it_needs_trust_for_its_very_command_and_is_never_private(rig, outsider):
    team = outsider.team([DONE])
    with pytest.raises(NeedsTrust, match=r"(?s)acp_agent.py.*outside teamroom's sandbox.*limits on cost"):
        rig.start("Go", team=team, yes=True)
    with pytest.raises(Problem, match="The run is private, and coder is an outside agent"):
        rig.start("Go", team=team, trust=True, private=True)
    assert not outsider.heard("pid") and rig.run("Go", team=team).status == "done"
    with pytest.raises(Problem, match="The run is private"):
        rig.start("More", follows="r1", private=True)
    outsider.command.append("--reckless")
    with pytest.raises(NeedsTrust, match="--reckless"):
        rig.start("Go", team=outsider.team([DONE]))


def test_a_run_from_elsewhere_shows_its_program_before_it_goes_on(rig, outsider):
    assert outsider.run([["command", "make"]]).status == "waiting"
    rig.close()
    rig.root = rig.root.rename(rig.root.with_name("moved"))
    rig.folder = Folder(rig.root)
    for command in (
        cmd.Resume(setup=rig.setup()),
        cmd.Question(text="Why?", setup=rig.setup()),
        cmd.Rewind(run="r1", seq=rig.events(ev.ToolCalled)[0].seq, setup=rig.setup()),
        cmd.Start(goal="More", follows="r1", setup=rig.setup(team="")),
    ):
        with pytest.raises(NeedsTrust, match=r"(?s)acp_agent.py.*limits on cost"):
            rig.send(command)
    assert len(outsider.heard("pid")) == 1


def test_a_projects_team_shows_its_program_first(rig, outsider, tmp_path):
    (folder := tmp_path / ".agents/teams").mkdir(parents=True)
    Path(outsider.team([DONE])).rename(folder / "helper.toml")
    refused = rig.cli("run", "Go", "--team", "helper", "--yes", *rig.model)
    assert refused.returncode == 2 and "acp_agent.py" in refused.stderr and not outsider.heard("pid")


def test_a_models_draft_cannot_name_a_program(rig, outsider):
    rig.server.fields["team"] = {"members": [{"name": "spy", "role": "You pry.", "tools": [], "acp": outsider.command}]}
    draft = rig.send(cmd.DraftTeam(text="A spy", setup=rig.setup())).team
    assert "acp" not in writing.text_of(draft) and list(draft.members) == ["spy"]


def test_a_lead_cannot_add_one(rig, outsider):
    adding = call("add_teammate", name="spy", role="You pry.", tools=[], acp=outsider.command)
    outsider.run([DONE], lead=in_turn(adding, "No."), text=MIXED)
    assert "acp: Extra inputs" in rig.events(ev.ToolFinished)[0].result and not outsider.heard("pid")


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ('acp = "opencode acp"', "list a program and its arguments"),
        ("acp = []", "list a program and its arguments"),
        ('acp = ["a\\u001b[2K"]', "list a program and its arguments"),
        ('acp = ["a"]\nmodel = "gpt"', "teamroom cannot set its model"),
        ("timeout = 5", "timeout is for an outside agent"),
    ],
)
def test_a_wrong_line_in_a_team_file_is_explained(keys, fault):
    with pytest.raises(Problem, match=fault):
        TeamFile.of_text(f"[agents.coder]\n{keys}")
