import json
from pathlib import Path

import pytest

from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.scripted import Gate, call, claims_in, in_turn, judge, refusal, write
from tests.support.small import small

LOOK = call("search_sources", query="lighthouse")
TRUE, FALSE = "Ada Brenn built it in 1871 [S1].", "Ada Brenn built it in 1900 [S1]."


def says(verdict="supported", quotes=("built in 1871",), **more):
    return {"verdicts": [{"claim": 1, "verdict": verdict, "quotes": quotes, "reason": "So it is.", **more}]}


def written(rig, library, text, **flags):
    """The claims of a file with this text, which its writer does not mend."""
    rig.run("Go, secretly", in_turn(LOOK, write("a.md", text), "Written."), team="assistant", sources=library, **flags)
    return rig.events(ev.Citations, file_name="a.md")[-1].claims


def test_claims_are_judged_together_with_their_neighbours_and_apart_from_the_writers_conversation(rig, library):
    paragraphs = ["The keeper was Ole Vik, " + "who rowed out " * 9, "The lighthouse was built in 1871. " * 4]
    Path(library[0], "lighthouse.md").rename(Path(library[0], "skarn.md")).write_text("\n\n".join(paragraphs))
    claims = written(rig, library, "It dates from 1871 [S1]. Vik kept it [S1].")
    (asked,) = rig.server.named("claims")
    assert "The keeper was Ole Vik" in asked.last and "Claim 2, on S1: Vik kept it." in asked.last
    assert "secretly" not in json.dumps(asked.body) and [claim.verdict for claim in claims] == ["supported"] * 2


@pytest.mark.parametrize(
    ("reply", "verdict", "reason", "quote"),
    [
        (says(quotes=["Built in 1871 … Brenn"]), "supported", "So it is.", "built in 1871 by Ada Brenn"),
        (says("unsupported"), "unsupported", "So it is.", "built in 1871"),
        (says("sources_disagree"), "unsupported", "the sources disagree. So it is.", "built in 1871"),
        (says(quotes=["raised by Ada"]), "unchecked", "not in the source", ""),
        (says(quotes=[]), "unchecked", "not in the source", ""),
        (says("fine"), "unchecked", "could not be read", ""),
        ("It all looks right to me.", "unchecked", "could not be read", ""),
        (refusal(400, "No."), "unchecked", "could not be asked", ""),
    ],
)
def test_a_verdict_counts_only_as_far_as_code_can_verify_it(rig, library, reply, verdict, reason, quote):
    rig.server.fields["claims"] = reply
    (claim,) = written(rig, library, TRUE)
    assert (claim.verdict, claim.quote) == (verdict, quote) and reason in claim.reason
    status = "incomplete" if verdict == "unsupported" else "done"
    assert rig.events(ev.RunFinished)[-1].status == status and len(rig.server.named("claims")) == 1


@pytest.mark.parametrize(("years", "verdict"), [(29, "supported"), (39, "unsupported")])
def test_a_worked_out_figure_is_recomputed(rig, library, years, verdict):
    Path(library[0], "lighthouse.md").write_text("The lighthouse was built in 1871, and closed in 1900.")
    rig.server.fields["claims"] = says(calculations=["1900 + 1", "1900 - 1871"])
    (claim,) = written(rig, library, f"It shone for {years} years [S1].")
    assert claim.verdict == verdict and ("1900 - 1871 is 29" in claim.reason) == (years != 29)


def test_a_figure_that_could_not_be_judged_fails_a_strict_run_and_is_judged_on_resume(rig, library):
    rig.server.fields["claims"] = refusal(400, "No.")
    written(rig, library, FALSE, strict=True)
    end = rig.events(ev.RunFinished)[-1]
    assert end.status == "incomplete" and "could not be asked, and the source does not have 1900" in end.answer
    rig.server.fields["claims"] = judge
    rig.resume()
    assert "[unsupported]" in rig.read("a.md")


def test_an_edit_has_only_what_changed_judged_again(rig, library):
    written(rig, library, f"{TRUE} It stands at Skarn [S1].")
    edit = call("edit_document", file_name="a.md", old="stands", new="shines")
    rig.run("Reword", in_turn(call("read_document", file_name="a.md"), edit, "Done so."), follows="r1")
    assert [claim for _, claim, *_ in claims_in(rig.server.named("claims")[-1])] == ["It shines at Skarn.", "Done so."]
    assert [claim.verdict for claim in rig.events(ev.Citations, run="r2")[-1].claims] == ["supported"] * 2


def test_a_dismissed_flag_leaves_the_file_and_stays_away_until_it_is_put_back(rig, library):
    written(rig, library, f"{FALSE} It is 40 m tall.")
    rig.send(cmd.Dismiss(run="r1", claim=FALSE))
    assert rig.read("a.md").startswith(f"{FALSE} It is 40 m tall. [unsupported]\n")
    assert [claim.dismissed for claim in rig.events(ev.Citations)[-1].claims] == [True, False]
    end = rig.run(
        "Again", in_turn(LOOK, write("b.md", FALSE), "Written."), team="assistant", sources=library, strict=True
    )
    assert end.status == "done" and "[unsupported]" not in rig.read("b.md")
    rig.send(cmd.Dismiss(run="r1", claim=FALSE, undone=True))
    assert rig.read("a.md").startswith(f"{FALSE} [unsupported] It is 40 m tall. [unsupported]\n")


def test_a_team_file_can_give_the_judge_another_model(rig, library):
    team = rig.team('[agents.solo]\ntools = ["search_sources"]\nchecker_model = "strict"\n')
    rig.run("Go", in_turn(LOOK, TRUE), team=team, sources=library)
    assert [asked.body["model"] for asked in rig.server.named("claims")] == ["strict"]
    assert {asked.body["model"] for asked in rig.server.asked} == {"scripted"}


def test_with_no_room_to_judge_a_claim_is_unchecked_and_the_work_is_kept(rig, library):
    end = rig.run("Go", in_turn(LOOK, TRUE), team="assistant", sources=library, max_calls=3)
    assert end.status == "done" and rig.events(ev.Citations)[-1].claims[0].verdict == "unchecked"
    assert any("no room to judge 1 claim" in each.text for each in rig.events(ev.Notice))


def test_a_steer_that_comes_while_claims_are_judged_is_heard(rig, library):
    gate = Gate()
    rig.server.fields["claims"] = lambda asked: gate.hold(json.dumps(judge(asked)))
    rig.start("Go", in_turn(LOOK, TRUE, "In 1871, then."), sources=library)
    gate.wait()
    rig.send(cmd.Say(text="Only the year"))
    gate.open()
    assert rig.finish().answer.startswith("In 1871, then [S1].")


@pytest.mark.parametrize(
    ("claim", "says", "verdict", "calls"),
    [
        (TRUE, {"stated": True}, "supported", 1),
        (FALSE, {"stated": True}, "unsupported", 1),
        (TRUE, {"stated": False}, "unchecked", 2),
        ("Ada Brenn painted it red [S1].", {"stated": False}, "unsupported", 2),
        ("Ada Brenn built seven [S1].", {"stated": True}, "unchecked", 1),
        ("Der Turm ist von Ada Brenn, und er ist alt [S1].", {"stated": False}, "unchecked", 2),
        ("Do pay a visit [S1].", {"stated": False, "factual": False}, None, 2),
        (TRUE, {}, "unchecked", 1),
    ],
)
def test_a_small_model_is_asked_yes_or_no_and_the_figures_have_a_vote(rig, library, claim, says, verdict, calls):
    rig.server.without_tools()
    rig.server.owes(needs="search")
    rig.server.fields["claims"] = says
    rig.run("Who built it?", small(answer=claim), sources=library)
    found = [each.verdict for report in rig.events(ev.Citations) for each in report.claims]
    assert found == [verdict] * bool(verdict) and len(rig.server.named("claims")) == calls
    assert not rig.events(ev.RetryPrompt)
