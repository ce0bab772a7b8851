"""What a small model is shown when it looks something up or computes, and what a large one is."""

import pytest

from teamroom.workspace.journal import events as ev
from tests.support.scripted import call, in_turn
from tests.support.small import small

PASSAGE = (
    "The harbour was dredged in 1850. Gulls nest on its wall. The town then hired an engineer from Bergen. "
    "She built the lighthouse in 1871. Herring were scarce that year. The ferry came in 1902."
)


@pytest.fixture
def ask(rig, tmp_path):
    def run(goal, script, **files):
        rig.server.without_tools()
        rig.server.owes(needs="search", language="German" if "Wann" in goal else "English")
        (tmp_path / "notes").mkdir(exist_ok=True)
        for name, text in (files or {"skarn": PASSAGE}).items():
            (tmp_path / "notes" / f"{name}.md").write_text(text)
        return rig.run(goal, script, sources=[str(tmp_path / "notes")], private=True, strict=True)

    return run


def test_it_searches_first_and_code_cites_what_the_passage_bears_out(rig, ask):
    end = ask("When did the ferry come?", small(query="ferry", answer="The ferry came in 1902."))
    assert (end.status, len(rig.server.asked)) == ("done", 2) and end.answer.startswith("The ferry came in 1902 [S1].")
    assert PASSAGE in rig.server.asked[0].text


def test_it_is_told_the_persons_language(rig, ask):
    said = "Der Leuchtturm von Skarn wurde 1871 gebaut"
    end = ask("Wann wurde der Leuchtturm gebaut?", small(query="Leuchtturm", answer=f"{said}."), skarn=f"{said}.")
    assert end.answer.startswith(f"{said} [S1].") and rig.server.asked[1].last.endswith("write in German.")


def test_a_question_about_two_things_cites_both(ask):
    answer = "The lighthouse at Skarn was built in 1871. The pier at Vardo was built in 1902."
    files = {"skarn": "The old lighthouse at Skarn was built in 1871.", "vardo": "The pier at Vardo was built in 1902."}
    end = ask("When were Skarn and Vardo built?", small(query="Skarn Vardo built", answer=answer), **files)
    assert "skarn.md" in end.answer and "vardo.md" in end.answer and end.answer.count("].") == 2


@pytest.mark.parametrize(
    "answer",
    [
        "It was built in 1999.",
        "Isambard Brunel built the lighthouse in 1871.",
        "Vik kept it for 40 years.",
        "The harbour was dredged in 1902 [S1], and 1850 saw 9 ferries.",
    ],
)
def test_an_answer_that_the_passage_lacks_is_kept_and_marked(rig, ask, answer):
    rig.server.fields["claims"] = {"stated": False}
    end = ask("Who built the lighthouse?", small(answer=answer))
    assert end.status == "incomplete" and end.answer.startswith(answer.rstrip(".")) and " [un" in end.answer


def test_an_answer_that_only_the_judge_doubts_is_said_to_be_unchecked(rig, ask):
    rig.server.fields["claims"] = {"stated": False}
    end = ask("Who built the lighthouse?", small(answer="An engineer from Bergen hired Li in 1871."))
    assert end.answer.endswith("Of 1 claim: 0 supported, 0 flagged, 1 unchecked.")


def test_its_word_that_the_passages_do_not_tell_is_the_answer(rig, ask):
    rig.server.fields["claims"] = {"stated": False, "kind": "unknown"}
    assert ask("Who built it in 2022?", small(answer="The text does not say.")).answer == (
        "The text does not say.\nSearched for “Who built it in 2022?”. "
        "The answer cites no source; the nearest is skarn.md:1."
    )


def test_with_nothing_to_search_the_person_is_told_that_it_answers_from_memory(rig):
    rig.server.without_tools()
    rig.server.owes(needs="search")
    assert rig.run("Who built it?", small(answer="Somebody.")).answer == "Somebody."
    assert "--sources" in rig.events(ev.Notice)[0].text


def test_a_question_that_the_workspace_happens_not_to_answer_may_be_answered_from_memory(rig):
    rig.server.without_tools()
    rig.server.owes(needs="search")
    rig.put("skarn.md", PASSAGE)
    rig.run("Who built the lighthouse?", small(), private=True)
    assert "give what you know" in rig.server.asked[-1].last


def test_when_a_search_of_a_few_files_finds_nothing_a_document_is_written_from_them_whole(rig, tmp_path):
    rig.server.without_tools()
    rig.server.owes(None, needs="search")
    (tmp_path / "skarn.md").write_text(PASSAGE)
    script = small("She built the lighthouse in 1871.", query="zebras")
    rig.run("Write memo.md, on this place", script, sources=[str(tmp_path / "skarn.md")], private=True)
    assert "Bergen" in rig.server.asked[-1].text and "1871 [S1]" in rig.read("memo.md")


def test_a_tables_figures_come_from_a_query(rig):
    rig.server.without_tools()
    rig.server.owes(needs="calculation", reads=["boats.csv"])
    rig.put("boats.csv", "port,boats\nSkarn,7\nVardo,19\nOslo,12\n")
    script = small(
        code=lambda asked: f"SELECT sum({'boats' if 'failed' in asked.text else 'ships'}) FROM data", answer="38."
    )
    assert rig.run("How many boats are in boats.csv?", script).answer.startswith("38")
    assert '"boats" BIGINT' in rig.server.asked[0].text and "38</data>" in rig.server.asked[-1].text
    assert "Vardo" not in rig.server.asked[-1].text


def test_when_no_query_works_the_answer_is_from_the_table(rig):
    rig.server.without_tools()
    rig.server.owes(needs="calculation", reads=["boats.csv"])
    rig.put("boats.csv", "port,boats\nSkarn,7\nVardo,19\n")
    script = small(code=lambda asked: f"SELECT * FROM data WHERE boats > {len(asked.text)}", answer="Vardo.")
    assert rig.run("Which has most in boats.csv?", script).answer.startswith("Vardo [S2].")
    assert len(rig.server.asked) == 3 and "Vardo,19" in rig.server.asked[-1].text


def test_an_agent_with_no_query_tool_computes_with_code(rig):
    rig.server.without_tools()
    rig.server.owes(needs="calculation", reads=["boats.csv"])
    rig.put("boats.csv", "port,boats\nSkarn,7\nVardo,19\nOslo,12\n")
    team = rig.team('start = "a"\n[agents.a]\nrole = "Count."\ntools = ["read_document", "run_python"]')
    code = "import csv\nprint('Total', sum(int(row['boats']) for row in csv.DictReader(open('boats.csv'))))"
    script = small(code=lambda asked: code if "NameError" in asked.text else "oops", answer="38.")
    end = rig.run("How many boats are in boats.csv?", script, allow_tool=["run_python"], team=team)
    assert end.answer == "38." and "Total 38" in rig.server.asked[-1].text
    assert "Vardo" not in rig.server.asked[-1].text


@pytest.mark.parametrize("terms", [{"needs": "calculation"}, {"chart": True}])
def test_a_table_that_is_only_to_be_worked_on_is_not_saved_again(rig, terms):
    rig.server.without_tools()
    rig.server.owes(None, reads=["boats.csv"], **terms)
    rig.put("boats.csv", "port,boats\nSkarn,7\nVardo,19\n")
    end = rig.run("The boats", small(), allow_tool=["run_python"])
    assert (end.status, end.files) == ("done", [])


def test_a_figure_in_a_sum_is_no_length(rig):
    rig.server.without_tools()
    rig.server.owes(needs="calculation", lengths=[{"amount": 12, "unit": "characters", "bound": "at_most"}])
    assert rig.run("Split 12 among 4", small(answer="That is 3 for each of you.")).status == "done"


def test_a_tables_chart_can_name_only_its_columns(rig):
    rig.server.without_tools()
    rig.server.owes(chart=True, needs="calculation")
    rig.put("boats.csv", "port,boats\nSkarn,7\nVardo,19\n")
    assert rig.run("Chart boats.csv", small()).status == "done"
    assert rig.events(ev.Chart)[0].data == [ev.Bar("Skarn", 7), ev.Bar("Vardo", 19)]


def test_one_table_among_the_sources_is_queried_and_not_read_as_a_pile(rig, tmp_path):
    rig.server.without_tools()
    rig.server.owes(None, needs="each_source")
    (tmp_path / "boats.csv").write_text("port,boats\nSkarn,7\nVardo,19\n")
    script = small(code="SELECT max(boats) FROM data", answer="19.")
    end = rig.run("What is the most?", script, sources=[str(tmp_path / "boats.csv")])
    assert end.answer.startswith("19") and not end.files and "19</data>" in rig.server.asked[-1].last


def test_a_large_model_gets_whole_passages_and_parallel_calls(rig, tmp_path):
    passages = [f"Keeper {number} tended the lighthouse. " + PASSAGE * 7 for number in range(5)]
    (tmp_path / "log.md").write_text("\n\n".join(passages))
    both = [call("search_sources", query=query) for query in ("lighthouse keeper", "herring ferry")]
    options = {"team": "assistant", "sources": [str(tmp_path / "log.md")], "context_window": 200_000}
    rig.run("Who kept it?", in_turn(both, "Several keepers."), **options)
    assert len(results := rig.server.asked[1].results) == 2 and "tools" in rig.server.asked[1].body
    assert all("".join(results).count(passage.strip()) == 1 for passage in passages)
    assert [event.type for event in rig.events() if event.type.startswith("tool_")][:2] == ["tool_called"] * 2
