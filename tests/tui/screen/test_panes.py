"""Channels, graph, files and charts, through a real terminal."""

import base64
import os
import re
import sys
from pathlib import Path

from teamroom.workspace.journal import events as ev
from tests.support.rig import until
from tests.support.scripted import Gate, call, in_turn, plan, step, write
from tests.support.terminal import DOWN, END, ESC, F2, F3, F4, F5, F7, HOME, LEFT, PAGE_DOWN, PAGE_UP, UP, ctrl

WIDE = (140, 40)


def copied(terminal):
    terminal.wait_until(lambda _: re.search(rb"\]52;c;[^\a]*\a", terminal.raw))
    terminal.wait_for("If nothing pastes")
    found, terminal.raw = re.findall(rb"\]52;c;([^\a]*)", terminal.raw), b""
    return base64.b64decode(found[-1]).decode()


def test_a_reader_who_scrolls_back_is_never_moved(rig, screen):
    gates = Gate(), Gate()

    def reply(asked):
        yield from gates[0].hold(first="".join(f"Line {number}.\n" for number in range(60)))
        yield from gates[1].hold("The end.", first="".join(f"More {number}.\n" for number in range(60)))

    rig.start("Count", reply, team="assistant")
    with screen() as terminal:
        terminal.wait_for("Line 59.")
        terminal.type(PAGE_UP)
        terminal.wait_for("↓ latest", without=["Line 59."])
        reading = re.findall(r"Line \d+", terminal.text)
        for gate in gates:
            gate.open()
        terminal.wait_for("✓ done", "↓ 2 new")
        terminal.wait_until(lambda shown: re.findall(r"Line \d+", shown) == reading, reading)
        terminal.click("↓ 2 new")
        terminal.wait_for("The end.", without=["↓"])


def test_with_many_teams_the_busy_one_is_in_view_and_the_others_count_what_is_unread(rig, screen):
    names, gate = [f"t{number}" for number in range(9)], Gate()
    members = "".join(
        f'[agents.a{name}]\nrole = "Talk."\n[teams.{name}]\nkind = "supervisor"\nmembers = ["a{name}"]\n'
        for name in names
    )
    team = rig.team(f'start = "top"\n{members}[teams.top]\nkind = "supervisor"\nmembers = {names}')
    steps = plan(*(step(str(at), name, "reply", f"Talk, {name}") for at, name in enumerate(names, 1)))
    rig.start(
        "Talk", lambda a: {"top": steps, "at4": gate.hold(first="Still at it")}.get(a.who, f"Said {a.who}."), team=team
    )
    until(lambda: len(rig.events(ev.Node, state="done")) == 16)
    with screen() as terminal:
        terminal.wait_for("Still at it▌", "#t4 ●", "#t0 (2)", "#t8 (2)", without=["Said"])
        terminal.type(ctrl("n"))
        terminal.wait_for("Said at5.", without=["#t5 (2)"])
        terminal.click("#t1 (2)")
        terminal.wait_for("Said at1.", "─ #t4 ─")
        terminal.type(ctrl("l"))
        terminal.wait_for("Said at1.", without=["─ #t4 ─"])
        terminal.type(ctrl("f") + "said at7\r")
        terminal.wait_for("▌  Said at7.")


def test_folds_hold_reasoning_and_diffs_and_messages_and_files_are_copied(rig, screen):
    edit = call("edit_document", file_name="a.md", old="red", new="blue")
    rig.run(
        "Go",
        in_turn(write("a.md", "A red door\n"), edit, "<think>Hidden musing</think>It is **blue**."),
        team="assistant",
    )
    with screen("attach", size=WIDE) as terminal:
        terminal.wait_for("It is blue.", "▸ assistant thinks", "─ a.md ─", without=["Hidden musing", "-A red door"])
        terminal.click("edits a.md")
        terminal.wait_for("-A red door", "+A blue door")
        terminal.type(DOWN + "\r")
        terminal.wait_for("Hidden musing")
        terminal.type(DOWN + ctrl("y"))
        assert copied(terminal) == "It is **blue**."
        terminal.type(F4 + ctrl("y"))
        assert copied(terminal) == "A blue door\n"


def test_a_node_shows_its_state_and_leads_to_its_messages_calls_and_steps(rig, screen, at_work):
    with screen(size=WIDE) as terminal:
        terminal.wait_for("Writing it now", "∞1")
        terminal.click("searcher ")
        terminal.wait_for("─ @searcher ─", "∞ 1 repeated call", "You find facts", "3 model calls", "You are searcher.")
        terminal.type(ctrl("k"))
        terminal.wait_for("Model calls", "Returned: content")
        terminal.click("esc closes")
        terminal.wait_for(without=["Model calls"])
        terminal.type(DOWN * 3)
        terminal.wait_for("─ @writer ─", "To deliver: brief.md")
        terminal.type(ctrl("t"))
        terminal.wait_for("Message → @writer")
        terminal.type("be brief\r")
        assert until(lambda: rig.events(ev.Steer))[0].to == "writer"
        terminal.type(F3 + ctrl("x"))
        terminal.wait_for("⊘ writer")
        terminal.wait_for(without=["● running"])
        terminal.type(UP * 4 + ctrl("z"))
        terminal.wait_for("Rewind to just before", "Step 1, research", without=["Step 2, writing"])
        terminal.type("\r")
        assert until(lambda: rig.events(ev.RunStarted, rewound=True))


def test_the_tree_marks_edits_from_outside_and_the_chart_follows_them(rig, screen, tmp_path):
    rig.run("Go", in_turn(write("notes/a.md", "the cat and the dog"), "Written."), team="assistant")
    (editor := tmp_path / "my editor.py").write_text("import sys\nopen(sys.argv[1], 'a').write(' owl owl owl')")
    with screen("attach", size=WIDE, VISUAL=f"{sys.executable} '{editor}'") as terminal:
        terminal.wait_for("▾ notes", "new assistant", "the cat and the dog")
        terminal.type(F4 + ctrl("t"))
        terminal.wait_until(lambda shown: re.search(r"the ▇+ 2", shown))
        terminal.type(F4 + ctrl("e"))
        terminal.wait_until(lambda shown: "edited outside" in shown and re.search(r"owl ▇+ 3", shown))
        terminal.type(F5 + ctrl("x"))
        terminal.wait_until(lambda shown: "(no stop" in shown and not re.search(r"the ▇", shown))
        terminal.type(ctrl("s"))
        terminal.click("CSV")
        terminal.wait_for("Saved")
        assert Path("words-in-notes-a-md.csv").read_text("utf-8-sig").split() == [
            "label,value",
            "owl,3",
            "cat,1",
            "dog,1",
        ]
        terminal.type(ctrl("t"))
        terminal.wait_for("Characters in", "2 of 2")
        terminal.type(LEFT + F4 + "\r")
        terminal.wait_for("now, after an edit from outside", "+the cat and the dog owl")
        terminal.type(ESC)
        (rig.root / "notes/a.md").unlink()
        rig.put("b.txt", "By hand")
        terminal.wait_for("removed outside", "new outside", "Words in")


def test_any_file_is_safe_to_choose_and_any_text_at_any_size(rig, screen):
    odd = "[/b] [red \x1b]0;title\a\x1b[2J 日本語 👨‍👩‍👧 ❤️ مرحبا \u202eשלום\u2028" + "".join(map(str, range(185_000)))
    rig.run("Go", in_turn(write("a.md", odd), odd), team="assistant")
    for name, text in {"b.csv": "a,b\n" + odd * 2, "c.py": odd, "d.md": "> " * 900 + "> > >", "e.pdf": "no"}.items():
        rig.put(name, text)
    os.mkfifo(rig.root / "f.txt")
    with (rig.root / "g.bin").open("wb") as huge:
        huge.truncate(5_000_000_000)
    with screen("attach", size=WIDE) as terminal:
        terminal.wait_for("g.bin", "✓ done")
        terminal.type(F4)
        for shown in (
            "─ b.csv",
            "─ c.py",
            "> > >",
            "e.pdf is damaged",
            "not an ordinary file",
            "binary file of 5.0 GB",
        ):
            terminal.type(DOWN)
            terminal.wait_for(shown)
        terminal.type(HOME + F2 + ctrl("o") + HOME)
        for columns, rows in ((40, 10), (200, 50), (3, 2), (80, 24)):
            terminal.resize(columns, rows)
            terminal.settle(0.2)
            for key in (F3, F4, F5, F7, F2, F7):
                terminal.type(key)
                terminal.settle(0.02)
        terminal.type(HOME + DOWN * 2)
        terminal.wait_until(lambda shown: "Go" in shown and all(row[-1] in "│╮╯" for row in shown.split("\n")[2:19]))
        terminal.type(END + ctrl("q"))
        assert terminal.wait_for_exit() == 0 and b"]0;" not in terminal.raw and "\u202e".encode() not in terminal.raw


def test_the_answer_comes_into_view_at_the_end_at_any_size(screen, at_work):
    with screen(size=(120, 30)) as wide, screen() as narrow, screen(size=(40, 10)) as tiny:
        for terminal in (wide, narrow, tiny):
            terminal.wait_for("Writing it now")
        narrow.type(F2)
        narrow.wait_for("enter open")
        at_work.open()
        for terminal in (wide, narrow):
            terminal.wait_for("newsroom → you", "in brief.md. Ada Brenn", "✗ incomplete")
        narrow.type(ctrl("f") + "1902\r")
        narrow.wait_for("in 1902", without=["Search the messages"])
        narrow.type(ctrl("p") + "/new\r")
        narrow.wait_for("Try a goal", "enter send")
        tiny.type(F4)
        tiny.wait_for("brief.md", "The Skarn light")


def test_a_long_approval_can_be_read_whole_and_steered_past(rig, screen):
    rig.put("a.md", "".join(f"Old {number}\n" for number in range(30)))
    rig.server.script = in_turn(write("a.md", "New\n"), "Written.")
    with screen("open", "Go", "--team", "assistant") as terminal:
        terminal.wait_for("pgdn more", "-Old 0", without=["-Old 9"])
        terminal.type(F7)
        terminal.wait_for("-Old 9")
        terminal.type(PAGE_DOWN * 2)
        terminal.wait_for("+New")
        terminal.type("@all stop\r")
        assert until(lambda: rig.events(ev.Steer))[0].text == "stop"
