"""A step done by a model that has no tool calls of its own.

Code makes every call whose need is plain, and asks the model only for what code cannot know: the text of
a document, an answer from a passage, which chart. Each prompt is short and stands alone.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

from teamroom.agents import prompts
from teamroom.agents.graphs import acting, briefs, claims, deliverables, findings
from teamroom.agents.models import window
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Reply, Request, ToolSpec, Turn, record
from teamroom.agents.models.ways import unfenced
from teamroom.agents.run.consult import call_of, consult, journal_reply
from teamroom.agents.run.job import Job
from teamroom.agents.teams.roster import Agent
from teamroom.agents.tools import TOOLS, charts, search
from teamroom.agents.tools.changes import is_stale
from teamroom.agents.tools.documents import load
from teamroom.workspace.errors import Problem
from teamroom.workspace.events import Setback, Source

ROOM = 450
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
    if settled and log.complaint == acting.REFUSED:
        job.finish(False, f"You refused the change to {job.file_name}.")
    elif (
        settled
        and not log.complaint
        and job.deliverable in ("file", "outline", "chart")
        and not deliverables.missing(job, None)
    ):
        job.finish(True, deliverables.summary(job))
    elif job.deliverable == "finding":
        await _find(job)
    elif job.deliverable == "chart":
        await _chart(job, agent, model)
    elif job.deliverable == "reply":
        await consult(job, lambda: _request(job, "guided_reply", agent, _material(job, model, talk=True)))
    else:
        await _draft(job, agent, model)


def conclude(job: Job, answer: str) -> None:
    if job.deliverable != "finding":
        job.finish(True, answer)
        return
    sources = _latest_sources(job)
    if source := findings.support(answer, job.task, sources):
        job.finish(True, f"{answer} [{source.id}]")
    elif findings.is_denial(answer) or job.log.strikes:
        job.finish(False, f"The sources do not answer “{job.task}”.")
    else:
        job.emit(Setback(text="Use only names and numbers that are in the passages."))


async def _find(job: Job) -> None:
    log = job.log
    searched = [result for (tool, _), result in log.tried.items() if tool == "search_sources"]
    if searched and searched[-1].result == search.NO_SOURCES:
        job.finish(False, search.NO_SOURCES)
    elif not searched and not job.steers():
        journal_reply(job, Reply(calls=[call_of("search_sources", query=job.task)]))
    elif not searched or job.unheard() or (not _latest_sources(job) and len(searched) < 2):
        tool = replace(TOOLS["search_sources"].spec, parameters=record(query={"type": "string", "maxLength": 120}))
        await consult(job, lambda: _tool_request(job, [tool], []))
    elif not _latest_sources(job):
        job.finish(False, f"Nothing in the sources matches “{job.task}”.")
    else:
        passages = [source.text for source in _latest_sources(job)]
        system = prompts.render("guided_finding")
        await consult(job, lambda: Request(system, _turns(job, passages), max_tokens=250, temperature=0))


def _latest_sources(job: Job) -> list[Source]:
    found = [result.sources for result in job.log.tried.values() if result.sources]
    return [job.run.state.sources[id] for id in (found[-1] if found else [])]


async def _draft(job: Job, agent: Agent, model: Model) -> None:
    name = _target(job)
    try:
        content = job.run.files.peek(name)
        current = "" if content is None else load(job, name)[1]
    except Problem as problem:
        job.finish(False, str(problem))
        return
    if is_stale(job, name, content) and "read_document" in agent.tools:
        journal_reply(job, Reply(calls=[call_of("read_document", file_name=name)]))
        return
    material = _material(job, model)
    if current.strip() and window.tokens(current) > model.window // 3:
        job.finish(False, f"{name} is too long for this model to rewrite. Use a model with a larger window.")
        return
    if current.strip() and not _starts_over(job):
        material.append(f"{name} now reads:\n{current.strip()}")

    def compose() -> Request:
        request = _request(
            job,
            f"guided_{job.deliverable}",
            agent,
            material,
            again=name if len(material) and material[-1].startswith(name) else "",
        )
        return replace(request, max_tokens=LONGEST + window.tokens(current))

    await consult(job, compose, _saver(job, name))


def _target(job: Job) -> str:
    named = claims.wants("", [steer.text for steer in job.steers()]).write
    return named[-1] if named else job.file_name or ""


def _starts_over(job: Job) -> bool:
    """Its own earlier draft is no guide once the facts under it have changed."""
    return bool(job.log.previous and job.log.new_inputs and not job.log.evidence.files)


def _saver(job: Job, name: str) -> Callable[[Reply], None]:
    def save(reply: Reply) -> None:
        text = _document(reply.text)
        if reply.calls or claims.is_hollow(text):
            return
        reply.text = text
        if job.deliverable == "outline":
            top = [line for line in text.splitlines() if re.match(r"(\d+|[IVX]+)[.)]\s", line)]
            points = [re.sub(r"^\W*((\d+|[IVX]+)[.)])?\s*", "", line) for line in top or text.splitlines()]
            reply.calls = [call_of("create_outline", file_name=name, points=[point for point in points if point])]
        else:
            reply.calls = [call_of("write_document", file_name=name, content=text + "\n")]

    return save


def _document(text: str) -> str:
    """The text without the chat that models put around it."""
    text = re.sub(r"^(?:Sure|Certainly|Of course|Here(?:'s| is| are))\b[^\n]*:\n+", "", text.strip())
    text = unfenced(re.sub(r"\n+(?:I hope (?:this|you)|Let me know)\b[^\n]*$", "", text))
    return text[1:-1] if text[:1] == text[-1:] == '"' and text.count('"') == 2 else text


async def _chart(job: Job, agent: Agent, model: Model) -> None:
    said = " ".join([job.task, *(steer.text for steer in job.steers())])
    files = _files_in_play(job)
    facts = [each.outcome.text for each in job.inputs if not each.outcome.files]
    tools: list[ToolSpec] = []
    has_numbers = len(charts.numbers_in(" ".join([said, *facts]))) > 1
    if "generate_bar_chart" in agent.tools and not (files and charts.COUNTED.search(said)):
        texts = _material(job, model)
        if has_numbers or len(charts.numbers_in(" ".join(texts))) > 1:
            tools, facts = [TOOLS["generate_bar_chart"].spec], texts
    if not tools and "chart_text" in agent.tools and (files := files or job.run.folder.names(20)):
        spec = deepcopy(TOOLS["chart_text"].spec)
        spec.parameters["properties"]["file_name"] = {"enum": files}
        if not re.search(r"\b\d+\b", said):
            del spec.parameters["properties"]["top"]
        tools, facts = [replace(spec, description="Chart a file's words, or its characters (letters).")], []
    if tools:
        await consult(job, lambda: _tool_request(job, tools, facts))
    else:
        job.finish(False, "There is no file to count and there are no numbers to chart.")


def _files_in_play(job: Job) -> list[str]:
    """Those that the task names, or else those that its inputs, or an earlier run, made."""
    named = [name for name in claims.file_names(job.task) if job.run.folder.has(name)]
    made = [name for each in job.inputs for name in each.outcome.files]
    before = [name for run in job.run.earlier[-1:] if run.finished for name in run.finished.files]
    if job.deliverable == "chart":
        return list(dict.fromkeys(filter(job.run.folder.has, named or made or before)))
    return list(dict.fromkeys([*named, *made]))


def _material(job: Job, model: Model, *, talk: bool = False) -> list[str]:
    """The findings and the files that the work draws on."""
    parts = [briefs.earlier(job)] if talk and job.run.earlier else []
    for each in job.inputs:
        if each.step.deliverable in ("finding", "reply"):
            parts.append(findings.with_evidence(each.outcome.text, job.run.state.sources))
    names = [name for name in _files_in_play(job) if name != job.file_name]
    for name in names:
        with suppress(Problem):
            parts.append(f"From {name}:\n{window.clip(load(job, name)[1].strip(), model.window // 3 // len(names))}")
    return parts


def _turns(job: Job, material: list[str], again: str = "") -> list[Turn]:
    orders = [job.task, *(steer.text for steer in job.steers())]
    if again:
        orders.append("Give the whole new text.")
    if job.log.complaint:
        orders.append(job.log.complaint)
    return [Turn("user", "\n\n".join([*material, "\n".join(orders)]), pinned=True)]


def _request(job: Job, prompt: str, agent: Agent, material: list[str], again: str = "") -> Request:
    temperature = 0.8 if job.log.strikes else 0.3
    return Request(
        prompts.render(prompt, role=agent.role),
        _turns(job, material, again),
        max_tokens=LONGEST,
        temperature=temperature,
    )


def _tool_request(job: Job, tools: list[ToolSpec], material: list[str]) -> Request:
    return Request(
        "",
        _turns(job, material),
        tools,
        must_call=True,
        max_tokens=600,
        temperature=0.7 if job.log.strikes else 0,
    )
