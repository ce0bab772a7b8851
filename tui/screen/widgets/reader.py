"""The reading view: a document with its verdicts, changes and comments in place, kept up with its file."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from textual import work
from textual.cache import LRUCache
from textual.content import Content
from textual.message import Message

from teamroom.tui.screen.state import sheet as loading
from teamroom.tui.screen.state.bookmark import Quote
from teamroom.tui.screen.state.reading import Reading
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.state.sheet import Sheet
from teamroom.tui.screen.text import charts, markdown, paint, sheets
from teamroom.tui.screen.widgets.label import entitle
from teamroom.tui.screen.widgets.scroller import Place, Scroller
from teamroom.workspace.errors import Problem
from teamroom.workspace.review import diffs
from teamroom.workspace.review.diffs import Span

MOST_BARS = 20


class Reader(Scroller[int]):
    """Its blocks are numbers: those of the sheet's parts, and then of the references and the charts."""

    SCOPE = "reader"

    @dataclass
    class Requested(Message):
        """The person wants something done that takes the engine or a dialog."""

        action: str

    def __init__(self, session: Session) -> None:
        super().__init__(classes="pane")
        self.reading = Reading()
        self.file_name: str | None = None
        self._session = session
        self._stamp: object = None
        self._ending: list[paint.Block] = []
        self._laid_out: LRUCache[object, list[Content]] = LRUCache(300)
        self._loading = asyncio.Lock()

    @property
    def sheet(self) -> Sheet:
        return self.reading.sheet

    @property
    def place(self) -> int:
        """Where the person is in the text: at their choice, or else at the top of the view."""
        top = min(self.rows[0].place.block if self.rows else 0, len(self.sheet.parts) - 1)
        return (self.reading.span or self.sheet.parts[top])[0]

    def show(self, stamp: object) -> None:
        """Read the document again if anything that it is made from has changed. `stamp` is that of its file."""
        view = self._session.view
        stamp = self.file_name, stamp, self._session.reviewed, view.run, view.status, view.drafts.text(self.file_name)
        if stamp != self._stamp:
            self._stamp = stamp
            self._load_later()

    async def load(self) -> None:
        async with self._loading:
            sheet, old, view = await asyncio.to_thread(self._read, self.file_name), self.sheet, self._session.view
            is_same, top = sheet.file_name == old.file_name, self._first() if self.blocks else Place(0, 0)
            follows = sheet.is_draft and (not is_same or top >= self._end())
            sheet.sources = view.sources | sheet.sources
            self.reading.take(sheet)
            self._ending = markdown.blocks(sheet.references) if sheet.references else []
            latest = {
                each.title: each for each in view.charts if sheet.file_name == view.document and not sheet.is_draft
            }
            self._ending += [partial(charts.titled, each, most=MOST_BARS) for each in latest.values()]
            self.blocks = list(range(len(sheet.parts) + len(self._ending)))
            self._laid_out.clear()
            if follows:
                self.action_follow()
            elif is_same and sheet.is_draft == old.is_draft and top.block < len(old.parts):
                place = diffs.moved(old.parts[top.block], old.text, sheet.text)[0]
                self.go_to(Place(self.reading.part_at(place), top.line))
            else:
                self.go_to(top if is_same and not old.is_draft else Place(0, 0))
            self._changed(keeps_quote=self._session.is_typing)

    @work
    async def _load_later(self) -> None:
        await self.load()

    def _read(self, name: str | None) -> Sheet:
        folder, view = self._session.folder, self._session.view
        try:
            if name and not folder.has(name) and (draft := view.drafts.text(name)):
                return Sheet(draft, name, is_draft=True)
            sheet = loading.of_file(folder, name) if name else loading.of_answer(view.answer, view.claims.get(None, []))
        except Problem as problem:
            return Sheet(str(problem), name, is_draft=True)
        if self.sheet.file_name == name and self.sheet.text != sheet.text:
            diffs.by_sentence(self.sheet.text, sheet.text)  # so that it is cached, and not worked out on the event loop
        return sheet

    def lines_of(self, block: int, width: int) -> Sequence[Content]:
        parts, span = self.sheet.parts, self.reading.span
        chosen = span if self.reading.by_sentence and self.is_chosen(block) else None
        if (key := (block, width, chosen)) not in self._laid_out:
            if block < len(parts):
                lines = sheets.part(self.sheet, parts[block], width, chosen, self._tint, bracketed=self.app.no_color)
                threads = [each for each in self.sheet.threads if self._part_of(each.span) == block]
                lines = [*lines, *(line for each in threads for line in sheets.thread(each, width))]
                own = [each for each in self.sheet.comments if self._part_of(each.span) == block]
                lines = [*lines, *(line for each in own for line in sheets.comment(each, width))]
            else:
                lines = self._ending[block - len(parts)](width)
            self._laid_out[key] = [paint.BLANK, *lines] if block and lines[:1] != [paint.BLANK] else lines
        return self._laid_out[key]

    def go_to(self, place: Place) -> None:
        super().go_to(place)
        self._session.changed()  # the outline shows where this is

    def is_chosen(self, block: int, line: int = 1) -> bool:
        span, parts = self.reading.span, self.sheet.parts
        if not span or block >= len(parts):
            return False
        first = self.reading.part_at(span[0])
        return first <= block <= self._part_of(span) and (bool(line) or not block or block > first)

    def choose(self, span: Span | None, *, by_sentence: bool = True, at_top: bool = False) -> None:
        """Choose a stretch of the text, or nothing, and bring it into view."""
        if span is None or self.sheet.is_draft:
            self.reading.span = None
        else:
            self.reading.choose(span, by_sentence=by_sentence)
        if span and at_top:
            self.go_to(Place(self.reading.part_at(span[0]), 0))
        self._moved_choice(1)

    def find(self, quote: Quote) -> None:
        """Choose a stretch again by its text. If that has gone, sending a comment on it will say so."""
        starts = (self.sheet.text.find(quote.text, after) for after in (quote.near, 0))
        if (start := next((each for each in starts if each >= 0), None)) is not None:
            self.choose((start, start + len(quote.text)))
        else:
            self._session.quote = quote

    def action_move(self, by: int) -> None:
        """Choose the next part, but first scroll through one that goes out of view."""
        edge = self.rows[-1 if by > 0 else 0] if self.rows else None
        if edge is None or self.sheet.is_draft or not self._has_choice_in_view(by):
            self.scroll_lines(by * (self.reading.span is None))
        elif edge.is_chosen and self._is_cut(edge.place, by):
            self.scroll_lines(by * max(self.size.height // 2, 1))
        elif by > 0 and self.is_chosen(len(self.sheet.parts) - 1):  # the references and charts are only scrolled to
            self.scroll_lines(max(self.size.height // 2, 1))
        else:
            self.reading.move_by_part(by)
            self._moved_choice(by)

    def action_next_sentence(self, by: int = 1, *, extends: bool = False) -> None:
        if self._has_choice_in_view(by) or self.reading.span:
            self.reading.move_by_sentence(by, extends=extends)
            self._moved_choice(by, extends=extends)

    def action_previous_sentence(self) -> None:
        self.action_next_sentence(-1)

    def action_extend_on(self, by: int = 1) -> None:
        if self.reading.span and self.reading.by_sentence:
            self.action_next_sentence(by, extends=True)
        elif self._has_choice_in_view(by):
            self.reading.move_by_part(by, extends=True)
            self._moved_choice(by, extends=True)

    def action_extend_back(self) -> None:
        self.action_extend_on(-1)

    def action_next(self, by: int = 1) -> None:
        if self.reading.next_stop(by, self.place):
            self._moved_choice(1)
        else:
            self._session.tell("Nothing here is flagged, changed or waiting to be sent.", "plain")

    def action_previous(self) -> None:
        self.action_next(-1)

    def request(self, action: str) -> None:
        self.post_message(self.Requested(action))

    def clicked(self, place: Place) -> None:
        if place.block < len(self.sheet.parts):
            self.choose(self.sheet.parts[place.block], by_sentence=False)

    def on_resize(self) -> None:
        """Keep the choice in view. On the way to a new layout, the pane may for a moment have no rows at all."""
        if self.reading.span and (not self.rows or any(row.is_chosen for row in self.rows)):
            self._reveal(self.reading.span[0])

    @property
    def _tint(self) -> str:
        return "reverse" if self.app.native_ansi_color else "on $primary 30%"

    def _part_of(self, span: Span) -> int:
        """The part that a stretch ends in."""
        return self.reading.part_at(max(span[1] - 1, span[0]))

    def _is_cut(self, edge: Place, by: int) -> bool:
        return edge.line < len(self._lines(edge.block)) - 1 if by > 0 else edge.line > bool(edge.block)

    def _has_choice_in_view(self, by: int) -> bool:
        """Whether something in view was chosen. If nothing was, the first part in view is now."""
        if any(row.is_chosen for row in self.rows):
            return True
        shown = [row.place.block for row in self.rows if row.place.block < len(self.sheet.parts) and row.content]
        if shown:
            self.choose(self.sheet.parts[shown[0 if by > 0 else -1]], by_sentence=False)
        else:
            self.reading.span = None
        return False

    def _moved_choice(self, by: int, *, extends: bool = False) -> None:
        if self.reading.span:
            self._reveal(self.reading.edge(by if extends else -1, extends=extends))
        self._session.tell("")
        self._changed()

    def _reveal(self, place: int) -> None:
        """Scroll as little as brings the choice at this place into view, or its start if it is too tall."""
        block, height = self.reading.part_at(place), self.size.height
        lines = self._lines(block)
        tinted = [at for at, line in enumerate(lines) if any(self._tint in str(each.style) for each in line.spans)]
        first, last = (tinted[0], tinted[-1]) if tinted and len(lines) > height else (0, len(lines) - 1)
        lowest, highest = self._moved(Place(block, last), 1 - height), Place(block, first)
        self.go_to(min(max(self._first(), lowest), highest))

    def _changed(self, *, keeps_quote: bool = False) -> None:
        """With `keeps_quote`, a comment whose text has gone stays a comment, and does not turn into a steer."""
        sheet, span = self.sheet, self.reading.span
        quote = sheet.text[slice(*span)].strip() if span and sheet.file_name and self.display else ""
        if quote or not keeps_quote:
            self._session.quote = Quote(sheet.file_name, quote, span[0]) if span and sheet.file_name and quote else None
        is_written = sheet.is_draft and self._session.view.live
        entitle(
            self,
            paint.line(sheet.file_name or "The answer"),
            paint.state("running", "being written") if is_written else sheets.counts(sheet),
        )
        self.redraw()
        self._session.changed(urgent=True)
