"""Asking a model for a plan, and reading what it sends."""

import copy

import pydantic

from teamroom.agents import deliverables, prompts
from teamroom.agents.assignments import briefing
from teamroom.agents.models import window
from teamroom.agents.models.messages import Request, ToolSpec
from teamroom.agents.models.wire.json_text import parse_json
from teamroom.agents.planning import plans, results
from teamroom.agents.planning.fan_outs import FAN_OUTS
from teamroom.agents.run.job import Job
from teamroom.agents.tools.tool import faults, schema_of
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Briefed, Call, Step
from teamroom.workspace.text.wording import listed, one_line

MAKE_PLAN = "make_plan"


class _Step(pydantic.BaseModel, coerce_numbers_to_str=True):
    id: str = pydantic.Field(min_length=1)
    task: str
    deliverable: str
    owner: str
    file_name: str | None = None
    after: list[str] | None = None
    spread: str | None = None


class _Plan(pydantic.BaseModel, coerce_numbers_to_str=True):
    steps: list[_Step] = pydantic.Field(max_length=200)
    keep: list[str] | None = None


_SCHEMA = schema_of(_Plan)


def request(job: Job, own_tools: list[ToolSpec]) -> Request:
    """A supervisor's next request, which offers `make_plan` beside its own tools."""
    kinds = ", ".join(f"{kind.name} ({kind.about})" if kind.about else kind.name for kind in deliverables.KINDS)
    fan_outs = ", or ".join(f'to "{name}" {each.about}' for name, each in FAN_OUTS.items())
    leading = f" {prompts.render('leading')}" if any(each.name == "send_message" for each in own_tools) else ""
    values = {"members": describe_members(job), "deliverables": kinds, "fan_outs": fan_outs, "leading": leading}
    role = f" {job.team.role}" if job.team.role else ""
    system = prompts.render("supervisor", name=job.name, role=role, **values)
    return Request(system, job.chat.turns, [tool(job), *own_tools])


def tool(job: Job) -> ToolSpec:
    """The `make_plan` tool, with this team's members as the possible owners."""
    schema = copy.deepcopy(_SCHEMA)
    fields = schema["properties"]["steps"]["items"]["properties"]
    fields["owner"]["enum"], fields["spread"]["enum"] = job.team.members, list(FAN_OUTS)
    fields["deliverable"]["enum"] = [kind.name for kind in deliverables.KINDS]
    return ToolSpec(MAKE_PLAN, "Set the steps that remain. Give file_name for a file or an outline.", schema)


def describe_members(job: Job) -> str:
    """A line for each member, with what it can deliver and its role."""
    lines = []
    for name in job.team.members:
        agents = job.run.roster.agents_in(name)
        roles = " ".join(agent.role if each == name else f"{each}: {agent.role}" for each, agent in agents.items())
        kinds = ", ".join(kind.name for kind in deliverables.KINDS if kind.can_be_made_by(job.run.roster, name))
        reviews = "; reads your final result, with no step" if name == job.team.reviewer else ""
        lines.append(f"- {name} (delivers {kinds}{reviews}): {one_line(roles, 400)}")
    return "\n".join(lines)


def read_plan(job: Job, calls: list[Call]) -> list[Step]:
    """The unfinished steps that the last `make_plan` call keeps, and then its new ones. A bad call is a Problem."""
    call = next((call for call in reversed(calls) if call.name == MAKE_PLAN), None)
    if call is None:
        raise Problem(f"You have no tool called {calls[0].name}. Call {MAKE_PLAN}, and your members do the work.")
    try:
        plan = _Plan.model_validate(parse_json(call.arguments))
    except pydantic.ValidationError as error:
        raise Problem(f"Bad arguments: {faults(error)}.") from None
    given = [plans.with_full_ids(job, Step(**step.model_dump(exclude_none=True))) for step in plan.steps]
    kept = {plans.full_id(job, id) for id in plan.keep or []} - {step.id for step in given}
    if unknown := sorted(kept - job.plan.by_id.keys()):
        raise Problem(f"The plan has no step {unknown[0]} to keep.")
    if not (given or job.plan.steps):
        raise Problem("Bad arguments: steps is empty. Give at least one.")
    return [*(step for step in job.plan.steps if step.id in kept and step.state in ("pending", "running")), *given]


def report(job: Job, budget: int) -> None:
    """Show the supervisor its plan as it now stands. A result is repeated only if its context has lost it."""
    in_view = window.fit(Request("", job.chat.turns), job.window * 3 // 4).turns
    lines, ended = ["The plan now:"], {step.id: result.text for step, result in results.ended(job)}
    for step in job.plan.steps:
        number = step.id.rpartition(".")[2]
        lines.append(f"Step {number} ({step.owner}, {step.deliverable}) is {step.state}: {step.task}")
        if step.state == "running" and (workers := _workers(job, step)) not in ([], [step.owner]):
            lines.append(f"  At work on it: {listed(workers)}.")
        if step.id in ended:
            result = f"  Result of step {number}: {window.clip(ended[step.id], budget // len(job.plan.steps))}"
            is_given = any(f"{result}\n" in turn.text for turn in in_view)
            lines.append("  Its result is above." if is_given else result)
    if struck := [step.task for step in job.state.struck_out]:
        lines.append(prompts.render("briefing.struck_out", steps="; ".join(struck)))
    if not plans.is_settled(job.plan.steps):
        lines.append(prompts.render("briefing.not_over"))
    job.emit(Briefed(text="\n".join([*lines, briefing.file_list(job, with_sources=False)])))


def _workers(job: Job, step: Step) -> list[str]:
    """The names of those at work on a step or its parts, without those who only handed it on."""
    steps = job.state.steps
    running = (each for each in (step, *steps.under(step.id)) if each.state == "running")
    return [steps.names.of(each.id) for each in running if not steps.is_handed_on(each)]
