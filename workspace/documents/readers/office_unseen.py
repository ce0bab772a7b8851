"""The text of an Office or OpenDocument file that cannot be seen, as it has its background's colour or is covered.

A colour is six hexadecimal digits, or a theme's name for it. Where the background is not known, text counts as seen.
"""

import re
from collections.abc import Iterator
from itertools import chain

from teamroom.workspace.documents.document import unseen_notices
from teamroom.workspace.documents.readers import sheet_markup, slide_order
from teamroom.workspace.documents.readers.packages import Element, Package, attribute, text_of

WHITE = "FFFFFF"
UNKNOWN = "unknown"
NAMED = {"white": WHITE, "black": "000000", "auto": "", "none": "", "transparent": ""}
FILLS = ("{*}solidFill", "{*}gradFill", "{*}blipFill", "{*}pattFill", "{*}grpFill", "{*}noFill")
DRAWN = [f"{{*}}{name}" for name in ("frame", "custom-shape", "rect", "ellipse", "polygon", "path", "image", "object")]


def notices(package: Package) -> list[str]:
    pieces = chain(_in_word(package), _in_slides(package), _in_open_document(package))
    found = unseen_notices([*((text, "") for text in pieces), *_in_sheets(package)])
    if _has_picture_in_front(package):
        found.append("A picture floats in front of the text. Any that it covers was read.")
    return found


def rtf_notices(data: bytes) -> list[str]:
    """A notice of white text, if nothing in the file is shaded."""
    table = re.search(rb"\{\\colortbl([^{}]*)", data)
    colours = table[1].split(b";") if table else []
    whites = b"|".join(b"%d" % at for at, each in enumerate(colours) if each.count(b"255") >= 3)
    shades = set(re.findall(rb"\\(?:highlight|cb|chcbpat|cbpat|clcbpat)([1-9]\d*)", data)) - set(whites.split(b"|"))
    if not whites or shades:
        return []
    found = re.findall(rb"\\cf(?:%b)(?!\d)(?:\\(?!cf)[a-z]++-?\d*+|\s)*+([^\\{};]++)(?!;)" % whites, data)
    return unseen_notices([(text.decode("ascii", "replace"), "") for text in found])


def _has_picture_in_front(package: Package) -> bool:
    """Where it falls in a Word file is known only once the pages are laid out."""
    anchors = (each for root in package.trees(r"word/document\d*\.xml", b"wrapNone") for each in root.iter("{*}anchor"))
    in_front = (each for each in anchors if each.get("behindDoc") not in ("1", "true"))
    return any(each.find("{*}wrapNone") is not None and each.find(".//{*}pic") is not None for each in in_front)


def _colour(text: str | None) -> str:
    return NAMED.get(text, text.removeprefix("#").upper()[-6:]) if text else ""


def _in_word(package: Package) -> Iterator[str]:
    styles = {attribute(each, "styleId"): each for root in package.trees(r"word/styles\.xml") for each in root}
    for root in package.trees(r"word/(?:document|footnotes|endnotes|header|footer)\d*\.xml", b"color |rStyle"):
        page = _colour(attribute(root.find("{*}background"), "color")) or WHITE
        for run in root.iter("{*}r"):
            style = styles.get(attribute(run.find("{*}rPr/{*}rStyle"), "val") or "")
            settings = (each.find("{*}rPr/{*}color") for each in (run, style) if each is not None)
            colour = next(filter(None, (_colour(attribute(each, "val")) for each in settings)), "")
            if colour and colour == next(filter(None, _behind_run(run, styles)), page):
                yield "".join(each.text or "" for each in run.iter("{*}t"))


def _behind_run(run: Element, styles: dict[str | None, Element]) -> Iterator[str]:
    """The colours behind a run, the nearest first."""
    yield _colour(attribute(run.find("{*}rPr/{*}highlight"), "val"))
    for each in (run, *run.iterancestors("{*}p", "{*}tc", "{*}tbl", "{*}txbxContent")):
        own = next(each.iterchildren("{*}rPr", "{*}pPr", "{*}tcPr", "{*}tblPr"), None)
        if each.tag.endswith("}txbxContent"):
            yield _text_box_fill(each)
        elif own is not None:
            yield _colour(attribute(own.find("{*}shd"), "fill"))
            names = (attribute(name, "val") for name in own.iterchildren("{*}rStyle", "{*}pStyle", "{*}tblStyle"))
            if any(name in styles and styles[name].find(".//{*}shd") is not None for name in names):
                yield UNKNOWN


def _text_box_fill(content: Element) -> str:
    """What is behind a box with no fill is known only once the pages are laid out."""
    shape = next(content.iterancestors("{*}wsp", "{*}shape", "{*}rect"), None)
    if shape is None or shape.get("filled") in ("f", "false"):
        return UNKNOWN
    colour = shape.find("{*}spPr/{*}solidFill/{*}srgbClr")
    if colour is not None and not len(colour):
        return _colour(colour.get("val"))
    return _colour(shape.get("fillcolor", "").partition(" ")[0]) or UNKNOWN


def _in_slides(package: Package) -> Iterator[str]:
    theme = {
        each.tag.rpartition("}")[2]: each
        for root in package.trees(r"ppt/theme/theme1\.xml")
        for each in root.iterfind(".//{*}clrScheme/*")
    }
    for name in package.names(r"ppt/slides/[^/]*\.xml"):
        templates = list(slide_order.templates(package, name))
        for root in package.trees(re.escape(name)):
            yield from _on_slide(root, templates, theme)


def _on_slide(slide: Element, templates: list[Element], theme: dict[str, Element]) -> Iterator[str]:
    """A slide's shapes are stored from back to front. In a group, a filled shape may be behind any later one."""
    roles = next((each for root in templates for each in root.iter("{*}clrMap")), None)

    def solid(holder: Element | None) -> str:
        """The one colour of a fill, or "" if there is none."""
        fill = None if holder is None else next(holder.iterchildren(*FILLS, "{*}bgRef"), None)
        if fill is None or fill.tag.endswith("noFill"):
            return ""
        if not fill.tag.endswith(("solidFill", "bgRef")) or len(fill) != 1 or len(colour := fill[0]):
            return UNKNOWN
        if colour.tag.endswith("schemeClr") and (name := attribute(roles, colour.get("val"))) in theme:
            colour = theme[name][0]
        return _colour(colour.get("lastClr") or colour.get("val"))

    def fill_of(shape: Element) -> str:
        if not shape.tag.endswith("}sp"):
            return UNKNOWN
        is_styled = attribute(shape.find("{*}style/{*}fillRef"), "idx") not in (None, "0")
        return solid(shape.find("{*}spPr")) or (
            UNKNOWN if is_styled and shape.find("{*}spPr/{*}noFill") is None else ""
        )

    grounds = (
        solid(each)
        for root in (slide, *templates)
        for each in root.xpath("*/*[local-name()='bg']/descendant-or-self::*")[:2]
    )
    ground = next(filter(None, grounds), WHITE)
    shapes = [
        each
        for root in (*templates[::-1], slide)
        for each in root.iterfind("*/{*}spTree/*")
        if each.tag.endswith(("}sp", "}pic", "}grpSp", "}graphicFrame"))
    ]
    placed = [(each, box) for each in shapes if (box := slide_order.pptx_box(each, templates))]
    for at, (shape, box) in enumerate(placed):
        if shape.getroottree().getroot() is not slide or not shape.tag.endswith(("}sp", "}grpSp")):
            continue
        beneath = (fill_of(each) for each, other in reversed(placed[:at]) if _overlap(box, other))
        behind = next(filter(None, beneath), ground)
        is_covered = any(
            _overlap(box, other) > 0.95 and _is_opaque(each, fill_of(each)) for each, other in placed[at + 1 :]
        )
        for member in shape.iter("{*}sp", "{*}pic", "{*}graphicFrame"):
            background = fill_of(member) or behind
            behind = UNKNOWN if fill_of(member) else behind
            for run in member.iter("{*}r"):
                if is_covered or solid(run.find("{*}rPr")) == background != UNKNOWN:
                    yield run.findtext("{*}t") or ""


def _is_opaque(shape: Element, fill: str) -> bool:
    is_tinted = next(shape.iter("{*}alpha", "{*}alphaModFix"), None) is not None
    return bool(fill) and shape.tag.endswith(("}sp", "}pic")) and not is_tinted


def _overlap(box: list[float], other: list[float]) -> float:
    """The share of a box that another covers."""
    sides = [min(box[at] + box[at + 2], other[at] + other[at + 2]) - max(box[at], other[at]) for at in (0, 1)]
    return sides[0] * sides[1] / (box[2] * box[3]) if min(sides) > 0 else 0


def _in_sheets(package: Package) -> Iterator[tuple[str, str]]:
    """The name and the sheet of each cell whose font has the colour of its fill. Most workbooks have no such style."""
    hiding = set[bytes]()
    for root in package.trees(r"xl/styles\.xml"):
        fonts = {str(at): _in_palette(each.find("{*}color")) for at, each in enumerate(root.iterfind("{*}fonts/*"))}
        fills = {str(at): _cell_fill(each) for at, each in enumerate(root.iterfind("{*}fills/*"))}
        for at, style in enumerate(root.iterfind("{*}cellXfs/*")):
            if fonts.get(style.get("fontId")) == fills.get(style.get("fillId"), WHITE):
                hiding.add(b"%d" % at)
    cell = rb'<c r="(\w+)" s="(?:%b)"[^>/]*><[fvi]' % b"|".join(hiding)
    for title, name in sheet_markup.sheet_parts(package) if hiding else ():
        if b"<tablePart" not in package.parts[name]:  # a table's style fills its header
            yield from ((each[1].decode(), f" of the sheet {title}") for each in re.finditer(cell, package.parts[name]))


def _cell_fill(fill: Element) -> str:
    kind = attribute(fill.find("{*}patternFill"), "patternType")
    if fill.find("{*}gradientFill") is not None or kind not in (None, "none", "solid"):
        return UNKNOWN
    return (_in_palette(fill.find("*/{*}fgColor")) or UNKNOWN) if kind == "solid" else WHITE


def _in_palette(colour: Element | None) -> str:
    if colour is None:
        return ""
    if colour.get("tint") is None and (colour.get("theme") == "0" or colour.get("indexed") in ("1", "9")):
        return WHITE
    return _colour(colour.get("rgb")) or str(sorted(colour.attrib.items()))


def _in_open_document(package: Package) -> Iterator[str]:
    roots = list(package.trees(r"(?:content|styles)\.xml"))
    styles = {attribute(each, "name"): each for root in roots for each in root.iter("{*}style")}

    masters = {attribute(each, "name"): each for root in roots for each in root.iter("{*}master-page")}

    def fill_of(shape: Element) -> str:
        """The one colour of a shape or a slide, or "" if it has none."""
        if shape.tag.endswith(("}image", "}object")):
            return UNKNOWN
        own = styles.get(attribute(shape, "style-name") or "")
        parent = styles.get(attribute(own, "parent-style-name") or "")
        parts = [part for style in (own, parent) if style is not None for part in style]
        kind, colour = (
            next(filter(None, (attribute(part, key) for part in parts)), "") for key in ("fill", "fill-color")
        )
        if kind == "none" or (not kind and shape.tag.endswith(("}frame", "page"))):
            return ""
        return (kind == "solid" and _colour(colour)) or UNKNOWN

    def behind(shape: Element) -> str:
        """The colour of a shape's slide, if neither that nor its master has a picture or a filled shape."""
        page = next(shape.iterancestors("{*}page"), None)
        if page is None:
            return UNKNOWN
        layers = [each for each in (page, masters.get(attribute(page, "master-page-name"))) if each is not None]
        if any(fill_of(each) for layer in layers for each in layer.iter(*DRAWN)):
            return UNKNOWN
        return next(filter(None, map(fill_of, layers)), WHITE)

    def settings(element: Element, name: str) -> Iterator[str]:
        for each in (element, *element.iterancestors()):
            if name == "background-color" and each.tag.endswith(("}frame", "}custom-shape")):
                yield fill_of(each) or behind(each)
            yield from (_colour(attribute(part, name)) for part in styles.get(attribute(each, "style-name") or "", ()))

    if not any(_colour(attribute(part, "color")) for style in styles.values() for part in style):
        return
    for element in (each for root in roots for each in root.iter("{*}span", "{*}p", "{*}h") if each.text):
        colour = next(filter(None, settings(element, "color")), "")
        if colour and colour == next(filter(None, settings(element, "background-color")), WHITE):
            yield text_of(element)
