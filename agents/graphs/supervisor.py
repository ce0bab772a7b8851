"""A supervisor at work: do simple work itself, or plan and hand out the steps; then plan again or answer."""

from msgspec.structs import replace

from teamroom.agents.graphs import briefs, graph, plan_review, planner, plans, steering, strategies, tool_loop, verdict
from teamroom.agents.models.messages import Request
from teamroom.agents.run.job import Job
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Call, Plan, Setback, Step

MOST_PLANS = 6
"""Since the last steer. It ends a cycle whose every turn looks new."""


def choose(job: Job) -> graph.Move:
    log = job.log
    if log.reply:
        return act if _own_calls(job) else adopt
    if log.plan is None and (log.steps or _sole_owner(job)):
        return hand_over
    if not log.approved:
        return seek_approval
    has_news = log.owes_reply or not log.steps or log.acted > log.replied
    if steering.calls_for_a_plan(job) or (has_news and not job.exhausted()):
        return plan
    if steering.to_reopen(job) or plans.ready(log.steps) or any(step.state == "running" for step in log.steps):
        return dispatch
    return wrap_up


async def hand_over(job: Job) -> None:
    """Plan with no model: give the step to the one member who can do it, or take up last round's plan."""
    state, steps = job.run.state, job.log.steps
    if steps:
        undone = {step.id for step in steps if step.state != "done"}
        replanning = steering.calls_for_a_plan(job) or (job.step is None and not verdict.is_one_reply(job))
        again = steering.to_reopen(job) | undone or (set() if replanning else {step.id for step in steps})
    else:
        id, owner = plans.full_id(job, "1"), _sole_owner(job)
        assert job.deliverable and owner
        steps, again = (
            [Step(id=id, task=job.task, owner=owner, deliverable=job.deliverable, file_name=job.file_name)],
            {id},
        )
    job.emit(Plan(steps=plans.reopened(state, steps, again), made_by="code"))


async def plan(job: Job) -> None:
    model = await job.model()
    await job.run.crews[job].dismiss(job.run.crews[job].surplus())

    def compose() -> Request:
        for steer in steering.unclaimed(job) if job.log.replies and verdict.is_settled(job.log.steps) else []:
            job.deliver(steer)
        briefs.report_changes(job)
        if job.log.steps:
            planner.report(job, model.window // 3)
        return planner.request(job, tool_loop.offered(job))

    briefs.brief(job, model.window // 4)
    await strategies.of(model).think(job, model, [*tool_loop.offered(job), planner.tool(job)], compose)


async def act(job: Job) -> None:
    await tool_loop.carry_out(job, _own_calls(job))


async def adopt(job: Job) -> None:
    """Act on the model's reply: a plan, or the team's answer."""
    model, log = await job.model(), job.log
    if log.reply and not log.reply.calls:
        await job.contract()
    if not log.reply:
        return
    try:
        if log.reply.calls:
            steps = plans.joined(job.run.state, log.steps, plans.checked(job, planner.steps(job, log.reply.calls)))
            if verdict.is_settled(steps) or log.plans >= MOST_PLANS or (log.plans and job.run.state.stalled):
                raise Problem("That plan has nothing new to do. Give your final answer.")
        elif log.reply.as_json:  # a plan in the form of an earlier release, which was resumed
            raise Problem(f"Call {planner.MAKE_PLAN}.")
        elif verdict.has_seen_the_end(job) and not steering.is_pending(job):
            await verdict.accept_answer(job, log.reply.text, strategies.of(model).claim_returns)
            return
        else:  # words while there is work to do mean that the plan stands
            steps = log.steps
    except Problem as problem:
        job.emit(Setback(text=str(problem)))
    else:
        job.emit(
            plan_review.proposal(job, steps)
            if plan_review.is_needed(job, steps)
            else Plan(steps=steps, made_by="model")
        )


async def seek_approval(job: Job) -> None:
    await job.run.crews[job].dismiss(job.run.crews[job].surplus())
    await job.contract()
    await plan_review.ask(job)


async def dispatch(job: Job) -> None:
    crew = job.run.crews[job]
    if again := steering.to_reopen(job):
        job.emit(Plan(steps=plans.reopened(job.run.state, job.log.steps, again)))
    elif surplus := crew.surplus():
        await crew.dismiss(surplus)
    else:
        crew.start_ready()
        await job.sleep()


async def wrap_up(job: Job) -> None:
    """No step can run. Decide whether anyone should think again."""
    await job.run.crews[job].dismiss()
    await job.contract()
    log = job.log
    if choose(job) is not wrap_up:
        return
    may_go_on = not job.exhausted() and not job.run.state.stalled and log.plans < MOST_PLANS
    by_person = any(step.state == "cancelled" for step in log.steps)
    reviews = log.by_model and not by_person and not verdict.is_one_reply(job)
    if lost := plans.lost(job):
        job.emit(Plan(steps=plans.reopened(job.run.state, log.steps, lost)))
    elif steering.unclaimed(job) or (may_go_on and reviews):
        await plan(job)
    elif may_go_on and (steps := _reassigned(job)):
        job.emit(Plan(steps=steps, made_by="code"))
    else:
        await verdict.conclude(job)


def _own_calls(job: Job) -> list[Call]:
    """Those of its latest reply that are no plan, and have yet to be carried out."""
    log = job.log
    calls = log.reply.calls if log.reply and job.tools else []
    return [call for call in calls if call.name != planner.MAKE_PLAN and call.id not in log.results]


def _sole_owner(job: Job) -> str | None:
    able = plans.suited(job, job.deliverable, job.task) if job.deliverable else []
    return able[0] if len(able) == 1 else None


def _reassigned(job: Job) -> list[Step] | None:
    """The plan with a failed step given to an able member who has not tried it."""
    for step in job.log.steps:
        untried = [
            name for name in plans.suited(job, step.deliverable, step.task) if name not in job.log.evidence.members
        ]
        if step.state == "failed" and untried and step.owner != job.name and not step.spread:
            steps = [replace(each, owner=untried[0]) if each is step else each for each in job.log.steps]
            return plans.reopened(job.run.state, steps, {step.id})
    return None


work = graph.build("supervisor", [hand_over, plan, act, adopt, seek_approval, dispatch, wrap_up], choose)
