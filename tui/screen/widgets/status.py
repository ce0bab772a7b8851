"""The top lines: the run on show, with its state, what it has used and its model, and then the other runs."""

import time

from textual import getters
from textual.content import Content

from teamroom.tui import describe
from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.state import activity
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.label import Label
from teamroom.workspace.text.wording import one_line, plural, shorten

SHORTEST_GOAL = 6


class StatusLine(Label):
    def show(self, session: Session, width: int) -> None:
        view = session.view
        model = view.model if view.run else session.ready.model
        facts = [
            f"{view.plans.done}/{len(view.plans.top)}" if view.plans.top else "",
            plural(view.calls, "call") if view.run and width >= 110 else "",
            describe.tokens(view.spend.tokens) if view.run and width >= (110 if view.spend.known else 60) else "",
            view.spend.known
            + (f"/${view.max_cost:g}" if view.spend.dollars > 0 and not view.spend.outside_dollars else ""),
            shorten(model.rpartition("/")[2], 28) if width >= 70 else "",
        ]
        state = paint.state(view.state, view.state) if view.run else None
        right = paint.joined(state, paint.text("  ".join(filter(None, facts)), paint.MUTED), between="  ")
        left = paint.joined(paint.text("teamroom", "bold $text-accent"), paint.text(one_line(view.goal)), between="  ")
        self.put(paint.ends(left, right.pad_left(1), width - 2))


class RunBar(Label):
    """The runs that are live or have news, each with what it needs from the person. Hidden while there is only one."""

    shell = getters.app(BaseApp)

    def show(self, session: Session, width: int) -> None:
        self.display = bool(session.others)
        if not session.others:
            return
        views = sorted(session.views, key=lambda view: view.began)
        key = paint.key(self.shell.keymap.shown("runs"), "switch", "runs")
        heads = [paint.joined(paint.text(f"{view.run}", "bold"), need(view, time.time())) for view in views]
        room = (width - 4 - key.cell_length - sum(head.cell_length + 4 for head in heads)) // len(views)
        tabs = []
        for view, head in zip(views, heads, strict=True):
            goal = paint.line(one_line(view.goal, min(room, 60)) if room >= SHORTEST_GOAL else "")
            if view is session.view:
                tab = paint.joined(paint.text("▸", "$text-primary") + head, goal.stylize("bold"))
            else:
                tab = paint.joined(head, goal.stylize(paint.MUTED)).pad_left(1)
            tabs.append(paint.clickable(tab, command=f"/runs {view.run}"))
        self.put(paint.ends(paint.joined(*tabs, between="  "), key, width - 2))


def need(view: RunView, now: float) -> Content:
    """What a run needs from the person. A stall is worth their look, though it asks nothing."""
    if not view.ask and (stalled := activity.stalled(view, now)):
        return paint.state("stalled", f"{len(stalled)} stalled")
    return paint.state(view.state, view.need)
