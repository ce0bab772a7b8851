"""A step done by a model that has no tool calls of its own.

Code makes every call whose need is plain, and asks the model only for what code cannot know: the text of
a document, an answer from a passage, which chart. Each prompt is short and stands alone.
"""

import re
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

from teamroom.agents import prompts
from teamroom.agents.graphs import acting, briefs, claims, deliverables, drafts, findings
from teamroom.agents.models import window
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Reply, Request, ToolSpec, Turn, record
from teamroom.agents.run.consult import call_of, consult, journal_reply
from teamroom.agents.run.job import Job
from teamroom.agents.teams.roster import Agent
from teamroom.agents.tools import TOOLS, charts, search
from teamroom.agents.tools.changes import is_stale
from teamroom.agents.tools.documents import load
from teamroom.workspace.errors import Problem
from teamroom.workspace.events import Setback, Source

ROOM = 500
"""Tokens of a tool's result. A CPU reads some 25 a second."""
LONGEST = 1200
"""Tokens of a new document."""
TOOL_FOR = {"file": "write_document", "outline": "create_outline", "finding": "search_sources"}


def applies(job: Job, agent: Agent, model: Model) -> bool:
    if model.way != "json" or job.deliverable is None:
        return False
    if job.deliverable == "reply":
        return not agent.tools
    if job.deliverable in ("file", "outline") and not job.file_name:
        return False
    return job.deliverable == "chart" or TOOL_FOR[job.deliverable] in agent.tools


async def think(job: Job, agent: Agent, model: Model) -> None:
    log = job.log
    settled = not (job.unheard() or log.owes_reply)
    if job.deliverable == "finding":
        await _find(job)
    elif job.deliverable == "reply":
        material = [*filter(None, [briefs.earlier(job)]), *_material(job, model)]
        await consult(job, lambda: _prose(job, agent, [*material, _orders(job)]), _tidy)
    elif settled and log.complaint == acting.REFUSED:
        job.finish(False, f"You refused the change to {_target(job)}.")
    elif settled and not log.complaint and log.wrote_last and not deliverables.missing(job, None):
        job.finish(True, deliverables.summary(job))
    elif job.deliverable == "chart":
        await _chart(job, agent, model)
    else:
        await _draft(job, agent, model)


def judge(job: Job, answer: str) -> None:
    """Act on a reply that code did not turn into a call."""
    if job.deliverable == "finding":
        _judge_finding(job, answer)
    elif job.deliverable == "reply" and not deliverables.missing(job, answer):
        job.finish(True, answer)
    elif job.deliverable in ("file", "outline") and not claims.is_hollow(answer):
        job.emit(Setback(text="The new text must differ from the old."))
    else:
        job.emit(Setback(text=f"Give the {job.deliverable} itself."))


async def _find(job: Job) -> None:
    searched = [result for (tool, _), result in job.log.tried.items() if tool == "search_sources"]
    if searched and searched[-1].result == search.NO_SOURCES:
        job.finish(False, search.NO_SOURCES)
    elif not searched and not job.steers():
        journal_reply(job, Reply(calls=[call_of("search_sources", query=job.task)]))
    elif not searched or job.unheard() or (not _latest_sources(job) and job.log.replies < 2):
        tool = replace(TOOLS["search_sources"].spec, parameters=record(query={"type": "string", "maxLength": 120}))
        await consult(job, lambda: _tool_request(job, tool, []))
    elif not _latest_sources(job):
        job.finish(False, f"Nothing in the sources matches “{job.task}”.")
    else:
        system, passages = prompts.render("guided_finding"), [source.text for source in _latest_sources(job)]
        await consult(
            job, lambda: Request(system, _turns(job, [*passages, _orders(job)]), max_tokens=400, temperature=0)
        )


def _judge_finding(job: Job, answer: str) -> None:
    asked = " ".join([job.task, *(steer.text for steer in job.steers())])
    if source := findings.support(answer, asked, _latest_sources(job)):
        job.finish(True, f"{answer} [{source.id}]")
    elif findings.is_denial(answer) or job.log.complaint == findings.STICK_TO_THE_TEXT:
        job.finish(False, f"The sources do not answer “{job.task}”.")
    else:
        job.emit(Setback(text=findings.STICK_TO_THE_TEXT))


def _latest_sources(job: Job) -> list[Source]:
    found = [result.sources for result in job.log.tried.values() if result.sources]
    return [job.run.state.sources[id] for id in (found[-1] if found else [])]


async def _draft(job: Job, agent: Agent, model: Model) -> None:
    name, log = _target(job), job.log
    try:
        content = job.run.files.peek(name)
        current = "" if content is None else load(job, name)[1].strip()
    except Problem as problem:
        job.finish(False, str(problem))
        return
    if is_stale(job, name, content) and "read_document" in agent.tools:
        journal_reply(job, Reply(calls=[call_of("read_document", file_name=name)]))
        return
    its_own = name in log.evidence.files or (log.previous is not None and name in log.previous.files)
    if its_own and name not in log.evidence.files and (log.new_inputs or not job.steers()):
        current = ""  # its earlier draft is no guide: the facts have changed, or the person wants another go
    elif claims.starts_afresh(job.task, name) and not its_own:
        current = ""
    if window.tokens(current) > model.window // 3:
        job.finish(False, f"{name} is too long for this model to rewrite. Use a model with a larger window.")
        return
    material = _material(job, model)

    def change() -> str:
        return " ".join(steer.text for steer in job.steers()) if its_own else _orders(job)

    def compose() -> Request:
        if not current:
            return _prose(job, agent, [*material, _orders(job)])
        request = _prose(job, agent, [*material, prompts.render("guided_change", text=current, change=change())])
        return replace(request, max_tokens=LONGEST + window.tokens(current))

    def save(reply: Reply) -> None:
        _tidy(reply)
        if reply.calls or claims.is_hollow(reply.text) or reply.text.split() == current.split():
            return
        if job.deliverable == "outline":
            reply.calls = [call_of("create_outline", file_name=name, points=drafts.outline_points(reply.text))]
        else:
            text = drafts.revised(current, reply.text, change())
            reply.calls = [call_of("write_document", file_name=name, content=text + "\n")]

    await consult(job, compose, save)


def _tidy(reply: Reply) -> None:
    reply.text = drafts.document(reply.text)


def _target(job: Job) -> str:
    return deliverables.renamed(job) or job.file_name or ""


async def _chart(job: Job, agent: Agent, model: Model) -> None:
    said, files, material = _orders(job), _files_in_play(job), _material(job, model)
    counts_a_file = files and charts.COUNTED.search(said)
    if (
        "generate_bar_chart" in agent.tools
        and not counts_a_file
        and len(charts.numbers_in(" ".join([said, *material]))) > 1
    ):
        tool = TOOLS["generate_bar_chart"].spec
    elif "chart_text" in agent.tools and (files := files or job.run.folder.names(20)):
        tool = replace(
            deepcopy(TOOLS["chart_text"].spec), description="Chart a file's words, or its characters (letters)."
        )
        tool.parameters["properties"]["file_name"], material = {"enum": files}, []
        if not re.search(r"\b\d+\b", said):
            del tool.parameters["properties"]["top"]
    else:
        job.finish(False, "There is no file to count and there are no numbers to chart.")
        return
    await consult(job, lambda: _tool_request(job, tool, material))


def _files_in_play(job: Job) -> list[str]:
    """Those that the task names, and those that its inputs made. A chart wants one kind only."""
    named = [name for name in claims.file_names(job.task) if job.run.folder.has(name)]
    made = [name for each in job.inputs for name in each.outcome.files]
    if job.deliverable != "chart":
        return list(dict.fromkeys([*named, *made]))
    documents = [name for each in job.inputs if each.step.deliverable == "file" for name in each.outcome.files]
    before = [name for run in job.run.earlier if run.finished for name in run.finished.files]
    chosen = [name for name in named if name in made] or documents or made or named or before
    return list(dict.fromkeys(filter(job.run.folder.has, chosen)))


def _material(job: Job, model: Model) -> list[str]:
    """The findings and the files that the work draws on."""
    said = [each.outcome.text for each in job.inputs if each.step.deliverable in ("finding", "reply")]
    parts = [findings.with_evidence(text, job.run.state.sources, ROOM // len(said)) for text in said]
    names = [name for name in _files_in_play(job) if name != _target(job)]
    for name in names:
        with suppress(Problem):
            parts.append(window.clip(load(job, name)[1].strip(), model.window // 3 // len(names)))
    return parts


def _orders(job: Job) -> str:
    return "\n".join([job.task, *(steer.text for steer in job.steers())])


def _turns(job: Job, parts: list[str]) -> list[Turn]:
    return [Turn("user", "\n\n".join(filter(None, [*parts, job.log.complaint])), pinned=True)]


def _prose(job: Job, agent: Agent, parts: list[str]) -> Request:
    system = prompts.render(f"guided_{job.deliverable}", role=agent.role)
    temperature = 0.8 if job.log.strikes or job.log.previous else 0.3
    return Request(system, _turns(job, parts), max_tokens=LONGEST, temperature=temperature, enough=drafts.is_looping)


def _tool_request(job: Job, tool: ToolSpec, material: list[str]) -> Request:
    turns, temperature = _turns(job, [*material, _orders(job)]), 0.7 if job.log.strikes else 0
    return Request("", turns, [tool], must_call=True, max_tokens=600, temperature=temperature)
