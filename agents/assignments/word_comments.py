"""Whether the comments that people left in a Word file have had their replies."""

from teamroom.agents.claims import word_texts
from teamroom.agents.run.job import Job
from teamroom.workspace.review import editable
from teamroom.workspace.text.wording import listed


def unreplied(job: Job, name: str) -> list[int]:
    """The numbers of a file's open comments, if the run has taken any up: by a reply, or by a change where one is."""
    run, content = job.run, word_texts.content_of(job.run, name)
    agents = run.files.versions.agents_of(name)
    waiting = [
        each for each in editable.threads(content, name) if not (each.is_resolved or each.remarks[-1].author in agents)
    ]
    if not (content and waiting):
        return []
    now, before = editable.decode(content, name), editable.word_contents_if_any(word_texts.at_start(run, name), name)
    lines, old = now.split("\n"), set(before.text.split("\n") if before else ())
    spans = (each.span for each in waiting)
    commented = (lines[now.count("\n", 0, start) : now.count("\n", 0, end) + 1] for start, end in spans)
    is_taken_up = word_texts.answered(run, name) or not all(map(old.issuperset, commented))
    return [each.number for each in waiting] if is_taken_up else []


def lacking(job: Job, *, only_own: bool = False) -> list[str]:
    """A sentence for each Word file that has such comments. `only_own` leaves out those that the job's steps edited."""
    names = (name for name, change in job.log.work.files.items() if not only_own or change.step == job.step)
    found = {name: unreplied(job, name) for name in names if editable.is_word(name)}
    return [
        f"In {name}, comment {numbers[0]} has no reply."
        if len(numbers) == 1
        else f"In {name}, comments {listed(list(map(str, numbers)))} have no reply."
        for name, numbers in found.items()
        if numbers
    ]
