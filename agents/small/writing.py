"""The long arguments that a small model writes as plain text, since line breaks and length suffer in a tool call."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from difflib import SequenceMatcher, get_close_matches
from itertools import starmap
from pathlib import PurePath

from teamroom.agents import deliverables, prompts
from teamroom.agents.assignments import feedback, word_limit
from teamroom.agents.assignments.section import SectionResearch
from teamroom.agents.assignments.speaking_turn import SpeakingTurn
from teamroom.agents.deliverables import file
from teamroom.agents.models.messages import Reply, Request, Turn, record, tokens
from teamroom.agents.models.wire.json_text import unfenced
from teamroom.agents.planning import planner, validation
from teamroom.agents.run import attachments, tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of, journal_reply
from teamroom.agents.small import lookups, moves, tables, word_comments
from teamroom.agents.small.prompting import (
    BUDGET,
    NEW_NAME,
    ask,
    has_computed,
    material,
    render,
    request,
    task_and_steers,
    write_out,
)
from teamroom.workspace.citations import plain, sentences
from teamroom.workspace.journal.events import Call, Outcome
from teamroom.workspace.text import file_names
from teamroom.workspace.text.wording import fence


async def _reply(job: Job, _: str) -> None:
    work, made, retries = job.assignment, job.log.work, job.retries
    if isinstance(work, SectionResearch) and made.sources:
        return journal_reply(job, Reply(" ".join(f"[{id}]" for id in made.sources)))
    if lookups.is_over_the_pile(job) and (queries := job.chat.calls("query_table")) and not has_computed(job):
        why = queries[-1].result.partition("\n")[0]
        return job.end(False, f"The table is filled, but no query on it gave an answer. {why}")
    if not work.is_turn and _is_reported_by_code(job):
        return journal_reply(job, Reply())
    if job.contract.needs == "search" and not (job.step or material(job)):
        job.warn("With nothing to search, this is from the model's memory. Give documents with --sources.")
    again = retries.rejected_answer if retries.feedback and retries.retried_at > job.chat.steered else ""
    instruction = render(job, "again" if again else _kind_of_answer(job))
    asked = request(job, "" if work.is_turn else instruction, again)
    asked = replace(asked, temperature=0) if job.log.calls.seen and not (again or job.contract.creative) else asked
    limit = work.word_limit if isinstance(work, SpeakingTurn) else None
    return await write_out(job, replace(asked, enough=word_limit.overruns(limit) if limit else None))


def _is_reported_by_code(job: Job) -> bool:
    """Whether files, charts or steps were made or are missing. The model might misreport those, so it says nothing."""
    owed, made = job.assignment.owed(job), job.log.work
    has_a_figure_to_give = not job.step and has_computed(job) and not job.contract.chart
    is_made = (made.files or made.charts) and not has_a_figure_to_give
    is_missing = (owed.files or owed.chart) and deliverables.missing(job, None) and not file.absent_inputs(job)
    return bool(job.plan.steps or is_made or is_missing)


def _kind_of_answer(job: Job) -> str:
    """The key of the instruction that ends the prompt for an answer."""
    made = job.log.work
    if deliverables.FINDING in deliverables.of(job):
        return "finding"
    if has_computed(job):
        return "computed"
    if made.sources and made.tools & {*lookups.TOOLS, "read_source"}:
        return "chanced" if "search_sources" in made.tools and not job.run.sources.given else "grounded"
    return "from_files" if material(job) else "bare"


async def _write(job: Job, name: str) -> None:
    if not (name := name or await _new_name(job)):
        return
    drafts = {each: file.text_of(job, each) or "" for each in (*file.written(job), name) if file.is_draft(job, each)}
    draft = f"<file>\n{plain.bare(text).strip()}\n</file>" if (text := drafts.pop(name, "")) else ""
    kind = "rewrite" if draft else _kind_of_text(job)
    if kind == "write" and job.log.calls.seen and len(job.assignment.owed(job).files) == 1:
        await _write_from_files(job, name)
        return
    asked = replace(_between("file", request(job, render(job, kind, file_name=name), draft, drafts)), file_name=name)
    await write_out(
        job,
        asked,
        lambda text: call_of("write_document", file_name=name, content=unfenced(_inside("file", text)) + "\n"),
    )


def _kind_of_text(job: Job) -> str:
    """The key of the instruction that ends the prompt for a new file."""
    if job.contract.chart:
        return "for_chart"
    is_researched = job.state.retrievals and job.contract.needs == "search" and not job.contract.creative
    return "from_sources" if is_researched else "write"


async def _write_from_files(job: Job, name: str) -> None:
    """Put the bare request, and take the reply's code block. Told to fill a file, the model copies what it read."""
    mark = fence("\n".join(call.result for call in job.chat.calls("read_document")))
    grammar = rf'root ::= "Here is " [^\n:`]{{3,80}} ":\n\n{mark}" [a-z]* "\n" [^\n\x00] [^\x00]*'
    asked = replace(request(job, render(job, "drawn")), grammar=grammar, enough=lambda text: text.count(mark) > 1)
    asked = asked if job.retries.retried_at or job.contract.creative else replace(asked, temperature=0)
    await write_out(
        job, asked, lambda text: call_of("write_document", file_name=name, content=_in_block(mark, text) + "\n")
    )


def _in_block(mark: str, text: str) -> str:
    """What is in a reply's code block, or all of it if it has none."""
    return (text.partition(mark)[2].partition("\n")[2].partition(mark)[0] if mark in text else text).strip("\n")


def _between(tag: str, asked: Request) -> Request:
    """The request, with its reply held to open with a tag, and stopped at the closing one."""
    return replace(asked, grammar=rf'root ::= "<{tag}>\n" [^\x00]*', enough=lambda text: f"</{tag}>" in text)


def _inside(tag: str, text: str) -> str:
    return text.partition(f"</{tag}>")[0].split(f"<{tag}>", 1)[-1]


async def _new_name(job: Job) -> str:
    """A new file's name, from the request or else the model. One that is taken gets a number."""
    typed = [name for name in file_names.candidates(job.task) if name.lower().endswith((".md", ".txt"))]
    taken = [*job.contract.reads, *(each.file_name for each in job.contract.files)]
    if unused := [name for name in typed if name not in taken and not file.exists(job, name)]:
        return unused[0]  # the contract has missed it, and the model would make up another
    of_prose = {"pattern": "^[a-z0-9_-]{1,30}[.](md|txt)$"} if job.contract.creative else {}
    schema = record(file_name=NEW_NAME | of_prose)
    if (said := await ask(job, render(job, "name"), schema)) is None:
        return ""
    wanted = next(iter(file_names.candidates(str(said.get("file_name")))), "text.md")
    return file.free_name(job, PurePath(wanted).name)


async def _edit(job: Job, name: str) -> None:
    """Have the model name the lines that may change, and then retype a short file, or that stretch of a long one."""
    old, tries = file.text_of(job, name) or "", job.chat.calls("edit_document", since=job.chat.steered)
    if any(each.arguments == {"file_name": name, "old": old, "new": old} for each in tries):  # or it invents a change
        if any(each.outcome is Outcome.SAVED and each.arguments.get("old") != old for each in tries):
            job.end(False, f"{name} was changed, but the model could do no more. {job.retries.feedback}".strip())
        else:
            job.end(False, f"{name} has not been changed, as the model found nothing to change in it.")
        return
    if await word_comments.deal_with(job, name):
        return
    lines, is_long = old.removesuffix("\n").split("\n"), tokens(old) > BUDGET // 2
    items = {"enum": [each for each in dict.fromkeys(map(_opening, lines)) if each]}
    schema = record(
        change={"type": "string", "maxLength": 120},
        deletes_an_item={"type": "boolean"},
        lines={"type": "array", "items": items, "maxItems": len(lines)},
    )
    turns = [
        *starmap(Turn, prompts.examples("lines")),
        *request(job, render(job, "what_changes", file_name=name)).turns,
    ]
    if (said := await ask(job, Request(render(job, "lines"), turns), schema)) is None:
        return
    named = [each for each in lines if isinstance(said.get("lines"), list) and _opening(each) in said["lines"]]
    places = [lines.index(each) for each in named] or [len(lines) - 1]
    start, end = (max(min(places) - 2, 0), max(places) + 3) if is_long else (0, len(lines))
    mark = fence(part := "\n".join(lines[start:end]))

    def as_call(text: str) -> Call:
        typed = _in_block(mark, text).splitlines() if mark in text else []
        typed = [line for line in typed if line != f"{name}:" or line in lines]  # it may copy the prompt's label
        has_lost_some = said.get("deletes_an_item") is False and len(typed) < len(lines[start:end])
        new = "\n".join(
            [*lines[:start], *merged(lines[start:end], typed, [] if has_lost_some else named), *lines[end:]]
        )
        return call_of("edit_document", file_name=name, old=old, new=f"{new}\n" if old.endswith("\n") else new)

    asked = request(job, render(job, "edit", file_name=name, change=str(said.get("change") or "")), files={name: part})
    asked = replace(asked, grammar=rf'root ::= "Here is the updated file:\n\n{mark}" [a-z]* "\n" [^\n\x00] [^\x00]*')
    asked = replace(asked, temperature=0.7 if job.retries.strikes else 0, enough=lambda text: text.count(mark) > 1)
    await write_out(job, asked, as_call)


def _opening(line: str) -> str:
    """The words by which the model names a line, which may be a long paragraph."""
    return line.strip()[:80]


def merged(old: list[str], new: list[str], named: list[str]) -> list[str]:
    """The new lines, with each old one put back that was dropped though it was not named."""
    fresh, result = [line for line in new if line not in old], list[str]()
    for _, first, last, new_first, new_last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        gone = [line for line in old[first:last] if line not in (*new, *named) and not get_close_matches(line, fresh)]
        result += gone + new[new_first:new_last]
    return result


async def revise(job: Job) -> bool:
    """Rewrite the text under the next open comment, showing the model only that. False once each has had a try."""
    may_edit = deliverables.FILE in deliverables.of(job) and "edit_document" in tool_calls.offered(job)
    tries = job.chat.calls("edit_document", since=max(job.chat.steered, job.retries.retried_at))
    in_vain = sum(e.outcome is not Outcome.SAVED or e.arguments.get("old") == e.arguments.get("new") for e in tries)
    if not (left := feedback.open_comments(job)[in_vain:] if may_edit else []) or feedback.refusal(job):
        return False
    comment, text = left[0]
    quote = text.text[slice(*comment.span)].strip() or text.text.strip()
    start, end = text.in_whole((at := text.text.find(quote, comment.span[0]), at + len(quote)))
    said = [
        *attachments.passages(job.run, sentences.ids_in(quote), BUDGET),
        render(job, "comment", text=quote, comment=comment.text),
    ]
    asked = Request(render(job, "lead"), [Turn("user", "\n\n".join(said))], max_tokens=tokens(quote) * 2 + BUDGET)

    def as_call(reply: str) -> Call:
        new = _inside("text", reply).strip()
        whole = text.whole[:start] + new + text.whole[end:] if new != quote and "</text>" in reply else text.whole
        return call_of("edit_document", file_name=comment.file_name, old=text.whole, new=whole)

    await write_out(job, replace(_between("text", asked), temperature=0.7 if job.retries.retried_at else 0), as_call)
    return True


async def _program(job: Job, _: str) -> None:
    asked = replace(request(job, render(job, "code")), grammar=r'root ::= "```python\n" [^`]+ "```"', temperature=0.2)
    await write_out(job, asked, lambda text: call_of("run_python", code=unfenced(text)))


async def _plan(job: Job, _: str) -> None:
    """Plan a step for each thing that is owed, one after another. The model is asked only who is to do each."""
    owed, spread, own = job.assignment.owed(job), "sections" if moves.is_long(job) else None, job.assignment.deliverable
    finds = own == "finding" or (not job.step and job.contract.needs in ("search", "each_source"))
    names = [each.file_name or next(iter(job.log.work.files), None) for each in owed.files]
    names += dict.fromkeys(each.file_name for each, _ in feedback.open_comments(job) if each.file_name not in names)
    parts: list[tuple[str, str | None]] = (
        [("finding", None)] if finds and spread != "sections" and validation.able(job, "finding") else []
    )
    parts += [(own or "file", name) for name in names] + ([("chart", None)] if owed.chart else [])
    task = f"{task_and_steers(job)}\n{job.retries.feedback}".strip()
    steps: list[dict[str, object]] = []
    for id, (kind, name) in enumerate(parts or [("reply", None)], 1):
        able = validation.suited(job, kind, job.task) or job.team.members
        instruction = render(job, "owner", deliverable=kind, members=planner.roster(job))
        said = await ask(job, instruction, record(owner={"enum": able})) if len(able) > 1 else {}
        if said is None or (kind == "file" and not (name := name or await _new_name(job))):
            return
        step = {
            "id": id,
            "task": task,
            "deliverable": kind,
            "file_name": name,
            "spread": spread,
            "after": [*range(1, id)],
        }
        steps.append(step | {"owner": said["owner"] if said.get("owner") in able else able[0]})
    journal_reply(job, Reply(calls=[call_of(planner.MAKE_PLAN, steps=steps)]))


WRITTEN_OUT: dict[str, Callable[[Job, str], Awaitable[None]]] = {
    "reply": _reply,
    "write_document": _write,
    "edit_document": _edit,
    "run_python": _program,
    "query_table": tables.query,
    "fill_table": tables.fill,
    "make_plan": _plan,
}
"""Each takes the job, and the name of the file if one was chosen."""
