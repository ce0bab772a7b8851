import io

import docx
import pptx
import pptx.chart.data
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from teamroom.workspace import documents
from tests.support import samples

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
ODF = " ".join(
    f'xmlns:{each}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for each in ("office", "text", "style")
)


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*parts):
    return f"<w:p>{''.join(each if each.startswith('<') else run(each) for each in parts)}</w:p>"


def cell(text, settings=""):
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{paragraph(text)}</w:tc>"


def word(body, **parts):
    document = docx.Document()
    document.element.body[:] = parse_xml(f"<w:body {nsdecls('w', 'm')}>{body}</w:body>")
    document.styles.add_style("Secret", 2).font.hidden = True
    document.save(out := io.BytesIO())
    more = {f"word/{name}.xml": f'<w:{name} xmlns:w="{W}">{inner}</w:{name}>'.encode() for name, inner in parts.items()}
    return samples.zipped(samples.unzipped(out.getvalue()) | more)


BODIES = {
    "240³ m₂ 10⁶": paragraph(
        "240",
        run("3", '<w:vertAlign w:val="superscript"/>'),
        " m",
        run("2", '<w:vertAlign w:val="subscript"/>'),
        " 10",
        run("6", '<w:position w:val="8"/>'),
    ),
    "Pay 40 now": paragraph(
        "Pay ", "<w:del><w:r><w:delText>30</w:delText></w:r></w:del>", f"<w:ins>{run('40')}</w:ins>", " now"
    ),
    "Seen": paragraph("Seen", run(" not", "<w:vanish/>"), run(" at all", '<w:rStyle w:val="Secret"/>')),
    "Name: Ada": paragraph("Name: ", f"<w:sdt><w:sdtPr/><w:sdtContent>{run('Ada')}</w:sdtContent></w:sdt>"),
    "COVID-19, 5 μg": paragraph(
        "COVID", "<w:r><w:noBreakHyphen/></w:r>", "19, 5 ", '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', "g"
    ),
    "Insured ☒": paragraph(
        "Insured ",
        '<w:r><w:fldChar w:fldCharType="begin"><w:ffData><w:checkBox><w:checked/></w:checkBox></w:ffData></w:fldChar>'
        '</w:r><w:r><w:fldChar w:fldCharType="end"/></w:r>',
    ),
    "~~30~~ 40": paragraph(run("30", "<w:strike/>"), " 40"),
    r"So $\frac{1}{2}$": paragraph(
        "So ",
        "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
    ),
    "Group | Item | Price\nGroup: Fruit; Item: Small; Price: 3\nGroup: Fruit; Item: Large; Price: 8": (
        f"<w:tbl><w:tr>{cell('Group')}{cell('Item')}{cell('Price')}</w:tr><w:tr>"
        + cell("Fruit", '<w:vMerge w:val="restart"/>')
        + f"{cell('Small')}{cell('3')}</w:tr>"
        f"<w:sdt><w:sdtContent><w:tr>{cell('', '<w:vMerge/>')}{cell('Large')}{cell('8')}</w:tr></w:sdtContent></w:sdt>"
        f"<w:tr><w:trPr><w:del/></w:trPr>{cell('Gone')}{cell('Gone')}{cell('9')}</w:tr></w:tbl>"
    ),
}


@pytest.mark.parametrize("text", BODIES)
@pytest.mark.parametrize("is_strict", [False, True])
def test_word(text, is_strict):
    parts = samples.unzipped(word(BODIES[text]))
    for kind in ("wordprocessingml", "officeDocument") if is_strict else ():
        usual, strict = f"schemas.openxmlformats.org/{kind}/2006".encode(), f"purl.oclc.org/ooxml/{kind}".encode()
        parts = {name: data.replace(usual, strict) for name, data in parts.items()}
    assert documents.parse(samples.zipped(parts), "a.docx").text == text


def test_words_numbering_and_footnotes():
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="decimal"/><w:lvlText w:val="{label}"/></w:lvl>'
        for at, label in enumerate(["%1.", "%1.%2"])
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        f'<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    body = "".join(
        paragraph(f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="1"/></w:numPr></w:pPr>', *parts)
        for level, *parts in [
            (0, "Rent"),
            (0, "Ending"),
            (1, "Pay 1,250", '<w:r><w:footnoteReference w:id="5"/></w:r>'),
        ]
    )
    data = word(body, numbering=numbering, footnotes=f'<w:footnote w:id="5">{paragraph("Before tax.")}</w:footnote>')
    assert documents.parse(data, "a.docx").text == "1. Rent\n\n2. Ending\n\n2.1 Pay 1,250[^1]\n[^1]: Before tax."


def test_words_margins_comments_and_pictures():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Superseded draft"
    document.add_comment(document.add_paragraph("It is 48.").runs, "Disputed", author="Ada")
    document.add_picture(io.BytesIO(samples.picture([])))
    document.add_paragraph("The end.")
    document.save(out := io.BytesIO())
    found = documents.parse(out.getvalue(), "a.docx")
    assert found.text == "Header: Superseded draft\n\nIt is 48.\n\nComment by Ada: Disputed\n\nThe end."
    assert found.notices == ["1 picture was not read."]


def test_slides_are_pages_with_their_notes():
    deck = pptx.Presentation()
    first, second = (deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(2))
    first.shapes.title.text, second.shapes.title.text = "Up to 10", "Spare"
    power = first.shapes.title.text_frame.paragraphs[0].add_run()
    power.text = "6"
    power.font._element.set("baseline", "30000")
    first.notes_slide.notes_text_frame.text = "Before refunds"
    second.element.set("show", "0")
    deck.save(out := io.BytesIO())
    found = documents.parse(out.getvalue(), "a.pptx")
    assert found.pages == ["Up to 10⁶\n\nSpeaker's note: Before refunds", "(This slide is hidden.)\n\nSpare"]


def test_rtf():
    data = rb"{\rtf1\ansi\ansicpg1252{\header Draft\par}The {\b caf\'e9} has 20 m{\super 2}{\v  secret}, in C:\\b\par}"
    assert documents.parse(data, "a.rtf").text == "Header: Draft\n\nThe café has 20 m², in C:\\b"


@pytest.mark.parametrize(
    ("body", "text"),
    [(rb"10\up6 3\up0  or 4", "10³ or 4"), (rb"2019\_20", "2019-20"), (rb"5 {\f1 m}g", "5 μg")],
)
def test_rtfs_offsets_hyphens_and_symbols(body, text):
    data = rb"{\rtf1\ansi{\fonttbl{\f0\froman Times;}{\f1\ftech Symbol;}}" + body + rb"\par}"
    assert documents.parse(data, "a.rtf").text == text


def test_a_gap_in_a_chart_moves_no_value():
    data = pptx.chart.data.CategoryChartData()
    data.categories = ["North", "South", "West"]
    data.add_series("Crates", [7, None, 41])
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_chart(51, 0, 0, 3000000, 3000000, data)
    deck.save(out := io.BytesIO())
    west = [line for line in documents.parse(out.getvalue(), "a.pptx").text.split("\n") if "West" in line]
    assert west and "41" in west[-1]


def test_open_document_text():
    styles = "".join(
        f'<style:style style:name="{name}" style:family="text"><style:text-properties {setting}/></style:style>'
        for name, setting in [("Up", 'style:text-position="super 58%"'), ("No", 'text:display="none"')]
    )
    body = (
        '<text:p>10<text:span text:style-name="Up">6</text:span><text:span text:style-name="No">0</text:span> cycles'
        "<office:annotation><text:p>Sure?</text:p></office:annotation></text:p>"
    )
    content = (
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:text>{body}</office:text></office:body>"
    )
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": f"<office:document-content {ODF}>{content}</office:document-content>",
    }
    assert documents.parse(samples.zipped(parts), "a.odt").text == "10⁶ cycles\n\nComment: Sure?"


def test_an_epub_is_read_in_the_order_of_its_spine():
    items = "".join(f'<item id="{name}" href="{name}.xhtml" media-type="application/xhtml+xml"/>' for name in "ab")
    spine = '<itemref idref="b"/><itemref idref="a"/>'
    parts = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
        "book.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
        "a.xhtml": "<html><body><p>Then 10<sup>6</sup>.</p></body></html>",
        "b.xhtml": "<html><body><p>First.</p></body></html>",
    }
    assert documents.parse(samples.zipped(parts), "a.epub").text == "First.\n\nThen 10⁶."
    del parts["a.xhtml"]
    assert documents.parse(samples.zipped(parts), "a.epub").notices == ["1 missing chapter was not read."]
