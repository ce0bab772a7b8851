"""What the team and the plan share: a list of workers, one of whom is chosen and can be acted on."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from textual import events
from textual.content import Content
from textual.message import Message

from teamroom.tui.screen.state.nodes import Subject
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.scroller import Place, Scroller


class WorkList(Scroller[Subject]):
    @dataclass
    class Requested(Message):
        action: str
        subject: Subject

    class Moved(Message):
        """Another row has been chosen."""

    def __init__(self) -> None:
        super().__init__(classes="pane")
        self._view, self._now = RunView(), 0.0
        self._laid_out: dict[tuple[Subject, int], Sequence[Content]] = {}
        self._followed: Subject | None = None
        self.is_inspected = False
        """Whether the inspector is showing its chosen row."""

    def row(self, subject: Subject, width: int) -> list[Content]:
        raise NotImplementedError

    def put(self, view: RunView, subjects: Iterable[Subject]) -> None:
        """List these. The choice stays on its row, or passes to a worker of the member that it was on."""
        known, chosen = {each: each for each in self.blocks}, self.chosen
        self.blocks = [known.get(each, each) for each in subjects]
        self._view, self._now, self._laid_out = view, time.time(), {}
        if chosen not in self.blocks:
            alike = (each for each in self.blocks if chosen and each.node.path == chosen.node.path)
            self.chosen = next(alike, next(iter(self.blocks), None))
        busy = next((each for each in self.blocks if each.own and each.own.is_in_hand), None)
        busy = busy or next((each for each in self.blocks if each.node.in_hand and not each.node.is_team), None)
        if busy and busy is not self._followed and self.rows and not self.is_inspected:
            self._followed = busy
            self.go_to(Place(max(self.blocks.index(busy) - 2, 0), 0))
        self.redraw()

    def choose(self, subject: Subject) -> None:
        at = self.blocks.index(subject)
        self.chosen = self.blocks[at]
        if self.rows and at <= self.rows[0].place.block:
            self.go_to(Place(at, 0))
        elif self.rows and at >= self.rows[-1].place.block:
            self.go_to(self._moved(Place(at, len(self._lines(at))), -self.size.height))
        self.post_message(self.Moved())
        self.on_focus()

    def lines_of(self, block: Subject, width: int) -> Sequence[Content]:
        if (block, width) not in self._laid_out:
            lines = self.row(block, width)
            if block is self.chosen and self.has_focus:
                cursor = "reverse" if self.app.native_ansi_color else "on $primary 25%"
                lines = [each.truncate(width, pad=True) for each in lines]
                lines = [
                    paint.text(each.plain, cursor) if cursor == "reverse" else each.stylize(cursor) for each in lines
                ]
            self._laid_out[block, width] = lines
        return self._laid_out[block, width]

    def is_chosen(self, block: Subject, line: int) -> bool:
        return block is self.chosen and self.has_focus

    def on_focus(self) -> None:
        self._laid_out = {}
        self.redraw()

    def on_resize(self) -> None:
        self.call_after_refresh(self._keep_choice_in_view)

    def _keep_choice_in_view(self) -> None:
        if self.is_inspected and self.chosen and self.size.height:
            self.choose(self.chosen)

    def on_click(self, event: events.Click) -> None:
        if event.chain > 1:
            self.call_next(self.action_messages)

    def clicked(self, place: Place) -> None:
        self.choose(self.blocks[place.block])

    def action_move(self, by: int) -> None:
        if self.chosen:
            self.choose(self.blocks[min(max(self.blocks.index(self.chosen) + by, 0), len(self.blocks) - 1)])

    def action_page(self, by: int) -> None:
        self.action_move(by * max(len({row.place.block for row in self.rows}) - 1, 1))

    def action_start(self) -> None:
        self.action_move(-len(self.blocks))

    def action_follow(self) -> None:
        self.action_move(len(self.blocks))

    def action_fold(self) -> None:
        pass

    def action_messages(self) -> None:
        self._request("messages")

    def action_steer(self) -> None:
        self._request("steer")

    def action_ask(self) -> None:
        self._request("ask")

    def action_cancel(self) -> None:
        self._request("cancel")

    def action_retry(self) -> None:
        self._request("retry")

    def action_rewind(self) -> None:
        self._request("rewind")

    def action_calls(self) -> None:
        self._request("calls")

    def _request(self, action: str) -> None:
        if self.chosen:
            self.post_message(self.Requested(action, self.chosen))
