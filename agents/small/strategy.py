"""The strategy for a small model. It runs the same loop, with the same tools, as a capable one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from teamroom.agents import deliverables
from teamroom.agents.deliverables import file
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Reply, Request, ToolSpec, record
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model, call_of, journal_reply
from teamroom.agents.run.strategy import Strategy
from teamroom.agents.small import choosing, contract, editing, lookups, moves, planning, prompting, tables, writing
from teamroom.workspace.citations import checking, figures
from teamroom.workspace.journal import events as ev

WRITERS = {
    "reply": writing.answer,
    "write_document": writing.write,
    "edit_document": editing.edit,
    "run_python": writing.program,
    "query_table": tables.query,
    "fill_table": tables.fill,
    "chart_table": tables.chart,
    "make_plan": planning.plan,
}
"""What writes each tool's long argument, given the job and the name of any file that was chosen."""


def strategy_for(model: Model) -> Strategy:
    return Small() if model.profile.is_small else Strategy()


class Small(Strategy):
    max_corrections, edits_by_quoting, section_words, longest_thought = 1, False, 150, 80
    chooses_replies = False

    def budget(self, model: Model, tool: str = "") -> int:
        most = {"read_document": model.window, "read_skill": model.window, "search_sources": 1000}  # five passages
        return min(most.get(tool, prompting.BUDGET), model.window // 3)

    async def think(self, job: Job, model: Model, tools: list[ToolSpec], compose: Callable[[], Request]) -> None:
        job.inbox.deliver_all()
        if model.profile.tool_mode == "text":  # its server holds it to no schema
            filtered = await self.tool_filter(job)
            return await call_model(job, lambda: filtered(compose()))
        compose()  # for the briefings that it journals
        await _prepare(job)
        with suppress(prompting.Interrupted):
            return None if job.inbox.unread() else await _move(job, tools)

    async def tool_filter(self, job: Job) -> Callable[[Request], Request]:
        """Offer only the look-up that is due, if one is, and none that has been made."""
        await _prepare(job)

        def filtered(request: Request) -> Request:
            due, used = lookups.due(job), {call.tool for call in job.chat.calls(*lookups.TOOLS)}
            tools = [each for each in request.tools if (each.name in due if due else each.name not in used)]
            must_call = bool(due or (tools and deliverables.missing(job, None)))
            return replace(request, tools=tools, must_call=must_call, max_tokens=prompting.LONGEST)

        return filtered

    def can_correct(self, job: Job, claim: ev.Claim) -> bool:
        """Retry only claims with a wrong figure or source id, in a document that the agents wrote.

        Otherwise the model gives up right answers, or mends the person's own file by deleting the line.
        """
        source = job.state.sources.get(claim.source or "")
        is_wrong = not source or figures.lacking(checking.words_of(claim.text), checking.as_evidence(source))
        documents = [name for name in job.log.work.files if file.is_draft(job, name) and name not in job.state.tables]
        return bool(is_wrong and (job.assignment.draft_of()[0] or documents))

    def for_fields(self, request: Request) -> Request:
        return replace(request, temperature=0, max_tokens=prompting.LONGEST // 2)

    def for_contract(self, request: Request, existing: list[str], new: list[str]) -> Request:
        return self.for_fields(contract.with_examples(request, existing, new))

    def for_intent(self, goal: str, typed: str) -> Request:
        return self.for_fields(contract.for_intent(goal, typed))

    def corrected(self, job: Job, read: ev.Contract) -> ev.Contract:
        return contract.corrected(job, read)

    def for_review(self, job: Job, request: Request) -> Request:
        """The model can name only the contract's own instructions."""
        unmet = {"type": "array", "items": {"enum": job.contract.instructions}}
        return self.for_fields(
            replace(request, schema=record(unmet=unmet | {"maxItems": len(job.contract.instructions)}))
        )


async def _prepare(job: Job) -> None:
    """Wait for the contract, and check the network if the job may search."""
    if (await job.current_contract()).needs == "search" or job.step:
        await job.run.web.check_network()


async def _move(job: Job, tools: list[ToolSpec]) -> None:
    """Settle which files are meant, read them, have the model choose a tool, and then write any long argument."""
    await choosing.settle(job)
    if lookups.read_files(job) or await editing.revise(job) or await lookups.follow_up(job):
        return
    name, arguments = await moves.choose(job, tools)
    if name == "move_document" and job.run.folder.has(to := str(arguments.get("to"))):
        job.end(False, f"Nothing was moved, as {to} is there already and would be lost.")
    elif name in WRITERS:
        await WRITERS[name](job, str(arguments.get("file_name") or ""))
    else:
        journal_reply(job, Reply("TERMINATE") if name == "end_chat" else Reply(calls=[call_of(name, **arguments)]))
