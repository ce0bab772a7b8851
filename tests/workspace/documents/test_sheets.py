import datetime
import io

import openpyxl
import pytest
import xlwt
from openpyxl.comments import Comment

from teamroom.workspace import documents
from teamroom.workspace.documents.tables import query
from tests.support import samples


@pytest.fixture
def sheet():
    return openpyxl.Workbook().active


def saved(sheet, *rows):
    for row in rows:
        sheet.append(row)
    sheet.parent.save(out := io.BytesIO())
    return out.getvalue()


def lines(data, name="a.xlsx"):
    return documents.parse(data, name).text.split("\n")


@pytest.mark.parametrize(
    ("value", "form", "shown", "computed"),
    [
        (12, '0"%"', "12%", "12"),
        (0.1234, "0%", "12%", "12.34"),
        (1234.567, '#,##0.0 "€"', "1,234.6 €", "1234.567"),
        (-1234, "#,##0;(#,##0)", "(1,234)", "-1234"),
        (1.234, "General", "1.234", "1.2340"),
        (501, "00000", "00501", "00501"),
        (datetime.date(2024, 2, 1), "mm/dd/yy", "2024-02-01", "2024-02-01"),
    ],
)
def test_a_cell_reads_as_it_is_displayed_and_is_computed_unrounded(sheet, value, form, shown, computed):
    sheet["B3"], sheet["C3"], sheet["B4"], sheet["C4"] = "a", "b", "x", value
    sheet["C4"].number_format = form
    assert lines(data := saved(sheet))[-1] == f"a: x; b: {shown}"
    assert query.run(data, "a.xlsx", "SELECT b FROM data", None).rows[1] == [computed]


def test_merged_labels(sheet):
    saved(
        sheet,
        ["Crates"],
        ["Port", "Kind", "2024"],
        [None, None, "In", "Out"],
        ["Skarn", "Fish", 1, 2],
        [None, "Rope", 3, 4],
    )
    for cells in ("A1:D1", "A2:A3", "B2:B3", "C2:D2", "A4:A5"):
        sheet.merge_cells(cells)
    found = lines(saved(sheet))
    assert (found[0], found[-1]) == ("Crates", "Port: Skarn; Kind: Rope; 2024 In: 3; 2024 Out: 4")


@pytest.mark.parametrize(
    "rows",
    [
        [["Port", "Boats"], ["Skarn", 7], ["Vardo", 9], [], ["Fish", "Price"], ["Cod", 4], ["Ling", 5]],
        [["Port", "Boats"], ["Skarn", 7], ["Vardo", 9], [], ["Market"], [], ["Fish", "Price"], ["Cod", 4], ["Ling", 5]],
        [["Port", "Boats", None, "Fish", "Price"], ["Skarn", 7, None, "Cod", 4], ["Vardo", 9, None, "Ling", 5]],
    ],
)
def test_two_tables_on_a_sheet(sheet, rows):
    assert {"Port: Vardo; Boats: 9", "Fish: Ling; Price: 5"} <= set(lines(data := saved(sheet, *rows)))
    assert query.run(data, "a.xlsx", "SELECT sum(Price) FROM data", "Sheet 2").rows[1] == ["9"]
    assert "Sheet 2" in query.run(data, "a.xlsx", "SELECT sum(Boats) FROM data", None).notes[0]


def test_what_is_hidden_is_read_and_a_hidden_sheet_is_named_so(sheet):
    old = sheet.parent.create_sheet("Old")
    old.sheet_state, sheet.row_dimensions[2].hidden = "hidden", True
    saved(old, ["Port", "Boats"], ["Oslo", 1])
    assert {"Port: Skarn; Boats: 7", "Sheet Old (hidden)", "Port: Oslo; Boats: 1"} <= set(
        lines(saved(sheet, ["Port", "Boats"], ["Skarn", 7], ["Vardo", 9]))
    )


def test_a_formula_with_no_value_is_reported_and_a_comment_is_read(sheet):
    saved(sheet, ["Port", "Boats"], ["Skarn", 7], ["Both", "=B2*2"])
    sheet["B2"].comment = Comment("A guess", "Ada")
    found = documents.parse(saved(sheet), "a.xlsx")
    assert "Port: Both; Boats: (not calculated)" in found.text and "Comment on B2: A guess" in found.text
    assert found.notices[0].startswith("No value is stored for 1 formula (B3).")


def test_a_merged_figure_is_added_once(sheet):
    saved(sheet, ["Port", "Kind", "Fee"], ["Skarn", "Fish", 50], ["Skarn", "Rope", None], ["Vardo", "Tar", 7])
    sheet.merge_cells("C2:C3")
    assert query.run(saved(sheet), "a.xlsx", "SELECT sum(Fee) FROM data", None).rows[1] == ["57"]


def test_labels_and_values_have_no_header(sheet):
    data = saved(sheet, ["Vessel", "Blue Heron"], ["Port", "Skarn"], ["Owner", "Ada Lind"], ["Crew", 7])
    assert lines(data)[-4:] == ["Vessel: Blue Heron", "Port: Skarn", "Owner: Ada Lind", "Crew: 7"]


def test_xls():
    book = xlwt.Workbook()
    sheet, old = book.add_sheet("New"), book.add_sheet("Old")
    for at, row in enumerate([["Tea", "Share"], ["Green", 0.12], ["Black", 0.88]]):
        for column, value in enumerate(row):
            sheet.write(at, column, value, xlwt.easyxf(num_format_str="0%"))
    old.write(0, 0, "Draft")
    old.visibility, sheet.row(2).hidden = 1, True
    book.save(out := io.BytesIO())
    found = documents.parse(out.getvalue(), "a.xls")
    assert found.pages == [
        "Sheet New\nTea Share\nTea: Green; Share: 12%\nTea: Black; Share: 88%",
        "Sheet Old (hidden)\nDraft",
    ]
    assert not found.notices


def test_ods():
    def cell(text, value=None):
        kind = f'"percentage" office:value="{value}"' if value else '"string"'
        return f"<table:table-cell office:value-type={kind}><text:p>{text}</text:p></table:table-cell>"

    spaces = " ".join(
        f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "text", "table")
    )
    rows = "".join(
        f"<table:table-row>{row}</table:table-row>"
        for row in (cell("a") + cell("b"), cell("x") + cell("12,3 %", 0.1234))
    )
    body = (
        f'<office:body><office:spreadsheet><table:table table:name="S">{rows}'
        f"</table:table></office:spreadsheet></office:body>"
    )
    parts = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<manifest/>"}
    data = samples.zipped(
        parts | {"content.xml": f"<office:document-content {spaces}>{body}</office:document-content>"}
    )
    assert lines(data, "a.ods")[-1] == "a: x; b: 12,3 %"
    assert query.run(data, "a.ods", "SELECT b FROM data", None).rows[1] == ["12.34"]


@pytest.mark.parametrize("data", [b"<html><table><tr><td>a<td>b<td>c<tr><td>x<td>1<td>2</table>", b"a\tb\tc\nx\t1\t2"])
def test_an_export_that_is_only_named_xls(data):
    assert lines(data, "a.xls")[-1] == "a: x; b: 1; c: 2"
