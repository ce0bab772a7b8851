"""A long document: an outline, research for each section, the sections, one editor, and a check of the claims."""

from functools import partial
from typing import Literal

from teamroom.agents import deliverables
from teamroom.agents.assignments import section
from teamroom.agents.claims import check as claims
from teamroom.agents.claims import reports, texts
from teamroom.agents.deliverables import file
from teamroom.agents.graphs import finishing, scheduler
from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.models.messages import Reply
from teamroom.agents.planning import editing, outlines
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model, call_of, journal_reply
from teamroom.agents.small.strategy import strategy_for
from teamroom.workspace.files.versions import digest

BUDGET = 3000
"""The token budget for the first search's results, of which the outliner sees only the openings."""


async def outline(job: Job) -> Literal["write"] | End:
    """Get an outline from the model. A search comes first, or it would plan sections that nothing can fill."""
    while ((reply := job.chat.reply) and reply.calls) or outlines.is_due(job):
        if reply and reply.calls:
            await _run_calls(job)
        elif reply and not reply.as_json:
            outlines.adopt(job, reply.text)
        elif (why := job.exhausted()) and not job.inbox.unread_steers():
            what = "The outline was not revised for your steer." if job.plan.steps else "No outline was made."
            await finishing.finish(job, deliverables.summary(job.log.work), failures=[f"{what} {why}"])
            return END if job.log.result else "write"
        else:
            await _ask_for_outline(job)
    return "write"


async def write(job: Job) -> Literal["outline", "assemble"]:
    """Run the steps that research every section, and then those that write them."""
    while not outlines.is_due(job):
        if again := outlines.to_redo(job):
            scheduler.reopen(job, again)
        elif scheduler.has_work(job):
            await scheduler.advance(job, section.assigned)
        else:
            return "assemble"
    return "outline"


async def assemble(job: Job) -> Literal["edit"]:
    """Join the sections and save the document, if it has changed since it was last saved."""
    if _has_changed(job) and not _is_unfinished(job):
        journal_reply(job, Reply(calls=[call_of("write_document", file_name=_name(job), content=editing.joined(job))]))
        await _run_calls(job)
    return "edit"


async def edit(job: Job) -> Literal["write", "check"] | End:
    """Have the editor read the whole, once. It adds a title, an opening and a close, and may send sections back."""
    model = await job.model()
    while _is_assembled(job):
        if not _last_written(job) or job.retries.feedback:  # feedback means that the save or the editor has failed
            await _finish(job)
            break
        if job.plan.latest and job.plan.latest.made_by == "review":
            return "check"
        if job.chat.reply:
            editing.adopt(job, job.chat.reply.text)
        else:
            await call_model(job, partial(editing.request, job, model, strategy_for(model)))
    return END if job.log.result else "write"


async def check(job: Job) -> Literal["write"] | End:
    """Have the document's claims judged, and give the editor one turn to mend those that fail."""
    model = await job.model()
    while _is_assembled(job):
        if job.chat.reply:
            editing.adopt_mending(job, job.chat.reply.text)
            continue
        (found,) = await claims.check(job, [await texts.of_file(job.run, _name(job))])
        if _is_unfinished(job):  # a steer came meanwhile
            break
        flagged = reports.flagged(claim for each in found for claim in each.claims)
        has_had_its_turn = job.plan.editing.is_checked or job.retries.feedback
        if flagged and strategy_for(model).edits_by_quoting and not has_had_its_turn:
            await call_model(job, partial(editing.mending_request, job, model, flagged))
        else:
            await _finish(job)
            break
    return END if job.log.result else "write"


graph = build("sections", outline, write, assemble, edit, check)


def _name(job: Job) -> str:
    return str(file.name_of(job))


def _has_changed(job: Job) -> bool:
    """Whether a section has been written since the document was last saved, or the editor has since changed it."""
    written, saved = _last_written(job), job.log.calls.acted
    if written and job.plan.edited > saved and _why_unsaved(job):
        return True
    return written > saved


def _is_unfinished(job: Job) -> bool:
    """Whether there is outlining, research or writing to be done."""
    return outlines.is_due(job) or bool(outlines.to_redo(job)) or scheduler.has_work(job)


def _is_assembled(job: Job) -> bool:
    """Whether every section has ended, and saving them as they now stand has been tried."""
    return not (_is_unfinished(job) or _has_changed(job))


def _last_written(job: Job) -> int:
    """The seq at which a section was last finished, or 0 if none has been."""
    return max((each.seq for each in editing.drafts(job).values() if each.ok), default=0)


async def _ask_for_outline(job: Job) -> None:
    """Journal the call for the first look, if that is still to be made, or else ask the model."""
    model = await job.model()
    await job.run.web.check_network()
    await job.current_contract()
    if not (job.chat.replies or job.plan.steps) and (call := outlines.first_look(job)):
        journal_reply(job, Reply(calls=[call]))
    else:
        await call_model(job, partial(outlines.request, job, model, strategy_for(model)))


async def _run_calls(job: Job) -> None:
    assert job.chat.reply
    offered = ["write_document"] if job.plan.steps else outlines.research_tools(job)
    await tool_calls.run(job, job.chat.reply.calls, offered, BUDGET)


async def _finish(job: Job) -> None:
    """End with what was saved, and name the sections that are left out."""
    results = editing.drafts(job)
    if not _last_written(job):
        why = next((each.text for each in results.values()), "No section was written.")
        await finishing.finish(job, "", failures=[why])
    else:
        gaps = [f"The section “{title}” is left out. {each.text}" for title, each in results.items() if not each.ok]
        answer = "\n".join([deliverables.summary(job.log.work), *gaps]).strip()
        await finishing.finish(job, answer, failures=[why] if (why := _why_unsaved(job)) else [], may_retry=())


def _why_unsaved(job: Job) -> str:
    """What to tell the person if no version of the file has the sections as they now stand, or else ""."""
    name, content = _name(job), editing.joined(job).encode("utf-8", "replace")
    hashes = {digest(content), digest(content.replace(b"\n", b"\r\n"))}
    if any(version.hash in hashes for version in job.run.files.versions.of(name)):
        return ""
    return f"The latest sections were not saved, as you refused that or have changed {name}. They are in the log."
