"""An export keeps every word and flag of its documents."""

import io
import json
import random
import re

import docx
import lxml.html
import pypdfium2
import pytest

from teamroom.tui.export import html, markdown, pdf, saving, word
from teamroom.tui.export.contents import Contents, Text
from teamroom.workspace.journal import events as ev

SOURCE = ev.Source(id="S1", title="Report", location="r.pdf, page A-3 (PDF page 9)", text="", origin="/r.pdf")
FLAGS = ["[unsupported]", "[uncited]", "[unknown source]", "[rejected source]"]
BLOCKS = [
    "W W [S1]. F",
    "## W F",
    "**W** *W* ~~W~~ `W` <W> &W; W\\",
    "| W | W |\n|---|---|\n| W | W [S1] | F\n| W | W F |\n| W | W | W | W |\n| W |\n| `W|W` | W |",
    "> | W |\n> |---|\n> | W | W F",
    "W | W\n--|--\nW | W | F",
    "\n".join("  " * depth + "- W. F" for depth in range(14)),
    "\n".join("   " * depth + "1. W" for depth in range(30)),
    ">" * 25 + " W. F",
    "```text W F\nW\n```",
    "    W F",
    '[W](W.md) [W](https://example.org "W") ![W](W.png) [W](<W W>)',
    "[W]: W\n[^W]: W W. F",
    "W [S1, W W]. <!-- W -->",
    "W\n===",
    "Sources:\n- [S1] W W F",
    "- W\n\n  W F\n\n      W",
]


def in_pdf(data):
    """Only what is on the pages."""
    return " ".join(page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(data))


def in_word(data):
    paragraphs = docx.Document(io.BytesIO(data)).element.xpath("//w:p")
    return " ".join("".join(each.xpath(".//w:t/text()")) for each in paragraphs)


FORMATS = {
    "pdf": lambda made: in_pdf(pdf.write(made)),
    "docx": lambda made: in_word(word.write(made)),
    "html": lambda made: lxml.html.fromstring(html.write(made)).body.text_content(),
    "md": lambda made: markdown.write(made).decode(),
    "json": lambda made: json.loads(saving._json(made))["documents"][0]["text"],
}


def exported(form, text, name="a.md", style="numbered"):
    return FORMATS[form](Contents("r1", "", "done", "", [Text(name, text)], sources=[SOURCE], style=style))


def document(chance):
    numbers = iter(range(10_000))
    text = "\n\n".join(chance.choices(BLOCKS, k=chance.randint(1, 8)))
    return re.sub("[WF]", lambda at: f"w{next(numbers)}x" if at[0] == "W" else chance.choice(FLAGS), text)


@pytest.mark.parametrize("form", FORMATS)
def test_every_word_and_flag_is_kept(form):
    for seed in range(40):
        chance = random.Random(seed)
        text, name = document(chance), chance.choice(["a.md"] * 4 + ["a.txt", "a.csv"])
        found = "".join(exported(form, text, name, chance.choice([None, "numbered", "author-year"])).split())
        assert re.findall(r"w\d+x", found) == re.findall(r"w\d+x", text), seed
        assert [found.count(flag[1:-1].replace(" ", "")) for flag in FLAGS] == [text.count(each) for each in FLAGS]


def test_a_flag_after_a_row_is_in_its_last_cell():
    text = "| a | b |\n|---|---|\n| c | d | [unsupported]\n"
    assert "| c | d [unsupported] |" in exported("md", text)
    page = lxml.html.fromstring(html.write(Contents("r1", "", "done", "", [Text("a.md", text)])))
    assert page.xpath("//td/mark/text()") == ["[unsupported]"]


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_years_that_begin_lines_are_not_renumbered(name):
    assert re.findall(r"\d{4}", exported("pdf", "1871. Built\n1999. Closed", name)) == ["1871", "1999"]
    assert re.findall(r"\d\.", exported("pdf", "1. One\n1. Two")) == ["1.", "2."]


def test_nothing_runs_off_the_page():
    long, cells = "".join(f"part{at}/" for at in range(60)), [f"column{at}x" for at in range(16)]
    found = "".join(exported("pdf", f"{long}\n\n```\n{long}\n```\n\n|{'|'.join(cells)}|\n|{'-|' * 16}").split())
    assert found.count(long) == 2 and "".join(cells) in found


@pytest.mark.parametrize("form", FORMATS)
def test_a_page_is_cited_as_it_is_printed(form):
    assert "[1, p. A-3]" in exported(form, "It is so [S1].")


def test_a_wide_tables_figures_are_not_printed_over_each_other():
    table = Text("a.md", f"|{'a|' * 14}\n|{'-|' * 14}\n|{'1234567|' * 14}")
    page = pypdfium2.PdfDocument(pdf.write(Contents("r1", "", "done", "", [table])))[0].get_textpage()
    lefts = [page.get_charbox(at)[0] for at, each in enumerate(page.get_text_range()) if each.isdigit()][: 14 * 7]
    assert len(lefts) == 14 * 7 and lefts == sorted(lefts)
