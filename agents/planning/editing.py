"""Making one document of its sections: joining them, the editor's one reading, and its one turn to mend claims."""

import re

from msgspec import Struct
from msgspec.structs import replace

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing, forms, section
from teamroom.agents.models import window
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Request, Schema, Turn, record
from teamroom.agents.models.wire.json_text import json_object
from teamroom.agents.planning import plans, results
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import JobResult
from teamroom.agents.run.strategy import Strategy
from teamroom.agents.tools import passages
from teamroom.workspace.citations import plain
from teamroom.workspace.journal.events import Claim, Edit, Editing, Plan
from teamroom.workspace.text.wording import one_line

WHOLE = 0
"""The `draft` of an edit to the whole document. That of an edit to a section is the seq of the section's result."""
_TEXT: Schema = {"type": "string"}
_EDITS: Schema = {"type": "array", "items": record(old=_TEXT, new=_TEXT)}
_FIXES: Schema = {"type": "array", "items": record(section={"type": "integer"}, change=_TEXT | {"maxLength": 400})}


class _Fix(Struct):
    section: int | str
    change: str


def drafts(job: Job) -> dict[str, JobResult]:
    """The result of each section that has ended, by its title."""
    return {section.title(step): result for step, result in results.ended(job) if step.deliverable == "reply"}


def joined(job: Job) -> str:
    """The whole document as Markdown, from the sections that were written and the editor's work on them."""
    name, editing, parts = section.topic(job), job.plan.editing, []
    for heading, draft in drafts(job).items():
        if draft.ok and (body := _edited(_body(draft.text, heading), editing.edits, draft.seq)):
            parts.append(f"## {heading}\n\n{body}")
    if editing.closing and editing.closing_heading:
        parts.append(f"## {editing.closing_heading}")
    text = _edited("\n\n".join(filter(None, [editing.opening, *parts, editing.closing])), editing.edits, WHOLE)
    return f"# {name[:1].upper()}{name[1:]}\n\n{text}\n"


def request(job: Job, model: Model, strategy: Strategy) -> Request:
    """The request in which the editor reads the numbered sections."""
    budget = strategy.budget(model) * 3 // 2 // len(drafts(job))
    parts = [
        f"{number}. {heading}\n{window.clip(each.text, budget) if each.ok else '(No source was found for this.)'}"
        for number, (heading, each) in enumerate(drafts(job).items(), 1)
    ]
    asked = "\n\n".join([*parts, "\n".join([job.assignment.request(), *(steer.text for steer in job.inbox.steers())])])
    edits = _EDITS if strategy.edits_by_quoting else _EDITS | {"maxItems": 0}
    schema = record(title=_TEXT, opening=_TEXT, closing_heading=_TEXT, closing=_TEXT, edits=edits, fixes=_FIXES)
    system = prompts.render("editor", language=briefing.language(job))
    return strategy.for_fields(Request(system, [Turn("user", asked, pinned=True)], schema=schema))


def adopt(job: Job, reply: str) -> None:
    """Journal the editor's work, and reopen the sections that it wants written again."""
    fields = json_object(reply)

    def text(key: str) -> str:
        return (forms.typed(fields.get(key), str) or "").strip()

    edits = []
    for edit in _edits(reply):
        if holders := [each for each in drafts(job).values() if each.ok and edit.old in each.text]:
            edits.append(replace(edit, draft=holders[-1].seq))  # a repeat is cut where it comes last
    editing = Editing(text("opening"), one_line(text("closing_heading"), 80), text("closing"), edits)
    ids = {str(number): step.id for number, step in enumerate(section.writing_steps(job), 1)}
    fixes = {ids.get(str(fix.section), ""): fix.change for fix in forms.items(fields.get("fixes"), _Fix) if fix.change}
    steps = [
        replace(step, task=f"{section.title(step)}\n{fixes[step.id]}") if step.id in fixes else step
        for step in job.plan.steps
    ]
    steps = plans.reopened(job.state, steps, set(fixes))
    job.emit(Plan(steps=steps, made_by="review", title=one_line(text("title").strip("#* "), 160), editing=editing))


def mending_request(job: Job, model: Model, flagged: list[Claim]) -> Request:
    """The request in which the editor is shown the claims that failed, and their passages."""
    ids = dict.fromkeys(claim.source for claim in flagged if claim.source in job.state.sources)
    shown = "\n\n".join(passages.as_data(job.state.sources[str(id)]) for id in ids)
    faults = [f"{claim.text}\n({claim.reason})" for claim in flagged]
    asked = "\n\n".join([window.clip(shown, model.window // 2), *faults])
    return Request(prompts.render("mend"), [Turn("user", asked, pinned=True)], schema=record(edits=_EDITS))


def adopt_mending(job: Job, reply: str) -> None:
    mended = replace(job.plan.editing, edits=[*job.plan.editing.edits, *_edits(reply)], is_checked=True)
    job.emit(Plan(steps=job.plan.steps, made_by="review", editing=mended))


def _edits(reply: str) -> list[Edit]:
    listed = forms.items(json_object(reply).get("edits"), Edit)
    return [Edit(each.old, each.new, WHOLE) for each in listed if each.old.strip()]


def _edited(text: str, edits: list[Edit], draft: int) -> str:
    """The text with the edits made that are for this draft. A cut leaves no stray space or blank line behind."""
    for edit in (edit for edit in edits if edit.draft == draft):
        before, old, after = text.rpartition(edit.old)
        if old and edit.new:
            text = before + edit.new + after
        elif old:
            opens_a_line = before[-1:] in ("", "\n")
            text = re.sub(r"\n{3,}", "\n\n", before.rstrip(" ") + (after.lstrip(" ") if opens_a_line else after))
    return text.strip()


def _body(text: str, heading: str) -> str:
    """A section's text without its own heading, and with any other headings put below the section's level."""
    text = re.sub(rf"(?i)\A[#*\s\d.]*{re.escape(heading)}[*:\s]*\n|\A#+ .*\n", "", plain.bare(text).strip())
    return re.sub(r"(?ms)(```.*?```)|^#{1,2} ", lambda found: found[1] or "### ", text.strip())
