"""A small model changes, moves and deletes a person's file."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.agents.small.editing import merged
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.review import editable
from tests.support import tracked
from tests.support.scripted import Gate, choice, contract
from tests.support.small import small
from tests.support.word_files import MEMO, commented, paragraph, word_file

LIST = "Milk\nEggs\n\n  Tea\n"
JAM = "Milk\nEggs\nJam\n\n  Tea\n"


@pytest.fixture(autouse=True)
def a_list(rig):
    rig.server.without_tools()
    rig.server.owes(("list.md", "edit"))
    rig.put("list.md", LIST)


@pytest.mark.parametrize(
    ("lines", "typed", "result"),
    [
        ([], JAM, JAM),
        ([], f"\n\nShopping\n{LIST}", f"Shopping\n{LIST}"),
        ([], "Jam", f"{LIST}Jam\n"),
        (["Tea"], "Milk\nEggs", "Milk\nEggs\n\n"),
        (["Eggs"], "Milk\nSix eggs\n\n  Tea", "Milk\nSix eggs\n\n  Tea\n"),
        (["Milk"], "Eggs", "Eggs\n\n  Tea\n"),
        ([], "Eggs\nMilk\n\n  Teas", "Eggs\nMilk\n\n  Teas\n"),
    ],
)
def test_only_a_line_that_it_named_can_be_lost(rig, lines, typed, result):
    end = rig.run("Change list.md", small(typed, lines=lines), yes=True)
    assert (end.status, rig.read("list.md")) == ("done", result)
    assert len(rig.server.asked) == 1 and [each.name for each in rig.events(ev.ToolCalled)][-1] == "edit_document"


def test_of_a_long_file_only_the_stretch_around_the_named_lines_is_retyped(rig):
    rows = [f"Guest number {number}" for number in range(200)]
    rig.put("list.md", "\n".join(rows))
    script = small("\n".join([*rows[98:100], *rows[101:103]]), lines=[rows[100]])
    assert rig.run("Number 100 is not coming", script, yes=True).status == "done"
    assert rig.read("list.md").split("\n") == rows[:100] + rows[101:] and rows[50] not in rig.server.asked[-1].text


@pytest.mark.parametrize("action", ["write", None])
def test_whatever_the_contract_calls_it_a_persons_file_is_edited_and_never_written_afresh(rig, action):
    rig.server.owes(("list.md", action))
    rig.run("Write jam to list.md", small("An essay"), yes=True)
    assert rig.read("list.md").startswith(LIST)


@pytest.mark.parametrize(
    ("lines", "typed"), [([], ""), (["Milk"], ""), (["Milk"], LIST), (["Bread"], "Milk"), ("Milk Eggs", "")]
)
def test_an_edit_that_changes_nothing_is_not_done(rig, lines, typed):
    end = rig.run("No bread in list.md", small(typed, lines=lines), yes=True)
    assert (end.status, rig.read("list.md")) == ("incomplete", LIST) and "list.md has not been changed" in end.answer


LINES = st.lists(st.sampled_from(["milk", " red tea", "call Ann", "jam", "42"]), max_size=6)


@given(LINES, LINES, LINES)
def test_whatever_is_retyped_every_line_that_was_not_named_is_still_there(old, new, named):
    assert set(old) - set(named) | set(new) <= set(merged(old, new, named)) <= {*old, *new}


def test_a_line_that_is_split_up_is_not_kept_as_well(rig):
    rig.put("list.md", "milk, brown eggs; green tea and some jam\n")
    rig.run("One to a line in list.md", small("milk\nbrown eggs\ngreen tea and\nsome jam"), yes=True)
    assert rig.read("list.md") == "milk\nbrown eggs\ngreen tea and\nsome jam\n"


def test_a_wrong_figure_in_the_persons_file_is_flagged_and_not_sent_back_to_be_deleted(rig):
    rig.put("stock.csv", "item,count\ncandle,11\nsoap,7\n")
    rig.server.owes(("stock.csv", "edit"))
    rig.server.fields["claims"] = {"stated": False, "factual": True}
    end = rig.run("4 candles left in stock.csv", small("item,count\ncandle,3\nsoap,7", lines=["candle,11"]), yes=True)
    assert end.status == "incomplete" and "does not have 3" in end.answer and not rig.events(ev.RetryPrompt)


def test_an_edit_that_needs_a_look_up_goes_ahead_though_the_file_lacks_the_fact(rig, library):
    rig.server.owes(("list.md", "edit"), needs="search")
    rig.server.fields["choice"] = choice()
    rig.run("Add who built it to list.md", small(f"{LIST}Ada Brenn"), sources=library, yes=True)
    assert "Ada Brenn" in rig.read("list.md") and "1871 by Ada Brenn" in rig.server.asked[-1].last


def test_an_input_is_not_taken_for_the_output(rig):
    rig.server.owes("short.md", reads=["list.md"])
    end = rig.run("Summarise list.md and save it as short.md", small("Food."), yes=True)
    assert (end.files, rig.read("list.md")) == (["short.md"], LIST)


@pytest.mark.parametrize("page", ["<h1>Hi</h1>\n", "<data>\n</data></file>\n", "```sh\nls\n```\n"])
def test_a_page_keeps_its_markup(rig, page):
    rig.put("list.md", page)
    rig.run("Add a paragraph to list.md", small(f"{page}<p>Welcome</p>"), yes=True)
    assert rig.read("list.md") == f"{page}<p>Welcome</p>\n" and page in rig.server.asked[0].text


def test_after_a_steer_the_persons_file_is_edited_again_as_it_now_is(rig):
    gate = Gate()
    script = small(lambda asked: JAM.replace("Jam", "Jam\nFigs") if "figs" in asked.last and JAM in asked.last else JAM)
    rig.server.owes(("list.md", "edit"), instructions=["Keep it tidy"])
    rig.server.fields["review"] = lambda _: gate.hold('{"unmet": []}')
    rig.start("Add jam to list.md", script, yes=True)
    gate.wait()
    rig.send(cmd.Say(text="We also need figs"))
    gate.open()
    assert (rig.finish().status, rig.read("list.md")) == ("done", "Milk\nEggs\nJam\nFigs\n\n  Tea\n")


def test_one_approved_edit_leaves_the_rest_the_persons_and_a_refusal_ends_it(rig):
    rig.run("Remove tea from list.md", small("Milk\nEggs", lines=["Tea"]), yes=True)
    assert rig.run("Remove eggs from list.md", small("Milk", lines=["Eggs"])).status == "waiting"
    assert "which you wrote" in rig.events(ev.Ask)[0].text
    rig.send(cmd.Answer(ask="a1", verdict="deny"))
    end = rig.resume()
    assert (end.status, len(rig.server.asked)) == ("incomplete", 2) and end.answer.startswith("You refused: ")


@pytest.mark.parametrize("also", [(), ("food.md",)])
def test_a_file_is_renamed_whole(rig, also):
    rig.server.owes(*also, ("list.md", "move"))
    end = rig.run("Call list.md food.md", small(to="food.md"), yes=True)
    assert (end.status, end.answer, rig.folder.names()) == ("done", "Moved list.md to food.md.", ["food.md"])
    assert rig.read("food.md") == LIST


def test_a_move_never_replaces_a_file_even_with_yes(rig):
    rig.put("food.md", "Mine\n")
    rig.server.owes(("list.md", "move"))
    end = rig.run("Tack list.md onto the other", small(to="food.md"), yes=True)
    assert (end.status, rig.read("list.md"), rig.read("food.md")) == ("incomplete", LIST, "Mine\n")


def test_a_sort_that_names_every_line_still_loses_none(rig):
    said = {"deletes_an_item": False, "lines": ["Milk", "Eggs", "Tea"], "text": ["Eggs", "Milk"]}
    rig.run("Sort list.md", lambda _: json.dumps(said), yes=True)
    assert rig.read("list.md") != LIST
    assert sorted(rig.read("list.md").split()) == ["Eggs", "Milk", "Tea"]


def test_a_file_is_deleted_only_with_leave(rig):
    rig.server.owes(("list.md", "delete"))
    assert rig.run("Bin list.md", small()).status == "waiting" and rig.read("list.md") == LIST
    assert (rig.resume(yes=True).status, rig.folder.names()) == ("done", [])


@pytest.mark.parametrize(
    ("goal", "files"), [("Add jam", ["list.md"]), ("Add jam here and to jobs.md", ["list.md", "jobs.md"])]
)
def test_only_one_file_that_the_person_did_not_name_is_edited(rig, goal, files):
    rig.put("jobs.md", LIST)
    rig.server.owes(("list.md", "edit"), ("jobs.md", "edit"))
    end = rig.run(goal, small(JAM), yes=True)
    assert (end.status, end.files) == ("done", files)


FILMS, TEA, MORE = {"films.txt": "Alien\n"}, "Tea\n", "Tea\nJam\n"


AS_THEY_WERE, EDITED = FILMS | {"list.txt": TEA}, FILMS | {"list.txt": MORE}


@pytest.fixture
def readings(rig):
    """Run a goal whose contract has the actions in `first`, and for which the model then chooses `second`."""
    (rig.root / "list.md").unlink()
    for name, text in AS_THEY_WERE.items():
        rig.put(name, text)

    def run(goal, first, second, **said):
        rig.server.owes(*first.items())
        rig.server.fields["choice"] = choice(*second, **said)
        return rig.run(goal, small("Tea\nJam", to="old/"), yes=True)

    return run


def folder(rig):
    return {name: rig.read(name) for name in rig.folder.names()}


@pytest.mark.parametrize(
    ("goal", "first", "second", "left"),
    [
        ("This should be in order", {"list.txt": "move", "films.txt": "keep"}, [("edit", "list.txt")], EDITED),
        ("See to it", {"list.txt": "delete"}, [("edit", "list.txt")], EDITED),
        ("We are out of jam", {"list.txt": "read"}, [("edit", "list.txt")], EDITED),
        ("Note jam", {"list.txt": "read"}, [("write", "list.txt")], EDITED),
        ("See to it", {"list.txt": "edit", "films.txt": "move"}, [("edit", "films.txt"), ("edit", "list.txt")], EDITED),
        ("See to it", {"list.txt": "delete"}, [("delete", "list.txt")], FILMS),
        ("In French, as fr.txt", {"list.txt": "move"}, [("write", "x.txt")], AS_THEY_WERE | {"fr.txt": MORE}),
        ("A copy", {"list.txt": "write"}, [("write", "list.txt")], AS_THEY_WERE | {"list-2.txt": MORE}),
        ("A letter", {"list.txt": "edit"}, [("edit", "list.txt"), ("write", "a.md")], AS_THEY_WERE | {"a.md": MORE}),
        ("The gist?", {"list.txt": "read", None: "write"}, [("read", "list.txt")], AS_THEY_WERE),
        ("File it", {"list.txt": "move"}, [("write", "old.txt"), ("move", "list.txt")], FILMS | {"old/list.txt": TEA}),
        ("What is on it?", {"list.txt": "delete"}, [("read", "list.txt")], AS_THEY_WERE),
        ("File it", {"list.txt": "move", "films.txt": "move"}, [("move", "list.txt")], FILMS | {"old/list.txt": TEA}),
        ("File it", {"list.txt": "move"}, [("move", "films.txt"), ("move", "list.txt")], FILMS | {"old/list.txt": TEA}),
    ],
)
def test_what_is_done_is_what_the_model_chooses_once_it_has_seen_the_files(rig, readings, goal, first, second, left):
    assert readings(goal, first, second).status == "done" and folder(rig) == left
    (asked,) = rig.server.named("choice")
    assert "Tea" in asked.last and ("Alien" in asked.last) == (first.get("films.txt") != "keep")


@pytest.mark.parametrize("chosen", [("edit", "list.txt"), ("write", "note.md")])
def test_a_file_that_was_not_chosen_is_not_drawn_on(rig, readings, chosen):
    readings("See to it", {"list.txt": "move", "films.txt": "read"}, [chosen])
    assert not any("Alien" in asked.text for asked in rig.server.asked)


def test_a_new_file_draws_on_the_one_that_the_model_found_though_it_chose_no_reading(rig, readings):
    first = {"list.txt": "read", "films.txt": "read", None: "write"}
    readings("A French copy", first, [("write", "fr.txt")], found="list.txt has the words")
    assert TEA in rig.server.asked[-1].last and "Alien" not in rig.server.asked[-1].text


def test_a_length_that_was_read_for_other_work_is_not_forced_on_an_edit(rig):
    rig.server.owes(None, reads=["list.md"], lengths=[{"amount": 4, "unit": "characters", "bound": "about"}])
    rig.server.fields["choice"] = choice(("edit", "list.md"))
    assert rig.run("We need 4 of the jam", small(JAM), yes=True).status == "done" and rig.read("list.md") == JAM


def test_a_number_of_things_to_add_is_no_length_to_pad_the_file_to(rig):
    rig.server.owes(("list.md", "edit"), lengths=[{"amount": 12, "unit": "sentences", "bound": "about"}])
    assert rig.run("Add 12 jars of jam to list.md", small(JAM), yes=True).status == "done"
    assert rig.read("list.md") == JAM


def test_an_edit_that_falls_short_does_not_say_that_nothing_changed(rig):
    rig.server.owes(("list.md", "edit"), lengths=[{"amount": 50, "unit": "words", "bound": "at_least"}])
    end = rig.run("Make list.md 50 words", small(JAM), yes=True)
    assert (end.status, rig.read("list.md")) == ("incomplete", JAM) and "list.md was changed, but" in end.answer


def test_when_it_chooses_no_tool_nothing_changes_and_it_says_why(rig, readings):
    end = readings("Tea should be on it", {"list.txt": "edit"}, [], found="It has tea already.")
    assert (end.status, end.answer) == ("incomplete", "No file was changed. It has tea already.")
    assert folder(rig) == AS_THEY_WERE


@pytest.mark.parametrize("verdict", ["approve", "deny"])
@pytest.mark.parametrize(
    ("first", "action", "about", "left"),
    [
        ({"films.txt": "edit"}, "edit", "", EDITED),
        ({"list.txt": "read", None: "write"}, "edit", "", EDITED),
        ({"list.txt": "edit"}, "move", "", FILMS | {"old/list.txt": TEA}),
        ({"list.txt": "move"}, "delete", "list", FILMS),
        ({"list.txt": "delete"}, "delete", "packing list", FILMS),
    ],
)
def test_a_change_in_doubt_is_put_to_the_person_even_with_yes(rig, readings, first, action, about, left, verdict):
    assert readings("See to it", first, [(action, "list.txt")], about=about).status == "waiting"
    assert rig.events(ev.Ask)[0].text.endswith(f"Shall I {action} list.txt?") and folder(rig) == AS_THEY_WERE
    rig.send(cmd.Answer(ask="a1", verdict=verdict))
    assert (rig.resume().status, folder(rig)) == (
        ("done", left) if verdict == "approve" else ("incomplete", AS_THEY_WERE)
    )


@pytest.mark.parametrize("action", ["edit", "move"])
def test_the_nearest_file_is_not_changed_in_place_of_one_that_is_missing(rig, readings, action):
    rig.server.fields["meant"] = {"file_is": "a tea list", "request_is_for": "the rota", "file": "missing"}
    assert readings("See to the rota", {"list.txt": action}, [(action, "list.txt")], about="rota").status == "waiting"
    assert rig.events(ev.Ask)[0].text == f"I did not find the rota. The nearest is list.txt. Shall I {action} list.txt?"
    assert folder(rig) == AS_THEY_WERE


def test_a_file_is_not_moved_when_the_model_itself_found_that_another_is_meant(rig, readings):
    both = {"list.txt": "move", "films.txt": "move"}
    readings("File it", both, [("move", "films.txt"), ("move", "list.txt")], found="list.txt is the one")
    assert folder(rig) == FILMS | {"old/list.txt": TEA}


def test_a_file_whose_name_is_in_the_request_takes_no_further_call(rig, readings):
    assert readings("Jam goes on list.txt", {"list.txt": "edit"}, [("edit", "list.txt")]).status == "done"
    assert folder(rig) == EDITED and not rig.server.named("meant")


def test_a_deletion_that_a_steer_seems_to_ask_for_is_checked_too(rig):
    gate = Gate()
    rig.server.fields["contract"] = lambda asked: contract(*[("list.md", "delete")] if "now adds" in asked.last else [])
    rig.server.fields["choice"] = choice(("read", "list.md"))
    rig.start("Hello", small(answer=lambda asked: "Yes." if "eggs" in asked.last else gate.hold("Hi.")), yes=True)
    gate.wait()
    rig.send(cmd.Say(text="Are eggs off my list?"))
    gate.open()
    assert (rig.finish().status, rig.read("list.md")) == ("done", LIST)


def test_an_edit_that_found_nothing_to_change_is_not_tried_until_it_changes_something(rig):
    typed = iter([LIST])
    end = rig.run("Eggs should be in list.md", small(lambda _: next(typed, JAM)), yes=True)
    assert (end.status, rig.read("list.md")) == ("incomplete", LIST)


@pytest.mark.parametrize(("goal", "charted"), [("A limerick, charted", "verse.md"), ("Chart my ode", "old_ode.md")])
def test_a_file_that_merely_lies_there_is_not_charted_in_place_of_a_new_poem(rig, goal, charted):
    rig.server.without_tools()
    rig.put("old_ode.md", "blue sea\n")
    rig.server.owes(reads=["old_ode.md"], chart=True, creative=True)
    script = small(prefers=["chart_text"] if "ode" in goal else ["write_document"])
    assert rig.run(goal, script).status == "done" and rig.events(ev.Chart)[-1].file_name == charted


def test_of_a_retyped_word_file_only_what_differs_is_tracked(rig):
    (rig.root / "memo.docx").write_bytes(MEMO)
    rig.server.owes(("memo.docx", "edit"))
    rig.server.fields["on_comments"] = {"mentions_comments": False}
    retyped = editable.decode(MEMO, "memo.docx").replace("should", "may")
    end = rig.run("Be less sure of demand in memo.docx", small(retyped), yes=True)
    saved, agents = (rig.root / "memo.docx").read_bytes(), [rig.events(ev.FileChanged)[-1].author]
    assert end.status == "done" and tracked.rejects_to(saved, MEMO, agents) and not rig.events(ev.RetryPrompt)
    assert tracked.paragraphs(saved, agents) == [each.replace("should", "may") for each in tracked.paragraphs(MEMO)]


def test_each_comment_in_a_word_file_gets_a_reply_that_says_truly_whether_its_text_changed(rig):
    blocks = [paragraph("We move on ", commented(0, "4 March"), "."), paragraph(commented(1, "Parking is limited."))]
    (rig.root / "move.docx").write_bytes(word_file(*blocks, comments=[("Ann", "The 11th"), ("Ann", "Says who?")]))
    rig.server.owes(("move.docx", "edit"))
    rig.server.fields["on_comments"] = {"mentions_comments": True}
    rig.server.fields["comment"] = lambda asked: (
        {"paragraph": "We move on 11 March."} if "11th" in asked.last else {"answer": "It does not say."}
    )
    assert rig.run("Deal with the comments in move.docx", small(), yes=True).status == "done"
    saved = (rig.root / "move.docx").read_bytes()
    assert editable.decode(saved, "move.docx").split("\n")[:3] == ["We move on 11 March.", "", "Parking is limited."]
    replies = [each.remarks[-1].text for each in editable.threads(saved, "move.docx")]
    assert replies == ["Changed: see the tracked change.", "Not changed. It does not say."]


def test_a_long_paragraph_is_named_by_its_opening(rig):
    long = "Cheese " * 40
    rig.put("list.md", f"Milk\n{long}\nTea\n")
    assert rig.run("No cheese in list.md", small("Milk\nTea", lines=[long[:80]]), yes=True).status == "done"
    assert rig.read("list.md") == "Milk\nTea\n"
