"""`ask`, and what the command line shows of questions, new jobs and messages between agents."""

import json
import os
import signal
import subprocess

from teamroom.workspace.journal import events as ev
from tests.support.rig import json_lines, until
from tests.support.scripted import Gate, call, cast, contract, in_turn, plan, refusal, step
from tests.support.terminal import Terminal

DESK = 'start = "desk"\n[agents.poet]\n[teams.desk]\nmembers = ["poet"]'
BUILT = "The lighthouse at Skarn was built in 1871 [S1]."
BY_WHOM = "The lighthouse was built by Ada Brenn [S1]."


def or_else(reply, script):
    """A script that gives this reply to the person's questions."""
    return lambda asked: reply(asked) if "The person asks you:" in asked.text else script(asked)


def answered_run(rig, library, reply):
    script = or_else(reply, in_turn(call("search_sources", query="lighthouse"), BUILT))
    assert rig.run("When?", script, team="assistant", sources=library).status == "done"


def test_a_question_after_a_run_starts_an_engine_and_changes_neither_answer_nor_export(rig, library):
    answered_run(rig, library, lambda _: f"{BY_WHOM}\x1b[2J")
    rig.close()
    before = [rig.cli(*each).stdout for each in (["export", "--format", "json"], ["rewind"], ["runs"])]
    asked = rig.cli("ask", "Who built it?")
    assert asked.returncode == 0 and asked.stdout.startswith(BY_WHOM) and "\x1b" not in asked.stdout
    assert not (rig.folder.state / "engine.pid").exists()
    assert [rig.cli(*each).stdout for each in (["export", "--format", "json"], ["rewind"], ["runs"])] == before
    assert [claim["text"] for claim in json.loads(before[0])["citations"][0]["claims"]] == [BUILT]
    log = rig.cli("log").stdout
    assert log.count("Claims in the answer") == log.count("Claims in the reply") == log.count("(reply to m") == 1


def test_a_reply_as_json_and_questions_that_get_none(rig, library):
    assert "There are no runs" in rig.cli("ask", "Why?").stderr
    answered_run(rig, library, lambda asked: refusal(401, "No") if "Fail" in asked.last else BY_WHOM)
    claims, reply = json_lines(rig.cli("ask", "Who?", "--json").stdout)
    assert (claims["type"], reply["type"]) == ("citations", "message") and claims["question"] == reply["reply_to"]
    failed = rig.cli("ask", "Fail?")
    assert (failed.returncode, failed.stdout) == (1, "") and "could not answer" in failed.stderr
    unknown = rig.cli("ask", "Who?", "--to", "asistant")
    assert unknown.returncode == 2 and "Did you mean assistant" in unknown.stderr


def test_a_question_whose_engine_is_killed_says_so_and_can_be_asked_again(rig, library):
    gate = Gate()
    answered_run(rig, library, lambda _: gate.hold(BY_WHOM))
    rig.close()
    with subprocess.Popen(rig.command("ask", "Who?"), stderr=subprocess.PIPE, text=True) as asking:
        gate.wait()
        os.kill(int((rig.folder.state / "engine.pid").read_text()), signal.SIGKILL)
        assert "Ask again" in asking.communicate()[1] and asking.returncode == 1
    gate.open()
    assert rig.cli("ask", "Who?").stdout.startswith(BY_WHOM)


def test_a_question_goes_to_one_step_of_the_run_that_is_named(rig):
    team = rig.team(DESK)
    steps = plan(step("1", "poet", "reply", "On apples"), step("2", "poet", "reply", "On pears"))
    working = cast(desk=in_turn(steps, "Over."), poet=lambda _: Gate().hold())
    script = or_else(lambda asked: "Pears." if "Your task: On pears" in asked.text else "Apples.", working)
    for count in (2, 4):
        rig.start("Go", script, team=team)
        until(lambda count=count: len(rig.server.by("poet")) == count)
    assert "Several runs are live" in rig.cli("ask", "On what?").stderr
    assert rig.cli("ask", "On what?", "--to", "poet-2", "--run", "r1").stdout == "Pears.\n"
    assert rig.cli("ask", "On what?", "--to", "1", "--run", "r2").stdout == "Apples.\n"
    log = rig.cli("log", "--run", "r1").stdout
    assert "2. poet-2: On pears" in log and "you → poet-2 (m" in log and "Apples." not in log


def test_run_shows_how_words_were_taken_and_leaves_the_new_job_going(rig):
    own, other = Gate(), Gate()

    def working(asked):
        return other.hold("A limerick.") if "limerick" in asked.task else own.hold("An ode.")

    rig.server.script = or_else(lambda _: "Halfway.", working)
    intents = {"How far": "question", "limerick": "new_job", "Rhyme": "steer"}
    rig.server.fields["contract"] = lambda asked: contract(
        intent=next((intent for words, intent in intents.items() if words in asked.last), None)
    )
    with Terminal(rig.command("run", "Write an ode", "--team", "assistant", *rig.model), 120, 40) as terminal:
        own.wait()
        for words, shown in (
            ("How far are you?", ["s1 is taken as a question", "): Halfway."]),
            ("Rhyme it", ["s2 is taken as a steer"]),
            ("Also write a limerick", ["s3 is taken as a new job, which is run r2"]),
        ):
            assert rig.cli("say", words).returncode == 0
            terminal.wait_for(*shown)
        own.open()
        assert terminal.wait_for_exit() == 0
        assert "A limerick." not in (screen := "".join(terminal.screen.display)) and "withdrawn" not in screen
    other.open()
    assert until(lambda: rig.events(ev.RunFinished, run="r2"))[0].answer == "A limerick."


def test_the_log_shows_a_new_teammate_and_a_message_with_its_reply(rig):
    team = rig.team(DESK)
    added = call("add_teammate", name="critic", role="You judge rhymes.", tools=[])
    rig.run(
        "Go",
        cast(
            desk=in_turn(added, plan(step("1", "poet", "reply", "A couplet")), "Over."),
            poet=in_turn(call("send_message", to="critic", text="Does orange rhyme?", wait=True), "A couplet."),
            critic=lambda _: "It does not.",
        ),
        team=team,
    )
    asked, log = rig.events(ev.Message, wait=True)[0].id, rig.cli("log").stdout
    assert "critic joins desk, with no tools: You judge rhymes." in log
    assert f"poet → critic ({asked}): Does orange rhyme?" in log
    assert f"critic → poet (reply to {asked}): It does not." in log
    assert "critic" not in rig.cli("rewind").stdout
