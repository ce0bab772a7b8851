"""Comments, and keeping or putting back what they led to."""

import json

import pytest

from teamroom.tui.screen.state import sheet
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from tests.support import briefs
from tests.support.briefs import CLOSING, FALSE, OPENING
from tests.support.scripted import Gate, call, cast, in_turn, plan, step, write


@pytest.fixture
def brief(rig, library):
    briefs.written(rig, library)
    return lambda: sheet.of_file(rig.folder, "brief.md")


def comment(rig, quote, text="Shorter, please"):
    return rig.send(cmd.Comment(file_name="brief.md", text=text, quote=quote)).text


def send(rig, *ids):
    rig.send(cmd.Start(goal="", setup=rig.setup(), follows="r1", comments=ids))
    return rig.finish()


def review(rig, change, keep):
    rig.send(cmd.Review(file_name="brief.md", changes=[change.key], keep=keep))


def shown(now):
    return [(each.state, now.text[slice(*each.span)]) for each in now.comments]


def test_comments_reach_the_writer_with_their_text_and_are_resolved_by_its_changes(rig, brief):
    ids, contracts = (comment(rig, CLOSING, "Which month?"), comment(rig, OPENING)), len(rig.server.named("contract"))
    assert shown(brief()) == [("unsent", OPENING), ("unsent", CLOSING)] and not brief().changes
    assert send(rig, *ids).status == "incomplete"  # the brief's false claim is still there
    assert len(rig.server.named("contract")) == contracts
    assert f"On brief.md, line 3:\n> {OPENING}\n\nShorter, please" in rig.server.asked[-1].text
    assert [(state, text[-20:]) for state, text in shown(brief())] == [
        ("resolved", OPENING[-20:]),
        ("resolved", CLOSING[-20:]),
    ]
    first, second = brief().changes
    review(rig, first, keep=True)
    assert brief().changes == [second]
    review(rig, second, keep=False)
    assert not brief().changes and [state for state, _ in shown(brief())] == ["resolved", "put back"]
    assert CLOSING in rig.read("brief.md") and "It is the first" in rig.read("brief.md")
    with pytest.raises(Problem, match="has changed since"):
        review(rig, second, keep=False)
    for left in ([second], [first, second]):
        rig.send(cmd.UndoReview(file_name="brief.md"))
        assert brief().changes == left and [state for state, _ in shown(brief())] == ["resolved"] * 2
    with pytest.raises(Problem, match="Nothing has been kept"):
        rig.send(cmd.UndoReview(file_name="brief.md"))


def test_a_false_claim_that_is_put_back_is_flagged_again(rig, brief):
    before = rig.read("brief.md")
    send(rig, comment(rig, FALSE))
    assert "[unsupported]" not in rig.read("brief.md") and not any(each.worst.is_flagged for each in brief().checked)
    review(rig, brief().changes[0], keep=False)
    assert rig.read("brief.md") == before and brief().text[slice(*brief().stops[0])] == FALSE
    rig.send(cmd.Dismiss(run=brief().checked_in(brief().stops[0])[0].run, claim=FALSE))
    assert "[unsupported]" not in rig.read("brief.md") and not brief().stops


def test_a_comment_stays_on_its_text_through_the_persons_edits_which_are_no_changes_to_review(rig, brief):
    first, second = comment(rig, CLOSING), comment(rig, OPENING)
    send(rig, second)
    rig.put("brief.md", "A preface.\n\n" + rig.read("brief.md").replace("a coat", "boots"))
    rig.close()
    assert shown(brief())[1] == ("unsent", CLOSING.replace("a coat", "boots")) and len(brief().changes) == 1
    rig.send(cmd.RemoveComment(id=first))
    assert len(brief().comments) == 1


def test_a_comment_that_is_ignored_is_sent_back_once_and_then_reported(rig, brief):
    rig.server.script = lambda _: "Done!"
    before, end = len(rig.server.asked), send(rig, comment(rig, CLOSING, "Add a map"))
    assert len(rig.server.asked) == before + 2 and "Make the change, or say why" in rig.server.asked[-1].last
    assert end.answer.endswith("brief.md has not changed where the comment “Add a map” is.")
    assert shown(brief()) == [("unanswered", CLOSING)]


def test_a_comment_steers_a_live_run_and_is_unsent_again_if_that_is_withdrawn(rig):
    gate = Gate()
    edit = call("edit_document", file_name="brief.md", old="Two.", new="Three.")

    def script(asked):
        if "The person says" in asked.text:
            return "Changed." if "version 2" in asked.text else edit
        return gate.hold("Written.") if asked.turn else write("brief.md", "One.\n\nTwo.\n")

    rig.start("Count", script, team="assistant")
    gate.wait()
    rig.send(say := cmd.Say(text="", comments=(comment(rig, "Two."),)))
    assert shown(sheet.of_file(rig.folder, "brief.md")) == [("sent", "Two.")]
    with pytest.raises(Problem, match="stays a steer"):
        rig.send(cmd.Clarify(steer="s1", intent="new_job"))
    rig.send(cmd.Withdraw())
    assert shown(sheet.of_file(rig.folder, "brief.md")) == [("unsent", "Two.")]
    rig.send(say)
    gate.open()
    assert rig.finish().status == "done" and len(rig.server.named("contract")) == 1
    now = sheet.of_file(rig.folder, "brief.md")
    assert shown(now) == [("resolved", "Three.")] and [each[:2] for each in now.changes] == [("Two.", "Three.")]


@pytest.mark.parametrize("team", ["newsroom", "writing"])
def test_a_small_model_sees_and_changes_only_what_a_comment_is_on(rig, brief, team):
    def script(asked):
        if asked.name != "comment":
            return json.dumps({key: each["enum"][0] for key, each in asked.format["schema"]["properties"].items()})
        assert "Getting there" not in asked.text
        return json.dumps({"paragraph": "Come in July." if "summer" in asked.last else f"{briefs.TRUE[:-6]}."})

    before, rig.server.script = rig.read("brief.md"), script
    rig.server.fields["claims"] = lambda asked: dict.fromkeys(["stated", "factual"], "July" not in asked.last)
    ids = comment(rig, CLOSING), comment(rig, OPENING)
    rig.send(cmd.Start(goal="", setup=rig.setup(model_size="small", team=team), follows="r1", comments=ids))
    assert rig.finish().status == "incomplete" and [state for state, _ in shown(brief())] == ["resolved"] * 2
    assert brief().text == sheet.Unmarked(before).text.replace(CLOSING, "Come in July.").replace(OPENING, briefs.TRUE)


def test_a_small_models_reply_that_never_ends_changes_nothing(rig, brief):
    before, rig.server.script = rig.read("brief.md"), lambda _: '{"paragraph": "Come in'
    rig.send(cmd.Start(goal="", setup=rig.setup(model_size="small"), follows="r1", comments=(comment(rig, CLOSING),)))
    assert "has not changed where" in rig.finish().answer and rig.read("brief.md") == before


@pytest.mark.parametrize(
    ("name", "quote", "error"),
    [
        ("brief.md", "Never there", "no longer in"),
        ("gone.md", "", "not in the workspace"),
        ("a.pdf", "", "not a text file"),
    ],
)
def test_a_comment_needs_its_text(rig, brief, name, quote, error):
    with pytest.raises(Problem, match=error):
        rig.send(cmd.Comment(file_name=name, text="Why?", quote=quote))


@pytest.mark.parametrize("is_handed_down", [False, True])
def test_after_a_denial_nobody_is_told_to_do_it_now(rig, is_handed_down):
    rig.put("mine.md", "Mine.\n")
    rig.server.owes(("mine.md", "edit"))
    tries = in_turn(write("mine.md", "Theirs.\n"), "You did not want that.")
    hands_down = in_turn(plan(step("1", "writing", "file", "Change it", file_name="mine.md")), "It stays.")
    rig.send(cmd.Attend())
    rig.start("Change mine.md", cast(newsroom=hands_down if is_handed_down else tries, writer=tries))
    rig.send(cmd.Answer(ask=rig.next(ev.Ask).id, verdict="deny"))
    end = rig.finish()
    assert end.status == "incomplete" and "You refused" in end.answer and rig.read("mine.md") == "Mine.\n"
    assert not rig.events(ev.RetryPrompt) and len(rig.events(ev.Ask, state="open")) == 1


def test_a_files_text_is_shown_while_its_call_is_being_written(rig, monkeypatch):
    monkeypatch.setattr("teamroom.agents.run.streaming.DRAFT_EVERY", 0)
    rig.start("Go", in_turn(write("a.md", "# So far"), "Done."), team="assistant")
    assert rig.next(signals.Drafting) == signals.Drafting(run="r1", step=None, file_name="a.md", text="# So far")
