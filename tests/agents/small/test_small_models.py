"""A model in schema mode: the same loop, with only the moves that apply."""

import json

import pytest

from teamroom.agents.models.messages import tokens
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.scripted import Gate, contract, refusal
from tests.support.small import offered, small

TEAMS = ["newsroom", "assistant", "writing"]
DESK = 'start = "desk"\n[teams.desk]\nmembers = ["research", "writing"]'


@pytest.fixture(autouse=True)
def no_tools(server):
    server.without_tools()


@pytest.mark.parametrize("team", ["newsroom", "assistant", DESK])
def test_search_write_and_chart(rig, library, team):
    rig.server.owes(None, chart=True, needs="search", creative=True)
    team = rig.team(team) if team == DESK else team
    end = rig.run("Find, write, count", small("Brenn, Brenn, light"), sources=library, team=team)
    assert (end.status, rig.read("verse.md")) == ("done", "Brenn, Brenn, light\n")
    assert rig.events(ev.Chart)[0].data == [ev.Bar("brenn", 2), ev.Bar("light", 1)]
    writing = next(asked for asked in rig.server.asked if "<file>" in asked.last)
    assert "built in 1871 by Ada Brenn" in writing.text and len(rig.events(ev.Usage)) <= 7


def test_a_plain_request_is_put_to_it_as_to_the_bare_model(rig):
    end = rig.run("Hello", small(answer="Hello to you."))
    assert (end.status, end.answer) == ("done", "Hello to you.") and not rig.events(ev.Plan)
    (asked,) = rig.server.asked
    assert asked.text == "Hello" and tokens(asked.messages[0]["content"]) < 25 and "grammar" not in asked.body
    assert [message.text for message in rig.events(ev.Message)] == ["Hello", "Hello to you."]


def test_writing_and_charting_takes_few_calls_and_tokens(rig):
    rig.server.owes(None, chart=True, creative=True)
    rig.run("Write a limerick and make a bar chart of the characters used.", small())
    messages = [message for asked in rig.server.asked for message in asked.messages]
    assert len(rig.events(ev.Usage)) == 4 and sum(tokens(each["content"]) + 5 for each in messages) <= 500


def test_a_verse_to_be_charted_gets_its_file_though_the_contract_forgot_it(rig):
    rig.server.owes(chart=True, creative=True)
    end = rig.run("Write a verse and chart its words", small())
    assert (end.status, rig.events(ev.Chart)[0].file_name) == ("done", "verse.md")


@pytest.mark.parametrize("team", TEAMS)
def test_a_named_file_gets_that_name(rig, team):
    rig.server.owes("Sky.txt", chart=True)
    end = rig.run("Write a verse to Sky.txt and make a bar chart of its words", small(), team=team)
    assert (end.status, end.files, rig.events(ev.Chart)[0].file_name) == ("done", ["Sky.txt"], "Sky.txt")


def test_its_contract_can_name_only_files_that_the_request_or_the_workspace_has(rig):
    rig.put("notes.md", "Mine")
    rig.run("写一首诗，保存到poem.md里", small())
    file = rig.server.named("contract")[0].format["schema"]["properties"]["files"]["items"]
    kinds = [
        (each["file_name"]["enum"], "write" in each["action"]["enum"])
        for each in (one["properties"] for one in file["anyOf"])
    ]
    assert kinds == [([None], True), (["poem.md"], True), (["notes.md"], True)]


def test_a_made_up_name_never_lands_on_an_existing_file(rig):
    rig.put("verse.md", "Mine")
    rig.server.owes(None)
    assert rig.run("Write a verse", small(), yes=True).files == ["verse-2.md"] and rig.read("verse.md") == "Mine"


def test_a_named_file_is_shown_to_the_model_and_never_made_up(rig, library):
    rig.server.owes("h.md", reads=["harbour.txt"])
    assert rig.run("Summarise harbour.txt and save it as h.md", small(), sources=library).status == "done"
    assert "until spring.\n```\n\nSummarise harbour.txt" in rig.server.asked[-1].last
    rig.server.owes("m.md", reads=["minutes.txt"])
    end = rig.run("Summarise minutes.txt as m.md", small(answer="I cannot see it."))
    assert (end.status, end.files) == ("incomplete", []) and "minutes.txt is not in the workspace" in end.answer


def test_it_is_told_what_it_could_not_see_and_so_is_the_person(rig):
    rig.put("long.md", "word\n" * 9000)
    rig.run("Summarise long.md", small())
    assert "Read on with start=" in rig.server.asked[-1].text
    assert any("Only the start of long.md" in notice.text for notice in rig.events(ev.Notice))


@pytest.mark.parametrize(
    "reply",
    [
        "Here is a poem:\n\n<file>\nA cat\n</file>\n\nI hope you like it!",
        "<file>\n```text\nA cat\n```\n</file>\nThe text has been saved in verse.md.",
        "<file>\nA cat",
        "**verse.md**\n<file>A cat</file> (Note: this has no dog.)",
    ],
)
def test_chat_around_a_document_is_dropped(rig, reply):
    rig.server.owes("verse.md")
    assert rig.run("Go", small(reply)).status == "done" and rig.read("verse.md") == "A cat\n"


@pytest.mark.parametrize(
    "text",
    [
        "Dear Ann,\nI hope this finds you well. We meet at 3.",
        "Party on Monday.\nLet me know by Friday if you can come.",
        "Here are the things to pack:\n- map\n- hat",
        "This text is a draft.\nNote: the change is permanent.",
        "---\ntitle: Sleep\n---\nverse.md is what I read from.",
    ],
)
def test_a_line_of_the_document_is_not_taken_for_chat(rig, text):
    rig.server.owes("verse.md")
    rig.run("Go", small(text))
    assert rig.read("verse.md") == f"{text}\n"


@pytest.mark.parametrize("text", ["I have written the verse.", "The verse is:", "Verse.md", "Write a verse"])
def test_a_claim_a_lead_in_or_the_request_in_place_of_the_document_is_not_done(rig, text):
    rig.server.owes("verse.md", instructions=["It rhymes"])
    rig.server.fields["review"] = lambda asked: {"unmet": ["It rhymes"] if f"<data>{text}\n" in asked.text else []}
    end = rig.run("Write a verse", small(text))
    assert end.status == "incomplete" and end.answer.endswith("Not met: It rhymes")
    assert rig.server.named("review")[0].format["schema"]["properties"]["unmet"]["items"] == {"enum": ["It rhymes"]}


def test_a_loop_is_stopped_and_cut_where_it_began(rig):
    def endless(_):
        yield "<file>\nDusk.\n"
        while True:
            yield "The sky is red and the sea is blue.\n"

    rig.server.owes("verse.md")
    assert rig.run("Go", small(endless)).status == "done"
    assert rig.read("verse.md").count("The sky") == 1 and rig.read("verse.md").startswith("Dusk.\nThe sky is red")


def test_json_that_does_not_parse_is_written_again(rig):
    rig.server.owes("a.json")
    end = rig.run("Go", small(lambda asked: '{"a": 1}' if "not valid JSON" in asked.last else "{a: 1"))
    assert (end.status, json.loads(rig.read("a.json"))) == ("done", {"a": 1})


def test_a_follow_up_changes_the_earlier_file(rig):
    rig.server.owes(None)
    rig.run("Write a verse", small())
    rig.server.owes(("verse.md", "edit"))
    assert rig.run("Make it blue", small("blue sky"), follows="r1").files == ["verse.md"]
    assert "red red sky" in rig.server.asked[-1].text and rig.read("verse.md") == "blue sky\n"


@pytest.mark.parametrize("goal", ["Write a summary of it", "Schreibe ein Gedicht über Hunde"])
def test_a_follow_up_for_something_new_sees_the_earlier_file_and_leaves_it_alone(rig, goal):
    rig.server.owes(None)
    rig.run("Write a verse", small())
    rig.server.owes(("verse.md", "keep"), None, reads=["verse.md"])
    assert rig.run(goal, small("Red."), follows="r1").files == ["verse-2.md"]
    assert "red red sky" in rig.server.asked[-1].text and rig.read("verse.md") == "red red sky\n"


def test_a_length_is_counted_and_sent_back(rig):
    rig.server.owes("verse.md", lengths=[{"bound": "at_most", "amount": 1, "unit": "words"}])
    script = small(lambda asked: "red" if "may have 1" in asked.last else "a very red sky")
    assert (rig.run("One word", script).status, rig.read("verse.md")) == ("done", "red\n")


def test_a_rewrite_that_changes_nothing_is_not_done(rig):
    rig.server.owes("verse.md")
    rig.run("Write a verse", small())
    rig.server.owes(("verse.md", "edit"))
    assert rig.run("Make it blue", small(), follows="r1").status == "incomplete"


def test_the_second_of_two_files_knows_the_subject_and_sees_the_first(rig):
    rig.server.owes("list.md", "talk.md")
    goal = "List the parts of a talk on owls in list.md, then write the talk in talk.md"
    rig.run(goal, small(lambda asked: "Beaks" if "text of list.md" in asked.last else "Hoot"))
    assert "owls" in rig.server.asked[-1].last and "Beaks" in rig.server.asked[-1].last


def steered(rig, drafts, steers, amended=None, **flags):
    """Each steer is said while the draft before it is being written."""
    gates, left, first = [Gate() for _ in steers], list(drafts), rig.server.fields["contract"]
    rig.server.fields["contract"] = lambda asked: amended if amended and "now adds" in asked.last else first

    def text(_):
        at = len(drafts) - len(left)
        reply = left.pop(0) if len(left) > 1 else left[0]
        return gates[at].hold(reply) if at < len(gates) else reply

    rig.start("Write a verse", small(text), **flags)
    for gate, steer in zip(gates, steers, strict=True):
        gate.wait()
        rig.send(cmd.Say(text=steer))
        gate.open()
    return rig.finish()


@pytest.mark.parametrize("team", TEAMS)
def test_a_steer_during_the_writing_redoes_it_and_the_chart_is_true(rig, team):
    rig.server.owes("verse.md", chart=True)
    assert steered(rig, ["red sky", "blue sky"], ["Make it blue"], team=team).status == "done"
    assert rig.read("verse.md") == "blue sky\n" and rig.events(ev.Chart)[-1].data[0].label == "blue"


def test_an_earlier_addition_does_not_undo_a_later_cut(rig):
    rig.server.owes(None)
    end = steered(rig, ["red sky\nblue sea", "Dusk\nred sky\nblue sea", "Dusk\nred sky"], ["Add a title", "Shorter"])
    assert (end.status, end.files, rig.read("verse.md")) == ("done", ["verse.md"], "Dusk\nred sky\n")


@pytest.mark.parametrize(("last", "status"), [("We are sorry: 15% off", "done"), ("We are so sorry", "incomplete")])
def test_a_change_that_lacks_what_the_steer_brought_is_sent_back_once(rig, last, status):
    rig.server.owes("verse.md")
    rig.server.fields["review"] = lambda asked: {"unmet": [] if "% off" in asked.text else ["Offer 15%"]}
    amended = contract("verse.md", instructions=["Offer 15%"])
    end = steered(rig, ["We are sorry", "We are very sorry", last], ["Offer a 15% discount."], amended)
    assert (end.status, rig.read("verse.md")) == (status, f"{last}\n") and "- Offer 15%" in rig.server.asked[-1].last


@pytest.mark.parametrize("needs", ["search", "nothing"])
def test_a_steer_starts_a_search_only_if_the_contract_then_needs_one(rig, library, needs):
    rig.server.owes("verse.md", creative=True)
    amended = contract("verse.md", creative=True, needs=needs)
    end = steered(rig, ["red sky", "Brenn's sky"], ["Put in who built it"], amended, sources=library)
    assert end.status == "done" and ("by Ada Brenn" in rig.server.asked[-1].text) == (needs == "search")


def test_a_steer_can_call_off_the_chart(rig):
    rig.server.owes("verse.md", chart=True)
    assert steered(rig, ["Red"], ["Skip the chart"], contract("verse.md")).status == "done" and not rig.events(ev.Chart)


def test_a_server_that_refuses_tools_is_asked_under_a_schema_and_the_profile_is_journaled(rig):
    rig.server.pages = {}
    rig.server.owes("verse.md")
    objection = refusal(400, "this model does not support tools")
    turns = [("write_document", {"file_name": "verse.md", "content": "Red"}), ("answer", {"text": "Written."})]
    turns = [json.dumps({"tool": name, "arguments": arguments}) for name, arguments in turns]
    end = rig.run("Write a verse to verse.md", lambda asked: objection if "tools" in asked.body else turns.pop(0))
    assert (end.status, end.files) == ("done", ["verse.md"]) and "JSON" in rig.events(ev.Notice)[0].text
    assert [each.tool_mode for each in rig.events(ev.Profiled)] == ["native", "schema"]


@pytest.mark.parametrize(
    ("parameters", "size", "is_small"),
    [(3e9, None, True), (70e9, None, False), (3e9, "large", False), (70e9, "small", True)],
)
def test_a_model_is_small_by_its_size_and_not_by_its_lack_of_tools(rig, parameters, size, is_small):
    rig.server.without_tools(int(parameters))
    answer = json.dumps({"tool": "answer", "arguments": {"text": "Hi."}})
    assert rig.run("Hello", lambda asked: answer if asked.format else "Hi.", model_size=size).answer == "Hi."
    assert [(each.tool_mode, each.is_small) for each in rig.events(ev.Profiled)] == [("schema", is_small)]
    assert ("write_document" in rig.server.asked[0].messages[0]["content"]) != is_small


def test_prose_never_demotes_a_model_but_the_person_can(rig):
    rig.server.pages = {}
    rig.server.owes("verse.md")
    assert rig.run("Write a verse to verse.md", lambda _: "A verse, in prose.").status == "incomplete"
    assert all("tools" in asked.body for asked in rig.server.asked) and len(rig.events(ev.Profiled)) == 1
    assert rig.resume(model_size="small").status == "done" and rig.read("verse.md") == "A verse, in prose.\n"


def test_it_may_choose_to_search_though_the_contract_needs_nothing(rig, library):
    rig.run("Who built it?", small(prefers=["search_sources"]), sources=library)
    assert list(offered(rig.server.asked[0])) == ["reply", "search_sources"]
    assert "by Ada Brenn" in rig.server.asked[-1].last


def test_a_choice_that_is_no_move_is_sent_back(rig, library):
    end = rig.run("The code?", lambda _: '{"tool": "fly"}', sources=library)
    assert end.status == "incomplete" and len(rig.server.asked) == 3


def test_an_answer_that_is_too_long_is_asked_for_afresh(rig):
    rig.server.owes(lengths=[{"bound": "at_most", "amount": 1, "unit": "words"}])
    end = rig.run("1 word", small(answer=lambda asked: "Red." if "may have 1" in asked.last else "A scarlet sky."))
    assert (end.status, end.answer) == ("done", "Red.") and "scarlet" not in rig.server.asked[-1].text
