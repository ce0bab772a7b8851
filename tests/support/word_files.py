"""Word files for tests, from markup as Word writes it."""

import io

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

NAMESPACES = nsdecls("w", "r", "m")
ANN = 'w:author="Ann" w:date="2024-03-01T09:00:00Z"'
STYLES = ("Normal", "Heading 1", "Heading 2", "List Number", "List Bullet", "Caption", "Body Text", "Table Grid")
BOLD, ITALIC, HIDDEN = "<w:b/>", "<w:i/>", "<w:vanish/>"


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*parts, style="", settings=""):
    """A part is markup, or else the text of a run."""
    own = (f'<w:pStyle w:val="{style}"/>' if style else "") + settings
    return f"<w:p><w:pPr>{own}</w:pPr>{''.join(each if each[0] == '<' else run(each) for each in parts)}</w:p>"


def inserted(text, id=901):
    return f'<w:ins w:id="{id}" {ANN}>{run(text)}</w:ins>'


def deleted(text, id=902):
    return f'<w:del w:id="{id}" {ANN}><w:r><w:delText xml:space="preserve">{text}</w:delText></w:r></w:del>'


def field(code, shown):
    steps = [f'<w:r><w:fldChar w:fldCharType="{each}"/></w:r>' for each in ("begin", "separate", "end")]
    return f"{steps[0]}<w:r><w:instrText>{code}</w:instrText></w:r>{steps[1]}{run(shown)}{steps[2]}"


def note(id):
    return f'<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:footnoteReference w:id="{id}"/></w:r>'


def commented(id, text):
    start, end = (f'<w:commentRange{each} w:id="{id}"/>' for each in ("Start", "End"))
    return f'{start}{run(text)}{end}<w:r><w:commentReference w:id="{id}"/></w:r>'


def cell(content, settings=""):
    own = content if content[:1] == "<" else paragraph(*filter(None, [content]))
    return f"<w:tc><w:tcPr>{settings}</w:tcPr>{own}</w:tc>"


def table(*rows):
    """A cell is markup, or else its text."""
    own = "".join(
        f"<w:tr>{''.join(each if each[:6] == '<w:tc>' else cell(each) for each in row)}</w:tr>" for row in rows
    )
    grid = '<w:gridCol w:w="2500"/>' * max(map(len, rows))
    return f'<w:tbl><w:tblPr><w:tblStyle w:val="TableGrid"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{own}</w:tbl>'


def word_file(*blocks, comments=(), notes=(), header="", settings=""):
    """Comments are pairs of an author and a text, with ids from 0. Notes have ids from 1."""
    document = docx.Document()
    for style in [each for each in document.styles if each.name not in STYLES]:  # or it is slow to open
        style.delete()
    document.element.body[:0] = list(parse_xml(f"<w:body {NAMESPACES}>{''.join(blocks)}</w:body>"))
    document.settings.element.extend(parse_xml(f"<w:settings {NAMESPACES}>{settings}</w:settings>"))
    for author, text in comments:
        document.comments.add_comment(text, author)
    if header:
        document.sections[0].header.paragraphs[0].text = header
    if notes:
        own = "".join(f'<w:footnote w:id="{id}">{paragraph(text)}</w:footnote>' for id, text in enumerate(notes, 1))
        markup = f"<w:footnotes {NAMESPACES}>{own}</w:footnotes>".encode()
        part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, markup, document.part.package)
        document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    document.save(out := io.BytesIO())
    return out.getvalue()


def _figure(text):
    return cell(paragraph(run(text, ITALIC), settings='<w:jc w:val="right"/>'))


MEMO = word_file(
    paragraph("Chip makers", style="Heading1"),
    paragraph(
        "Intel’s revenue was ",
        run("$54.2\u00a0billion", BOLD),
        run(" SECRET", HIDDEN),
        " in ",
        deleted("2022"),
        inserted("the year 2023"),
        ".",
        note(1),
        " ",
        commented(0, "It fell by 12%."),
        " See ",
        field(r"REF _Ref1 \h", "Table 1"),
        " and ",
        f'<w:hyperlink w:anchor="top">{run("the annual report", "<w:u/>")}</w:hyperlink>',
        " for the rest.",
    ),
    paragraph(run("Scope:", BOLD), " only listed firms are counted.", style="ListNumber"),
    paragraph(run("Method:", BOLD), " figures are as reported.", style="ListNumber"),
    paragraph("Table 1: Revenue", style="Caption"),
    table(
        [paragraph(run("Company", BOLD)), paragraph(run("Revenue", BOLD))],
        ["Intel", _figure("54.2")],
        ["AMD", _figure("22.7")],
    ),
    paragraph("Outlook", style="Heading1"),
    paragraph("Demand should recover. ", commented(1, "Prices will follow."), style="BodyText"),
    paragraph("Watch the margins", style="ListBullet"),
    comments=[("Ann", "Check this figure."), ("Bob", "Do we know that?")],
    notes=["From the 10-K."],
    header="Draft for the board",
)
