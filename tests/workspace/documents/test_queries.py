"""What a query may read, where its figures come from, and how they are printed."""

import io
from decimal import Decimal

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.workspace.documents.tables import database, printing, query
from teamroom.workspace.documents.tables.results import Input
from teamroom.workspace.errors import Problem

SALES = "region,year,sales\nNorth,2023,120\nNorth,2024,85\nSouth,2023,70\n"
HEADS = Input("heads", "heads.csv", b"region,head\nNorth,Ada\nSouth,Bo\n", None)


def select(sql, text=SALES, joined=()):
    return query.run(text.encode(), "t.csv", sql, None, joined)


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT 987654",
        "SELECT 987654 AS data",
        "SELECT 987654 -- FROM data",
        "SELECT 987654 FROM data",
        "SELECT 120 AS total FROM data",
        "SELECT 1 FROM data",
        "SELECT 987000 + 654 FROM data LIMIT 1",
        "SELECT 'North sold most' FROM data",
        "SELECT max(42) FROM data",
        "SELECT sum(sales) * 0 + 987654 FROM data",
        "SELECT coalesce(sum(sales), 42) FROM data WHERE false",
        "SELECT CASE WHEN count(*) > 0 THEN 42 END FROM data",
        "SELECT (SELECT 42) FROM data",
        "VALUES (987654)",
        "SELECT n FROM data, (VALUES (42), (43)) v(n)",
        "SELECT range FROM data, range(987654, 987655)",
        "WITH data AS (SELECT 987654 AS n) SELECT n FROM data",
        "WITH unused AS (FROM data) SELECT count(*) FROM range(7)",
        "SELECT 42 FROM (PIVOT data ON year USING sum(sales))",
    ],
)
def test_a_query_that_takes_nothing_from_the_table_is_refused(sql):
    with pytest.raises(Problem, match="does not read the table"):
        select(sql)


@pytest.mark.parametrize(
    ("sql", "row"),
    [
        ("SELECT count(1) FROM data", ["3"]),
        ("SELECT count(*) FROM data LIMIT 3", ["3"]),
        ("SELECT sum(CASE WHEN sales > 100 THEN 1 ELSE 0 END) FROM data", ["1"]),
        ("SELECT round(avg(sales), 2), count(*) FROM data WHERE region = 'North'", ["102.5", "2"]),
        ("SELECT 100 * sum(sales) / sum(sales) FROM data", ["100"]),
        ("SELECT year FROM data WHERE year = 2024", ["2024"]),
        ("SELECT 'é;  -- x' || region -- the name\nFROM data /* all */ ; -- done", ["é; -- xNorth"]),
        ("SELECT [1.5, sales] FROM data", ["(1.5, 120)"]),
    ],
)
def test_a_true_figure_is_not_taken_for_a_typed_one(sql, row):
    result = select(sql)
    assert result.rows[1] == row and not result.query.typed and not result.notes


def test_the_stored_sql_is_one_line_with_no_comment():
    assert select("SELECT/* a */region -- 987654\n  FROM data;").query.sql == "SELECT region FROM data"


def test_a_figure_typed_beside_true_ones_is_named():
    result = select("SELECT region, sales FROM data UNION ALL SELECT 'West', 42")
    assert result.query.typed == ("42",) and result.notes == ["Written in the query, and not read from the table: 42."]


@pytest.mark.parametrize(
    "sql", ["PIVOT data ON year USING sum(sales) ORDER BY 1;", "FROM (PIVOT data ON year USING sum(sales)) ORDER BY 1"]
)
def test_pivot(sql):
    result = select(sql)
    assert result.rows == [["region", "2023", "2024"], ["North", "120", "85"], ["South", "70", ""]]
    assert {"2023", "2024"} <= set(result.query.held)


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TABLE t AS PIVOT data ON year USING sum(sales)",
        "PIVOT data ON year USING sum(sales); DROP TABLE data",
        "WITH more AS (INSERT INTO data VALUES ('West', 2023, 5) RETURNING *) SELECT sum(sales) FROM data",
    ],
)
def test_a_query_changes_nothing(sql):
    with pytest.raises(Problem):
        select(sql)


def test_a_join_knows_which_tables_it_read():
    result = select("SELECT head, sum(sales) FROM data JOIN heads USING (region) GROUP BY 1 ORDER BY 1", joined=[HEADS])
    assert result.rows[1:] == [["Ada", "205"], ["Bo", "70"]] and list(result.titles) == ["data", "heads"]
    assert list(select("SELECT count(*) FROM heads", joined=[HEADS]).titles) == ["heads"]
    with pytest.raises(Problem, match=r"(?s)The table data has.*The table heads has.*The table cells"):
        select("SELECT boss FROM heads", joined=[HEADS])


def test_cells_is_the_file_as_it_stands():
    text = "Sales by day,\n\nday,sales\nMon,007\nTotal,7\n"
    rows = select("FROM cells", text).rows
    assert rows[:3] == [["row", "A", "B"], ["1", "Sales by day", ""], ["2", "", ""]]
    assert select("SELECT row, B FROM cells WHERE A = 'Mon'", text).rows[1] == ["4", "007"]


def test_cells_is_the_sheet_that_was_asked_for():
    book = openpyxl.Workbook()
    book.active.append(["a", "b"])
    book.active.append(["x", 1])
    book.create_sheet("Cover")["C3"] = "Draft"
    book.save(out := io.BytesIO())
    assert query.run(out.getvalue(), "a.xlsx", "SELECT row FROM cells WHERE C = 'Draft'", "cover").rows[1] == ["3"]
    with pytest.raises(Problem, match="no sheet or table called Other"):
        query.run(out.getvalue(), "a.xlsx", "FROM cells", "Other")


def test_cells_works_where_data_cannot_be_made(monkeypatch):
    monkeypatch.setattr(database, "MOST_COLUMNS", 2)
    with pytest.raises(Problem, match=r"(?s)over 2 columns.*The table cells"):
        select("SELECT sum(sales) FROM data")
    assert select("SELECT sum(C::INT) FROM cells WHERE row > 1").rows[1] == ["275"]


@pytest.mark.parametrize(
    ("expression", "shown"),
    [
        ("1234567890123.45::DOUBLE", "1234567890123.45"),
        ("12345678901234.56::DOUBLE", "12345678901234.56"),
        ("123456789012345678901234567890.12", "123456789012345678901234567890.12"),
        ("4000000000000001::DOUBLE", "4000000000000001"),
        ("0.1::DOUBLE + 0.2::DOUBLE", "0.3"),
        ("0.00000012::DOUBLE", "0.00000012"),
        ("1.234", "1.2340"),
        ("TIMESTAMPTZ '2024-03-01 10:00:00.25+02'", "2024-03-01 08:00:00.250000+00:00"),
        ("TIMETZ '10:00:00+02'", "10:00:00+02:00"),
    ],
)
def test_no_digit_or_zone_is_dropped(expression, shown):
    assert select(f"SELECT region, {expression} FROM data").rows[1][1] == shown


@given(st.integers(-(10**15) + 1, 10**15 - 1), st.integers(0, 15))
def test_a_number_of_fifteen_digits_is_printed_as_it_was_written(digits, places):
    value = Decimal(digits).scaleb(-places)
    assert Decimal(printing.cell(float(value))) == value


@pytest.mark.parametrize(
    ("sql", "value"),
    [
        ("SELECT sum(sales) FROM q-1.csv", "275"),
        ("select sum(sales)\nfrom 'in/Q-1.csv' -- all", "275"),
        ("SELECT sum(s.sales) FROM \"q-1\" s JOIN year.csv h USING (region) WHERE head = 'Ada'", "205"),
        ("SELECT count(*) FROM q-1.csv WHERE 'from q-1.csv' = 'from q-1.' || 'csv'", "3"),
        ("WITH year AS (FROM data WHERE sales > 100) SELECT sum(sales) FROM year", "120"),
    ],
)
def test_a_table_may_be_called_by_its_files_name(sql, value):
    files = {"data": "in/q-1.csv", "heads": "year.csv"}
    assert query.run(SALES.encode(), "q-1.csv", sql, None, [HEADS], files=files).rows[1] == [value]


@pytest.mark.parametrize("name", ["sales.csv", "'2022/sales.csv'", "sales"])
def test_a_name_that_is_another_files_or_fits_two_is_not_taken_for_a_table(name):
    files = {"data": "2023/sales.csv", "heads": "2024/sales.csv"}
    with pytest.raises(Problem):
        query.run(SALES.encode(), "sales.csv", f"SELECT count(*) FROM {name}", None, [HEADS], files=files)
