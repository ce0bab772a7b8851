"""How tables in sheets and CSV files are found and typed, and what is said of it."""

import csv
import io
import random
from decimal import Decimal

import duckdb
import openpyxl
import pytest
import xlsxwriter
import xlwt
from openpyxl.styles import Alignment

from teamroom.workspace import documents
from teamroom.workspace.documents.readers import sheets
from teamroom.workspace.documents.tables import delimited, layout, loading, query, raw
from teamroom.workspace.documents.tables.columns import Columns
from teamroom.workspace.documents.tables.grid import Grid
from teamroom.workspace.errors import Problem


def workbook(rows, merged=(), indents=()):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    for number, indent in enumerate(indents, 1):
        sheet.cell(number, 1).alignment = Alignment(indent=indent)
    sheet.parent.save(out := io.BytesIO())
    return out.getvalue()


def as_csv(rows, delimiter=","):
    csv.writer(out := io.StringIO(), delimiter=delimiter).writerows(rows)
    return out.getvalue().encode()


def tables(data):
    if data.startswith(sheets.SIGNATURES):
        return sheets.read(data, "t.xlsx").tables
    return [each.table for each in delimited.tables_in(data, "t.csv")]


@pytest.fixture(scope="module")
def ask():
    """A query's rows on one table of a file, and the table's notes as one text."""
    with duckdb.connect() as db:

        def ask(data, sql, table=0):
            db.execute("DROP TABLE IF EXISTS data")
            loaded = loading.load(db, tables(data.encode() if isinstance(data, str) else data)[table], "data")
            return db.execute(sql).fetchall(), " ".join(note for _, note in loaded.notes)

        yield ask


either = pytest.mark.parametrize("save", [workbook, as_csv])


@pytest.mark.parametrize(
    ("text", "total", "note"),
    [
        ("day,b\n2024-05-01,150\n2024-05-02,50\n2024-05-03,200\n2024-05-04,400", 800, "row 5 “2024-05-04, 400”"),
        ("a,b,c\nx,110,7\ny,230,9\nz,340,16", 680, "might be a total: row 4"),
        ("a,b\nWorld,75\nx,20\ny,30\nz,25", 150, "might be a total: row 2"),
        ("a,b\nx,15\ny,25\nz,40\nAll ports,80", 80, "Left out as totals: row 5"),
        ("a,b\nAll ports,80\nx,15\ny,25\nz,40", 80, "Left out as totals: row 2"),
        ("id,k,n,b\n1,p,x,15\n2,q,y,25\n,,Total,40", 40, "Left out as totals"),
        ("b,a\n15,x\n25,y\n40,Total", 40, "Left out as totals"),
        ("id,b\n1,15\n2,25\n3,7\nTotal,47", 47, "Left out as totals"),
        ("a,b\nx,333\ny,333\nz,333\nTotal,1000", 999, "Left out as totals"),
        ("a,b\nShell,50\nEni,40\nTotal,70", 160, "Labelled like a total, but kept"),
        ("a,b\nx,5\ny,7\nAverage,6", 18, "might be worked out from other rows: row 4"),
        ("a,b\nx,5\nTotal,5", 5, "Left out as totals"),
        ('a,b\n"x,10\ny,20\nz 5",30\nw,1', 31, "Lines 2 to 4 look like rows"),
        ("y,b\nMINES,\n2020,4\n2021,5\nFARMS,\n2020,7\n2021,9\nTOTAL,\n2020,11\n2021,14", 25, "as totals: row 9"),
        ("sex,y,b\nM,2020,41\nM,2021,52\nF,2020,70\nF,2021,93\nP,2020,111\nP,2021,145", 512, "a total: row 6"),
        ("a,b\n2020,41\n2021,52\n2022,70\n\nChange in %,35", 198, "worked out from other rows: row 6"),
        ("k,a,b\np,x,5\np,y,6\np,Total,11\nq,x,5\nq,Total,9\nr,x,1\nr,Total,8", 45, "but kept, as the figures"),
        ("a,b\nN total,30\nx,10\ny,20\nS total,12\nz,5\nw,7", 42, "row 2 “N total, 30”, row 5"),
        ("sex,year,b\nM,2020,4\nM,2021,5\nF,2020,7\nF,2021,9\nTotal,2020,11\nTotal,2021,14", 25, "row 6"),
        ("a,b\nTotal,507\nMen,203\nWomen,304\nYoung,151\nOld,356", 1014, "count the same thing again"),
        ("a,b\nFish,52\n  Cod,12\n  Ling,40\nRope,9", 61, "Left out as totals: row 2"),
        ("a,b\nFish,52\n  of which cod,12\nRope,9", 73, "might include the rows that are indented"),
        ("a,b,c\nN,5120,977\nx,2019,431\ny,3101,546\nS,811,1500\nz,307,649\nw,504,851", 11862, "row 2 “N, 5120"),
    ],
)
def test_a_row_leaves_only_on_evidence_and_a_doubtful_one_is_named(ask, text, total, note):
    rows, notes = ask(text, "SELECT sum(b) FROM data")
    assert rows == [(total,)] and note in notes


def test_an_outline_keeps_its_leaves_and_what_they_are_under(ask):
    rows = [["Catch", "t"], ["Sea", 70], ["White", 45], ["Cod", 15], ["Ling", 30], ["Oily", 25], ["Sprat", 25]]
    found, notes = ask(workbook(rows, indents=[0, 0, 1, 2, 2, 1, 2]), "FROM data")
    assert found == [("Cod", 15, "Sea > White"), ("Ling", 30, "Sea > White"), ("Sprat", 25, "Sea > Oily")]
    assert "row 2 “Sea, 70”, row 3 “White, 45”, row 6 “Oily, 25”" in notes


def test_an_outline_in_xls(ask):
    sheet = (book := xlwt.Workbook()).add_sheet("S")
    for at, (label, value, indent) in enumerate([("a", "b", 0), ("Sea", 7, 0), ("Cod", 3, 1), ("Ling", 4, 1)]):
        sheet.write(at, 0, label, xlwt.easyxf(f"align: indent {indent}"))
        sheet.write(at, 1, value)
    book.save(out := io.BytesIO())
    assert ask(out.getvalue(), "SELECT sum(b) FROM data")[0] == [(7,)]


@pytest.mark.parametrize(
    ("formula", "total"), [("=SUM(B2:B3)", 5), ("=SUBTOTAL(9,$B$2:$B$3)", 5), ("=B2+B3", 5), ("=SUM(A2:A3)", 10)]
)
def test_a_formula_that_adds_up_its_column_marks_a_total(ask, formula, total):
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["a", "b"], ["x", 2], ["y", 3], ["Norway"]]):
            sheet.write_row(at, 0, row)
        sheet.write_formula("B4", formula, value=5)
    assert ask(out.getvalue(), "SELECT sum(b) FROM data")[0] == [(total,)]


@either
def test_units_and_sections(ask, save):
    rows = [["Year", "Boats", "Fees"], [None, "'000", "£m"], ["COAST"], ["2021-22", 9, 41], ["2022-23", 8, 43]]
    data = save([*rows, ["LAKES"], ["2021-22", 4, 51], ["2022-23", 3, 52]])
    found, notes = ask(data, "SELECT count(*), min(Boats), arg_min(section, Boats) FROM data")
    assert found == [(4, 3, "LAKES")] and "“'000”" in notes and "“£m”" in notes
    text = documents.parse(data, "t.xlsx").text
    assert text.endswith("LAKES; Year: 2022-23; Boats ('000): 3; Fees (£m): 52")


def test_a_header_of_three_rows_with_spacers_and_a_year_beside_its_months(ask):
    rows = [
        ["Landings"],
        [],
        [None, None, "All fish", None, None, None, "Port"],
        [None, None, None, None, None, None, "Skarn", None, "Vardo"],
        [None, None, "Raw", None, "Trend", None, "Raw", None, "Raw"],
        [2024, "Dec", 80, None, 81, None, 35, None, 45],
        [2025, "Jan", 90, None, 91, None, 36, None, 54],
        [None, "Feb", 97, None, 99, None, 39, None, 58],
    ]
    sql = 'SELECT "column 1", "column 2", "All fish Trend" FROM data WHERE "Port Vardo Raw" = 58'
    found, notes = ask(workbook(rows, ["C3:E3", "G3:I3"]), sql)
    assert found == [(2025, "Feb", 99)] and "Rows 3 to 5" in notes and "given the label above" in notes


@either
def test_a_heading_that_is_not_merged_covers_the_labels_that_repeat(ask, save):
    rows = [[None, 2023, None, 2024], ["Port", "In", "Out", "In", "Out"], ["x", 1, 2, 3, 4], ["y", 5, 6, 7, 9]]
    found, notes = ask(save(rows), 'SELECT sum("2024 Out") FROM data')
    assert found == [(13,)] and "taken to cover" in notes


@either
def test_rows_of_metadata_describe_their_columns(ask, save):
    rows = [[None, "Jobs", "Jobs"], ["Unit", "000", "000"], ["Kind", "Trend", "Raw"], ["No. Obs", 2, 2]]
    data = save([*rows, ["Code", "A12K", "A13L"], ["2024-01-01", 50, 51], ["2024-02-01", 60, 62]])
    found, notes = ask(data, 'SELECT count(*), sum("Jobs (Raw)") FROM data')
    assert found == [(2, 113)] and "Unit: 000; Kind: Raw; No. Obs: 2; Code: A13L" in notes


@either
@pytest.mark.parametrize("between", [[], [[]], [["Market"]], [[], ["Market"], []]])
def test_stacked_tables(ask, save, between):
    data = save([["Port", "Boats"], ["Skarn", 7], ["Vardo", 9], *between, ["Fish", "Price"], ["Cod", 400]])
    assert ask(data, "SELECT sum(Boats) FROM data")[0] == [(16,)]
    assert ask(data, "FROM data", 1)[0] == [("Cod", 400)]


@either
@pytest.mark.parametrize("cell", ["Unknown", "N/A", "see below", None])
@pytest.mark.parametrize("place", range(4))
def test_a_row_with_no_value_is_a_row(ask, save, cell, place):
    rows = [["Skarn", 7], ["Vardo", 9], ["Oslo", 2000]]
    rows.insert(place, ["Bergen", cell])
    assert ask(save([["Port", "Boats"], *rows]), "SELECT count(*), sum(Boats) FROM data")[0] == [(4, 2016)]


@either
@pytest.mark.parametrize(
    "head",
    [
        [["Port", "Boats"], [None, "(000s)"]],
        [["Port", "Boats"], ["Unit", "hulls"]],
        [["Source:", "Harbour office"], ["Rows:", 2], [], ["Port", "Boats"]],
        [["Source", "Harbour office"], ["Updated", "2024-01-05"], ["Port", "Boats"]],
    ],
)
def test_what_stands_around_a_header_is_no_row_and_is_noted(ask, save, head):
    found, notes = ask(save([*head, ["Skarn", 7], ["Vardo", 9]]), "SELECT count(*), min(Boats) FROM data")
    assert found == [(2, 7)] and notes


@either
def test_the_labels_may_be_named_on_a_row_of_their_own(ask, save):
    data = save([[None, None, "In", "Out"], ["Port", "Kind"], ["Skarn", "Fish", 1, 2], ["Vardo", "Rope", 3, 5]])
    assert ask(data, "SELECT count(*), min(Kind), sum(Out) FROM data")[0] == [(2, "Fish", 7)]


def test_a_dash_among_units_is_no_unit(ask):
    found, notes = ask("Port,Boats,Fee\n,-,$\nSkarn,7,2\nVardo,9,3", "SELECT count(*) FROM data")
    assert found == [(2,)] and "heading is “$”" in notes and "heading is “-”" not in notes


def test_a_numbered_title_is_no_row(ask):
    rows = [[1, "Visits to the coast by month"], [None, None, None, "thousands"], [None, None, "In", "Out"]]
    found, notes = ask(workbook([*rows, [2024, "Jan", 5, 6], [None, "Feb", 7, 8]]), "SELECT sum(Out) FROM data")
    assert found == [(14,)] and "“thousands”" in notes


def test_ages_beneath_a_merged_heading_are_labels(ask):
    data = workbook([[None, "Age"], ["Sex", 15, 16, 18], ["M", 5, 6, 7], ["F", 1, 1, 1]], ["B1:D1"])
    assert ask(data, 'SELECT sum("Age 16") FROM data')[0] == [(7,)]


@pytest.mark.parametrize(("first", "count"), [("North", 4), ("Oslo", 6)])
def test_a_label_alone_heads_rows_unless_other_rows_have_it(ask, first, count):
    text = f"Port,Boats\n{first},\nSkarn,7\nVardo,9\nSouth,\nOslo,5\nKiel,3"
    assert ask(text, "SELECT count(*) FROM data")[0] == [(count,)]


def test_a_merged_amount_that_looks_like_a_year_is_added_once(ask):
    data = workbook([["a", "b"], ["x", 2000], ["y"], ["z", 7]], ["B2:B3"])
    assert ask(data, "SELECT sum(b) FROM data")[0] == [(2007,)]


@pytest.mark.parametrize(
    ("text", "total", "note"),
    [
        ('size,b\n"6,8","1,500"\n"8,10","2,250"', "3750", "taken as 1500"),
        ("part;b\n1.1;1.500\n1.2;2.250", "3750", "taken as 1500"),
        ("a;b\nx;1,500\ny;2,250", "3.75", "taken as 1.5"),
        ("a,b\nx,1.500\ny,2.250", "3.75", ""),
        ("a;b\nx;1.500\ny;2.25", "3.75", ""),
        ("a;b\nx;1.5\ny;2,25", "3.75", "both decimal points and decimal commas"),
        ('a,b\nx,△747\ny,1000\nz,"▲1,000.5"', "-747.5", "minus sign, as in Japanese accounts"),
        ("a,b\nx,▲5\ny,▼2\nz,0", "3", "▼ was read as a fall"),
        ("a,b\nx,▲5\ny,▲2", "7", "▲ was read as a rise"),
        ('a,b\nx,"$1,263"\ny,"2,000"', "3263", "Some of its figures are in $, and the others show no unit."),
        ('a,b\nx,"R$1,263"\ny,"R$2,000"', "3263", "two ways"),
        ("a,b\nx,40.00-\ny,100.00", "60", ""),
        ("a;b\nx;1.040,00 -\ny;100,00", "-940", ""),
        ("a,b\nx,1234567890123.45\ny,0.01", "1234567890123.46", ""),
        ("a,b\nx,9007199254740993\ny,12345678901234567890", "12354686100489308883", ""),
        ("a,b\nx,<5\ny,10", "15", "units differ"),
        ("a,b\nx,1,200\ny,5\nz,7", "13", "more cells than the header"),
    ],
)
def test_a_number_is_read_exactly_from_its_column_and_the_dialect(ask, text, total, note):
    rows, notes = ask(text, "SELECT sum(b) FROM data")
    assert rows == [(Decimal(total),)] and note in notes and bool(note) == bool(notes)


def test_an_amount_in_dollars_is_in_no_doubt(ask):
    assert ask('a,b\nx,"$1,263"\ny,$5', "SELECT sum(b) FROM data") == (
        [(1268,)],
        '"b": Its figures are written with “$”.',
    )


@pytest.mark.parametrize(("form", "total"), [("#,##0,", "9.778"), ("0.0,", "9.778"), ("0.000,,", "0.009778")])
def test_a_number_that_is_shown_in_thousands_drops_no_digit(ask, form, total):
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["a", "x", "y"])
        sheet.write_column("B1", ["b", 8258, 1520], book.add_format({"num_format": form}))
    assert ask(out.getvalue(), "SELECT sum(b) FROM data")[0] == [(Decimal(total),)]


def test_a_unit_that_is_merged_over_columns_is_that_of_each(ask):
    data = workbook([["a", "In", "Out"], [None, "(000)"], ["x", 5, 6], ["y", 7, 9]], ["B2:C2"])
    assert ask(data, "SELECT sum(Out) FROM data")[1].count("heading is “(000)”") == 2


def test_rows_whose_figures_are_all_merged_are_one_row(ask):
    rows = [["a", "b", "c"], ["Sex", 5, 6], ["Male"], ["Female", 7, 9]]
    found, notes = ask(workbook(rows, ["B2:B3", "C2:C3"]), "FROM data")
    assert found == [("Sex / Male", 5, 6), ("Female", 7, 9)] and "rows 2 to 3" in notes


@pytest.mark.parametrize(
    ("cells", "rows"), [("B2:B3", [["x", 5, 6], ["y", None, 8]]), ("B2:C2", [["x", 5], ["y", 7, 8]])]
)
def test_a_figure_that_is_merged_over_some_cells_is_named(ask, cells, rows):
    assert f"given only in the first: {cells}" in ask(workbook([["a", "b", "c"], *rows], [cells]), "FROM data")[1]


def test_hidden_rows_and_columns_of_xls_are_read(ask):
    sheet = (book := xlwt.Workbook()).add_sheet("S")
    for at, row in enumerate([["a", "old", "b"], ["x", 1, 3], ["y", 2, 4.26], ["z", 5, 8]]):
        for column, value in enumerate(row):
            sheet.write(at, column, value, xlwt.easyxf(num_format_str="0"))
    sheet.row(1).hidden = sheet.col(1).hidden = True
    book.save(out := io.BytesIO())
    assert ask(out.getvalue(), "SELECT sum(old), sum(b) FROM data")[0] == [(8, Decimal("15.26"))]


def test_a_total_of_totals_with_no_label_is_named(ask):
    rows = [["Land", 5931, 2477], ["N", 5120, 977], ["x", 2019, 431], ["y", 3101, 546], ["S", 811, 1500]]
    rows += [["z", 307, 649], ["w", 504, 851], ["Town", 713, 88]]
    assert "might be a total: row 2 “Land" in ask(as_csv([["a", "b", "c"], *rows]), "FROM data")[1]


@pytest.mark.parametrize("formula", ["=B2*1.1", "=AVERAGE(B2:B4)", "=B4-B2"])
def test_a_row_that_a_formula_works_out_from_others_is_named(ask, formula):
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([["a", "b", "c"], ["x", 20], ["y", 31], ["z", 47], ["Goal"]]):
            sheet.write_row(at, 0, row)
        sheet.write_formula("B5", formula, value=22)
        for at in range(2, 6):  # a running balance sets no row apart
            sheet.write_formula(f"C{at}", f"=N(C{at - 1})+B{at}", value=at**3)
    notes = ask(out.getvalue(), "FROM data")[1]
    assert notes == "Kept, though it might be worked out from other rows: row 5 “Goal, 22, 125”."


def test_a_sheet_drops_no_digit(ask):
    data = workbook([["a", "b"], ["x", 1234567890123.45], ["y", 0.01]])
    assert ask(data, "SELECT sum(b) FROM data")[0] == [(Decimal("1234567890123.46"),)]


@pytest.mark.parametrize(("name", "other"), [("b", "3.1"), ("Version", "3.9")])
def test_versions_stay_apart(ask, name, other):
    assert ask(f"a,{name}\nx,{other}\ny,3.10", f"SELECT {name} FROM data")[0] == [(other,), ("3.10",)]


def test_time_zones_count(ask):
    text = "a,b\nlate,2024-03-01T09:00:00-05:00\nearly,2024-03-01T12:00:00+01:00\nlast,2024-03-01 15:00 UTC"
    rows, notes = ask(text, "SELECT a, hour(b) FROM data ORDER BY b")
    assert rows == [("early", 11), ("late", 14), ("last", 15)] and "UTC" in notes


@pytest.mark.parametrize("rest", ["", "\n", "\nz,3\nw,4\n", '\nz,3\n"w",4\nv,5\n'])
def test_an_unclosed_quote_is_an_error_with_its_line(rest):
    with pytest.raises(Problem, match="quote on line 4 that is never closed"):
        query.run(f'a,b\n"x\nx",1\n"y,2{rest}'.encode(), "t.csv", "SELECT sum(b) FROM data", None)


def test_quotes_that_lose_no_row_are_read(ask):
    assert ask('a,b\n5" pipe,1\n"two\nlines" ,2\n"The" end,4', "SELECT sum(b) FROM data")[0] == [(7,)]


@pytest.mark.parametrize("seed", range(150))
def test_any_plain_table_of_numbers_sums_to_its_true_sum(ask, seed):
    draw = random.Random(seed)
    height, width, places = draw.randint(1, 30), draw.randint(1, 4), draw.choice([0, 0, 1, 2, 3])
    low, high = draw.choice([(0, 4), (1, 10), (-50, 50), (1900, 2100), (0, 3000), (0, 10**6), (0, 10**14)])
    values = [[Decimal(draw.randint(low, high)).scaleb(-places) for _ in range(width)] for _ in range(height)]
    if height > 2 and high < 10**7 and draw.random() < 0.4:
        at = draw.choice([0, height - 1, draw.randrange(height)])
        values[at] = [sum(column) - column[at] for column in zip(*values, strict=True)]
    label = draw.choice([None, "item {}".format, "2024-01-{:02}".format, str, lambda at: "NSEW"[at % 4]])
    names = ["amount", "cost", "tax", "weight"][:width]
    rows = [[*(["key"] if label else []), *names]]
    rows += [[*([label(at)] if label else []), *row] for at, row in enumerate(values, 1)]
    sums = ", ".join(f"sum({name})" for name in names)
    found, notes = ask(draw.choice([as_csv, workbook])(rows), f"SELECT count(*), {sums} FROM data")
    assert found == [(height, *map(sum, zip(*values, strict=True)))] and "Left out" not in notes


def test_no_jumble_of_cells_is_an_error():
    texts = ["", "a", "Total", "2024", "5", "10", "15", "'000", "%", "n/a", "Source:", "Unit", "-", "1e99", "²"]
    for draw in map(random.Random, range(500)):
        width, some = draw.randint(1, 6), ["", *draw.sample(texts, draw.randint(3, 9))]
        rows = [draw.choices(some if draw.random() > 0.15 else [""], k=width) for _ in range(draw.randint(1, 9))]
        for found in layout.tables_in(Grid("S", rows, [[""] * width for _ in rows])):
            columns = Columns(found.table)
            assert found.text and {len(columns.typed(at).cells) for at in range(len(columns.header))} == {len(columns)}


@either
def test_a_plain_table_has_no_notes(ask, save):
    rows = [["Port", "Day", "Boats", "Fee"], ["Skarn", "2024-01-05", 17, 2.5], ["Vardo", "2024-01-06", 29, 7.25]]
    assert ask(save([*rows, ["Oslo", "2024-01-07", 31, 4]]), "SELECT sum(Boats) FROM data") == ([(77,)], "")


@pytest.mark.parametrize("form", ["0.0%", "$#,##0.00_);($#,##0.00)", '0.00"*|_<b>&"', ";;;", "hh:mm", "0.00E+00"])
def test_a_large_workbook_reads_as_a_small_one_does(monkeypatch, form):
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        sheet.write_row("B2", ["Port", "Share", "Code", "Coast"])
        sheet.merge_range("E3:E4", "North")
        for at, (port, share) in enumerate([("Skarn", 0.125), ("Vardo", 0.5)], 2):
            sheet.write(at, 1, port)
            sheet.write(at, 2, share, book.add_format({"num_format": form}))
            sheet.write(at, 3, at, book.add_format({"num_format": "000"}))
    small = sheets.read(out.getvalue(), "t.xlsx")
    monkeypatch.setattr(sheets, "MOST_CONVERTED", 0)
    assert sheets.read(out.getvalue(), "t.xlsx") == small and "Code: 002" in small.text


def test_raw_rows_stand_where_they_do_in_the_sheet():
    (sheet,) = raw.sheets_of(workbook([[], [None, "Title"], [], [None, "x", 1.5]]), "t.xlsx")
    assert sheet.rows == [["", "", ""], ["", "Title", ""], ["", "", ""], ["", "x", "1.5"]]


@pytest.mark.parametrize("other", ["TROMSØ Å", "Tromsø Å.", "Ｔromsø Å", "Tromsø A\u030a"])
def test_a_label_that_is_written_in_two_ways_is_named(ask, other):
    _, notes = ask(f"a,b\nTromsø Å,5\nOslo,7\n{other},9", "SELECT a, sum(b) FROM data GROUP BY a")
    assert f"count as different: “Tromsø Å” and “{other}”." in notes


@either
def test_a_heading_over_some_columns_is_noted_for_all(ask, save):
    rows = [[None, None, "Thousand crates", "Thousand crates"], ["Port", "Cod", "Ling", "Sprat"], ["x", 5, 6, 8]]
    assert "“Thousand crates”" in ask(save([*rows, ["y", 7, 9, 3]]), "SELECT sum(Cod) FROM data")[1]


def test_a_total_takes_no_row_from_the_table_beside_it(ask):
    found, notes = ask(
        "Port,In,Port,In\nSkarn,15,Kiel,7\nVardo,25,Bari,9\nTotal,40,Nice,4", "SELECT count(*) FROM data"
    )
    assert found == [(3,)] and "might be a total: row 4" in notes
