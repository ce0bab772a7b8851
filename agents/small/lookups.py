"""Reading and searching, which code does for a small model as the contract calls for it. Neither changes anything."""

from teamroom.agents import deliverables
from teamroom.agents.assignments.section import SectionResearch
from teamroom.agents.assignments.speaking_turn import SpeakingTurn
from teamroom.agents.deliverables import file
from teamroom.agents.models.messages import Reply, Schema, record
from teamroom.agents.run import attachments, tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of, journal_reply
from teamroom.agents.small import prompting
from teamroom.agents.tools.records import SEARCHES
from teamroom.workspace.citations.sentences import URL
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal.events import Outcome
from teamroom.workspace.sources import exposure
from teamroom.workspace.text import file_names

TOOLS = (*SEARCHES, "scrape_webpage")
MOST_FILES = 4


async def prepare(job: Job) -> None:
    """Wait for the contract, and check the network if the job may search."""
    if (await job.current_contract()).needs == "search" or job.step:
        await job.run.web.check_network()


def named_files(job: Job) -> list[str]:
    """The existing files that the contract, the task or a steer names."""
    words = [*job.contract.reads, job.task, *(steer.text for steer in job.inbox.steers())]
    return file_names.named("\n".join(words), job.run.sources.file_names())


def read_files(job: Job) -> bool:
    """Read the files that the work is about, unless they are known as they are."""
    for call in (call for call in job.chat.calls("read_document") if call.outcome is Outcome.PARTIAL):
        job.warn(f"Only the start of {call.arguments['file_name']} fits this model; {job.name} sees no more.")
    if isinstance(job.assignment, SpeakingTurn | SectionResearch) or "read_document" not in tool_calls.offered(job):
        return False
    owed = job.assignment.owed(job)
    names = [
        *named_files(job),
        *(name for each in job.assignment.inputs for name in each.result.files if not owed.chart),
    ]
    if owed.files and job.log.calls.searched and not job.log.work.sources:  # or it would write from memory
        names += few if len(few := job.run.sources.file_names()) <= MOST_FILES else []
    to_change = [e.file_name for e in owed.files if e.file_name and job.run.folder.has(e.file_name)]
    to_change = [name for name in to_change if not file.is_draft(job, name)]
    known = [*attachments.names(job.run, job.run.goal), *job.state.tables]
    names = [name for name in names if name not in known] + to_change
    tried = [call.arguments.get("file_name") for call in job.chat.calls("read_document")]
    is_known = {name: digest(job.run.files.peek(name)) == hash for name, hash in job.log.calls.seen.items()}
    wanted = [name for name in list(dict.fromkeys(names))[:MOST_FILES] if not is_known.get(name, name in tried)]
    if wanted:
        journal_reply(job, Reply(calls=[call_of("read_document", file_name=name) for name in wanted]))
    return bool(wanted)


def due(job: Job) -> tuple[str, dict[str, Schema]] | None:
    """The next look-up and its fixed arguments: a link, else the sources, else the web and then its best result."""
    work, needs, offered = job.assignment, job.contract.needs, tool_calls.offered(job)
    is_amended = needs != (job.state.first_contract or job.contract).needs
    has_its_files = job.log.calls.seen and not (job.run.sources.given or is_amended)
    is_debating = isinstance(work, SpeakingTurn) and work.word_limit
    is_asked = not job.step and needs in ("search", "each_source") and not (has_its_files or is_over_the_pile(job))
    if not (is_asked or is_debating or deliverables.FINDING in deliverables.of(job)):
        return None
    made = job.chat.calls(*TOOLS, since=job.chat.steered if is_amended else 0)
    used, links = [call.tool for call in made], URL.findall(job.task)[:3]
    if used[-1:] == ["web_search"] and made[-1].outcome is Outcome.OK and not is_debating:
        found = [job.state.sources[id] for id in job.log.work.sources]
        links = [each.origin for each in found if exposure.is_from_web(each)][:1]
    unread = [url for url in links if all(call.arguments.get("url") != url for call in made)]
    if unread and "scrape_webpage" in offered:
        return "scrape_webpage", {"url": {"enum": unread[:1]}}
    able = [name for name in SEARCHES if name in offered and job.run.can_search(name)]
    name = next((name for name in able[: 1 + ("search_sources" in able)] if name not in used), None)
    if name is None or (used and job.log.work.sources):
        return None
    is_whole_query = isinstance(work, SectionResearch) or (
        is_question(job) and not (job.run.earlier or job.run.history)
    )
    return name, {"query": {"enum": [job.task]}} if is_whole_query and not used else {}


def is_over_the_pile(job: Job) -> bool:
    """Whether the goal needs something from every document, and the job can have a table filled for it."""
    return not job.step and job.contract.needs == "each_source" and "fill_table" in tool_calls.offered(job)


def is_question(job: Job) -> bool:
    """Whether all that the job owes is an answer from the person's sources, and it is on its first try."""
    contract, owed = job.contract, job.assignment.owed(job)
    is_plain = contract.needs == "search" and not (owed.files or owed.chart or contract.creative)
    is_fresh = not (job.step or job.inbox.steers() or job.retries.retried_at or job.log.calls.seen or job.plan.steps)
    return is_plain and is_fresh and bool(job.run.sources.given) and "search_sources" in tool_calls.offered(job)


async def follow_up(job: Job) -> bool:
    """Ask whether the passages answer the job's question, and search again or answer. False if it has no such question.

    Left to decide that as it writes, the model declines needlessly, or makes an answer up.
    """
    if not (is_question(job) and job.log.calls.searched and job.log.work.sources):
        return False
    said = await prompting.ask(job, prompting.render(job, "answered"), record(answered={"type": "boolean"}))
    is_told = said is not None and said.get("answered") is True
    has_more = len(job.log.calls.given) < len((await job.run.sources.read_all()).passages)
    if said is not None and not is_told and has_more and len(job.log.calls.searched) < (job.run.options.depth or 2):
        said = await prompting.ask(
            job, prompting.render(job, "missing"), record(query={"type": "string", "maxLength": 200})
        )
        if said and said.get("query") and str(said["query"]) not in job.state.queries:
            journal_reply(job, Reply(calls=[call_of("search_sources", query=said["query"])]))
            return True
    if said is not None:
        await prompting.write_out(job, prompting.request(job, prompting.render(job, "told" if is_told else "untold")))
    return True
