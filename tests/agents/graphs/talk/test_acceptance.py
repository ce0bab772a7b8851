"""Whether a reviewer accepts is a field of a structured reply, whatever its words."""

import pytest

from teamroom.workspace.journal import commands as cmd
from tests.support.scripted import cast

YES = [
    "Confirmed",
    "**Accepted.** But it could be shorter.",
    "Yes, 4 is correct.",
    "I found no errors.",
    "正确",
    "Oui, c'est correct.",
]
NO = [
    "The format is fine. The total is off by ten.",
    "I cannot confirm that.",
    "Incorrect.",
    "That isn't right. TERMINATE",
    "Rejected: the method is correct, the sum is not.",
    "The correct answer is 4.",
    "The first step is right, but the second is not.",
    "Is that correct?",
    "Show your work.",
    "不正确",
    "未通过",
    "2 + 2 = 4, not 5.\nTERMINATE",
    "It is 4.\nTERMINATE",
    "Almost correct.",
    "Correct the sign in step 2.",
    "The right-hand side is off by one.",
    "OK, that is false.",
    "Richtig wäre 4.",
    "오답입니다. 정답은 4입니다.",
    "Das stimmt nicht.",
]
TEAM = 'start = "c"\n[agents.solver]\n[agents.judge]\n[teams.c]\nkind = "channel"\nmembers = ["solver", "judge"]\n'
TEAM += 'reviewer = "judge"\nmax_rounds = 2'


@pytest.mark.parametrize(("verdicts", "accepts"), [(YES, True), (NO, False), (YES, False)])
def test_the_field_decides(rig, verdicts, accepts):
    rig.server.fields["verdict"] = {"accepts": accepts}
    for verdict in verdicts:
        end = rig.run("2 + 2?", cast(solver=lambda _: "4", judge=lambda _, said=verdict: said), team=rig.team(TEAM))
        assert (end.status == "done") == accepts and verdict[:6] in rig.server.named("verdict")[-1].last


@pytest.mark.parametrize(
    ("verdict", "status"), [("Accepted. Well done.", "done"), ("TERMINATE", "done"), ("Fine.", "limit")]
)
def test_with_no_readable_field_only_the_words_that_it_was_told_to_use_accept(rig, verdict, status):
    assert rig.run("2 + 2?", cast(solver=lambda _: "4", judge=lambda _: verdict), team=rig.team(TEAM)).status == status


@pytest.mark.parametrize(("typed", "read"), [("ok", 0), ("Parfait, merci", 1)])
def test_the_clients_own_words_are_read_alike(rig, typed, read):
    rig.server.fields["verdict"] = {"accepts": True}
    rig.run("2 + 2?", cast(solver=lambda _: "4", reviewer=lambda _: "Yes."), team="review")
    rig.send(cmd.Answer(ask="a1", text=typed))
    assert rig.resume().status == "done" and len(rig.server.named("verdict")) == 1 + read
