"""Tables that fit their pages, charts in their places, and paper."""

import io
import json
import random
import re
from itertools import pairwise

import docx
import lxml.html
import pypdfium2
import pytest

from teamroom.tui.export import html, markdown, pdf, saving, word
from teamroom.tui.export.contents import Contents, Text
from teamroom.workspace.journal import events as ev
from teamroom.workspace.settings import config
from tests.support.scripted import call, in_turn, write

SOURCE = ev.Source(id="S1", title="Report", location="r.pdf, page 12", text="", origin="/r.pdf")
GROWTH, COSTS = (ev.Chart(title=title, data=[ev.Bar("a", 1)]) for title in ("Revenue growth", "Costs"))
WORDS = [
    "Company",
    "Headquarters",
    "$1,234,567.89",
    "WWWW",
    "MMM%",
    "Donaudampfschifffahrtsgesellschaftskapitän",
    "ж" * 9,
]


def contents(text, **more):
    return Contents("r1", "", "done", "", [Text("a.md", text)], sources=[SOURCE], **more)


def table(*rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]])


def wide(count):
    return table(
        ["Company", *(f"Operating{at}" for at in range(count - 1))], ["Intel", *["$11,715 [S1]"] * (count - 1)]
    )


def in_word(text, **more):
    return docx.Document(io.BytesIO(word.write(contents(text, **more))))


def pages(text, **more):
    """Whether each page of the PDF is turned, and its text."""
    read = pypdfium2.PdfDocument(pdf.write(contents(text, **more)))
    return [(page.get_width() > page.get_height(), page.get_textpage().get_text_bounded()) for page in read]


@pytest.mark.parametrize("seed", range(12))
def test_no_cell_is_printed_over_another_or_in_the_margin(seed):
    chance = random.Random(seed)
    count = chance.randint(2, 24)
    text = table(*([chance.choice([*WORDS, "x9" * 22]) for _ in range(count)] for _ in range(3)))
    for page in pypdfium2.PdfDocument(pdf.write(Contents("r1", "", "done", "", [Text("a.md", text)]))):
        letters = page.get_textpage()
        shown = [at for at, each in enumerate(letters.get_text_range()) if each.strip()]
        boxes = sorted((round(box[1]), box[0], box[2]) for at in shown if (box := letters.get_charbox(at, loose=True)))
        assert all(left > 71 and right < page.get_width() - 71 for _, left, right in boxes)
        overlaps = [one[2] - two[1] for one, two in pairwise(boxes) if one[0] == two[0] and one[1:] != two[1:]]
        assert max(overlaps) < 2.5  # as kerning gives


def test_a_wide_table_turns_its_page_and_takes_its_heading_along():
    text = f"# Memo\n\n{'Long. ' * 99}\n\n## Figures\n\nIn millions.\n\n{wide(12)}\n\nSource: filings.\n\n## Next"
    (first, _), (turned, on_it), (last, rest) = pages(text)
    assert (first, turned, last) == (False, True, False) and rest.startswith("Next")
    assert on_it.startswith("Figures") and "Source: filings." in on_it and "Operating10" in on_it
    document = in_word(text)
    assert [each.page_width > each.page_height for each in document.sections] == [False, True, False]
    sheet = document.sections[1]
    assert [getattr(each, "text", "table") for each in sheet.iter_inner_content()][:3] == [
        "Figures",
        "In millions.",
        "table",
    ]
    widths = [each.width for each in document.tables[0].columns]
    assert sum(widths) <= sheet.page_width - sheet.left_margin - sheet.right_margin + 635 * 12
    assert widths[0].pt > 4.4 * document.tables[0].cell(0, 0).paragraphs[0].runs[0].font.size.pt + 6  # "Company", bold


def test_a_table_that_fits_no_page_is_cut_and_each_part_names_its_rows():
    tables = in_word(wide(40)).tables
    assert len(tables) > 1 and {each.cell(1, 0).text for each in tables} == {"Intel"}
    assert [cell.text for each in tables for cell in each.rows[0].cells[1:]] == [f"Operating{at}" for at in range(39)]


def test_a_citation_in_a_cell_is_not_broken_and_figures_are_set_right():
    document = in_word(f"It fell [S1].\n\n{wide(3)}")
    name, figure, _ = document.tables[0].rows[1].cells
    assert figure.text == "$11,715 [1,\xa0p.\xa012]" and document.paragraphs[0].text == "It fell [1, p. 12]."
    assert (name.paragraphs[0].alignment, figure.paragraphs[0].alignment) == (None, 2)


def test_the_line_that_introduces_a_table_stays_on_its_page():
    first, second, *_ = in_word(f"Prose.\n\nIn millions.\n\n{wide(3)}").paragraphs
    assert second.paragraph_format.keep_with_next and not first.paragraph_format.keep_with_next


def test_a_citations_pages_are_in_order():
    earlier = ev.Source(id="S2", title="Report", location="r.pdf, page 3", text="", origin="/r.pdf")
    both = Contents("r1", "", "done", "", [Text("a.md", "So [S1, S2].")], sources=[SOURCE, earlier], style="numbered")
    assert markdown.write(both).startswith(b"So [1, pp. 3, 12].")


def test_a_long_table_has_its_header_on_each_page():
    found = pages(table(["Region", "Units"], *([f"r{at}", "1"] for at in range(90))))
    assert len(found) > 2 and all(text.startswith("Region Units") for _, text in found[:-1])


def outline(text, charts=(GROWTH, COSTS)):
    page = lxml.html.fromstring(html.write(Contents("r1", "", "done", "", [Text("a.md", text)], charts=list(charts))))
    return [
        (each.findtext(".//title"), each.findtext("figcaption"))
        if each.tag == "figure"
        else each.text_content().strip()
        for each in page.body
    ]


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("A\n![revenue Growth](chart)\nB", ["A", ("Revenue growth", None), "B", ("Costs", None)]),
        ("![Up](revenue_growth.png) [uncited]\n\nB", [("Revenue growth", "Up "), "B", ("Costs", None)]),
        ("![One](chart)\n\n![Revenue growth](x.svg)\n\nB", [("Costs", "One"), ("Revenue growth", None), "B"]),
        ("See ![Costs](chart) here.\n\nB", ["See Costs here.", ("Costs", None), "B", ("Revenue growth", None)]),
        ("- ![Costs](chart)\n- A\n\nB", ["Costs\nA", ("Costs", None), "B", ("Revenue growth", None)]),
        ("![Which?](chart)", ["Picture: Which? (chart)", ("Revenue growth", None), ("Costs", None)]),
        ("`![Costs](chart)`", ["![Costs](chart)", ("Revenue growth", None), ("Costs", None)]),
    ],
)
def test_a_chart_is_where_the_text_places_it_and_only_there(text, blocks):
    assert outline(text) == blocks


def test_a_caption_is_never_put_under_a_chart_that_may_be_another():
    captions = [each[1] for each in outline("![Spending](chart)\n\n![Sales](chart)") if isinstance(each, tuple)]
    assert captions == [None, None]


def test_titles_that_differ_only_in_a_sign_are_told_apart():
    charts = [ev.Chart(title=title, data=[ev.Bar("a", 1)]) for title in ("Chart", "Growth ($)", "Growth (%)")]
    found = outline("![Growth (%)](chart)\n\nA\n\n![Growth ($)](chart)", charts)
    assert found == [("Growth (%)", None), "A", ("Growth ($)", None), ("Chart", None)]


def test_a_chart_that_is_drawn_again_in_other_capitals_replaces_the_old_one(rig):
    def bars(title, value):
        return call("generate_bar_chart", title=title, data=[{"label": "Intel", "value": value}])

    rig.run("Write", in_turn(bars("Sales growth", 1), write("a.md", "![Sales growth](chart)"), "Done."))
    rig.run("Update", in_turn(bars("Sales Growth", 2), write("a.md", "\n\nSo.", append=True), "Done."), follows="r1")
    charts = json.loads(saving.export(rig.folder, None, "json", transcript=False).data)["charts"]
    assert [each["title"] for each in charts] == ["Sales Growth"]


def test_each_format_places_a_chart():
    text = "Before.\n\n![Growth by firm [S1]](chart)\n\nAfter."
    assert re.search(
        r"(?s)Before.*Revenue growth.*Growth by firm \[1, p. 12\].*After", pages(text, charts=[GROWTH])[0][1]
    )
    assert re.search(
        r"(?s)Before.*▇.*Growth by firm \[S1\]\n\nAfter\.\n$", markdown.write(contents(text, charts=[GROWTH])).decode()
    )
    before, picture, caption, after = in_word(text, charts=[GROWTH]).paragraphs[:4]
    assert picture._p.xpath(".//pic:pic") and caption.style.name == "Caption"
    assert (before.text, caption.text, after.text) == ("Before.", "Growth by firm [1, p. 12]", "After.")


def test_a_follow_up_can_chart_a_memos_subjects_and_a_later_one_can_place_the_chart(rig):
    def bars(*values):
        data = [{"label": label, "value": value} for label, value in zip(("Intel", "AMD"), values, strict=True)]
        return call("generate_bar_chart", title="Growth", data=data)

    rig.run("Write", in_turn(write("a.md", "Intel did better than AMD, at 2.4 to 1.2."), "Done."))
    read = call("read_document", file_name="a.md")
    rig.run("Chart", in_turn(read, bars(2.5, 1), bars(-3, 2), bars(2, 1), bars(36, 9), "Done."), follows="r1")
    assert len(rig.events(ev.Chart)) == 4
    rig.run("Place", in_turn(write("b.md", "![Growth](chart)\n\nSo."), "Done."), follows="r2")
    page = saving.export(rig.folder, None, "html", transcript=False).data.decode()
    assert page.index("<figure>") < page.index("So.")


def test_a_file_that_is_not_text_is_named_and_left_out(rig):
    code = "open('a.png','w').write('PNG'); open('b.bin','wb').write(bytes(99)); open('c.py','w').write('1')"
    rig.run(
        "Go",
        in_turn(call("run_python", code=code), write("memo.md", "Prose."), "Done."),
        team=rig.team('[agents.a]\ntools = ["run_python", "write_document"]'),
        yes=True,
    )
    name, data, note = saving.export(rig.folder, None, "json", transcript=False)
    assert [each["file_name"] for each in json.loads(data)["documents"]] == ["memo.md", "c.py"]
    assert (name, note) == ("memo.json", "Left out, as not text: a.png, b.bin.")


def test_both_formats_are_on_a4_unless_a_flag_or_the_config_says_otherwise(rig):
    def widths(paper=None):
        as_pdf, as_word = (saving.export(rig.folder, None, f, transcript=False, paper=paper) for f in ("pdf", "docx"))
        page, section = pypdfium2.PdfDocument(as_pdf.data)[0], docx.Document(io.BytesIO(as_word.data)).sections[0]
        return round(page.get_width()), round(section.page_width.pt)

    rig.run("Go", in_turn("Done."))
    assert widths() == (595, 595)
    config.config_file().parent.mkdir(parents=True, exist_ok=True)
    config.config_file().write_text('[export]\npaper = "Letter"')
    assert widths() == (612, 612) and widths("A4") == (595, 595)
    assert rig.cli("export", "--output", "a.docx", "--paper", "a4").returncode == 0
    assert round(docx.Document("a.docx").sections[0].page_width.pt) == 595
    assert "for a Word export" in rig.cli("export", "--output", "b.pdf", "--template", "a.docx").stderr
