"""What a plan has come to: its steps' results, and what is still undone."""

from teamroom.agents import deliverables
from teamroom.agents.planning import plans
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import JobResult
from teamroom.workspace.journal.events import Step
from teamroom.workspace.text.wording import one_line


def ended(job: Job) -> list[tuple[Step, JobResult]]:
    """Each step that is done or has failed, with its result."""
    steps = (step for step in job.plan.steps if step.state in ("done", "failed"))
    return [(step, result) for step in steps if (result := job.state.steps.result_of(step))]


def text(job: Job) -> str:
    """The results of the steps that are done, each once."""
    return "\n".join(dict.fromkeys(result.text for _, result in ended(job) if result.ok))


def failures(job: Job) -> list[str]:
    """A sentence for each step that is not done, unless the lead has since done its work."""
    found = []
    for step in (step for step in plans.unmet(job.state, job.log) if not _is_made_by_lead(job, step)):
        if step.state == "failed" and (result := job.state.logs[step.id].result):
            found.append(result.text)
        else:
            fate = "Cancelled" if step.state == "cancelled" else "Not started"
            found.append(f"{fate}: “{one_line(step.task, 100)}”.")
    return list(dict.fromkeys(found))


def are_all_seen(job: Job) -> bool:
    """Whether the plan is over and the lead has been shown every result. Only then are its words the answer."""
    return plans.is_settled(job.plan.steps) and _last_end(job) <= job.chat.briefed and not lost(job)


def is_one_reply(job: Job) -> bool:
    """Whether the whole plan was one member's answer, which needs no retelling."""
    steps = [(step.deliverable, step.state) for step in job.plan.steps]
    return steps == [(deliverables.REPLY.name, "done")] and not deliverables.missing(job, None)


def lost(job: Job) -> set[str]:
    """The ids of finished steps whose saved files have all gone since."""
    done = [step.id for step in job.plan.steps if (step.deliverable, step.state) == (deliverables.FILE.name, "done")]
    saved = {id: [name for name, change in job.state.logs[id].work.files.items() if change.hash] for id in done}
    return {id for id, names in saved.items() if names and not any(map(job.run.folder.has, names))}


def _last_end(job: Job) -> int:
    """The seq at which a step last ended."""
    logs = (job.state.logs.get(step.id) for step in job.plan.steps)
    return max((log.result.seq for log in logs if log and log.result), default=0)


def _is_made_by_lead(job: Job, step: Step) -> bool:
    """Whether the lead has used its own tools since the steps ended, to make what this one did not."""
    has_acted_since = step.state != "cancelled" and job.log.calls.acted >= _last_end(job)
    return has_acted_since and deliverables.named(step.deliverable).is_made_by_lead(job, step)
