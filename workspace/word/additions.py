"""New paragraphs and rows, in the style of those around them."""

from teamroom.workspace.documents.readers.packages import Element
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import one_line, plural
from teamroom.workspace.word import likeness, pairing, rewording, tags
from teamroom.workspace.word.layout import Cell, Layout, Line
from teamroom.workspace.word.markup import W, child, formatting, make, number
from teamroom.workspace.word.tags import Tagged
from teamroom.workspace.word.tracking import Tracker

NOT_INHERITED = ("sectPr", "pageBreakBefore", "framePr", "vanish")


class Gap:
    """The place between two lines of the old text, where new ones go one after another."""

    def __init__(self, tracker: Tracker, layout: Layout, before: Line | None, after: Line | None) -> None:
        self._tracker, self._layout, self._before, self._after = tracker, layout, before, after
        self._last: Element | None = None
        """The paragraph or row that was added last."""
        self._around = likeness.Neighbourhood(layout, before, after)
        self._first = next(iter(layout.file.body), None)

    def add(self, text: str) -> list[tuple[Element, Tagged]]:
        """Add a line, and return each paragraph that was made for it, with what it is to say."""
        rewording.refuse_anchors(text)
        columns = pairing.columns(text)
        tables = [each for each in (self._before, self._after) if each and each.row is not None]
        if pairing.is_row(text) or any(len(columns) == len(each.cells) for each in tables):
            return self._add_row(text, columns, tables)
        model = self._around.model_for(text)
        if not (wanted := tags.parsed(model.text)).text:
            return []
        new = self._paragraph(wanted.text, model.line.cells[0] if model.line else None)
        if model.style:
            new.style = model.style
        for run in new.iter(f"{W}r") if model.is_bold else ():
            run.get_or_add_rPr().get_or_add_b()
        self._place(new, likeness.spacer(model.line) if model.line else None)
        return [(new, wanted)]

    def _paragraph(self, text: str, like: Cell | None) -> Element:
        usual = like.stretch.usual() if like else None
        model = like.stretch.paragraphs[-1] if like and like.stretch.paragraphs else None
        if like and like.in_table and usual:  # a cell may end in an empty paragraph
            model = next(usual.elements[0].iterancestors(f"{W}p"))
        own = child(model, "pPr")
        new = make("p", formatting(own, without=NOT_INHERITED))
        settings = usual.settings if usual else child(own, "rPr")
        lead_in, lead_settings = likeness.lead_in(text, like)
        for part, look in ((lead_in, lead_settings), (text[len(lead_in) :], settings)):
            if part:
                new.append(self._tracker.insertion(part, look))
        return new

    def _place(self, new: Element, empty: Element | None) -> None:
        """Put a paragraph in its place. Where empty paragraphs set the others apart, it gets one too."""
        before, after, tracker = self._before, self._after, self._tracker
        if before and after and before.row is not None and before.table is after.table:
            raise Problem(
                f"Nothing was written, as that would put a paragraph inside a table. Write a row as {before.text}"
            )
        spacer = None if empty is None else make("p", formatting(child(empty, "pPr"), (*NOT_INHERITED, "numPr")))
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
        rows = [line for line in self._layout.lines if line.row is not None and line.table is beside.table]
        if not (like := likeness.row_like(rows, beside, columns)):
            raise Problem(
                f"Nothing was written, as the table has {plural(len(beside.cells), 'column')}, and this row has "
                f"{len(columns)}: {one_line(text, 100)} A Word table's columns cannot be added or removed."
            )
        row = beside.row
        assert like.row is not None and row is not None
        settings = formatting(child(like.row, "trPr"), without=["tblHeader"])
        new, made = make("tr", formatting(child(like.row, "tblPrEx")), settings), list[tuple[Element, Tagged]]()
        new.get_or_add_trPr().append(self._tracker.mark("ins"))
        merged = _merged_columns(self._after) if self._after and self._after.table is beside.table else set()
        for at, cell in _cells_of(like.row):
            own_text = like.cells[at].without_labels(columns[at], 1) if 0 in like.cells[at].items else columns[at]
            wanted, columns[at] = tags.parsed(own_text, in_table=True), ""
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


def refuse_covered(texts: list[str]) -> None:
    """Raise a Problem if any of these texts, which have no cell to go in, is not empty."""
    if text := next(filter(str.strip, texts), ""):
        raise Problem(f"Nothing was written, as “{one_line(text, 80)}” is in a place that a merged cell covers.")


def _end_of(before: Line | None, after: Line | None) -> Element | None:
    """The paragraph or row that a new paragraph follows. It follows no table of contents, which would take it in."""
    if before is None or before.row is not None:
        return before and before.row
    if after and all(each.kind == "fixed" for each in before.cells[0].stretch.pieces):
        return None
    last = before.paragraph
    stays_beside = after and after.row is None and after.paragraph.getparent() is last.getparent()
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
