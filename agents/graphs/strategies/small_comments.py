"""A small model sees to one comment at a time, and is shown only the text that it is about, so the rest stays."""

from teamroom.agents.graphs import briefing
from teamroom.agents.graphs.checks import feedback
from teamroom.agents.graphs.strategies import small_calls, small_moves
from teamroom.agents.models.messages import Request, Turn, tokens
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of
from teamroom.agents.run.state.log import Outcome
from teamroom.workspace.citations import sentences
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.journal.events import Call
from teamroom.workspace.review.comments import Comment


async def revise(job: Job) -> bool:
    """Have the model write again the text of the next open comment. False if it has had a try at each."""
    if job.seat or job.section or job.deliverable not in (None, "file") or "edit_document" not in job.tools:
        return False
    found = [(comment, file) for comment, file in feedback.open_comments(job) if _is_short(comment, file)]
    tries = small_moves.calls(job, "edit_document", since=max(job.chat.steered, job.retries.set_back))
    in_vain = sum(each.arguments.get("old") == each.arguments.get("new") or not each.ok for each in tries)
    if in_vain >= len(found) or feedback.refusal(job):
        return False
    await _rewrite(job, *found[in_vain])
    return True


def too_long(job: Job) -> list[str]:
    """The files with a comment on more text than can be written again, which are to be edited as for any request."""
    return [comment.file_name for comment, file in feedback.open_comments(job) if not _is_short(comment, file)]


def _is_short(comment: Comment, file: Unmarked) -> bool:
    quote = file.text[slice(*comment.span)].strip()
    return bool(quote) and tokens(quote) <= small_calls.BUDGET


async def _rewrite(job: Job, comment: Comment, file: Unmarked) -> None:
    quote, known = file.text[slice(*comment.span)].strip(), job.state.sources
    ids = tuple(id for id in sentences.ids_in(quote) if id in known)
    passages = briefing.cited_passages(job, Outcome(True, "", sources=ids), small_calls.BUDGET)
    asked = small_calls.instruction(job, "comment", text=quote, comment=comment.text)
    request = Request(
        small_calls.instruction(job, "lead"),
        [Turn("user", "\n\n".join([*passages, asked]))],
        max_tokens=tokens(quote) * 2 + small_calls.LONGEST // 2,
        temperature=0.7 if job.retries.set_back else 0,
        grammar=r'root ::= "<text>\n" [^\x00]*',
        enough=lambda text: "</text>" in text,
    )

    def as_call(text: str) -> Call:
        new = text.partition("</text>")[0].removeprefix("<text>").strip()
        start, end = file.in_whole((at := file.text.index(quote, comment.span[0]), at + len(quote)))
        whole = file.whole if new == quote or "</text>" not in text else file.whole[:start] + new + file.whole[end:]
        return call_of("edit_document", file_name=comment.file_name, old=file.whole, new=whole)

    await small_calls.write_out(job, request, as_call)
