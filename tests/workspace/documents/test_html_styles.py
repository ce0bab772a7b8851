import pytest

from teamroom.workspace import documents
from teamroom.workspace.documents.readers import html
from tests.support import samples

BODY = '<div id="m"><p>The price is <span class="old x">10</span>25 euros.</p></div>'


def read(css, body=BODY):
    return documents.parse(f"<html><head><style>{css}</style></head><body>{body}</body></html>".encode(), "a.html")


@pytest.mark.parametrize(
    "css",
    [
        ".old{display:none}",
        "h1, #m p > span.old { color: red; DISPLAY : None }",
        "[class~=old] { visibility: hidden }",
        ".old { font-size: 0 }",
        ".old { opacity: 0.0 }",
        ".old { position: absolute; left: -9999px }",
        ".old { display: block; max-height: 0; overflow: hidden }",
        ".old { display: none !important } #m .old { display: inline }",
        "@media screen and (min-width: 600px) { .old { display: none } }",
        "@media not print { .old { display: none } }",
        "a:-x-odd(1) { display: none } .old { display: none }",
    ],
)
def test_what_a_style_sheet_hides_is_left_out_and_counted(css):
    found = read(css)
    assert found.text == "The price is 25 euros."
    assert found.notices == ["Its styles hide 1 word, which was left out."]


@pytest.mark.parametrize(
    "css",
    [
        "@media print { .old { display: none } }",
        "</style><style media=print>.old { display: none }",
        "</style><noscript><style>.old { display: none }</style></noscript><style>",
        "@media (max-width: 40em) { .old { display: none } }",
        "/* .old { display: none } */",
        ".old { display: none } .x { display: inline }",
        "#m .old { display: inline } .old { display: none }",
        ".old::before, .old:hover, .older, h1 .old { display: none }",
        "#m { visibility: hidden; font-size: 0 } p { visibility: visible; font-size: 14px }",
        ".old { opacity: 0; animation: appear 1s forwards }",
        ".old { opacity: 0.05; font-size: 0.8em; height: 0; left: -9999px }",
        "body { display: none }",
    ],
)
def test_what_a_screen_shows_is_read(css):
    found = read(css)
    assert found.text == "The price is 1025 euros." and not found.notices


def test_text_that_a_style_strikes_out():
    assert read(".old { text-decoration: line-through red }").text == "The price is ~~10~~25 euros."
    assert read("del { text-decoration: line-through }", "<del>10</del> 25").text == "~~10~~ 25"


def test_a_hidden_cell_moves_no_figure_to_another_header():
    rows = "<tr><th>Depot<th>Spring<th>Autumn<tr><td>North<td class=x>7<td>41<tr><td>South<td>8<td>9"
    assert "Depot: North; Autumn: 41" in read(".x { visibility: hidden }", f"<table>{rows}</table>").text
    assert "Depot: North; Autumn: 41" in read(".x { opacity: 0 }", f"<table>{rows}</table>").text


def test_a_linked_style_sheet_is_named_as_unread():
    assert "style sheets were not read" in read("", '<link rel="stylesheet" href="a.css">Tides').notices[0]


def test_a_web_page_loses_its_hidden_text_too():
    page = f"<html><style>.old{{display:none}}</style><body>{BODY}</body></html>"
    found = html.read_page(page.encode(), "page", None)
    assert found.text == "The price is 25 euros." and not found.notices


def test_a_books_chapter_follows_the_style_sheets_that_it_links():
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        "book.opf": '<package><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="a"/></spine></package>',
        "a.xhtml": '<html xmlns="http://www.w3.org/1999/xhtml"><head><link rel="stylesheet" href="s/a.css"/></head>'
        f"<body>{BODY}</body></html>",
        "s/a.css": "p > .old { visibility: hidden }",
        "s/other.css": "p { display: none }",
    }
    assert documents.parse(samples.zipped(parts), "a.epub").text == "The price is 25 euros."


def test_what_a_script_will_show_is_read():
    script = "<script>show()</script>"
    assert read("", f'{script}<p style="opacity: 0">It fades in.</p>').text == "It fades in."
    assert read(".old { opacity: 0 }", script + BODY).text == "The price is 25 euros."
    found = read("#m { display: none }", script + BODY)
    assert "euros" in found.text and "until a script runs" in found.notices[0]
