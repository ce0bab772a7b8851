"""New paragraphs and rows, in the style of those around them."""

import re
from collections import Counter
from functools import cached_property

from teamroom.workspace.documents.readers.packages import Element
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import one_line, plural
from teamroom.workspace.word import pairing, rewording, tags, tracking
from teamroom.workspace.word.layout import Cell, Layout, Line
from teamroom.workspace.word.markup import W, child, formatting, look_of, make, number, value
from teamroom.workspace.word.styles import BULLET
from teamroom.workspace.word.tags import Tagged
from teamroom.workspace.word.tracking import Tracker

NEAR = 4
"""A plain paragraph takes its style from one of so many on each side."""
LEAD_IN = 60
_HEADING = re.compile(r" *(#{1,6}) +")
_FIRST_NUMBER = re.compile(r" *\(?[1aiAI][.)] ")
_SHOWN = ".//w:t[normalize-space()] | .//w:br | .//w:drawing | .//w:pict | .//w:object | .//w:delText"
NOT_INHERITED = ("sectPr", "pageBreakBefore", "framePr", "vanish")


class Gap:
    """The place between two lines of the old text, where new ones go one after another."""

    def __init__(self, tracker: Tracker, layout: Layout, before: Line | None, after: Line | None) -> None:
        self._tracker, self._layout, self._before, self._after = tracker, layout, before, after
        self._last: Element | None = None
        """The paragraph or row that was added last."""
        self._is_new_list = False
        self._first = next(iter(layout.file.body), None)

    def add(self, text: str) -> list[tuple[Element, Tagged]]:
        """Add a line, and return each paragraph that was made for it, with what it is to say."""
        rewording.refuse_anchors(text)
        columns, tables = pairing.columns(text), [each for each in self._beside if each.row is not None]
        if pairing.is_row(text) or any(len(columns) == len(each.cells) for each in tables):
            return self._add_row(text, columns, tables)
        like, style, body = self._style_for(text)
        wanted = tags.parsed(body)
        if not wanted.text:
            return []
        new = self._paragraph(wanted.text, like.cells[0] if like and not style else None)
        if style:
            new.insert(0, make("pPr", make("pStyle", val=style)))
        elif _HEADING.match(text) and not (like and _HEADING.match(like.label)):
            for run in new.iter(f"{W}r"):
                run.get_or_add_rPr().get_or_add_b()
        self._place(new, like)
        return [(new, wanted)]

    @property
    def _beside(self) -> list[Line]:
        return [each for each in (self._before, self._after) if each]

    @cached_property
    def _nearest(self) -> list[Line]:
        """The document's paragraphs by their distance from here, the one before first."""
        lines = self._layout.lines
        here = lines.index(self._before) + 0.4 if self._before else -1
        found = sorted(enumerate(lines), key=lambda each: abs(each[0] - here))
        return [line for _, line in found if line.kind == "paragraph"]

    def _style_for(self, text: str) -> tuple[Line | None, str, str]:
        """The line that a new one is to look like, or else a style for it, and its text without its label."""
        alike = [
            (line, found) for line in self._nearest if line.pattern and (found := re.match(f" *{line.pattern}", text))
        ]
        indent = len(text) - len(text.lstrip())
        alike.sort(
            key=lambda each: (-each[1].end(), abs(len(each[0].label) - len(each[0].label.lstrip()) - indent) > 1)
        )
        if heading := _HEADING.match(text):
            titles = [
                each for each in alike if value(_last(each[0]), "pPr/pStyle") != self._layout.styles.named("title")
            ]
            if best := next(iter(titles or alike), None):
                return best[0], "", text[best[1].end() :]
            same_level = next((line for line in self._nearest if line.label.startswith(f"{heading[1]} ")), None)
            style = "" if same_level else self._layout.styles.named(f"heading {len(heading[1])}")
            return same_level or self._plain(), style, text[heading.end() :]
        if alike and not any(line in self._beside for line, _ in alike):
            typed = (line for line in self._beside if not line.pattern and re.match(alike[0][0].pattern, line.text))
            if like := next(typed, None):  # the list here is numbered by hand
                return like, "", text
            self._is_new_list |= bool(_FIRST_NUMBER.match(text))  # it would go on counting from another
        if alike and not self._is_new_list:
            return alike[0][0], "", text[alike[0][1].end() :]
        patterns = [line.pattern for line in self._beside if line.pattern and not _HEADING.match(line.label)]
        if len(patterns) == 2 and patterns[0] == patterns[1]:  # it is among the items of a list
            return self._before, "", text
        is_typed = any(pairing.STYLED.match(line.text) and not line.pattern for line in self._beside)
        return self._plain(), "", text if is_typed else re.sub(f"^ *{BULLET} +", "• ", text)

    def _plain(self) -> Line | None:
        """A paragraph of ordinary text: the one before, or else the most ordinary that is near. Not a caption."""
        plain, sizes = [line for line in self._nearest if not line.pattern], Counter[str]()
        if self._before and self._before in plain and _is_prose(self._before):
            return self._before
        for line in plain:
            sizes[_look(line)] += len(line.text)
        return max(plain[: 2 * NEAR], key=lambda line: sizes[_look(line)], default=None)

    def _paragraph(self, text: str, like: Cell | None) -> Element:
        paragraphs = like.stretch.paragraphs if like else []
        usual = like.stretch.usual() if like else None
        model = next(usual.elements[0].iterancestors(f"{W}p"), None) if usual else None
        own = child(model if like and like.in_table and model is not None else (paragraphs or [None])[-1], "pPr")
        new = make("p", formatting(own, without=NOT_INHERITED))
        settings = usual.settings if usual else child(own, "rPr")
        lead_in, lead_settings = _lead_in(text, like)
        for part, look in ((lead_in, lead_settings), (text[len(lead_in) :], settings)):
            if part:
                new.append(self._tracker.insertion(part, look))
        return new

    def _place(self, new: Element, like: Line | None) -> None:
        """Put a paragraph in its place. Where empty paragraphs set the others apart, it gets one too."""
        before, after, tracker = self._before, self._after, self._tracker
        if before and after and before.row is not None and before.table is after.table:
            raise Problem(
                f"Nothing was written, as that would put a paragraph inside a table. Write a row as {before.text}"
            )
        spacer = _spacer(like) if like else None
        if (previous := _end_of(before, after) if self._last is None else self._last) is None:
            for each in (new, spacer) if spacer is not None else (new,):
                tracker.insert_end(each)
                _start_of(after, self._first).addprevious(each)
            return
        for each in (spacer, new) if spacer is not None else (new,):
            if previous.tag == f"{W}p":
                tracker.add_paragraph(each, previous)
            else:
                tracker.insert_end(each)
                next(previous.iterancestors(f"{W}tbl")).addnext(each)
            self._last = previous = each

    def _add_row(self, text: str, columns: list[str], tables: list[Line]) -> list[tuple[Element, Tagged]]:
        is_cut_off = self._last is not None and self._last.tag != f"{W}tr"
        if not tables or (is_cut_off and tables[-1] is not self._after):
            raise Problem(
                "Nothing was written, as a new table cannot be added to a Word file. Add rows to a table that it has, "
                "or write a list."
            )
        beside = tables[-1] if is_cut_off else tables[0]
        like, row = self._row_like(beside, text, columns), beside.row
        assert like.row is not None and row is not None
        settings = formatting(child(like.row, "trPr"), without=["tblHeader"])
        new, made = make("tr", formatting(child(like.row, "tblPrEx")), settings), list[tuple[Element, Tagged]]()
        new.get_or_add_trPr().append(self._tracker.mark("ins"))
        merged = _merged_columns(self._after) if self._after and self._after.table is beside.table else set()
        for at, cell in _cells_of(like.row):
            wanted, columns[at] = tags.parsed(columns[at], in_table=True), ""
            paragraph = self._paragraph(wanted.text, like.cells[at])
            self._tracker.insert_end(paragraph)
            new.append(own := make("tc", formatting(child(cell, "tcPr"), without=["vMerge"]), paragraph))
            if at in merged:
                own.vMerge, columns[at] = "continue", wanted.text
            made.append((paragraph, wanted))
        refuse_covered(columns)
        if beside is self._before:
            (row if self._last is None else self._last).addnext(new)
            self._last = new
        else:
            row.addprevious(new)
        return made

    def _row_like(self, beside: Line, text: str, columns: list[str]) -> Line:
        """The nearest row of the table that has these cells, and is not its header unless there is no other."""
        rows = [line for line in self._layout.lines if line.row is not None and line.table is beside.table]
        if not (fitting := [line for line in rows if len(line.cells) == len(columns)]):
            raise Problem(
                f"Nothing was written, as the table has {plural(len(beside.cells), 'column')}, and this row has "
                f"{len(columns)}: {one_line(text, 100)} A Word table's columns cannot be added or removed."
            )
        looks, here = Counter(map(_look, fitting)), rows.index(beside)

        def unlikeness(line: Line) -> tuple[bool, bool, bool, int]:
            held = {at for at, _ in _cells_of(line.row)}
            lacks_a_cell = any(each.strip() for at, each in enumerate(columns) if at not in held)
            is_header = line is rows[0] or child(line.row, "trPr/tblHeader") is not None
            return (
                lacks_a_cell,
                is_header,
                looks[_look(line)] < min(max(looks.values()), 2),
                abs(rows.index(line) - here),
            )

        return min(fitting, key=unlikeness)


def refuse_covered(texts: list[str]) -> None:
    """Raise a Problem if any of these texts, which have no cell to go in, is not empty."""
    if text := next(filter(str.strip, texts), ""):
        raise Problem(f"Nothing was written, as “{one_line(text, 80)}” is in a place that a merged cell covers.")


def _last(line: Line) -> Element:
    return line.cells[0].stretch.paragraphs[-1]


def _is_prose(line: Line) -> bool:
    is_caption = "caption" in value(_last(line), "pPr/pStyle").lower()
    return bool(re.search(r"[.!?。][\W\d]*$", line.cells[0].text)) and not is_caption


def _look(line: Line) -> str:
    usual = next(filter(None, (cell.stretch.usual() for cell in line.cells)), None)
    return ("" if line.row is not None else look_of(child(_last(line), "pPr"))) + (usual.look if usual else "")


def _lead_in(text: str, like: Cell | None) -> tuple[str, Element | None]:
    """The start of a text and its formatting, if its model begins with words that are set apart, as "Scope:" may be."""
    pieces, usual = (like.stretch.pieces, like.stretch.usual()) if like else ([], None)
    if not (usual and pieces[0].is_plain and pieces[0].link is None and pieces[0].look != usual.look):
        return "", None
    size = next(at for at, each in enumerate(pieces) if each.look != pieces[0].look)
    own, rest = ("".join(each.text for each in part).strip() for part in (pieces[:size], pieces[size:]))
    stop = next((each for each in (own[-1:], rest[:1]) if each in (":", ".", "–", "—")), None)
    at = text.find(stop, 0, min(LEAD_IN, len(text) - 1)) if stop else -1
    return text[: at + (own[-1:] == stop)] if at > 0 else "", pieces[0].settings


def _spacer(like: Line) -> Element | None:
    """An empty paragraph, if this line has one on each side."""
    paragraphs = like.cells[0].stretch.paragraphs
    sides = [tracking.previous_paragraph(paragraphs[0]), tracking.next_paragraph(_last(like))]
    empty = [each for each in sides if each is not None and not each.xpath(_SHOWN)]
    is_set_apart = len(empty) == sum(each is not None for each in sides) > 0
    return make("p", formatting(child(empty[0], "pPr"), without=(*NOT_INHERITED, "numPr"))) if is_set_apart else None


def _end_of(before: Line | None, after: Line | None) -> Element | None:
    """The paragraph or row that a new paragraph follows. It follows no table of contents, which would take it in."""
    if before is None or before.row is not None:
        return before and before.row
    if after and all(each.kind == "fixed" for each in before.cells[0].stretch.pieces):
        return None
    last = _last(before)
    stays_beside = after and after.row is None and _last(after).getparent() is last.getparent()
    return last if stays_beside else _out_of_boxes(last)


def _start_of(after: Line | None, otherwise: Element) -> Element:
    if after is None:
        return otherwise
    first = _out_of_boxes(after.table if after.row is not None else after.cells[0].stretch.paragraphs[0])
    while first.getparent().tag == f"{W}sdtContent" and first.getprevious() is None:
        first = first.getparent().getparent()
    return first


def _out_of_boxes(element: Element) -> Element:
    """The element, or the paragraph that holds its text box."""
    return [element, *element.iterancestors(f"{W}p")][-1]


def _cells_of(row: Element) -> list[tuple[int, Element]]:
    """A row's cells, each after the number of its first column."""
    found, at = [], number(row, "trPr/gridBefore", 0)
    for cell in row.iter(f"{W}tc"):
        found.append((at, cell))
        at += max(number(cell, "tcPr/gridSpan", 1), 1)
    return found


def _merged_columns(line: Line) -> set[int]:
    """The columns in which a cell above a row reaches down into it."""
    return {at for at, _ in _cells_of(line.row) if not line.cells[at].stretch.paragraphs}
