import io

import pypdfium2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from teamroom.workspace import documents
from teamroom.workspace.citations import figures
from teamroom.workspace.documents import workers
from teamroom.workspace.documents.readers import pdf_rtl
from teamroom.workspace.errors import Problem
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.sources.keywords import terms
from teamroom.workspace.text import raised
from tests.support import samples

INVOICE = ["Invoice for roof repairs", "The total due is 7340 euros."]


def drawn(*pages):
    """Each page is a function that draws on a canvas."""
    canvas = Canvas(out := io.BytesIO())
    for draw in pages:
        canvas.setFont("Helvetica", 11)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def read(*pages):
    return documents.parse(drawn(*pages), "a.pdf")


def lines(*texts, x=72):
    return lambda canvas: [canvas.drawString(x, 700 - 14 * at, text) for at, text in enumerate(texts)]


def runs(*pieces):
    """A line of text, in which a pair is a piece with its rise."""

    def draw(canvas):
        text = canvas.beginText(72, 700)
        for piece, rise in ((each, 0) if isinstance(each, str) else each for each in pieces):
            text.setFont("Helvetica", 7 if rise else 11)
            text.setRise(rise)
            text.textOut(piece)
        canvas.drawText(text)

    return draw


def scan(canvas):
    canvas.drawImage(ImageReader(io.BytesIO(samples.picture(INVOICE, (900, 1270)))), 0, 0, 595, 842)


@pytest.mark.parametrize(
    ("pieces", "text"),
    [
        (["It holds 240", ("3", 4), " litres, not 2403."], "It holds 240³ litres, not 2403."),
        (["Not 106 but 10", ("6", 4), " and 10", ("-9", 4)], "Not 106 but 10⁶ and 10⁻⁹"),
        (["Some CO", ("2", -2), " on the 1", ("st", 4), " day.", ("a", 4)], "Some CO₂ on the 1st day.ᵃ"),
        ([("2", 4), "1,250 were counted."], "²1,250 were counted."),
    ],
)
def test_raised_and_lowered_text(pieces, text):
    assert read(runs(*pieces)).text == text


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(1, 120), st.none() | st.integers(1, 12)), min_size=1, max_size=5))
def test_only_what_is_raised_reads_as_raised(numbers):
    pieces = [each for base, power in numbers for each in [f" and {base}", *[(str(power), 4)] * bool(power)]]
    wanted = "".join(f" and {base}{raised.raised(str(power or ''))}" for base, power in numbers)
    assert read(runs("See", *pieces, " too.")).text == f"See{wanted} too."


def test_a_raised_figure_vouches_for_no_other_and_hides_no_word():
    assert 2403 not in figures.known("240³") and 240 in figures.known("240³")
    assert set(terms("visitors CO2")) <= set(terms("visitors² CO₂"))


def test_a_form():
    def draw(canvas):
        canvas.drawString(72, 700, "Vessel:")
        canvas.acroForm.textfield(name="f0", value="Blue Heron", x=150, y=692, height=22)
        canvas.acroForm.checkbox(name="Insured", checked=True, x=150, y=650)
        canvas.acroForm.checkbox(name="Paid", x=150, y=610)
        canvas.textAnnotation("Check this", Rect=(300, 700, 320, 720))

    text = read(draw).text
    assert all(each in text for each in ("Vessel: Blue Heron", "☒ Insured", "☐ Paid", "Comment: Check this"))


FIGURES = st.lists(st.sampled_from(["", "7", "41", "930"]), min_size=3, max_size=3).filter(any)


@settings(max_examples=30)
@given(st.lists(FIGURES, min_size=3, max_size=5), st.sampled_from([14, 18, 22]), st.booleans())
def test_a_table_with_empty_cells(figures, pitch, is_ruled):
    names = ["North", "South", "West", "East", "Hill"]
    rows = [["Depot", "Spring", "Summer", "Autumn"], *([name, *row] for name, row in zip(names, figures, strict=False))]

    def draw(canvas):
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                canvas.drawString(72 + 100 * x, 700 - pitch * y, cell)
        if is_ruled:
            canvas.grid([68 + 100 * x for x in range(5)], [696 + pitch - pitch * y for y in range(len(rows) + 1)])

    assert [table.rows for table in read(draw).tables] == [rows]


def table(rows, pitch=16):
    return lambda canvas: [
        canvas.drawString(72 + 100 * x, 700 - pitch * y, cell)
        for y, row in enumerate(rows)
        for x, cell in enumerate(row)
    ]


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        ([["Depot", "Crates"], ["North", "7"], ["South", "41"], ["West", "930"]], "South | 41"),
        (
            [["Depot", "Goods", "Crates"], ["North", "Rope and", "7"], ["", "sailcloth", ""], ["South", "Tar", "41"]],
            "Depot: North; Goods: Rope and sailcloth; Crates: 7",
        ),
    ],
)
def test_a_table_with_no_rules(rows, line):
    assert line in read(table(rows)).text.split("\n")


def test_a_missing_rule_merges_cells():
    def draw(canvas):
        table([["Port", "Kind", "Crates"], ["Skarn", "Fish", "7"], ["", "Rope", "41"], ["Vardo", "Tar", "9"]], 20)(
            canvas
        )
        for x in (68, 168, 268, 368):
            canvas.line(x, 715, x, 635)
        for y in (715, 695, 675, 655, 635):
            canvas.line(168 if y == 675 else 68, y, 368, y)

    assert "Port: Skarn; Kind: Rope; Crates: 41" in read(draw).text


def test_a_field_is_named_by_the_label_beside_it():
    def draw(canvas):
        canvas.drawString(100, 655, "Carries passengers")
        canvas.acroForm.checkbox(name="cb1", checked=True, x=72, y=650)
        canvas.drawString(72, 600, "Home port")
        canvas.acroForm.textfield(name="f7", value="Skarn", x=72, y=570, height=22)

    assert {"☒ Carries passengers", "Home port: Skarn"} <= set(read(draw).text.split("\n"))


def test_a_hyphen_that_waits_for_its_word_stays():
    found = read(lines("The clinic kept a full record of all that was seen in short-", "and long-term care."))
    assert "short- and long-term" in found.text


def test_columns_that_were_drawn_row_by_row():
    left, right = (
        [f"the {side} column goes on with {word}" for word in ["red", "blue", "green", "pink", "grey", "teal"]]
        for side in ("left", "right")
    )
    found = read(
        lambda c: [c.drawString(x, 700 - 14 * y, side[y]) for y in range(6) for x, side in ((72, left), (320, right))]
    )
    assert found.text.split() == " ".join([*left, *right]).split()


@pytest.mark.parametrize(
    "word", ["COVID-|19", "well-|known", "2019-|2020", "Baden-|Württemberg", "inter|national", "with|out"]
)
def test_a_hyphen_at_a_lines_end_stays_only_if_it_is_real(word):
    start, end = word.split("|")
    before = ["It is well known that the hospitals kept no records, and that the new hos-", "pital was to keep a re-"]
    last = f"cord of all that was seen by the staff on each of its wards in the {start.rstrip('-')}-"
    found = read(lines(*before, last, f"{end} case."))
    assert f" {start}{end} case." in found.text


def test_a_hyphen_stays_as_printed_on_pages_that_break_no_other_word():
    assert (
        "third-order case"
        in read(lines("The clinic kept a full record of what was seen in the third-", "order case.")).text
    )


def test_a_passages_place_has_its_printed_page_number():
    def labelled(canvas):
        canvas.addPageLabel(0, "ROMAN_LOWER", 4)
        lines("Preface")(canvas)

    def footed(number):
        return lambda canvas: [
            lines(f"In 2024 there were {number % 7} boats.")(canvas),
            canvas.drawString(290, 30, str(number)),
        ]

    for pages, place in [([labelled], "page iv (PDF page 1)"), (map(footed, range(233, 237)), "page 236 (PDF page 4)")]:
        doc = SourceDocument.of(read(*pages), "a.pdf", "")
        assert doc.place(doc.passages[-1]) == f"a.pdf, {place}"

    def in_appendix(label):
        return lambda canvas: [lines("There were boats.")(canvas), canvas.drawString(290, 30, label)]

    for labels in (["i", "A-1", "A-2", "A-3"], ["A-1", "A-2", "A-3"], ["4-1", "4-2", "5-1", "5-2"]):
        doc = SourceDocument.of(read(*map(in_appendix, labels)), "a.pdf", "")
        assert doc.place(doc.passages[-1]) == f"a.pdf, page {labels[-1]} (PDF page {len(labels)})"


@pytest.mark.parametrize(
    ("seen", "meant"),
    [
        (["Acme ", "ةكرش يف ،", "2024", " ماع ", "1,250", " تغلب"], "بلغت 1,250 عام 2024، في شركة Acme"),
        ([".", "םילקש ", "340", "-ל ועיגה"], "הגיעו ל-340 שקלים."),
        (["The word ", "םולש", " is a greeting"], "The word שלום is a greeting"),
    ],
)
def test_right_to_left_text(seen, meant):
    """The glyphs are drawn from left to right, in a font whose codes are mapped to these characters."""
    glyphs = "".join(seen)
    pairs = " ".join(f"<{65 + at:02x}> <{ord(char):04x}>" for at, char in enumerate(glyphs))
    cmap = (
        f"begincmap 1 begincodespacerange <00> <ff>"
        f" endcodespacerange {len(glyphs)} beginbfchar {pairs} endbfchar endcmap"
    )
    data = samples.pdf(["".join(f"\\{65 + at:o}" for at in range(len(glyphs)))], to_unicode=cmap)
    assert documents.parse(data, "a.pdf").text == meant


def test_a_ligature_keeps_its_letters_in_order():
    assert pdf_rtl._ligature("ا", "ل") == pdf_rtl._ligature("ل", "ا") == "لا"


def test_a_scan_is_read_by_ocr_even_under_a_stamp_and_is_then_cached(monkeypatch):
    data, steps = (
        drawn(lines("Cover letter."), lambda c: [scan(c), c.drawString(72, 30, "Received on 3 March by the clerk")]),
        [],
    )
    monkeypatch.setattr(documents, "SLOW", 0)
    found = documents.parse(data, "a.pdf", progress=lambda *step: steps.append(step))
    doc = SourceDocument.of(found, "a.pdf", "")
    assert INVOICE[1] in found.pages[1] and "Received on 3 March" in found.pages[1]
    assert [each[:50] for each in found.notices] == ["The text on page 2 is from OCR, which may read 10⁶"]
    assert [doc.place(each) for each in doc.passages] == ["a.pdf, page 1", "a.pdf, page 2 (OCR)"]
    assert steps == [("Reading a.pdf by OCR", 0)]
    monkeypatch.setattr(workers, "call", None)
    assert documents.parse(data, "b.pdf") == found


@pytest.mark.parametrize("form", ["PNG", "JPEG", "TIFF"])
def test_a_picture_of_text(form):
    shown = documents.parse(samples.picture(INVOICE, form=form), f"a.{form.lower()}").shown
    assert shown.split() == " ".join(["[page 1 (OCR)]", *INVOICE]).split()


def test_a_scan_that_cannot_be_read_is_named(monkeypatch):
    def call(function, *more, real=workers.call, **named):
        if "scans" in function:
            raise Problem("a.pdf needs OCR.")
        return real(function, *more, **named)

    monkeypatch.setattr(workers, "call", call)
    found = read(lines("Cover letter."), scan)
    assert found.notices == ["What is scanned on page 2 was not read. a.pdf needs OCR."] and not found.is_final


def test_pictures_and_attachments_are_named():
    photo = ImageReader(io.BytesIO(samples.picture([])))
    pdf = pypdfium2.PdfDocument(
        drawn(lambda canvas: [lines("See the photo.")(canvas), canvas.drawImage(photo, 72, 400, 200, 100)])
    )
    pdf.new_attachment("data.csv").set_data(b"a,b")
    pdf.save(out := io.BytesIO())
    assert documents.parse(out.getvalue(), "a.pdf").notices == [
        "1 attachment (data.csv) was not read.",
        "1 picture on page 1 was not read.",
    ]


def test_a_long_file_keeps_its_pages_in_order():
    pages = [f"This is leaf {number}." for number in range(230)]
    assert documents.parse(samples.pdf(*([each] for each in pages)), "a.pdf").pages == pages


def test_a_pdf_may_begin_with_other_output():
    assert documents.parse(b"Converter 1.0\n" + drawn(lines("A short note.")), "a.pdf").text == "A short note."
