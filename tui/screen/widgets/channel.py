"""One team's messages."""

import time
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from textual.cache import LRUCache
from textual.content import Content
from textual.message import Message

from teamroom.tui.screen.state import folds
from teamroom.tui.screen.state.entry import Entry
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.state.workers import Worker
from teamroom.tui.screen.text import entries, paint, work
from teamroom.tui.screen.widgets.label import entitle
from teamroom.tui.screen.widgets.scroller import Place, Scroller
from teamroom.workspace.errors import Problem

LONGEST_TAIL = 5
TYPING_SHARE = 0.7
"""How much of a channel goes to the replies that several workers are writing."""


class Channel(Scroller[Entry]):
    SCOPE = "channel"
    FOLLOWS = True

    @dataclass
    class Turned(Message):
        """The person wants the next channel (1) or the previous one (-1)."""

        by: int

    def __init__(self, team: str, session: Session) -> None:
        super().__init__(classes="pane")
        self.team, self._session = team, session
        self.all_open = False
        self.worker: Worker | None = None
        """The one worker whose entries it shows, in place of a team's."""
        self._tail: int | None = None
        self._left_out: list[Entry] = []
        self._first_new: Entry | None = None
        self._toggled: set[Entry] = set()
        self._laid_out: LRUCache[Entry, tuple[object, list[Content]]] = LRUCache(200)

    @property
    def unread(self) -> int:
        return max(len(self.blocks) - self._read, 0)

    @property
    def _read(self) -> int:
        return self._session.bookmark.read_of(self._session.view.first_run).get(self.team, 0)

    @property
    def is_being_read(self) -> bool:
        return bool(self.top or self.chosen)

    def show(self, blocks: list[Entry]) -> None:
        is_same = blocks is self.blocks or (self.worker and blocks[:1] == self.blocks[:1])
        if not is_same:  # a follow-up's channel begins as the last one ended
            self.top, self.chosen, self._toggled = None, None, set()
        self.blocks, since = blocks, self._session.new_since
        at = bisect_right(blocks, since, key=lambda entry: entry.seq)
        self._first_new = blocks[at] if since and at < len(blocks) and blocks[at].seq <= self._session.back_at else None
        self.redraw()

    def redraw(self) -> None:
        typing = self._session.view.transcript.typing.get(self.team, [])
        room = max(int(self.size.height * TYPING_SHARE), 2)
        self._tail = min(max(room // len(typing), 1), LONGEST_TAIL) if len(typing) > 1 else None
        self._left_out = typing[room - 1 :] if len(typing) > room else []
        super().redraw()
        if self.rows and not self.worker and (seen := self.rows[-1].place.block + 1) > self._read:
            self._session.bookmark.read_of(self._session.view.first_run)[self.team] = seen
        for row in self.rows if self.top else ():  # a draft that is being read stays open when it is set aside
            if (entry := self.blocks[row.place.block]).streaming and not self.all_open and self._tail is None:
                self._toggled.add(entry)
        news = f"↓ {self.unread:,} new" if self.unread else "↓ latest"
        below = paint.clickable(paint.text(news, "$text-primary"), channel=self.team) if self.top else None
        if self.worker and not below and (subject := self._session.view.subject(self.worker)):
            below = work.standing(self._session.view, subject, time.time())
        first = self.blocks[self.rows[0].place.block] if self.rows and self.rows[0].place.line else None
        speaker = paint.speaker(first.speaker, self._session.view.transcript.colours, first.who) if first else None
        title = f"Following {self.worker.name}" if self.worker else f"#{self.team}"
        entitle(self, paint.joined(paint.line(title), None if self.worker else speaker, between=" · "), below)

    def lines_of(self, block: Entry, width: int) -> Sequence[Content]:
        if block.streaming and block in self._left_out:
            return [entries.others_typing(len(self._left_out))] if block is self._left_out[-1] else []
        view, is_open, is_first_new = (
            self._session.view,
            self.all_open != (block in self._toggled),
            block is self._first_new,
        )
        to = block.to_worker if block.kind == "hand-off" else None
        setting = entries.Setting(
            is_alone=self.worker is not None,
            tail=self._tail if block.streaming and block.is_one_of_many else None,
            is_held_up=block.question is not None and block.question is self._session.note,
            follows_question=block.question is not None and self._before(block) is block.question,
            gist=view.workers.label(to, max(width - len(block.who + to.name) - 14, 12))
            if to and to.task == block.text
            else "",
        )
        looks = (width, is_open, is_first_new, setting, block.looks)
        kept = self._laid_out.get(block)
        if kept is None or kept[0] != looks:
            setting = setting._replace(inside=self._inside(block) if is_open else None)
            lines = entries.lines(block, width, view.transcript.colours, setting)
            self._laid_out.discard(block)
            self._laid_out[block] = kept = looks, [entries.divider(width), *lines] if is_first_new else lines
        return kept[1]

    def _before(self, entry: Entry) -> Entry | None:
        at = bisect_left(self.blocks, entry.seq, key=lambda each: each.seq)
        at = next((each for each in range(at, len(self.blocks)) if self.blocks[each] is entry), 0)
        return self.blocks[at - 1] if at else None

    def open_all(self, all_open: bool) -> None:
        self.all_open, self._toggled = all_open, set()
        self.redraw()

    def reveal(self, entry: Entry, words: Sequence[str] = ()) -> None:
        """Choose an entry and scroll to it, or with `words` open it and scroll to the first of them."""
        if entry not in self.blocks:
            return
        if words:
            (self._toggled.discard if self.all_open else self._toggled.add)(entry)
        lines = self.lines_of(entry, max(self.size.width - 2, 2))
        hit = next((at for at, line in enumerate(lines) if any(word in line.plain.casefold() for word in words)), 0)
        self.chosen = entry
        self.go_to(Place(self.blocks.index(entry), max(hit - self.size.height // 2, 0)))

    def action_move(self, by: int) -> None:
        """Choose the next or previous entry, but scroll a line at a time through one that goes out of view."""
        if not self.rows:
            return
        edge, chosen = self.rows[-1 if by > 0 else 0], [row for row in self.rows if row.is_chosen]
        if not chosen:
            self.chosen = self.blocks[self.rows[-1].place.block]
        elif edge.is_chosen:
            self.scroll_lines(by)
            self.chosen = self.blocks[self.rows[-1 if by > 0 else 0].place.block]
        else:
            in_view = list(dict.fromkeys(row.place.block for row in self.rows))
            self.chosen = self.blocks[in_view[in_view.index(chosen[0].place.block) + by]]
        self.redraw()

    def action_follow(self) -> None:
        self.chosen = None
        super().action_follow()

    def action_fold(self) -> None:
        if entry := self._in_hand():
            first = self.rows[0].place
            self._toggled ^= {entry}
            self.chosen = entry
            self.go_to(Place(first.block, 0) if self.blocks[first.block] is entry else first)

    def action_copy(self) -> None:
        if entry := self._in_hand():
            text = "\n".join(part.text for part in self._inside(entry)) or entry.text
            try:
                self._session.tell(self.shell.copy(text))
            except Problem as problem:
                self._session.tell(str(problem), "error")

    def action_next(self) -> None:
        self.post_message(self.Turned(1))

    def action_previous(self) -> None:
        self.post_message(self.Turned(-1))

    def clicked(self, place: Place) -> None:
        self.chosen = self.blocks[place.block]
        is_on_more = self.chosen.is_one_of_many and place.line == entries.BRIEF + 1
        if is_on_more or (self.chosen.kind != "message" and not place.line):
            self.action_fold()
        self.redraw()

    def on_blur(self) -> None:
        if self.screen.is_current and self.app.app_focus:
            self.chosen = None
            self.redraw()

    def _in_hand(self) -> Entry | None:
        """The chosen entry, or else the last one in view that is not a notice."""
        shown = [self.blocks[row.place.block] for row in reversed(self.rows)]
        return self.chosen if self.chosen in shown else next((each for each in shown if each.kind != "notice"), None)

    def _inside(self, entry: Entry) -> list[folds.Part]:
        return folds.read(self._session.folder, entry.more) if entry.more else []
