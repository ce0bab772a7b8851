"""No cell of a sheet is lost to a query: it is in the table, or quoted in a note, or counted in one."""

import io
import random
import re
from itertools import count

import duckdb
import openpyxl
import pytest
from openpyxl.comments import Comment

from teamroom.workspace.documents.tables import layout, loading, query, results
from teamroom.workspace.documents.tables.grid import Grid
from tests.workspace.documents.test_layouts import as_csv, workbook

PORTS = [["Port", "In", "Out"], ["Skarn", 17, 5], ["Vardo", 29, 8], ["Oslo", 31, 6]]


def notes_on(data, sql='SELECT sum("In") FROM data', sheet=None):
    result = query.run(data, "t.xlsx", sql, sheet)
    assert all(note in result.about for note in result.notes)
    return " ".join(results.as_notes(result.notes))


def untidy_sheet(draw):
    """Tables with words strewn over and around them. No two cells are alike, so each can be looked for."""
    serial = count(1001)

    def word():
        name = "".join(chr(ord("a") + int(digit)) for digit in str(next(serial)))
        forms = ["{}q"] * 6 + ["({}q)", "Note: {}q", "{}q is in thousands of crates", "{}q" + " and so on" * 50]
        return draw.choice(forms).format(name)

    def strewn(width, share):
        return [word() if draw.random() < share else "" for _ in range(width)]

    rows, width = [], draw.randint(2, 6)
    for _ in range(draw.choice([1, 1, 2, 3])):
        rows += [strewn(width, draw.choice([0, 0.3])) for _ in range(draw.choice([0, 1, 3, 25]))]
        rows += [strewn(width, draw.choice([0.5, 1, 1])) for _ in range(draw.randint(1, 3))]
        body = [[word(), *(next(serial) * 1009 for _ in range(width - 1))] for _ in range(draw.randint(1, 8))]
        if len(body) > 1 and draw.random() < 0.4:
            body.append([f"Total {word()}", *(sum(column) for column in list(zip(*body, strict=True))[1:])])
        for row in body:
            rows += [strewn(width, 0.3)] if draw.random() < 0.15 else []
            rows.append(list(map(str, row)))
    rows += [strewn(width, 0.3) for _ in range(draw.choice([0, 2, 30]))]
    margin, share = draw.randint(0, 3), draw.choice([0.05, 0.4])
    return [row + strewn(margin, share) for row in rows]


def test_every_cell_is_in_the_table_or_quoted_or_counted():
    with duckdb.connect() as db:
        for seed in range(120):
            rows = untidy_sheet(random.Random(seed))
            cells = [cell for row in rows for cell in row if cell]
            for found in layout.tables_in(Grid("S", rows, [[""] * len(row) for row in rows])):
                db.execute("DROP TABLE IF EXISTS data")
                notes = results.as_notes(note for _, note in loading.load(db, found.table, "data").notes)
                data = db.execute("FROM data")
                given = f"{data.description} {data.fetchall()} {notes}"
                missing = [cell for cell in cells if cell not in given]
                counts = re.findall(r"Not quoted(?: in full)?: ([\d,]+)", " ".join(notes))
                counted = sum(int(each.replace(",", "")) for each in counts)
                assert len(missing) <= counted <= len(cells), (seed, missing)
                assert not any(note.endswith("…") for note in notes if not note.startswith('"')), seed


@pytest.mark.parametrize("save", [workbook, as_csv])
@pytest.mark.parametrize(
    ("rows", "note"),
    [
        ([[None, None, "in crates"], [], *PORTS], "C1 “in crates”"),
        ([[*PORTS[0], "in crates"], *PORTS[1:]], "D1 “in crates”"),
        ([PORTS[0], [None, None, "(crates)"], *PORTS[1:]], "C2 “(crates)”"),
        ([*PORTS[:2], [*PORTS[2], None, "all in crates"], PORTS[3]], "E3 “all in crates”"),
        ([*PORTS[:3], ["From here in crates"], PORTS[3]], "A4 “From here in crates”"),
        (
            [*PORTS, [], *([f"{at}) A note on a port."] for at in range(1, 6)), ["All in crates."]],
            "A11 “All in crates.”",
        ),
    ],
)
def test_words_reach_a_query_on_another_column_and_no_unit_is_claimed(save, rows, note):
    notes = notes_on(save(rows))
    assert note in notes and '"In":' not in notes and "Not quoted" not in notes


def test_a_title_reaches_each_table_of_its_sheet():
    later = [["Fish", "In"], ["Cod", 400], ["Ling", 70], ["Sprat", 9]]
    data = workbook([["Landings, in crates"], [], *PORTS, [], ["By kind"], *later])
    notes = notes_on(data, sheet="Sheet 2")
    assert "A1 “Landings, in crates”" in notes and "A8 “By kind”" in notes
    assert "Not quoted in full: 9 other cells of the sheet. The table is in rows 9 to 12" in notes


def test_the_nearest_are_quoted_and_the_rest_counted():
    notes = notes_on(workbook([*PORTS, [], *([f"Note {at}: {'and so on ' * 9}"] for at in range(100))]))
    quoted = re.findall(r"Note (\d+)", notes)
    assert quoted == list(map(str, range(7))) and "93 other cells" in notes


def test_the_words_of_long_totals_are_whole():
    label = "Total of northern ports and neighbouring islands, in thousands of standard crates"
    rows = [["Port", "In", *(f"c{at}" for at in range(80))], ["x", *[1500] * 81], ["y", *[2700] * 81]]
    notes = notes_on(as_csv([*rows, [label, *[4200] * 81]]))
    assert f"row 4 “{label}”. Not quoted: 81 of their cells" in notes


def test_a_total_above_its_group_names_it():
    rows = [["Size", "In"], ["All boats, total", 70], ["Small", 30], ["Large", 40]]
    data = workbook([*rows, ["Taxed boats, total", 25], ["Small", 6], ["Large", 19]])
    result = query.run(data, "t.xlsx", """SELECT section, "In" FROM data WHERE Size = 'Small'""", None)
    assert result.rows[1:] == [["All boats, total", "30"], ["Taxed boats, total", "6"]]
    assert "The column section names the totals" in " ".join(result.notes)


def test_a_total_below_its_group_does_not_name_the_next():
    data = b"Kind,Share\nCod,30\nLing,70\nTotal fish,100\nNets,45\nPots,55\nTotal gear,100"
    assert query.run(data, "t.csv", "FROM data", None).rows[3] == ["Nets", "45"]


def test_a_mark_in_the_next_column_is_noted_on_the_figures():
    rows = [["Port", "In", None, "Out"], ["Skarn", 17, "x", 5], ["Vardo", 29, None, 8], ["Oslo", 31, "**", 6]]
    assert 'a mark beside them, in "column 3": “x”, “**”' in notes_on(workbook(rows))


@pytest.mark.parametrize("numbers", [[None, "(1)", "(2)", "(3)"], [1, 2, 3, 4]])
def test_a_row_that_numbers_the_columns_is_not_added(numbers):
    data = as_csv([["Port", "In", "Out", "Lost"], numbers, ["Skarn", 17, 5, 2], ["Vardo", 29, 8, 7]])
    assert query.run(data, "t.csv", "SELECT count(*), sum(#2) FROM data", None).rows[1] == ["2", "46"]


def test_a_comment_reaches_the_result():
    sheet = openpyxl.load_workbook(io.BytesIO(workbook(PORTS))).active
    sheet["B1"].comment = Comment("In crates", "Ada")
    sheet.parent.save(out := io.BytesIO())
    assert "“Comment on B1: In crates”" in notes_on(out.getvalue())
