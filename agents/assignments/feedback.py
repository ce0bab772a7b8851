"""Whether the person's comments have led to a change, and whether they have refused one."""

from teamroom.agents.run.job import Job
from teamroom.agents.run.state.steps import is_within
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.review import comments
from teamroom.workspace.review.comments import Comment
from teamroom.workspace.text.wording import one_line


def open_comments(job: Job) -> list[tuple[Comment, Unmarked]]:
    """The run's comments whose text no agent has changed, each with its file."""
    found = comments.with_ids(job.run.services.journal, job.state.comments)
    return [(comment, file) for comment, file in found if not comment.answered]


def unanswered(job: Job) -> list[str]:
    """A sentence for each open comment."""
    return [
        f"{each.file_name} has not changed where the comment “{one_line(each.text, 100)}” is."
        for each, _ in open_comments(job)
    ]


def refusal(job: Job) -> str:
    """A sentence on what the person has refused this job or a step under it since their last steer, or ""."""
    since = max((steer.seq for steer in job.state.steers.values()), default=0)
    refused = [
        ask
        for ask in job.state.asks.values()
        if (ask.kind, ask.verdict) == ("approval", "deny")
        and ask.seq > max(since, job.log.first_seq)
        and is_within(ask.step, job.step)
    ]
    return f"You refused: {refused[-1].text}" if refused else ""
