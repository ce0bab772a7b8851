"""Whether the person's comments, in teamroom or in a Word file, have been seen to, and what they have refused."""

from teamroom.agents.claims import word_texts
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.steps import is_within
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.review import comments, editable
from teamroom.workspace.review.comments import Comment
from teamroom.workspace.text.wording import listed, one_line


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


def unreplied(job: Job, *, only_own: bool = False) -> list[str]:
    """A sentence for each Word file whose comments lack replies. `only_own` leaves out those that its steps edited."""
    lines = []
    for name, change in job.log.work.files.items():
        if editable.is_word(name) and (change.step == job.step or not only_own):
            numbers = _open_word_comments(job, name)
            if len(numbers) == 1:
                lines.append(f"In {name}, comment {numbers[0]} has no reply.")
            elif numbers:
                lines.append(f"In {name}, comments {listed(list(map(str, numbers)))} have no reply.")
    return lines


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


def _open_word_comments(job: Job, name: str) -> list[int]:
    """The numbers of a file's open comments, if the run has taken any up: by a reply, or by a change where one is."""
    run, content = job.run, word_texts.content_of(job.run, name)
    agents = run.files.versions.agents_of(name)
    unresolved = (each for each in editable.threads(content, name) if not each.is_resolved)
    waiting = [each for each in unresolved if each.remarks[-1].author not in agents]
    if not (content and waiting):
        return []
    now, before = editable.decode(content, name), editable.word_contents_if_any(word_texts.at_start(run, name), name)
    lines, old = now.split("\n"), set(before.text.split("\n") if before else ())
    spans = (each.span for each in waiting)
    commented = (lines[now.count("\n", 0, start) : now.count("\n", 0, end) + 1] for start, end in spans)
    is_taken_up = word_texts.answered(run, name) or any(line not in old for some in commented for line in some)
    return [each.number for each in waiting] if is_taken_up else []
