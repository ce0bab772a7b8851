"""Text that is read though a person would not see it, or would see it crossed out, is named."""

import io

import docx
import openpyxl
import pptx
import pytest
import xlwt
from docx.enum.text import WD_COLOR_INDEX
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import RGBColor
from openpyxl.styles import Font, PatternFill
from PIL import Image
from pptx.dml.color import RGBColor as SlideColor
from pptx.enum.dml import MSO_THEME_COLOR
from reportlab.lib.utils import ImageReader

from teamroom.workspace import documents
from tests.support import samples
from tests.workspace.documents.test_pdf import read
from tests.workspace.documents.test_slide_order import add

NOTICE = "Some text is hidden by its colour or covered up, but was read: "
GREY = Image.radial_gradient("L").convert("RGB")


def unseen(found):
    return "".join(each.removeprefix(NOTICE) for each in found.notices if each.startswith(NOTICE))


def saved(file, name):
    file.save(out := io.BytesIO())
    return documents.parse(out.getvalue(), name)


@pytest.mark.parametrize(
    ("steps", "is_hidden"),
    [
        ("white text", True),
        ("red box text", True),
        ("black text white box", True),
        ("black text picture", True),
        ("black box white text", False),
        ("picture red text", False),
    ],
)
def test_a_pdf(steps, is_hidden):
    def draw(canvas):
        canvas.drawString(72, 700, "The price is")
        acts = {
            "text": lambda: canvas.drawString(140, 700, "90 euros"),
            "box": lambda: canvas.rect(136, 690, 80, 25, stroke=0, fill=1),
            "picture": lambda: canvas.drawImage(ImageReader(GREY), 136, 680, 80, 50),
        }
        for step in steps.split():
            acts[step]() if step in acts else canvas.setFillColor(step)

    assert unseen(read(draw)) == ("“90 euros” on page 1." if is_hidden else "")


@pytest.mark.parametrize(
    ("mark", "is_named"),
    [
        (lambda canvas: canvas.line(125, 698, 139, 709), True),
        (lambda canvas: canvas.bezier(125, 703, 130, 714, 134, 693, 139, 704), True),
        (lambda canvas: canvas.rect(124, 697, 16, 13), False),
        (lambda canvas: canvas.ellipse(122, 696, 142, 712), False),
        (lambda canvas: canvas.line(20, 600, 300, 800), False),
    ],
)
def test_a_slanted_or_wavy_line_across_text(mark, is_named):
    found = read(lambda canvas: [canvas.drawString(72, 700, "Pay within 30 days of it."), mark(canvas)])
    assert found.notices == (
        ["Some text has a line across it, and may be struck out: “30” on page 1."] if is_named else []
    )


@pytest.mark.parametrize(
    ("markup", "is_hidden"),
    [
        ("<span style='color: #fff'>90</span>", True),
        ("<font color=white>90</font>", True),
        ("<style>b { color: transparent }</style><b>90</b>", True),
        ("<span style='background: navy'><b style='color: #000080'>90</b></span>", True),
        ("<span style='background: navy; color: white'>90</span>", False),
        ("<span style='background: url(a.png); color: white'>90</span>", False),
    ],
)
def test_html(markup, is_hidden):
    assert unseen(documents.parse(f"<p>The price is {markup}".encode(), "a.html")) == ("“90”." if is_hidden else "")


@pytest.mark.parametrize(("highlight", "named"), [(None, "“90”."), (WD_COLOR_INDEX.BLACK, "")])
def test_word(highlight, named):
    font = (file := docx.Document()).add_paragraph("The price is ").add_run("90").font
    font.color.rgb, font.highlight_color = RGBColor(255, 255, 255), highlight
    assert unseen(saved(file, "a.docx")) == named


@pytest.mark.parametrize(
    ("steps", "named"),
    [("white", "“90”."), ("themed", "“90”."), ("plain picture", "“90”."), ("picture white", ""), ("dark white", "")],
)
def test_a_slide(steps, named):
    slide = (deck := pptx.Presentation()).slides.add_slide(deck.slide_layouts[6])
    for step in steps.split():
        if step == "picture":
            GREY.save(picture := io.BytesIO(), "PNG")
            slide.shapes.add_picture(picture, 0, 0, deck.slide_width, deck.slide_height)
        elif step == "dark":
            slide.background.fill.solid()
            slide.background.fill.fore_color.rgb = SlideColor(0, 0, 90)
        else:
            font = add(slide.shapes, "90", 1, 1, 2).text_frame.paragraphs[0].runs[0].font
            if step == "white":
                font.color.rgb = SlideColor(255, 255, 255)
            elif step == "themed":
                font.color.theme_color = MSO_THEME_COLOR.BACKGROUND_1
    assert unseen(saved(deck, "a.pptx")) == named


@pytest.mark.parametrize(("has_picture", "named"), [(False, "“90”."), (True, "")])
def test_a_group_on_a_slide(has_picture, named):
    group = (deck := pptx.Presentation()).slides.add_slide(deck.slide_layouts[6]).shapes.add_group_shape()
    if has_picture:
        GREY.save(picture := io.BytesIO(), "PNG")
        group.shapes.add_picture(picture, 0, 0, deck.slide_width, deck.slide_height)
    add(group.shapes, "90", 1, 1, 2).text_frame.paragraphs[0].runs[0].font.color.rgb = SlideColor(255, 255, 255)
    assert unseen(saved(deck, "a.pptx")) == named


@pytest.mark.parametrize(("fill", "named"), [("FFFFFF", "“90”."), ("000080", "")])
@pytest.mark.parametrize(
    "box",
    [
        '<v:shape xmlns:v="urn:schemas-microsoft-com:vml" fillcolor="#{}"><v:textbox>{}</v:textbox></v:shape>',
        '<s:wsp xmlns:s="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"><s:spPr><a:solidFill>'
        '<a:srgbClr val="{}"/></a:solidFill></s:spPr><s:txbx>{}</s:txbx></s:wsp>',
    ],
)
def test_a_text_box_in_word(box, fill, named):
    text = '<w:txbxContent><w:p><w:r><w:rPr><w:color w:val="FFFFFF"/></w:rPr><w:t>90</w:t></w:r></w:p></w:txbxContent>'
    run = (file := docx.Document()).add_paragraph("The price is ").add_run()
    run.element.append(parse_xml(f"<w:pict {nsdecls('w', 'a')}>{box.format(fill, text)}</w:pict>"))
    assert unseen(saved(file, "a.docx")) == named


def test_a_workbook():
    sheet = (book := openpyxl.Workbook()).active
    for row in (["Port", "Boats"], ["Skarn", 7], ["Vardo", 9]):
        sheet.append(row)
    sheet["A1"].font = sheet["B3"].font = sheet["C3"].font = Font(color="FFFFFF")
    sheet["A1"].fill = PatternFill("solid", fgColor="000080")
    assert unseen(saved(book, "a.xlsx")) == "“B3” of the sheet Sheet."


def test_an_old_workbook():
    sheet = (book := xlwt.Workbook()).add_sheet("S")
    sheet.write(0, 0, "Boats", xlwt.easyxf("font: colour white; pattern: pattern solid, fore_colour black"))
    sheet.write(1, 0, 9, xlwt.easyxf("font: colour white"))
    assert unseen(saved(book, "a.xls")) == "“A2” of the sheet S."


def test_a_picture_in_front_of_a_word_files_text():
    GREY.save(picture := io.BytesIO(), "PNG")
    shape = (file := docx.Document()).add_paragraph("The price is 90").add_run().add_picture(picture)._inline
    assert not any("in front" in each for each in saved(file, "a.docx").notices)
    shape.append(shape.makeelement(shape.tag.replace("inline", "wrapNone")))
    shape.tag = shape.tag.replace("inline", "anchor")
    assert any("in front" in each for each in saved(file, "a.docx").notices)


def test_rtf():
    data = rb"{\rtf1\ansi{\colortbl;\red255\green255\blue255;}The price is {\cf1 90}\par}"
    assert unseen(documents.parse(data, "a.rtf")) == "“90”."


def test_open_document():
    spaces = {"office": "office", "text": "text", "style": "style", "fo": "xsl-fo-compatible"}
    names = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for key, each in spaces.items())
    style = '<style:style style:name="W"><style:text-properties fo:color="#ffffff"/></style:style>'
    text = '<text:p>The price is <text:span text:style-name="W">90</text:span></text:p>'
    body = f"<office:automatic-styles>{style}</office:automatic-styles>"
    body += f"<office:body><office:text>{text}</office:text></office:body>"
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.text",
        "content.xml": f"<office:document-content {names}>{body}</office:document-content>",
    }
    assert unseen(documents.parse(samples.zipped(parts), "a.odt")) == "“90”."


@pytest.mark.parametrize(
    ("ground", "shape", "named"),
    [("#ffffff", "", "“90”."), ("#000080", "", ""), ("#ffffff", "<draw:rect/>", "")],
)
def test_an_open_document_slide(ground, shape, named):
    spaces = {"office": "office", "text": "text", "style": "style", "fo": "xsl-fo-compatible", "draw": "drawing"}
    names = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for key, each in spaces.items())
    styles = '<style:style style:name="W"><style:text-properties fo:color="#ffffff"/></style:style>'
    fill = f'<style:drawing-page-properties draw:fill="solid" draw:fill-color="{ground}"/>'
    styles += f'<style:style style:name="P">{fill}</style:style>'
    frame = '<draw:frame><draw:text-box><text:p text:style-name="W">90</text:p></draw:text-box></draw:frame>'
    page = f'<draw:page draw:style-name="P">{shape}{frame}</draw:page>'
    body = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    body += f"<office:body><office:presentation>{page}</office:presentation></office:body>"
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.presentation",
        "content.xml": f"<office:document-content {names}>{body}</office:document-content>",
    }
    assert unseen(documents.parse(samples.zipped(parts), "a.odp")) == named
