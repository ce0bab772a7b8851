"""What a plan has come to: its steps' results, and what is still undone."""

from teamroom.agents import deliverables
from teamroom.agents.planning import plans
from teamroom.agents.run.job import Job
from teamroom.workspace.journal.events import Step
from teamroom.workspace.text.wording import one_line


def text(job: Job) -> str:
    """The results of the finished steps, each once."""
    done = [job.state.logs[step.id].result for step in job.plan.steps if step.state == "done"]
    return "\n".join(dict.fromkeys(result.text for result in done if result))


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
    has_acted_since = step.state != "cancelled" and job.log.calls.acted >= _last_end(job)
    return has_acted_since and deliverables.named(step.deliverable).is_made_by_lead(job, step)
