"""The parts of a Word file that python-docx has no call for: list numbering, links, bookmarks and direction."""

from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

INDENT = 360
"""Twentieths of a point, for each level of a list."""
DEEPEST = 8
BULLETS = "•–"


def element(tag: str, *children: Any, **attributes: object) -> Any:
    made = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    made.extend(children)
    return made


def new_list(document: Any, depth: int, start: int | None) -> int:
    """Define a list, of bullets if it has no `start`, and return its id. Each has its own, or numbers would run on."""
    numbering = document.part.numbering_part.element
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
    numbering.insert(0, element("abstractNum", *levels, abstractNumId=id))
    return int(numbering.add_num(id).numId)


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


def right_to_left(document: Any) -> None:
    for paragraph in document.element.xpath("//w:p"):
        paragraph.get_or_add_pPr().insert_element_before(element("bidi"), "w:spacing", "w:ind", "w:jc")
