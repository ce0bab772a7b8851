"""The top line: the run on show, with its state, what it has used and its model."""

from teamroom.tui import describe
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.label import Label
from teamroom.workspace.text.wording import one_line, plural, shorten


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
