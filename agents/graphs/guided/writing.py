"""A file or an outline: the model writes plain text, and code saves it."""

from dataclasses import replace

from teamroom.agents import prompts
from teamroom.agents.graphs import claims, requests
from teamroom.agents.graphs.guided import asking, drafts, grounding
from teamroom.agents.models import window
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Reply, Request
from teamroom.agents.run.consult import call_of, consult, journal_reply
from teamroom.agents.run.job import Job
from teamroom.agents.teams.roster import Agent
from teamroom.agents.tools.changes import is_stale
from teamroom.agents.tools.documents import load


async def draft(job: Job, agent: Agent, model: Model) -> None:
    name, log = asking.target(job), job.log
    content = job.run.files.peek(name)
    current = "" if content is None else load(job, name)[1].strip()
    if is_stale(job, name, content) and "read_document" in agent.tools:
        journal_reply(job, Reply(calls=[call_of("read_document", file_name=name)]))
        return
    its_own = name in log.evidence.files or (log.previous is not None and name in log.previous.files)
    if its_own and name not in log.evidence.files and (log.new_inputs or not job.steers()):
        current = ""  # its earlier draft is no guide: the facts have changed, or the person wants another go
    elif requests.starts_afresh(job.task, name) and not its_own:
        current = ""
    if window.tokens(current) > model.window // 3:
        job.finish(False, f"{name} is too long for this model to rewrite. Use a model with a larger window.")
        return
    material = asking.material(job, model)

    def change() -> str:
        return " ".join(steer.text for steer in job.steers()) if its_own else asking.orders(job)

    def compose() -> Request:
        if not current:
            return asking.prose(
                job, agent, [*material, requests.for_the_writer(asking.orders(job), asking.files_shown(job))]
            )
        request = asking.prose(job, agent, [*material, prompts.render("guided_change", text=current, change=change())])
        return replace(request, max_tokens=asking.LONGEST + window.tokens(current))

    def save(reply: Reply) -> None:
        tidy(reply)
        if reply.calls or claims.is_hollow(reply.text) or reply.text.split() == current.split():
            return
        if left_out(job, reply.text):
            return
        if job.deliverable == "outline":
            reply.calls = [call_of("create_outline", file_name=name, points=drafts.outline_points(reply.text))]
        else:
            text = drafts.revised(current, reply.text, change())
            reply.calls = [call_of("write_document", file_name=name, content=text + "\n")]

    await consult(job, compose, save)


def left_out(job: Job, text: str) -> str:
    """A complaint about findings that a document ignores. A steer may have made them beside the point."""
    found = [each for each in job.inputs if each.step.deliverable == "finding" and not job.steers()]
    if job.deliverable != "file" or all(grounding.is_used(each.outcome.text, each.step.task, text) for each in found):
        return ""
    return "The text must use all of this: " + " ".join(grounding.uncited(each.outcome.text) for each in found)


def tidy(reply: Reply) -> None:
    reply.text = drafts.document(reply.text)
