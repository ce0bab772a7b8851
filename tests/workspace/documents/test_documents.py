import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.workspace import documents
from teamroom.workspace.documents import columns, office
from teamroom.workspace.errors import Problem
from teamroom.workspace.sources import collection
from tests.support import samples

NOTEBOOK = {"cells": [{"source": ["Café ", "time"], "outputs": [{"data": {"image/png": "AAAA", "text/plain": "42"}}]}]}
KINDS = {
    "a.pdf": (
        samples.pdf(["One line of the first page goes on and", "on to the next."], ["Two."]),
        "One line of the first page goes on and on to the next.\n\nTwo.",
    ),
    "a.docx": (samples.word("Café", "", "Two", table=["a", "b"]), "Café\n\nTwo\n\na | b"),
    "a.xlsx": (
        samples.excel(S=[["Sales"], [], ["City", "n"], ["Köln", 1.5]]),
        "Sheet S\nSales\n\nCity n\nCity: Köln; n: 1.5",
    ),
    "a.html": (
        "<meta charset=gbk><script>x</script><nav>Menu</nav><p>金牌 &amp;\n<b>银</b>牌<li>One".encode("gbk"),
        "金牌 & 银牌\n\nOne",
    ),
    "b.html": ("<meta charset=iso-8859-1><p>“Café”".encode("cp1252"), "“Café”"),
    "c.html": ("<meta charset=utf-8><p>Café".encode("utf-16"), "Café"),
    "a.json": (json.dumps({"rows": [{"name": "Café", "tags": [1, 2]}]}).encode(), "rows.name: Café\nrows.tags: 1, 2"),
    "a.ipynb": (json.dumps(NOTEBOOK).encode(), "Café time\n\n42"),
    "a.csv": ("Stadt;Wert\r\nKöln;1,5\r\n".encode("cp1252"), "Stadt Wert\nStadt: Köln; Wert: 1,5"),
}


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_reads_as_text(name):
    assert documents.parse(KINDS[name][0], name).text == KINDS[name][1]


@given(st.sampled_from(list(KINDS)), st.integers(0, 400), st.binary(max_size=20), st.booleans())
def test_a_damaged_file_is_read_or_named(name, at, noise, cut):
    data = KINDS[name][0]
    try:
        assert isinstance(documents.parse(data[:at] + noise + (b"" if cut else data[at + 5 :]), name).text, str)
    except Problem as problem:
        assert name in str(problem)


def test_what_cannot_be_read_is_named_and_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(office, "MOST_UNPACKED", 1000)
    files = {
        "scan.pdf": (samples.pdf([]), "probably a scan"),
        "locked.pdf": (samples.pdf(["Secret"], encrypted=True), "encrypted"),
        "locked.docx": (office.OLE + bytes(99), "encrypted"),
        "broken.pdf": (b"Not one", "damaged"),
        "bomb.docx": (samples.word("Text"), "unpacks to over"),
        "photo.png": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a text file"),
    }
    (folder := tmp_path / "docs").mkdir()
    for name, data in [*((name, data) for name, (data, _) in files.items()), (".hid.md", b"x"), ("~$a.docx", b"x")]:
        (folder / name).write_bytes(data)
    (folder / "paper.pdf").write_bytes(samples.pdf(["First."], ["Second page."], title="Tides"))
    found = collection.Sources([str(folder), str(folder / "paper.pdf")])
    assert found.skipped.keys() == files.keys() and all(why in found.skipped[name] for name, (_, why) in files.items())
    (cut,) = found.files.values()
    assert (cut.place(cut.passages[1]), cut.about.title, cut.about.date) == ("paper.pdf, page 2", "Tides", "2024-01-02")


def test_only_a_changed_file_is_read_again(library, monkeypatch):
    read, original = [], documents.read
    monkeypatch.setattr(documents, "read", lambda path, name: read.append(name) or original(path, name))
    collection.Sources(library)
    Path(library[0], "market.txt").write_text("Now it sells kelp.")
    assert collection.Sources(library).files["market.txt"].passages[0].text == "Now it sells kelp."
    assert read[3:] == ["market.txt"]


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
    found = columns.bars(
        documents.parse(text.replace("\n", "\r\n").encode(encoding), "t.csv"), "t.csv", "city", "sales"
    )
    assert [(bar.label, bar.value) for bar in found.data] == [("Köln", 1234.5), ("Bonn", -7)]


def test_rows_with_one_label_are_added_up():
    found = columns.bars(documents.parse(b"a,b\nx,0.1\ny,5\nx,0.2", "t.csv"), "t.csv", "a", "b")
    assert [(bar.label, bar.value) for bar in found.data] == [("x", 0.3), ("y", 5)] and "added up" in found.notes[0]


def test_a_number_that_reads_two_ways_is_owned_up_to_and_a_wrong_column_is_explained():
    table = documents.parse(b'a,b\nx,"1,234"\ny,5', "t.csv")
    assert columns.bars(table, "t.csv", "a", "b").notes == ["1,234 could be read two ways, and was taken as 1234."]
    sheet = documents.parse(samples.excel(S=[["a", "b"], ["x", 1.234], ["y", 5]]), "t.xlsx")
    assert columns.bars(sheet, "t.xlsx", "a", "b").data[0].value == 1.234
    for value, told in [("c", "no column 'c'"), ("a", "has no numbers")]:
        with pytest.raises(Problem, match=told):
            columns.bars(table, "t.csv", "a", value)
