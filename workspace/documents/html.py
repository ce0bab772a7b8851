"""HTML: a web page's main text, or all the text of a person's own file."""

import codecs
import re
import threading
import warnings
from contextlib import suppress
from typing import Any

import lxml.html

from teamroom.workspace.documents.document import Document
from teamroom.workspace.text import reading

AS_BROWSERS_DO = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "shift_jis": "cp932",
}
UNSEEN = "//script|//style|//noscript|//template|//svg|//nav|//head|//*[@hidden]"
BLOCKS = ("p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "pre", "blockquote", "table", "ul", "ol", "dl", "section")
LINES = ("br", "li", "tr", "dt", "dd", "caption", "figcaption", "header", "footer", "article", "aside", "main")
_lock = threading.Lock()
"""trafilatura shares one parser."""


def decode(data: bytes, name: str, declared: str | None = None) -> str:
    """Decode HTML by its byte-order mark, the charset that its server `declared`, its meta tag, or else a guess."""
    meta = re.search(rb"(?i)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*[\"']?([\w-]+)", data[:4096])
    marked = data.startswith(tuple(mark for mark, _ in reading.MARKS))
    for label in () if marked else filter(None, [declared, meta and meta[1].decode()]):
        with suppress(LookupError, UnicodeError):
            codec = codecs.lookup(label).name
            if label == declared or not codec.startswith("utf"):  # a file that was saved again keeps its old tag
                text = _as_utf8(data) if label != declared else None
                return text or data.decode(AS_BROWSERS_DO.get(codec, codec), "replace").replace("\0", "")
    return reading.decode(data, name)


def read_file(data: bytes, name: str) -> Document:
    """All the visible text of a local HTML file."""
    return _whole(decode(data, name))


def read_page(data: bytes, name: str, declared: str | None) -> Document:
    """The main text of a web page, or all its visible text if no main part is found."""
    warnings.filterwarnings("ignore", "SOCKS support")  # of its own downloader, which is not used
    import trafilatura

    markup = decode(data, name, declared)
    document = _whole(markup)
    with _lock:
        found: Any = trafilatura.bare_extraction(
            markup,
            with_metadata=True,
            include_comments=False,
            favor_recall=True,
            prune_xpath="//nav",  # of a short page it would keep everything
            date_extraction_params={"extensive_search": False, "original_date": True},
        )
    if found and found.text:
        text = re.sub(r"\n(?![|-])", "\n\n", found.text)
        return Document(
            [text], title=document.title or found.title or "", author=found.author or "", date=found.date or ""
        )
    return document


def _as_utf8(data: bytes) -> str | None:
    with suppress(UnicodeDecodeError):
        return data.decode()
    return None


def _whole(markup: str) -> Document:
    if not markup.strip():
        return Document([""])
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    tree = lxml.html.document_fromstring(_plain(markup).encode("utf-8", "replace") + b"<p></p>", parser)
    title = " ".join((tree.findtext(".//title") or "").split())
    author, date = (tree.xpath("string(//meta[@name=$name]/@content)", name=name) for name in ("author", "date"))
    for element in tree.xpath(UNSEEN):
        element.drop_tree()
    return Document([_tidy("".join(_pieces(tree)))], title=title, author=str(author), date=str(date))


def _plain(markup: str) -> str:
    return re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", markup)


def _pieces(tree: Any) -> list[str]:
    pieces, verbatim = [], 0
    for event, element in lxml.etree.iterwalk(tree, ("start", "end")):
        tag, opens = element.tag, event == "start"
        if tag == "pre":
            verbatim += 1 if opens else -1
        text = (element.text if opens else element.tail) or ""
        pieces += [_gap(element, opens), text if verbatim else re.sub(r"\s+", " ", text)]
    return pieces


def _gap(element: Any, opens: bool) -> str:
    if element.tag in BLOCKS:
        return "\n\n"
    if opens and element.tag in LINES:
        return "\n"
    if opens and element.tag in ("td", "th"):
        return " | "
    return "^" if opens and element.tag == "sup" and (element.text or "").isdecimal() else ""


def _tidy(text: str) -> str:
    lines = (line.strip().removeprefix("| ").strip("|").strip() for line in text.split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
