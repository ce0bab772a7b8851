"""A long document: an outline, research for each section, the sections, one editor, and a check of the claims."""

from functools import partial
from typing import Literal

from msgspec.structs import replace

from teamroom.agents import deliverables
from teamroom.agents.claims import check as claims
from teamroom.agents.claims import reports, texts
from teamroom.agents.deliverables import file
from teamroom.agents.graphs import finishing, scheduler
from teamroom.agents.graphs.fanouts import editing, outlines
from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.models.messages import Reply
from teamroom.agents.planning import steering
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model, call_of, journal_reply
from teamroom.agents.small.strategy import strategy_for
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal.events import Plan, RetryPrompt

BUDGET = 3000
"""The token budget for the first search's results, of which the outliner sees only the openings."""


async def outline(job: Job) -> Literal["write"] | End:
    """Get an outline from the model. A search comes first, or it would plan sections that nothing can fill."""
    while ((reply := job.chat.reply) and reply.calls) or _needs_outline(job):
        if reply and reply.calls:
            await _run_calls(job)
        elif reply and not reply.as_json:
            _adopt_outline(job, reply.text)
        elif (why := job.exhausted()) and not job.inbox.unread_steers():
            what = "The outline was not revised for your steer." if job.plan.steps else "No outline was made."
            await finishing.finish(job, deliverables.summary(job.log.work), failures=[f"{what} {why}"])
            return END if job.log.result else "write"
        else:
            await _ask_for_outline(job)
    return "write"


async def write(job: Job) -> Literal["outline", "assemble"]:
    """Run the steps that research every section, and then those that write them."""
    while not _needs_outline(job):
        if again := _to_redo(job):
            scheduler.reopen(job, again)
        elif scheduler.has_work(job):
            await scheduler.advance(job, outlines.adapted)
        else:
            return "assemble"
    return "outline"


async def assemble(job: Job) -> Literal["edit"]:
    """Join the sections and save the document, if it has changed since it was last saved."""
    if _has_changed(job) and not _is_unfinished(job):
        journal_reply(job, Reply(calls=[call_of("write_document", file_name=_name(job), content=outlines.joined(job))]))
        await _run_calls(job)
    return "edit"


async def edit(job: Job) -> Literal["write", "check"] | End:
    """Have the editor read the whole, once. It adds a title, an opening and a close, and may send sections back."""
    model = await job.model()
    while _is_assembled(job):
        if not _written(job) or job.retries.feedback:
            await _finish(job)
            break
        if job.plan.latest and job.plan.latest.made_by == "review":
            return "check"
        if job.chat.reply:
            editing.adopt(job, job.chat.reply.text)
        else:
            await call_model(job, partial(editing.request, job, model))
    return END if job.log.result else "write"


async def check(job: Job) -> Literal["write"] | End:
    """Have the document's claims judged, and give the editor one turn to mend those that fail."""
    model = await job.model()
    while _is_assembled(job):
        if job.chat.reply:
            editing.adopt_mending(job, job.chat.reply.text)
            continue
        (found,) = await claims.check(job, [await texts.of_file(job.run, _name(job))])
        may_mend = strategy_for(model).edits_by_quoting and not (job.plan.editing.is_checked or job.retries.feedback)
        if _is_unfinished(job):  # a steer came meanwhile
            break
        if may_mend and (flagged := reports.flagged(claim for each in found for claim in each.claims)):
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
    written, saved = max(_written(job), default=0), job.log.calls.acted
    is_edited = written and job.plan.edited > saved
    return written > saved or bool(is_edited and _why_unsaved(job))


def _needs_outline(job: Job) -> bool:
    """Whether there is no outline, or a steer has come since it was asked for."""
    steers, outlined = job.inbox.steers(), job.plan.outlined
    recent = [each for each in steers if each.seq > job.log.first_seq]
    missed = any(each.id not in job.chat.delivered or job.chat.steered > outlined for each in recent)
    return not job.plan.steps or missed or any(each.seq > outlined for each in steers)


def _is_unfinished(job: Job) -> bool:
    return _needs_outline(job) or bool(_to_redo(job)) or scheduler.has_work(job)


def _is_assembled(job: Job) -> bool:
    return not (_is_unfinished(job) or _has_changed(job))


def _written(job: Job) -> list[int]:
    """The seq at which each section was finished."""
    return [each.seq for each in outlines.results(job).values() if each.ok]


async def _ask_for_outline(job: Job) -> None:
    model = await job.model()
    await job.run.web.check_network()
    await job.current_contract()
    if not (job.chat.replies or job.plan.steps) and (call := outlines.first_look(job)):
        journal_reply(job, Reply(calls=[call]))
    else:
        await call_model(job, lambda: outlines.outline_request(job, model))


async def _run_calls(job: Job) -> None:
    assert job.chat.reply
    offered = ["write_document"] if job.plan.steps else outlines.research_tools(job)
    await tool_calls.run(job, job.chat.reply.calls, offered, BUDGET)


def _adopt_outline(job: Job, text: str) -> None:
    title, steps = outlines.steps(job, text)
    old = job.plan.by_id
    if steps:  # a section that stays is written again only if a steer bears on it
        steps = [replace(old[step.id], after=step.after) if step.id in old else step for step in steps]
        job.emit(Plan(steps=steps, made_by="outline", title=title))
    elif old:
        job.emit(Plan(steps=job.plan.steps, made_by="outline", title=title))
    else:
        job.emit(RetryPrompt(text="Reply with a numbered list of the sections' titles."))


async def _finish(job: Job) -> None:
    results = outlines.results(job)
    if not _written(job):
        why = next((each.text for each in results.values()), "No section was written.")
        await finishing.finish(job, "", failures=[why])
    else:
        gaps = [f"The section “{title}” is left out. {each.text}" for title, each in results.items() if not each.ok]
        answer = "\n".join([deliverables.summary(job.log.work), *gaps]).strip()
        await finishing.finish(job, answer, failures=[why] if (why := _why_unsaved(job)) else [], may_retry=())


def _why_unsaved(job: Job) -> str:
    """What to tell the person if no version of the file has the sections as they now stand, or else ""."""
    name, content = _name(job), outlines.joined(job).encode("utf-8", "replace")
    hashes = {digest(content), digest(content.replace(b"\n", b"\r\n"))}
    if any(version.hash in hashes for version in job.run.files.versions.of(name)):
        return ""
    return f"The latest sections were not saved, as you refused that or have changed {name}. They are in the log."


def _to_redo(job: Job) -> set[str]:
    """The ids of the steps to do again, after a steer, a rejected source or a failure in an earlier round.

    A steer changes what is written, and has the research done again only if it is addressed to the researcher.
    """
    research = {step.id for step in job.plan.steps if step.deliverable == "finding"}
    to_researcher = any(steer.to == outlines.researcher(job) != job.name for steer in job.state.steers.values())
    steered = steering.outdated_by_steers(job) if to_researcher else steering.outdated_by_steers(job) - research
    failed_before = {
        step.id
        for step in job.plan.steps
        if step.state == "failed" and (each := job.state.logs[step.id].result) and each.seq < job.log.first_seq
    }
    return steered | steering.on_rejected_sources(job) | failed_before
