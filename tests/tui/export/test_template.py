"""A Word export's properties, and a person's own file as its template."""

import io
import zipfile
from datetime import UTC, datetime

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from teamroom.tui.export import word
from teamroom.tui.export.contents import Contents, Text
from teamroom.workspace.errors import Problem

TEXT = "# The memo\n\n## Findings\n\nThe revenue of the firm rose.\n\n- One\n\n> Said\n\n| a | b |\n|-|-|\n| c | 1 |"
W = nsdecls("w")


def exported(template=None, **more):
    return word.write(Contents("r1", "", "done", "", [Text("a.md", TEXT)], template=template, **more))


def opened(template=None, **more):
    return docx.Document(io.BytesIO(exported(template, **more)))


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        return {name: file.read(name) for name in file.namelist()}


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
    document.part.relate_to("https://example.org/SECRET", docx.opc.constants.RELATIONSHIP_TYPE.HYPERLINK, True)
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
    assert [name for name, each in parts(data).items() if b"SECRET" in each] == []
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
