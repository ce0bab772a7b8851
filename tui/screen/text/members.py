"""Teams, agents and their plans, in words."""

import time
from collections.abc import Iterator
from datetime import datetime

from textual.content import Content

from teamroom.tui import describe
from teamroom.tui.screen.state.nodes import NodeView
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import markdown, paint
from teamroom.workspace.journal.events import Step, Usage
from teamroom.workspace.text.wording import duration, listed, one_line, plural, shorten

TURNS = 12
"""How many of a talk's latest turns are listed."""
LONGEST = 3000


def marks(node: NodeView, *, spelt_out: bool = False) -> Content:
    """A member's counts of second tries, repeated calls and unproven claims."""
    counts = [
        ("↻", node.retries, "second try", "second tries", "warning"),
        ("∞", node.loops, "repeated call", "repeated calls", "warning"),
        ("!", sum(node.unproven.values()), "unproven claim", "unproven claims", "error"),
    ]
    parts = [
        paint.text(
            f"{sign} {count} {one if count == 1 else many}" if spelt_out else f"{sign}{count}", paint.TONES[tone]
        )
        for sign, count, one, many, tone in counts
        if count
    ]
    return paint.joined(*parts, between="\n" if spelt_out else " ")


def step_state(view: RunView, step: Step) -> str:
    return "waiting" if step.state == "running" and not view.live else step.state


def plan(view: RunView, under: str | None, width: int) -> Iterator[Content]:
    """The lines of the plan or talk that serves the step `under`, with the plans nested in it."""
    for turn in list(view.turns.get(under, {}).values())[-TURNS:]:
        yield paint.joined(paint.state(step_state(view, turn), turn.id), paint.line(turn.owner))
        yield from plan(view, turn.id, width)
    for step in view.plans.get(under, []):
        after = f", after {', '.join(step.after)}" if step.after else ""
        about = paint.line(f"{step.owner}: {step.file_name or step.deliverable}{after}", paint.MUTED)
        words = paint.joined(paint.line(one_line(step.task, 160)), about, between="\n")
        yield from paint.wrapped(words, width, paint.state(step_state(view, step), step.id).pad_right(1))
        yield from plan(view, step.id, width)


def inspection(view: RunView, node: NodeView, width: int) -> list[Content]:
    """All that is known of a member's latest job."""

    def prose(text: str) -> list[Content]:
        return markdown.lines(shorten(text, LONGEST), width) if text else []

    def muted(text: str) -> list[Content]:
        return paint.wrapped(paint.text(text, paint.MUTED), width) if text else []

    used = [duration(node.seconds(time.time())), describe.tokens(node.spend.tokens), node.spend.price]
    started = node.state != "idle"
    facts = paint.joined(
        paint.state(node.state, node.state if started else "not started"),
        paint.text(" · ".join(filter(None, used)) * started, paint.MUTED),
        between="  ",
    )
    member, steers = node.member, view.transcript.steers.values()
    kind = f"A {member.get('kind', 'supervisor')} team of {', '.join(member['members'])}." if node.is_team else ""
    sections = {
        "Doing": muted(": ".join(filter(None, [node.graph_node, listed(node.activities, 3)]))),
        "Task": prose(view.task_of(node)),
        "Plan": list(plan(view, node.step, width)) if started else [],
        "Result": prose(view.results.get(node.step, "") * started),
        "Inputs": [
            line
            for step in _inputs(view, node.step)
            for line in (*muted(f"Step {step.id}, {step.owner}"), *prose(view.results.get(step.id, "")))
        ],
        "Instructions": [
            *prose(member.get("role") or kind),
            *muted(f"Tools: {', '.join(member['tools'])}" if member.get("tools") else ""),
            *(line for entry, readers in steers if node.path[-1] in readers for line in prose(f"You: {entry.text}")),
        ],
        plural(node.calls, "model call"): muted("\n".join(map(_call, node.last_calls))),
    }
    found = paint.wrapped(paint.joined(facts, marks(node, spelt_out=True), between="\n"), width)
    for title, lines in sections.items():
        found += [paint.text(title, "bold $text-primary"), *lines] if lines else []
    return found


def _call(usage: Usage) -> str:
    when = datetime.fromisoformat(usage.time).astimezone()
    return f"{when:%H:%M:%S}  {usage.input_tokens:,} in, {usage.output_tokens:,} out"


def _inputs(view: RunView, id: str | None) -> Iterator[Step]:
    """The steps whose results a step is given: those that it, or a step above it, comes after."""
    while id:
        if step := view.steps.get(id):
            yield from (view.steps[earlier] for earlier in step.after if earlier in view.steps)
        id = id.rpartition(".")[0]
