"""ReAct: the tool loop in plain text, for a model with no tool calls."""

from teamroom.agents import prompts
from teamroom.agents.graphs import briefs, graph, strategies, tool_loop
from teamroom.agents.graphs.tool_loop import act, check, give_up
from teamroom.agents.models.messages import Request
from teamroom.agents.run.consult import consult
from teamroom.agents.run.job import Job


async def think(job: Job) -> None:
    model = await job.model()
    narrowed = await strategies.of(model).narrowing(job)

    def compose() -> Request:
        briefs.report_changes(job)
        system = prompts.render("react", name=job.name, role=briefs.role(job), language=briefs.language(job))
        return narrowed(Request(system, briefs.conversation(job), tool_loop.offered(job), tool_mode="text"))

    briefs.brief(job, model.window // 4)
    await consult(job, compose)


work = graph.build("react", [think, act, check, give_up], tool_loop.choose)
