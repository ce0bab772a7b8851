import io

import pytest
import xlwt
from PIL import Image

from teamroom.workspace import documents
from teamroom.workspace.documents.readers import xls

RAISED, LOWERED = xlwt.easyfont("escapement superscript"), xlwt.easyfont("escapement subscript")


def saved(fill, top=0, left=0):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Counts")
    for row, cells in enumerate([["Sample", "Count"], ["plain", "106"], ["skipped", 5], ["marked"]], top):
        for column, cell in enumerate(cells, left):
            sheet.write(row, column, cell)
    fill(sheet, top + 3, left + 1)
    book.save(out := io.BytesIO())
    return out.getvalue()


def last_line(data):
    return documents.parse(data, "a.xls").text.splitlines()[-1]


@pytest.mark.parametrize("corner", [(0, 0), (2, 3)])
@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["10", ("6", RAISED)], "10⁶"),
        (["CO", ("2", LOWERED), " in m", ("3", RAISED)], "CO₂ in m³"),
        ([("30 ", xlwt.easyfont("struck_out on")), "60"], "~~30~~ 60"),
        (["10", ("6", xlwt.easyfont("bold on"))], "106"),
    ],
)
def test_raised_lowered_and_struck_text(pieces, text, corner):
    found = documents.parse(saved(lambda sheet, *at: sheet.write_rich_text(*at, pieces), *corner), "a.xls")
    assert found.text.endswith(f"marked; Count: {text}") and "plain; Count: 106" in found.text and not found.notices


def test_a_struck_number_below_a_hidden_row():
    def fill(sheet, row, column):
        sheet.row(row - 1).hidden = True
        sheet.write(row, column, 0.3, xlwt.easyxf("font: struck_out on", "0%"))

    assert last_line(saved(fill)).endswith("~~30%~~")


def test_raised_text_whose_cell_is_not_found_is_named():
    document = documents.Document([])
    data = saved(lambda sheet, *at: sheet.write_rich_text(*at, ["10", ("6", RAISED)]))
    xls.read(data, document, []).mark("Counts", None)
    assert document.notices == ["Raised or struck text in B4 of the sheet Counts may read as plain."]


def test_a_picture_is_named():
    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "BMP")
    data = saved(lambda sheet, *at: sheet.insert_bitmap_data(picture.getvalue(), *at))
    assert documents.parse(data, "a.xls").notices == ["1 picture was not read."]


def test_raised_text_is_raised_in_each_cell_of_a_merged_heading():
    sheet = (book := xlwt.Workbook()).add_sheet("Counts")
    sheet.merge(0, 0, 1, 2)
    sheet.write_rich_text(0, 1, ["Cells in 10", ("6", RAISED)])
    for row, cells in enumerate([["Sample", "Live", "Dead"], ["x", 5, 7]], 1):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(out := io.BytesIO())
    assert last_line(out.getvalue()).endswith("Cells in 10⁶ Dead: 7")
