"""The parts of a Word file that python-docx has no call for: lists, links, sections, language and direction."""

from typing import Any

from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import nsmap, qn
from docx.parts.numbering import NumberingPart
from lxml import etree

INDENT = 360
"""Twentieths of a point, for each level of a list."""
DEEPEST = 8
BULLETS = "•–"
USUAL_LOCALES = {"en": "en-US", "zh": "zh-CN", "ja": "ja-JP", "ko": "ko-KR"}


def element(tag: str, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def select(root: Any, path: str) -> list[Any]:
    """XPath, on any element. python-docx's own knows Word's prefixes only on the elements that it has a class for."""
    return list(etree.XPath(path, namespaces=nsmap)(root))


def remove(*groups: list[Any]) -> None:
    for each in (each for group in groups for each in group):
        each.getparent().remove(each)


def new_list(document: Any, depth: int, start: int | None) -> int:
    """Define a list, of bullets if it has no `start`, and return its id. Each has its own, or numbers would run on."""
    numbering = _numbering(document)
    id = max(map(int, numbering.xpath("w:abstractNum/@w:abstractNumId")), default=0) + 1
    levels = [
        element(
            "lvl",
            element("start", val=1 if start is None or at < depth else start),
            element("numFmt", val="bullet" if start is None else "decimal"),
            element("lvlText", val=BULLETS[at % len(BULLETS)] if start is None else f"%{at + 1}."),
            element("pPr", element("ind", left=INDENT * (at + 2), hanging=INDENT)),
            ilvl=at,
        )
        for at in range(min(depth, DEEPEST) + 1)
    ]
    numbering.insert(len(numbering.xpath("w:numPicBullet")), element("abstractNum", *levels, abstractNumId=id))
    return int(numbering.add_num(id).numId)


def _numbering(document: Any) -> Any:
    """The definitions of its lists. A template that has had no list has no part for them."""
    part = document.part
    if not any(each.reltype == RELATIONSHIP_TYPE.NUMBERING for each in part.rels.values()):
        name = part.package.next_partname("/word/numbering%d.xml")
        made = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, element("numbering"), part.package)
        part.relate_to(made, RELATIONSHIP_TYPE.NUMBERING)
    return part.numbering_part.element


def make_item(paragraph: Any, list_id: int, depth: int) -> None:
    number = paragraph._p.get_or_add_pPr().get_or_add_numPr()
    number.get_or_add_ilvl().val, number.get_or_add_numId().val = min(depth, DEEPEST), list_id


def link(paragraph: Any, runs: list[Any], *, url: str = "", bookmark: str = "") -> None:
    """Make the paragraph's last `runs` a link."""
    made = element("hyperlink", *(run._r for run in runs), **({"anchor": bookmark} if bookmark else {}))
    if url:
        made.set(qn("r:id"), paragraph.part.relate_to(url, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
    paragraph._p.append(made)


def bookmark(paragraph: Any, name: str, id: int) -> None:
    paragraph._p.extend([element("bookmarkStart", id=id, name=name), element("bookmarkEnd", id=id)])


def keep_on_one_page(row: Any) -> None:
    row._tr.get_or_add_trPr().append(element("cantSplit"))


def repeat_as_header(row: Any) -> None:
    row._tr.get_or_add_trPr().append(element("tblHeader"))


def shape_table(table: Any, style: str, width: int, padding: int) -> None:
    """Give a table a style, a width and padding in twentieths of a point, and a look with only its header set apart."""
    margins = (element(side, w=padding, type="dxa") for side in ("left", "right"))
    table._tbl.tblPr[:] = [
        element("tblStyle", val=style),
        element("bidiVisual", val=0),
        element("tblW", w=width, type="dxa"),
        element("tblInd", w=0, type="dxa"),
        element("tblCellMar", *margins),
        element("tblLook", val="0420", firstRow=1, noVBand=1),
    ]


def new_section(document: Any) -> Any:
    """End the section with the last paragraph, as an empty one might take a page of its own, and return the next."""
    section = document.add_section()
    *_, last, ending = document.element.body.xpath("w:p")
    last.set_sectPr(ending.pPr.sectPr)
    ending.getparent().remove(ending)
    section.different_first_page_header_footer = False
    return section


def set_language(document: Any, code: str, *, is_rtl: bool) -> None:
    """Have the spelling checked in the text's language, which need not be the template's."""
    name = qn("w:bidi" if is_rtl else "w:eastAsia" if code in ("zh", "ja", "ko") else "w:val")
    styles = document.styles.element
    for each in styles.xpath("w:docDefaults//w:lang|w:style[@w:type='paragraph']/w:rPr/w:lang"):
        if each.get(name, "").partition("-")[0] != code:
            each.set(name, USUAL_LOCALES.get(code, code))
    for each in () if is_rtl else styles.xpath("w:docDefaults//w:bidi|w:style[@w:default='1']/w:pPr/w:bidi"):
        each.getparent().remove(each)


def right_to_left(document: Any) -> None:
    for paragraph in document.element.xpath("//w:p"):
        paragraph.get_or_add_pPr().insert_element_before(
            element("bidi"), "w:spacing", "w:ind", "w:jc", "w:rPr", "w:sectPr"
        )
    for direction in document.element.xpath("//w:tblPr/w:bidiVisual"):
        direction.set(qn("w:val"), "1")
