"""The empty Word file that an export is written into: a plain one, or the person's own with only its look kept."""

import io
import re
import zipfile
from collections import Counter
from copy import deepcopy
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.exceptions import OpcError
from docx.oxml.ns import nsmap, qn
from docx.shared import Pt
from lxml import etree

from teamroom.tui.export.page_setup import MARGIN, PAPERS, USUAL_PAPER
from teamroom.tui.export.word_markup import element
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
_OTHER_MAIN_PARTS = rb"application/vnd\.[\w.-]*(?:wordprocessingml\.template|macroEnabled\w*)\.main\+xml"
_UNSEEN = (
    "//w:del|//w:moveFrom|//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')] or w:commentReference]"
    "|//w:commentRangeStart|//w:commentRangeEnd|//w:dataBinding|//w:placeholder|//w:permStart|//w:permEnd"
    "|//w:bookmarkStart|//w:bookmarkEnd|//w:rsid|//w:cellIns|//w:cellDel"
    "|//w:*[contains(local-name(), 'Change') or starts-with(local-name(), 'move') and contains(local-name(), 'Range')]"
)
_OF_THE_TEXT = re.compile(r"(?i)\s*(?:STYLEREF|TITLE)\b")
_OF_THE_FILE = re.compile(r"(?i)\s*(?:DOCPROPERTY|DOCVARIABLE|REF|AUTHOR|SUBJECT|KEYWORDS|COMMENTS)\b")


class Blank(NamedTuple):
    document: Any
    styles: Styles


def blank(template: Path | None, paper: str | None, title: str) -> Blank:
    if template is None:
        made = _emptied(_plain(), title)
        _number_pages(made)
    else:
        data = reading.read_bytes(template, str(template), documents.MAX_BINARY_BYTES)
        try:
            made = _emptied(_opened(data, str(template)), title)
        except (zipfile.BadZipFile, OpcError, etree.LxmlError, KeyError, ValueError, AttributeError, EOFError):
            raise Problem(
                f"{template} cannot be the template: it is no Word file, or is damaged, encrypted or in the Strict "
                "format. Save it from Word as a .docx or .dotx with no password."
            ) from None
    _set_paper(made.document.sections[0], paper)
    return made


def _plain() -> Any:
    document: Any = docx.Document()
    styles, section = document.styles.element, document.sections[0]
    _remove(styles.xpath("w:style[not(@w:default='1')]"), document.part.numbering_part.element[:])
    _remove(section._sectPr.xpath("w:pgSz|w:pgMar"))
    document.styles["Normal"].font.name = "Calibri"
    document.styles["Normal"].paragraph_format.space_after = Pt(8)
    document.styles["Normal"].paragraph_format.line_spacing = 1.1
    return document


def _opened(data: bytes, name: str) -> Any:
    """A .docx, or a .dotx, .docm or .dotm as if it were one."""
    package, types = Package(data, name), "[Content_Types].xml"
    package.parts[types] = re.sub(_OTHER_MAIN_PARTS, CONTENT_TYPE.WML_DOCUMENT_MAIN.encode(), package.parts[types])
    return docx.Document(io.BytesIO(package.saved()))


def _emptied(document: Any, title: str) -> Blank:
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
        _bring_up_to_date(part.related_parts[id].element, title)
    for link in (link for link in part.rels.values() if not link.is_external and hasattr(link.target_part, "element")):
        _drop_unseen(link.target_part)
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
        sections += _select(block, "self::w:sectPr|.//w:pPr/w:sectPr")
    main = max(reversed(range(len(sections))), key=lambda at: letters[at], default=-1)
    kept = [each for tag in KEPT_OF_SECTION for each in sections[main].xpath(f"w:{tag}")] if sections else []
    made = element("sectPr", *map(deepcopy, kept))
    has_even_pages = document.settings.odd_and_even_pages_header_footer
    shown = {"default": True, "first": made.titlePg_val, "even": has_even_pages}
    inherited = {
        (each.tag, each.get(qn("w:type"))): each
        for section in sections[: main + 1]
        for each in section.xpath("w:headerReference|w:footerReference")
    }
    made[:0] = [deepcopy(each) for (_, kind), each in inherited.items() if shown.get(kind)]
    _remove(made.xpath("w:pgBorders[*/@r:*]"))
    return made


def _drop_unseen(part: Any) -> None:
    """Accept a part's tracked changes, and take out its comments, its hidden text and whatever only those refer to."""
    root = part.element
    _remove(_select(root, _UNSEEN))
    etree.strip_tags(root, qn("w:ins"), qn("w:moveTo"))
    for each in root.iter(etree.Element):
        for name, value in each.items():
            is_a_path = name in ("descr", "name") and re.search(r"\\|^(?:file:|/)", value)
            if is_a_path:
                each.set(name, "")
            elif "}rsid" in name:
                del each.attrib[name]
    used = set(_select(root, "//@*"))
    for id in [id for id in part.rels if id not in used]:
        del part.rels[id]


def _bring_up_to_date(header: Any, title: str) -> None:
    """Show the new title where a field showed the old text's. Lock those that rest on properties which are gone."""
    for control in _select(header, "//w:sdt[contains(w:sdtPr/w:dataBinding/@w:xpath, ':title[')]"):
        _show(_select(control, "w:sdtContent//w:t"), title)
    for field in _select(header, "//w:fldSimple|//w:fldChar[@w:fldCharType='begin']"):
        parts = list(field.iter(qn("w:t"))) if field.tag == qn("w:fldSimple") else _within(field)
        code = field.get(qn("w:instr")) or "".join(each.text or "" for each in parts if each.tag == qn("w:instrText"))
        if _OF_THE_TEXT.match(code):
            _show([each for each in parts if each.tag == qn("w:t")], title)
        elif _OF_THE_FILE.match(code):
            field.set(qn("w:fldLock"), "1")


def _show(texts: list[Any], words: str) -> None:
    for at, text in enumerate(texts):
        text.text = "" if at else words


def _within(start: Any) -> list[Any]:
    """The instructions and text of the field that begins here."""
    following = _select(start, "following::w:instrText|following::w:t|following::w:fldChar[@w:fldCharType='end']")
    return list(takewhile(lambda each: each.tag != qn("w:fldChar"), following))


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


def _select(root: Any, path: str) -> list[Any]:
    return list(etree.XPath(path, namespaces=nsmap)(root))


def _remove(*groups: list[Any]) -> None:
    for each in (each for group in groups for each in group):
        each.getparent().remove(each)
