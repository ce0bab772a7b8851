"""A long document: an outline, research for each section, the sections, and one review against the goal."""

from msgspec.structs import replace

from teamroom.agents.graphs import acting, deliverables, graph, plans, sections, steering
from teamroom.agents.models.messages import Reply
from teamroom.agents.run.consult import call_of, consult, journal_reply
from teamroom.agents.run.job import Job
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal.events import Plan, Setback

ROOM = 3000
"""Tokens of the first search, of which the outliner sees only the openings."""


def choose(job: Job) -> graph.Move:
    log = job.log
    if log.reply and log.reply.calls:
        return act
    if not log.steps or any(each.seq > log.outlined for each in job.steers()):
        return lay_out if log.reply and not log.reply.as_json else close if job.exhausted() else outline
    if _to_redo(job) or plans.ready(log.steps) or any(step.state == "running" for step in log.steps):
        return dispatch
    written = [outcome for outcome in sections.outcomes(job).values() if outcome.ok]
    if written and max(outcome.seq for outcome in written) > log.acted:
        return assemble
    if written and not (log.plan and log.plan.made_by == "review") and not log.complaint:
        return revise if log.reply else review
    return close


async def outline(job: Job) -> None:
    """It looks at what there is first, or it would plan sections that nothing can fill."""
    model = await job.model()
    await job.run.web.look_out()
    await job.contract()
    if not (job.log.replies or job.log.steps) and (call := sections.first_look(job)):
        journal_reply(job, Reply(calls=[call]))
        return
    await consult(job, lambda: sections.outline_request(job, model))


async def act(job: Job) -> None:
    assert job.log.reply
    offered = ["write_document"] if job.log.steps else sections.research_tools(job)
    await acting.act(job, job.log.reply.calls, offered, ROOM)


async def lay_out(job: Job) -> None:
    assert job.log.reply
    title, steps = sections.steps(job, job.log.reply.text)
    if job.log.steps and list(map(sections.title, steps)) in ([], list(map(sections.title, job.log.steps))):
        job.emit(Plan(steps=job.log.steps, made_by="outline", title=title))  # a steer left the outline as it was
    elif steps:
        steps = plans.reopened(job.run.state, steps, {step.id for step in steps})
        job.emit(Plan(steps=steps, made_by="outline", title=title))
    else:
        job.emit(Setback(text="Reply with a numbered list of the sections' titles."))


async def dispatch(job: Job) -> None:
    crew, steps = job.run.crews[job], job.log.steps
    if again := _to_redo(job):
        job.emit(Plan(steps=plans.reopened(job.run.state, steps, again)))
    elif surplus := crew.surplus():
        await crew.dismiss(surplus)
    else:
        crew.start_ready(lambda child: sections.adapted(job, child))
        await job.sleep()


async def assemble(job: Job) -> None:
    name = deliverables.renamed(job) or job.file_name
    journal_reply(job, Reply(calls=[call_of("write_document", file_name=name, content=sections.joined(job))]))


async def review(job: Job) -> None:
    model = await job.model()
    await consult(job, lambda: sections.review_request(job, model))


async def revise(job: Job) -> None:
    assert job.log.reply
    fixes = sections.fixes(job, job.log.reply.text)
    steps = [
        replace(step, task=f"{sections.title(step)}\n{fixes[step.id]}") if step.id in fixes else step
        for step in job.log.steps
    ]
    job.emit(Plan(steps=plans.reopened(job.run.state, steps, set(fixes)), made_by="review"))


async def close(job: Job) -> None:
    outcomes = sections.outcomes(job)
    if not job.log.steps:
        job.finish(False, f"No outline was made. {job.exhausted()}")
    elif not any(outcome.ok for outcome in outcomes.values()):
        job.finish(False, next((each.text for each in outcomes.values()), "No section was written."))
    else:
        gaps = [f"The section “{title}” is left out. {each.text}" for title, each in outcomes.items() if not each.ok]
        missing = [*deliverables.missing(job, None), *filter(None, [_unsaved(job)])]
        job.finish(not missing, "\n".join([deliverables.summary(job), *gaps, *missing]).strip())


def _unsaved(job: Job) -> str:
    name, content = deliverables.renamed(job) or str(job.file_name), sections.joined(job).encode("utf-8", "replace")
    hashes = {digest(content), digest(content.replace(b"\n", b"\r\n"))}
    if any(version.hash in hashes for version in job.run.files.versions.of(name)):
        return ""
    return f"The latest sections were not saved, as you refused that or have changed {name}. They are in the log."


def _to_redo(job: Job) -> set[str]:
    """A steer changes what is written. Research is done again only if it is addressed to the researcher."""
    research = {step.id for step in job.log.steps if step.deliverable == "finding"}
    to_researcher = any(steer.to == sections.researcher(job) != job.name for steer in job.run.state.steers.values())
    again = (steering.overtaken(job) - (set() if to_researcher else research)) | steering.discredited(job)
    failed_before = {
        step.id
        for step in job.log.steps
        if step.state == "failed" and (each := job.run.state.logs[step.id].outcome) and each.seq < job.log.first_seq
    }
    return again | failed_before


work = graph.build("report", [outline, act, lay_out, dispatch, assemble, review, revise, close], choose)
