"""The sections of a long document: planning them, briefing their writers, and joining them."""

import re
from dataclasses import replace

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing
from teamroom.agents.assignments.section import Section, SectionResearch
from teamroom.agents.deliverables import lengths
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Request, Turn
from teamroom.agents.models.wire.json_text import unfenced
from teamroom.agents.planning import plans
from teamroom.agents.run.job import Input, Job
from teamroom.agents.run.model_calls import call_of
from teamroom.agents.run.state.log import JobResult
from teamroom.agents.run.state.steps import is_within
from teamroom.agents.small.strategy import strategy_for
from teamroom.agents.teams.roster import agent_like
from teamroom.agents.tools.records import SEARCHES
from teamroom.workspace.citations import plain
from teamroom.workspace.citations.sentences import URL
from teamroom.workspace.journal.events import Call, Edit, Step
from teamroom.workspace.sources import evidence
from teamroom.workspace.text.wording import one_line

MAX_SECTIONS = 40
MAX_NOTES = 8
_POINT = re.compile(r"(?m)^(?:#{2,3} +(?:\d+[.)] +)?|\d+[.)] +|[-*•] +)(.+)")
GLIMPSE = 240
"""The characters that a section's writer sees of what was found for each other section."""


def topic(job: Job) -> str:
    return job.plan.title or one_line(job.task.partition("\n")[0], 120)


def title(step: Step) -> str:
    return step.task.partition("\n")[0]


def researcher(job: Job) -> str | None:
    found = filter(None, (job.run.roster.first_with(tool, job.name) for tool in _ways_to_look(job)))
    return None if job.contract.creative or findings(job) else next(found, None)


def findings(job: Job) -> list[Input]:
    """What the run's other steps had found in the sources when this one began. The sections are written from that."""
    steps, found = job.state.steps, list[Input]()
    for step in steps.under(None):
        result = steps.result_of(step) if step.deliverable == "finding" and not steps.is_handed_on(step) else None
        is_earlier = result and result.seq < job.log.first_seq and not is_within(step.id, job.step)
        if result and is_earlier and result.ok and result.sources:
            found.append(Input(step.task, result))
    return found


def with_findings(job: Job) -> Job:
    """The job with those findings among its inputs, whether or not its step comes after them."""
    given = job.assignment.inputs
    more = [each for each in findings(job) if not any(each.result.text in one.result.text for one in given)]
    return replace(job, assignment=replace(job.assignment, inputs=(*given, *more)))


def _ways_to_look(job: Job) -> list[str]:
    """The research tools that apply, best first. A file that merely lies in the workspace is no reason to search."""
    contract = job.contract
    has_material = job.run.sources.given or contract.reads or contract.needs != "nothing"
    searches = [tool for tool in SEARCHES if (tool != "search_sources" or has_material) and job.run.can_search(tool)]
    return ["scrape_webpage", *searches] if URL.search(job.task) else searches


def first_look(job: Job) -> Call | None:
    """The search or page fetch to make before outlining, if there is one."""
    tool = next((tool for tool in _ways_to_look(job) if tool in research_tools(job)), None)
    if tool == "scrape_webpage":
        return call_of(tool, url=URL.findall(job.task)[0])
    return call_of(tool, query=one_line(job.task, 300)) if tool else None


def research_tools(job: Job) -> list[str]:
    name = researcher(job)
    return job.run.roster.agents_in(name)[name].tools if name else []


def outline_request(job: Job, model: Model) -> Request:
    strategy, length = strategy_for(model), lengths.asked(job)
    count = min(max(round(length.aim / strategy.section_words), 3), MAX_SECTIONS) if length else 5
    found = [job.state.sources[id].text for id in _first_found(job)[:MAX_NOTES]]
    size = min(strategy.budget(model) * 3 // max(len(found), 1), 800)
    notes = [f"Note {number}: {one_line(text, size)}" for number, text in enumerate(found, 1)]
    asked = [*briefing.background(with_findings(job), model.window // 4), *notes, job.assignment.request()]
    if job.plan.steps:
        asked.append(f"The sections so far: {'; '.join(map(title, writing(job)))}")
    asked += [f"The person says: {steer.text}" for steer in job.inbox.steers()]
    system = prompts.render("outline", count=count, language=briefing.language(job))
    said = [Turn("user", "\n\n".join(filter(None, [*asked, job.retries.feedback])), pinned=True)]
    lines = " ".join(rf'"{number}. " [^\n]{{3,160}} "\n"' for number in range(1, count + 1))
    return Request(system, said, grammar=None if job.plan.steps else rf'root ::= "# " [^\n]{{3,100}} "\n" {lines}')


def _first_found(job: Job) -> list[str]:
    """The ids of the sources that the first search found, less any that were rejected."""
    ids = next((each for each in job.state.retrievals if each[0] in job.log.work.sources[:1]), [])
    return [id for id in ids if not evidence.is_from(job.state.sources[id], job.run.sources.rejected)]


def steps(job: Job, outline: str) -> tuple[str, list[Step]]:
    """The document's title and steps, read from an outline.

    All the research comes first, so that two sections need not lean on one passage.
    """
    outline = unfenced(outline)
    name = re.search(r"(?m)^# +(.+)", outline)
    points = (one_line(re.split(" [-–—] ", point)[0].strip('*#". '), 120) for point in _POINT.findall(outline))
    titles = list(filter(None, dict.fromkeys(points)))[:MAX_SECTIONS]
    finder, writer = researcher(job), job.run.roster.first_with("write_document", job.name) or job.name
    known = {title(step): step.id for step in writing(job)}  # a section that stays keeps its step
    unused = plans.unused_ids(job)
    ids = {each: known.get(each) or next(unused) for each in titles}
    research = [
        Step(id=_research_for(id), task=each, owner=finder, deliverable="finding", optional=True)
        for each, id in ids.items()
        if finder
    ]
    after = tuple(step.id for step in research)
    written = [Step(id=id, task=each, owner=writer, deliverable="reply", after=after) for each, id in ids.items()]
    heading = one_line(name[1].strip("*"), 120) if name else ""
    return heading, (research + written if len(titles) > 1 else [])


def adapted(job: Job, child: Job) -> Job:
    """A step's job, set up to research or to write its section."""
    heading, _, change = child.task.partition("\n")
    if child.step not in [step.id for step in writing(job)]:
        task = " ".join([f"{topic(job)}: {heading}", *URL.findall(job.task)])
        return replace(child, assignment=SectionResearch(task=task, deliverable="finding"))
    sources = _sources(job)
    own = _research_for(str(child.step))
    total = lengths.asked(job)
    count = sum(map(bool, sources.values())) or len(writing(job))
    editors_share = 0 if job.contract.creative else min(count / 5, 1)  # for an opening and a close
    length = total and total.share(count + editors_share)
    found = {step: sources.get(_research_for(step.id), ()) for step in writing(job) if step.id != child.step}
    others = "\n".join(
        ": ".join([f"- {title(step)}", *(one_line(job.state.sources[id].text, GLIMPSE) for id in ids[:1])])
        for step, ids in found.items()
    )
    size = f", in about {length.aim} {length.unit}" if length else ""
    task = prompts.render("section", title=heading, size=size, whole=job.task, others=others, change=change)
    research = job.state.logs[own].result if own in sources else None
    inputs = with_findings(job).assignment.inputs
    section = Section(
        task=task,
        deliverable="reply",
        inputs=(*inputs, Input(heading, research)) if research else inputs,
        title=heading,
        length=length,
        document=str(job.assignment.file_name),
        lacks_sources=bool(sources) and not sources.get(own),
    )
    return replace(child, member=agent_like(child.member), assignment=section)


def results(job: Job) -> dict[str, JobResult]:
    """The result of each section that has ended, by its title."""
    logs = job.state.logs
    ended = [step for step in writing(job) if step.state in ("done", "failed")]
    return {title(step): result for step in ended if (result := logs[step.id].result)}


def joined(job: Job) -> str:
    """The whole document as Markdown, from the sections that were written and the editor's work on them."""
    name, editing = topic(job), job.plan.editing
    bodies = {
        heading: _edited(_body(each.text, heading), editing.edits, each.seq)
        for heading, each in results(job).items()
        if each.ok
    }
    parts = [f"## {heading}\n\n{body}" for heading, body in bodies.items() if body]
    if editing.closing and editing.closing_heading:
        parts.append(f"## {editing.closing_heading}")
    text = _edited("\n\n".join(filter(None, [editing.opening, *parts, editing.closing])), editing.edits, 0)
    return f"# {name[:1].upper()}{name[1:]}\n\n{text}\n"


def _edited(text: str, edits: list[Edit], draft: int) -> str:
    """The text with the edits made that are for it. `draft` is the seq of a section's result, or 0 for the whole."""
    for edit in (edit for edit in edits if edit.draft == draft):
        before, old, after = text.rpartition(edit.old)
        if old and edit.new:
            text = before + edit.new + after
        elif old:
            text = re.sub(r"\n{3,}", "\n\n", before.rstrip(" ") + (after.lstrip(" ") if before[-1:] in "\n" else after))
    return text.strip()


def writing(job: Job) -> list[Step]:
    """The steps that write sections. The others research them."""
    return [step for step in job.plan.steps if step.deliverable == "reply"]


def _research_for(section: str) -> str:
    """The id of the step that researches a section, given that of the step that writes it."""
    return ".r".join(section.rsplit(".", 1))


def _sources(job: Job) -> dict[str, tuple[str, ...]]:
    """The source ids that each research step found, less the two best of each earlier step, if any others are left."""
    found, taken = {}, set[str]()
    for step in (step for step in job.plan.steps if step.deliverable == "finding"):
        result = job.state.steps.result_of(step)
        ids = result.sources if result else ()
        fresh = tuple(id for id in ids if id not in taken)
        found[step.id] = fresh or ids
        taken.update(fresh[:2])
    return found


def _body(text: str, heading: str) -> str:
    """A section's text without its own heading, and with any other headings put below the section's level."""
    text = re.sub(rf"(?i)\A[#*\s\d.]*{re.escape(heading)}[*:\s]*\n|\A#+ .*\n", "", plain.bare(text).strip())
    return re.sub(r"(?ms)(```.*?```)|^#{1,2} ", lambda found: found[1] or "### ", text.strip())
