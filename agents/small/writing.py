"""What a small model writes as plain text, since line breaks and length suffer in a tool call."""

from dataclasses import replace
from pathlib import PurePath

from teamroom.agents import deliverables
from teamroom.agents.assignments import word_limit
from teamroom.agents.assignments.section import SectionResearch
from teamroom.agents.assignments.speaking_turn import SpeakingTurn
from teamroom.agents.deliverables import file
from teamroom.agents.models.messages import Reply, examples, record
from teamroom.agents.models.wire.json_text import unfenced
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of, journal_reply
from teamroom.agents.small import lookups
from teamroom.agents.small.prompting import NEW_NAME, ask, has_computed, material, render, request, write_out
from teamroom.workspace.citations import plain
from teamroom.workspace.journal.events import Call
from teamroom.workspace.text import file_names


async def answer(job: Job, _: str) -> None:
    work, made, retries = job.assignment, job.log.work, job.retries
    if isinstance(work, SectionResearch) and made.sources:
        return journal_reply(job, Reply(" ".join(f"[{id}]" for id in made.sources)))
    if lookups.is_over_the_pile(job) and (queries := job.chat.calls("query_table")) and not has_computed(job):
        return job.end(False, render(job, "no_query", why=queries[-1].result.partition("\n")[0]))
    if not work.is_turn and _is_reported_by_code(job):
        return journal_reply(job, Reply())
    if job.contract.needs == "search" and not (job.step or material(job)):
        job.warn("With nothing to search, this is from the model's memory. Give documents with --sources.")
    is_sent_back = retries.feedback and retries.retried_at > job.chat.steered
    again = retries.rejected_answer if is_sent_back and job.step else ""  # shown a whole answer, it only adds to it
    asked = request(job, "" if work.is_turn else render(job, "again" if again else _kind_of_answer(job)), again)
    if job.log.calls.seen and not (is_sent_back or job.contract.creative):
        asked = replace(asked, temperature=0)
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
    if deliverables.FINDING in deliverables.of(job):
        return "finding"
    if has_computed(job):
        return "computed"
    if (made := job.log.work).sources and made.tools & {*lookups.TOOLS, "read_source"}:
        return "chanced" if "search_sources" in made.tools and not job.run.sources.given else "grounded"
    return "from_files" if material(job) else "bare"


async def write(job: Job, name: str) -> None:
    """Write a new file, or a draft again. Without examples, the model copies what it has read, or makes details up."""
    name, contract = name or await new_name(job), job.contract
    drafts = {each: file.text_of(job, each) or "" for each in (*file.written(job), name) if file.is_draft(job, each)}
    draft = f"<file>\n{plain.bare(text).strip()}\n</file>" if (text := drafts.pop(name, "")) else ""
    is_researched = job.state.retrievals and contract.needs == "search" and not contract.creative
    kind = "rewrite" if draft else "for_chart" if contract.chart else "from_sources" if is_researched else "write"
    asked = request(job, render(job, kind, file_name=name), draft, drafts)
    if kind == "write" and not contract.creative:
        asked = replace(asked, turns=[*examples("write"), *asked.turns], temperature=0.7 if job.retries.strikes else 0)

    def as_call(text: str) -> Call:
        content = unfenced(text.partition("</file>")[0].split("<file>", 1)[-1])
        return call_of("write_document", file_name=name, content=f"{content}\n")

    asked = replace(asked, grammar=r'root ::= "<file>\n" [^\x00]*', enough=lambda text: "</file>" in text)
    await write_out(job, replace(asked, file_name=name), as_call)


async def new_name(job: Job) -> str:
    """A new file's name, from the request or else the model. One that is taken gets a number."""
    if typed := [name for name in typed_names(job) if name.lower().endswith((".md", ".txt"))]:
        return typed[0]
    said = await ask(job, render(job, "name"), record(file_name=NEW_NAME))
    wanted = next(iter(file_names.candidates(str(said.get("file_name")))), "text.md")
    return file.free_name(job, PurePath(wanted).name)


def typed_names(job: Job) -> list[str]:
    """The names in the request that no file has, and that the contract has missed."""
    known = [*job.contract.reads, *(each.file_name for each in job.contract.files)]
    return [name for name in file_names.candidates(job.task) if name not in known and not file.exists(job, name)]


async def program(job: Job, _: str) -> None:
    asked = replace(request(job, render(job, "code")), grammar=r'root ::= "```python\n" [^`]+ "```"', temperature=0.2)
    await write_out(job, asked, lambda text: call_of("run_python", code=unfenced(text)))
