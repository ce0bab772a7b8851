"""A supervisor at work: do simple work itself, or plan and hand out the steps; then plan again or answer."""

from typing import Literal

from msgspec.structs import replace

from teamroom.agents.assignments import briefing, feedback
from teamroom.agents.graphs import finishing, scheduler
from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.graphs.loops.tools import run_calls
from teamroom.agents.models.messages import Request
from teamroom.agents.planning import approval, cost, planner, plans, results, steering, validation
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.teamwork import messages
from teamroom.agents.small.strategy import strategy_for
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Call, Notice, Plan, RetryPrompt, RetryReason, Step

MOST_PLANS = 6
"""The most plans since the last steer. It ends a cycle whose every turn looks new."""


async def hand_over(job: Job) -> Literal["plan", "dispatch"]:
    """Plan with no model, if it can: give the step to the one member who can do it, or take up last round's plan."""
    steps, owner = job.plan.steps, _sole_owner(job)
    if job.plan.latest or job.chat.reply:
        return "plan"
    if steps:
        again = steering.to_reopen(job) | {step.id for step in steps if step.state != "done"}
        model_decides = steering.needs_a_new_plan(job) or (job.step is None and not results.is_one_reply(job))
        if not (again or model_decides):
            again = {step.id for step in steps}
    elif owner and (deliverable := job.assignment.deliverable):
        again = {id := plans.full_id(job, "1")}
        steps = [Step(id=id, task=job.task, owner=owner, deliverable=deliverable, file_name=job.assignment.file_name)]
    else:
        return "plan"
    job.emit(Plan(steps=plans.reopened(job.state, steps, again), made_by="code"))
    return "dispatch"


async def plan(job: Job) -> Literal["act", "adopt", "dispatch"] | End:
    """Ask the model, which may call its own tools, make a plan or answer."""
    while not job.chat.reply:
        if job.log.result:
            return END
        if not (job.plan.approved and _has_news(job)):
            return "dispatch"
        await _call_model(job)
    return "act" if _own_calls(job) else "adopt"


async def act(job: Job) -> Literal["plan"]:
    """Carry out the supervisor's own tool calls."""
    scheduler.spawn_running(job)  # a call may wait for a reply from one of them
    await run_calls(job, _own_calls(job))
    return "plan"


async def adopt(job: Job) -> Literal["plan", "dispatch"] | End:
    """Take the model's reply as the new plan, or as the team's answer."""
    if not (reply := job.chat.reply):
        return "plan"
    if not reply.calls and results.are_all_seen(job) and not steering.is_anything_left(job):
        await _finish_with_reply(job, reply.text)
        return END if job.log.result else "plan"
    try:
        steps = _new_steps(job, reply.calls) if reply.calls else job.plan.steps  # words mean that the plan stands
    except Problem as problem:
        job.emit(RetryPrompt(text=str(problem)))
        return "plan"
    with job.transaction():
        if approval.is_needed(job, steps):
            job.emit(approval.proposal(job, steps))
        else:
            if any(step.id not in job.plan.by_id for step in steps) and (warning := cost.warning(job, steps)):
                job.emit(Notice(level="warning", text=warning))
            job.emit(Plan(steps=steps, made_by="model"))
    return "dispatch"


async def dispatch(job: Job) -> Literal["ask_approval", "plan", "wrap_up"]:
    """Run the steps, each as soon as those before it are done."""
    while job.plan.approved:
        messages.release(job)
        if _has_news(job):
            return "plan"
        if again := steering.to_reopen(job):
            scheduler.reopen(job, again)
        elif scheduler.has_work(job):
            await scheduler.advance(job)
        else:
            return "wrap_up"
    return "ask_approval"


async def ask_approval(job: Job) -> Literal["dispatch"] | End:
    """Ask the person to approve, edit or decline the plan."""
    await scheduler.stop(job, scheduler.obsolete(job))
    await job.current_contract()
    await approval.ask(job)
    return END if job.log.result else "dispatch"


async def wrap_up(job: Job) -> Literal["plan", "dispatch"] | End:
    """Once no step can run, show the model the results, reopen or reassign a step, or end."""
    await scheduler.stop(job, list(job.children))
    await job.current_contract()
    if _has_news(job) or steering.to_reopen(job) or scheduler.has_work(job):
        return "dispatch"
    if lost := results.lost(job):
        scheduler.reopen(job, lost)
    elif steering.undelivered(job) or (_can_replan(job) and _reads_the_results(job)):
        await _call_model(job)
        return "plan"
    elif _can_replan(job) and (steps := _reassigned(job)):
        job.emit(Plan(steps=steps, made_by="code"))
    else:
        await _finish_with_results(job)
    return END if job.log.result else "dispatch"


graph = build("supervisor", hand_over, plan, act, adopt, dispatch, ask_approval, wrap_up)


def _can_replan(job: Job) -> bool:
    if job.exhausted() or job.state.progress.stalled or job.plan.count >= MOST_PLANS:
        return False
    is_refused = feedback.refusal(job) and plans.unmet(job.state, job.log)
    return not is_refused  # nobody else is to try what the person has refused


def _reads_the_results(job: Job) -> bool:
    """Whether the model is to see how its plan went. It need not, if the person cut it short or it was one reply."""
    is_cut_short = any(step.state == "cancelled" for step in job.plan.steps)
    return job.plan.by_model and not is_cut_short and not results.is_one_reply(job)


async def _finish_with_reply(job: Job, reply: str) -> None:
    """End with the model's answer. If that is empty, the steps' results stand in, and their flaws are not its own."""
    answer, advice = reply or results.text(job), "Do it now, or plan the work."
    reasons: list[RetryReason] = ["missing", "flaws", "review"] if answer == reply else ["missing", "review"]
    await finishing.finish(job, answer, failures=results.failures(job), may_retry=reasons, advice=advice)


async def _finish_with_results(job: Job) -> None:
    """End with the steps' results as the answer. A single step's result is posted only if the person has not had it."""
    steps = job.plan.steps
    failures = results.failures(job) if steps else [finishing.shortfall(job)]
    went_to_the_lead = job.step is None and all(step.owner != job.name and not step.spread for step in steps)
    post = len(steps) != 1 or went_to_the_lead
    await finishing.finish(job, results.text(job), failures=failures, may_retry=["review"], post=post)


def _has_news(job: Job) -> bool:
    """Whether there is something that the supervisor's model has yet to reply to."""
    is_owed = job.chat.owes_reply or not job.plan.steps or job.log.calls.acted > job.chat.replied
    is_owed = is_owed or bool(job.inbox.messages())
    return steering.needs_a_new_plan(job) or (is_owed and not job.exhausted())


async def _call_model(job: Job) -> None:
    model = await job.model()
    await scheduler.stop(job, scheduler.obsolete(job))

    def compose() -> Request:
        for steer in steering.undelivered(job) if job.chat.replies and not scheduler.has_work(job) else []:
            job.inbox.deliver(steer)
        briefing.report_changes(job)
        if job.plan.steps:
            planner.report(job, model.window // 3)
        return planner.request(job, tool_calls.specs(job))

    briefing.brief(job, model.window // 4)
    await strategy_for(model).think(job, model, [*tool_calls.specs(job), planner.tool(job)], compose)


def _new_steps(job: Job, calls: list[Call]) -> list[Step]:
    steps = plans.joined(job.state, job.plan.steps, validation.checked(job, planner.steps(job, calls)))
    is_going_in_circles = job.plan.count >= MOST_PLANS or (job.plan.count and job.state.progress.stalled)
    if not scheduler.has_work(job) and (plans.is_settled(steps) or is_going_in_circles):
        raise Problem("That plan has nothing new to do. Give your final answer.")
    return steps


def _own_calls(job: Job) -> list[Call]:
    """The latest reply's tool calls, other than `make_plan`, that have yet to be carried out."""
    log = job.log
    calls = [call for call in (log.chat.reply.calls if log.chat.reply else []) if call.id not in log.calls.results]
    if not job.member.tools:  # `adopt` then tells it that its members do the work
        return [call for call in calls if call.name in tool_calls.offered(job)]
    return [call for call in calls if call.name != planner.MAKE_PLAN]


def _sole_owner(job: Job) -> str | None:
    able = validation.suited(job, deliverable, job.task) if (deliverable := job.assignment.deliverable) else []
    return able[0] if len(able) == 1 else None


def _reassigned(job: Job) -> list[Step] | None:
    """The plan with a failed step given to an able member who has not tried it."""
    failed = [step for step in job.plan.steps if step.state == "failed" and step.owner != job.name and not step.spread]
    for step in failed:
        suited = validation.suited(job, step.deliverable, step.task)
        if untried := [name for name in suited if name not in job.log.work.members]:
            steps = [replace(each, owner=untried[0]) if each is step else each for each in job.plan.steps]
            return plans.reopened(job.state, steps, {step.id})
    return None
