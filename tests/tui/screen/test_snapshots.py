"""The main states, reached by keys, against the text in snapshots/. SNAPSHOTS=update writes that afresh."""

import os
import re
from pathlib import Path

import pytest

from tests.support.terminal import DOWN, ESC, F1, F2, F3, F4, F5, F7, F9, F10, TAB, ctrl
from tests.tui.screen import receipts

SIZES = pytest.mark.parametrize("size", [(80, 24), (120, 36)], ids=["80x24", "120x36"])


def steady(text):
    """Without what differs from one run to the next: clocks, the test's folder, and estimates of a prompt's size."""
    text = re.sub(r"\d\.\dk tokens", "0.0k tokens", text)
    text = re.sub(r" +((?:(?:[↻∞!\d][\d.k]*|tokens) +?)*?)\d+s(?= │| ·|▐)", _stopped, text)
    text = re.sub(r"\d\d(:\d\d)+", lambda time: re.sub(r"\d", "0", time[0]), text)
    return "".join(re.sub(r"^( +(?:Folder|Sources) +)/.*", r"\1…", line).rstrip() + "\n" for line in text.split("\n"))


def _stopped(found):
    return f"{found[1] or ''}0s".rjust(len(found[0]))


def matches(terminal, state, keys=""):
    path = Path(__file__).with_name("snapshots") / f"{terminal.screen.columns}x{terminal.screen.lines}-{state}.txt"
    terminal.type(keys)
    if os.environ.get("SNAPSHOTS") == "update":
        terminal.settle(0.7)
        path.write_text(steady(terminal.text))
    terminal.wait_until(lambda shown: steady(shown) == path.read_text(), path.name)


@SIZES
def test_the_empty_screen(rig, screen, size):
    rig.run("Say hello", lambda _: "Hello.", team="assistant")
    with screen(size=size) as terminal:
        terminal.wait_for("Earlier runs", "scripted", "debate")
        matches(terminal, "start", DOWN)


@SIZES
def test_a_job_under_way(screen, at_work, size):
    with screen(size=size) as terminal:
        terminal.wait_for("Writing it now")
        matches(terminal, "running")
        matches(terminal, "completing", "#")
        terminal.type("\x7f")
        terminal.wait_for("Message → everyone")
        matches(terminal, "interrupted", ESC)


@SIZES
def test_each_pane_of_a_finished_job(screen, finished, size):
    with screen("attach", size=size) as terminal:
        terminal.wait_for("✗ incomplete", "Chart (1)" if size[0] < 100 else "Words in brief.md ─")
        matches(terminal, "done")
        matches(terminal, "reading", F9 + TAB)
        matches(terminal, "graph", F3 + DOWN * 2)
        matches(terminal, "plan", F3 + DOWN)
        matches(terminal, "files", F4)
        matches(terminal, "chart", F5 + ctrl("x") + ctrl("k"))
        matches(terminal, "zoomed", F2 + F7 + ctrl("o"))
        matches(terminal, "help", F1)
        terminal.type(ESC)
        terminal.wait_for(without=["Help: "])
        matches(terminal, "palette", ctrl("p") + "chart")


@SIZES
def test_a_table(rig, screen, pile, size):
    receipts.fill(rig, pile)
    rig.finish()
    with screen("attach", size=size) as terminal:
        terminal.wait_for("f10")
        matches(terminal, "table", F10)
        matches(terminal, "cell", TAB)
        matches(terminal, "correcting", "\r")
