"""Computing from tables, and what agents and people are told of documents."""

import io

import docx
import pytest

from teamroom.agents.tools.builtin.documents import edit_document, write_document
from teamroom.agents.tools.builtin.reading import find_text, read_document
from teamroom.agents.tools.builtin.sources import read_source, search_sources
from teamroom.agents.tools.builtin.tables import query_table
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from tests.support import samples
from tests.support.scripted import call, in_turn
from tests.support.small import small

SALES = "region;sales\nNorth;1.200,50\nSouth;300\nNorth;99,50\n"
BY_REGION = "SELECT region, sum(sales) AS total FROM data GROUP BY region ORDER BY total DESC"


@pytest.fixture
def report():
    document = docx.Document()
    document.add_paragraph("The harbour's figures are in the picture.")
    document.add_picture(io.BytesIO(samples.picture(["41 boats"])))
    document.save(out := io.BytesIO())
    return out.getvalue()


def test_a_computed_figure_is_cited_checked_and_charted(rig, tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    script = in_turn(
        call("query_table", file_name="sales.csv", sql=BY_REGION),
        call("chart_table", file_name="S1", label_column="region", value_column="total"),
        *["North has a total of 1,300 [S1]. South has a total of 450 [S1]."] * 3,
    )
    answer = rig.run("Which region sold most?", script, sources=[str(tmp_path / "sales.csv")]).answer
    assert "1,300 [S1]." in answer and "450 [S1]. [unsupported]" in answer and f"sales.csv: {BY_REGION}" in answer
    assert [(bar.label, bar.value) for bar in rig.events(ev.Chart)[0].data] == [("North", 1300), ("South", 300)]
    assert not rig.events(ev.Ask)


async def test_an_empty_result_shows_the_table_and_is_no_source(context):
    (context.files.folder.root / "sales.csv").write_text(SALES)
    result = await query_table.function(context, "sales.csv", "SELECT sum(sales) FROM data WHERE region = 'north'")
    assert result.outcome is ev.Outcome.EMPTY and "North | 1200.5" in result.text and not context.found


async def test_every_way_to_read_a_file_names_what_was_not_read(context, report):
    (context.files.folder.root / "report.docx").write_bytes(report)
    ways = [
        (read_document, "report.docx"),
        (read_source, "report.docx"),
        (find_text, "boats"),
        (search_sources, "boats"),
    ]
    for tool, argument in ways:
        assert "report.docx: 1 picture was not read." in str(await tool.function(context, argument))
    assert set(context.agent.warnings) == {"report.docx: 1 picture was not read."}


def test_an_answer_that_found_nothing_names_what_was_not_read(rig, report, tmp_path):
    (path := tmp_path / "report.docx").write_bytes(report)
    for said, is_named in [("It does not say.", True), ("The harbour's figures are in the picture [S1].", False)]:
        answer = rig.run(
            "How many?", in_turn(call("search_sources", query="harbour"), said), sources=[str(path)]
        ).answer
        assert ("report.docx: 1 picture was not read." in answer) == is_named


def test_the_read_command(rig, report, tmp_path):
    (tmp_path / "report.docx").write_bytes(report)
    done = rig.cli("read", "report.docx")
    assert (done.returncode, done.stdout) == (0, "The harbour's figures are in the picture.\n")
    assert done.stderr == "report.docx: 1 picture was not read.\n"
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4")
    done = rig.cli("read", "broken.pdf")
    assert done.returncode == 2 and "damaged" in done.stderr and "Traceback" not in done.stderr


@pytest.mark.parametrize("name", ["a.docx", "a.pdf", "a.xls", "a.rtf", "no-suffix"])
async def test_text_is_never_written_over_a_document(context, name, report):
    (context.files.folder.root / name).write_bytes(report)
    with pytest.raises(Problem, match="not a text file"):
        await write_document.function(context, name, "Text")


async def test_an_edit_keeps_the_files_encoding_or_says_what_does_not_fit(context):
    (path := context.files.folder.root / "menu.txt").write_bytes(
        old := "Café crème à Zürich\r\nThé\nFin".encode("cp1252")
    )
    with pytest.raises(Problem, match="cannot hold “茶”"):
        await edit_document.function(context, "menu.txt", old="Thé", new="茶")
    await (await edit_document.function(context, "menu.txt", old="Thé", new="Thé à 5 €")).perform()
    assert path.read_bytes() == old.replace(b"Th\xe9", b"Th\xe9 \xe0 5 \x80")


@pytest.mark.parametrize("needs", ["calculation", "search"])
@pytest.mark.parametrize("table", ["data", "costs.csv", '"costs.csv"', "Costs"])
def test_a_small_model_queries_a_table_by_any_of_its_names(rig, needs, table):
    rig.put("costs.csv", "item,costs\nrope,2\ntar,3\n")
    rig.server.without_tools()
    rig.server.owes(reads=["costs.csv"], needs=needs)
    rig.run("What did I spend?", small(code=f"SELECT sum(costs) AS spent FROM {table}", answer="5."))
    assert [source.text for source in rig.events(ev.Source, is_computed=True)] == ["spent\n5"]


def test_a_small_models_answer_from_a_query_is_not_swayed_by_its_notes_or_its_judge(rig):
    rig.put("gates.csv", 'club,crowd\nSkarn United,"7,144"\nVardo,"9,200"\n')
    rig.server.without_tools()
    rig.server.owes(reads=["gates.csv"], needs="calculation")
    rig.server.fields["claims"] = {"stated": False, "supported": False}
    end = rig.run("Who?", small(code="SELECT club FROM data WHERE crowd < 8000", answer="The club is Skarn United."))
    assert end.answer.startswith("The club is Skarn United.\n") and "7,144" not in rig.server.asked[-1].last
    assert end.status == "done" and "1 unchecked" in end.answer


@pytest.mark.parametrize(
    ("odd", "note"), [("95%", "units differ"), ("95*", ""), ("$95", "Some of its figures are in $")]
)
def test_one_cell_does_not_give_its_column_a_unit(rig, odd, note):
    rig.put("t.csv", f"hand,pays\na,{odd}\nb,40\nc,7\n")
    (result,) = rig.use(call("query_table", file_name="t.csv", sql="SELECT pays FROM data"))
    notes = result.partition("</data>")[2]
    assert note in notes if note else not notes
