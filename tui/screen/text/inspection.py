"""All that is known of a worker or a member, for the inspector."""

from datetime import datetime
from functools import partial

from textual.content import Content

from teamroom.tui import describe
from teamroom.tui.screen.state.nodes import Subject
from teamroom.tui.screen.state.requests import Request
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import markdown, paint, work
from teamroom.workspace.journal.events import Step, Usage
from teamroom.workspace.text import abilities
from teamroom.workspace.text.wording import duration, listed, plural


def blocks(view: RunView, subject: Subject, sent: Request | None, now: float, *, is_roomy: bool) -> list[paint.Block]:
    """`sent` is the latest request that the worker's model has answered."""
    node, worker = subject.node, subject.worker
    step = view.plans.steps.get(worker.step or "") if worker else None
    role = node.member.get("role") or (f"Leads {listed(node.member['members'])}." if node.is_team else "")
    tools = node.member.get("tools")
    sections = {
        "Task": [*markdown.blocks(worker.task), *_muted(_terms(view, step))] if worker else [],
        "Result": markdown.blocks(worker.result) if worker and worker.result else [],
        "Role": [
            *(markdown.blocks(role) if role else []),
            *_muted(f"It can {abilities.listed(tools)}." if tools else ""),
        ],
        "Program": _muted(node.program and f"{node.program}\nIt is outside teamroom's sandbox and limits on cost."),
        plural(worker.calls if worker else 0, "turn" if node.program else "model call"): _calls(subject),
    }
    if sent:
        sections[f"Sent to its model at {_clock(sent.time)}"] = [
            block for who, text in sent.messages for block in (*paint.blocks(who, _bold), *_muted(text))
        ]
    found: list[paint.Block] = [partial(_facts, view, subject, now)]
    for title, parts in sections.items():
        found += (
            [paint.block(paint.text(f"\n{title}" if is_roomy else title, "bold $text-primary")), *parts]
            if parts
            else []
        )
    return found


def _facts(view: RunView, subject: Subject, now: float, width: int) -> list[Content]:
    worker, spend, used = subject.worker, work.spend(subject), [view.model_of(subject.node)]
    if worker and worker.state != "pending":
        used += [duration(subject.clock.read(now)), _tokens(subject), spend.price]
    figures = paint.line(" · ".join(filter(None, used)), paint.MUTED)
    facts = paint.joined(work.standing(view, subject, now), figures, between="  " if width > 70 else "\n")
    return paint.wrapped(paint.joined(facts, work.marks(subject, spelt_out=True), between="\n"), width)


def _tokens(subject: Subject) -> str:
    count = work.spend(subject).tokens
    return "" if subject.node.program and not count else describe.tokens(count)


def _terms(view: RunView, step: Step | None) -> str:
    if step is None:
        return ""
    earlier = [worker.name for id in step.after if (worker := view.workers.get(id))]
    return f"To deliver: {step.file_name or step.deliverable}" + (f", after {listed(earlier, 8)}" if earlier else "")


def _calls(subject: Subject) -> list[paint.Block]:
    if not (worker := subject.worker):
        return []
    place = [f"Now at the node “{worker.graph_node}” of its graph"] if worker.graph_node else []
    return _muted("\n".join([*map(_call, worker.last_calls), *place]))


def _call(usage: Usage) -> str:
    if usage.is_outside and not (usage.input_tokens or usage.output_tokens):
        return f"{_clock(usage.time)}  no tokens reported"
    return f"{_clock(usage.time)}  {usage.input_tokens:,} tokens in, {usage.output_tokens:,} out"


def _clock(time: str) -> str:
    return f"{datetime.fromisoformat(time).astimezone():%H:%M:%S}"


def _bold(text: str) -> Content:
    return paint.text(text, "bold")


def _muted(text: str) -> list[paint.Block]:
    return paint.blocks(text, partial(paint.text, style=paint.MUTED)) if text else []
