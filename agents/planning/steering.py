"""What a supervisor does about steers: plan again, or reopen the finished steps of whoever was addressed."""

from teamroom.agents import deliverables
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.run_state import RunState
from teamroom.agents.teams.roster import Roster
from teamroom.workspace.journal.events import EVERYONE, Steer


def calls_for_a_plan(job: Job) -> bool:
    """Whether a new steer to the whole team means that the model must revise its plan."""
    return job.plan.by_model and any(steer.id not in job.plan.steers for steer in job.inbox.unread_steers())


def overtaken(job: Job) -> set[str]:
    """The ids of steps that ended before a steer to someone who worked on them."""
    state = job.state
    planned_for = job.inbox.steers() if job.plan.by_model else []
    steers = [steer for steer in state.steers.values() if not steer.caught and steer not in planned_for]
    found = set()
    for step in job.plan.steps if steers else []:
        log = state.logs.get(step.id)
        if log and log.result and step.state in ("done", "failed"):
            addressed = (EVERYONE, *log.work.members)
            if any(steer.seq > log.result.seq and steer.to in addressed for steer in steers):
                found.add(step.id)
    return found


def discredited(job: Job) -> set[str]:
    """The ids of steps that ended before the person rejected one of their sources."""
    rejected, found = job.run.sources.rejected, set()
    for step in job.plan.steps if rejected else ():
        if step.state == "done" and (result := job.state.logs[step.id].result):
            origins = (origin for id in result.sources for origin in job.state.sources[id].origins)
            if any(rejected.get(origin, 0) > result.seq for origin in origins):
                found.add(step.id)
    return found


def to_reopen(job: Job) -> set[str]:
    return overtaken(job) | discredited(job)


def has_step_in_hand(roster: Roster, state: RunState, name: str, under: str | None = None) -> bool:
    """Whether a running step is this member's, or is on its way down to them."""
    for step in state.logs[under].plan.steps if under in state.logs else []:
        log = state.logs.get(step.id)
        log = log if log and log.round == step.round else None
        if step.state != "running" or (log and log.result):
            continue
        if log and log.plan.steps:
            is_handed_down = has_step_in_hand(roster, state, name, step.id)
        else:
            kind = deliverables.named(step.deliverable)
            is_handed_down = roster.holds(step.owner, name) and bool(kind.tools()) and kind.can_be_made_by(roster, name)
        if step.owner == name or is_handed_down:
            return True
    return False


def unclaimed(job: Job) -> list[Steer]:
    """The steers that have been delivered to nobody. The top supervisor must see to them once the work is over."""
    state = job.state
    return [steer for steer in state.steers.values() if steer.id not in state.delivered and job.step is None]


def is_pending(job: Job) -> bool:
    """Whether some steer has yet to be acted on, so that the team may not finish."""
    return bool(job.inbox.unread_steers() or to_reopen(job) or unclaimed(job))
