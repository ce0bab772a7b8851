"""What anydoc would drop or misread, rewritten as plain text before it reads the file.

That is raised and lowered text, hidden text, headers, footers and comments, some special characters, and slide breaks.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from urllib.parse import unquote

from lxml import etree

from teamroom.workspace.documents.document import not_read
from teamroom.workspace.documents.readers import html, html_colours, html_styles, slide_order
from teamroom.workspace.documents.readers.packages import Element, Package, attribute, new, text_of
from teamroom.workspace.text import raised

NEW_SLIDE = "\U0010fffd"
LONGEST_SHIFT = 12
SHIFTS: dict[str | None, Callable[[str], str]] = {"superscript": raised.raised, "subscript": raised.lowered}
SYMBOL = dict(zip("abcdefghijklmnopqrstuvwxyz", "αβχδεφγηιϕκλμνοπθρστυϖωξψζ", strict=True))
SYMBOL |= {key.upper(): value.upper() for key, value in SYMBOL.items()} | dict(
    zip("-£³±´¸¹»°®¬¥·", "−≤≥±×÷≠≈°→←∞•", strict=True)
)
FONTS = {"Symbol": SYMBOL, "Wingdings": dict(zip("üûþý¨oàè", "✓✗☒☒☐☐→→", strict=True))}
"""What the characters of Word's symbol fonts show."""
RTF = {b"super": rb"\b ", b"sub": rb"\i ", b"nosupersub": rb"\b0\i0 ", b"b": b"", b"i": b"", b"ab": b"", b"ai": b""}
RTF |= dict.fromkeys((b"listtext", b"ls"), b"")  # so that an item's label is the file's own, as text
PRIVATE_SYMBOLS = {0xF000 + ord(key): value for key, value in SYMBOL.items()}


def prepare(package: Package, kind: str) -> list[str]:
    """Rewrite a package of this kind, and return notices of what will still not be read."""
    _fill_charts(package)
    if kind == "docx":
        return _word(package)
    if kind == "pptx":
        return _slides(package)
    if kind == "epub":
        css = "".join(package.parts[name].decode(errors="replace") for name in package.names(r".*\.css"))
        hidden, unseen = 0, []
        for root in package.trees(r".*\.x?html?"):
            hidden += html_styles.apply(root, _linked_css(package, root))
            unseen += html_colours.notices(root, _linked_css(package, root))
            html.write_shifts(root, css)
        listed = [each.get("href", "") for root in package.trees(r".*\.opf") for each in root.iter("{*}item")]
        absent = [
            each
            for each in listed
            if each.endswith("html") and not package.names(f".*{re.escape(unquote(each).lstrip('./'))}")
        ]
        missing = [not_read(len(absent), "missing chapter")] if absent else []
        return [*html.hidden_notices(hidden), *unseen[:1], *missing]
    notices = slide_order.sort_odp(package)
    open_document(package)
    return notices


def _linked_css(package: Package, chapter: Element) -> str:
    files = (unquote(each.get("href", "")).rpartition("/")[2] for each in chapter.iter("{*}link"))
    names = (name for file in files if file.endswith(".css") for name in package.names(f"(?:.*/)?{re.escape(file)}"))
    return "\n".join(package.parts[name].decode(errors="replace") for name in names)


def prepared_rtf(data: bytes) -> bytes:
    """RTF in which bold stands for raised text, italic for lowered, and both for hidden, as anydoc tells only those."""

    def rewritten(found: re.Match[bytes]) -> bytes:
        word, number = found["word"] or b"", found["number"]
        if word in (b"v", b"deleted"):
            return rb"\b0\i0 " if number == b"0" else rb"\b\i "
        if word in (b"up", b"dn"):
            return RTF[b"nosupersub" if number == b"0" else b"super" if word == b"up" else b"sub"]
        if found[0] == rb"\_":
            return b"-"
        if re.fullmatch(rb"(?:header|footer)[lrf]?", word):
            return rb"\uc0 " + word[:6].capitalize() + rb": \uc1 "
        if word == b"annotation":
            return rb"\line Comment: "
        return (RTF[word] or rb"\noproof ") if word in RTF else found[0]

    def in_greek(found: re.Match[bytes]) -> bytes:
        letters = (SYMBOL.get(chr(byte), chr(byte)) for byte in found[2])
        return found[1] + b"".join(each.encode() if each.isascii() else rb"\uc1\u%d?" % ord(each) for each in letters)

    if fonts := b"|".join(re.findall(rb"\{\\f(\d+)\\[^{};]*(?:\{[^{}]*\})? ?Symbol;", data)):
        data = re.sub(
            rb"(\\f(?:%b)(?!\d)(?:\\(?!f\d)[a-z]++-?\d*+|\s)*+)([a-zA-Z -]++)(?![^\\{}]*;)" % fonts, in_greek, data
        )
    return re.sub(rb"(?:\\\*(?=\\annotation))?\\(?:(?P<word>[a-z]+)(?P<number>-?\d+)? ?|[^a-z])", rewritten, data)


def shift_runs(root: Element) -> None:
    """Write the raised and lowered runs of a sheet's rich text as such."""
    for align in root.iter("{*}vertAlign"):
        if shift := SHIFTS.get(attribute(align, "val")):
            for text in align.getparent().getparent().iterfind("{*}t"):
                text.text = shift(text.text or "")


def _word(package: Package) -> list[str]:
    styles = {
        attribute(each, "styleId"): each
        for root in package.trees(r"word/styles.*\.xml")
        for each in root.iter("{*}style")
    }
    for root in package.trees(r"word/(?:document|footnotes|endnotes|header|footer|comments)\d*\.xml"):
        etree.strip_tags(root, "{*}sdt", "{*}sdtContent")
        etree.strip_elements(root, "{*}sdtPr", "{*}sdtEndPr", "{*}moveFrom")
        for row in root.findall(".//{*}trPr/{*}del/../.."):
            row.getparent().remove(row)
        for paragraph in root.findall(".//{*}pPr/{*}rPr/{*}del/../../.."):
            if paragraph.find(".//{*}t") is None:  # or it would still take a number
                paragraph.getparent().remove(paragraph)
        for field in root.findall(".//{*}ffData"):
            next(field.iterancestors("{*}r")).addprevious(new(root, "r", new(root, "t", text=choice(field))))
        for run in root.findall(f".//{{{etree.QName(root).namespace}}}r"):
            _word_run(run, styles)
    comments = {attribute(each, "id"): each for root in package.trees(r"word/comments\.xml") for each in root}
    margins = [
        f"{kind.capitalize()}: {text}"
        for kind in ("header", "footer")
        for root in package.trees(rf"word/{kind}\d*\.xml")
        if re.search(r"[^\W\d]", text := _words(root))
    ]
    embedded = 0
    for body in (root.find("{*}body") for root in package.trees(r"word/document\d*\.xml")):
        for mark in reversed(body.findall(".//{*}commentReference")):
            if (comment := comments.pop(attribute(mark, "id"), None)) is not None:
                next(mark.iterancestors("{*}p")).addnext(
                    _paragraph(body, _comment(attribute(comment, "author"), _words(comment)))
                )
        body.extend(_paragraph(body, _comment(attribute(each, "author"), _words(each))) for each in comments.values())
        for text in reversed(dict.fromkeys(margins)):
            body.insert(0 if text.startswith("Header") else len(body), _paragraph(body, text))
        embedded += len(body.findall(".//{*}altChunk"))
    return [not_read(embedded, "embedded document")] if embedded else []


def choice(field: Element) -> str:
    """What an old-style tick box or drop-down list shows."""
    if (box := field.find("{*}checkBox")) is not None:
        state = next(chain(box.iterfind("{*}checked"), box.iterfind("{*}default")), None)
        return "☐" if state is None or attribute(state, "val") in ("0", "false") else "☒"
    entries = [attribute(each, "val") or "" for each in field.iterfind("{*}ddList/{*}listEntry")]
    return "".join(entries[int(attribute(field.find("{*}ddList/{*}result"), "val") or 0) :][:1])


def _word_run(run: Element, styles: dict[str | None, Element]) -> None:
    def setting(tag: str) -> Element | None:
        return next((found for each in settings if (found := each.find(f"{{*}}{tag}")) is not None), None)

    settings = list(_run_settings(run, styles))
    if (hidden := setting("vanish")) is not None and attribute(hidden, "val") not in ("0", "false", "off"):
        etree.strip_elements(run, "{*}t", "{*}sym", "{*}noBreakHyphen", "{*}drawing", "{*}footnoteReference")
    for child in run.findall("{*}noBreakHyphen"):
        run.replace(child, new(run, "t", text="-"))
    for child in run.findall("{*}sym"):
        run.replace(child, new(run, "t", text=symbol(child)))
    shift = SHIFTS.get(attribute(setting("vertAlign"), "val"))
    if not shift and abs(rise := float((attribute(setting("position"), "val") or "0").removesuffix("pt"))) > 1:
        is_short = len(text_of(run)) <= LONGEST_SHIFT  # converters nudge whole lines too
        shift = (raised.raised if rise > 0 else raised.lowered) if is_short and _is_smaller(run) else None
    is_symbol = attribute(setting("rFonts"), "ascii") == "Symbol"
    for text in run.iterfind("{*}t") if shift or is_symbol else ():
        plain = in_symbol_font(text.text or "") if is_symbol else text.text
        text.text = shift(plain or "") if shift else plain


def symbol(element: Element) -> str:
    """What a character of one of Word's symbol fonts shows."""
    font, code = FONTS.get(attribute(element, "font") or "", {}), int(attribute(element, "char") or "0", 16)
    return font.get(chr(code & 0xFF), "\ufffd")


def in_symbol_font(text: str) -> str:
    return "".join(SYMBOL.get(chr(ord(char) & 0xFF), char) for char in text)


def _is_smaller(run: Element) -> bool:
    """Whether a run has a size of its own that is less than its neighbour's."""
    neighbour = next(chain(run.itersiblings("{*}r", preceding=True), run.itersiblings("{*}r")), run)
    own, other = (attribute(each.find("{*}rPr/{*}sz"), "val") for each in (run, neighbour))
    return neighbour is not run and (not own or not other or float(own) < float(other))


def _run_settings(run: Element, styles: dict[str | None, Element]) -> Iterator[Element]:
    """A run's properties, then those of its style, and then those of its paragraph's style."""
    yield from run.iterfind("{*}rPr")
    named = [run.find("{*}rPr/{*}rStyle"), *(each.find("{*}pPr/{*}pStyle") for each in run.iterancestors("{*}p"))]
    for name in named[:2]:
        for _ in range(10):  # styles may be based on each other in a circle
            if name is None or (style := styles.get(attribute(name, "val"))) is None:
                break
            yield from style.iterfind("{*}rPr")
            name = style.find("{*}basedOn")


def _words(element: Element) -> str:
    etree.strip_elements(element, "{*}Fallback")
    parts = (
        each.text or "" if each.tag.endswith("}t") else " " for each in element.iter("{*}t", "{*}p", "{*}tab", "{*}br")
    )
    return " ".join("".join(parts).split())


def _paragraph(like: Element, text: str) -> Element:
    return new(like, "p", new(like, "r", new(like, "t", text=text)))


def _comment(author: str | None, text: str) -> str:
    return f"Comment by {author}: {text}" if author else f"Comment: {text}"


def _fill_charts(package: Package) -> None:
    """Give each gap in a chart's series a point, or the values after it would move to other labels."""
    for root in package.trees(r"\w+/charts/[^/]*\.xml"):
        for series in root.iter("{*}numCache", "{*}strCache"):
            points = {int(each.get("idx")): each for each in series.findall("{*}pt")}
            for at in range(min(max(points, default=-1) + 1, 10_000)):
                series.append(points[at] if at in points else new(series, "pt", new(series, "v", text="–")))


def _slides(package: Package) -> list[str]:
    notices = slide_order.sort_pptx(package)
    for root in package.trees(r"ppt/(?:slides|notesSlides)/[^/]*\.xml"):
        for settings in root.iterfind(".//{*}rPr[@baseline]"):
            if rise := float(settings.get("baseline").rstrip("%")):
                for text in settings.itersiblings("{*}t"):
                    text.text = (raised.raised if rise > 0 else raised.lowered)(text.text or "")
        if etree.QName(root).localname == "sld" and (shapes := root.find(".//{*}spTree")) is not None:
            drawing = root.makeelement(
                etree.QName(etree.QName(root).namespace.replace("presentationml", "drawingml"), "p")
            )
            text = NEW_SLIDE + "(This slide is hidden.)" * (root.get("show") in ("0", "false"))
            shapes.insert(0, new(root, "sp", new(root, "txBody", _paragraph(drawing, text))))
    comments = sum(map(len, package.trees(r"ppt/comments/[^/]*\.xml")))
    return [*notices, not_read(comments, "comment")] if comments else notices


def open_document(package: Package) -> None:
    roots = list(package.trees(r"(?:content|styles)\.xml"))
    for root in roots:
        styles = {
            attribute(each.getparent(), "name"): each
            for some in (*roots, root)
            for each in some.iter("{*}text-properties")
        }
        for element in root.iter("{*}span", "{*}p", "{*}h"):
            style = styles.get(attribute(element, "style-name"))
            if attribute(style, "display") == "none":
                element.clear(keep_tail=True)
            elif (position := attribute(style, "text-position") or "0")[0] != "0":
                element.text = (raised.lowered if position.startswith(("sub", "-")) else raised.raised)(
                    element.text or ""
                )
            if re.fullmatch(r"Symbol\d*", attribute(style, "font-name") or ""):
                element.text = "".join(SYMBOL.get(char, char) for char in element.text or "")
        for box in root.xpath("//*[local-name()='text-box' or local-name()='custom-shape']/*[local-name()='p']"):
            box.text = f" {box.text or ''}"
        for note in root.findall(".//{*}annotation"):
            text = _comment(note.findtext("{*}creator"), " ".join(map(text_of, note.iter("{*}p"))))
            if (paragraph := next(note.iterancestors("{*}p", "{*}h"), None)) is not None:
                paragraph.addnext(new(paragraph, "p", text=text))
                note.clear(keep_tail=True)
    margins = [
        (kind, line)
        for root in roots
        for kind in ("header", "footer")
        for line in root.iterfind(f".//{{*}}master-page/{{*}}{kind}//{{*}}p")
    ]
    for body in (body for root in roots for body in root.iterfind("{*}body/{*}text")):
        for kind, line in margins:
            if re.search(r"[^\W\d]", text := text_of(line)):
                body.insert(0 if kind == "header" else len(body), new(line, "p", text=f"{kind.capitalize()}: {text}"))
