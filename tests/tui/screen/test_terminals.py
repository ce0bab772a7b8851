"""Colours, characters, keys, the bell, and leaving the terminal as it was."""

import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from teamroom.workspace.settings import home
from tests.support.rig import TEAMROOM, configure
from tests.support.scripted import Gate, call, in_turn
from tests.support.terminal import DOWN, F1, F3, F4, Terminal, ctrl


def colour_codes(raw):
    sequences = b";".join(re.findall(rb"\x1b\[([\d;]*)m", raw))
    return {int(code) for code in re.sub(rb"([34]8);(2;\d+;\d+|5);\d+", rb"\1", sequences).split(b";") if code}


def tour(terminal):
    terminal.wait_for("Words in", "Ada Brenn")
    terminal.type(F3 + DOWN)
    terminal.wait_for("Leads searcher")
    terminal.wait_until(
        lambda _: [terminal.screen.buffer[row][8].reverse for row in (2, 3)] == [False, True], "the cursor"
    )
    terminal.type(F1)
    terminal.wait_for("Help: team", "not started")


def test_no_colour_sixteen_colours_and_ascii(screen, finished):
    with screen("attach", size=(120, 36), NO_COLOR="1") as terminal:
        tour(terminal)
        assert 7 in colour_codes(terminal.raw) <= {*range(10), 39, 49}
    with screen("attach", "--ascii", size=(120, 36), TERM="xterm", COLORTERM="") as terminal:
        tour(terminal)
        assert terminal.raw.isascii() and 32 in colour_codes(terminal.raw) and not colour_codes(terminal.raw) & {38, 48}


def test_the_theme_is_remembered(screen):
    def is_light(_):
        return terminal.screen.buffer[15][70].bg[0] in "def" and terminal.screen.buffer[15][70].bg != "default"

    with screen() as terminal:
        terminal.wait_for("Try a goal")
        terminal.type("/theme lihgt\r")
        terminal.wait_for("Did you mean light")
        assert not is_light(None)
        terminal.type("/theme light\r")
        terminal.wait_until(is_light)
        terminal.type("/ascii\r")
        terminal.wait_for("+- Goal > #newsroom", "* newsroom")
    with screen() as terminal:
        terminal.wait_for("+- Goal > #newsroom")
        terminal.wait_until(is_light)


def test_keys_are_remapped_and_shown_so(rig, screen):
    configure('[keys]\npalette = "ctrl+g"\ncomposer.send = "ctrl+s"\ncomposer.new_line = "enter"\nfiles.chart = "f9"')
    rig.put("a.txt", "owl owl")
    rig.server.script = lambda _: "Hello."
    with screen("--team", "assistant") as terminal:
        terminal.wait_for("ctrl+s send", "ctrl+g actions", "Try a goal")
        terminal.type("One\rtwo" + ctrl("s"))
        terminal.wait_for("✓ done")
        assert "One\ntwo" in rig.server.asked[0].text
        terminal.type(F4)
        terminal.wait_for("f9 chart", "owl owl")
        terminal.type(ctrl("g") + "chart the file\r")
        terminal.wait_for("Words in a.txt")


def test_the_bell_rings_when_the_person_is_needed_and_at_the_end(rig, screen):
    def rings():
        return re.sub(rb"\x1b\][^\a]*\a", b"", terminal.raw).count(b"\a")

    rig.server.script = in_turn(call("ask_human", question="Which city?"), "Noted.")
    with screen("open", "Go", "--team", "assistant") as terminal:
        terminal.wait_for("Answer → @assistant")
        terminal.wait_until(lambda _: rings() == 1, "one ring")
        terminal.type("Oslo\r")
        terminal.wait_for("✓ done")
        terminal.wait_until(lambda _: rings() == 2, "a second ring")


def is_restored(terminal):
    modes = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", terminal.raw))
    return terminal.is_cooked() and [modes[mode] for mode in (b"1049", b"1000", b"2004", b"25")] == [
        b"l",
        b"l",
        b"l",
        b"h",
    ]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT])
def test_a_signal_leaves_the_terminal_as_it_was(screen, number):
    with screen() as terminal:
        terminal.wait_for("Try a goal")
        terminal.process.send_signal(number)
        assert terminal.wait_for_exit() == 128 + number and is_restored(terminal)


def test_so_does_a_fault_and_it_shows_no_key(rig):
    rig.serve()
    faulty = (
        "import os, sys; from teamroom.tui.cli.main import main; from teamroom.tui.screen.controls import Controls\n"
        "Controls.zoom = lambda _: int(os.environ['X_API_KEY']); sys.exit(main())"
    )
    with Terminal(
        [sys.executable, "-c", faulty, *rig.command(*rig.model)[1:]], X_API_KEY="sk-0123456789abcdef"
    ) as terminal:
        terminal.wait_for("Try a goal")
        terminal.type(ctrl("p") + "zoom\r")
        assert terminal.wait_for_exit() == 1 and is_restored(terminal)
    assert b"the screen has a fault (ValueError)" in terminal.raw and b"Traceback" not in terminal.raw
    assert "[key]" in (home.state_dir() / "screen.log").read_text()


def test_a_lost_terminal_ends_the_screen(screen):
    with screen() as terminal:
        terminal.wait_for("Try a goal")
        terminal.hang_up()
        assert terminal.process.wait(30) is not None


def test_also_in_mid_stream_under_a_shell_that_passes_no_signal_on(rig):
    gate = Gate()
    rig.start("Go", lambda _: gate.hold("Much ", "later.", first="Once"), team="assistant")
    with Terminal(["sh", "-c", 'trap "" HUP; "$@"; exit 7', "-", *rig.command("attach")]) as terminal:
        terminal.wait_for("Once")
        terminal.hang_up()
        gate.open()
        assert terminal.process.wait(30) == 7
    assert rig.finish().answer == "OnceMuch later."


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("line", "offered"),
    [("att", ["attach"]), ("--team de", ["debate"]), ("log ", ["r1"]), ("run x --max-co", ["--max-cost"])],
)
def test_bash_completes(rig, line, offered):
    rig.run("Go", lambda _: "Gone.", team="assistant")
    script = """eval "$(teamroom completion bash)"; COMP_LINE="teamroom $1"; COMP_POINT=${#COMP_LINE}
    $(complete -p teamroom | sed 's/.*-F //'); echo "${COMPREPLY[@]}" """
    path = f"{Path(TEAMROOM).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "TEAMROOM_WORKSPACE": str(rig.root)}
    done = subprocess.run(["bash", "-c", script, "-", line], capture_output=True, text=True, env=environment)
    assert done.stdout.split() == offered
