"""Which of a file's paragraphs or rows a new one is to look like."""

import re
from collections import Counter
from typing import NamedTuple

from teamroom.workspace.documents.readers.packages import Element
from teamroom.workspace.word import pairing, tracking
from teamroom.workspace.word.layout import Cell, Layout, Line
from teamroom.workspace.word.markup import child, is_on, look_of, value
from teamroom.workspace.word.styles import BULLET

NEAR = 8
"""A plain paragraph takes its style from one of the nearest so many."""
SHORT = 80
"""The most characters in a lead-in, or in a line that is set as a heading by hand."""
_HEADING = re.compile(r" *(#{1,6}) +")
_FIRST_NUMBER = re.compile(r" *\(?[1aiAI][.)] ")
_SENTENCE_END = re.compile(r"[.!?。][\W\d]*$|\[S\d+\]$")
_SHOWN = ".//w:t[normalize-space()] | .//w:br | .//w:drawing | .//w:pict | .//w:object | .//w:delText"


class Model(NamedTuple):
    line: Line | None
    text: str
    """The new text, without any label that Word will give it."""
    style: str = ""
    """The id of a style, for a heading of a level that the file has no example of."""
    is_bold: bool = False
    """For such a heading, if there is no style either."""


class Neighbourhood:
    """The paragraphs around the place between two lines."""

    def __init__(self, layout: Layout, before: Line | None, after: Line | None) -> None:
        self._styles, self._before = layout.styles, before
        self._beside = [each for each in (before, after) if each]
        here = layout.lines.index(before) + 0.4 if before else -1
        by_distance = sorted(enumerate(layout.lines), key=lambda each: abs(each[0] - here))
        self._nearest = [line for _, line in by_distance if line.kind == "paragraph"]
        self._is_new_list = False

    def model_for(self, text: str) -> Model:
        alike = self._with_its_label(text)
        if heading := _HEADING.match(text):
            return self._heading(alike, heading[1], text[heading.end() :])
        if alike and not any(each.line in self._beside for each in alike):
            pattern = alike[0].line.pattern if alike[0].line else ""
            if typed := [line for line in self._beside if not line.pattern and re.match(pattern, line.text)]:
                return Model(typed[0], text)  # the list here is numbered by hand
            self._is_new_list |= bool(_FIRST_NUMBER.match(text))  # Word would go on counting from the other
        if alike and not self._is_new_list:
            return alike[0]
        lists = [line.pattern for line in self._beside if line.pattern and not _HEADING.match(line.label)]
        is_among_items = len(lists) == 2 and lists[0] == lists[1]
        if is_among_items and not (alike or pairing.STYLED.match(text)):
            return Model(self._before, text)
        if typed := [line for line in self._beside if not line.pattern and line.text[:2] == text[:2] in ("- ", "* ")]:
            return Model(typed[0], text)
        is_item = alike or pairing.STYLED.match(text)
        like = (None if is_item else self._heading_by_hand(text)) or self._prose()
        return Model(like, re.sub(f"^ *{BULLET} +", "• ", text))

    def _with_its_label(self, text: str) -> list[Model]:
        """The paragraphs with a label of the kind that a text begins with, the likeliest first."""
        labels = ((line, re.match(f" *{line.pattern}", text)) for line in self._nearest if line.pattern)
        found = [(line, text[label.end() :]) for line, label in labels if label]
        found.sort(key=lambda each: (len(each[1]), abs(_indent(each[0].label) - _indent(text)) > 1))
        return [Model(*each) for each in found]

    def _heading(self, alike: list[Model], hashes: str, text: str) -> Model:
        title = self._styles.named("title") or None
        alike += [Model(line, text) for line in self._nearest if line.label.startswith(f"{hashes} ")]
        if headings := [each for each in alike if each.line and _style_of(each.line) != title]:
            return headings[0]
        if style := self._styles.named(f"heading {len(hashes)}"):
            return Model(None, text, style)
        by_hand = self._heading_by_hand(text)
        return Model(by_hand or self._prose(), text, is_bold=not by_hand)

    def _heading_by_hand(self, text: str) -> Line | None:
        """For a short line that is no sentence, the nearest such line, if others look as it does."""
        short = [line for line in self._nearest if not line.pattern and _is_short(line.text) and not _is_caption(line)]
        looks = Counter(map(_look, short))
        return next((line for line in short if looks[_look(line)] > 1), None) if _is_short(text) else None

    def _prose(self) -> Line | None:
        """A paragraph of ordinary text: the one before, or else the most ordinary that is near."""
        plain, sizes, before = [line for line in self._nearest if not line.pattern], Counter[str](), self._before
        ends_a_sentence = before and before in plain and _SENTENCE_END.search(before.text)
        if before and ends_a_sentence and not (_is_caption(before) or _is_bold(before)):
            return before
        for line in plain:
            sizes[_look(line)] += len(line.text)
        return max(plain[:NEAR], key=lambda line: sizes[_look(line)], default=None)


def row_like(rows: list[Line], beside: Line, texts: list[str]) -> Line | None:
    """Of a table's rows, the nearest that has cells for these texts and is neither its header nor its total."""
    fitting = [line for line in rows if len(line.cells) == len(texts)]
    looks, here = Counter(map(_look, fitting)), rows.index(beside)

    def unlikeness(line: Line) -> tuple[bool, bool, bool, int]:
        lacks_a_cell = any(
            text.strip() and not cell.stretch.paragraphs for text, cell in zip(texts, line.cells, strict=True)
        )
        is_header = line is rows[0] or child(line.row, "trPr/tblHeader") is not None
        stands_out = looks[_look(line)] == 1 and max(looks.values()) > 1
        return lacks_a_cell, is_header, stands_out, abs(rows.index(line) - here)

    return min(fitting, key=unlikeness, default=None)


def lead_in(text: str, like: Cell | None) -> tuple[str, Element | None]:
    """The start of a text and its formatting, if its model begins with words that are set apart, as "Scope:" may be."""
    pieces, usual = (like.stretch.pieces, like.stretch.usual()) if like else ([], None)
    if not (usual and pieces[0].is_plain and pieces[0].link is None and pieces[0].look != usual.look):
        return "", None
    size = next(at for at, each in enumerate(pieces) if each.look != pieces[0].look)
    own, rest = ("".join(each.text for each in part).strip() for part in (pieces[:size], pieces[size:]))
    stop = next((each for each in (own[-1:], rest[:1]) if each in (":", ".", "–", "—")), None)
    at = text.find(stop, 0, min(SHORT, len(text) - 1)) if stop else -1
    return text[: at + (own[-1:] == stop)] if at > 0 else "", pieces[0].settings


def spacer(like: Line) -> Element | None:
    """An empty paragraph, if this line has one on each side."""
    paragraphs = like.cells[0].stretch.paragraphs
    sides = [tracking.previous_paragraph(paragraphs[0]), tracking.next_paragraph(paragraphs[-1])]
    beside = [each for each in sides if each is not None]
    is_plain_to_see = len(beside) == 2 or (beside and not like.label)  # a list of one item has a gap after it too
    return beside[0] if is_plain_to_see and not any(each.xpath(_SHOWN) for each in beside) else None


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _is_short(text: str) -> bool:
    return len(text) <= SHORT and not _SENTENCE_END.search(text) and not text.endswith(":")


def _style_of(line: Line) -> str:
    return value(line.paragraph, "pPr/pStyle")


def _is_caption(line: Line) -> bool:
    return "caption" in _style_of(line).lower()


def _is_bold(line: Line) -> bool:
    return (usual := line.cells[0].stretch.usual()) is not None and is_on(child(usual.settings, "b"))


def _look(line: Line) -> str:
    usual = next(filter(None, (cell.stretch.usual() for cell in line.cells)), None)
    return ("" if line.row is not None else look_of(child(line.paragraph, "pPr"))) + (usual.look if usual else "")
