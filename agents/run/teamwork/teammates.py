"""A lead's making a new member for its team."""

import copy
from dataclasses import replace

from teamroom.agents.models.messages import ToolSpec
from teamroom.agents.run.job import Job
from teamroom.agents.run.teamwork.addressing import LEAD
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal.events import TeammateAdded
from teamroom.workspace.text.wording import listed

MOST = 8
"""New teammates in one run."""
LONGEST_NAME = 40


def add(job: Job, name: str, role: str, tools: list[str], model: str | None) -> str:
    """Journal a new member of the job's team. It has no tool that the team lacks, and no model but the person's."""
    run, name = job.run, name.strip().lstrip("@#")
    event = TeammateAdded(name=name, role=role.strip(), tools=tuple(dict.fromkeys(tools)), model=model or None)
    if event.model == run.options.model:
        event.model = None
    if not any(_is_the_same(event, each) for each in job.state.teammates):  # as after a resume
        _check(job, event)
        job.emit(event)
    return f"{name} has joined {job.name}. Give them a step with make_plan."


def narrowed(job: Job, spec: ToolSpec) -> ToolSpec:
    """The `add_teammate` tool, with the tools and models that this lead may give."""
    schema = copy.deepcopy(spec.parameters)
    if tools := job.run.roster.tools_in(job.name):
        schema["properties"]["tools"]["items"]["enum"] = tools
    schema["properties"]["model"]["enum"] = job.run.allowed_models()
    return replace(spec, parameters=schema)


def name_fault(job: Job, name: str) -> str:
    """Why a model may not give a new member this name, or ""."""
    if len(name) > LONGEST_NAME:
        return f"a name may have up to {LONGEST_NAME} characters."
    if name.casefold() == LEAD or job.state.steps.names.find(name):
        return f"the name {name!r} is in use. Choose another."
    return job.run.roster.why_taken(name)


def _check(job: Job, event: TeammateAdded) -> None:
    tools, models = job.run.roster.tools_in(job.name), job.run.allowed_models()
    if len(job.state.teammates) >= MOST:
        raise Problem(f"A run may add {MOST} teammates, and this one has. Give the work to a member that you have.")
    if why := name_fault(job, event.name):
        raise Problem(f"Nobody was added: {why}")
    if not event.role:
        raise Problem("Give the teammate a role: who they are, and what they do.")
    if lacking := [tool for tool in event.tools if tool not in tools]:
        raise Problem(f"Your team has no tool {lacking[0]} to give. {suggest(lacking[0], tools)}".strip())
    if event.model and event.model not in models:
        raise Problem(f"The person has not allowed {event.model}. Leave model out, or give {listed(models)}.")


def _is_the_same(one: TeammateAdded, other: TeammateAdded) -> bool:
    return (one.name, one.role, one.tools, one.model) == (other.name, other.role, other.tools, other.model)
