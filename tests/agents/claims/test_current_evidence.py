"""A passage counts only while its document is as it was read."""

import os
from contextlib import closing
from pathlib import Path

import pytest

from teamroom.workspace.journal import events as ev
from tests.support.rig import Rig
from tests.support.scripted import Gate, call, in_turn, write

LOOK = call("search_sources", query="ticket")
BRIEF = "A ticket costs $10 [S1]. The ticket office is at the pier [S1].\n"


@pytest.fixture
def prices(library):
    path = Path(library[0], "prices.md")
    path.write_text("A ticket costs $10. The ticket office is at the pier.")
    return path


@pytest.fixture
def briefed(rig, library, prices):
    script = in_turn(LOOK, call("remember", text="A ticket is $10 [S1]."), write("a.md", BRIEF), "Written.")
    assert rig.run("Go", script, team="assistant", sources=library).status == "done"


def correct(path):
    """Change the price, and leave the file's size and date as they were."""
    status = path.stat()
    path.write_text(path.read_text().replace("$10", "$12"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def notices(rig):
    return [each.text for each in rig.events(ev.Notice) if "Withdrawn" in each.text]


def test_a_follow_up_is_not_given_the_old_passage_and_cannot_rest_on_it(rig, prices, briefed):
    correct(prices)
    end = rig.run("The price?", lambda _: "A ticket costs $10 [S1].", follows="r1")
    first = next(asked for asked in rig.server.asked if "The price?" in asked.text)
    assert "<data>A ticket costs $10" not in first.text and "prices.md has changed. Withdrawn: S1." in first.text
    assert end.status == "incomplete" and "- [S1] prices.md:1 (an earlier version)" in end.answer
    assert notices(rig) == ["Since it was read, prices.md has changed. Withdrawn: S1."]


def test_what_rested_on_it_is_judged_against_the_new_text_and_editions_are_listed_apart(rig, prices, briefed):
    correct(prices)
    end = rig.run("The price?", in_turn(call("recall", query="ticket"), LOOK, "A ticket costs $12 [S2]."), follows="r1")
    marked = (
        "A ticket costs $10 [S1]. [unsupported] The ticket office is at the pier [S2].\n\n"
        "## References\n\n- [S1] prices.md:1 (an earlier version)\n- [S2] prices.md:1\n"
    )
    assert rig.read("a.md") == marked and end.status == "done" and "1 claim in a.md could not be" in end.answer
    assert "Nothing is remembered" in rig.events(ev.ToolFinished, run="r2")[0].result
    edit = call("edit_document", file_name="a.md", old="$10", new="$12")
    assert rig.run("Mend it", in_turn(edit, "Mended."), follows="r2").status == "done" and len(notices(rig)) == 1
    assert (
        rig.read("a.md") == BRIEF.replace("$10", "$12").replace("S1", "S2") + "\n## References\n\n- [S2] prices.md:1\n"
    )


@pytest.mark.parametrize("look", [LOOK, call("read_document", file_name="prices.md")])
def test_a_change_during_a_run_is_told_and_the_claim_goes_back(rig, library, prices, look):
    gate = Gate()
    script = in_turn(look, gate.hold("A ticket costs $10 [S1]."), look, "A ticket costs $12 [S2].")
    rig.start("Go", script, team="assistant", sources=library)
    gate.wait()
    correct(prices)
    gate.open()
    end = rig.finish()
    assert "prices.md has changed" in rig.server.asked[2].text and "costs $12" in rig.server.asked[3].last
    assert end.status == "done" and end.answer.endswith("Sources:\n- [S2] prices.md:1") and notices(rig)


def test_a_query_is_withdrawn_with_its_table(rig, library):
    table = Path(library[0], "sales.csv")
    table.write_text("item,price\na,4\nb,6\n")
    total = call("query_table", file_name="sales.csv", sql="SELECT sum(price) AS total FROM data")
    assert rig.run("Go", in_turn(total, "The total is 10 [S1]."), team="assistant", sources=library).status == "done"
    table.write_text("item,price\na,4\nb,8\n")
    assert rig.run("Again?", lambda _: "The total is 10 [S1].", follows="r1").status == "incomplete"


@pytest.mark.parametrize("change", [correct, Path.unlink])
def test_with_no_new_text_at_hand_an_old_pass_becomes_unchecked(rig, prices, briefed, change):
    change(prices)
    assert rig.run("Hello", lambda _: "Hello.").status == "done" and rig.read("a.md").startswith(BRIEF)
    assert [claim.verdict for claim in rig.events(ev.Citations, file_name="a.md")[-1].claims] == ["unchecked"] * 2


def test_a_file_that_was_saved_again_unchanged_keeps_its_passages(rig, prices, briefed):
    prices.write_text(prices.read_text())
    assert rig.run("The price?", lambda _: "A ticket costs $10 [S1].", follows="r1").status == "done"
    assert not notices(rig)


def test_a_source_that_an_agent_corrects_is_withdrawn_too(rig):
    rig.put("prices.md", "A ticket costs $10.\nThe ticket office is at the pier.")
    rig.run("Go", in_turn(LOOK, write("a.md", BRIEF), "Written."), team="assistant")
    edit = call("edit_document", file_name="prices.md", old="$10", new="$12")
    end = rig.run("Make the ticket $12", in_turn(edit, "A ticket costs $10 [S1]."), follows="r1", yes=True)
    assert end.status == "incomplete" and rig.read("prices.md").startswith("A ticket costs $12.\nThe")
    assert rig.read("a.md").startswith("A ticket costs $10 [S1]. [unsupported] The ticket office is at the pier [S2].")


def test_a_change_is_seen_after_the_workspace_has_moved(rig):
    rig.put("prices.md", "A ticket costs $10.\nThe ticket office is at the pier.")
    rig.run("Go", in_turn(LOOK, write("a.md", BRIEF), "Written."), team="assistant")
    rig.close()
    with closing(Rig(rig.root.rename(rig.root.with_name("moved")), rig.server)) as moved:
        correct(moved.root / "prices.md")
        moved.run("Hello", lambda _: "Hello.", follows="r1", team="assistant")
        assert moved.read("a.md").startswith(
            "A ticket costs $10 [S1]. [unsupported] The ticket office is at the pier [S2]"
        )
