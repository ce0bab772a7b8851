"""A small model changes a file, as the person's request or a comment asks. It retypes as little of it as it can."""

import re
from difflib import SequenceMatcher, get_close_matches

from teamroom.agents import deliverables
from teamroom.agents.assignments import feedback
from teamroom.agents.deliverables import file
from teamroom.agents.models.messages import Schema, tokens
from teamroom.agents.run import attachments, structured, tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.small.prompting import BUDGET, call, question, render, request, task_and_steers
from teamroom.workspace.citations import sentences
from teamroom.workspace.journal.events import Outcome
from teamroom.workspace.review import editable
from teamroom.workspace.text.wording import one_line

OPENING = 80
"""The characters by which the model names a line, which may be a long paragraph."""


async def edit(job: Job, name: str) -> None:
    """Have the model name the lines that may change, and retype a short file, or that stretch of a long one."""
    old, tries = file.text_of(job, name) or "", job.chat.calls("edit_document", since=job.chat.steered)
    if any(each.arguments == {"file_name": name, "old": old, "new": old} for each in tries):  # or it invents a change
        is_changed = any(each.outcome is Outcome.SAVED and each.arguments.get("old") != old for each in tries)
        ending = render(job, "changed" if is_changed else "unchanged", file_name=name, unmet=job.retries.feedback)
        return job.end(False, ending)
    if await _answer_word_comments(job, name):
        return None
    lines = old.removesuffix("\n").split("\n")
    start, end = 0, len(lines)
    if tokens(old) > BUDGET // 2:
        named = _named(lines, await _ask_edit(job, name, lines, retypes=False))
        places = [lines.index(each) for each in named] or [end - 1]
        start, end = max(min(places) - 2, 0), max(places) + 3
    said = await _ask_edit(job, name, part := lines[start:end], retypes=True)
    typed = "\n".join(map(str, given)).strip("\n").splitlines() if isinstance(given := said.get("text"), list) else []
    has_lost_some = not typed or (said.get("deletes_an_item") is False and len(typed) < len(part))
    new = "\n".join([*lines[:start], *merged(part, typed, [] if has_lost_some else _named(part, said)), *lines[end:]])
    return call(job, "edit_document", file_name=name, old=old, new=f"{new}\n" if old.endswith("\n") else new)


async def _ask_edit(job: Job, name: str, lines: list[str], *, retypes: bool) -> structured.Fields:
    """An unwanted `text` is held empty. Were it left out, the model would go on naming lines in its place."""
    turns = request(job, "", files={name: "\n".join(lines)}, label=render(job, "edit_label", file_name=name)).turns
    openings = list(dict.fromkeys(each.strip()[:OPENING] for each in lines if each.strip()))
    fields: dict[str, Schema] = {"change": {"type": "string", "maxLength": 120}, "deletes_an_item": {"type": "boolean"}}
    fields["lines"] = {"type": "array", "items": {"enum": openings}, "maxItems": len(openings)}
    fields["text"] = {"type": "array", "items": {"type": "string"}} | ({} if retypes else {"maxItems": 0})
    return await question(job, "edit", "\n\n".join(turn.text for turn in turns), **fields)


def _named(lines: list[str], said: structured.Fields) -> list[str]:
    return [each for each in lines if isinstance(said.get("lines"), list) and each.strip()[:OPENING] in said["lines"]]


def merged(old: list[str], new: list[str], named: list[str]) -> list[str]:
    """The new lines, with each old one put back that was dropped, and not named, reworded or split up."""
    fresh, result = [line for line in new if line not in old], list[str]()
    fresh_words = set(re.findall(r"\w+", " ".join(fresh)))

    def is_lost(line: str) -> bool:
        words = set(re.findall(r"\w+", line))
        is_split = bool(words) and words <= fresh_words
        return not (line in (*new, *named) or get_close_matches(line, fresh) or is_split)

    for _, first, last, new_first, new_last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        result += [*filter(is_lost, old[first:last]), *new[new_first:new_last]]
    return result


async def revise(job: Job) -> bool:
    """Rewrite the text under the person's next open comment. False once each comment has had a try."""
    may_edit = deliverables.FILE in deliverables.of(job) and "edit_document" in tool_calls.offered(job)
    tries = job.chat.calls("edit_document", since=max(job.chat.steered, job.retries.retried_at))
    in_vain = sum(e.outcome is not Outcome.SAVED or e.arguments.get("old") == e.arguments.get("new") for e in tries)
    if not (left := feedback.open_comments(job)[in_vain:] if may_edit else []) or feedback.refusal(job):
        return False
    comment, text = left[0]
    quote = text.text[slice(*comment.span)].strip() or text.text.strip()
    start, end = text.in_whole((at := text.text.find(quote, comment.span[0]), at + len(quote)))
    new, _ = await _revised(job, quote, quote, comment.text)
    whole = text.whole[:start] + new + text.whole[end:] if new != quote else text.whole
    call(job, "edit_document", file_name=comment.file_name, old=text.whole, new=whole)
    return True


async def _answer_word_comments(job: Job, name: str) -> bool:
    """Make one edit with a reply to each open comment. False if there is none, or the request is for other work."""
    content, asked = job.run.files.peek(name) or b"", f"Request: {task_and_steers(job)}"
    threads = [e for e in editable.threads(content, name) if not (e.is_resolved or e.remarks[-1].author == job.name)]
    said = await question(job, "on_comments", asked, mentions_comments={"type": "boolean"}) if threads else {}
    if said.get("mentions_comments") is not True:
        return False
    old = editable.decode(content, name)
    lines, replies = old.split("\n"), []
    for thread in threads:
        at, remarks = old.count("\n", 0, thread.span[0]), " ".join(each.text for each in thread.remarks)
        new, answer = await _revised(job, lines[at], old[slice(*thread.span)], remarks)
        reply = f"Not changed. {answer}".strip() if new == lines[at] else "Changed: see the tracked change."
        lines[at] = " ".join(new.splitlines())
        replies.append({"comment": thread.number, "text": reply})
    change = {"old": old, "new": new} if (new := "\n".join(lines)) != old else {}
    call(job, "edit_document", file_name=name, replies=replies, **change)
    return True


async def _revised(job: Job, paragraph: str, quote: str, comment: str) -> tuple[str, str]:
    """The paragraph as a comment on `quote` would have it, and the model's answer to the comment."""
    shown = attachments.passages(job.run, sentences.ids_in(paragraph), BUDGET)
    shown += [f"Paragraph: {paragraph}", f"Comment on “{one_line(quote, 200)}”: {one_line(comment, BUDGET)}"]
    answer, text = {"type": "string", "maxLength": 200}, {"type": ["string", "null"]}
    said = await question(job, "comment", "\n".join(shown), answer=answer, paragraph=text)
    return str(said.get("paragraph") or paragraph), str(said.get("answer") or "")
