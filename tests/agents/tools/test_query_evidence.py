"""A query's result as evidence: its notes, the files that it rests on, and the names that find them."""

import io
import json

import docx
import pytest

from teamroom.agents.tools import sandbox
from teamroom.agents.tools.builtin.code import run_python
from teamroom.tui.export import charts, saving
from teamroom.tui.screen.text import charts as drawn
from teamroom.tui.screen.text import claims
from teamroom.workspace import documents
from teamroom.workspace.citations import checking, verifying
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.sources import evidence
from tests.support.scripted import call, in_turn, write

SALES = "region,year,sales\nNorth,2023,120\nNorth,2024,85\nSouth,2023,70\nWest,2023,about 640\nEast,2024,31\n"
TOTAL = call("query_table", file_name="sales.csv", sql="SELECT sum(sales) AS total FROM data")
JOIN = call(
    "query_table",
    file_name="sales.csv",
    sql="SELECT sum(sales) AS total FROM data JOIN heads USING (region) WHERE head = 'Ada'",
    tables=[{"name": "heads", "file_name": "heads.csv"}],
)


@pytest.fixture
def given(tmp_path):
    (folder := tmp_path / "given").mkdir()
    (folder / "sales.csv").write_text(SALES)
    (folder / "heads.csv").write_text("region,head\nNorth,Ada\nSouth,Bo\n")
    return folder


def exported(rig, form):
    data = saving.export(Folder(rig.root), None, form, transcript=False).data
    if form == "docx":
        return " ".join(each.text for each in docx.Document(io.BytesIO(data)).paragraphs)
    return " ".join((documents.text_of(data, "a.pdf") if form == "pdf" else data.decode()).split())


@pytest.mark.parametrize("citation", [" [S1]", ""])
def test_a_note_reaches_the_judge_the_answer_and_every_export(rig, given, citation):
    rig.server.owes("report.md")
    script = in_turn(TOTAL, write("report.md", f"The total is 306{citation}."), "Written.")
    end = rig.run("Report the sales", script, sources=[str(given)])
    (source,) = rig.events(ev.Source, is_computed=True)
    (note,) = source.notes
    assert "about 640" in note and f"Note on sales.csv: {note}" in end.answer and end.status == "done"
    assert any(note in each.last and "Claim 1" in each.last for each in rig.server.structured)
    assert any(note in each.text for each in rig.events(ev.Notice))
    assert note in claims.passage(None, source).plain
    assert not citation or note in rig.read("report.md")
    for form in saving.MODULES:
        assert "about 640" in exported(rig, form), form


def test_a_chart_keeps_the_notes_of_its_table(rig, given):
    by_region = call("query_table", file_name="sales.csv", sql="SELECT region, sum(sales) AS s FROM data GROUP BY 1")
    script = in_turn(
        by_region,
        call("chart_table", file_name="S1", label_column="region", value_column="s"),
        call("chart_table", file_name="sales.csv", label_column="region", value_column="sales"),
        call("generate_bar_chart", title="Copied", data=[{"label": "North", "value": 205}]),
        call("generate_bar_chart", title="Other", data=[{"label": "Boats", "value": 9}]),
        "Drawn.",
    )
    assert "about 640" in rig.run("Chart it", script, sources=[str(given)]).answer
    *noted, other = rig.events(ev.Chart)
    assert len(noted) == 3 and not other.notes
    for chart in noted:
        assert all(b"no number" in make(chart) for _, make in charts.FORMATS.values())
        assert "no number" in " ".join(line.plain for line in drawn.lines(chart, 200))


@pytest.mark.parametrize(
    ("sql", "claim", "verdict"),
    [
        ("SELECT sum(sales) FROM data", "The total is 640", "unsupported"),
        ("SELECT count(*) FROM data WHERE sales < 987654", "The total is 987654", "unsupported"),
        ("SELECT count(*) FROM data WHERE sales <> 987654", "The 4 rows come to 987654", "unsupported"),
        ('SELECT count(*) AS "total 987654" FROM data', "The total is 987654", "unsupported"),
        ("SELECT count(*), 987654 AS total FROM data", "The 5 rows come to 987654", "unsupported"),
        ("SELECT sum(sales) FROM data WHERE year = 2024", "Sales in 2024 were 116", "supported"),
        ("SELECT count(*) FROM data WHERE sales > 50", "There are 3 sales over 50", "supported"),
        ("PIVOT data ON year USING sum(sales)", "North sold 85 in 2024", "supported"),
    ],
)
def test_only_the_tables_figures_are_evidence(rig, given, sql, claim, verdict):
    (result,) = rig.use(call("query_table", file_name="sales.csv", sql=sql), sources=[str(given)])
    (source,) = rig.events(ev.Source, is_computed=True)
    question = checking.Question(f"{claim}.", (source,))
    assert sql in result and sql in question.shown
    assert verifying.verified(question, ev.Judged(key="", verdict="supported")).verdict == verdict


def test_two_queries_of_one_file_are_two_references(rig, given):
    count = call(
        "query_table", file_name="sales.csv", sql="SELECT count(*) AS n, page FROM data, (SELECT 'x' page) GROUP BY 2"
    )
    rig.run("Sum", in_turn(TOTAL, count, "The total is 306 [S1]. There are 5 rows [S2]."), sources=[str(given)])
    text = exported(rig, "docx")
    assert "Total. Computed from sales.csv" in text and "N, page. Computed from sales.csv" in text
    assert "SELECT" not in text


def test_a_join_names_its_files_and_is_withdrawn_when_any_changes(rig, given):
    end = rig.run("Ada?", in_turn(JOIN, "Ada's total is 205 [S1]."), sources=[str(given)])
    assert "- [S1] sales.csv; heads.csv as heads: SELECT" in end.answer
    assert str(given) not in json.dumps(json.loads(exported(rig, "json"))["sources"])
    (given / "heads.csv").write_text("region,head\nNorth,Bo\nSouth,Ada\n")
    rig.run("Again", in_turn(JOIN, "Ada's total is 70 [S2]."), follows=end.run, sources=[str(given)])
    assert [each.id for each in rig.events(ev.Source, withdrawn="changed")] == ["S1"]
    assert any("heads.csv has changed. Withdrawn: S1" in each.text for each in rig.events(ev.Notice))


def test_a_join_falls_with_any_file_that_is_rejected(rig, given):
    heads = call("read_source", source="heads.csv")
    rig.server.owes("report.md")
    script = in_turn(JOIN, heads, write("report.md", "Ada's total is 205 [S1]."), "Written.")
    end = rig.run("Ada?", script, sources=[str(given)])
    rig.server.script = in_turn(JOIN, *["I cannot say."] * 5)
    rig.send(cmd.Reject(source="S2", run=end.run, setup=rig.setup(sources=[str(given)])))
    rig.finish()
    assert "The person has rejected heads.csv" in rig.events(ev.ToolFinished)[-1].result
    assert rig.events(ev.Citations, file_name="report.md")[-1].claims[0].rejected


def test_rejecting_a_join_rejects_each_of_its_files(rig, given):
    end = rig.run("Ada?", in_turn(JOIN, "Ada's total is 205 [S1]."), sources=[str(given)])
    rig.server.script = in_turn("I cannot say.")
    rig.send(cmd.Reject(source="S1", run=end.run, setup=rig.setup(sources=[str(given)])))
    rig.finish()
    with Journal(Folder(rig.root)) as journal:
        assert set(evidence.rejected(journal)) == {str(given / "sales.csv"), str(given / "heads.csv")}


def test_a_file_that_has_no_references_is_exported_with_its_notes(rig, given):
    rig.server.owes("page.html")
    rig.run(
        "Report", in_turn(TOTAL, write("page.html", "<p>The total is 306 [S1].</p>"), "Written."), sources=[str(given)]
    )
    assert "about 640" in exported(rig, "md")


def test_a_table_that_agents_wrote_backs_no_claim(rig, given):
    script = in_turn(
        write("mine.csv", "region,sales\nNorth,987000\nSouth,654\n"),
        call("query_table", file_name="mine.csv", sql="SELECT sum(sales) FROM data"),
        call(
            "query_table",
            file_name="heads.csv",
            sql="FROM data NATURAL JOIN m",
            tables=[{"name": "m", "file_name": "mine.csv"}],
        ),
        call("chart_table", file_name="mine.csv", label_column="region", value_column="sales"),
        *["North's sales are 987000."] * 4,
    )
    end = rig.run("Sum", script, sources=[str(given)])
    assert "987654" in (result := rig.events(ev.ToolFinished)[1].result) and "no source" in result
    assert not rig.events(ev.Source, is_computed=True) and "987000. [unsupported]" in end.answer


def by_every_tool(name):
    return [
        call("query_table", file_name=name, sql="SELECT sum(sales) FROM data"),
        call("read_document", file_name=name),
        call("read_source", source=name),
        call("find_text", text="a,", file_name=name),
        call("chart_table", file_name=name, label_column="region", value_column="sales"),
    ]


@pytest.mark.parametrize("roots", [["."], ["2023", "2024"], ["2023/sales.csv", "2024/sales.csv"]])
def test_a_name_that_fits_two_sources_is_an_error_that_lists_them(rig, tmp_path, roots):
    for year, amount in (("2023", 111), ("2024", 222)):
        (tmp_path / "years" / year).mkdir(parents=True)
        (tmp_path / "years" / year / "sales.csv").write_text(f"region,sales\na,{amount}\n")
    sources = [str(tmp_path / "years" / each) for each in roots]
    results = rig.use(*by_every_tool("sales.csv"), *by_every_tool("2024/sales.csv"), sources=sources)
    assert all("fits 2 files: 2023/sales.csv, 2024/sales.csv" in each for each in results[:5])
    assert all("222" in each for each in results[5:])


def test_the_persons_file_and_a_source_of_its_name_can_each_be_named(rig, given):
    rig.put("sales.csv", "region,sales\na,111\n")
    calls = [
        *by_every_tool("sales.csv"),
        *by_every_tool("./sales.csv"),
        call("read_document", file_name="given/sales.csv"),
    ]
    *results, source, names = rig.use(*calls, call("list_documents"), sources=[str(given)])
    assert all("fits 2 files: given/sales.csv, ./sales.csv" in each for each in results[:5])
    assert all("111" in each for each in results[5:]) and "North" in source
    assert {"./sales.csv", "given/sales.csv (a source, read-only)"} <= set(names.split("\n"))


def test_a_file_that_an_agent_wrote_never_stands_in_for_a_source(rig, given):
    calls = [write("sales.csv", "region,sales\na,999\n"), *by_every_tool("sales.csv")]
    rig.run("Sum", in_turn(*calls, call("read_document", file_name="./sales.csv"), "Done."), sources=[str(given)])
    _, total, read, *others, own = (each.result for each in rig.events(ev.ToolFinished))
    assert "306" in total and "./sales.csv" in read and not any("999" in each for each in (total, read, *others))
    assert "999" in own


@pytest.fixture(params=["sandboxed", "bare"])
def program(request, rig, given, monkeypatch):
    if request.param == "bare":
        monkeypatch.setattr(sandbox, "fault", lambda: "There is none.")
    elif sandbox.fault():
        pytest.skip(sandbox.fault())
    return lambda code: rig.use(call("run_python", code=code), sources=[str(given)], allow_tool=["run_python"])[0]


def test_a_program_sees_the_sources_but_no_secret(rig, given, program):
    (given / "id_rsa").write_text("Hush")
    result = program("import os\nprint(sorted(os.listdir()), open('heads.csv').read())")
    assert "['heads.csv', 'sales.csv']" in result and "North,Ada" in result
    assert rig.events(ev.Exposed) and not rig.events(ev.FileChanged)


@pytest.mark.parametrize("code", ["open('sales.csv', 'w').write('x')", "import os; os.rename('sales.csv', 'b.csv')"])
def test_a_program_cannot_change_a_source(rig, given, program, code):
    assert "no file was changed" in program(code)
    assert (given / "sales.csv").read_text() == SALES and not rig.events(ev.FileChanged)


def test_a_program_has_each_library_that_its_description_names(program):
    names = run_python.spec.description.rpartition(" only ")[2].rstrip(".")
    assert program(f"import {names}\nprint(duckdb.sql(\"SELECT count(*) FROM 'heads.csv'\").fetchall())") == "[(2,)]"
