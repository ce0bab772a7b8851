"""The empty Word file that an export is written into: a plain one, or the person's own with only its look kept."""

import io
import re
import zipfile
import zlib
from collections import Counter
from copy import deepcopy
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.oxml.ns import qn
from docx.shared import Pt
from lxml import etree

from teamroom.tui.export import word_fields, word_scrubbing
from teamroom.tui.export.page_setup import MARGIN, PAPERS, USUAL_PAPER
from teamroom.tui.export.word_markup import element, remove, select
from teamroom.tui.export.word_styles import Styles
from teamroom.workspace import documents
from teamroom.workspace.documents.readers.packages import Package
from teamroom.workspace.errors import Problem
from teamroom.workspace.text import reading

KEPT_PARTS = ("styles", "numbering", "theme", "fontTable", "settings")
"""Of the parts that a document refers to, only these and the headers and footers that it shows are kept."""
KEPT_SETTINGS = (
    *("displayBackgroundShape", "embedTrueTypeFonts", "mirrorMargins", "gutterAtTop", "defaultTabStop"),
    *("autoHyphenation", "hyphenationZone", "evenAndOddHeaders", "characterSpacingControl"),
)
LATER_SETTINGS = ("themeFontLang", "clrSchemeMapping", "decimalSymbol", "listSeparator")
"""Also kept. In a file they follow the compatibility settings."""
KEPT_OF_SECTION = ("pgSz", "pgMar", "pgBorders", "titlePg", "docGrid")
DAMAGED = (
    *(zipfile.BadZipFile, zlib.error, EOFError, RuntimeError),
    *(OpcError, etree.LxmlError, LookupError, ValueError, AttributeError, TypeError),
)
"""What zipfile and python-docx raise for a file that they cannot read."""
_OTHER_MAIN_PARTS = rb"application/vnd\.[\w.-]*(?:wordprocessingml\.template|macroEnabled\w*)\.main\+xml"


class Blank(NamedTuple):
    document: Any
    styles: Styles


def blank(template: Path | None, paper: str | None, title: str) -> Blank:
    if template is None:
        made = _emptied(_plain(), paper, title)
        _number_pages(made)
        return made
    data = reading.read_bytes(template, str(template), documents.MAX_BINARY_BYTES)
    try:
        return _emptied(_opened(data, str(template)), paper, title)
    except DAMAGED:
        raise Problem(
            f"{template} cannot be the template: it is no Word file, or is damaged, encrypted or in the Strict "
            "format. Save it from Word as a .docx or .dotx with no password."
        ) from None


def _plain() -> Any:
    document: Any = docx.Document()
    styles, section = document.styles.element, document.sections[0]
    remove(styles.xpath("w:style[not(@w:default='1')]"), document.part.numbering_part.element[:])
    remove(section._sectPr.xpath("w:pgSz|w:pgMar"))
    document.styles["Normal"].font.name = "Calibri"
    document.styles["Normal"].paragraph_format.space_after = Pt(8)
    document.styles["Normal"].paragraph_format.line_spacing = 1.1
    return document


def _opened(data: bytes, name: str) -> Any:
    """A .docx, or a .dotx, .docm or .dotm as if it were one."""
    package, types = Package(data, name), "[Content_Types].xml"
    package.parts[types] = re.sub(_OTHER_MAIN_PARTS, CONTENT_TYPE.WML_DOCUMENT_MAIN.encode(), package.parts[types])
    for fonts in package.trees(r"word/fontTable\d*\.xml"):  # python-docx does not parse this part
        word_scrubbing.drop_partial_fonts(fonts)
    return docx.Document(io.BytesIO(package.saved()))


def _emptied(document: Any, paper: str | None, title: str) -> Blank:
    styles, part, section = Styles(document), document.part, _main_section(document)
    document.element[:] = [*document.element.xpath("w:background[not(*)]"), element("body", section)]
    shown = set(section.xpath("*/@r:id"))
    for id, link in list(part.rels.items()):
        if id not in shown and link.reltype.rpartition("/")[2] not in KEPT_PARTS:
            del part.rels[id]
    for id, link in list(part.package.rels.items()):  # its properties, thumbnail and signatures
        if link.reltype != RELATIONSHIP_TYPE.OFFICE_DOCUMENT:
            del part.package.rels[id]
    for id in shown:
        word_fields.bring_up_to_date(part.related_parts[id].element, title)
    word_scrubbing.scrub(document)
    _set_paper(document.sections[0], paper)
    _reset_settings(document)
    about = document.core_properties
    about.title, about.last_modified_by = title, ""
    about.created = about.modified = datetime.now(UTC)
    return Blank(document, styles)


def _main_section(document: Any) -> Any:
    """The page, headers and footers of the section with most text. Another may be a cover or an appendix."""
    body, letters, sections = document.element.body, Counter[int](), list[Any]()
    for block in body.iterchildren(etree.Element):
        letters[len(sections)] += sum(len(each.text or "") for each in block.iter(qn("w:t")))
        sections += select(block, "self::w:sectPr|.//w:pPr/w:sectPr")
    main = max(reversed(range(len(sections))), key=lambda at: letters[at], default=-1)
    kept = [each for tag in KEPT_OF_SECTION for each in sections[main].xpath(f"w:{tag}")] if sections else []
    made = element("sectPr", *map(deepcopy, kept))
    for each in made.xpath("w:pgSz|w:pgMar"):  # Google Docs gives lengths with decimals, which python-docx refuses
        each.attrib.update({name: str(round(float(n))) for name, n in each.items() if re.fullmatch(r"-?\d+\.\d+", n)})
    has_even_pages = document.settings.odd_and_even_pages_header_footer
    shown = {"default": True, "first": made.titlePg_val, "even": has_even_pages}
    inherited = {
        (each.tag, each.get(qn("w:type"))): each
        for section in sections[: main + 1]
        for each in section.xpath("w:headerReference|w:footerReference")
    }
    made[:0] = [deepcopy(each) for (_, kind), each in inherited.items() if shown.get(kind)]
    remove(made.xpath("w:pgBorders[*/@r:*]"))
    return made


def _reset_settings(document: Any) -> None:
    """Keep only the settings of its look. Others name people and files, or lock it, or make Word treat it as old."""
    settings = document.settings.element
    earlier, later = (
        [each for tag in tags for each in settings.xpath(f"w:{tag}")] for tags in (KEPT_SETTINGS, LATER_SETTINGS)
    )
    current = element("compatSetting", name="compatibilityMode", uri="http://schemas.microsoft.com/office/word", val=15)
    settings[:] = [*earlier, element("compat", current), *later]
    document.part.part_related_by(RELATIONSHIP_TYPE.SETTINGS).rels.clear()


def _set_paper(section: Any, paper: str | None) -> None:
    """Give the page this size, the way up that it was. Whatever it does not say of itself is as in a PDF."""
    if paper or not (section.page_width and section.page_height):
        is_wide = (section.page_width or 0) > (section.page_height or 0)
        sides = sorted(map(Pt, PAPERS[paper or USUAL_PAPER]), reverse=is_wide)
        section.page_width, section.page_height = sides
        section._sectPr.pgSz.attrib.pop(qn("w:code"), None)  # the printer's name for the former size
    usual = dict.fromkeys(("left_margin", "right_margin", "top_margin", "bottom_margin"), MARGIN)
    for name, points in (usual | {"header_distance": 36, "footer_distance": 36, "gutter": 0}).items():
        if getattr(section, name) is None:
            setattr(section, name, Pt(points))


def _number_pages(made: Blank) -> None:
    paragraph = made.document.sections[0].footer.paragraphs[0]
    paragraph._p.style = made.styles.paragraph("footer")
    paragraph._p.append(element("fldSimple", paragraph.add_run("1")._r, instr="PAGE"))
