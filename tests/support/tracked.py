"""What a Word file holds once some authors' tracked changes are accepted or rejected. It uses none of teamroom."""

import io
import re
import zipfile

from lxml import etree

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
STORIES = re.compile(r"word/(?:document|footnotes|endnotes|header|footer)\d*\.xml")
COMMENT_MARKS = ("commentRangeStart", "commentRangeEnd", "commentReference")
WRAPPERS = ("ins", "del", "moveTo", "moveFrom", "hyperlink", "smartTag")
"""These may be cut in two, so they count as a property of what is in them."""
GONE = ("del", "moveFrom")


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        return {name: file.read(name) for name in file.namelist()}


def comments(data):
    """Each comment by its id, as its author, its text, and the id of the one that it replies to."""
    found = parts(data)
    root = etree.fromstring(found.get("word/comments.xml", b"<none/>"))
    links = [_attributes(each) for each in etree.fromstring(found.get("word/commentsExtended.xml", b"<none/>"))]
    parents = {each["paraId"]: each["paraIdParent"] for each in links if "paraIdParent" in each}
    last = {_attributes(p).get("paraId"): each.get(f"{W}id") for each in root for p in each.findall(f"{W}p")[-1:]}
    replies = {last.get(child): last.get(parent) for child, parent in parents.items()}
    return {
        (id := each.get(f"{W}id")): (
            each.get(f"{W}author"),
            "\n".join("".join(text.text or "" for text in p.iter(f"{W}t")) for p in each.iter(f"{W}p")),
            replies.get(id),
        )
        for each in root
    }


def settled(data, authors, *, accept, kept_comments=()):
    """Every character with its formatting, and all other markup, in order. Other people's changes stay as they are."""
    walk = _Walk(authors, "del" if accept else "ins", kept_comments)
    stories = sorted(each for each in parts(data).items() if STORIES.fullmatch(each[0]))
    return [item for _, xml in stories for item in walk.items(etree.fromstring(xml), ())]


def rejects_to(data, original, authors):
    kept = comments(original)
    return settled(data, authors, accept=False, kept_comments=kept) == settled(
        original, (), accept=False, kept_comments=kept
    )


def paragraphs(data, authors=(), *, accept=True):
    """The text of each paragraph that has any, less what others have deleted."""
    items = settled(data, authors, accept=accept)
    shown = (text for text, _, within in items if len(text) == 1 and not any(each[0] in GONE for each in within))
    return [each.strip() for each in "".join(shown).split("\n") if each.strip()]


class _Walk:
    def __init__(self, authors, dropped, kept_comments):
        self.authors, self.dropped, self.kept_comments = authors, dropped, kept_comments

    def items(self, element, within, look=None):
        for child in element.iterchildren("{*}*"):
            tag = etree.QName(child).localname
            if child.tag in (f"{W}rPr", f"{W}pPr", f"{W}trPr") or tag == "lastRenderedPageBreak":
                continue
            if tag in ("ins", "del") and self.is_ours(child):
                yield from self.items(child, within) if tag != self.dropped else ()
            elif tag in WRAPPERS:
                about = tuple(sorted((key, value) for key, value in child.attrib.items() if key != f"{W}id"))
                yield from self.items(child, (*within, (tag, about)))
            elif child.tag == f"{W}r":
                yield from self.items(child, within, self.canonical(child.find(f"{W}rPr")))
            elif child.tag in (f"{W}t", f"{W}delText"):
                yield from ((char, look, within) for char in child.text or "")
            elif tag in ("instrText", "delInstrText"):
                yield (f"field: {child.text}", look, within)
            elif child.tag == f"{W}p":
                yield from self.items(child, within)
                if not self.is_dropped(child.find(f"{W}pPr/{W}rPr")):
                    yield ("\n", self.paragraph_look(child), within)
            elif tag == "tr" and self.is_dropped(child.find(f"{W}trPr")):
                continue
            elif tag not in COMMENT_MARKS or child.get(f"{W}id") in self.kept_comments:
                about = (self.canonical(child.find(f"{W}trPr")),) if tag == "tr" else sorted(child.attrib.items())
                yield (f"<{tag}>{(child.text or '').strip()}", (look, about), within)
                yield from self.items(child, within)
                yield (f"</{tag}>", None, within)

    def is_ours(self, element):
        return element.get(f"{W}author") in self.authors

    def is_dropped(self, properties):
        return properties is not None and any(map(self.is_ours, properties.findall(W + self.dropped)))

    def paragraph_look(self, paragraph):
        own, change = paragraph.find(f"{W}pPr"), paragraph.find(f"{W}pPr/{W}pPrChange")
        if change is None or self.dropped == "del" or not self.is_ours(change):
            return self.canonical(own)
        return self.canonical([*change.find(f"{W}pPr"), *own.iterchildren(f"{W}rPr", f"{W}sectPr")])

    def canonical(self, properties):
        found = (
            (each.tag, tuple(sorted(_attributes(each).items() - {("id", each.get(f"{W}id"))})), self.canonical(each))
            for each in (() if properties is None else properties)
            if not self.is_ours(each)
        )
        return tuple(each for each in found if each != (f"{W}rPr", (), ()))


def _attributes(element):
    return {key.rpartition("}")[2]: value for key, value in element.attrib.items()}
