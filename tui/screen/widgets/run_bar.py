"""The line that lists the runs, when there are several."""

import time

from textual import getters
from textual.content import Content

from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.state import activity
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.label import Label
from teamroom.workspace.text.wording import one_line

SHORTEST_GOAL = 6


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
