"""A small model deals with the comments that people left in a Word file: one at a time, seeing only its paragraph."""

from itertools import starmap

from teamroom.agents import prompts
from teamroom.agents.models.messages import Reply, Request, Turn, record, tokens
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of, journal_reply
from teamroom.agents.small.prompting import BUDGET, ask, render, task_and_steers
from teamroom.workspace.review import editable
from teamroom.workspace.text.wording import one_line


async def deal_with(job: Job, name: str) -> bool:
    """Journal one edit with a reply to each open comment. False if there is none, or the request is for other work."""
    content = job.run.files.peek(name) or b""
    threads = [e for e in editable.threads(content, name) if not (e.is_resolved or e.remarks[-1].author == job.name)]
    if not threads:
        return False
    request = task_and_steers(job)
    asked = Request(render(job, "on_comments"), [Turn("user", f"Request: {request}")], schema_name="on_comments")
    if (said := await ask(job, asked, record(mentions_comments={"type": "boolean"}))) is None:
        return True
    if said.get("mentions_comments") is not True:
        return False
    old = editable.decode(content, name)
    lines, replies = old.split("\n"), []
    for thread in threads:
        at, remarks = old.count("\n", 0, thread.span[0]), " ".join(each.text for each in thread.remarks)
        if (revised := await _revise(job, lines[at], old[slice(*thread.span)], remarks)) is None:
            return True
        new, answer = revised
        reply = f"Not changed. {answer}".strip() if new == lines[at] else "Changed: see the tracked change."
        lines[at] = new
        replies.append({"comment": thread.number, "text": reply})
    edit = {"old": old, "new": new} if (new := "\n".join(lines)) != old else {}
    journal_reply(job, Reply(calls=[call_of("edit_document", file_name=name, replies=replies, **edit)]))
    return True


async def _revise(job: Job, paragraph: str, quote: str, comment: str) -> tuple[str, str] | None:
    """The paragraph as the comment would have it, and the model's answer. None if the job must think again."""
    shown = f"Paragraph: {paragraph}\nComment on “{one_line(quote, 200)}”: {one_line(comment, BUDGET)}"
    turns = [*starmap(Turn, prompts.examples("comment")), Turn("user", shown)]
    asked = Request(render(job, "word_comment"), turns, schema_name="comment", max_tokens=tokens(paragraph) * 2 + 200)
    answer, text = {"type": "string", "maxLength": 200}, {"type": ["string", "null"]}
    if (said := await ask(job, asked, record(answer=answer, paragraph=text))) is None:
        return None
    return " ".join(str(said.get("paragraph") or "").splitlines()) or paragraph, str(said.get("answer") or "")
