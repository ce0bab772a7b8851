"""The contract and the plan: in full beside the graph, and on one line on a narrow screen."""

from textual.content import Content

from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import members, paint
from teamroom.tui.screen.widgets.label import Label, entitle
from teamroom.tui.screen.widgets.scroller import Page
from teamroom.workspace.text.wording import one_line


class PlanPane(Page):
    SCOPE = "plan"

    def show(self, view: RunView) -> None:
        title, terms = "Turns" if None in view.turns else "Plan", view.terms

        def lines(width: int) -> list[Content]:
            owed = [line for term in terms for line in paint.wrapped(paint.line(term), width)]
            steps = list(members.plan(view, None, width))
            if owed and steps:
                return [*owed, paint.text(title, "bold $text-primary"), *steps]
            return owed or steps or [paint.text("No plan.", paint.MUTED)]

        entitle(self, paint.text("Contract" if terms else title))
        self.put([lines])


class ContractStrip(Label):
    def show(self, view: RunView) -> None:
        self.put(paint.joined(paint.text("Contract", paint.MUTED), paint.line(" · ".join(view.terms))))


class PlanStrip(Label):
    def show(self, view: RunView, width: int) -> None:
        steps = view.plans.get(None, [])
        room = width // max(len(steps), 1) - 5
        lead = None
        if room <= 5:  # only those in hand are named
            lead = paint.text(f"{sum(step.state == 'done' for step in steps)} of {len(steps)} done", paint.MUTED)
            steps, room = [step for step in steps if step.state == "running"], 24
        parts = [
            paint.joined(paint.state(members.step_state(view, step)), paint.line(one_line(step.task, room)))
            for step in steps
        ]
        self.put(paint.joined(lead, *parts, between="  "))
