"""The editor of a long document: one reading of the whole, and one turn to mend the claims that fail."""

import msgspec

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing
from teamroom.agents.graphs.fanouts import outlines
from teamroom.agents.models import window
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Request, Schema, Turn, record
from teamroom.agents.models.wire.json_text import json_object
from teamroom.agents.planning import plans
from teamroom.agents.run.job import Job
from teamroom.agents.small.strategy import strategy_for
from teamroom.agents.tools import passages
from teamroom.workspace.journal.events import Claim, Edit, Editing, Plan
from teamroom.workspace.text.wording import one_line

_TEXT: Schema = {"type": "string"}
_EDITS: Schema = {"type": "array", "items": record(old=_TEXT, new=_TEXT)}
_FIXES: Schema = {"type": "array", "items": record(section={"type": "integer"}, change=_TEXT | {"maxLength": 400})}


def request(job: Job, model: Model) -> Request:
    strategy, written = strategy_for(model), outlines.results(job)
    budget = strategy.budget(model) * 3 // 2 // len(written)
    parts = [
        f"{number}. {heading}\n{window.clip(each.text, budget) if each.ok else '(No source was found for this.)'}"
        for number, (heading, each) in enumerate(written.items(), 1)
    ]
    asked = "\n\n".join([*parts, "\n".join([job.assignment.request(), *(steer.text for steer in job.inbox.steers())])])
    edits = _EDITS | ({} if strategy.edits_by_quoting else {"maxItems": 0})
    schema = record(title=_TEXT, opening=_TEXT, closing_heading=_TEXT, closing=_TEXT, edits=edits, fixes=_FIXES)
    system = prompts.render("editor", language=briefing.language(job))
    return strategy.for_fields(Request(system, [Turn("user", asked, pinned=True)], schema=schema))


def adopt(job: Job, reply: str) -> None:
    """Journal the editor's work, and reopen the sections that it wants written again."""
    fields = json_object(reply)
    title, opening, heading, closing = (
        text.strip() if isinstance(text := fields.get(key), str) else ""
        for key in ("title", "opening", "closing_heading", "closing")
    )
    drafts = [each for each in outlines.results(job).values() if each.ok]
    edits = []
    for edit in _edits(fields):
        if holders := [each for each in drafts if edit.old in each.text]:
            edits.append(Edit(edit.old, edit.new, holders[-1].seq))  # a repeat is cut where it comes last
    editing = Editing(opening, one_line(heading, 80), closing, edits)
    fixes = _fixes(job, fields)
    steps = [
        msgspec.structs.replace(step, task=f"{outlines.title(step)}\n{fixes[step.id]}") if step.id in fixes else step
        for step in job.plan.steps
    ]
    steps = plans.reopened(job.state, steps, set(fixes))
    job.emit(Plan(steps=steps, made_by="review", title=one_line(title.strip("#* "), 160), editing=editing))


def mending_request(job: Job, model: Model, flagged: list[Claim]) -> Request:
    ids = dict.fromkeys(claim.source for claim in flagged if claim.source in job.state.sources)
    shown = "\n\n".join(passages.as_data(job.state.sources[str(id)]) for id in ids)
    faults = [f"{claim.text}\n({claim.reason})" for claim in flagged]
    asked = "\n\n".join([window.clip(shown, model.window // 2), *faults])
    return Request(prompts.render("mend"), [Turn("user", asked, pinned=True)], schema=record(edits=_EDITS))


def adopt_mending(job: Job, reply: str) -> None:
    editing = job.plan.editing
    mended = msgspec.structs.replace(editing, edits=[*editing.edits, *_edits(json_object(reply))], is_checked=True)
    job.emit(Plan(steps=job.plan.steps, made_by="review", editing=mended))


def _objects(listed: object) -> list[dict[str, object]]:
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _edits(fields: dict[str, object]) -> list[Edit]:
    pairs = ((each.get("old"), each.get("new") or "") for each in _objects(fields.get("edits")))
    return [Edit(old, new) for old, new in pairs if isinstance(old, str) and isinstance(new, str) and old.strip()]


def _fixes(job: Job, fields: dict[str, object]) -> dict[str, str]:
    """The changes that the editor asks of the writers, by step id."""
    ids = {str(number): step.id for number, step in enumerate(outlines.writing(job), 1)}
    numbered = [(str(each.get("section")), str(each.get("change") or "")) for each in _objects(fields.get("fixes"))]
    return {ids[number]: change for number, change in numbered if number in ids and change}
