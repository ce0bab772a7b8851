"""A supervisor at work: do simple work itself, or plan and hand out the steps; then plan again or answer."""

from typing import Literal

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing, feedback
from teamroom.agents.graphs import finishing, scheduler
from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.graphs.loops.tools import run_calls
from teamroom.agents.models.messages import Request
from teamroom.agents.planning import approval, by_code, planner, plans, results, steering, validation
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.teamwork import messages
from teamroom.agents.small.strategy import strategy_for
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Call, Plan, RetryPrompt, RetryReason, Step

MOST_PLANS = 6
"""The most plans since the last steer. It ends a cycle whose every turn looks new."""


async def hand_over(job: Job) -> Literal["plan", "dispatch"]:
    """Plan with no model, if it can: give the step to the one member who can do it, or take up last round's plan."""
    if job.plan.latest or job.chat.reply or not (steps := by_code.opening_steps(job)):
        return "plan"
    job.emit(Plan(steps=steps, made_by="code"))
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
    approval.propose(job, steps)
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
    elif _can_replan(job) and (steps := by_code.reassigned(job)):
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
    answer, advice = reply or results.text(job), prompts.render("retry.do_it_or_plan")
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
    if steering.needs_a_new_plan(job):  # a steer is answered even when its tries are used up
        return True
    has_heard_something = job.chat.owes_reply or job.log.calls.acted > job.chat.replied or job.inbox.messages()
    return bool(has_heard_something or not job.plan.steps) and not job.exhausted()


async def _call_model(job: Job) -> None:
    model = await job.model()
    await scheduler.stop(job, scheduler.obsolete(job))

    def compose() -> Request:
        if job.chat.replies and not scheduler.has_work(job):  # no member is left to hear them
            for steer in steering.undelivered(job):
                job.inbox.deliver(steer)
        briefing.report_changes(job)
        if job.plan.steps:
            planner.report(job, model.window // 3)
        return planner.request(job, tool_calls.specs(job))

    briefing.brief(job, model.window // 4)
    await strategy_for(model).think(job, model, [*tool_calls.specs(job), planner.tool(job)], compose)


def _new_steps(job: Job, calls: list[Call]) -> list[Step]:
    """The plan as the model's `make_plan` call changes it. Raises a Problem, for the model, if it cannot be used."""
    steps = plans.joined(job.state, job.plan.steps, validation.checked(job, planner.read_plan(job, calls)))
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
