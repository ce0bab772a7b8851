"""A Word export's properties, and a person's own file as its template."""

import io
import random
import zipfile
from contextlib import suppress
from datetime import UTC, datetime

import docx
import pytest
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from teamroom.tui.export import page_setup, word
from teamroom.tui.export.contents import Contents, Text
from teamroom.workspace.errors import Problem

TEXT = "# The memo\n\n## Findings\n\nThe revenue of the firm rose.\n\n- One\n\n> Said\n\n| a | b |\n|-|-|\n| c | 1 |"
W = (
    nsdecls("w", "r", "a")
    + ' xmlns:o="urn:schemas-microsoft-com:office:office" xmlns:v="urn:schemas-microsoft-com:vml"'
)


def exported(template=None, **more):
    return word.write(Contents("r1", "", "done", "", [Text("a.md", TEXT)], template=template, **more))


def opened(template=None, **more):
    return docx.Document(io.BytesIO(exported(template, **more)))


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        return {name: file.read(name) for name in file.namelist()}


def leaks(data):
    return [name for name, each in parts(data).items() if b"SECRET" in each]


def field(code, shown):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{each}"/></w:r>' for each in ("begin", "separate", "end"))
    code = code if code.startswith("<") else f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    return f"{begin}{code}{separate}<w:r><w:t>{shown}</w:t></w:r>{end}"


def add_to_header(document, markup):
    document.sections[0].header._element.append(parse_xml(f"<w:p {W}>{markup}</w:p>"))


def embed(part, name, kind, content):
    return part.relate_to(Part(PackURI(f"/word/{name}"), "application/octet-stream", content, part.package), kind)


@pytest.fixture
def own(tmp_path):
    """Saves a document as the template, with some of the bytes in its parts changed."""

    def own(document, *changes):
        document.save(saved := io.BytesIO())
        with zipfile.ZipFile(path := tmp_path / "own.docx", "w") as file:
            for name, data in parts(saved.getvalue()).items():
                for old, new in changes:
                    data = data.replace(old, new)
                file.writestr(name, data)
        return path

    return own


def test_an_export_is_dated_now_and_is_a_current_word_file():
    began = datetime.now(UTC).replace(microsecond=0)
    document = opened()
    assert document.core_properties.created >= began and document.core_properties.modified >= began
    assert document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']/@w:val") == ["15"]
    assert not any(b"2013-" in data or b"python-docx" in data for data in parts(exported()).values())


def test_a_template_gives_its_look_and_nothing_that_it_does_not_show(own):
    document = docx.Document()
    document.core_properties.author = document.core_properties.last_modified_by = "SECRET author"
    document.styles["Heading 1"].font.name = "Georgia"
    document.add_comment(document.add_paragraph("SECRET body").runs, "SECRET comment", author="SECRET")
    document.part.relate_to("https://example.org/SECRET", RELATIONSHIP_TYPE.HYPERLINK, True)
    document.settings.element.append(parse_xml(f'<w:docVars {W}><w:docVar w:name="a" w:val="SECRET"/></w:docVars>'))
    section = document.sections[0]
    section.left_margin, section.first_page_header.paragraphs[0].text = Pt(50), "SECRET, as it is not switched on"
    section.footer.paragraphs[0].text = "Acme Ltd"
    header = section.header.paragraphs[0]
    header.add_run("SECRET hidden").font.hidden = True
    for markup in (
        f'<w:del {W} w:author="SECRET"><w:r><w:delText>SECRET</w:delText></w:r></w:del>',
        f'<w:ins {W} w:author="SECRET"><w:r><w:t>Acme: </w:t></w:r></w:ins>',
        f'<w:fldSimple {W} w:instr="STYLEREF Title"><w:r><w:t>SECRET title</w:t></w:r></w:fldSimple>',
    ):
        header._p.append(parse_xml(markup))
    data = exported(own(document))
    assert leaks(data) == []
    made = docx.Document(io.BytesIO(data))
    (section,) = made.sections
    assert (section.left_margin.pt, section.page_width.pt, section.footer.paragraphs[0].text) == (50, 612, "Acme Ltd")
    assert section.header._element.xpath("//w:t/text()") == ["Acme: ", "The memo"]
    assert made.paragraphs[1].style.font.name == "Georgia"
    assert round(opened(own(document), paper="a4").sections[0].page_width.pt) == 595


def test_a_template_in_another_language_has_its_styles_found_and_the_text_keeps_its_language(own):
    changes = [(b'"Heading1"', b'"berschrift1"'), (b'"Normal"/', b'"Standard"/'), (b'Id="Normal"', b'Id="Standard"')]
    made = opened(own(docx.Document(), *changes, (b'w:lang w:val="en-US"', b'w:lang w:val="de-DE"')))
    assert made.paragraphs[1]._p.style == "berschrift1"
    assert made.styles.element.xpath("w:docDefaults//w:lang/@w:val") == ["en-US"]


def test_a_dotx_with_no_styles_or_lists_gets_them(own):
    document = docx.Document()
    document.styles.element[:] = []
    document.part.drop_rel(next(id for id, each in document.part.rels.items() if each.reltype.endswith("/numbering")))
    made = opened(own(document, (b"document.main+xml", b"template.main+xml")))
    names = [each.style.name for each in made.paragraphs[:5]]
    assert names == ["Title", "Heading 1", "Export Text", "List Paragraph", "Quote"]
    assert made.part.numbering_part.element.xpath("w:num") and made.tables[0].style.name == "Export Table"


def test_the_section_with_most_text_gives_the_page_and_its_inherited_header(own):
    document = docx.Document()
    document.add_paragraph("Cover")
    document.sections[0].header.paragraphs[0].text = "Acme"
    document.add_section().left_margin = Pt(40)
    document.add_paragraph("Words. " * 30, "Body Text")
    document.add_section().left_margin = Pt(20)
    made = opened(own(document))
    assert (made.sections[0].left_margin.pt, made.sections[0].header.paragraphs[0].text) == (40, "Acme")
    assert made.paragraphs[2].style.name == "Body Text"


@pytest.mark.parametrize("content", [b"", b"words", b"\xd0\xcf\x11\xe0" + bytes(600), b"PK\x05\x06" + bytes(18)])
def test_a_template_that_is_no_word_file_is_refused_with_the_fix(tmp_path, content):
    (path := tmp_path / "own.docx").write_bytes(content)
    with pytest.raises(Problem, match="Save it from Word"):
        exported(path)


def test_a_header_keeps_its_pictures_and_web_links_but_no_embedded_file_or_path(own):
    document = docx.Document()
    part = document.sections[0].header.part
    logo = embed(part, "logo.bin", RELATIONSHIP_TYPE.IMAGE, b"logo")
    workbook = embed(part, "workbook.bin", RELATIONSHIP_TYPE.OLE_OBJECT, b"SECRET")
    uncropped = embed(part, "photo.bin", "http://schemas.microsoft.com/office/2007/relationships/hdphoto", b"SECRET")
    linked = part.relate_to("file:///C:/SECRET/logo.png", RELATIONSHIP_TYPE.IMAGE, True)
    folder, site = (
        part.relate_to(each, RELATIONSHIP_TYPE.HYPERLINK, True) for each in ("SECRET.docx", "https://a.test")
    )
    for markup in (
        f'<w:r><w:object><v:shape><v:imagedata r:id="{logo}"/></v:shape>'
        f'<o:OLEObject r:id="{workbook}"/></w:object></w:r>',
        f'<w:r><w:drawing><a:blip r:embed="{logo}" r:link="{linked}">'
        f'<a:extLst><a:ext><a:layer r:embed="{uncropped}"/></a:ext></a:extLst></a:blip></w:drawing></w:r>',
        f'<w:r><w:drawing><a:blip r:link="{linked}"/></w:drawing></w:r>',
        f'<w:hyperlink r:id="{folder}"><w:r><w:t>Files</w:t></w:r></w:hyperlink>',
        f'<w:hyperlink r:id="{site}"><w:r><w:t>Site</w:t></w:r></w:hyperlink>',
    ):
        add_to_header(document, markup)
    data = exported(own(document))
    assert leaks(data) == []
    header = docx.Document(io.BytesIO(data)).sections[0].header
    assert header._element.xpath("//@r:*") == [logo, logo, site] and set(header.part.rels) == {logo, site}
    assert header._element.xpath("//w:t/text()") == ["Files", "Site"] and len(header._element.xpath("//w:drawing")) == 1


def test_a_field_that_rests_on_the_old_text_or_on_another_file_becomes_plain_text(own):
    document = docx.Document()
    for markup in (
        field('INCLUDETEXT "C:/SECRET.docx"', "Acme"),
        field('STYLEREF "Cover"', "SECRET"),
        field("FILENAME", "SECRET.docx"),
        field(f"<w:r><w:instrText>IF </w:instrText></w:r>{field('DOCVARIABLE a', 'SECRET')}", "Draft"),
        '<w:fldSimple w:instr="HYPERLINK &quot;file:///SECRET&quot;"><w:r><w:t>Files</w:t></w:r></w:fldSimple>',
        field("PAGE", "1"),
    ):
        add_to_header(document, markup)
    data = exported(own(document))
    assert leaks(data) == []
    header = docx.Document(io.BytesIO(data)).sections[0].header._element
    assert header.xpath("//w:t/text()") == ["Acme", "The memo", "Draft", "Files", "1"]
    assert header.xpath("//w:instrText/text()|//@w:instr") == ["PAGE"] and len(header.xpath("//w:fldChar")) == 3


def test_text_that_a_style_hides_and_the_labels_of_the_old_texts_lists_are_dropped(own):
    document = docx.Document()
    document.styles.add_style("Guidance", 1).font.hidden = True
    document.styles.add_style("More guidance", 1).base_style = document.styles["Guidance"]
    document.sections[0].header.add_paragraph("SECRET", "More guidance")
    numbering = document.part.numbering_part.element
    level = '<w:lvl w:ilvl="0"><w:lvlText w:val="SECRET %1"/></w:lvl>'
    numbering.insert(0, parse_xml(f'<w:abstractNum {W} w:abstractNumId="99">{level}</w:abstractNum>'))
    numbering.add_num(99)
    data = exported(own(document))
    assert leaks(data) == []
    made = docx.Document(io.BytesIO(data))
    assert set(made.styles.element.xpath("//w:numId/@w:val")) < set(
        made.part.numbering_part.element.xpath("//@w:numId")
    )


def test_a_font_that_has_only_the_old_texts_letters_is_dropped(own):
    document = docx.Document()
    table = document.part.part_related_by(RELATIONSHIP_TYPE.FONT_TABLE)
    whole, part = (
        embed(table, f"{at}.bin", RELATIONSHIP_TYPE.FONT, each) for at, each in enumerate([b"ABC", b"SECRET"])
    )
    embedded = f'<w:embedRegular r:id="{whole}"/><w:embedBold r:id="{part}" w:subsetted="1"/>'
    table._blob = f'<w:fonts {W}><w:font w:name="A">{embedded}</w:font></w:fonts>'.encode()
    found = parts(data := exported(own(document)))
    assert leaks(data) == [] and found["word/0.bin"] == b"ABC" and b"embedBold" not in found["word/fontTable.xml"]


def test_lengths_with_decimals_as_google_docs_saves_them_are_read(own):
    changes = (b'w:left="1800"', b'w:left="1133.8582677165355"'), (b'w:w="12240"', b'w:w="11905.511811023624"')
    (section,) = opened(own(docx.Document(), *changes)).sections
    assert (section.left_margin.twips, section.page_width.twips) == (1134, 11906)


@pytest.mark.parametrize("change", [(b'w:left="1800"', b'w:left="wide"'), (b'w:numId="1"', b'w:numId="one"')])
def test_a_template_with_a_wrong_value_is_refused(own, change):
    with pytest.raises(Problem, match="Save it from Word"):
        exported(own(docx.Document(), change))


def test_a_damaged_template_gives_an_export_or_a_problem(tmp_path):
    chance, whole, refused = random.Random(1), exported(), 20
    for _ in range(refused):
        at = chance.randrange(len(whole))
        (path := tmp_path / "own.docx").write_bytes(whole[:at] + b"\xff" * 4 + whole[at + 4 :])
        with suppress(Problem):
            exported(path)
            refused -= 1
    assert refused


def test_a_name_that_only_starts_with_a_tilde_is_a_missing_file():
    with pytest.raises(Problem, match=r"own\.docx"):
        exported(page_setup.chosen("docx", None, "~$own.docx").template)
