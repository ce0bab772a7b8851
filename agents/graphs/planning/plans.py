"""A plan's steps: checking a new list, joining it to the old one, and what can run or must run again."""

import difflib
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from teamroom.agents.graphs.checks import deliverables
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import Log
from teamroom.agents.run.state.run_state import RunState
from teamroom.agents.teams.roster import Team
from teamroom.agents.tools.records import SEARCHES
from teamroom.workspace.citations.sentences import URL
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal.events import Deliverable, Step


def members(job: Job) -> list[str]:
    """The members that can be given steps. A lone agent with a plan (journal format 1) is its own only member."""
    return job.member.members if isinstance(job.member, Team) else [job.name]


def able(job: Job, deliverable: Deliverable) -> list[str]:
    """The members that can deliver this."""
    roster = job.roster
    return [
        name for name in members(job) if deliverable == "reply" or deliverable in deliverables.of_member(roster, name)
    ]


def suited(job: Job, deliverable: Deliverable, task: str) -> list[str]:
    """The able members that best suit a task. A finding goes to a page reader if it has a link, or else a searcher."""
    names = able(job, deliverable)
    if deliverable != "finding":
        return names
    tools = {name: {tool for agent in job.roster.agents_in(name).values() for tool in agent.tools} for name in names}
    searchers = [name for name in names if tools[name] & set(SEARCHES)]
    readers = [name for name in names if name not in searchers and "scrape_webpage" in tools[name]]
    return (readers if URL.search(task) else []) or searchers or names


def agent_for(job: Job, tool: str) -> str | None:
    """The first agent at any depth who has this tool."""
    return next((name for name, agent in job.roster.agents_in(job.name).items() if tool in agent.tools), None)


def full_id(job: Job, id: str) -> str:
    """A step's id made unique in its run: in a nested plan, it starts with the id of the step that the plan serves."""
    prefix = f"{job.step}." if job.step else ""
    return prefix + (id.strip().removeprefix(prefix).replace(".", "-") or "-")


def checked(job: Job, steps: list[Step]) -> list[Step]:
    """The steps with obvious slips corrected. Any other fault raises a Problem that says how to plan again."""
    ids = [step.id for step in steps]
    known = {*ids, *(step.id for step in job.plan.steps if step.state == "done")}
    if len(set(ids)) < len(ids):
        raise Problem("Two steps have the same id. Give each its own.")
    for step in steps:
        if not step.task.strip():
            raise Problem(f"Step {step.id} has no task. Say what its owner is to do.")
        if unknown := [id for id in step.after if id not in known]:
            raise Problem(f"Step {step.id} comes after {unknown[0]}, which is not in the plan.")
    try:
        order = list(TopologicalSorter({step.id: step.after for step in [*job.plan.steps, *steps]}).static_order())
    except CycleError as error:
        raise Problem(f"Steps {', '.join(error.args[1][1:])} wait for each other. Break the circle.") from None
    corrected, writers = {}, dict[str, str]()
    for step in sorted(steps, key=lambda step: order.index(step.id)):
        step = replace(step, owner=_owner(job, step), file_name=_file_name(job, step))
        step = _spread(step)
        if name := step.file_name:  # two steps that write one file take turns
            if name in writers and writers[name] not in step.after:
                step = replace(step, after=(*step.after, writers[name]))
            writers[name] = step.id
        corrected[step.id] = step
    return [corrected[id] for id in ids]


def joined(state: RunState, old: list[Step], new: list[Step]) -> list[Step]:
    """Merge a new plan into the old one.

    Finished steps stay, unless they have new instructions. Unfinished ones stay only if they are listed again.
    """
    listed = {step.id: step for step in new}
    steps, changed = [], set()
    for step in old:
        again = listed.pop(step.id, None)
        if again and (identity(again) != identity(step) or step.state == "failed"):
            steps.append(replace(again, round=step.round))
            changed.add(step.id)
        elif again or step.state in ("done", "failed", "cancelled"):
            steps.append(replace(step, after=again.after) if again and step.state == "pending" else step)
    return reopened(state, [*steps, *listed.values()], changed | set(listed))


def reopened(state: RunState, steps: list[Step], ids: set[str]) -> list[Step]:
    """The plan with these steps, and all that depend on them, to be done again."""
    stay_cancelled = {step.id for step in steps if step.state == "cancelled"}
    again = with_dependents(steps, ids) - (set() if stay_cancelled & ids else stay_cancelled)
    return [
        replace(step, state="pending", round=_next_round(state, step)) if step.id in again else step for step in steps
    ]


def cancelled(steps: list[Step], id: str) -> list[Step]:
    """The plan with this step, and all that depend on it, cancelled unless they are done."""
    gone = with_dependents(steps, {id})
    return [replace(step, state="cancelled") if step.id in gone and step.state != "done" else step for step in steps]


def with_dependents(steps: list[Step], ids: set[str]) -> set[str]:
    found = set(ids)
    while more := {step.id for step in steps if step.id not in found and found.intersection(step.after)}:
        found |= more
    return found


def ready(steps: list[Step]) -> list[Step]:
    done = {step.id for step in steps if step.state == "done" or (step.optional and step.state == "failed")}
    return [step for step in steps if step.state == "pending" and done.issuperset(step.after)]


def is_settled(steps: list[Step]) -> bool:
    """No step is running, and none could start."""
    return not ready(steps) and all(step.state != "running" for step in steps)


def unmet(state: RunState, log: Log) -> list[Step]:
    """The steps that are not done, less each failed one that a step of its kind, planned afterwards, made good."""
    spare, found = [step for step in log.plan.steps if step.state == "done"], []
    for step in log.plan.steps:
        outcome = state.logs[step.id].outcome if step.state == "failed" else None
        stand_ins = [
            other
            for other in spare
            if outcome and other.deliverable == step.deliverable and log.plan.added_at[other.id] > outcome.seq
        ]
        if stand_ins:
            spare.remove(stand_ins[0])
        elif step.state != "done":
            found.append(step)
    return found


def lost(job: Job) -> set[str]:
    """The ids of finished steps whose saved files have all gone since."""
    done = [step.id for step in job.plan.steps if (step.deliverable, step.state) == ("file", "done")]
    saved = {id: [name for name, change in job.state.logs[id].evidence.files.items() if change.hash] for id in done}
    return {id for id, names in saved.items() if names and not any(map(job.folder.has, names))}


def _next_round(state: RunState, step: Step) -> int:
    log = state.logs.get(step.id)
    return max(log.round + 1 if log else 1, step.round + (step.state == "running"))


def identity(step: Step) -> tuple[object, ...]:
    """The fields that must match for two steps to be the same work."""
    return step.task, step.owner, step.deliverable, step.file_name, step.spread


def _owner(job: Job, step: Step) -> str:
    if step.deliverable == "reply" and step.owner == job.name:
        return step.owner
    names = {name.casefold(): name for name in members(job)}
    near = difflib.get_close_matches(step.owner.casefold().strip("@# "), names, n=1, cutoff=0.8)
    capable = able(job, step.deliverable)
    if near and names[near[0]] in capable:
        return names[near[0]]
    if len(capable) == 1 or (capable and job.retries.strikes):
        return capable[0]
    if not capable:
        raise Problem(f"Nobody in {job.name} can deliver a {step.deliverable}, which step {step.id} needs.")
    raise Problem(f"{step.owner} cannot own step {step.id}. {suggest(step.owner, capable)}")


def _spread(step: Step) -> Step:
    """The step, less a `spread` that does not fit: only a finding goes over sources, and only a file over sections."""
    if (step.spread, step.deliverable) == ("sections", "file") and step.file_name:
        return step
    if step.spread == "sections" and step.deliverable == "file":
        raise Problem(f"Step {step.id} is spread over sections, so it needs a file_name.")
    return step if (step.spread, step.deliverable) == ("sources", "finding") else replace(step, spread=None)


def _file_name(job: Job, step: Step) -> str | None:
    if step.file_name and step.deliverable in ("file", "outline"):
        return job.folder.locate(step.file_name)[0]
    return None
