"""Workers and members, as rows of the team and of the plan."""

from textual.content import Content

from teamroom.tui import describe
from teamroom.tui.screen.state import activity
from teamroom.tui.screen.state.nodes import Subject
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import paint
from teamroom.tui.spend import Spend
from teamroom.workspace.text.wording import duration

TABLE, WITH_MODELS = 64, 104
"""The widths from which a worker's row is a line of a table, and from which that has every worker's model."""
FIGURES = 17
"""The cells that a cost and a time take."""
SHORTEST_LABEL = 10
NOTICEABLE = 3
"""Seconds that an activity lasts before its time is shown."""


def state(view: RunView, subject: Subject, now: float) -> str:
    return activity.state_of(view, worker, now) if (worker := subject.worker) else "idle"


def spend(subject: Subject) -> Spend:
    return (subject.own or subject.node).spend


def doing(view: RunView, subject: Subject, now: float, width: int = 200) -> Content:
    """What it is doing or waiting for, and for how long. Empty unless it has a job in hand."""
    if not (worker := subject.worker) or not worker.is_in_hand:
        return paint.BLANK
    found = activity.of(view, worker, now)
    if subject.node.is_team and not subject.own and found.state == "waiting" and len(subject.node.in_hand) > 1:
        found = found._replace(text=f"waiting for {len(subject.node.in_hand)} workers")
    lasted = f" {duration(found.seconds)}" if found.seconds and found.seconds >= NOTICEABLE else ""
    is_routine = found.state == "waiting" and found.seconds is None
    style = f"italic {paint.MUTED if is_routine else paint.state_style(found.state)}"
    return paint.line(found.text, style).truncate(max(width - len(lasted), 1), ellipsis=True) + paint.text(
        lasted, style
    )


def standing(view: RunView, subject: Subject, now: float) -> Content:
    """Its mark, with what it is doing or else how it ended."""
    how = state(view, subject, now)
    if active := doing(view, subject, now):
        return paint.joined(paint.state(how), active)
    return paint.state(how, "not started" if how in ("idle", "pending") else how)


def marks(subject: Subject, *, spelt_out: bool = False) -> Content:
    """The counts of second tries, repeated calls and flagged claims."""
    workers = [subject.own] if subject.own else subject.node.workers.values()
    flagged = sum(subject.node.unproven.values()) if subject.worker is subject.node.foremost else 0
    counts = [
        ("↻", sum(each.retries for each in workers), "second try", "second tries", "warning"),
        ("∞", sum(each.loops for each in workers), "repeated call", "repeated calls", "warning"),
        ("!", flagged, "flagged claim", "flagged claims", "error"),
    ]
    parts = [
        paint.text(
            f"{sign} {count} {one if count == 1 else many}" if spelt_out else f"{sign}{count}", paint.TONES[tone]
        )
        for sign, count, one, many, tone in counts
        if count
    ]
    return paint.joined(*parts, between="\n" if spelt_out else " ")


def member_row(
    view: RunView, subject: Subject, now: float, width: int, *, stems: str, names: int, is_closed: bool, is_roomy: bool
) -> list[Content]:
    """A row of the team. `stems` is the tree's lines before it, and `names` the width of the column of names.

    Where it is no table, a worker's activity has a second line if the tree `is_roomy`.
    """
    node, worker, how = subject.node, subject.worker, state(view, subject, now)
    is_group = node.is_team and not subject.own
    name = paint.speaker(subject.name, {} if is_group else view.transcript.colours, node.path[-1])
    name = name if worker else paint.line(subject.name, paint.MUTED)
    head = paint.text(stems, "$edge") + paint.joined(paint.state(how), name, paint.text("▸" if is_closed else ""))
    has_task = worker and worker.step and not (is_group or worker.is_turn)
    clock = duration(subject.clock.read(now)) if worker else ""
    model = view.model_of(node).rpartition("/")[2] if view.model_of(node) != view.model or width >= WITH_MODELS else ""

    def label(room: int) -> Content:
        fits = worker and has_task and room >= SHORTEST_LABEL
        return paint.line(view.workers.label(worker, room) if worker and fits else "")

    if width >= TABLE:
        figures = _figures(f"{_cost(subject)} {clock:>5}")
        right = paint.joined(marks(subject), paint.line(model if worker else "", paint.MUTED), figures)
        column = (width - names - FIGURES) * 2 // 5
        spare = width - names - right.cell_length - 3
        if not (whole := doing(view, subject, now)):
            column = spare
        elif spare - whole.cell_length >= SHORTEST_LABEL:  # what it is doing matters more than the end of its task
            column = min(column, spare - whole.cell_length)
        task = label(column).truncate(column, pad=True) if has_task else paint.BLANK
        cells = paint.joined(head.truncate(names, ellipsis=True, pad=True), task)
        active = doing(view, subject, now, width - cells.cell_length - right.cell_length - 2)
        return [paint.ends(paint.joined(cells, active), right, width)]
    if worker and worker.is_in_hand and is_roomy and (how != "waiting" or not is_group):
        indent = paint.text(stems.replace("├", "│").replace("└", " ") + ("│ " if is_group else "  "), "$edge")
        used, right = _figures(f"{model} {_cost(subject)}".strip()), paint.joined(marks(subject), _figures(clock))
        room = width - indent.cell_length - 1
        if how in ("stalled", "waiting") and doing(view, subject, now).cell_length > room - used.cell_length:
            used = paint.BLANK
        active = indent + doing(view, subject, now, room - used.cell_length)
        return [paint.ends(paint.joined(head, label(width - names - 7)), right, width), paint.ends(active, used, width)]
    with_cost = width - names - FIGURES >= SHORTEST_LABEL
    room = width - names - (FIGURES if with_cost else 7)
    is_held_up = how in ("stalled", "waiting") and not is_group and room >= SHORTEST_LABEL
    middle = doing(view, subject, now, room) if is_held_up else label(room)
    with_cost |= not middle and names + len(f"{_cost(subject)} {clock:>3}") + marks(subject).cell_length <= width
    right = paint.joined(marks(subject), _figures(_cost(subject) if with_cost else ""), _figures(clock))
    return [paint.ends(paint.joined(head, middle), right, width)]


def step_row(view: RunView, subject: Subject, now: float, width: int, *, depth: int, names: int) -> Content:
    """A line of the plan. `names` is the width of the column of owners."""
    how, worker = state(view, subject, now), subject.worker
    room = width - 2 * depth - names - 3
    if worker and worker.is_turn:
        speaker = paint.speaker(subject.name, view.transcript.colours)
        return paint.joined(paint.state(how), speaker).pad_left(2 * depth).truncate(width, ellipsis=True)
    task = view.workers.label(worker, room) if worker else ""
    words = paint.line(task, paint.MUTED if how in ("pending", "cancelled") else "")
    owner = paint.line(subject.name, paint.MUTED).truncate(names, ellipsis=True)
    return paint.ends(paint.joined(paint.state(how), words).pad_left(2 * depth), owner, width)


def _cost(subject: Subject) -> str:
    """Dollars where the price is known, and else tokens."""
    used = spend(subject)
    return used.known or (describe.tokens(used.tokens) if used.tokens else "")


def _figures(text: str) -> Content:
    return paint.text(text, paint.MUTED)
