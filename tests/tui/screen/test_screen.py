"""The screen, driven by keys through a real terminal."""

import os
import signal
from pathlib import Path

import pytest

from teamroom.workspace import documents
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.link import live_runs
from tests.support.rig import configure, until
from tests.support.scripted import Gate, call, cast, command, in_turn, plan, step, write
from tests.support.terminal import DOWN, END, ESC, F1, F3, F4, F5, F6, Terminal, ctrl

STEPS = plan(
    step("1", "writing", "file", "Write a poem", file_name="poem.md"), step("2", "writing", "chart", "Chart it", ["1"])
)


def newsroom(gate):
    def writer(asked):
        if asked.messages[-1]["role"] == "tool":
            return "Written."
        if "blue" in asked.text:
            return write("poem.md", "azure azure sky")
        return gate.hold(write("poem.md", "crimson crimson sky"), first="Thinking of red")

    return cast(
        newsroom=lambda asked: "All there." if asked.turn or "Earlier" in asked.text else STEPS,
        writer=writer,
        chart_maker=in_turn(call("chart_text", file_name="poem.md", unit="words"), "Charted."),
    )


@pytest.fixture
def gate(rig):
    rig.server.script = newsroom(made := Gate())
    return made


def screen(rig, *arguments, wide=False):
    return Terminal(rig.command(*arguments, *rig.model), *((140, 40) if wide else (80, 24)))


def test_a_whole_job_with_an_interrupt_and_a_follow_up(rig, gate):
    with screen(rig, wide=True) as terminal:
        terminal.wait_for("What should the team do?")
        terminal.type("A poem and its worx\x7fds\r")
        terminal.wait_for("#newsroom", "#research", "#writing", "Thinking of red▌", "● writer", "● Write a poem")
        terminal.type(ESC)
        terminal.wait_for("Interrupted.", "cut short", "paused")
        assert rig.server.by("writer")[0].dropped.wait(30)
        terminal.type("@writer make it blue\r")
        terminal.wait_for("✓ done", "esc back")
        terminal.type(ESC)
        terminal.wait_for("─ #newsroom", "Words in poem.md", without=["esc back", "+2 more"])
        terminal.click("#writing")
        terminal.wait_for("read by writer", "✓ done", "new writer", "azure azure sky", "Words in poem.md", "▇ 2")
        rig.put("caf\udce9.txt", "A name that is not UTF-8")
        rig.put("aside.md", "By hand")
        terminal.wait_for("aside.md")
        terminal.type("And now?\r")
        terminal.wait_for("teamroom  And now?", "✓ done")
        assert "A poem and its words" in rig.server.asked[-1].text
        terminal.type(ctrl("q"))
        assert terminal.wait_for_exit() == 0 and b"\x1b[?1049l" in terminal.raw
    until(lambda: not (rig.folder.state / "engine.pid").exists())


def test_at_80_by_24_the_panes_are_tabs(rig, gate):
    rig.serve()
    with screen(rig, "open", "A poem") as terminal:
        terminal.wait_for("Thinking of red", "● Write a poem", "○ Chart it")
        terminal.type("@nobody hello\r")
        terminal.wait_for("Nobody in this run is called nobody", "@nobody hello")
        terminal.type(F3)
        terminal.wait_for("● writer", "x cancel")
        terminal.type(DOWN * 4 + ctrl("r"))
        until(lambda: len(rig.server.by("writer")) == 2)
        gate.open()
        terminal.wait_for("✓ writer", "✓ chart_maker")
        terminal.type(F4)
        terminal.wait_for("crimson crimson sky", "enter history")
        terminal.type(F5)
        terminal.wait_for("Words in poem.md", "▇ 2")
        terminal.type(F1)
        terminal.wait_for("interrupt at once")


def test_a_lost_terminal_and_a_killed_engine_lose_nothing(rig, gate):
    with screen(rig, "open", "A poem") as terminal:
        terminal.wait_for("Thinking of red")
    with Terminal([rig.command()[0], *rig.model]) as elsewhere:
        elsewhere.wait_for("Live in other folders", "r1 running: A poem")
    with screen(rig) as terminal:
        terminal.wait_for("Thinking of red▌", "● running")
        os.kill(int((rig.folder.state / "engine.pid").read_text()), signal.SIGKILL)
        terminal.wait_for("The engine stopped", "enter resumes")
        gate.open()
        terminal.type("\r")
        terminal.wait_for("✓ done")


@pytest.mark.parametrize(("keys", "live"), [("\r", ["r1"]), (DOWN + "\r", [])])
def test_quitting_offers_to_leave_or_stop(rig, gate, keys, live):
    rig.start("A poem")
    with screen(rig, "attach") as terminal:
        terminal.wait_for("Thinking of red")
        terminal.type(ctrl("q"))
        terminal.wait_for("Leave: the run goes on", "Stop the run")
        terminal.type(keys)
        assert terminal.wait_for_exit() == 0
    assert live_runs(rig.folder) == live
    assert (f"`teamroom --workspace {rig.folder.root}` brings you back".encode() in terminal.raw) == bool(live)


def test_review_approve_rewind_and_restore(rig, gate):
    rig.serve()
    rig.put("poem.md", "My own poem\n")
    gate.open()
    with screen(rig, "open", "A poem", "--review-plan", wide=True) as terminal:
        terminal.wait_for("1. writing, file poem.md: Write a poem")
        terminal.type("/edit\r")
        terminal.wait_for("Edit the plan")
        terminal.type(END + " of the sea" + ctrl("s"))
        terminal.wait_for("-My own poem", "+crimson crimson sky")
        assert rig.server.by("writer")[0].task == "Write a poem of the sea"
        terminal.type("/always\r")
        terminal.wait_for("✓ done")
        terminal.type("/rewind @writer make it blue\r")
        terminal.wait_for("Rewind to just before", "Step 2")
        terminal.type(DOWN * 2 + "\r")
        terminal.wait_for("azure azure sky", "✓ done", "Follow up", "esc back")
        terminal.settle()
        terminal.type(ESC)
        terminal.wait_for("Rewound from r1", "azure azure sky")
        terminal.type("/history poem.md\r")
        terminal.wait_for("History of poem.md", "+azure azure sky")
        terminal.type(END + ctrl("r"))
        until(lambda: rig.read("poem.md") == "My own poem\n")


def test_a_question_is_answered_in_the_composer_after_the_run_gave_up_waiting(rig):
    rig.run("Go", in_turn(call("ask_human", question="Which city?"), "Noted."), team="assistant")
    with screen(rig) as terminal:
        terminal.wait_for("Which city?", "Your answer")
        terminal.type("Oslo\r")
        terminal.wait_for("Noted.", "✓ done")
    assert "Oslo" in rig.server.asked[1].last


def test_thoughts_are_folded_and_memories_can_be_deleted(rig):
    notes = [command("remember", text=text) for text in ("The boat is [red]", "The budget is 500")]
    rig.run("Go", in_turn(*notes, command("finish", response="Noted both.")), team="autogpt")
    with screen(rig, "attach", wide=True) as terminal:
        terminal.wait_for("Now remember.", "▸ autogpt thinks", without=["reasoning"])
        terminal.type(ctrl("o"))
        terminal.wait_for("reasoning: So.")
        terminal.type("/memory boat\r")
        terminal.wait_for("Memory: 1 of 2", "The boat is [red]")
        terminal.type(ctrl("x"))
        terminal.wait_for("Memory: 0 of 1")
    assert rig.events(ev.Forgot)[0].memories == [rig.events(ev.Remembered)[0].seq]


def test_a_citation_opens_its_passage_and_a_source_is_rejected_and_the_run_exported(rig, library):
    def script(asked):
        answer = "Nobody knows." if "rejected" in asked.text else "Ada Brenn built it [S1]."
        return answer if asked.turn else call("search_sources", query="lighthouse")

    rig.server.script = script
    with screen(rig, "--team", "assistant") as terminal:
        terminal.wait_for("What should the team do?")
        terminal.type(f"/sources add {library[0]}\r")
        terminal.wait_for("Added")
        terminal.type("Who?\r")
        terminal.wait_for("1 supported", "✓ done")
        terminal.click("S1].")
        terminal.wait_for("Claims and sources", "✓ supported", "The lighthouse at Skarn")
        terminal.type(ctrl("x"))
        terminal.wait_for("Reject all of lighthouse.md?")
        terminal.type(DOWN + "\r")
        terminal.wait_for("Nobody knows.", "Follow up")
        terminal.type("/export html\r")
        terminal.wait_for("Saved")
        Path("mine.md").write_text("Mine")
        terminal.type("/export mine.md\r")
        until(Path("mine-2.md").exists)
        assert Path("mine.md").read_text() == "Mine"
        terminal.type("/export mine.md --force\r")
        until(lambda: "Nobody knows." in Path("mine.md").read_text())
    assert "Nobody knows." in Path("r1.html").read_text()


def test_a_file_is_checked_and_a_flag_dismissed(rig, library):
    rig.put("mine.md", text := "The ferry stops for 9 weeks.\n")
    with Terminal(rig.command("open", *rig.model, "--sources", library[0])) as terminal:
        terminal.wait_for("scripted")
        terminal.type("/check mine.md\r")
        terminal.wait_for("9 weeks.✗")
        terminal.type(F6)
        terminal.wait_for("the source does not have 9", "The harbour freezes")
        terminal.type(ctrl("o"))
        terminal.wait_for("will not be flagged again", "9 weeks.⊘")
    assert rig.read("mine.md") == text


def test_cost_calls_and_switching_the_model(rig):
    own = "".join(f'[providers.{name}]\nurl = ""\n' for name in ("ollama", "lmstudio", "llama-server", "vllm"))
    configure(f"{own}[prices.scripted]\ninput = 1000\noutput = 0")
    rig.server.pages["/v1/models"]["data"].append({"id": "bigger"})
    rig.run("Greet", lambda _: "Hello there.", team="assistant")
    with screen(rig, "attach", wide=True) as terminal:
        terminal.wait_for("$0.20/$2", "$0.20 ")
        for typed, shown in [("/cost", "Dollars"), ("/calls", "Sent: system")]:
            terminal.type(f"{typed}\r")
            terminal.wait_for(shown)
            terminal.type(ESC)
            terminal.wait_for(without=[shown])
        terminal.type("/model\r")
        terminal.wait_for("scripted (in use)")
        terminal.type(DOWN + "\r")
        terminal.wait_for("goes to bigger")
        terminal.type("Again\r")
        terminal.wait_for("Again  ", "✓ done  2 calls", "bigger", without=["$"])
        terminal.type("/cost\r")
        terminal.wait_for("cost unknown")
    assert rig.server.asked[-1].body["model"] == "bigger"


def test_text_stays_text_and_an_idle_screen_sends_nothing(rig):
    odd = "[/b] [1, 2] [red \x1b]52;c;aGk=\x07\x1b[2J"
    chart = call("generate_bar_chart", title=odd, data=[{"label": odd, "value": 1}])
    rig.run(odd, in_turn(write("[b]x[.md", odd), chart, "x" * 1_000_000 + odd), team="assistant")
    with screen(rig, "attach", wide=True) as terminal:
        terminal.wait_for("teamroom  [/b] [1, 2] [red", "─ [/b] [1, 2] [red", "─ [b]x[.md", "▇ 1", "✓ done")
        until(lambda: terminal.is_quiet_for(2))
        assert b"]52;" not in terminal.raw


def test_typing_from_any_pane_steers_a_stopped_run_and_resumes_it(rig):
    gate = Gate()
    rig.start("Hi", lambda _: gate.hold("Hello."))
    with screen(rig) as terminal:
        terminal.wait_for("newsroom: waiting for the model")
        rig.send(cmd.Stop())
        terminal.wait_for("■ stopped", "enter go on")
        gate.open()
        terminal.type(F3 + "be concise")
        terminal.wait_for("│ be concise")
        terminal.type("\r")
        terminal.wait_for("✓ done")
    assert "be concise" in rig.server.asked[-1].text and len(rig.events(ev.RunStarted)) == 1


def test_the_contract_is_shown_and_can_be_edited_and_a_file_attached_to_a_steer(rig):
    gate = Gate()
    rig.put("style.txt", "Always say ahoy.")
    rig.server.owes("a.md", instructions=["No [b]jargon"])
    rig.start("Write a.md", lambda _: gate.hold("Hello."), team="assistant")
    with screen(rig, wide=True) as terminal:
        terminal.wait_for("• Write a.md", "• No [b]jargon")
        terminal.type("/contract\r")
        terminal.wait_for("Edit the contract")
        terminal.type(ctrl("k") + "wirte: b.md" + ctrl("s"))
        terminal.wait_for("Line 1 should be one of these")
        terminal.type(ctrl("k") + "length: under 9 words" + ctrl("s"))
        terminal.wait_for("• Under 9 words", without=["Edit the contract", "• Write a.md"])
        terminal.type("@style.txt is how to put it\r")
        until(lambda: terminal.pump() or rig.events(ev.Steer, id="s2"))
        gate.open()
        terminal.wait_for("No files written.")
    edited = next(each for each in rig.events(ev.Contract) if each.lengths)
    assert (edited.files, edited.instructions) == ([], ["No [b]jargon"])
    assert "Always say ahoy." in rig.server.asked[-1].text


def test_a_reference_is_corrected_from_the_claims_and_exported_on_letter(rig, library):
    rig.server.script = in_turn(call("search_sources", query="lighthouse"), "Ada Brenn built it [S1].")
    with screen(rig, "--team", "assistant", "--sources", library[0]) as terminal:
        terminal.wait_for("What should the team do?")
        terminal.type("Who?\r")
        terminal.wait_for("1 supported", "✓ done")
        terminal.type("/sources\r")
        terminal.wait_for("Claims and sources")
        terminal.type(ctrl("r"))
        terminal.wait_for("The reference to lighthouse.md", "Date:")
        terminal.type(" 1999\r")
        terminal.wait_for("lighthouse.md: 1999")
        terminal.type("/export a.pdf author-year --paper letter\r")
        terminal.wait_for("Saved")
    assert "(lighthouse, 1999)" in documents.read(Path("a.pdf")).text and b"612 792" in Path("a.pdf").read_bytes()
