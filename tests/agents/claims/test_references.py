"""References: read from a first page in the judge's call, checked by code, and corrected by the person."""

import json

import pytest

from teamroom.agents.claims import referencing
from teamroom.tui.export import saving
from teamroom.workspace.journal import events as ev
from teamroom.workspace.sources import first_pages
from tests.support import piles, samples, scripted
from tests.support.scripted import call, in_turn, write

FRONT = ["Exhibit 99.1", "TIDES AND THE MOON", "Ola Moe and Eli van Dahl", "Harbour Office, 4 March 2021, PIN 4711"] * 2
READ = {
    "document": 1,
    "title": "Tides and the Moon",
    "authors": [{"name": "Ola Moe", "surname": "Moe"}, {"name": "Eli van Dahl", "surname": "van Dahl"}],
    "date": "4 March 2021",
}
SEARCH = call("search_sources", query="tide rises")
CLAIM = "The tide rises 2 times a day [S1]."
LINE = "- [S1] Ola Moe; Eli van Dahl, Tides and the Moon, 4 March 2021, t.pdf, page 3"


@pytest.fixture
def run(rig, tmp_path):
    (folder := tmp_path / "papers").mkdir()

    def run(*turns, read=READ, front=FRONT, more="", title="Exhibit 99.1", **options):
        pages = front, ["Contents"], [f"The tide rises 2 times a day.{more}"]
        (folder / "t.pdf").write_bytes(samples.pdf(*pages, title=title))
        rig.server.fields["claims"] = lambda asked: scripted.judge(asked) | {"documents": [read]}
        turns = turns or (SEARCH, write("a.md", CLAIM))
        return rig.run("Go", in_turn(*turns, "Done."), sources=[str(folder)], **options)

    return run


def exported(rig, form="md", run=None):
    return saving.export(rig.folder, run, form, transcript=False, style="author-year").data.decode()


def test_a_reference_is_read_once_in_the_judges_own_call(rig, run):
    run()
    assert LINE in rig.read("a.md")
    assert "a day (Moe & van Dahl, 2021, p. 3)." in exported(rig)
    assert "- Moe, Ola; van Dahl, Eli (2021). Tides and the Moon. t.pdf" in exported(rig)
    assert json.loads(found := exported(rig, "json"))["sources"][0]["date"] == "4 March 2021" and "4711" not in found
    run(write("a.md", "\nThe tide rises twice [S1].", append=True), follows="r1")
    first, *later = rig.server.named("claims")
    assert "Harbour Office" in first.last and later and not any("Document 1" in each.last for each in later)
    assert {each.name for each in rig.server.structured} == {"contract", "claims"}
    assert rig.read("a.md").count("## References") == 1 and LINE in rig.read("a.md")


def test_what_the_page_does_not_show_is_left_out(rig, run):
    authors = [{"name": "Ola Moe", "surname": "Smith"}, {"name": "Ada Brenn", "surname": "Brenn"}]
    run(read=READ | {"title": "Tides [and the Sun]", "date": "2 January 2024", "authors": authors})
    assert "- [S1] Ola Moe; et al., t.pdf, page 3" in rig.read("a.md") and "(Ola Moe et al., n.d., p. 3)" in exported(
        rig
    )


@pytest.mark.parametrize(
    ("title", "line"), [("Exhibit 99.1", "t.pdf"), ("Tides and the Moon", "Tides and the Moon, t.pdf")]
)
def test_with_no_reading_a_files_properties_count_only_if_the_page_agrees(rig, run, title, line):
    run(read="nonsense", title=title)
    assert f"- [S1] {line}, page 3" in rig.read("a.md")


def test_a_stated_author_is_only_given_a_surname(rig, tmp_path):
    (path := tmp_path / "t.md").write_text(
        "---\ntitle: Tides\nauthor: Ola Moe\ndate: 2020\n---\nThe tide rises 2 times a day."
    )
    read = READ | {"authors": READ["authors"][:1]}
    rig.server.fields["claims"] = lambda asked: scripted.judge(asked) | {"documents": [read]}
    rig.run("Go", in_turn(SEARCH, CLAIM), sources=[str(path)])
    assert "(Moe, 2020)" in exported(rig) and "- Moe, Ola (2020). Tides. t.md" in exported(rig)


def test_a_correction_reaches_the_file_and_holds_until_the_document_is_another(rig, run):
    run()
    rig.put("a.md", f"Mine.\n\n{rig.read('a.md')}")
    told = rig.cli("reference", "t.pdf", "--author", "Johnson & Johnson", "--date", "1999")
    assert told.stdout == rig.cli("reference").stdout == "t.pdf: Johnson & Johnson · Tides and the Moon · 1999\n"
    assert (
        rig.read("a.md")
        == f"Mine.\n\n{CLAIM}\n\n## References\n\n- [S1] Johnson & Johnson, Tides and the Moon, 1999, t.pdf, page 3\n"
    )
    assert exported(rig).startswith("Mine.") and "(Johnson & Johnson, 1999, p. 3)" in exported(rig)
    assert "Johnson" not in rig.cli("reference", "S1", "--reset").stdout and LINE in rig.read("a.md")
    rig.cli("reference", "S1", "--title", "Mine [S9]")
    run(SEARCH, write("b.md", "The tide rises 2 times a day."), more=" Yes.")
    assert "Mine (S9), 4 March 2021" in rig.read("b.md")
    later = [line.replace("2021", "2022") for line in FRONT]
    run(SEARCH, write("c.md", "The tide rises 2 times a day."), front=later, read=READ | {"date": "4 March 2022"})
    assert "Tides and the Moon, 4 March 2022" in rig.read("c.md")


def test_a_wrong_name_is_an_error_that_suggests_one(rig, run):
    run()
    told = rig.cli("reference", "tt.pdf", "--title", "A")
    assert told.returncode == 2 and "t.pdf" in told.stderr.partition("tt.pdf")[2]
    assert sum(bool(each.first_page) for each in rig.events(ev.Source)) == 1


@pytest.mark.parametrize(
    ("page", "words", "is_shown"),
    [
        ("LESLIE L AMPORT¹, Andr´e Schiper", "Leslie Lamport", True),
        ("Andr´e Schiperᵃ", "André Schiper", True),
        ("Fault-\ntolerant systems", "Fault-Tolerant Systems", True),
        ("作者王小明等", "王小明", True),
        ("Oliver Lindt", "Li", False),
        ("March 12, 2021", "2, 2021", False),
        ("Tides", "…", False),
    ],
)
def test_a_page_shows_whole_words_however_they_are_set(page, words, is_shown):
    assert first_pages.shows(page, words) == is_shown


def test_the_verdicts_come_first_if_a_reply_has_no_room_for_references(rig, tmp_path):
    def judge(asked):
        cut_off = scripted.Raw(scripted.sse(scripted.chunk({"content": '{"ver'}, "length")))
        return cut_off if "Document 1" in asked.last else scripted.judge(asked)

    (path := tmp_path / "t.pdf").write_bytes(samples.pdf(["The tide rises 2 times a day."]))
    rig.server.fields["claims"] = judge
    rig.run("Go", in_turn(SEARCH, CLAIM), sources=[str(path)])
    assert [claim.verdict for claim in rig.events(ev.Citations)[-1].claims] == ["supported"]


def test_a_reference_and_its_correction_outlast_a_refresh(rig, run, tmp_path):
    run()
    rig.cli("reference", "S1", "--date", "1999")
    pages = FRONT, ["Contents"], ["A new page."], ["The tide rises 2 times a day."]
    (tmp_path / "papers/t.pdf").write_bytes(samples.pdf(*pages, title="Exhibit 99.1"))
    assert rig.cli("refresh").returncode == 0
    assert "- [S1] Ola Moe; Eli van Dahl, Tides and the Moon, 1999, t.pdf, page 4" in rig.read("a.md")
    assert "(Moe & van Dahl, 1999, p. 4)" in exported(rig)


WITH_A_HARBOUR = [*FRONT, "", "", "Harbour: Bergen"]
FILL = call("fill_table", file_name="t.csv", columns=[{"name": "harbour", "question": "Which harbour?"}])


def test_a_document_that_only_a_cell_cites_is_read(rig, run):
    rig.server.fields["row"] = piles.worker
    run(FILL, front=WITH_A_HARBOUR)
    assert "Document 1" in rig.server.named("claims")[0].last
    assert "Bergen (Moe & van Dahl, 2021, p. 1)" in exported(rig)


def test_of_a_large_table_a_document_is_read_once_a_later_memo_cites_its_cell(rig, run, monkeypatch):
    monkeypatch.setattr(referencing, "MOST_IN_A_TABLE", 0)
    rig.server.fields["row"] = piles.worker
    run(FILL, front=WITH_A_HARBOUR, read="nonsense")
    assert "Document 1" not in rig.server.named("claims")[0].last
    query = call("query_table", file_name="t.csv", sql="SELECT * FROM data")
    run(query, write("a.md", "The harbour is Bergen [S2]."), front=WITH_A_HARBOUR, follows="r1")
    assert "Ola Moe; Eli van Dahl, Tides and the Moon, 4 March 2021, t.pdf, page 1" in rig.read("a.md")


def test_a_cell_cites_the_title_and_date_that_its_document_states(rig, tmp_path):
    rig.server.fields["row"] = piles.worker
    pile = piles.make(tmp_path / "pile", {"t.md": "---\ntitle: Tides\ndate: 2020\n---\nHarbour: Bergen"})
    rig.run("Go", in_turn(FILL, "Done."), sources=pile)
    assert "Bergen (Tides, 2020)" in exported(rig)


def test_properties_that_an_earlier_release_stored_give_way_to_the_first_page(rig, run, monkeypatch):
    with monkeypatch.context() as as_released:
        as_released.setattr(first_pages, "text_of", lambda doc: "")
        as_released.setattr(first_pages, "declared", lambda doc: ev.Reference("Exhibit 99.1", "aricha1", "2019"))
        run(SEARCH, read="nonsense")
    run(write("a.md", CLAIM), follows="r1")
    assert LINE in rig.read("a.md")


def test_the_end_of_a_long_word_file_is_not_its_first_page(rig, tmp_path):
    (path := tmp_path / "t.docx").write_bytes(
        samples.word("The tide rises 2 times a day.", *["Sand lies there. " * 20] * 30, "Cited: Ola Moe, 4 March 2021")
    )
    rig.server.fields["claims"] = lambda asked: scripted.judge(asked) | {"documents": [READ]}
    rig.run("Go", in_turn(SEARCH, CLAIM), sources=[str(path)])
    assert "(t, n.d.)" in exported(rig)
