"""Typing, through a real terminal."""

from teamroom.workspace.journal import events as ev
from tests.support.rig import until
from tests.support.terminal import DOWN, END, F8, LEFT, TAB, UP, ctrl


def test_the_first_minute_needs_only_arrows_and_enter(rig, screen):
    rig.run("An earlier goal", lambda _: "An earlier answer.", team="assistant")
    with screen() as terminal:
        terminal.wait_for("Model    scripted", "One agent with every tool.", "r1 done: An earlier goal")
        terminal.type(DOWN)
        terminal.wait_for("enter pick")
        terminal.type(DOWN * 2 + "\r")
        terminal.wait_for("Goal → #debate", "│ Will AI take software jobs?")
        terminal.click("assistant ")
        terminal.wait_for("Goal → #assistant")
        terminal.type("\r")
        terminal.wait_for("✓ done")
        assert (rig.events(ev.RunStarted)[-1].goal, rig.events(ev.RunStarted)[-1].team) == (
            "Will AI take software jobs?",
            "assistant",
        )
        terminal.type(F8 + "earlier\rx" + ctrl("c") + "/find\ranswer\rin order")
        terminal.wait_for("teamroom  An earlier goal", "│ in order ")
        assert len(rig.events(ev.RunStarted)) == 2


def test_completion_history_lines_input_methods_and_a_large_paste(rig, screen, at_work):
    def sent(count):
        last = until(lambda: rig.events(ev.Steer, state="queued")[count - 1 :])[0]
        return last.to, last.text

    rig.put("papers/tide table.csv", "a,b")
    with screen() as terminal:
        terminal.wait_for("Message → everyone", "Writing it now")
        terminal.type(ctrl("p") + "go to the files\r")
        terminal.wait_for("papers")
        terminal.type("@wr" + TAB + "see tid" + TAB + ctrl("j") + "日本語で")
        terminal.wait_for("Message → @writer", "日本語で")
        terminal.wait_until(lambda _: terminal.screen.cursor.x == 2 + 8, "the cursor, where an input method draws")
        terminal.type("\r")
        assert sent(1) == ("writer", "see papers/tide table.csv \n日本語で")
        terminal.paste("Unwanted\r" * 50)
        terminal.type(LEFT + "\x7f\r")
        terminal.wait_for("its text would be lost")
        terminal.type(ctrl("z") + END + "\x7f#wri" + TAB + "read ")
        terminal.paste(long := "A line\r" * 30_000 + "The last")
        terminal.wait_for("Message → #writing", "[paste 2: 30,001 lines")
        terminal.type("\r")
        assert sent(2) == ("writing", "read " + long.replace("\r", "\n"))
        terminal.type("a draft" + UP * 2)
        terminal.wait_for("│ @writer see")
        terminal.type(DOWN * 2)
        terminal.wait_for("│ a draft")
        terminal.type(ctrl("u") + "/pau\r")
        terminal.wait_for("│ /pause ", "● running")
        terminal.type("\r")
        terminal.wait_for("paused")
