"""HTML: a web page's main text, or all the text of a person's own file."""

import copy
import re
import threading
import warnings
from typing import Any

import lxml.html
import webencodings

from teamroom.workspace.documents.document import Document, Rows, not_read
from teamroom.workspace.documents.readers import html_colours, html_styles, markers
from teamroom.workspace.documents.tables import grid
from teamroom.workspace.text import raised, reading
from teamroom.workspace.text.wording import plural

UNSEEN = (
    "//script|//style|//noscript|//template|//svg|//head|//annotation|//*[@hidden]|//dialog[not(@open)]"
    "|//*[contains(translate(@style, ' ', ''), 'display:none')]"
)
MENUS = "//nav|//*[@role='navigation' or @role='menu' or @role='menubar' or @role='search']"
BLOCKS = ("p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "blockquote", "table", "ul", "ol", "dl", "section")
LINES = ("br", "li", "tr", "dt", "dd", "caption", "figcaption", "header", "footer", "article", "aside", "main", "td")
MARKERS = {"a": "lower_alpha", "A": "upper_alpha", "i": "lower_roman", "I": "upper_roman"}
WIDEST = 100
"""The most columns that a cell may span."""
UNSTYLED = "Its styles hide nearly all of it until a script runs, so hidden text may read as shown."
_SHIFTED = re.compile(r"vertical-align:\s*(su[pb])|relative;\s*top:\s*([-0])[\d.]*em")
_lock = threading.Lock()
"""trafilatura shares one parser."""


def decode(data: bytes, name: str, declared: str | None = None) -> str:
    """Decode text by the charset that its sender `declared`, as a browser would, or else as any file is."""
    if declared and webencodings.lookup(declared):
        data = webencodings.decode(data, declared)[0].encode("utf-8-sig")
    return reading.decode(data, name)


def read_file(data: bytes, name: str) -> Document:
    document = from_markup(decode(data, name))
    document.notices += reading.encoding_notices(data)
    return document


def from_markup(markup: str) -> Document:
    """All the visible text, but for menus."""
    tree, document = _tree(markup)
    if re.search(r"(?i)<link\b[^<>]*\bstylesheet\b|@import\b", markup):
        document.notices.append("Its linked style sheets were not read, so text that they hide may read as shown.")
    document.notices += _drop_menus(tree)
    counts = {
        "picture": len(tree.xpath("//img[not(@width < 50 or @height < 50)]")),
        "frame": len(tree.xpath("//iframe|//frame")),
    }
    document.notices += [not_read(count, noun) for noun, count in counts.items() if count]
    document.pages = [_text(tree)]
    return document


def read_page(data: bytes, name: str, declared: str | None) -> Document:
    """The main text of a web page, or all its visible text if no main part is found."""
    warnings.filterwarnings("ignore", "SOCKS support")  # of its own downloader, which is not used
    import trafilatura

    markup = decode(data, name, declared)
    tree, document = _tree(markup)
    # Nearly every site's styles hide something, which is left out and needs no notice.
    document.notices = [each for each in document.notices if not each.endswith("left out.")]
    with _lock:
        about = trafilatura.extract_metadata(
            markup, extensive=False, date_config={"extensive_search": False, "original_date": True}
        )
        main = trafilatura.extract(
            lxml.html.tostring(tree, encoding="unicode"), include_comments=False, favor_recall=True
        )
    document.pages = [re.sub(r"\n(?![|-])", "\n\n", main) if main else _text(tree)]
    document.title = document.title or about.title or ""
    document.author, document.date = about.author or document.author, about.date or document.date
    return document


def hidden_notices(words: int) -> list[str]:
    return (
        [f"Its styles hide {plural(words, 'word')}, which {'was' if words == 1 else 'were'} left out."] if words else []
    )


def write_shifts(root: Any, css: str = "") -> None:
    """Write out the text that is raised or lowered: by its tag, its style, or a rule for its class."""
    css += "".join(each.text or "" for each in root.iter("{*}style"))
    rules = (rule.partition("{") for rule in css.split("}") if _SHIFTED.search(rule))
    classes = {name: body for selectors, _, body in rules for name in re.findall(r"\.([\w-]+)\s*(?:,|$)", selectors)}
    for element in list(root.iter("{*}sup", "{*}sub", "{*}span", "{*}a")):
        styles = [element.get("style", ""), *(classes.get(name, "") for name in element.get("class", "").split())]
        found = _SHIFTED.search(";".join(styles))
        if (way := found[1] or found[2] if found else element.tag[-3:]) in ("sup", "sub", "-", "0"):
            shift = raised.raised if way in ("sup", "-") else raised.lowered
            _set_text(element, element.tag, shift("".join(element.itertext())))


def _tree(markup: str) -> tuple[Any, Document]:
    """The visible elements, with raised text, list numbers and tables written out; and a Document with no text yet."""
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    markup = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", markup)
    tree = lxml.html.document_fromstring(markup.encode("utf-8", "replace") + b"<p></p>", parser)
    title = " ".join((tree.findtext(".//title") or "").split())
    author, date = (tree.xpath("string(//meta[@name=$name]/@content)", name=name) for name in ("author", "date"))
    tree, notices = _styled(tree)
    notices += html_colours.notices(tree)
    write_shifts(tree)
    _write_fields_and_formulas(tree)
    for element in tree.xpath(f"{UNSEEN}|{MENUS}"):
        if element.tag not in ("html", "body"):  # which a script would show
            element.drop_tree()
    for element in tree.xpath("//del|//s|//strike"):
        _set_text(element, "span", f"~~{element.text_content().replace('~~', '')}~~")
    for items in tree.iter("ol"):
        step = 1 if items.get("reversed") is None else -1
        number = _number(items, "start", 1 if step > 0 else len(items.findall("li"))) - step
        for item in items.iterchildren("li"):
            label = markers.of(
                MARKERS.get(items.get("type"), "decimal"), number := _number(item, "value", number + step)
            )
            item.text = f"{label} {(item.text or '').lstrip()}"
    document = Document([], title=title, author=str(author), date=str(date), notices=notices)
    document.add_tables(list(filter(None, map(_write_table, tree.xpath("//table[not(.//table)]")))))
    return tree, document


def _styled(tree: Any) -> tuple[Any, list[str]]:
    """A page as its styles show it, and a notice of what they hide."""
    if tree.find(".//script") is None:
        return tree, hidden_notices(html_styles.apply(tree))
    hidden = html_styles.apply(styled := copy.deepcopy(tree))
    prose = "//body//text()[not(ancestor::script|ancestor::style|ancestor::noscript|ancestor::nav)]"
    if hidden > 9 * len(" ".join(styled.xpath(prose)).split()):
        return tree, [UNSTYLED]
    return styled, hidden_notices(hidden)


def _write_fields_and_formulas(tree: Any) -> None:
    for field in tree.xpath("//select|//input[not(@type) or @type='text' or @type='number' or @type='date']"):
        _set_text(field, "span", f" {field.get('value') or field.xpath('string(.//option[@selected])')} ")
    for box in tree.xpath("//input[@type='checkbox' or @type='radio']"):
        _set_text(box, "span", "☐ " if box.get("checked") is None else "☒ ")
    for part in reversed(tree.xpath("//msup|//msub|//msubsup|//mfrac|//msqrt")):
        first, *rest = [each.text_content().strip() for each in part] or [""]
        shifts = {"msup": [raised.raised], "msub": [raised.lowered], "msubsup": [raised.lowered, raised.raised]}
        marks = "".join(shift(text) for shift, text in zip(shifts.get(part.tag, ()), rest, strict=False))
        forms = {"mfrac": f" ({first})/({''.join(rest)})", "msqrt": f"√({first}{''.join(rest)})"}
        _set_text(part, "span", forms.get(part.tag, first + marks))
    for child in tree.xpath("//*[contains(@style, 'flex')]/*"):
        child.tail = f" {child.tail or ''}"


def _write_table(table: Any) -> Rows:
    """Replace a table with its text, and return its rows. One that only lays out the page is left."""
    rows = table.xpath("tr|thead/tr|tbody/tr") + table.xpath("tfoot/tr")
    cells = [
        [
            (
                grid.one_cell([_text(cell)]),
                _number(cell, "rowspan") or len(rows),
                min(_number(cell, "colspan") or 1, WIDEST),
            )
            for cell in row.iterchildren("td", "th")
        ]
        for row in rows
    ]
    text, found = grid.in_prose(grid.spanned(cells))
    if found or " | " in text:
        lines = [*map(_text, table.iterchildren("caption")), *text.split("\n")]
        _set_text(table, "p", "")
        for line in lines:
            table.append(end := table.makeelement("br"))
            end.tail = line
    return found


def _drop_menus(tree: Any) -> list[str]:
    """Drop the runs of short links that come before or after all the prose, and return a notice of them."""
    elements = list(tree.iter())
    prose = [
        at
        for at, each in enumerate(elements)
        if each.tag in ("h1", "main", "article") or (each.tag == "p" and len(each.text_content()) > 80)
    ]
    dropped = []
    for at, element in enumerate(elements):
        is_outside = not prose or not prose[0] <= at <= prose[-1]
        if (
            is_outside
            and element.tag in ("ul", "div", "header", "footer", "aside", "td")
            and element.getroottree().getroot() is tree
        ):
            links = [" ".join(each.text_content().split()) for each in element.iter("a")]
            words = len(re.findall(r"\w+", " ".join(element.itertext())))
            is_menu = (
                len(links) > 2
                and len(re.findall(r"\w+", " ".join(links))) >= words * 0.9
                and 0 < words <= len(links) * 3
            )
            if is_menu and tree in element.iterancestors() and not element.xpath("ancestor::main|ancestor::article"):
                dropped += links
                element.drop_tree()
    return [f"{len(dropped)} links were taken for a menu, and left out."] if dropped else []


def _number(element: Any, attribute: str, default: int = 1) -> int:
    return int(value[:6]) if (value := element.get(attribute, "").strip()).isdecimal() else default


def _set_text(element: Any, tag: str, text: str) -> None:
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def _text(root: Any) -> str:
    pieces, verbatim = [], 0
    for event, element in lxml.etree.iterwalk(root, ("start", "end")):
        tag, opens = element.tag, event == "start"
        if tag == "pre":
            verbatim += 1 if opens else -1
        text = (element.text if opens else element.tail if element is not root else "") or ""
        gap = "\n\n" if tag in BLOCKS else "\n" if opens and tag in LINES else ""
        pieces += [gap, text if verbatim else re.sub(r"\s+", " ", text)]
    lines = "\n".join(line.strip() for line in "".join(pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", lines).strip()
