"""The contract and the plan: as panes, and each on one line above the channels of a narrow screen."""

import time
from functools import partial

from rich.cells import cell_len
from textual.content import Content

from teamroom.tui.screen.state import tree
from teamroom.tui.screen.state.nodes import Subject
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import paint, terms, work
from teamroom.tui.screen.widgets.label import Label, entitle
from teamroom.tui.screen.widgets.scroller import Page
from teamroom.tui.screen.widgets.work_list import WorkList

LONGEST_OWNER = 14
SHORTEST_LABEL = 12


class Board(WorkList):
    """The plan, with one line for each step."""

    SCOPE = "plan"

    def __init__(self) -> None:
        super().__init__()
        self._depths: dict[Subject, int] = {}
        self._names = 0

    def show(self, view: RunView, most: int | None) -> None:
        """`most` is the rows that it may take above the inspector. With None, it fills its column."""
        self._depths = dict(tree.plan(view))
        self.styles.height = "1fr" if most is None else max(min(len(self._depths) + 2, most), 3)
        self._names = min(max((cell_len(each.name) for each in self._depths), default=0), LONGEST_OWNER)
        self.put(view, self._depths)
        entitle(self, paint.text("Turns" if None in view.plans.turns else "Plan"), _progress(view))

    def row(self, subject: Subject, width: int) -> list[Content]:
        return [work.step_row(self._view, subject, self._now, width, depth=self._depths[subject], names=self._names)]


class ContractPane(Page):
    SCOPE = "contract"
    BORDER_TITLE = "Contract"
    _terms: list[str] | None = None

    def show(self, view: RunView) -> None:
        if (owed := terms.of(view.contract)) != self._terms:
            self._terms = owed
            self.put([partial(paint.wrapped, paint.line(term), first=paint.text("• ", paint.MUTED)) for term in owed])
            self.refresh(layout=True)


class ContractStrip(Label):
    def show(self, view: RunView) -> None:
        owed = paint.line(" · ".join(terms.of(view.contract)))
        self.put(paint.joined(paint.text("Contract", paint.MUTED), owed, between="  "))


class PlanStrip(Label):
    def show(self, view: RunView, width: int) -> None:
        """Name every step if they fit, or else as many as do of those in hand."""
        now, room = time.time(), width - 2 - len("Plan")
        steps = [each for each, depth in tree.plan(view) if not depth]
        lead = rest = None
        if room // max(len(steps), 1) - 4 < SHORTEST_LABEL:
            lead, room = _progress(view), room - _progress(view).cell_length - 6
            in_hand = [each for each in steps if each.own and each.own.is_in_hand]
            in_hand.sort(key=lambda each: work.state(view, each, now) != "stalled")
            steps = in_hand[: max(room // (SHORTEST_LABEL + 4), 1)]
            rest = paint.text(f"+{len(in_hand) - len(steps)}", paint.MUTED) if len(steps) < len(in_hand) else None
        each_has = room // max(len(steps), 1) - 4
        parts = [
            paint.joined(paint.state(work.state(view, each, now)), paint.line(view.workers.label(each.own, each_has)))
            for each in steps
            if each.own
        ]
        line = paint.joined(paint.text("Plan", paint.MUTED), lead, *parts, rest, between="  ")
        self.put(paint.clickable(line, command="/plan"))


def _progress(view: RunView) -> Content:
    return paint.text(f"{view.plans.done} of {len(view.plans.top)} done" if view.plans.top else "", paint.MUTED)
