"""The text that a paragraph shows, in pieces that know their elements. Hidden and deleted text is in none of them."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

from lxml import etree

from teamroom.workspace.documents.readers import office_markup
from teamroom.workspace.documents.readers.packages import Element
from teamroom.workspace.word.markup import (
    COMMENT_MARKS,
    DELETED,
    ID,
    INSERTED,
    W,
    child,
    is_on,
    look_of,
    name_of,
    value,
)
from teamroom.workspace.word.styles import Styles

Kind = Literal["text", "whole", "fixed", "paragraph"]
"""Text can be cut anywhere. A field or a picture can only be deleted whole, and an equation not even that. A
"paragraph" is the break between two."""
Mark = tuple[Element, int, int]
"""A tracked change or an end of a comment, with its start and end in its stretch's text."""
SIGNS = {"tab": "\t", "ptab": "\t", "cr": "\n", "noBreakHyphen": "-"}
TYPED_FIELDS = ("HYPERLINK", "FORMTEXT")
"""Word does not work out what these show, so an edit to it lasts."""
CONTAINERS = (*INSERTED, *(W + each for each in ("sdtContent", "smartTag", "customXml", "dir", "bdo")))
CHOICES = ("dataBinding", "checkbox", "dropDownList", "picture", "citation", "bibliography")
"""A content control with one of these is filled by Word."""
_ADDRESS = re.compile(r"(?:https?://|www\.|\S+@)\S+")
_ONE_LINE = str.maketrans("\n\r\u2028\u2029", "    ")


@dataclass(eq=False)
class Piece:
    text: str
    elements: list[Element]
    kind: Kind = "text"
    settings: Element | None = None
    """Its run's own properties."""
    is_plain: bool = False
    """Whether new text may take its formatting."""
    link: list[Element] | None = None
    """Shared by the pieces of one link. It holds the elements that make a field of them, if any."""
    opener: Element | None = None
    closer: Element | None = None
    """Where it is the first or last of a link or the like, the element that new text must go before or after."""

    @property
    def look(self) -> str:
        return look_of(self.settings)


@dataclass(eq=False)
class Stretch:
    """The text of a paragraph, or of all those in a table's cell, a footnote or a header."""

    paragraphs: list[Element] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    boxes: list[Element] = field(default_factory=list)
    """The text boxes that are anchored in it."""
    starts: dict[Element, int] = field(default_factory=dict)
    """Where in `text` each paragraph begins, or else the first of those that run on into it."""

    @property
    def text(self) -> str:
        return "".join(each.text for each in self.pieces)

    def usual(self) -> Piece | None:
        """A piece with the formatting that most of the text has."""
        plain, sizes = [each for each in self.pieces if each.is_plain], Counter[str]()
        for each in plain:
            sizes[each.look] += len(each.text)
        return max(plain, key=lambda each: (each.link is None, sizes[each.look]), default=None)


@dataclass
class _Field:
    stretch: Stretch
    first: int
    """The index of its first piece."""
    elements: list[Element] = field(default_factory=list)
    code: str = ""
    shows: bool = False
    """Whether its code has ended."""

    @property
    def is_typed(self) -> bool:
        return self.code.strip().upper().startswith(TYPED_FIELDS)


class Reader:
    """Reads paragraphs, which it must be given in order, as a field may run through several."""

    def __init__(self, styles: Styles) -> None:
        self.notes: dict[tuple[str, str], str] = {}
        """The marker of each footnote and endnote that is referred to, by its kind and id."""
        self._styles, self._fields, self._counts = styles, list[_Field](), Counter[str]()
        self._stretch, self._size = Stretch(), 0

    def read(self, paragraphs: list[Element]) -> Stretch:
        self._stretch, self._size = Stretch(paragraphs), 0
        start = 0
        for paragraph in paragraphs:
            self._stretch.starts[paragraph] = start
            self._inline(
                paragraph, paragraph, is_fixed=any(map(_is_filled_by_word, paragraph.iterancestors(f"{W}sdt")))
            )
            if (deletion := deletion_of(paragraph)) is not None:
                self._stretch.marks.append((deletion, self._size, self._size))
            elif paragraph is not paragraphs[-1] and self._size and self._stretch.pieces[-1].kind != "paragraph":
                self._add(Piece("\n", [paragraph], "paragraph"))
                start = self._size
        return self._stretch

    def _add(self, piece: Piece) -> None:
        self._stretch.pieces.append(piece)
        self._size += len(piece.text)

    def _inline(self, parent: Element, paragraph: Element, *, is_fixed: bool) -> None:
        for each in parent.iterchildren(etree.Element):
            name, first, start = name_of(each), len(self._stretch.pieces), self._size
            if each.tag == f"{W}r":
                self._run(each, paragraph, is_fixed=is_fixed)
            elif each.tag in DELETED:
                self._counts.update(map(name_of, each.iter(f"{W}footnoteReference", f"{W}endnoteReference")))
            elif each.tag in CONTAINERS or name in ("hyperlink", "fldSimple", "sdt"):
                is_closed = name == "fldSimple" or (name == "sdt" and _is_filled_by_word(each))
                self._inline(each, paragraph, is_fixed=is_fixed or is_closed)
                if is_closed or name == "hyperlink":
                    self._enclose(first, each, each, [])
            elif name in ("oMath", "oMathPara") and (text := self._equation(each, paragraph)):
                is_linear = all(name_of(part) == "r" for part in each if name_of(part) not in ("ins", "del"))
                self._add(Piece(f"${text}$" if is_linear else "[Equation]", [each], "fixed"))
            if each.tag in (*INSERTED, *DELETED, *COMMENT_MARKS):
                self._stretch.marks.append((each, start, self._size))

    def _run(self, run: Element, paragraph: Element, *, is_fixed: bool) -> None:
        settings = self._styles.of_run(run, paragraph)
        for each in run.iterchildren(etree.Element):
            if each.tag in COMMENT_MARKS:
                self._stretch.marks.append((each, self._size, self._size))
            elif each.tag != f"{W}rPr":
                self._follow_fields(each)
                is_shown = all(own.shows for own in self._fields) and not is_on(settings.get(f"{W}vanish"))
                if is_shown and (piece := self._piece(each, settings)) and piece.text:
                    piece.settings = child(run, "rPr")
                    if is_fixed or not all(own.is_typed for own in self._fields):
                        piece.kind = "fixed"
                    self._add(piece)

    def _follow_fields(self, element: Element) -> None:
        step = element.get(f"{W}fldCharType")
        if step == "begin":
            self._fields.append(_Field(self._stretch, len(self._stretch.pieces)))
        for each in self._fields:
            each.elements.append(element)
        if self._fields and element.tag == f"{W}instrText":
            self._fields[-1].code += element.text or ""
        elif self._fields and step == "separate":
            self._fields[-1].shows = True
        elif self._fields and step == "end" and (ended := self._fields.pop()).stretch is self._stretch:
            self._end_field(ended)

    def _end_field(self, ended: _Field) -> None:
        pieces, opener = self._stretch.pieces, ended.elements[0]
        own, form = pieces[ended.first :], child(opener, "ffData")
        if ended.is_typed:
            codes = [each for each in ended.elements if name_of(each) in ("fldChar", "instrText")]
            self._enclose(ended.first, opener, ended.elements[-1], codes if form is None else [])
        elif form is not None and not own and (choice := office_markup.choice(form)):
            self._add(Piece(choice, ended.elements, "fixed"))
        elif own and all(each.is_typed for each in self._fields) and all(each.kind != "paragraph" for each in own):
            text = "".join(each.text for each in own)
            pieces[ended.first :] = [Piece(text, ended.elements, "whole", own[0].settings)]

    def _enclose(self, first: int, opener: Element, closer: Element, link: list[Element]) -> None:
        """Make a link or the like of the pieces from `first` on.

        One that shows its address can only be replaced whole, or it would show the new address and lead to the old.
        """
        pieces = self._stretch.pieces
        text = "".join(each.text for each in pieces[first:])
        if _ADDRESS.fullmatch(text.strip()) and all(each.kind == "text" for each in pieces[first:]):
            pieces[first:] = [Piece(text, [element for each in pieces[first:] for element in each.elements], "whole")]
        for each in pieces[first:]:
            each.link = link
        if pieces[first:]:
            pieces[first].opener, pieces[-1].closer = opener, closer

    def _piece(self, element: Element, settings: dict[str, Element]) -> Piece | None:
        name = name_of(element)
        if name == "t":
            return _text(element, settings)
        if name in SIGNS or (name == "br" and element.get(f"{W}type") in (None, "textWrapping")):
            return Piece(SIGNS.get(name, "\n"), [element], "whole")
        if name == "sym":
            return Piece(office_markup.symbol(element), [element], "whole")
        if name in ("footnoteReference", "endnoteReference"):
            self._counts[name] += 1
            marker = f"[^{'e' if name == 'endnoteReference' else ''}{self._counts[name]}]"
            self.notes[name.removesuffix("Reference"), element.get(ID)] = marker
            return Piece(marker, [element], "whole")
        if name == "ruby":
            return Piece(
                "".join(each.text or "" for each in element.iterfind(f"{W}rubyBase//{W}t")), [element], "whole"
            )
        shown = element[0] if name == "AlternateContent" and len(element) else element  # the rest is for old programs
        boxes = list(shown.iter(f"{W}txbxContent"))
        self._stretch.boxes += [each for each in boxes if not set(each.iterancestors()).intersection(boxes)]
        if boxes or not (name == "object" or shown.find(".//{*}inline") is not None):
            return None
        about = " ".join(next((each.get("descr", "") for each in shown.iter("{*}docPr")), "").split())
        return Piece(f"[Picture: {about}]" if about else "[Picture]", [element], "whole")

    def _equation(self, element: Element, paragraph: Element) -> str:
        runs = (each for each in element.iter("{*}r") if next(each.iterancestors(*DELETED), None) is None)
        shown = (each for each in runs if not is_on(self._styles.of_run(each, paragraph).get(f"{W}vanish")))
        return "".join(each.findtext("{*}t") or "" for each in shown).strip().translate(_ONE_LINE)


def deletion_of(paragraph: Element) -> Element | None:
    """The tracked change that deletes a paragraph's end, so that it runs on into the next."""
    mark = child(paragraph, "pPr/rPr")
    return None if mark is None else next(mark.iterchildren(*DELETED), None)


def _text(element: Element, settings: dict[str, Element]) -> Piece:
    own = (element.text or "").translate(_ONE_LINE)
    fonts, align = settings.get(f"{W}rFonts"), settings.get(f"{W}vertAlign")
    text = office_markup.in_symbol_font(own) if fonts is not None and fonts.get(f"{W}ascii") == "Symbol" else own
    if shift := office_markup.SHIFTS.get(None if align is None else align.get(f"{W}val")):
        text = shift(text)
    if is_on(settings.get(f"{W}strike")) and text.strip():
        text = f"~~{text}~~"
    is_plain = text == own and not shift
    return Piece(text, [element], "text" if len(text) == len(own) else "whole", is_plain=is_plain)


def _is_filled_by_word(control: Element) -> bool:
    settings = control.iterfind(f"{W}sdtPr/*")
    return "ontentLocked" in value(control, "sdtPr/lock") or any(name_of(each) in CHOICES for each in settings)
