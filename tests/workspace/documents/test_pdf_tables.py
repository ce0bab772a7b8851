import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from teamroom.workspace import documents
from teamroom.workspace.documents.readers.pdf_tables import LAID_OUT
from teamroom.workspace.documents.tables import query
from tests.workspace.documents.test_pdf import drawn, read

EDGES = (330, 400, 470, 540)
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]


def statement(*rows, groups=(), header=("2024", "2023"), ruled=True, top=700, shaded=False):
    """A page as filings set it: figures to the right, with `$` far to their left. A group is (text, first, last)."""

    def draw(canvas):
        canvas.setFont("Helvetica", 9)
        for text, first, last in groups:
            canvas.drawCentredString((EDGES[first] - 60 + EDGES[last]) / 2, top + 14, text)
            if ruled:
                canvas.line(EDGES[first] - 60, top + 11, EDGES[last], top + 11)
        for edge, text in zip(EDGES, header, strict=False):
            canvas.drawCentredString(edge - 30, top, text)
        for at, (label, *cells) in enumerate(rows, 1):
            y = top - 13 * at
            if shaded and at % 2:
                canvas.setFillColor("#cceeff")
                for left, right in zip((48, *EDGES), EDGES, strict=False):
                    canvas.rect(left, y - 3, right - left, 13, stroke=0, fill=1)
                canvas.setFillColor("black")
            canvas.drawString(50 + 4 * (len(label) - len(label.lstrip())), y, label.strip())
            for edge, cell in zip(EDGES, cells, strict=False):
                if cell.startswith("$"):
                    canvas.drawString(edge - 60, y, "$")
                canvas.drawRightString(edge + 3 * cell.endswith(")"), y, cell.lstrip("$"))

    return draw


def built(*parts, footer=False):
    def number(canvas, document):
        if footer:
            canvas.drawString(72, 800, "Harbour accounts")
            canvas.drawString(280, 30, f"Page {document.page}")

    SimpleDocTemplate(out := io.BytesIO()).build(list(parts), onFirstPage=number, onLaterPages=number)
    return out.getvalue()


def rows_of(document):
    return [table.rows for table in document.tables]


PERIODS = {"groups": [("Three Months", 0, 1), ("Six Months", 2, 3)], "header": ("2024", "2023") * 2}
NAMES = ["Three Months 2024", "Three Months 2023", "Six Months 2024", "Six Months 2023"]


@pytest.mark.parametrize("ruled", [True, False])
@pytest.mark.parametrize("shaded", [True, False])
def test_a_financial_statement(ruled, shaded):
    page = statement(
        ["Revenue:"],
        ["  Goods", "$12,734", "$27,742", "$31,015", "$53,402"],
        ["Costs:"],
        ["  Goods", "3,237", "8,648", "8,122", "18,632"],
        ["  Loss on the sale of ships and"],
        ["    other equipment", "(85)", "-", "(1,015)", "7"],
        ["", "$9,412", "$19,094", "$21,878", "$34,777"],
        **PERIODS,
        ruled=ruled,
        shaded=shaded,
    )
    found = read(page)
    assert rows_of(found) == [
        [
            ["", *NAMES],
            ["Revenue:", "", "", "", ""],
            ["Revenue: Goods", "$12,734", "$27,742", "$31,015", "$53,402"],
            ["Costs:", "", "", "", ""],
            ["Costs: Goods", "3,237", "8,648", "8,122", "18,632"],
            ["Loss on the sale of ships and other equipment", "(85)", "-", "(1,015)", "7"],
            ["", "$9,412", "$19,094", "$21,878", "$34,777"],
        ]
    ]
    assert "Three Months 2023: $27,742; Six Months 2024: $31,015" in found.text


AMOUNTS = st.lists(st.integers(-99_999, 9_999_999), min_size=4, max_size=4)


@settings(max_examples=25)
@given(st.lists(st.tuples(AMOUNTS, st.booleans(), st.sets(st.integers(0, 3), max_size=2)), max_size=6), st.booleans())
def test_each_figure_stays_with_its_label_and_period(drawn_rows, ruled):
    rows = [["Opening", "$1,000", "$2,000", "$3,000", "$4,000"], ["Closing", "5", "6", "7", "8"]]
    for name, (amounts, has_sign, empty) in zip("ABCDEF", drawn_rows, strict=False):
        cells = [("$" if has_sign else "") + (f"({-each:,})" if each < 0 else f"{each:,}") for each in amounts]
        rows.insert(-1, [f"Fleet {name}", *("" if at in empty else cell for at, cell in enumerate(cells))])
    assert rows_of(read(statement(*rows, **PERIODS, ruled=ruled))) == [[["", *NAMES], *rows]]


def test_brackets_are_negative_in_a_sum():
    data = drawn(statement(["Sales", "$1,200.5", "$900.0"], ["Refunds", "(200.5)", "(50.0)"], ["Fees", "30.0", "1.0"]))
    assert float(query.run(data, "a.pdf", 'SELECT sum("2024") FROM data', None).rows[1][0]) == 1030


@pytest.mark.parametrize("label", ["North and\nislands", "North and\nIslands"])
@pytest.mark.parametrize("level", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("style", [[], GRID])
def test_headings_that_span_and_a_label_that_wraps(label, level, style):
    rows = [
        ["", "2023", "", "2024", ""],
        ["Region", "H1", "H2", "H1", "H2"],
        [label, 1, 2, 3, 4],
        ["South", 5, "", 7, 8],
    ]
    spans = [("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0)), ("ALIGN", (1, 0), (-1, -1), "CENTER")]
    table = Table(rows, colWidths=70, style=[*spans, ("VALIGN", (0, 0), (-1, -1), level), *style])
    assert rows_of(documents.parse(built(table), "a.pdf")) == [
        [
            ["Region", "2023 H1", "2023 H2", "2024 H1", "2024 H2"],
            [label.replace("\n", " "), "1", "2", "3", "4"],
            ["South", "5", "", "7", "8"],
        ]
    ]


def test_headings_of_unequal_reach():
    page = statement(
        ["Sales", "10", "20", "30", "40"],
        ["Costs", "1", "2", "3", "4"],
        groups=[("Actual", 0, 2), ("Plan", 3, 3)],
        header=("2022", "2023", "2024", "2024"),
    )
    assert read(page).tables[0].rows[0] == ["", "Actual 2022", "Actual 2023", "Actual 2024", "Plan 2024"]


def test_a_heading_that_wraps_near_the_middle_keeps_to_its_column():
    def draw(canvas):
        statement(["Cash", "$10", "$20"], ["Debt", "1", "2"], header=())(canvas)
        for edge, y, text in [(330, 710, "July 2,"), (330, 700, "2023"), (400, 700, "Dec. 31, 2022")]:
            canvas.drawRightString(edge, y, text)

    assert read(draw).tables[0].rows[0] == ["", "July 2, 2023", "Dec. 31, 2022"]


def test_a_heading_that_wraps_over_the_middle_column_keeps_to_it():
    def draw(canvas):
        statement(
            ["Cash", "$1", "$2", "$3"], ["Debt", "4", "5", "6"], header=("May 1, 2023", "31, 2022", "May 1, 2022")
        )(canvas)
        canvas.drawCentredString(370, 710, "December")

    assert read(draw).tables[0].rows[0] == ["", "May 1, 2023", "December 31, 2022", "May 1, 2022"]


def test_one_heading_over_an_amount_and_its_percentage():
    rows = [["Sales", "$10", "100%", "$20", "100%"], ["Costs", "1", "10", "4", "20"]]
    page = statement(*rows, groups=[("2024", 0, 1), ("2023", 2, 3)], header=())
    assert read(page).tables[0].rows == [["", "2024", "2024 %", "2023", "2023 %"], *rows]


def test_a_unit_under_the_headings_belongs_to_no_one_column():
    def draw(canvas):
        statement([""], ["Cash", "$1", "$2", "$3"], ["Debt", "4", "5", "6"], header=("2024", "2023", "2022"))(canvas)
        canvas.drawCentredString(370, 688, "(In millions)")

    assert read(draw).tables[0].rows[0] == ["(In millions)", "2024", "2023", "2022"]


def test_headings_in_doubt_are_given_as_printed_and_name_no_figure():
    rows = [["Sales", "10", "20", "30", "40"], ["Costs", "1", "2", "3", "4"]]
    found = read(statement(*rows, groups=[("Restated", 1, 2)], header=("2024", "2023") * 2, ruled=False))
    notice, group, years, sales, _ = found.text.split("\n")
    assert notice == LAID_OUT and sales.split() == rows[0] and years.split() == ["2024", "2023"] * 2
    assert years.index("2023") < group.index("Restated") < years.rindex("2024")
    assert rows_of(found) == [[[""] * 5, *rows]]
    assert "Restated / 2024 | 2023 | 2024 | 2023" in " ".join(found.tables[0].notes)


def test_a_second_table_takes_no_heading_from_the_first():
    page = statement(
        ["Sales", "10", "20"],
        ["Costs", "1", "2"],
        ["Earlier", "2022", "2021"],
        ["Sales", "7", "8"],
        ["Costs", "3", "4"],
    )
    assert [rows[0] for rows in rows_of(read(page))] == [["", "2024", "2023"], ["Earlier", "2022", "2021"]]


def test_a_row_of_words_does_not_end_a_table():
    rows = [["Sales", "10", "20"], ["Costs", "1", "2"], ["Audited", "Yes", "Yes"], ["Tax", "7", "8"]]
    assert rows_of(read(statement(*rows))) == [[["", "2024", "2023"], *rows]]


def test_a_footnotes_mark_is_no_digit_of_its_figure():
    def draw(canvas):
        statement(["Sales", "120", "340"], ["Costs", "15", "26"])(canvas)
        canvas.setFont("Helvetica", 5)
        canvas.drawString(EDGES[0], 691, "1")

    assert read(draw).tables[0].rows[1] == ["Sales", "120¹", "340"]


LEDGER = [["Item", "Crates", "Amount"], *([f"Lot {at}", str(at), "100"] for at in range(1, 91))]


@pytest.mark.parametrize("style", [[], GRID])
@pytest.mark.parametrize("repeats", [0, 1])
@pytest.mark.parametrize("footer", [True, False])
def test_a_table_that_goes_on_over_pages(style, repeats, footer):
    data = built(Table(LEDGER, style=style, repeatRows=repeats), footer=footer)
    found = documents.parse(data, "a.pdf")
    assert rows_of(found) == [LEDGER] and found.tables[0].notes == ["It was joined from pages 1 to 3."]
    assert "Item: Lot 90; Crates: 90; Amount: 100" in found.pages[2]
    assert query.run(data, "a.pdf", "SELECT sum(Amount) FROM data", None).rows[1] == ["9000"]


@pytest.mark.parametrize("style", [[], GRID])
def test_one_row_that_is_left_for_the_next_page(style):
    found = documents.parse(built(Table(LEDGER[:39], style=style)), "a.pdf")
    assert len(found.pages) == 2 and rows_of(found) == [LEDGER[:39]]


@pytest.mark.parametrize(
    ("title", "count"),
    [("Cash flows (continued)", 1), ("Cash flows (Fortsetzung)", 1), ("Cash flows – suite", 1), ("Cash flows", 2)],
)
def test_a_table_that_breaks_before_its_page_is_full(title, count):
    rest = Table([LEDGER[0], *LEDGER[5:9]])
    found = documents.parse(
        built(Paragraph("Cash flows"), Table(LEDGER[:5]), PageBreak(), Paragraph(title), rest), "a.pdf"
    )
    assert len(found.tables) == count and [row for rows in rows_of(found) for row in rows[1:]] == LEDGER[1:9]
    assert "page" in found.tables[0].notes[-1]


@pytest.mark.parametrize(
    ("first", "second", "rows"),
    [
        ("Cash flows", "Cash flows (parent)", LEDGER[1:5]),
        ("Cash flows", "Discontinued and continued lines", LEDGER[5:9]),
        ("Cash flows (Europe)", "Cash flows (Asia)", LEDGER[5:9]),
        ("(In millions)", "(In thousands)", LEDGER[5:9]),
    ],
)
def test_a_table_on_another_subject_is_not_joined(first, second, rows):
    data = built(Paragraph(first), Table(LEDGER[:5]), PageBreak(), Paragraph(second), Table([LEDGER[0], *rows]))
    assert len(documents.parse(data, "a.pdf").tables) == 2


@pytest.mark.parametrize(
    "rows",
    [
        [["Item", "Amount"], ["Rope", "1999"], ["Tar", "2005"], ["Nets", "120"], ["Oars", "2010"], ["Salt", "2020"]],
        [["Item", "Q1", "Q2"], ["Rope", "10", "20"], ["Tar", "2005", "2006"], ["Nets", "120", "5"]],
        [["Item", "Mass"], ["Rope", "12 kg"], ["Tar", "7 kg"], ["Nets", "9 kg"]],
    ],
)
def test_amounts_that_look_like_years_or_have_a_unit(rows):
    assert rows_of(documents.parse(built(Table(rows)), "a.pdf")) == [rows]


def test_a_range_is_one_cell():
    rows = [["Sales", "10 - 12", "9 - 11"], ["Costs", "1 - 2", "3"]]
    assert rows_of(read(statement(*rows))) == [[["", "2024", "2023"], *rows]]


def test_a_table_under_a_new_title_is_not_joined_and_the_doubt_is_told():
    first, second = Table(LEDGER[:35]), Table(LEDGER[:5])
    found = documents.parse(
        built(Paragraph("Sales 2023"), first, PageBreak(), Paragraph("Sales 2024"), second), "a.pdf"
    )
    assert rows_of(found) == [LEDGER[:35], LEDGER[:5]]
    assert found.tables[0].notes == ["It may go on in Table 2, on page 2."]


def test_a_sideways_stamp_is_no_table_and_no_part_of_one():
    rows = [[f"Fleet {name}", "10", "20"] for name in "ABCDEFGH"]

    def draw(canvas):
        statement(*rows)(canvas)
        canvas.rotate(90)
        for at, text in enumerate(["Ref:2401.001", "[cs.CL]", "2", "Jan", "2024"]):
            canvas.drawString(540 + 70 * min(at, 1) + 35 * at, -25, text)

    found = read(draw)
    assert rows_of(found) == [[["", "2024", "2023"], *rows]]
    assert found.text.endswith("\n\nRef:2401.001 [cs.CL] 2 Jan 2024")


@pytest.mark.parametrize("angle", [90, 270])
def test_a_statement_that_is_printed_on_its_side(angle):
    rows = [["Sales", "$10", "$20", "$30", "$40"], ["Costs", "(1)", "2", "", "4"], ["Tax", "5", "6", "7", "8"]]

    def draw(canvas):
        canvas.translate(*((595, 0) if angle == 90 else (0, 842)))
        canvas.rotate(angle)
        statement(*rows, groups=[("Actual", 0, 1), ("Plan", 2, 3)], header=("H1", "H2") * 2, top=400)(canvas)

    assert rows_of(read(draw)) == [[["", "Actual H1", "Actual H2", "Plan H1", "Plan H2"], *rows]]


def test_a_first_row_with_no_figure_is_no_heading():
    rows = [["Port", "Kind", "Crates"], ["Skarn", "Fish", ""], ["Hamn", "Rope", "7"], ["Vardo", "Tar", "9"]]
    assert rows_of(documents.parse(built(Table(rows, colWidths=70)), "a.pdf")) == [rows]


def test_a_figure_in_merged_cells_is_added_once():
    rows = [["Port", "Kind", "Crates"], ["Skarn", "Fish", "7"], ["Skarn", "Rope", ""], ["Vardo", "Tar", "9"]]
    assert rows_of(documents.parse(built(Table(rows, style=[*GRID, ("SPAN", (2, 1), (2, 2))])), "a.pdf")) == [rows]


def test_prose_beside_a_table_is_no_part_of_it():
    rows = [["Depot", "Spring", "Autumn"], ["North", "7", "41"], ["South", "9", "12"], ["West", "3", "5"]]
    prose = [f"the boats came in with their {word} sails and all was well" for word in ("red", "blue", "grey") * 3]

    def draw(canvas):
        canvas.setFont("Helvetica", 9)
        for y, text in enumerate(prose):
            canvas.drawString(50, 700 - 11 * y, text)
        for y, row in enumerate(rows):
            for x, cell in enumerate(row):
                canvas.drawString(330 + 70 * x, 689 - 11 * y, cell)

    found = read(draw)
    assert rows_of(found) == [rows] and found.text.count("sails and all was well") == len(prose)
