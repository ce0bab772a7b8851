"""The comments in a Word file: reading their threads, and adding to them."""

from dataclasses import dataclass, field

from docx.opc.packuri import PackURI
from docx.opc.part import XmlPart
from docx.oxml import parse_xml
from lxml import etree

from teamroom.workspace.documents.readers.packages import Element
from teamroom.workspace.word import tracking
from teamroom.workspace.word.markup import AUTHOR, COMMENT_MARKS, ID, W, child, formatting, make, remove
from teamroom.workspace.word.package import PARAGRAPH_ID, THREADS, WordFile
from teamroom.workspace.word.pieces import Reader, Stretch
from teamroom.workspace.word.styles import Styles
from teamroom.workspace.word.tracking import Tracker

W15 = "http://schemas.microsoft.com/office/word/2012/wordml"
KEY, PARENT, DONE = (f"{{{W15}}}{each}" for each in ("paraId", "paraIdParent", "done"))
THREADS_RELATION = "http://schemas.microsoft.com/office/2011/relationships/commentsExtended"


@dataclass(eq=False)
class Comment:
    element: Element
    text: str
    is_resolved: bool = False
    replies: list["Comment"] = field(default_factory=list)

    @property
    def id(self) -> str:
        return str(self.element.get(ID, ""))

    @property
    def author(self) -> str:
        return " ".join(self.element.get(AUTHOR, "").split())

    @property
    def initials(self) -> str:
        return str(self.element.get(f"{W}initials", ""))


def threads(file: WordFile, styles: Styles) -> dict[str, Comment]:
    """The comments that reply to none, by id."""
    links = {each.get(KEY): each for root in file.roots("commentsExtended") for each in root}
    every = [
        Comment(each, Reader(styles).read(list(each.iter(f"{W}p"))).text.strip())
        for root in file.roots("comments")
        for each in root.iterfind(f"{W}comment")
    ]
    by_key, found = {key: each for each in every if (key := _key_of(each.element))}, {}
    for comment in every:
        link = links.get(_key_of(comment.element), {})
        comment.is_resolved = link.get(DONE) in ("1", "true")
        if parent := by_key.get(link.get(PARENT, "")):
            parent.replies.append(comment)
        else:
            found[comment.id] = comment
    return found


def can_be_on(stretch: Stretch) -> bool:
    """Word allows no comment in a header, a footer or a text box."""
    return next(stretch.paragraphs[0].iterancestors(f"{W}hdr", f"{W}ftr", f"{W}txbxContent"), None) is None


def add(tracker: Tracker, stretch: Stretch, span: tuple[int, int], text: str, initials: str = "") -> Element:
    """Comment on a part of a stretch, which must hold some text."""
    first, *_, last = [each for each in tracking.pieces_in(stretch, *span) if each.kind != "paragraph"] * 2
    id = (new := _new(tracker, text, initials)).get(ID)
    tracker.before(first).addprevious(make("commentRangeStart", id=id))
    tracker.after(last).addnext(end := make("commentRangeEnd", id=id))
    end.addnext(_reference(id))
    return new


def reword(comment: Comment, text: str) -> None:
    """Replace a comment's first paragraph. Any others stay."""
    first = comment.element.find(f".//{W}p")
    for run in first.findall(f".//{W}r"):
        if run.find(f"{W}annotationRef") is None:
            remove(run)
    first.add_r().text = text


def set_later_paragraphs(file: WordFile, comment: Comment, texts: list[str]) -> None:
    """Replace all of a comment's paragraphs but the first. The last keeps the id by which its thread knows it."""
    key, (first, *later) = _keyed(file, comment.element), comment.element.findall(f"{W}p")
    for each in later:
        remove(each)
    first.attrib.pop(PARAGRAPH_ID, None)
    for text in texts:
        comment.element.append(paragraph := make("p", formatting(child(first, "pPr"))))
        paragraph.add_r().text = tracking.storable(text)
    comment.element.findall(f"{W}p")[-1].set(PARAGRAPH_ID, key)


def resolve(file: WordFile, comment: Element) -> None:
    etree.SubElement(_links(file), f"{{{W15}}}commentEx", {KEY: _keyed(file, comment), DONE: "1"})


def reply(tracker: Tracker, parent: Comment, text: str) -> None:
    file, last = tracker.file, [parent, *parent.replies][-1]
    marks = _marks_of(file, last.id) or _marks_of(file, parent.id)
    id = (new := _new(tracker, text, "")).get(ID)
    has_range = any(each.tag == f"{W}commentRangeStart" for each in marks)
    for mark in marks:
        if mark.tag == f"{W}commentRangeStart":
            mark.addnext(make("commentRangeStart", id=id))
        elif mark.tag == f"{W}commentReference":
            tracking.isolated(mark).addnext(reference := _reference(id))
            if has_range:
                reference.addprevious(make("commentRangeEnd", id=id))
    links, parent_key = _links(file), _keyed(file, parent.element)
    if all(each.get(KEY) != parent_key for each in links):
        etree.SubElement(links, f"{{{W15}}}commentEx", {KEY: parent_key, DONE: "0"})
    etree.SubElement(links, f"{{{W15}}}commentEx", {KEY: _keyed(file, new), PARENT: parent_key, DONE: "0"})


def delete(file: WordFile, comment: Comment) -> None:
    for mark in _marks_of(file, comment.id):
        tracking.discard(tracking.isolated(mark) if mark.tag == f"{W}commentReference" else mark)
    for link in [each for root in file.roots("commentsExtended") for each in root]:
        if link.get(KEY) == _key_of(comment.element):
            remove(link)
    remove(comment.element)


def _new(tracker: Tracker, text: str, initials: str) -> Element:
    tracker.file.document.comments.add_comment(tracking.storable(text), tracker.author, initials or None)
    return next(tracker.file.roots("comments"))[-1]


def _reference(id: str) -> Element:
    return make("r", make("rPr", make("rStyle", val="CommentReference")), make("commentReference", id=id))


def _marks_of(file: WordFile, id: str) -> list[Element]:
    return [each for story in file.stories for each in story.iter(*COMMENT_MARKS) if each.get(ID) == id]


def _key_of(comment: Element) -> str:
    """A thread names a comment by the id of its last paragraph."""
    return next((str(each.get(PARAGRAPH_ID, "")) for each in reversed(comment.findall(f"{W}p"))), "")


def _keyed(file: WordFile, comment: Element) -> str:
    if not _key_of(comment):
        if comment.find(f"{W}p") is None:
            comment.append(make("p"))
        comment.findall(f"{W}p")[-1].set(PARAGRAPH_ID, next(file.paragraph_ids))
    return _key_of(comment)


def _links(file: WordFile) -> Element:
    if (root := file.root("commentsExtended")) is None:
        main, root = file.document.part, parse_xml(f'<w15:commentsEx xmlns:w15="{W15}"/>')
        main.relate_to(XmlPart(PackURI("/word/commentsExtended.xml"), THREADS, root, main.package), THREADS_RELATION)
    return root
