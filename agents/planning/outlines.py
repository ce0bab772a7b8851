"""The outline of a long document, which is a plan with a step to research each section and a step to write it."""

import re

from msgspec.structs import replace

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing, section
from teamroom.agents.deliverables import lengths
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Request, Turn
from teamroom.agents.models.wire.json_text import unfenced
from teamroom.agents.planning import plans, results, steering
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of
from teamroom.agents.run.strategy import Strategy
from teamroom.agents.tools.records import SEARCHES
from teamroom.workspace.citations.sentences import URL
from teamroom.workspace.journal.events import Call, Plan, RetryPrompt, Step
from teamroom.workspace.sources import evidence
from teamroom.workspace.text.wording import one_line

MAX_SECTIONS = 40
MAX_NOTES = 8
_POINT = re.compile(r"(?m)^(?:#{2,3} +(?:\d+[.)] +)?|\d+[.)] +|[-*•] +)(.+)")


def is_due(job: Job) -> bool:
    """Whether there is no outline, or the model had not heard one of the person's steers when it made it."""
    steers, outlined = job.inbox.steers(), job.plan.outlined
    if not job.plan.steps or any(each.seq > outlined for each in steers):
        return True
    recent = {each.id for each in steers if each.seq > job.log.first_seq}
    return bool(recent) and (job.chat.steered > outlined or not recent <= job.chat.delivered)


def first_look(job: Job) -> Call | None:
    """The search or page fetch to make before outlining, if there is one."""
    tool = next((tool for tool in _ways_to_look(job) if tool in research_tools(job)), None)
    if tool == "scrape_webpage":
        return call_of(tool, url=URL.findall(job.task)[0])
    return call_of(tool, query=one_line(job.task, 300)) if tool else None


def research_tools(job: Job) -> list[str]:
    return job.run.roster.members[name].tools if (name := _researcher(job)) else []


def request(job: Job, model: Model, strategy: Strategy) -> Request:
    """The request for an outline, with notes from the first look, and the sections so far if it is to be revised."""
    length = lengths.asked(job)
    count = min(max(round(length.aim / strategy.section_words), 3), MAX_SECTIONS) if length else 5
    found = _first_found(job)[:MAX_NOTES]
    size = min(strategy.budget(model) * 3 // max(len(found), 1), 800)
    notes = [f"Note {number}: {one_line(text, size)}" for number, text in enumerate(found, 1)]
    asked = [*briefing.background(section.with_findings(job), model.window // 4), *notes, job.assignment.request()]
    if job.plan.steps:
        asked.append(f"The sections so far: {'; '.join(map(section.title, section.writing_steps(job)))}")
    asked += [f"The person says: {steer.text}" for steer in job.inbox.steers()]
    system = prompts.render("outline", count=count, language=briefing.language(job))
    said = [Turn("user", "\n\n".join(filter(None, [*asked, job.retries.feedback])), pinned=True)]
    lines = " ".join(rf'"{number}. " [^\n]{{3,160}} "\n"' for number in range(1, count + 1))
    return Request(system, said, grammar=None if job.plan.steps else rf'root ::= "# " [^\n]{{3,100}} "\n" {lines}')


def adopt(job: Job, reply: str) -> None:
    """Journal the plan for the outline in a reply. With under two sections, the old plan stands, or it is sent back."""
    outline = unfenced(reply)
    heading = re.search(r"(?m)^# +(.+)", outline)
    points = (one_line(re.split(" [-–—] ", point)[0].strip('*#". '), 120) for point in _POINT.findall(outline))
    titles = list(filter(None, dict.fromkeys(points)))[:MAX_SECTIONS]
    if steps := _steps(job, titles) if len(titles) > 1 else job.plan.steps:
        job.emit(Plan(steps=steps, made_by="outline", title=one_line(heading[1].strip("*"), 120) if heading else ""))
    else:
        job.emit(RetryPrompt(text=prompts.render("retry.outline")))


def to_redo(job: Job) -> set[str]:
    """The ids of the steps to do again, after a steer or a rejected source, or as an earlier round left them undone.

    A steer changes what is written, and has the research done again only if it is addressed to the researcher.
    """
    steered = steering.outdated_by_steers(job)
    if not any(steer.to == _researcher(job) for steer in job.state.steers.values()):
        steered &= {step.id for step in section.writing_steps(job)}
    failed_before = {step.id for step, result in results.ended(job) if not result.ok and result.seq < job.log.first_seq}
    cut_short = {step.id for step in job.plan.steps if step.state == "cancelled"}  # as that round failed
    return steered | steering.on_rejected_sources(job) | failed_before | cut_short


def _steps(job: Job, titles: list[str]) -> list[Step]:
    """The steps for these sections. All the research comes first, so that two sections need not lean on one passage.

    A section that stays keeps its steps as they stand, and is written again only if a steer bears on it.
    """
    finder, writer = _researcher(job), job.run.roster.first_with("write_document", job.name) or job.name
    known, unused = {section.title(step): step.id for step in section.writing_steps(job)}, plans.unused_ids(job)
    ids = {title: known.get(title) or next(unused) for title in titles}
    research = [
        Step(id=section.research_for(id), task=title, owner=finder, deliverable="finding", optional=True)
        for title, id in ids.items()
        if finder
    ]
    after = tuple(step.id for step in research)
    writing = [Step(id=id, task=title, owner=writer, deliverable="reply", after=after) for title, id in ids.items()]
    return [replace(job.plan.by_id.get(step.id, step), after=step.after) for step in (*research, *writing)]


def _researcher(job: Job) -> str | None:
    """The agent who researches the sections. Fiction has none, nor has what earlier steps have researched."""
    found = filter(None, (job.run.roster.first_with(tool, job.name) for tool in _ways_to_look(job)))
    return None if job.contract.creative or section.findings(job) else next(found, None)


def _ways_to_look(job: Job) -> list[str]:
    """The research tools that apply, best first. A file that merely lies in the workspace is no reason to search."""
    contract = job.contract
    has_material = job.run.sources.given or contract.reads or contract.needs != "nothing"
    searches = [tool for tool in SEARCHES if (tool != "search_sources" or has_material) and job.run.can_search(tool)]
    return ["scrape_webpage", *searches] if URL.search(job.task) else searches


def _first_found(job: Job) -> list[str]:
    """The texts of the passages that the first look found, less any that were rejected."""
    ids = next((each for each in job.state.retrievals if each[0] in job.log.work.sources[:1]), [])
    sources = (job.state.sources[id] for id in ids)
    return [each.text for each in sources if not evidence.is_from(each, job.run.sources.rejected)]
