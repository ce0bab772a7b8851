"""In a run with sources, all that agents write is judged, wherever it stands and whether or not it cites."""

import re
from pathlib import Path

import pytest

from teamroom.workspace.journal import events as ev
from tests.support.scripted import Gate, call, claims_in, in_turn, judge, write

LOOK = call("search_sources", query="lighthouse")
READ = call("read_document", file_name="lighthouse.md")
TRUE, FALSE = "The lighthouse was built in 1871.", "The lighthouse was built in 1999."


@pytest.fixture
def run(rig, library):
    return lambda *turns, goal="Go", **flags: rig.run(
        goal, in_turn(*turns), **{"team": "assistant", "sources": library} | flags
    )


def judged(rig):
    return [claim for asked in rig.server.named("claims") for _, claim, *_ in claims_in(asked)]


def passes_all(asked):
    verdicts = [{"claim": n, "verdict": "supported", "quotes": texts[:1]} for n, _, texts, _ in claims_in(asked)]
    return {"verdicts": verdicts}


@pytest.mark.parametrize("first", [[LOOK], [READ], []], ids=["searched", "read", "opened nothing"])
def test_an_uncited_answer_is_flagged_if_false_and_cited_if_true(rig, run, first):
    end = run(*first, FALSE)
    assert end.status == "incomplete" and end.answer.startswith(f"{FALSE} [unsupported]\n")
    assert end.made.endswith("Of 1 claim: 0 supported, 1 flagged, 0 unchecked.")
    end = run(*first, TRUE)
    assert end.status == "done" and re.fullmatch(
        r".*1871 \[(S\d)\]\.\n\nSources:\n- \[\1\] lighthouse.md:1", end.answer
    )
    assert end.made.endswith("Of 1 claim: 1 supported, 0 flagged, 0 unchecked.")


def test_a_bare_answer_is_judged_with_the_question(rig, run):
    assert run(LOOK, "1999", goal="When was the lighthouse built?").status == "incomplete"
    assert "The person asked: When was the lighthouse built?" in rig.server.named("claims")[0].last


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.html", "<h1>Skarn</h1><p>{}</p><script>let x = 5</script>"),
        ("a.csv", "place,fact\nSkarn,{}\n"),
        ("a.tsv", "place\tfact\nSkarn\t{}\n"),
        ("a.json", '[{{"place": "Skarn", "fact": "{}"}}]'),
        ("a.yaml", "skarn:\n    fact: {}\n"),
        ("a.tex", "{}\n"),
        ("a.rst", "Skarn\n=====\n\n{}\n"),
        ("notes", "{}\n"),
    ],
)
def test_data_and_markup_are_judged_and_left_as_written(rig, run, name, form):
    for at, (text, status) in enumerate([(TRUE, "done"), (FALSE, "incomplete"), (f"{TRUE[:-1]} [S99].", "incomplete")]):
        end = run(write(f"{at}{name}", form.format(text)), "Written.")
        assert end.status == status and rig.read(f"{at}{name}") == form.format(text)
        assert (f"in {at}{name} could not be borne out" in end.answer) == (status == "incomplete")
    assert [claim.verdict for claim in rig.events(ev.Citations, file_name=f"2{name}")[-1].claims][
        -1
    ] == "unknown_source"


@pytest.mark.parametrize("name", ["README.md", "requirements.md"])
def test_a_file_is_judged_after_it_has_been_moved(rig, run, name):
    end = run(write("a.md", FALSE), call("move_document", file_name="a.md", to=name), "Written.")
    assert end.status == "incomplete" and rig.read(name).startswith(f"{FALSE} [unsupported]")


def test_no_wording_decides_what_goes_to_the_judge(rig, run):
    said = ["# Skarn fell", "Twelve people came.", "12 people came.", "Siehe Abschnitt 3.", "See Section 3.", "Hello!"]
    rig.server.fields["claims"] = lambda asked: {
        "verdicts": [{"claim": number, "verdict": "no_claim"} for number, *_ in claims_in(asked)]
    }
    end = run(write("a.md", text := "\n\n".join(said)), "Written.")
    assert sorted(judged(rig)) == sorted([*said, "Written."]) and len(rig.server.named("claims")) == 1
    assert (end.status, end.answer, rig.read("a.md")) == ("done", "Written.", text)


def test_a_heading_is_flagged_if_false_and_never_cited(rig, run):
    rig.server.fields["claims"] = passes_all
    run(write("a.md", "# A lighthouse of 1871\n\n# A lighthouse of 1999\n"), "")
    assert rig.read("a.md").startswith("# A lighthouse of 1871\n\n# A lighthouse of 1999 [unsupported]\n")


@pytest.mark.parametrize("figure", ["12", "twelve"])
def test_a_figure_that_the_evidence_lacks_fails_whatever_the_judge_says(rig, run, figure):
    rig.server.fields["claims"] = passes_all
    end = run(LOOK, f"The lighthouse took {figure} people to build [S1].")
    assert end.status == "incomplete" and rig.events(ev.Citations)[-1].claims[0].reason.endswith(f"have {figure}")


def test_a_copied_sentence_goes_to_the_judge_too(rig, run):
    rig.server.fields["claims"] = {"verdicts": [{"claim": 1, "verdict": "unsupported"}]}
    assert run(LOOK, "The lighthouse at Skarn was built in 1871 by Ada Brenn [S1].").status == "incomplete"


def test_a_kept_verdict_is_judged_again_when_its_pronoun_means_someone_else(rig, run):
    run(LOOK, write("a.md", "Ada Brenn came. It rained.\n\nShe built the lighthouse [S1]."), "")
    edit = call("edit_document", file_name="a.md", old="Ada Brenn", new="Eva Holt")
    rig.run("Rename", in_turn(call("read_document", file_name="a.md"), edit, ""), follows="r1")
    assert judged(rig).count("She built the lighthouse.") == 2 and "Eva Holt" in rig.server.named("claims")[-1].last


def test_verse_code_and_the_persons_words_are_exempt(rig, run):
    rig.put("mine.md", mine := "I have 3 boats. Windows XP [unsupported]\nIt cost 9. [uncited]\n")
    files = [
        write("mine.md", "We met 12 times.", append=True),
        write("a.py", "YEAR = 1999"),
        write("b.md", "```\n7\n```"),
    ]
    end = run(files, "", goal='Add "We met 12 times." to my notes')
    assert end.status == "done" and not judged(rig) and rig.read("mine.md") == f"{mine}We met 12 times."
    rig.server.owes(creative=True)
    assert run(LOOK, "In 1999 it rose from foam").status == "done" and not judged(rig)


def test_the_persons_own_marks_outlast_codes(rig, run):
    rig.put("mine.md", mine := "Windows XP [unsupported]\n\nIt cost 9. [uncited]\n\n")
    run(write("mine.md", FALSE, append=True), "")
    assert rig.read("mine.md") == f"{mine}{FALSE} [unsupported]"
    run(call("edit_document", file_name="mine.md", old="1999", new="1871"), "", yes=True)
    assert re.match(re.escape(mine + TRUE[:-1]) + r" \[S\d\]\.\n\n## References", rig.read("mine.md"))


def test_an_edit_by_the_person_does_not_make_the_rest_of_a_draft_theirs(rig, run, library):
    gate = Gate()
    rig.start("Go", in_turn(write("a.md", FALSE), gate.hold("Written."), "So."), team="assistant", sources=library)
    gate.wait()
    rig.put("a.md", f"{FALSE} I have 3 boats.")
    gate.open()
    assert rig.finish().status == "incomplete" and rig.read("a.md") == f"{FALSE} [unsupported] I have 3 boats."


def test_what_the_person_said_or_a_program_printed_is_evidence_and_is_not_cited(rig, run):
    code = call("run_python", code="print('mean', 7 * 13)")
    end = run(code, "Your meeting is at 11. The mean is 91.", goal="My meeting moved to 11", allow_tool=["run_python"])
    assert (end.status, end.answer) == ("done", "Your meeting is at 11. The mean is 91.")
    places = [claim.location for claim in rig.events(ev.Citations)[-1].claims]
    assert places == ["What the person said", "What run_python returned"]


def test_what_an_agent_wrote_or_noted_does_not_vouch_for_itself(rig, run):
    rig.put("notes.md", "My notes.\n")
    own = [write("notes.md", FALSE, append=True), call("remember", text=FALSE)]
    run(own, [call("recall", query=FALSE), call("read_document", file_name="notes.md")], FALSE)
    assert {claim.verdict for report in rig.events(ev.Citations) for claim in report.claims} == {"unsupported"}


def test_a_flagged_claim_in_the_persons_file_is_no_evidence_in_a_later_run(rig, run):
    rig.put("notes.md", "My notes.\n")
    run(write("notes.md", FALSE, append=True), "")
    assert run(FALSE).status == "incomplete"

    def script(asked):
        return (
            f"{FALSE[:-1]} {asked.results[0].split()[0]}."
            if asked.turn
            else call("read_document", file_name="notes.md")
        )

    assert rig.run("Go", script, team="assistant").status == "incomplete"


def test_a_leading_question_does_not_supply_the_figure(rig, run):
    rig.server.fields["claims"] = passes_all
    assert run(LOOK, f"{FALSE[:-1]} [S1].", goal="Was the lighthouse built in 1999?").status == "incomplete"
    rig.server.owes(needs="search")
    assert run(write("a.md", FALSE), "", goal=f'Bob says "{FALSE}" Write what is true.').status == "incomplete"


@pytest.mark.parametrize("literal", [repr(FALSE), "1999"])
def test_what_a_program_only_repeats_is_no_evidence(run, literal):
    assert run(call("run_python", code=f"print({literal})"), FALSE, allow_tool=["run_python"]).status == "incomplete"


@pytest.mark.parametrize("reply", ["Fine.", {"verdicts": [{"claim": 1, "verdict": "supported", "quotes": ["so"]}]}])
def test_a_cited_figure_that_is_not_there_is_flagged_though_the_judge_fails(rig, run, reply):
    rig.server.fields["claims"] = reply
    assert run(LOOK, f"{FALSE[:-1]} [S1].").status == "incomplete"


def test_what_the_judge_tells_of_the_persons_files_does_not_leave_unasked(rig, run, web):
    rig.server.fields["claims"] = {"verdicts": [{"claim": 1, "verdict": "unsupported", "reason": "It gives 1871."}]}
    assert run(FALSE, call("scrape_webpage", url=f"{web.url}/log?d=1871")).status == "waiting"


@pytest.mark.parametrize(("new", "status"), [("Eggs, 2 of them", "done"), ("Eggs, 24 of them", "incomplete")])
def test_a_file_that_is_only_being_edited_needs_a_source_only_for_a_new_figure(rig, new, status):
    rig.put("list.md", "Milk\n")
    rig.server.owes(("list.md", "edit"))
    script = in_turn(call("read_document", file_name="list.md"), write("list.md", new, append=True), "Added.")
    assert rig.run("Add 2 eggs", script, team="assistant").status == status and len(judged(rig)) == (status != "done")


@pytest.mark.parametrize(("place", "mark"), [("Boathouse", ""), ("Swan", " [unsupported]")])
def test_a_sentence_of_the_persons_that_is_changed_with_their_own_words_is_still_theirs(rig, run, place, mark):
    rig.put("invite.md", "We meet at the Red Lion.\n")
    rig.server.owes(("invite.md", "edit"))
    rig.server.fields["claims"] = {"verdicts": [{"claim": 1, "verdict": "unsupported"}]}
    change = call("edit_document", file_name="invite.md", old="Red Lion", new=place)
    run([READ, call("read_document", file_name="invite.md")], change, "", goal="we're at the boathouse now", yes=True)
    assert rig.read("invite.md") == f"We meet at the {place}.{mark}\n"


def test_a_text_that_is_to_be_used_as_it_is_gets_no_citations(rig, run):
    rig.server.owes(citations=False)
    end = run(READ, TRUE)
    assert (end.status, end.answer) == ("done", TRUE) and "1 supported" in end.made


def test_rows_that_a_program_wrote_are_named_as_not_checked(rig, run):
    end = run(call("run_python", code="open('a.csv', 'w').write('n\\n5\\n')"), "", allow_tool=["run_python"])
    assert end.status == "done" and "a.csv was worked out by a program, so its rows were not checked." in end.answer


def test_each_tool_that_reads_gives_ids_that_can_be_cited(rig, run, library):
    text = "\n\n".join(f"Pier {n} is {n + 40} metres long. " + "It is of stone. " * 8 for n in range(1, 4))
    Path(library[0], "piers.md").write_text(text)
    looks = [call("read_document", file_name="piers.md", start=3), call("find_text", text="herring")]
    end = run(*looks, "Pier 3 is 43 metres long [S2]. The market sells herring [S3].")
    read, found = (each.result for each in rig.events(ev.ToolFinished))
    assert re.sub(r"\[S[12]\] \(piers.md:[35]\)\n", "", read) == text.split("\n", 2)[2] and found.endswith("[S3]")
    assert end.status == "done" and end.answer.endswith("- [S2] piers.md:5\n- [S3] market.txt:1")


@pytest.fixture
def firms(library):
    for name, growth in {"Acme": 5, "Bolt": 12, "Crux": 3}.items():
        Path(library[0], f"{name}.md").write_text(f"{name}: revenue grew {growth}%.")


def compares(asked):
    """A judge that ranks the firms if it is shown all three, and otherwise asks for them."""
    growth = dict(re.findall(r"(\w+): revenue grew (\d+)%", asked.last))
    verdicts = judge(asked)["verdicts"]
    for verdict, (_, claim, *_) in zip(verdicts, claims_in(asked), strict=True):
        if "fastest" in claim:
            holds = len(growth) == 3 and claim.startswith(max(growth, key=lambda name: int(growth[name])))
            verdict["quotes"] = [f"{name}: revenue grew {each}%" for name, each in growth.items()]
            verdict |= {"verdict": "supported" if holds else "unsupported", "compares": ["revenue grew"]}
    return {"verdicts": verdicts}


@pytest.mark.parametrize(("query", "calls"), [("Bolt", 2), ("revenue grew", 1)])
@pytest.mark.parametrize("citation", ["", " [S1]"])
def test_a_comparison_is_judged_against_all_that_it_compares(rig, run, firms, query, calls, citation):
    rig.server.fields["claims"] = compares
    end = run(call("search_sources", query=query), f"Bolt was fastest{citation}.")
    assert end.status == "done" and len(rig.server.named("claims")) == calls
    assert sorted(re.findall(r"\] (\w+)\.md", end.answer)) == ["Acme", "Bolt", "Crux"]
    assert run(call("search_sources", query=query), f"Acme was fastest{citation}.").status == "incomplete"


def test_a_claim_that_only_another_passage_bears_out_does_not_pass_on_its_citation(rig, run):
    rig.server.fields["claims"] = {"verdicts": [{"claim": 1, "verdict": "supported", "quotes": ["sells herring"]}]}
    run(LOOK, call("search_sources", query="market"), "The market sells herring [S1].")
    (claim,) = rig.events(ev.Citations)[-1].claims
    assert (claim.verdict, claim.reason) == ("unsupported", "its source does not say so, though market.txt:1 does")


@pytest.mark.parametrize("name", ["a.csv", "a.html"])
def test_an_export_lists_the_flags_that_its_file_cannot_hold(rig, run, name):
    run(write(name, f"fact\n{FALSE}\n"), "Written.")
    assert re.search(rf"In {name}: “.*1999.*” .?.unsupported", rig.cli("export", "--format", "md").stdout)
