"""An agent at work: think, act, and have its answer checked against the journal.

The other loops differ only in how they think.
"""

from teamroom.agents import prompts
from teamroom.agents.graphs import acting, briefs, citing, deliverables, graph, review, strategies
from teamroom.agents.graphs.talk import speaking
from teamroom.agents.models.messages import Reply, Request, ToolSpec
from teamroom.agents.run.consult import call_of, journal_reply
from teamroom.agents.run.job import Job
from teamroom.workspace.journal.events import EVERYONE, Call, Setback


def choose(job: Job) -> graph.Move:
    reply = job.log.reply
    if reply and reply.calls:
        return act
    if job.unheard():
        return think
    if reply:
        return check
    return give_up if job.exhausted() else think


async def think(job: Job) -> None:
    model = await job.model()

    def compose() -> Request:
        briefs.report_changes(job)
        system = prompts.render("agent", name=job.name, role=briefs.role(job))
        return Request(system, briefs.conversation(job), offered(job))

    briefs.brief(job, model.window // 4)
    if job.source and not job.log.replies:
        journal_reply(job, Reply(calls=[call_of("read_source", source=job.source)]))
    else:
        await strategies.of(model).think(job, model, offered(job), compose)


async def act(job: Job) -> None:
    assert job.log.reply
    await carry_out(job, job.log.reply.calls)


async def carry_out(job: Job, calls: list[Call]) -> None:
    model = await job.model()
    await acting.act(job, calls, job.tools, max(strategies.of(model).room(model, calls[0].name) // len(calls), 200))


async def check(job: Job) -> None:
    model = await job.model()
    await job.contract()
    if job.unheard() or not job.log.reply:
        return
    answer, returns = job.log.reply.text, strategies.of(model).claim_returns
    if job.seat:
        speaking.check(job, answer, returns=min(returns, 1))
    elif not (missing := deliverables.missing(job, answer)):
        if not citing.sent_back(job, answer, returns):
            await hand_in(job, answer)
    elif job.deliverable == "finding" and not deliverables.has_looked(job) and deliverables.has_searched(job):
        job.finish(False, "\n\n".join(filter(None, [answer, f"No source was found for “{job.task}”."])))
    else:
        how = ", with your tools" if job.agent.tools and deliverables.missing(job, None) else ""
        unless = " If it needs no change, read it and say why." if job.log.previous and job.log.previous.files else ""
        job.emit(Setback(text=f"Not done yet. {' '.join(missing)} Do it now{how}.{unless}"))


async def hand_in(job: Job, answer: str) -> None:
    """The facts are in order. What remains is the review, if this is the run's result."""
    if review.is_due(job, answer):
        await review.read(job, answer)
    elif unmet := review.send_back(job):
        job.emit(Setback(text=unmet, of_review=True))
    else:
        review.finish(job, answer or deliverables.summary(job))


async def give_up(job: Job) -> None:
    """An agent that never stops may still have delivered."""
    await job.contract()
    if job.unheard():
        return
    if job.deliverable not in ("file", "outline", "chart") or deliverables.missing(job, None):
        job.finish(False, deliverables.shortfall(job))
        return
    unmet = [steer for steer in job.steers() if job.log.evidence.files and steer.id not in job.log.saved_for]
    notes = [f"It was not changed after you said “{steer.text}”" for steer in unmet]
    has_others = len(job.run.state.logs[None].steps) > 1
    may_be_for_others = all(steer.to == EVERYONE and has_others for steer in unmet)
    job.finish(may_be_for_others, "\n".join([deliverables.summary(job), *notes]))


def offered(job: Job) -> list[ToolSpec]:
    return [job.run.toolbox[name].spec for name in job.tools]


work = graph.build("tool_loop", [think, act, check, give_up], choose)
