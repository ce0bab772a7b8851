import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.workspace import documents
from teamroom.workspace.documents.tables import bars, cells, loading, query, results
from teamroom.workspace.errors import Problem
from tests.support import samples

SALES = "city,sales\nKöln,5\nBonn,7\n"


def select(text, sql):
    return query.run(text.encode(), "t.csv", sql, None)


@pytest.mark.parametrize(
    "text",
    [
        'city,sales\nKöln,"1,234.5"\nBonn,-7\n',
        "Sales in 2024;;\n\ncity;sales\nKöln;1.234,5\n;\nBonn;−7\nTotal;1.227,5\n",
        "sep=;\ncity;sales\nKöln;1234,50 €\nBonn;-7 €\n",
        "Report, made by Ann\n\n\tCity \tSales (EUR)\n\tKöln\t1 234.5\n\tBonn\t(7)\n\tUlm\tn/a\n",
        "city|note|sales\nKöln|a, b|$1234.5\nBonn||-$7\nUlm||#DIV/0!\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_table_as_people_save_it(text, encoding):
    found = bars.bars(
        documents.parse(text.replace("\n", "\r\n").encode(encoding), "t.csv").tables, "t.csv", "city", "sales"
    )
    assert [(bar.label, bar.value) for bar in found.data] == [("Köln", 1234.5), ("Bonn", -7)]


def test_rows_with_one_label_are_added_up():
    found = bars.bars(documents.parse(b"a,b\nx,0.1\ny,5\nx,0.2", "t.csv").tables, "t.csv", "a", "b")
    assert [(bar.label, bar.value) for bar in found.data] == [("x", 0.3), ("y", 5)] and "added up" in found.notes[0]


def test_a_number_that_reads_two_ways_is_owned_up_to_and_a_wrong_column_is_explained():
    table = documents.parse(b'a,b\nx,"1,234"\ny,5', "t.csv")
    assert bars.bars(table.tables, "t.csv", "a", "b").notes == ["1,234 could be read two ways, and was taken as 1234."]
    sheet = documents.parse(samples.excel(S=[["a", "b"], ["x", 1.234], ["y", 5]]), "t.xlsx")
    assert bars.bars(sheet.tables, "t.xlsx", "a", "b").data[0].value == 1.234
    for value, told in [("c", "no column 'c'"), ("a", "has no numbers")]:
        with pytest.raises(Problem, match=told):
            bars.bars(table.tables, "t.csv", "a", value)


@pytest.mark.parametrize(
    ("text", "total", "note"),
    [
        ("a;b\nx;1.234,50 €\ny;-7,25 €\nSumme;1.227,25 €", "1227.25", "Left out as totals"),
        ("a,b\nx,1\ny,2\nTotal north,3\nz,4\nw,6\nTotal south,10\nGrand total,13", "13", "Total north"),
        ("a,b\nx,100\ny,250\nz,75\nYhteensä,425", "425", "Yhteensä"),
        ("a,b\nx,1\ny,2\nN Total,3\nz,4\nS Total,4\nGrand Total,7", "7", "N Total"),
        ("a,b\nTotal,35\nx,10\ny,20\nz,5", "35", "Total, 35"),
        ("a,b\nx,10\ny,20\n,30", "30", "Left out as totals"),
        ("a,b\nx,1\ny,2\nz,3\nw,6", "12", ""),
        ("a,b\nShell,5\nTotal,9\nEni,4", "18", "but kept"),
        ("a,b\nx,0.1\ny,0.2\nz,n/a", "0.3", "NULL for 1 cell with no number (n/a)"),
        ("a,b\nx,$5\ny,€7", "12", "units differ"),
        ('a,b\nx,"1,234"\ny,5', "1239", "two ways"),
        ("a,b\nx,5\n\ny,6\nz,7\na,b\nw,2", "20", ""),
    ],
)
def test_a_sum_and_a_chart_read_a_table_alike(text, total, note):
    result = select(text, "SELECT sum(b) FROM data")
    assert result.rows[1] == [total] and note in " ".join(result.notes) and bool(note) == bool(result.notes)
    drawn = bars.bars(documents.parse(text.encode(), "t.csv").tables, "t.csv", "a", "b")
    assert sum(bar.value for bar in drawn.data) == pytest.approx(float(total))


@pytest.mark.parametrize(
    ("texts", "kind", "first"),
    [
        (["13/02/2024", "01/03/2024"], "DATE", "2024-02-13"),
        (["2/13/24", "3/1/24"], "DATE", "2024-02-13"),
        (["01.02.2024", "01.03.2024"], "DATE", "2024-02-01"),
        (["5 March 2024", "6 March 2024"], "DATE", "2024-03-05"),
        (["2024-02-13T10:30", "2024-03-01"], "TIMESTAMP", "2024-02-13 10:30:00"),
        (["01/02/2024", "01/03/2024"], "VARCHAR", "01/02/2024"),
        (["00501", "10001"], "VARCHAR", "00501"),
        (["5 Main Street", "7 High Road", "9 Mill Lane"], "VARCHAR", "5 Main Street"),
        (["10⁶", "10³"], "VARCHAR", "10⁶"),
        (["12%", "7.5%"], "DECIMAL(38,1)", "12"),
    ],
)
def test_a_columns_type(texts, kind, first):
    text = "a,b\n" + "".join(f"x,{cell}\n" for cell in texts)
    assert select(text, "SELECT typeof(b), b FROM data").rows[1] == [kind, first]


@pytest.mark.parametrize(
    "text",
    ["```csv\na,b\nx,1\ny,2\nz,4\n```\n", "a,b\n,EUR\nx,1\ny,2\nz,4", "a,b\nx,1\ny,2\nz,4\n\nFrom our own books"],
)
def test_what_is_no_row_is_not_counted(text):
    assert select(text, "SELECT count(*), sum(b) FROM data").rows[1] == ["3", "7"]


def test_a_table_with_no_header_loses_no_row():
    assert select("Köln,5\nBonn,7\n", 'SELECT sum("column 2") FROM data').rows[1] == ["12"]
    assert select("team,1,2\nx,5,7\n", 'SELECT "2" FROM data').rows[1] == ["7"]


@pytest.mark.parametrize(
    ("sql", "told"),
    [
        ("SELECT sum(salez) FROM data", "salez"),
        ("DELETE FROM data", "one SELECT"),
        ("SELECT * FROM data; DROP TABLE data", "one SELECT"),
        ("COPY data TO 'out.csv'", "one SELECT"),
        ("SELECT * FROM data, read_text('secret.txt')", "no file or address"),
        ("SELECT * FROM data, glob('*')", "no file or address"),
        ("SELECT 42", "does not read the table"),
        ("SELECT count(*) FROM data, range(10000000000000)", "was stopped"),
    ],
)
def test_a_query_only_reads_its_table_and_an_error_shows_the_table(sql, told, tmp_path, monkeypatch):
    monkeypatch.setattr(query, "SECONDS", 0.5)
    (tmp_path / "secret.txt").write_text("Hush")
    with pytest.raises(Problem, match=told) as raised:
        select(SALES, sql)
    assert '"city" VARCHAR, "sales" BIGINT' in str(raised.value) and "Köln | 5" in str(raised.value)
    assert not (tmp_path / "out.csv").exists()


def test_a_long_result_is_cut_and_says_so():
    result = select(SALES, "SELECT * FROM data, range(500)")
    assert len(result.rows) == query.MOST_ROWS + 1 and "first 200 rows" in result.notes[0]


WORDS = st.text("ab|\"';-é", min_size=1, max_size=5)


@given(st.lists(WORDS, min_size=1, max_size=4), WORDS)
def test_names_and_cells_stay_text(texts, name):
    csv.writer(out := io.StringIO()).writerows([["key", name], *(["k", f"x{cell}"] for cell in texts)])
    result = select("sep=,\n" + out.getvalue(), "SELECT * FROM data")
    assert result.rows == [["key", name], *(["k", f"x{cell}"] for cell in texts)]
    assert results.as_table(results.as_text(result.rows)).rows == result.rows


@pytest.mark.parametrize(
    "sql", ["SELECT sum(sales) FROM data", "SELECT count(*) FROM data", "SELECT * FROM data", "FROM data"]
)
def test_a_large_table_gives_the_same_result(sql, monkeypatch):
    small = select(SALES, sql)
    monkeypatch.setattr(loading, "LARGE", 0)
    assert select(SALES, sql) == small


CELLS = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "$", "-", "("]),
    st.text("012.,", max_size=7),
    st.sampled_from(["", " €", ")"]),
)


@given(st.lists(CELLS, max_size=8), st.sampled_from(".,"))
def test_the_quick_way_to_read_numbers_agrees_with_the_slow(texts, mark):
    assert list(map(cells.reader(texts, mark), texts)) == [cells.number(text, mark) for text in texts]


@pytest.mark.parametrize("text", ["a,b\n" * 1_000_001, "," * 2000 + "\n" + "a,b\n" * 1000], ids=["long", "wide"])
def test_a_csv_file_of_too_many_cells_is_not_read_as_text(text):
    with pytest.raises(Problem, match=r"over 2,000,000 cells\. query_table takes up to 10,000,000"):
        documents.parse(text.encode(), "big.csv")
