"""What a supervisor does about steers: plan again, or reopen the finished steps of whoever was addressed."""

from teamroom.agents.graphs.checks import deliverables
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.run_state import RunState
from teamroom.agents.teams.roster import Roster
from teamroom.workspace.journal.events import EVERYONE, Steer


def calls_for_a_plan(job: Job) -> bool:
    """Whether a new steer to the whole team means that the model must revise its plan."""
    return job.plan.by_model and any(steer.id not in job.plan.heard for steer in job.unheard())


def overtaken(job: Job) -> set[str]:
    """The ids of steps that ended before a steer to someone who worked on them."""
    state = job.state
    planned_for = job.steers() if job.plan.by_model else []
    steers = [steer for steer in state.steers.values() if not steer.caught and steer not in planned_for]
    found = set()
    for step in job.plan.steps if steers else []:
        log = state.logs.get(step.id)
        if log and log.outcome and step.state in ("done", "failed"):
            addressed = (EVERYONE, *log.evidence.members)
            if any(steer.seq > log.outcome.seq and steer.to in addressed for steer in steers):
                found.add(step.id)
    return found


def discredited(job: Job) -> set[str]:
    """The ids of steps that ended before the person rejected one of their sources."""
    state, rejected = job.state, job.sources.rejected
    outcomes = {step.id: state.logs[step.id].outcome for step in job.plan.steps if rejected and step.state == "done"}
    return {
        id
        for id, outcome in outcomes.items()
        if outcome
        and any(
            rejected.get(each, 0) > outcome.seq for source in outcome.sources for each in state.sources[source].origins
        )
    }


def to_reopen(job: Job) -> set[str]:
    return overtaken(job) | discredited(job)


def has_step_in_hand(roster: Roster, state: RunState, name: str, under: str | None = None) -> bool:
    """Whether a running step is this member's, or is on its way down to them."""
    for step in state.logs[under].plan.steps if under in state.logs else []:
        log = state.logs.get(step.id)
        begun = log is not None and log.round == step.round
        if step.state != "running" or (log and begun and log.outcome):
            continue
        if step.owner == name:
            return True
        if log and begun and log.plan.steps:
            if has_step_in_hand(roster, state, name, step.id):
                return True
        elif any(name in path for path in roster.walk(step.owner)) and step.deliverable in deliverables.of_member(
            roster, name
        ):
            return True
    return False


def unclaimed(job: Job) -> list[Steer]:
    """The steers that have been delivered to nobody. The top supervisor must see to them once the work is over."""
    state = job.state
    return [steer for steer in state.steers.values() if steer.id not in state.delivered and job.step is None]


def is_pending(job: Job) -> bool:
    """Whether some steer has yet to be acted on, so that the team may not finish."""
    return bool(job.unheard() or to_reopen(job) or unclaimed(job))
