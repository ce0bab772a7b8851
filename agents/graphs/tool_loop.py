"""An agent at work: think, act, and have its answer checked against the journal."""

from teamroom.agents import prompts
from teamroom.agents.graphs import acting, briefs, deliverables, graph
from teamroom.agents.graphs.guided import asking
from teamroom.agents.graphs.guided import moves as guided
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Request
from teamroom.agents.run.consult import consult, note_step_down
from teamroom.agents.run.job import Job
from teamroom.agents.run.state import SETBACK
from teamroom.agents.teams.roster import Agent
from teamroom.agents.tools import TOOLS
from teamroom.workspace.events import Setback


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
    model, agent = await job.model(), _agent(job)
    if guided.applies(job, agent, model):
        await guided.think(job, agent, model)
        return

    def compose() -> Request:
        briefs.report_changes(job)
        system = prompts.render("agent", name=job.name, role=agent.role)
        return Request(system, job.log.turns, [TOOLS[name].spec for name in agent.tools])

    briefs.brief(job, model.window // 4)
    await consult(job, compose)


async def act(job: Job) -> None:
    model = await job.model()
    assert job.log.reply
    calls = job.log.reply.calls
    room = asking.ROOM if model.way == "json" else model.window // 3 // len(calls)
    await acting.act(job, calls, _agent(job).tools, max(room, 200))


async def check(job: Job) -> None:
    model = await job.model()
    if job.unheard() or not job.log.reply:
        return
    answer, evidence = job.log.reply.text, job.log.evidence
    if guided.applies(job, _agent(job), model):
        guided.judge(job, answer)
    elif not (missing := deliverables.missing(job, answer)):
        job.finish(True, answer or deliverables.summary(job))
    elif job.deliverable == "finding" and not evidence.sources and _has_searched(job):
        job.finish(False, f"No source was found for “{job.task}”.")
    else:
        how = ", with your tools" * bool(_agent(job).tools)
        unless = " If it needs no change, read it and say why." * bool(job.log.previous and job.log.previous.files)
        job.emit(Setback(text=f"Not done yet. {' '.join(missing)} Do it now{how}.{unless}"))
        doubt_native_calls(job, model)


async def give_up(job: Job) -> None:
    """An agent that never stops may still have delivered."""
    if job.deliverable in ("file", "outline", "chart") and not deliverables.missing(job, None):
        job.finish(True, deliverables.summary(job))
    else:
        job.finish(False, deliverables.shortfall(job))


def doubt_native_calls(job: Job, model: Model) -> None:
    """Prose twice over where a call was needed, from a model that has never called: its server drops tools."""
    if model.way == "native" and not model.has_called and job.log.strikes >= 2 * SETBACK:
        note_step_down(job, model, "it has made none")


def _has_searched(job: Job) -> bool:
    return any(name in TOOLS and TOOLS[name].delivers == "finding" for name, _ in job.log.tried)


def _agent(job: Job) -> Agent:
    assert isinstance(job.member, Agent)
    return job.member


work = graph.build("tool_loop", [think, act, check, give_up], choose)
