"""The styles that a Word export uses. A template's own are found by name, and any that it lacks are added."""

import re
from collections import Counter
from typing import Any
from xml.sax.saxutils import quoteattr

from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn

from teamroom.tui.export.word_markup import element

PROSE = 100
"""Characters in a paragraph that is no title or label."""
USUAL_FONTS = (
    "Aptos",
    "Arial",
    "Calibri",
    "Cambria",
    "Garamond",
    "Helvetica",
    "Liberation",
    "Roboto",
    "Segoe",
    "Times",
)
"""Their letters are no wider than Arial's."""
_KEPT = "<w:keepNext/><w:keepLines/>"
_RULE = '<w:{} w:val="single" w:sz="{}" w:space="0" w:color="{}"/>'
_PARAGRAPHS = {
    "Title": (f'{_KEPT}<w:spacing w:before="0" w:after="240"/>', '<w:b/><w:sz w:val="42"/><w:szCs w:val="42"/>'),
    **{
        f"heading {level}": (
            f'{_KEPT}<w:spacing w:before="{before}" w:after="100"/><w:outlineLvl w:val="{level - 1}"/>',
            f'<w:b/><w:bCs/><w:sz w:val="{size}"/><w:szCs w:val="{size}"/>',
        )
        for level, (before, size) in enumerate([(320, 28), (240, 24), *[(200, 22)] * 4], 1)
    },
    "Quote": ('<w:ind w:left="567" w:right="567"/>', "<w:i/><w:iCs/>"),
    "List Paragraph": ('<w:ind w:left="720"/><w:contextualSpacing/>', ""),
    "caption": ('<w:spacing w:after="200"/>', '<w:i/><w:iCs/><w:sz w:val="20"/><w:szCs w:val="20"/>'),
    "Bibliography": ('<w:spacing w:after="80"/>', '<w:sz w:val="20"/><w:szCs w:val="20"/>'),
    "footer": ('<w:spacing w:after="0"/><w:jc w:val="center"/>', ""),
    "Export Text": ('<w:spacing w:after="140"/>', ""),
    "Export Cell": (
        '<w:suppressAutoHyphens/><w:spacing w:before="40" w:after="40" w:line="240" w:lineRule="auto"/>'
        '<w:ind w:left="0" w:right="0" w:firstLine="0"/><w:jc w:val="left"/>',
        "",
    ),
}
"""The paragraph and run properties of each style. Word stores a built-in style's name in English, in any language."""
_TABLE = (
    f"<w:tblPr><w:tblBorders>{_RULE.format('bottom', 4, 'C8C8C8')}{_RULE.format('insideH', 4, 'C8C8C8')}"
    '</w:tblBorders></w:tblPr><w:tblStylePr w:type="firstRow">'
    f"<w:tcPr><w:tcBorders>{_RULE.format('bottom', 8, '000000')}</w:tcBorders></w:tcPr></w:tblStylePr>"
)


class Styles:
    def __init__(self, document: Any) -> None:
        """It is made while the document still has its text, which shows the styles that its writer prefers."""
        self._styles = document.styles.element
        self._ids = {str(each.name_val).casefold(): each.styleId for each in self._of_type("paragraph")}
        self._normal = next((each.styleId for each in self._of_type("paragraph") if each.default), None)
        self.has_usual_font = _font_of(document).startswith(USUAL_FONTS)
        self._usual = _commonest_in_prose(document)
        tables = Counter(document.element.body.xpath("w:tbl/w:tblPr/w:tblStyle/@w:val"))
        drawn = {each.styleId for each in self._of_type("table") if each.xpath(".//w:tblBorders|w:tblStylePr")}
        self._table = next((id for id, _ in tables.most_common() if id in drawn), None)

    def paragraph(self, name: str) -> str:
        """The id of the style with this name."""
        if name.casefold() not in self._ids:
            base = f"<w:basedOn w:val={quoteattr(self._normal)}/>" if self._normal else ""
            paragraph, run = _PARAGRAPHS[name]
            properties = f"{base}<w:qFormat/><w:pPr>{paragraph}</w:pPr><w:rPr>{run}</w:rPr>"
            self._ids[name.casefold()] = self._add("paragraph", name, properties)
        return str(self._ids[name.casefold()])

    def text(self) -> str | None:
        """The id of the style for prose. It is the writer's own, unless paragraphs in that would run together."""
        is_a_body_style = self._usual in self._ids.values() and not self._says(self._usual, "w:numPr|w:outlineLvl")
        own = self._usual if is_a_body_style else self._normal
        parting = "w:spacing[@w:after > 0 or @w:before > 0]|w:ind[@w:firstLine > 0]"
        return own if self._says(own, parting, by_default=True) else self.paragraph("Export Text")

    def table(self) -> str:
        self._table = self._table or self._add("table", "Export Table", _TABLE)
        return self._table

    def is_numbered(self, id: str) -> bool:
        return self._says(id, "w:numPr/w:numId[@w:val != '0']")

    def _says(self, id: str | None, path: str, *, by_default: bool = False) -> bool:
        """Whether a style, or one that it is based on, has a paragraph property."""
        styles, found = {each.styleId: each for each in self._of_type("paragraph")}, []
        while (style := styles.pop(id, None)) is not None:
            found += style.xpath("w:pPr")
            id = style.basedOn_val
        found += self._styles.xpath("w:docDefaults/w:pPrDefault/w:pPr") if by_default else []
        return any(each.xpath(path) for each in found)

    def _of_type(self, kind: str) -> list[Any]:
        return list(self._styles.xpath(f"w:style[@w:type='{kind}']"))

    def _add(self, kind: str, name: str, properties: str) -> str:
        id, taken = name.title().replace(" ", ""), self._styles.xpath("w:style/@w:styleId")
        while id in taken:
            id += "X"
        style = parse_xml(f'<w:style {nsdecls("w")} w:type="{kind}" w:styleId="{id}">{properties}</w:style>')
        style.insert(0, element("name", val=name))
        self._styles.append(style)
        return id


def _font_of(document: Any) -> str:
    """The name of its plain text's font, which may be its theme's."""
    styles, paths = (
        document.styles.element,
        ("w:style[@w:type='paragraph' and @w:default]/w:rPr", "w:docDefaults/*/w:rPr"),
    )
    for fonts in (each for path in paths for each in styles.xpath(f"{path}/w:rFonts[@w:ascii or @w:asciiTheme]")):
        if not fonts.get(qn("w:asciiTheme")):
            return str(fonts.get(qn("w:ascii")))
        themes = (
            each.target_part.blob for each in document.part.rels.values() if each.reltype == RELATIONSHIP_TYPE.THEME
        )
        found = re.search(rb'minorFont>\s*<a:latin typeface="([ -~]*?)"', next(themes, b""))
        return found[1].decode() if found else ""
    return "Times New Roman"


def _commonest_in_prose(document: Any) -> str | None:
    letters = Counter[str | None]()
    for paragraph in document.element.body.xpath("w:p"):
        if (length := sum(map(len, paragraph.xpath(".//w:t/text()")))) > PROSE:
            letters[paragraph.style] += length
    return letters.most_common(1)[0][0] if letters else None
