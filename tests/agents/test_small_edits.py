"""A small model changes, moves and deletes a person's file."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.agents.graphs.small import edited
from teamroom.workspace import commands as cmd
from teamroom.workspace import events as ev
from tests.scripted import Gate
from tests.small import small

LIST = "Milk\nEggs\n\n  Tea\n"
JAM = {"after": "Eggs", "add": "Jam"}


@pytest.fixture(autouse=True)
def a_list(rig):
    rig.server.without_tools()
    rig.server.owes(("list.md", "edit"))
    rig.put("list.md", LIST)


@pytest.mark.parametrize(
    ("edits", "result"),
    [
        ([JAM], "Milk\nEggs\nJam\n\n  Tea\n"),
        ([JAM, JAM], "Milk\nEggs\nJam\n\n  Tea\n"),
        ([{"after": "Tea", "add": "555"}], f"{LIST}  555\n"),
        ([{"before": "Milk", "add": "Shopping"}], f"Shopping\n{LIST}"),
        ([{"delete": "Tea"}], "Milk\nEggs\n\n"),
        ([{"replace": "Eggs", "with": "Eggs (6)"}, JAM, {"delete": "Milk"}], "Eggs (6)\nJam\n\n  Tea\n"),
    ],
)
def test_only_the_lines_that_it_names_change(rig, edits, result):
    assert (rig.run("Change list.md", small(edits=edits), yes=True).status, rig.read("list.md")) == ("done", result)
    assert len(rig.server.asked) == 1 and [each.name for each in rig.events(ev.ToolCalled)][-1] == "edit_document"


@pytest.mark.parametrize("action", ["write", None])
def test_whatever_the_contract_calls_it_a_persons_file_is_edited_and_never_written_afresh(rig, action):
    rig.server.owes(("list.md", action))
    rig.run("Write jam to list.md", small("An essay", edits=[JAM]), yes=True)
    assert rig.read("list.md") == "Milk\nEggs\nJam\n\n  Tea\n"


@pytest.mark.parametrize("edits", [[], [{"replace": "Milk", "with": "Milk"}], [{"delete": "Bread"}], "Add jam"])
def test_an_edit_that_changes_nothing_is_not_done(rig, edits):
    end = rig.run("No bread in list.md", small(edits=edits), yes=True)
    assert (end.status, rig.read("list.md")) == ("incomplete", LIST) and "list.md has not been changed" in end.answer


LINES = st.lists(st.sampled_from(["milk", " red tea", "call Ann", "", "jam"]), min_size=1, max_size=6)


@given(
    LINES,
    st.lists(st.tuples(st.sampled_from(["after", "before"]), st.text("ab", max_size=2), st.text(max_size=9))),
    LINES,
)
def test_whatever_the_reply_an_addition_keeps_every_line_in_order(old, additions, places):
    edits = [
        {side: place.strip() or other, "add": text}
        for (side, other, text), place in zip(additions, places, strict=False)
    ]
    new = iter(edited(old, edits))
    assert all(line in new for line in old)


def test_an_input_is_not_taken_for_the_output(rig):
    rig.server.owes("short.md", reads=["list.md"])
    end = rig.run("Summarise list.md and save it as short.md", small("Food."), yes=True)
    assert (end.files, rig.read("list.md")) == (["short.md"], LIST)


def test_a_page_keeps_its_markup(rig):
    rig.put("index.html", "<h1>Hi</h1>\n")
    rig.server.owes(("index.html", "edit"))
    rig.run("Add a paragraph to index.html", small(edits=[{"after": "<h1>Hi</h1>", "add": "<p>Welcome</p>"}]), yes=True)
    assert rig.read("index.html") == "<h1>Hi</h1>\n<p>Welcome</p>\n" and "<h1>Hi" in rig.server.asked[0].text


def test_after_a_steer_the_persons_file_is_edited_again_as_it_now_is(rig):
    gate = Gate()
    script = small(edits=lambda asked: [{"after": "Jam", "add": "Figs"}] if "figs" in asked.last else [JAM])
    rig.server.owes(("list.md", "edit"), instructions=["Keep it tidy"])
    rig.server.fields["review"] = lambda _: gate.hold('{"unmet": []}')
    rig.start("Add jam to list.md", script, yes=True)
    gate.wait()
    rig.send(cmd.Say(text="We also need figs"))
    gate.open()
    assert (rig.finish().status, rig.read("list.md")) == ("done", "Milk\nEggs\nJam\nFigs\n\n  Tea\n")


def test_one_approved_edit_leaves_the_rest_the_persons_and_a_refusal_ends_it(rig):
    rig.run("Remove tea from list.md", small(edits=[{"delete": "Tea"}]), yes=True)
    assert rig.run("Remove eggs from list.md", small(edits=[{"delete": "Eggs"}])).status == "waiting"
    assert "which you wrote" in rig.events(ev.Ask)[0].text
    rig.send(cmd.Answer(ask="a1", verdict="deny"))
    end = rig.resume()
    assert (end.status, end.answer, len(rig.server.asked)) == ("incomplete", "You refused the change to list.md.", 2)


@pytest.mark.parametrize("also", [(), ("food.md",)])
def test_a_file_is_renamed_whole(rig, also):
    rig.server.owes(*also, ("list.md", "move"))
    end = rig.run("Call list.md food.md", small(to="food.md"), yes=True)
    assert (end.status, end.answer, rig.folder.names()) == ("done", "Moved list.md to food.md.", ["food.md"])
    assert rig.read("food.md") == LIST


def test_a_file_is_deleted_only_with_leave(rig):
    rig.server.owes(("list.md", "delete"))
    assert rig.run("Bin list.md", small()).status == "waiting" and rig.read("list.md") == LIST
    assert (rig.resume(yes=True).status, rig.folder.names(), rig.server.asked) == ("done", [], [])
