import io

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfbase.pdfmetrics import stringWidth

from teamroom.workspace import documents
from teamroom.workspace.documents.document import Document, Page
from teamroom.workspace.documents.readers import pdf_struck
from tests.workspace.documents.test_pdf import drawn, lines, read, runs

TURNS = [(0, 0), (90, 0), (180, 0), (270, 0), (0, 90), (90, 90), (0, 270)]


def ruled(text, *, rise=3.5, is_filled=False, x=72, y=700):
    """A line of text, with a rule at this height along each piece that is between tildes."""

    def draw(canvas):
        canvas.drawString(x, y, text.replace("~~", ""))
        left = x
        for at, piece in enumerate(text.split("~~")):
            width = stringWidth(piece, "Helvetica", 11)
            if at % 2 and is_filled:
                canvas.rect(left, y + rise, width, 0.6, stroke=0, fill=1)
            elif at % 2:
                canvas.line(left, y + rise, left + width, y + rise)
            left += width

    return draw


def turned(draw, angle, rotation):
    """A PDF whose text is drawn at an angle, on a page that is shown at a rotation."""

    def draw_turned(canvas):
        canvas.setPageSize((842, 842))
        canvas.setPageRotation(rotation)
        canvas.translate(421, 421)
        canvas.rotate(angle)
        canvas.translate(-421, -421)
        draw(canvas)

    return documents.parse(drawn(draw_turned), "a.pdf")


@pytest.mark.parametrize("is_filled", [False, True])
@pytest.mark.parametrize(
    "text", ["Pay within ~~30~~ 60 days.", "~~Pets are allowed.~~", "It is ~~$1,200.~~ $900.", "Pay in ~~30~~60 days."]
)
def test_struck_text(text, is_filled):
    found = read(ruled(text, is_filled=is_filled))
    assert found.text == text and not found.notices


@settings(max_examples=20)
@given(st.lists(st.tuples(st.sampled_from(["30", "days", "a"]), st.booleans()), min_size=1, max_size=8))
def test_only_what_is_struck_reads_as_struck(words):
    text = "See " + " or ".join(f"~~{word}~~" if is_struck else word for word, is_struck in words)
    assert read(ruled(text)).text == text


@pytest.mark.parametrize("rise", [-3, -1, 0, 9, 11])
def test_a_line_under_or_over_text_is_no_strike(rise):
    assert read(ruled("Pay within ~~30 days~~ of it.", rise=rise)).text == "Pay within 30 days of it."


def test_a_grid_line_and_the_edge_of_a_shaded_box_are_no_strikes():
    def draw(canvas):
        canvas.setFillGray(0.9)
        canvas.rect(200, 603.5, 52, 30, stroke=0, fill=1)
        canvas.setFillGray(0)
        canvas.drawString(200, 700, "Peak of 41")
        canvas.drawString(200, 600, "Low of 12")
        for x in range(100, 400, 50):
            canvas.line(x, 703.5, x + 50, 703.5)

    assert read(draw).text.split() == ["Peak", "of", "41", "Low", "of", "12"]


def test_a_struck_cell_in_a_ruled_table():
    def draw(canvas):
        canvas.grid([68, 168, 268], [714, 694, 674, 654])
        for y, row in enumerate([["Depot", "Fee"], ["North", "30"], ["South", "~~30~~ 60"]]):
            for x, cell in enumerate(row):
                ruled(cell, x=72 + 100 * x, y=700 - 20 * y)(canvas)

    assert read(draw).text.endswith("~~30~~ 60") and read(draw).text.count("~~") == 2


def test_a_reviewers_strike_out():
    pdf, raw = pypdfium2.PdfDocument(drawn(lines("30 60 days"))), pypdfium2.raw
    page = pdf[0]
    mark = raw.FPDFPage_CreateAnnot(page, raw.FPDF_ANNOT_STRIKEOUT)
    raw.FPDFAnnot_AppendAttachmentPoints(mark, raw.FS_QUADPOINTSF(72, 710, 84, 710, 72, 697, 84, 697))
    raw.FPDFPage_CloseAnnot(mark)
    pdf.save(out := io.BytesIO())
    assert documents.parse(out.getvalue(), "a.pdf").text == "~~30~~ 60 days"


def test_struck_text_whose_place_is_unsure_is_named():
    text, lost = pdf_struck.marked("30 b 30 a", [pdf_struck.Struck("30", "a3030b", 1)])
    document = Document([])
    document.add_pages([Page(1, text, struck=lost)], [])
    assert document.text == "30 b 30 a"
    assert document.notices == ["Some text is struck out, but may read as plain: “30” on page 1."]


@pytest.mark.parametrize(("angle", "rotation"), TURNS)
def test_a_sideways_page_reads_as_an_upright_one(angle, rotation):
    def draw(canvas):
        runs("The count was 10", ("6", 4), " cells in all of the flasks, and")(canvas)
        ruled("it was taken after ~~30~~ 60 days in the dark.", y=686)(canvas)

    wanted = "The count was 10⁶ cells in all of the flasks, and it was taken after ~~30~~ 60 days in the dark."
    assert turned(draw, angle, rotation).text == wanted


@pytest.mark.parametrize("angle", [90, 270])
def test_a_sideways_label_on_an_upright_page(angle):
    def draw(canvas):
        lines("The chart below gives the counts that were taken in each of the flasks.")(canvas)
        canvas.translate(300, 400)
        canvas.rotate(angle)
        canvas.translate(-72, -700)
        runs("Cells, in 10", ("6", 4), " per ml")(canvas)

    assert "10⁶" in read(draw).text


@pytest.mark.parametrize("flags", ["hidden", "print noview"])
def test_a_hidden_field_is_not_read(flags):
    def draw(canvas):
        lines("Vessel:")(canvas)
        canvas.acroForm.textfield(name="internal", value="Secret 999", x=150, y=600, annotationFlags=flags)
        canvas.acroForm.textfield(name="f0", value="Blue Heron", x=150, y=692, height=22)

    text = read(draw).text
    assert "Vessel: Blue Heron" in text and "999" not in text


@pytest.mark.parametrize(
    ("more", "wanted"),
    [
        ([], "re-sign"),
        (["She will not resign from it, as some had said she would."], "re-sign"),
        (
            [
                "She was to resign from all of her many posts in the inter-",
                "national press, and from international sport.",
            ],
            "resign",
        ),
    ],
)
def test_a_hyphen_that_may_make_another_word_stays(more, wanted):
    found = read(lines("The director said that she would be happy to re-", "sign the contract for a year.", *more))
    assert f"happy to {wanted} the" in found.text
