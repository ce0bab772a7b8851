"""The reading view and approvals, in a terminal."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.tui.screen.keys import Keymap
from teamroom.tui.screen.state.reading import Reading
from teamroom.tui.screen.state.sheet import Sheet
from teamroom.tui.screen.text import markdown, sheets
from teamroom.tui.screen.text.accents import Accent
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.review import diffs
from tests.support import briefs, tracked, word_files
from tests.support.rig import until
from tests.support.scripted import Gate, call, cast, in_turn, plan, step, write
from tests.support.terminal import ESC, F2, F4, F6, F7, F9, F12, RIGHT, TAB, ctrl

SHIFT_RIGHT = "\x1b[1;2C"
PIECES = [
    "One fact.",
    "Two [S1].",
    "中文。",
    "**b**",
    " ",
    "\t",
    "\n",
    "\n\n",
    "- ",
    "|a|b|\n|-|-|\n",
    "# T",
    "```",
    "\x1b[2J",
    "[/b]",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@pytest.mark.parametrize("size", [(80, 24), (160, 40)])
def test_the_end_of_a_run_opens_its_document_and_a_flag_is_found_fixed_and_reviewed(rig, screen, library, size):
    rig.server.script = briefs.script
    rig.server.owes("brief.md", needs="search")
    with screen("open", "Write a brief", "--private", "--sources", *library, size=size) as terminal:
        opened = ["─ brief.md ─", "Ada Brenn [S1].✓", "To review: 1 flagged claim", "✗ 1  ✓ 3"]
        beside = ["Outline", "─ Team ─"]
        if size[0] > 150:
            terminal.wait_for(*opened, *beside)
        else:
            terminal.wait_for(*opened, without=beside)
        terminal.type(TAB)
        terminal.wait_for("✗ unsupported: the source does not have 9", "[S2] harbour.txt:1")
        terminal.type(ctrl("r") + ctrl("s"))
        terminal.wait_for("✓ resolved: This is flagged", "To review: 1 change.", "✓ done")
        terminal.type(TAB + ctrl("k"))
        terminal.wait_for("Kept. That was the last change.", "freezes in January [S2].✓")
        terminal.type(ctrl("u") + "Half a comm" + TAB)
        terminal.wait_for("1 change", "Half a comm")
        terminal.resize(70, 22)
        terminal.type(ESC)
        terminal.wait_for("ctrl+c to discard", "Comment on “The harbour", "months in January", without=["Outline"])
        terminal.type(ctrl("c") + ESC)
        terminal.wait_for("Follow-up →")
        terminal.type(ESC)
        terminal.wait_for("#newsroom ─", "f9 read")


def test_headings_search_sentences_and_dismissing(rig, screen, library):
    briefs.written(rig, library)
    with screen("attach") as terminal:
        terminal.wait_for("f9")
        terminal.type(F9 + ctrl("t") + "advice\r")
        terminal.wait_for("Comment on “Advice”")
        terminal.type(ctrl("f") + "ada 1871\r")
        terminal.wait_for("Comment on “The lighthouse", "✓ supported", "[S1] lighthouse.md:1")
        terminal.type(SHIFT_RIGHT + "Both\r" + RIGHT + RIGHT + RIGHT + ctrl("o"))
        terminal.wait_for("will not be flagged again", "[S2].⊘")
        (comment,) = rig.events(ev.Commented)
        assert briefs.BRIEF[slice(*comment.span)] == briefs.OPENING and "[unsupported]" not in rig.read("brief.md")


def test_the_claims_list_opens_on_the_problem_and_is_narrowed_by_a_verdict(rig, screen, library):
    briefs.written(rig, library)
    with screen("attach") as terminal:
        terminal.wait_for("✗ incomplete")
        terminal.type(F6)
        terminal.wait_for("Claims and sources  ✗ 1  ✓ 3", "✗ unsupported: the source")
        terminal.type("supported")
        terminal.wait_for("✓ supported", without=["✗ The harbour"])


def test_a_false_claim_in_the_answer_is_marked_where_it_stands(rig, screen, library):
    rig.run("When?", in_turn(call("search_sources", query="harbour"), "It freezes for 9 months [S1]."), sources=library)
    with screen("attach") as terminal:
        terminal.wait_for("It freezes for 9 months [S1].✗")


def test_a_document_is_read_while_it_is_being_written(rig, screen, monkeypatch):
    monkeypatch.setattr("teamroom.agents.run.streaming.DRAFT_EVERY", 0)
    gate, whole = Gate(), write("a.md", "# Half\n\nand the rest.")["arguments"]
    start = {"name": "write_document", "arguments": whole[: whole.index("rest")]}
    rig.start("Go", lambda asked: (yield start) or (yield from gate.hold()), team="assistant")
    gate.wait()
    with screen() as terminal:
        terminal.wait_for("f9 read")
        terminal.type(F9)
        terminal.wait_for("─ a.md ─", "Half", "and the", "● being written")
        terminal.type(ESC)
        terminal.wait_for("#assistant ─", "● running")
        terminal.type(F7)
        terminal.wait_for("unzoom")
        terminal.type(ESC)
        terminal.wait_for("● running", without=["unzoom"])
        terminal.type("one\x1b\rtwo")
        terminal.wait_for("│ one  ", "│ two  ")
        assert not rig.events(ev.Held) and not rig.events(ev.Steer)
        rig.send(cmd.Stop())


@pytest.mark.parametrize(
    ("key", "verdict"), [(ctrl("g"), "approve"), (F12, "always"), (ctrl("d"), "deny"), ("/stop\r", None)]
)
def test_a_change_to_approve_is_in_view_at_its_first_difference_and_one_key_answers(rig, screen, key, verdict):
    long = "Some words that go on. " * 40
    rig.put("mine.md", f"{long}\n\n{long}The ferry is red. {long}\n")
    rig.server.script = in_turn(call("edit_document", file_name="mine.md", old="red", new="blue"), "That is all.")
    with screen("open", "Go", "--team", "assistant") as terminal:
        terminal.wait_for("red blue", "wants to change mine.md", "g approve")
        terminal.type("yes always\x1by" + ctrl("c") + key)
        terminal.wait_for(without=["/approve"])
        assert until(lambda: rig.events(ev.RunFinished)) and rig.events(ev.Ask)[-1].verdict == verdict


def test_an_agents_files_stay_its_own_and_what_was_read_stays_read(rig, screen):
    hands_down = in_turn(plan(step("1", "writing", "file", "Write it", file_name="a.csv")), "Written.")
    rig.put("b.txt", "Mine")
    rig.server.script = cast(newsroom=hands_down, writer=in_turn(write("a.csv", "a\n1\n"), "Saved."))
    with screen("open", "Go") as terminal:
        terminal.wait_for("✓ done", "Files (2)")
        terminal.type(F2 + RIGHT + RIGHT)
        terminal.wait_for("#writing ─", without=["#writing ("])
        terminal.type("/new\r" + F4)
        terminal.wait_for("new writer", without=["outside"])
        terminal.type(ctrl("q"))
        terminal.wait_for_exit()
    with screen("attach") as terminal:
        terminal.wait_for("✓ done", "#writing", "#newsroom ─", without=["#writing ("])


def test_parallel_steps_and_second_tries_are_told_apart(rig, screen):
    gate, both = (
        Gate(),
        plan(step("1", "writer", "file", "Do A", file_name="a.csv"), step("2", "writer", "reply", "Do B")),
    )
    rig.start(
        "Go",
        cast(
            writing=in_turn(both),
            writer=lambda a: "**So.**" if a.task == "Do A" and not a.turn else gate.hold(first=f"On {a.task}"),
        ),
        team="writing",
    )
    with screen(size=(130, 36)) as terminal:
        terminal.wait_for(
            "writer-1 Do A",
            "writer-2 Do B",
            "tries again: a.csv has not been written.",
            without=["**", "$?"],
        )
        rig.send(cmd.Stop())


def test_a_default_gives_up_a_key_that_the_user_has_bound():
    keymap = Keymap({"palette": "ctrl+g", "runs": "f9", "composer": {"send": "ctrl+s"}})
    assert (keymap.find("", "ctrl+g").id, keymap.shown("approve"), keymap.shown("read")) == ("palette", "", "")
    keymap = Keymap({"search": "ctrl+t", "files": {"edit": "ctrl+y"}})
    assert (keymap.find("", "ctrl+t").id, keymap.find("graph", "ctrl+t")) == ("search", None)
    assert (keymap.find("files", "ctrl+y").id, keymap.shown("channel.copy")) == ("files.edit", "ctrl+y")


@pytest.mark.parametrize(
    ("text", "sentence", "shown"),
    [
        ("So. It *was* **so** [S1]. So.", "It *was* **so** [S1].", "So. It was so [S1].✓ So."),
        ("- a\n- See [it](http://x.org).", "See [it](http://x.org).", "• See it (http://x.org).✓"),
        ("|a|b|\n|-|-|\n|1|x|\n|1|yy|", "|1|yy|", "1  yy✓"),
    ],
)
def test_a_sign_follows_its_sentence_through_any_markup(text, sentence, shown):
    accent = Accent(start := text.index(sentence), start + len(sentence), "", "✓")
    assert markdown.lines(text, 60, accents=[accent])[-1].plain.strip() == shown


@given(
    TEXTS,
    TEXTS,
    st.lists(st.tuples(st.sampled_from(["move_by_part", "move_by_sentence"]), st.sampled_from([1, -1]), st.booleans())),
)
def test_any_revision_is_drawn_within_its_width_wherever_the_choice_goes(old, new, moves):
    reading = Reading()
    reading.take(Sheet(new, "a.md", changes=diffs.by_sentence(old, new)))
    reading.choose(reading.sheet.parts[0], by_sentence=False)
    for move, by, extends in moves[:6]:
        getattr(reading, move)(by, extends=extends)
        assert 0 <= reading.span[0] <= reading.span[1] <= len(new)
    for part in reading.sheet.parts:
        lines = sheets.part(reading.sheet, part, 20, reading.span, "reverse", bracketed=True)
        assert all(line.cell_length <= 20 and "\x1b" not in line.plain for line in lines)


def test_a_word_file_shows_its_comments_and_a_change_in_it_is_put_back(rig, screen):
    rig.root.mkdir(exist_ok=True)
    (path := rig.root / "memo.docx").write_bytes(word_files.MEMO)
    rig.server.owes(("memo.docx", "edit"))
    replies = [{"comment": 1, "text": "It holds."}, {"comment": 2, "text": "I have softened it."}]
    edit = call("edit_document", file_name="memo.docx", old="Prices will", new="Prices may", replies=replies)
    rig.server.script = in_turn(edit, "Done.")
    with screen("open", "Deal with the comments", "--private", "--yes", "--team", "assistant") as terminal:
        terminal.wait_for("─ memo.docx ─", "Ann: Check this figure.", "assistant: It holds.", "To review: 1 change")
        terminal.type(TAB)
        terminal.wait_for("Prices will may follow.", "assistant: I have softened it.")
        terminal.type(ctrl("z"))
        terminal.wait_for("Prices will follow.", "Bob: Do we know that?", without=["softened"])
    assert tracked.rejects_to(path.read_bytes(), word_files.MEMO, ())
