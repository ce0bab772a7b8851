"""A run's events as lines of progress."""

import shutil
import sys
import textwrap

from teamroom.tui import describe
from teamroom.tui.cli import output
from teamroom.tui.spend import Spend
from teamroom.workspace.journal import contract_text
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.signals import Waiting
from teamroom.workspace.journal.step_names import StepNames
from teamroom.workspace.settings.config import DEFAULT_COST
from teamroom.workspace.text.wording import duration, one_line, plural, printable

MOST_BARS = 40
TABLE_TOOLS = ("fill_table", "query_table")
MOST_PASSAGES = 3
"""Of those that one call gives from a table, which may be one for each cell."""


def chart_lines(chart: ev.Chart) -> list[str]:
    from teamroom.tui import plots

    return [chart.title, *plots.text(chart, min(shutil.get_terminal_size().columns, 100), MOST_BARS)]


class Narrator:
    """Turns each event of a run, given in order, into lines to print."""

    def __init__(self) -> None:
        self._has_own_cap = False
        self._terms: list[str] = []
        self._calls: dict[str, ev.ToolCalled] = {}
        self._model_calls, self._spend = 0, Spend()
        self._filling, self._passages = "", 0
        self._steps, self._turns = StepNames(), set[str]()
        self._withdrawn = ""
        self._said: set[str] = set()
        self._plans: dict[str | None, list[tuple[str, str, str]]] = {}
        self._notices: set[str] = set()
        """Those that have come while a table is filled. Each worker may give the same."""

    def lines(self, event: ev.Event) -> list[str]:
        """A steer's withdrawal is told with the next event, unless that says what it was taken for instead."""
        held, self._withdrawn = self._withdrawn, ""
        if isinstance(event, ev.Understood) and event.steer == held:
            held = ""
        if isinstance(event, ev.Steer) and event.state == "withdrawn" and event.is_unread:
            self._withdrawn, lines = event.id, []
        else:
            lines = self._lines(event)
        return [f"  {held} withdrawn", *lines] if held else lines

    def _lines(self, event: ev.Event) -> list[str]:
        if isinstance(event, ev.Plan):
            self._steps.apply(event)
            self._turns.update(step.id for step in event.steps if event.made_by == "talk")
        who = self._name(event.path[-1], event.step) if event.path else ""
        if isinstance(event, ev.RunStarted | ev.RunResumed):
            self._has_own_cap = bool(event.options.get("max_cost"))
        match event:
            case ev.RunStarted():
                return [f"Run {event.run}: {event.team} on {event.model}"]
            case ev.RunResumed():
                return [f"Run {event.run} goes on, on {event.model}"]
            case ev.Plan(made_by="model" | "outline") if self._is_changed(event):
                return [f"{who} plans:", *map(self._step_line, event.steps)]
            case ev.Contract() if (terms := contract_text.lines(event)) != self._terms:
                self._terms = terms
                return ["Contract:", *(f"  {line}" for line in terms or ["only an answer"])]
            case ev.Message() if not self._is_said_again(event):
                return _said(self._heading(event), event.text)
            case ev.TeammateAdded():
                return [f"{describe.teammate(event)}: {one_line(event.role)}"]
            case ev.Replied(thoughts={"thought": thought}):
                return [f"{who} thinks: {one_line(thought)}"]
            case ev.Recalled() if event.texts:
                return [f"{who} remembers: {one_line(text, 100)}" for text in event.texts]
            case ev.Table(is_complete=True):
                self._filling, self._notices = "", set()
            case ev.Table() if self._filling != describe.filling(event):
                self._filling = describe.filling(event)
                return [self._filling]
            case ev.ToolCalled():
                self._calls[event.call] = event
            case ev.ToolFinished(outcome=ev.Outcome.SENT):  # the message has been shown
                self._calls.pop(event.call, None)
            case ev.ToolFinished() if call := self._calls.pop(event.call, None):
                more, self._passages = self._passages - MOST_PASSAGES, 0
                line = f"{who} ▸ {describe.call(call)} " + ("✓" if event.ok else f"✗ {one_line(event.result)}")
                return [f"  and {plural(more, 'more passage')}", line] if more > 0 else [line]
            case ev.Source() if event.formerly:
                pass
            case ev.Source(withdrawn=None) if any(each.name in TABLE_TOOLS for each in self._calls.values()):
                self._passages += 1
                return [f"  [{event.id}] {event.location}"] if self._passages <= MOST_PASSAGES else []
            case ev.Source(withdrawn=None):
                return [f"  [{event.id}] {event.location}"]
            case ev.Citations():
                return [describe.citations(event)]
            case ev.Chart():
                return chart_lines(event)
            case ev.RetryPrompt():
                return [f"{who} is told: {one_line(event.why or event.text)}"]
            case ev.Steer(state="queued"):
                self._said.add(event.text)
                to = describe.addressee(self._name(event.to, event.to_step))
                return _said(f"you → {to} ({event.id})", event.text)
            case ev.Understood():
                how = f". `teamroom attach {event.became}` shows it." if event.intent == "new_job" else ""
                return [f"  {describe.understood(event)}{how}"]
            case ev.Steer():
                return [f"  {event.id} " + (f"read by {who}" if event.state == "delivered" else "withdrawn")]
            case ev.Ask(state="open"):
                lines = [f"? {event.id}: {event.text}", *textwrap.indent(event.detail, "  ").splitlines()]
                if event.permission:
                    lines.append(f"“Always” allows {event.permission} in this workspace from now on.")
                return lines
            case ev.Ask():
                return [" ".join(filter(None, [f"  {event.id} {event.state}", describe.decision(event), event.answer]))]
            case ev.Held():
                return ["Paused." if event.paused else "Going on."]
            case ev.Notice() if event.text not in self._notices:
                if self._filling:
                    self._notices.add(event.text)
                return [event.text]
            case ev.Usage():
                self._model_calls += 1
                is_first = self._spend.dollars == self._spend.outside_dollars and not event.is_outside
                self._spend.add(event)
                if is_first and event.cost and not self._has_own_cap:
                    return [f"This run is capped at ${DEFAULT_COST:g}. --max-cost changes that."]
            case ev.RunFinished():
                totals = [
                    plural(self._model_calls, "model call"),
                    describe.tokens(self._spend.tokens),
                    duration(event.seconds),
                ]
                totals += filter(None, [self._spend.price])
                return [
                    f"{describe.MARKS[event.status]} {event.status}: {', '.join(totals)}",
                    *filter(None, [event.made]),
                ]
        return []

    def _is_changed(self, plan: ev.Plan) -> bool:
        """Whether a plan has other work than when it was last shown. A lead's reply in words leaves it as it is."""
        before, self._plans[plan.step] = self._plans.get(plan.step), [(s.id, s.owner, s.task) for s in plan.steps]
        return before != self._plans[plan.step]

    def _is_said_again(self, message: ev.Message) -> bool:
        """Whether it is the question that something which the person typed was taken for."""
        return bool(message.id) and message.sender == ev.PERSON and message.text in self._said

    def _name(self, member: str, step: str | None) -> str:
        """The step's name, such as "searcher-2", if it is this member's and no turn in a talk. Else the member's."""
        return member if step in self._turns else self._steps.of_member(member, step)

    def _step_line(self, step: ev.Step) -> str:
        return f"  {describe.MARKS[step.state]} {step.id}. {self._name(step.owner, step.id)}: {one_line(step.task)}"

    def _heading(self, message: ev.Message) -> str:
        sender = self._name(message.sender, message.from_step or message.step)
        to = self._name(message.to, message.to_step if message.id else message.step)
        if message.reply_to:
            return f"{sender} → {to} (reply to {message.reply_to})"
        return f"{sender} → {to} ({message.id})" if message.id else f"{sender} → {to}"


class ProgressLine:
    """Shows what the run is waiting for: as one rewritten line on a terminal, and elsewhere a line for each 10%."""

    def __init__(self) -> None:
        self._drawn = False
        self._last: tuple[str, int] | None = None
        self._has_progress = False

    def show(self, waiting: Waiting) -> None:
        if not waiting.path:
            self._has_progress = waiting.fraction is not None and bool(waiting.text)
        elif self._has_progress:  # which says more than what any one worker waits for
            return
        text = f"{waiting.path[-1]}: " if waiting.path else ""
        text += describe.wait(waiting)
        if sys.stderr.isatty():
            self.clear()
            if waiting.text:
                width = shutil.get_terminal_size().columns - 1
                output.write(sys.stderr, one_line(printable(text), width))
                self._drawn = True
        elif (
            waiting.text
            and (not waiting.path or waiting.seconds_left)  # a member's wait is told only if it is slow
            and waiting.fraction is not None
            and self._last != (now := (waiting.text.partition(": ")[0], int((waiting.fraction or 0) * 10)))
        ):
            self._last = now
            output.err(text)

    def clear(self) -> None:
        if self._drawn:
            output.write(sys.stderr, "\r\x1b[K")
            self._drawn = False


def _said(heading: str, text: str) -> list[str]:
    lines = text.splitlines()
    return (
        [f"{heading}: {text.strip()}"]
        if len(lines) <= 1
        else [f"{heading}:", *(f"  {line}".rstrip() for line in lines)]
    )
