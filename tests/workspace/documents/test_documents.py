import json
import signal
from email.message import EmailMessage
from pathlib import Path

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.workspace import documents
from teamroom.workspace.documents import workers
from teamroom.workspace.documents.document import Document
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


def test_what_cannot_be_read_is_named_and_skipped(tmp_path):
    files = {
        "blank.pdf": (samples.pdf([]), "has no text"),
        "locked.pdf": (samples.pdf(["Secret"], encrypted=True), "encrypted"),
        "locked.docx": (samples.locked_office(), "encrypted"),
        "broken.pdf": (b"Not one", "damaged"),
        "bomb.docx": (samples.claiming(samples.word("Text"), 10**9), "unpacks to over"),
        "song.ogg": (b"OggS" + bytes(range(256)), "not a text file"),
        "photo.png": (samples.picture([]), "no text"),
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
    read, original = [], documents.parse
    monkeypatch.setattr(documents, "parse", lambda data, name, **_: read.append(name) or original(data, name))
    collection.Sources(library)
    Path(library[0], "market.txt").write_text("Now it sells kelp.")
    assert collection.Sources(library).files["market.txt"].passages[0].text == "Now it sells kelp."
    assert read[3:] == ["market.txt"]


def test_a_reader_that_hangs_or_crashes_costs_its_file_only(tmp_path, monkeypatch):
    def stop_worker(how):
        worker = next(each for each in psutil.Process().children() if "workers" in " ".join(each.cmdline()))
        worker.send_signal(how)

    scan = samples.picture(["The total due is 7340 euros."])
    monkeypatch.setattr(workers, "_idle", {})
    for each in psutil.Process().children():
        if "workers" in " ".join(each.cmdline()):
            each.kill()
            each.wait()
    with pytest.raises(Problem, match=r"a\.png could not be read: its reader crashed"):
        documents.parse(scan, "a.png", progress=lambda *_: stop_worker(signal.SIGSEGV))
    with pytest.raises(Problem, match="made no progress"):
        documents.parse(scan, "a.png", progress=lambda *_: stop_worker(signal.SIGALRM))
    assert documents.parse(samples.word("Next"), "a.docx").text == "Next"


def test_a_cache_of_the_old_readers_is_not_used(library, monkeypatch):
    with monkeypatch.context() as old:
        old.setattr(documents, "VERSION", 2)
        old.setattr(documents, "read", lambda *_: Document(["Misread"]))
        collection.Sources(library)
    assert "herring" in collection.Sources(library).files["market.txt"].passages[0].text


def test_a_mail_is_decoded_and_its_attachments_are_named():
    mail = EmailMessage()
    mail["Subject"], mail["From"], mail["Date"] = (
        "Liefertermin für März",
        "a@example.org",
        "Tue, 2 Jan 2024 10:00 +0000",
    )
    mail.set_content("Plain", cte="base64")
    mail.add_alternative("<p>Tor 7, 20 m<sup>2</sup>, schön</p>", subtype="html", charset="iso-8859-1")
    mail.add_attachment(b"%PDF-", maintype="application", subtype="pdf", filename="invoice.pdf")
    mail.add_attachment(inner := EmailMessage())
    inner["Subject"] = "Earlier"
    inner.set_content("Gate 5", cte="base64")
    found = documents.parse(mail.as_bytes().replace(b": base64", b": base64 "), "a.eml")
    assert (found.title, found.date) == ("Liefertermin für März", "2024-01-02")
    assert found.text.endswith("Tor 7, 20 m², schön\n\nSubject: Earlier\n\nGate 5")
    assert found.notices == ["1 attachment (invoice.pdf) was not read."]


def test_an_outlook_message():
    streams = {"__properties_version1.0": bytes(32) + b"".join(samples.text_property(id) for id in (0x37, 0x1000))}
    streams |= {
        "__substg1.0_0037001F": "Café".encode("utf-16-le"),
        "__substg1.0_1000001F": "Gate 7".encode("utf-16-le"),
    }
    assert documents.parse(samples.compound(streams), "a.msg").text == "Subject: Café\n\nGate 7"


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            "<table><tr><th>Group<th>Item<th>Price<tr><td rowspan=2>Fruit<td>Small<td>3<tr><td><p>Very<p>large<td>8",
            "Group | Item | Price\nGroup: Fruit; Item: Small; Price: 3\nGroup: Fruit; Item: Very large; Price: 8",
        ),
        (
            "<table><tr><th rowspan=2>Port<th colspan=2>2024<tr><th>In<th>Out<tr><td>Skarn<td><td>4</table>",
            "Port | 2024 In | 2024 Out\nPort: Skarn; 2024 Out: 4",
        ),
        (
            "<style>.c1{vertical-align:super}</style>10<span class=c1>6</span>, CO<sub>2</sub>, 1<sup>st</sup>",
            "10⁶, CO₂, 1st",
        ),
        ("<ol type=a start=2><li>Two<li>Three</ol><i style='display: none'>No</i>", "b. Two\nc. Three"),
        ("<div><a>Home</a> <a>About us</a> <a>Shop</a></div><h1>Tides</h1><div role=navigation>Next</div>", "Tides"),
    ],
)
def test_html(markup, text):
    assert documents.parse(markup.encode(), "a.html").text == text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>It is <math><msup><mn>10</mn><mn>6</mn></msup></math>.</p>", "It is 10⁶."),
        ('<p>Crew <input value="7"> <input type="checkbox" checked>insured</p>', "Crew 7 ☒ insured"),
        ("<ol reversed><li>Tar</li><li>Rope</li></ol>", "2. Tar 1. Rope"),
    ],
)
def test_a_pages_formulas_fields_and_countdowns(markup, text):
    assert documents.parse(f"<html><body>{markup}</body></html>".encode(), "a.html").text.split() == text.split()


@pytest.mark.parametrize(
    ("text", "about"),
    [
        ("\ufeff# The **light** #\r\n\r\nText.", ("The light", "", "")),
        (
            "---\ntitle: 'Skarn: a life'\nauthor: [Ada, Ola]\ndate: 2020-01-02\n---\n# Intro",
            ("Skarn: a life", "Ada, Ola", "2020-01-02"),
        ),
        ("---\r\nauthor: Ada\r\n---\r\n\r\n# Skarn\r\n", ("Skarn", "Ada", "")),
        ("---\ntitle: a: b: [\n---\nText.", ("", "", "")),
        ("Text.\n\n# Later", ("", "", "")),
    ],
)
def test_markdown_tells_its_title_author_and_date(text, about):
    found = documents.parse(text.encode(), "a.md")
    assert (found.title, found.author, found.date) == about and found.text.split() == text.lstrip("\ufeff").split()
