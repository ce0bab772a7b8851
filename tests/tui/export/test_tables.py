"""A run's tables in its export."""

import io

import docx
import lxml.html
import pypdfium2
import pytest

from teamroom.tui.export import saving, tables
from teamroom.workspace.grid import results
from teamroom.workspace.journal import commands as cmd
from tests.support import piles, scripted
from tests.support.piles import invoice
from tests.support.scripted import call, in_turn, write

COLUMNS = [{"name": "shop", "question": "Which shop?"}, {"name": "total", "question": "The total?", "type": "number"}]
READ = {
    "md": bytes.decode,
    "html": lambda data: lxml.html.fromstring(data).body.text_content(),
    "docx": lambda data: "".join(docx.Document(io.BytesIO(data)).element.xpath("//w:t/text()")),
    "pdf": lambda data: " ".join(page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)),
}


@pytest.fixture
def run(rig, tmp_path):
    def worker(asked):
        (row,) = piles.worker(asked)["rows"]
        return {"rows": [row | ({"total": {"value": 900}} if "Shop: Bo" in asked.last else {})]}

    def run(*turns, name="t.xlsx", columns=COLUMNS, more=""):
        texts = [invoice("*Al* [S1] | x", total="12000.50", more=more), invoice("Bo", more="PIN 4711"), "Shop: Cy"]
        rig.server.fields |= {"row": worker, "names": {"groups": []}}
        rig.server.fields["claims"] = lambda asked: (piles.judge if " is 900" in asked.last else scripted.judge)(asked)
        fill = call("fill_table", file_name=name, columns=columns)
        rig.run("Compare", in_turn(fill, *turns), sources=piles.make(tmp_path / "pile", texts))

    return run


def exported(rig, form, **more):
    return saving.export(rig.folder, None, form, transcript=False, **more).data


@pytest.mark.parametrize("form", READ)
def test_a_table_follows_the_memo_with_its_flags_and_citations(rig, run, form):
    rig.server.owes("memo.md")
    run(write("memo.md", "# Spending\n\nSee the table."), "Done.")
    text = " ".join(READ[form](exported(rig, form, style="numbered")).split())
    assert text.index("See the table") < text.index("12,000.5 [1]") < text.index("900.0 [2] [unsupported]")
    assert "2.txt, total (900): that is another figure" in text and "not stated" in text
    assert "total: The total?" in text and "3.txt" in text.partition("References")[2] and "4711" not in text


def test_a_chart_stays_with_the_memo_and_comes_before_the_table(rig, run):
    chart = call("chart_table", file_name="t.xlsx", label_column="shop", value_column="total")
    run(write("memo.md", "# Spending\n\nOne.\n\n---\n\nTwo."), chart, "Done.")
    page = exported(rig, "html").decode()
    assert page.index("Two.") < page.index("<figure>") < page.index("<table>")


def test_a_cells_words_stay_words_and_its_citation_opens_its_quotation(rig, run):
    run("They differ.", name="t.csv")
    page = lxml.html.fromstring(exported(rig, "html"))
    shop, total = page.xpath("//tbody/tr[1]/td")[1:]
    assert shop.text_content() == "*Al* (S1) | x [1]" and page.xpath("//p")[0].text.startswith("They differ.")
    assert page.get_element_by_id(total.xpath("a/@href")[0][1:]).text == "Total: 12000.50"
    assert [each.text for each in page.xpath("//td/mark")] == ["[unsupported]"]


def test_a_table_of_twelve_columns_stays_whole_on_a_turned_page(rig, run):
    names = [f"question {letter}" for letter in "abcdefghijkl"]
    columns = [{"name": name, "question": "What?"} for name in names]
    run("Done.", columns=columns, more="\n".join(f"{name}: a long answer to it" for name in names))
    document = docx.Document(io.BytesIO(exported(rig, "docx")))
    assert [[cell.text for cell in each.rows[0].cells] for each in document.tables] == [["Source", *names]]
    assert any(each.page_width > each.page_height for each in document.sections)


def test_a_later_correction_is_shown_as_one_and_cites_nothing(rig, run):
    run("Done.")
    rig.send(cmd.Correct(file_name="t.xlsx", source="2.txt", column="total", text="5.8"))
    for more in ({}, {"file_name": "t.xlsx"}):
        assert "| 5.8 *(corrected)* |" in exported(rig, "md", **more).decode()


def test_a_saved_result_is_a_table_with_its_notes(rig, run):
    run(call("query_table", file_name="t.xlsx", sql="SELECT count(total) AS n FROM data", save_as="sum.xlsx"), "Done.")
    assert "# Table: sum\n\n| n |\n| --: |\n| 2 |\n\nNote: In 1 of 3 rows, total is" in exported(rig, "md").decode()


@pytest.mark.parametrize(
    ("column", "written"),
    [([9583, 348, 391.642], ["9,583", "348", "391.642"]), ([5, 4.75, 1.25, 0.125], ["5.00", "4.75", "1.25", "0.125"])],
)
def test_a_number_is_given_no_more_than_two_decimals_that_it_lacks(column, written):
    content = results.content("r.xlsx", ["n"], [[each] for each in column], [])
    assert tables.of_workbook(content, "r.xlsx").split("\n")[4:] == [f"| {each} |" for each in written]
