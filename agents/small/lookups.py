"""Reading and searching, which code does for a small model as the contract calls for it. Neither changes anything."""

from teamroom.agents import deliverables
from teamroom.agents.assignments.section import SectionResearch
from teamroom.agents.assignments.speaking_turn import SpeakingTurn
from teamroom.agents.deliverables import file
from teamroom.agents.models.messages import Reply, Schema, record
from teamroom.agents.run import attachments, tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of, journal_reply
from teamroom.agents.small.prompting import ask, call, render, request, task_and_steers, write_out
from teamroom.agents.tools.records import SEARCHES
from teamroom.workspace.citations.sentences import URL
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal.events import Outcome
from teamroom.workspace.sources import exposure
from teamroom.workspace.text import file_names

TOOLS = (*SEARCHES, "scrape_webpage")
MOST_FILES = 4


def named_files(job: Job) -> list[str]:
    """The existing files that the contract, the task or a steer names."""
    return file_names.named("\n".join([*job.contract.reads, task_and_steers(job)]), job.run.sources.file_names())


def read_files(job: Job) -> bool:
    """Read the files that the work is about, unless they are known as they are."""
    reads, owed, log = job.chat.calls("read_document"), job.assignment.owed(job), job.log
    for each in (each for each in reads if each.outcome is Outcome.PARTIAL):
        job.warn(f"Only the start of {each.arguments['file_name']} fits this model; {job.name} sees no more.")
    if isinstance(job.assignment, SpeakingTurn | SectionResearch) or "read_document" not in tool_calls.offered(job):
        return False
    names = [*named_files(job), *(n for each in job.assignment.inputs for n in each.result.files if not owed.chart)]
    if owed.files and log.calls.searched and not log.work.sources:  # or it would write from memory
        names += few if len(few := job.run.sources.file_names()) <= MOST_FILES else []
    given_already = {*attachments.names(job.run, job.run.goal), *job.state.tables}
    names = [name for name in names if name not in given_already]
    names += [n for each in owed.files if (n := each.file_name) and job.run.folder.has(n) and not file.is_draft(job, n)]
    is_known = {each.arguments.get("file_name"): True for each in reads}
    is_known |= {name: digest(job.run.files.peek(name)) == hash for name, hash in log.calls.seen.items()}
    if wanted := [name for name in list(dict.fromkeys(names))[:MOST_FILES] if not is_known.get(name)]:
        journal_reply(job, Reply(calls=[call_of("read_document", file_name=name) for name in wanted]))
    return bool(wanted)


def due(job: Job) -> dict[str, dict[str, Schema]]:
    """The next look-up, if any, with fixed arguments: a link, else the sources, else the web and its best result."""
    work, needs, offered = job.assignment, job.contract.needs, tool_calls.offered(job)
    is_amended = needs != (job.state.first_contract or job.contract).needs
    has_its_files = job.log.calls.seen and not (job.run.sources.given or is_amended)
    is_debating = isinstance(work, SpeakingTurn) and work.word_limit
    is_asked = not job.step and needs in ("search", "each_source") and not (has_its_files or is_over_the_pile(job))
    if not (is_asked or is_debating or deliverables.FINDING in deliverables.of(job)):
        return {}
    made = job.chat.calls(*TOOLS, since=job.chat.steered if is_amended else 0)
    used, links = [each.tool for each in made], URL.findall(job.task)[:3]
    if used[-1:] == ["web_search"] and made[-1].outcome is Outcome.OK and not is_debating:
        links = [e.origin for id in job.log.work.sources if exposure.is_from_web(e := job.state.sources[id])][:1]
    unread = [url for url in links if all(each.arguments.get("url") != url for each in made)]
    if unread and "scrape_webpage" in offered:
        return {"scrape_webpage": {"url": {"enum": unread[:1]}}}
    able = [name for name in SEARCHES if name in offered and job.run.can_search(name)]
    untried = [name for name in able[: 2 if "search_sources" in able else 1] if name not in used]
    if not untried or (used and job.log.work.sources):
        return {}
    is_whole_query = isinstance(work, SectionResearch) or (
        _is_question(job) and not (job.run.earlier or job.run.history)
    )
    return {untried[0]: {"query": {"enum": [job.task]}} if is_whole_query and not used else {}}


def is_over_the_pile(job: Job) -> bool:
    """Whether the goal needs something from every document, and the job can have a table filled for it."""
    return not job.step and job.contract.needs == "each_source" and "fill_table" in tool_calls.offered(job)


def _is_question(job: Job) -> bool:
    """Whether all that the job owes is an answer from the person's sources, and it is on its first try."""
    contract, owed = job.contract, job.assignment.owed(job)
    is_plain = contract.needs == "search" and not (owed.files or owed.chart or contract.creative)
    is_fresh = not (job.step or job.inbox.steers() or job.retries.retried_at or job.log.calls.seen or job.plan.steps)
    return is_plain and is_fresh and bool(job.run.sources.given) and "search_sources" in tool_calls.offered(job)


async def follow_up(job: Job) -> bool:
    """Ask whether the passages answer the job's question, and search again or answer. False if it has no such question.

    Left to decide that as it writes, the model declines needlessly, or makes an answer up.
    """
    if not (_is_question(job) and job.log.calls.searched and job.log.work.sources):
        return False
    is_told = (await ask(job, render(job, "answered"), record(answered={"type": "boolean"}))).get("answered") is True
    has_more = len(job.log.calls.given) < len((await job.run.sources.read_all()).passages)
    if not is_told and has_more and len(job.log.calls.searched) < (job.run.options.depth or 2):
        said = await ask(job, render(job, "missing"), record(query={"type": "string", "maxLength": 200}))
        if said.get("query") and str(said["query"]) not in job.state.queries:
            call(job, "search_sources", query=said["query"])
            return True
    await write_out(job, request(job, render(job, "told" if is_told else "untold")))
    return True
