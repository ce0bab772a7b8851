"""Refreshing a document: what is revised, what is left, and what the person then sees."""

import json
import shutil
from contextlib import closing

import pytest

from teamroom.agents import Room
from teamroom.agents.engine import run_options
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.citations.sentences import strip_citations
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import revisions
from teamroom.workspace.status.orders import Refresh
from tests.support import refreshing, tracked
from tests.support.killing import killed_until_refreshed
from tests.support.refreshing import MEMO, body, calls, change, refresh, report, reviser, status, write_memo
from tests.support.rig import Rig
from tests.support.scripted import Gate, call, claims_in, in_turn, judge, refusal, write
from tests.support.word_files import paragraph, table, word_file

CURRENT = (True, "Everything is up to date.")
CHART = call(
    "generate_bar_chart", title="Crates", data=[{"label": "Acme", "value": 100}, {"label": "Bolt", "value": 40}]
)
ACME = [("Acme sold", "instead", "Acme sold 120 crates [{120}]."), ("| Acme", "instead", "| Acme | 120 [{120}] |")]
CORK = [
    ("Bolt is the only", "instead", "Bolt and Cork are the shops whose sales fell [S2, {Cork}]."),
    ("| Bolt", "after", "| Cork | 7 [{Cork}] |"),
]


def a_week_later(rig, shops):
    change(shops / "acme.md", "100", "120")
    change(shops / "bolt.md", "family", "pair")
    (shops / "cork.md").write_text(report("Cork", 7, "fell"))
    rig.server.fields["revision"] = reviser(*ACME, *CORK, charts=[("Crates", {"Acme": 120, "Bolt": 40, "Cork": 7})])


def pending(rig):
    with Journal(rig.folder) as journal:
        return revisions.pending(journal, "memo.md", Unmarked(rig.read("memo.md")).text)


def test_a_week_later(rig, shops):
    write_memo(rig, shops, CHART)
    a_week_later(rig, shops)
    (end,) = refresh(rig)
    assert end.status == "done" and calls(rig, "r2") == 2 and status(rig) == CURRENT
    assert rig.read("memo.md") == (
        "# Sales\n\nAcme sold 120 crates [S3]. Bolt sold 40 crates [S2]. "
        "Bolt and Cork are the shops whose sales fell [S2, S4].\n\n"
        "| Shop | Crates |\n|---|---|\n| Acme | 120 [S3] |\n| Bolt | 40 [S2] |\n| Cork | 7 [S4] |\n\n"
        "Read these with care.\n\n## References\n\n- [S2] bolt.md:1\n- [S3] acme.md:1\n- [S4] cork.md:1\n"
    )
    assert end.answer.startswith(
        "Changed: acme.md. Changed elsewhere: bolt.md. New: cork.md.\n\nmemo.md is revised in 4"
    )
    assert "- Now “Acme sold 120 crates.” (it moved)" in end.answer
    assert end.answer.endswith("The chart “Crates”: Acme 100 → 120, Cork 7 added.")
    assert len(pending(rig)) == 4 and "Bolt sold 40" not in rig.server.named("claims")[-1].last.split("Claim 1")[1][:40]
    exported = json.loads(rig.cli("export", "--format", "json").stdout)
    assert [[bar["value"] for bar in each["data"]] for each in exported["charts"]] == [[120, 40, 7]]
    assert "Acme sold 120" in exported["documents"][0]["text"] and refresh(rig) == []


def test_a_sentence_that_still_holds_gets_its_new_citation_and_is_no_change_to_review(rig, shops, memo):
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(*ACME)
    (end,) = refresh(rig)
    assert "Bolt is the only shop whose sales fell [S2, S3]." in body(rig) and "as they were: 1 sentence" in end.answer
    assert [each.new for each in pending(rig)] == ["Acme sold 120 crates [S3].", "| Acme | 120 [S3] |"]


def test_a_new_source_that_upsets_nothing_is_weighed_once(rig, shops):
    write_memo(rig, shops, CHART)
    before = rig.read("memo.md")
    (shops / "weather.md").write_text("It rained.")
    (shops / "empty.bin").write_bytes(b"\0\1\2")
    rig.server.fields["revision"] = reviser()
    (end,) = refresh(rig)
    assert calls(rig, "r2") == 1 and rig.read("memo.md") == before and status(rig) == CURRENT
    assert end.status == "done" and "no sentence was changed" in end.answer
    exported = json.loads(rig.cli("export", "--format", "json").stdout)
    assert exported["documents"][0]["file_name"] == "memo.md" and len(exported["charts"]) == 1


def test_what_rested_on_a_source_that_is_gone_is_cut(rig, shops, memo):
    (shops / "bolt.md").unlink()
    rig.server.fields["revision"] = reviser(*((start, "instead", "") for start in ("Bolt sold", "Bolt is", "| Bolt")))
    (end,) = refresh(rig)
    assert "the source of S2 is gone" in rig.server.named("revision")[0].last and end.status == "done"
    assert (
        body(rig) == "# Sales\n\nAcme sold 100 crates [S1].\n\n"
        "| Shop | Crates |\n|---|---|\n| Acme | 100 [S1] |\n\nRead these with care.\n"
    )
    assert status(rig) == CURRENT


@pytest.mark.parametrize(
    ("text", "changes", "expected"),
    [
        ("- Go. Run.\n- Sit\n", [("Go", "after", "- New\n* Newer")], "- Go. Run.\n- New\n- Newer\n- Sit\n"),
        ("- Go.\n- Sit\n", [("Go", "instead", "")], "- Sit\n"),
        ("Go. Run.\n\nSit.\n", [("Go", "paragraph_after", "## New")], "Go. Run.\n\n## New\n\nSit.\n"),
        ("Go.\n\nRun.\n\nSit.\n", [("Run", "instead", "")], "Go.\n\nSit.\n"),
        ("Go. Run. Sit.\n", [("Run", "instead", ""), ("Sit", "after", "Lie.")], "Go. Sit. Lie.\n"),
        ("Go. Run.\n", [("Run", "instead", "")], "Go.\n"),
        ("Go. Go.\n", [("Go", "instead", "Sit.")], "Go. Sit.\n"),
        ("| x |\n|---|\n| y |\n", [("| x", "after", "| z |")], "| x |\n|---|\n| z |\n| y |\n"),
    ],
)
def test_a_change_keeps_the_shape_of_the_text_around_it(rig, shops, text, changes, expected):
    opening = "Acme sold 100 crates [S1].\n\n"
    write_memo(rig, shops, memo=opening + text)
    (shops / "weather.md").write_text("It rained.")
    rig.server.fields["revision"] = reviser(*changes)
    refresh(rig)
    assert body(rig) == opening + expected


def test_the_persons_edits_are_kept_and_their_own_sentence_is_only_flagged(rig, shops, memo):
    change(rig.root / "memo.md", "Acme sold 100 crates [S1].", "Acme sold a fine 100 crates [S1]. I was there.")
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(*ACME, ("I was", "instead", "Nobody was there."))
    (end,) = refresh(rig)
    assert "Acme sold a fine 100 crates [S1]. [unsupported] I was there. Bolt" in body(rig) and "| 120 [" in body(rig)
    assert end.status == "incomplete" and "Yours, and left as it is: “I was there.”" in end.answer
    is_current, said = status(rig)
    assert not is_current and "“Acme sold a fine 100 crates.” is for you to mend or dismiss" in said
    assert refresh(rig) == [], "it is not paid for again"
    rig.send(cmd.Dismiss(run="r2", claim="Acme sold a fine 100 crates [S1]."))
    assert status(rig)[0]


def test_an_edit_made_while_the_model_works_is_not_overwritten(rig, shops, memo):
    change(shops / "acme.md", "100", "120")
    gate = Gate()
    rig.server.fields["revision"] = lambda asked: gate.hold(json.dumps(reviser(*ACME)(asked)))
    rig.send(refreshing.next_command(rig, Refresh(rig.setup())))
    gate.wait()
    change(rig.root / "memo.md", "Acme sold 100 crates [S1].", "Acme did well.")
    gate.open()
    assert "It has been edited meanwhile" in rig.finish().answer
    assert "Acme did well. Bolt" in body(rig) and "| Acme | 120 [" in body(rig)


def test_a_wrong_revision_is_mended_once_and_then_flagged(rig, shops, memo):
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(("Acme sold", "instead", "Acme sold 125 crates [{120}]."), ACME[1])
    (end,) = refresh(rig)
    assert "failed the check: the source does not have 125" in rig.server.named("revision")[1].last
    assert end.status == "incomplete" and "125 crates [S3]. [unsupported]" in body(rig) and refresh(rig) == []
    rig.server.fields["revision"] = reviser(ACME[0])
    assert rig.resume().status == "done" and "[unsupported]" not in body(rig) and status(rig) == CURRENT


def test_a_stale_sentence_that_the_reviser_misses_is_caught_by_the_judge(rig, shops, memo):
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = lambda asked: reviser(*ACME if "failed the" in asked.last else ())(asked)
    assert refresh(rig)[0].status == "done" and "Acme sold 120" in body(rig) and "100" not in body(rig)


@pytest.mark.parametrize("reply", ["No.", {}, {"changes": [{"sentence": 99, "text": "?"}]}])
def test_a_reply_that_cannot_be_read_leaves_the_file_out_of_date(rig, shops, memo, reply):
    (shops / "cork.md").write_text(report("Cork", 7))
    rig.server.fields["revision"] = reply
    (end,) = refresh(rig)
    assert end.status == "incomplete" and "memo.md is still out of date" in end.answer and not status(rig)[0]


def test_a_limit_before_the_judge_halts_the_run_and_the_file_is_not_called_current(rig, shops, memo):
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(*ACME, ("Bolt is", "instead", ""))
    assert refresh(rig, max_calls=1)[0].status == "limit" and "its last refresh was cut short" in status(rig)[1]
    (end,) = refresh(rig, max_calls=2)
    assert (end.run, end.status) == ("r2", "done") and status(rig) == CURRENT


def test_a_sentence_whose_source_is_gone_is_not_settled_by_a_judge_that_failed(rig, shops):
    write_memo(rig, shops, memo="Bolt is a shop whose sales fell [S2].\n")
    (shops / "bolt.md").unlink()
    rig.server.fields |= {"revision": reviser(), "claims": refusal(400, "No.")}
    assert "could not be checked" in refresh(rig)[0].answer and "Out of date: memo.md" in status(rig)[1]


def test_changes_that_the_judge_could_not_be_asked_about_are_checked_by_the_next_refresh(rig, shops, memo):
    change(shops / "acme.md", "100", "120")
    rig.server.fields |= {"revision": reviser(*ACME), "claims": refusal(400, "No.")}
    assert "could not be checked" in refresh(rig)[0].answer and not status(rig)[0]
    rig.server.fields |= {"revision": reviser(), "claims": judge}
    assert refresh(rig)[0].status == "done" and status(rig) == CURRENT
    claims = rig.events(ev.Citations, file_name="memo.md")[-1].claims
    assert [each.verdict for each in claims if "120" in each.text] == ["supported"] * 2


@pytest.mark.parametrize("verdict", [{"verdict": "no_claim"}, {"verdict": "supported", "quotes": ["not there"]}])
def test_a_sentence_that_the_judge_neither_passes_nor_flags_is_not_paid_for_again(rig, shops, memo, verdict):
    change(shops / "acme.md", "its owners", "its bank")
    rig.server.fields["revision"] = reviser()
    rig.server.fields["claims"] = {"verdicts": [{"claim": number} | verdict for number in (1, 2, 3)]}
    assert refresh(rig)[0].status == "done" and "earlier version" not in rig.read("memo.md")
    assert status(rig) == CURRENT and refresh(rig) == []


def test_a_new_source_that_could_not_be_read_is_weighed_once_it_can(rig, shops, memo):
    (shops / "cork.md").write_bytes(b"\0\1")
    assert "Could not be read: cork.md." in refresh(rig)[0].answer and not calls(rig, "r2") and status(rig)[0]
    (shops / "cork.md").write_text(report("Cork", 7))
    assert "has not been weighed against cork.md" in status(rig)[1]


def comparing(asked):
    verdicts = judge(asked)["verdicts"]
    for number, claim, _, _ in claims_in(asked):
        if "only" in claim:
            upset = {"verdict": "unsupported", "reason": "Cork's fell too"} if "Cork sold" in asked.last else {}
            verdicts[number - 1] |= {"compares": ["sales fell"]} | upset
    return {"verdicts": verdicts}


def test_a_comparison_is_judged_again_with_the_new_source_though_the_reviser_leaves_it(rig, shops):
    rig.server.fields |= {"claims": comparing, "revision": reviser()}
    (shops / "dune.md").write_text("Weather.")
    write_memo(rig, shops)
    change(shops / "dune.md", "Weather.", report("Cork", 7, "fell"))
    assert "has not been weighed against dune.md" in status(rig)[1]
    (end,) = refresh(rig)
    assert end.status == "incomplete" and "whose sales fell [S1, S2]. [unsupported]" in body(rig)


def test_the_model_can_have_passages_looked_up(rig, shops, memo):
    padding = "\n\n".join(f"{refreshing.ABOUT} Shops sold crates, whose sales fell." for _ in range(80))
    (shops / "cork.md").write_text(f"{padding}\n\n{'Turnover at Cork came to 7 boxes. ' * 5}")
    adds = reviser(("| Bolt", "after", "| Cork | 7 [{Turnover}] |"))
    rig.server.fields["revision"] = lambda asked: (
        adds(asked) if "Turnover" in asked.last else {"searches": ["turnover"]}
    )
    assert refresh(rig)[0].status == "done" and len(rig.server.named("revision")) == 2 and "| Cork | 7 [" in body(rig)


def test_a_source_that_comes_under_a_new_name_is_shown_where_it_is_like_the_one_that_is_gone(rig, shops, memo):
    (shops / "acme.md").unlink()
    (shops / "acme-2.md").write_text("\n\n".join([*[refreshing.ABOUT] * 80, report("Acme", 120)]))
    rig.server.fields["revision"] = reviser(*ACME, ("Bolt is", "instead", "Only Bolt's sales fell [S2, {120}]."))
    (end,) = refresh(rig)
    assert end.status == "done" and "Acme sold 120" in body(rig) and "acme.md" not in rig.read("memo.md")


def test_a_long_document_and_many_new_sources_are_taken_in_parts(rig, shops):
    write_memo(rig, shops, memo=MEMO + "".join(f"\nRead part {'x' * at} with great care.\n" for at in range(1, 90)))
    for number in range(12):
        (shops / f"new{number}.md").write_text(report(f"Shop{number}", number))
    rig.server.fields["revision"] = reviser()
    assert refresh(rig, context_window=3000)[0].status == "done" and status(rig) == CURRENT
    shown = [each.last for each in rig.server.named("revision")]
    assert all(
        any(f"Shop{at} sold" in text and part in text for text in shown)
        for at in range(12)
        for part in ("# Sales", "x" * 89)
    )


def test_a_chart_with_a_value_that_no_source_has_says_so(rig, shops):
    write_memo(rig, shops, CHART)
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(*ACME)
    (end,) = refresh(rig)
    assert end.status == "incomplete" and rig.events(ev.Chart)[-1].notes == ("No source was found for Acme = 100.",)


def test_a_chart_that_belongs_to_no_file(rig, shops):
    reads = [call("read_document", file_name=each) for each in ("acme.md", "bolt.md")]
    rig.run("Go", in_turn(*reads, CHART, "Drawn."), team="assistant", sources=[str(shops)])
    change(shops / "acme.md", "100", "120")
    assert "The chart “Crates”\n  has values from acme.md" in status(rig)[1]
    rig.server.fields["revision"] = reviser(charts=[("Crates", {"Acme": 120, "Bolt": 40})])
    assert refresh(rig)[0].status == "done" and rig.events(ev.Chart)[-1].data[0].value == 120 and status(rig)[0]
    change(shops / "bolt.md", "40", "45")
    assert not status(rig)[0]


def test_a_file_of_data_is_revised_by_its_lines(rig, shops):
    write_memo(rig, shops, memo="shop,crates\nAcme sold,100\nBolt sold,40\n", name="sales.csv")
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(("Acme", "instead", "Acme sold,120"))
    assert refresh(rig)[0].status == "done" and status(rig) == CURRENT
    assert rig.read("sales.csv") == "shop,crates\nAcme sold,120\nBolt sold,40\n"


def test_sentences_whose_citations_were_taken_out_are_still_followed_and_get_none(rig, shops, memo):
    rig.put("memo.md", strip_citations(MEMO))
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(*ACME)
    assert refresh(rig)[0].status == "done" and status(rig) == CURRENT
    assert rig.read("memo.md") == strip_citations(MEMO).replace("100", "120")
    change(shops / "bolt.md", "40", "45")
    assert "“Bolt sold 40 crates.” rests on bolt.md" in status(rig)[1]


def test_a_word_file_gets_tracked_changes_with_their_evidence(rig, shops):
    original = word_file(paragraph("Sales were as follows."), table(["Shop", "Crates"], ["None", "Nil"]))
    rig.root.mkdir()
    (path := rig.root / "memo.docx").write_bytes(original)
    rig.server.owes(("memo.docx", "edit"), needs="search")
    sentences = "follows. Acme sold 100 crates [S1]. Bolt sold 40 crates [S2]."
    edits = [
        call("edit_document", file_name="memo.docx", old=old, new=new)
        for old, new in (("follows.", sentences), ("None | Nil", "Bolt | 40 [S2]"))
    ]
    reads = [call("read_document", file_name=each, start=1, end=1) for each in ("acme.md", "bolt.md")]
    script = in_turn(*reads, *edits, "Saved it.")
    assert rig.run("Go", script, team="assistant", sources=[str(shops)], yes=True).status == "done"
    assert status(rig) == CURRENT
    a_week_later(rig, shops)
    assert "“Acme sold 100 crates.” rests on acme.md" in status(rig)[1]
    (end,) = refresh(rig)
    saved, agents = path.read_bytes(), ["assistant"]
    assert end.status == "done" and status(rig) == CURRENT and tracked.rejects_to(saved, original, agents)
    accepted = tracked.paragraphs(saved, agents)
    assert accepted[0] == "Sales were as follows. Acme sold 120 crates. Bolt sold 40 crates."
    assert accepted[3:7] == ["Bolt", "40", "Cork", "7"]
    evidence = " ".join(text for _, text, _ in tracked.comments(saved).values())
    assert "Acme sold 120" in evidence and "Cork sold 7" in evidence and "sold 100" not in evidence
    change(shops / "acme.md", "120", "130")
    rig.server.fields["revision"] = reviser(("Acme sold", "instead", "Acme sold 130 crates [{130}]."))
    assert refresh(rig)[0].status == "done" and status(rig) == CURRENT
    assert "Acme sold 130 crates. Bolt" in tracked.paragraphs(path.read_bytes(), agents)[0]
    assert tracked.rejects_to(path.read_bytes(), original, agents)


def test_what_agents_wrote_is_no_new_source_though_the_workspace_lies_among_the_sources(rig, shops):
    with closing(Rig(shops / "work", rig.server)) as inner:
        write_memo(inner, shops)
        inner.run("Go", in_turn(write("poem.md", "Rain."), "Saved it."), team="assistant")
        assert status(inner) == CURRENT


def test_one_file_is_refreshed_and_the_other_stays_stale(rig, shops, memo):
    write_memo(rig, shops, memo="Acme sold 100 crates [S1].\n", name="other.md")
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(*ACME)
    before = rig.read("other.md")
    refresh(rig, "memo.md")
    assert rig.read("other.md") == before and "Out of date: other.md. " in status(rig)[1]
    assert refresh(rig)[0].status == "done" and status(rig) == CURRENT


def test_claims_that_another_run_has_marked_are_mended(rig, shops, memo):
    change(shops / "acme.md", "100", "120")
    rig.run("Hello", lambda _: "Hello.", follows="r1")
    assert "[unsupported]" in body(rig) and not status(rig)[0]
    rig.server.fields["revision"] = reviser(*ACME)
    assert (
        refresh(rig)[0].status == "done" and "[unsupported]" not in body(rig) and "earlier" not in rig.read("memo.md")
    )


def test_a_private_file_is_refreshed_in_private_and_apart_and_limits_hold_over_all(rig, shops):
    write_memo(rig, shops, private=True)
    write_memo(rig, shops, memo="Acme sold 100 crates [S1].\n", name="other.md")
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(*ACME)
    assert [each.status for each in refresh(rig, max_calls=2)] == ["done", "limit"]
    started = rig.events(ev.RunStarted)[2:]
    assert [(each.refresh.files, each.options["private"]) for each in started] == [
        (("memo.md",), True),
        (("other.md",), False),
    ]
    assert [(each.run, each.status) for each in refresh(rig, max_calls=9)] == [("r4", "done")] and status(
        rig
    ) == CURRENT


def test_a_rewound_refresh_is_to_be_done_again(rig, shops, memo):
    (shops / "cork.md").write_text(report("Cork", 7, "fell"))
    rig.server.fields["revision"] = reviser(*CORK)
    refresh(rig)
    rig.server.fields["revision"] = "No."
    rig.send(cmd.Rewind(run="r2", seq=rig.events(ev.RunStarted)[-1].seq, setup=rig.setup()))
    assert rig.finish().status == "incomplete" and body(rig) == MEMO and "new      cork.md" in status(rig)[1]


def test_a_small_model_rewrites_only_the_sentences_that_fail_the_check(rig, shops, memo):
    def revise(asked):
        sentence = asked.last.partition("Old sentence: ")[2].partition("\n")[0]
        return {"sentence": sentence.replace("100", "120")}

    change(shops / "acme.md", "100", "120")
    (shops / "cork.md").write_text(report("Cork", 7, "fell"))
    rig.server.fields["revision"] = revise
    (end,) = refresh(rig, model_size="small")
    assert "Acme sold 120 crates [S3]. Bolt sold 40 crates [S2]. Bolt is the only shop" in body(rig)
    assert "| Acme | 120 [S3] |" in body(rig) and "A small model adds nothing" in end.answer
    assert "Unchecked: “Bolt is the only shop" in end.answer and len(rig.server.named("revision")) == 2


@pytest.mark.parametrize("seed", range(2))
def test_a_refresh_that_is_killed_ends_as_one_that_is_not(rig, tmp_path, seed):
    with closing(Rig(tmp_path / "calm", rig.server)) as calm:
        for each, shops in ((calm, refreshing.shops(tmp_path / "a")), (rig, refreshing.shops(tmp_path / "b"))):
            write_memo(each, shops, CHART)
            a_week_later(each, shops)
        (end,) = refresh(calm)
    rig.close()
    kills = killed_until_refreshed(rig, seed, lambda: refreshing.next_command(rig, Refresh(rig.setup())))
    assert kills and rig.read("memo.md") == calm.read("memo.md") and status(rig) == CURRENT
    assert rig.events(ev.RunFinished)[-1].answer == end.answer and len(rig.events(ev.Revised, is_last=False)) == 1
    assert rig.events(ev.Chart)[-1].data == calm.events(ev.Chart)[-1].data


async def test_from_python(rig, shops, memo):
    rig.close()
    room = Room(rig.root)
    assert (await room.status()).is_current and await room.refresh() == []
    a_week_later(rig, shops)
    assert (await room.status()).stale == ["memo.md"]
    assert [(each.status, each.files) for each in await room.refresh("memo.md")] == [("done", ["memo.md"])]


def test_a_change_with_no_text_cuts_nothing(rig, shops, memo):
    (shops / "weather.md").write_text("It rained.")
    rig.server.fields["revision"] = {"changes": [{"sentence": 2, "why": "holds"}, {"sentence": 3, "text": None}]}
    refresh(rig)
    assert body(rig) == MEMO


def test_a_memo_that_was_saved_on_windows_keeps_its_line_ends(rig, shops, memo):
    path = rig.root / "memo.md"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    a_week_later(rig, shops)
    rig.server.fields["revision"] = reviser(*ACME, *CORK, ("Bolt sold", "paragraph_after", "Read on."))
    assert refresh(rig)[0].status == "done" and status(rig) == CURRENT
    assert b"S4].\r\n\r\nRead on.\r\n\r\n| Shop" in path.read_bytes() and b"[S2] |\r\n| Cork" in path.read_bytes()
    assert b"\n" not in path.read_bytes().replace(b"\r\n", b"")


def test_of_two_refreshes_that_start_at_once_the_second_is_refused(rig, shops, memo):
    change(shops / "acme.md", "100", "120")
    gate = Gate()
    rig.server.fields["revision"] = lambda asked: gate.hold(json.dumps(reviser(*ACME)(asked)))
    first, second = (refreshing.next_command(rig, Refresh(rig.setup())) for _ in range(2))
    rig.send(first)
    gate.wait()
    with pytest.raises(Problem, match="Run r2 is refreshing this workspace"):
        rig.send(second)
    gate.open()
    assert rig.finish().status == "done"


def test_a_source_that_changes_again_during_a_refresh_is_stale_after_it(rig, shops, memo):
    def revise(asked):
        (shops / "acme.md").write_text(report("Acme", 130))
        return reviser(*ACME)(asked) if "failed the" not in asked.last else {"changes": []}

    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = revise
    rig.send(refreshing.next_command(rig, Refresh(rig.setup())))
    rig.finish()
    assert "“Acme sold 120 crates.” rests on acme.md" in status(rig)[1]


@pytest.mark.parametrize("in_workspace", [False, True])
def test_a_file_that_has_since_been_worked_on_in_private_makes_the_refresh_private(rig, shops, in_workspace):
    folder = shutil.copytree(shops, rig.root, dirs_exist_ok=True) if in_workspace else shops
    write_memo(rig, None if in_workspace else shops)
    (folder / "salaries.md").write_text("Ann earns much.")
    rig.run("Who earns most?", lambda _: "Ann.", team="assistant", sources=[str(folder)], private=True)
    rig.server.fields["revision"] = reviser()
    refresh(rig)
    assert [each.options["private"] for each in rig.events(ev.RunStarted)] == [False, True, True]


def test_no_hosted_model_follows_into_a_run_that_is_made_private():
    hosted = {"worker_model": "openai:gpt-5", "fallback_model": "openai:gpt-5", "embeddings": "openai:any"}
    assert run_options._made_private(cmd.Setup(flags={"private": True}), hosted | {"depth": 2}) == {"depth": 2}


def test_a_search_keeps_to_the_sources_of_the_file(rig, shops, memo):
    rig.put("diary.md", "Turnover is my secret worry.")
    (shops / "weather.md").write_text("It rained.")
    rig.server.fields["revision"] = lambda asked: {
        "changes": [],
        "searches": [] if "no more" in asked.last else ["turnover"],
    }
    refresh(rig)
    assert len(asked := rig.server.named("revision")) == 2 and "secret" not in asked[1].last


def test_a_halted_refresh_does_not_go_on_with_a_file_that_has_become_private(rig, shops, memo):
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(*ACME)
    assert refresh(rig, max_calls=1)[0].status == "limit"
    (shops / "salaries.md").write_text("Ann earns much.")
    rig.run("Who earns most?", lambda _: "Ann.", team="assistant", sources=[str(shops)], private=True)
    assert [each.run for each in refresh(rig, max_calls=9)] == ["r4"] and status(rig) == CURRENT
    assert rig.events(ev.RunStarted)[-1].options["private"]


def test_a_change_that_the_person_takes_back_is_flagged_and_not_made_again(rig, shops, memo):
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(*ACME)
    refresh(rig)
    change(rig.root / "memo.md", "Acme sold 120 crates [S3].", "Acme sold 100 crates [S1].")
    assert "“Acme sold 100 crates.” rests on acme.md" in status(rig)[1]
    refresh(rig)
    assert "Acme sold 100 crates [S1]. [unsupported]" in body(rig) and refresh(rig) == [] and not status(rig)[0]


def test_an_earlier_copy_that_is_saved_over_the_memo_is_stale_again(rig, shops):
    rig.server.fields["claims"] = comparing
    write_memo(rig, shops)
    earlier = rig.read("memo.md")
    (shops / "cork.md").write_text(report("Cork", 7, "fell"))
    rig.server.fields["revision"] = reviser(*CORK)
    refresh(rig)
    rig.put("memo.md", earlier)
    assert "“Bolt is the only shop whose sales fell.” has been put back" in status(rig)[1]
    refresh(rig)
    assert "whose sales fell [S1, S2]. [unsupported]" in body(rig) and refresh(rig) == []


def test_a_line_break_in_a_new_row_does_not_break_the_table(rig, shops, memo):
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser(ACME[0], ("| Acme", "instead", "| Acme |\n\n120 [{120}] |"))
    refresh(rig)
    assert "| Acme | 120 [S3] |\n| Bolt" in body(rig)


def test_a_change_that_could_not_be_made_leaves_the_file_out_of_date(rig, shops, memo):
    (shops / "cork.md").write_text(report("Cork", 7, "fell"))
    gate = Gate()
    rig.server.fields["revision"] = lambda asked: gate.hold(json.dumps(reviser(CORK[1])(asked)))
    rig.send(refreshing.next_command(rig, Refresh(rig.setup())))
    gate.wait()
    change(rig.root / "memo.md", "| Bolt | 40", "| Bolt Ltd | 40")
    gate.open()
    assert rig.finish().status == "incomplete" and "has not been weighed against cork.md" in status(rig)[1]
