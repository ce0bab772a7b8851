"""Taking out of an emptied template whatever it holds and does not show, as an export is sent to others."""

import re
from typing import Any

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.opc.part import XmlPart
from docx.oxml.ns import qn
from lxml import etree

from teamroom.tui.export.parsing import WEB
from teamroom.tui.export.word_markup import remove, select

_ON = "not(@w:val='0' or @w:val='false')"
_UNSEEN = (
    f"//w:del|//w:moveFrom|//w:r[w:rPr/w:vanish[{_ON}] or w:commentReference]"
    "|//w:commentRangeStart|//w:commentRangeEnd|//w:dataBinding|//w:placeholder|//w:permStart|//w:permEnd"
    "|//w:bookmarkStart|//w:bookmarkEnd|//w:rsid|//w:cellIns|//w:cellDel"
    "|//w:*[contains(local-name(), 'Change') or starts-with(local-name(), 'move') and contains(local-name(), 'Range')]"
)
_ATTACHMENT = "self::*[local-name()='OLEObject']|self::w:control|self::a:hlinkClick|ancestor::a:ext"
"""What can be taken from a picture, and leave it looking the same."""


def scrub(document: Any) -> None:
    parts = [link.target_part for link in document.part.rels.values() if not link.is_external]
    parsed = [each for each in parts if isinstance(each, XmlPart)]
    hiding = _hiding_styles(document.styles.element)
    for part in parsed:
        _drop_unseen(part.element, hiding)
        _drop_other_files(part)
    _drop_unused_lists([each.element for each in parsed])
    for part in parts:
        content = part.blob
        for id in [id for id in part.rels if f'"{id}"'.encode() not in content]:
            del part.rels[id]


def drop_partial_fonts(fonts: Any) -> None:
    """Drop the embedded fonts that have only the old text's letters. They tell of it, and may lack the new text's."""
    remove(select(fonts, "//*[@w:subsetted='1' or @w:subsetted='true']"))


def _hiding_styles(styles: Any) -> set[str]:
    hiding, more = set[str](), set(select(styles, f"w:style[w:rPr/w:vanish[{_ON}]]/@w:styleId"))
    while more:
        hiding |= more
        more = {each.styleId for each in select(styles, "w:style") if each.basedOn_val in more} - hiding
    return hiding


def _drop_unseen(root: Any, hiding_styles: set[str]) -> None:
    """Accept a part's tracked changes, and take out its comments, its hidden text and the paths of its pictures."""
    remove(select(root, _UNSEEN))
    for run in select(root, "//w:r[not(w:rPr/w:vanish)]"):
        if hiding_styles.intersection(select(run, "w:rPr/w:rStyle/@w:val|ancestor::w:p[1]/w:pPr/w:pStyle/@w:val")):
            remove([run])
    etree.strip_tags(root, qn("w:ins"), qn("w:moveTo"))
    for each in root.iter(etree.Element):
        for name, value in each.items():
            names_a_picture = name.rpartition("}")[2] in ("descr", "name", "title", "alt", "href")
            if names_a_picture and re.search(r"\\|^(?:file:|/)", value):
                each.set(name, "")
            elif "}rsid" in name:
                del each.attrib[name]


def _drop_other_files(part: Any) -> None:
    """Leave a part only its own pictures and its links to the web: no embedded workbook, and no link to a file."""
    kept = {id for id, link in part.rels.items() if _is_harmless(link)}
    for holder in select(part.element, "//*[@r:*]"):
        ids = {each.attrname: str(each) for each in select(holder, "@r:*") if each}
        unwanted = [name for name, id in ids.items() if id not in kept]
        for name in unwanted:
            del holder.attrib[name]
        if unwanted and len(unwanted) == len(ids) and holder.tag != qn("w:hyperlink"):
            around = select(holder, _ATTACHMENT) or select(holder, "ancestor::w:r[1]")
            remove([each for each in around[-1:] if each.getparent() is not None])


def _is_harmless(link: Any) -> bool:
    if link.is_external:
        return bool(link.reltype == RELATIONSHIP_TYPE.HYPERLINK and link.target_ref.lower().startswith(WEB))
    return bool(link.reltype == RELATIONSHIP_TYPE.IMAGE)


def _drop_unused_lists(roots: list[Any]) -> None:
    """Drop the lists that no style or header has. Their labels may be the old text's words."""
    used = {int(id) for root in roots for id in select(root, "//w:numPr/w:numId/@w:val")}
    for numbering in (each for each in roots if each.tag == qn("w:numbering")):
        remove([each for each in select(numbering, "w:num") if each.numId not in used])
        definitions = {int(id) for id in select(numbering, "w:num/w:abstractNumId/@w:val")}
        unused = (each for each in select(numbering, "w:abstractNum") if not select(each, "w:styleLink"))
        remove([each for each in unused if int(each.get(qn("w:abstractNumId"))) not in definitions])
