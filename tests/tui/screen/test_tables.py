"""Tables on the screen, in a terminal."""

import json
import re

from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support import piles
from tests.support.piles import invoice, rows
from tests.support.rig import until
from tests.support.scripted import Gate
from tests.support.terminal import DOWN, END, ESC, F2, F4, F10, HOME, LEFT, RIGHT, TAB, ctrl
from tests.tui.screen import receipts


def hold(rig, name):
    """Keep the worker on this document until the gate is opened."""
    gate = Gate()

    def worker(asked):
        reply = receipts.worker(asked)
        return gate.hold(json.dumps(reply)) if f"That is {name}" in asked.last else reply

    rig.server.fields["row"] = worker
    return gate


def wait_for_rows(terminal, *names):
    terminal.wait_until(lambda shown: tuple(re.findall(r"(?m)^.[ ▌](\d+\.\w+) +│", shown)) == names, names)


def picked_out(terminal, text):
    """What is in reverse on each row that has this text."""
    rows = [terminal.screen.buffer[at] for at, line in enumerate(terminal.screen.display) if text in line]
    return ["".join(each.data for each in row.values() if each.reverse) for row in rows]


def test_a_leads_table_comes_into_view_fills_and_gives_way_to_the_answer(rig, screen, pile):
    rig.server.script, first, last = receipts.LEAD, Gate(), Gate()
    gates = {"1.txt": first, "5.txt": last}

    def worker(asked):
        gate = gates.get(re.search(r"That is (\S+)\.", asked.last)[1])
        return gate.hold(json.dumps(receipts.worker(asked))) if gate else receipts.worker(asked)

    rig.server.fields["row"] = worker
    with screen("open", "Tabulate", "--team", "assistant", "--parallel", "1", "--sources", *pile) as terminal:
        terminal.wait_for("t.csv · 6 rows", "○ 10 not yet asked", "assistant: reading 1.txt")
        first.open()
        terminal.wait_for("5 of 6 documents", "tokens", "1,204.00 ◐", "○ 2 not yet asked")
        last.open()
        terminal.wait_for("It is all in the table.", without=["t.csv · 6 rows"])
        terminal.type(F2 + HOME)
        terminal.wait_for("▸ assistant fills t.csv ✓")


def test_a_table_stays_out_of_the_way_of_typing_and_a_request_waits_for_the_live_run(rig, screen, pile):
    lead, gate = Gate(), hold(rig, "5.txt")
    rig.start("Go", lambda a: receipts.LEAD(a) if a.turn else lead.hold(receipts.LEAD(a)), sources=pile)
    with screen() as terminal:
        terminal.wait_for("● running")
        terminal.type("Half a st")
        terminal.wait_for("Half a st")
        lead.open()
        terminal.wait_for("f10 Table", "Filling t.csv: 4 of 5", without=["t.csv · 6 rows"])
        terminal.type(ctrl("c") + F10 + ctrl("a") + "cash (number): How much cash?\r")
        terminal.wait_for("1 request queued", "starts when this run is done")
        terminal.type(DOWN + "\rAcme Limited\r")
        terminal.wait_for("* corrected", without=["saving"])
        gate.open()
        terminal.wait_for("Add cash to t.csv", "✗ incomplete", "cash · 1.txt", without=["queued"])
    assert rows(rig)[:2] == [["source", "shop", "total", "cash"], ["1.txt", "Acme Limited", "5.8", "900"]]


def test_a_request_does_not_wait_for_a_run_that_is_at_other_work(rig, screen, pile):
    receipts.fill(rig, pile)
    rig.finish()
    gate = Gate()
    with screen("attach") as terminal:
        terminal.wait_for("f10")
        rig.server.script = lambda _: gate.hold("Hello.")
        terminal.type("Say hello\r")
        terminal.wait_for("teamroom  Say hello", "● running")
        terminal.type(F10 + ctrl("a") + "cash (number): How much cash?\r")
        terminal.wait_for("teamroom  Add cash", "r2 ● running", "cash", without=["queued"])
        until(lambda: [each for each in rig.events(ev.RunFinished) if each.run == "r3"])
        assert "cash" in rows(rig)[0] and [each.run for each in rig.events(ev.RunFinished)] == ["r1", "r3"]
        gate.open()


def test_a_queued_request_starts_beside_another_run_and_leaves_it_the_screen(rig, screen, pile):
    filling, talking = hold(rig, "5.txt"), Gate()
    rig.server.script = lambda _: talking.hold("Hello.")
    receipts.fill(rig, pile)
    filling.wait()
    with screen() as terminal:
        terminal.wait_for("t.csv · ")
        terminal.type(ctrl("a") + "cash (number): How much cash?\r")
        terminal.wait_for("1 request queued")
        terminal.type("/new Say hello\r")
        terminal.wait_for("teamroom  Say hello")
        filling.open()
        terminal.wait_for("teamroom  Say hello", "r3 ✗")
        talking.open()
    assert "cash" in rows(rig)[0]


def test_cells_are_sorted_filtered_found_corrected_and_asked_again(rig, screen, pile):
    receipts.fill(rig, pile)
    rig.finish()
    with screen(size=(160, 30)) as terminal:
        terminal.wait_for("t.csv")
        terminal.type(F4)
        terminal.wait_for("enter table")
        terminal.type("\r" + DOWN + RIGHT * 2 + ctrl("t"))
        terminal.wait_for("total ↑", "total · 5.txt", "3.10 EUR", "The document was read whole.")
        wait_for_rows(terminal, "5.txt", "1.txt", "4.txt", "3.txt", "2.txt", "6.pdf")
        terminal.type(ctrl("t") + ctrl("k"))
        terminal.wait_for("2 of 6 rows to review", "✗ flagged: that is another figure", "3.txt:4", "▎Smudged")
        wait_for_rows(terminal, "3.txt", "6.pdf")
        terminal.wait_until(lambda _: picked_out(terminal, "▎Cash: 900.00") == ["Cash: 900.00"])
        terminal.type(ctrl("r"))
        terminal.wait_for("“Cash: 900.00”")
        terminal.type("Not the cash\r")
        terminal.wait_for("1 of 6 rows to review", "✗ incomplete", "Ask 3.txt again for total")
        assert "The person says: Not the cash" in rig.server.named("row")[-1].last
        terminal.type(ctrl("k") + ctrl("f") + "di 40\r" + LEFT)
        terminal.wait_for("date · 4.txt", "– not stated: the document does not say")
        terminal.type("\r3/4/2020\r")
        terminal.wait_for("3/4/2020 could be two dates")
        terminal.type(ctrl("u") + "2020-04-03\r")
        terminal.wait_for("2020-04-03 *")
        terminal.type(ctrl("r"))
        terminal.wait_for("never asked for again")
        terminal.type(ESC)
        terminal.wait_for("you changed t.csv", without=["t.csv · 6 rows"])
    until(lambda: rows(rig)[4][2] == "2020-04-03")
    assert rows(rig)[3][3] == "17.25" and len(rig.server.named("row")) == 6


def test_a_new_screen_changes_columns_with_the_tables_own_sources_and_documents(rig, screen, pile, library):
    receipts.fill(rig, pile, only=("1.txt", "2.txt"), private=True)
    rig.finish()
    rig.run("Say hello", lambda _: "Hello.", team="assistant", sources=library)
    rig.send(cmd.Correct(file_name="t.csv", source="1.txt", column="shop", text="Mine"))
    with screen("--sources", *library) as terminal:
        terminal.wait_for("f10 Table")
        terminal.type("/table nothing.csv\r")
        terminal.wait_for("nothing.csv is no table")
        terminal.type("/table t.csv\r" + ctrl("e") + ctrl("k") + ctrl("s"))
        terminal.wait_for("shop holds corrections of yours")
        terminal.type(ESC)
        terminal.wait_for(without=["Edit the columns"])
        terminal.type(ctrl("e") + DOWN + ctrl("k") + "cash (sum): How much?" + ctrl("s"))
        terminal.wait_for("cannot have the type “sum”")
        terminal.type(DOWN + ctrl("k") + "cash (number): How much?" + ctrl("s"))
        terminal.wait_for("✓ done", "900.00 ✓")
    assert rows(rig) == [
        ["source", "shop", "cash", "total"],
        ["1.txt", "Mine", "900", "5.8"],
        ["2.txt", "東京書店", "900", "1204"],
    ]
    assert rig.events(ev.RunStarted)[-1].options["private"]


def test_a_leads_columns_are_edited_at_the_ask_about_a_large_pile(rig, screen, pile, tmp_path):
    piles.make(tmp_path / "pile", {f"{number}.txt": invoice() for number in range(7, 40)})
    rig.server.script = receipts.LEAD
    with screen("open", "Tabulate", "--team", "assistant", "--sources", *pile) as terminal:
        terminal.wait_for("t.csv · 39 rows", "The other 35 will take", "/edit the columns", "e edit columns")
        terminal.type("/edit\r" + END + "\rdate (date): When?" + ctrl("s"))
        terminal.wait_for("asks (a2)", "2017-05-24 ✓")
        assert len(rig.server.named("row")) == 6
        terminal.type(ctrl("g"))
        terminal.wait_for("✗ incomplete", "Follow-up →")
    assert rows(rig)[0] == ["source", "shop", "date", "total"] and len(rig.server.named("row")) == 41
    assert "The person has set its columns" in rig.server.asked[-1].last


def test_a_wide_table_scrolls_past_its_source_column_and_its_marks_differ_in_ascii(rig, screen, pile):
    gate = hold(rig, "5.txt")
    receipts.fill(rig, pile, [*piles.COLUMNS, *(f"extra {letter}: Any more?" for letter in "abcdef")])
    with screen("--ascii", NO_COLOR="1") as terminal:
        terminal.wait_for("t.csv - 6 rows", "more >", "not stated -", "unreadable !", " o |")
        gate.open()
        terminal.wait_for("x incomplete", "5.80 +", "900.00 x")
        terminal.type(TAB + RIGHT * 6)
        terminal.wait_for("extra f - 3.txt", "# source", "< 5 more", without=["more >", "| shop"])
        terminal.click("2.txt")
        terminal.wait_for("+ total: 1,204.00")
        assert terminal.text.isascii()


def test_a_stopped_table_is_shown_as_far_as_it_got_and_enter_goes_on(rig, screen, pile):
    gate = hold(rig, "5.txt")
    receipts.fill(rig, pile, parallel=1)
    with screen() as terminal:
        terminal.wait_for("t.csv · 6 rows", "○ 3 not yet asked")
        terminal.type("/stop\r")
        terminal.wait_for("■ stopped", "○ 3 not yet asked")
        gate.open()
        terminal.type(F10 + "\r")
        terminal.wait_for("✗ incomplete", "3.10 ✓", without=["not yet"])
    assert len(rig.events(ev.RunStarted)) == 1


def test_a_correction_that_cannot_be_saved_is_taken_back(rig, screen, pile):
    receipts.fill(rig, pile)
    rig.finish()
    rig.put("t.csv", "something,else\n1,2\n")
    with screen() as terminal:
        terminal.wait_for("f10 Table")
        terminal.type(F10)
        terminal.wait_for("t.csv · 6 rows")
        terminal.type(DOWN + "\rMine\r")
        terminal.wait_for("“Mine” could not be saved", "Acme Ltd", without=["corrected"])
