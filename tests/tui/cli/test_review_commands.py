"""What the screen can do to a run or a file, from the command line."""

import pytest

from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support import briefs
from tests.support.rig import json_lines, until
from tests.support.scripted import Gate, cast, in_turn, plan, step, write


def test_a_comment_after_a_run_is_a_follow_up_on_that_line(rig, library):
    briefs.written(rig, library)
    done = rig.cli("say", "Which month?", "--on", "brief.md:15")
    assert (done.returncode, done.stdout.partition("\n")[0]) == (1, "I have seen to your comments.")  # one flag stays
    assert f"> {briefs.CLOSING}\n\nWhich month?" in rig.server.asked[-1].text and "in July" in rig.read("brief.md")
    assert "[unsupported]" in rig.read("brief.md") and not rig.events(ev.RetryPrompt, run="r2")


@pytest.mark.parametrize(
    ("place", "error"), [("a.md:9", "has 3 lines"), ("a.md:2", "is empty"), ("b.md", "Did you mean")]
)
def test_a_comment_on_no_text_is_refused(rig, place, error):
    rig.put("a.md", "One\n\nTwo\n")
    done = rig.cli("say", "Why?", "--on", place)
    assert done.returncode and error in done.stderr and not rig.events(ev.Commented)


def test_a_live_run_is_commented_on_paused_and_has_its_steps_retried_and_cancelled(rig):
    gate, script = Gate(), in_turn(plan(step("1", "writer", "reply", "Talk")), "Over.")
    rig.put("a.md", "One\n")
    rig.start("Go", cast(writing=script, writer=lambda _: gate.hold("Said.")), team="writing")
    gate.wait()
    assert rig.cli("retry", "1").returncode == 0 and until(lambda: len(rig.server.by("writer")) == 2)
    rig.send(cmd.Pause())
    assert json_lines(rig.cli("runs", "--json").stdout)[0]["status"] == "paused"
    assert "Steer s1 is queued" in rig.cli("say", "Why?", "--on", "a.md:1", "--to", "chart_maker").stdout
    assert "withdrawn" in rig.cli("withdraw").stdout and "No such steer" in rig.cli("withdraw").stderr
    assert "no step 7" in rig.cli("cancel", "7").stderr and rig.cli("cancel", "1").returncode == 0
    assert rig.events(ev.Plan)[-1].steps[0].state == "cancelled"


def test_a_file_is_restored_and_a_run_rewound(rig):
    rig.run("Go", in_turn(write("a.md", "One"), write("a.md", "Two"), "Done."), team="assistant")
    assert [line[:2] for line in rig.cli("restore", "a.md").stdout.splitlines()] == ["v2", "v1"]
    assert (
        rig.cli("rewind").stdout.splitlines()[0] == "  1  The start"
        and "points 1 to 3" in rig.cli("rewind", "9").stderr
    )
    rig.server.script = lambda _: "Left."
    assert rig.cli("rewind", "3", "--say", "Leave it").stdout == "Left.\n" and rig.read("a.md") == "One"
    assert "Leave it" in rig.server.asked[-1].text
    assert "back at version 2" in rig.cli("restore", "a.md", "2").stdout and rig.read("a.md") == "Two"
