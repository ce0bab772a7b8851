"""The strategy for a small model. It runs the same loop, with the same tools, as a capable one."""

from collections.abc import Callable
from dataclasses import replace

from teamroom.agents import deliverables
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Reply, Request, ToolSpec, record
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model, call_of, journal_reply
from teamroom.agents.run.strategy import Strategy
from teamroom.agents.small import changes, contract, lookups, moves, prompting, writing
from teamroom.workspace.citations import checking, figures
from teamroom.workspace.journal import events as ev


def strategy_for(model: Model) -> Strategy:
    return Small() if model.profile.is_small else Strategy()


class Small(Strategy):
    max_corrections, edits_by_quoting, section_words, longest_thought = 1, False, 150, 80
    chooses_replies = False

    def budget(self, model: Model, tool: str = "") -> int:
        most = {"read_document": model.window, "read_skill": model.window, "search_sources": 1000}  # five passages
        return min(most.get(tool, prompting.BUDGET), model.window // 3)

    async def think(self, job: Job, model: Model, tools: list[ToolSpec], compose: Callable[[], Request]) -> None:
        """Settle which files are meant, read them, have the model choose a tool, and then write any long argument."""
        job.inbox.deliver_all()
        if model.profile.tool_mode == "text":  # its server holds it to no schema
            filtered = await self.tool_filter(job)
            return await call_model(job, lambda: filtered(compose()))
        compose()  # for the briefings that it journals
        await lookups.prepare(job)
        if job.inbox.unread() or not await changes.settle(job) or lookups.read_files(job):
            return None
        if await writing.revise(job) or await lookups.follow_up(job):
            return None
        if not (chosen := await prompting.choose(job, moves.applicable(job, tools))):
            return None
        name, arguments = chosen
        if name == "move_document" and job.run.folder.has(to := str(arguments.get("to"))):
            return job.end(False, f"Nothing was moved, as {to} is there already and would be lost.")
        if name in writing.WRITTEN_OUT:
            return await writing.WRITTEN_OUT[name](job, str(arguments.get("file_name") or ""))
        reply = Reply("TERMINATE") if name == moves.END.name else Reply(calls=[call_of(name, **arguments)])
        return journal_reply(job, reply)

    async def tool_filter(self, job: Job) -> Callable[[Request], Request]:
        """Offer only the look-up that is due, if one is, and none that has been made."""
        await lookups.prepare(job)

        def filtered(request: Request) -> Request:
            due, used = lookups.due(job), {call.tool for call in job.chat.calls(*lookups.TOOLS)}
            tools = [each for each in request.tools if (each.name == due[0] if due else each.name not in used)]
            must_call = bool(due or (tools and deliverables.missing(job, None)))
            return replace(request, tools=tools, must_call=must_call, max_tokens=prompting.LONGEST)

        return filtered

    def can_correct(self, job: Job, claim: ev.Claim) -> bool:
        """Retry only a document's claims with a wrong figure or source id. Otherwise it gives up right answers."""
        source = job.state.sources.get(claim.source or "")
        is_wrong = not source or figures.lacking(checking.words_of(claim.text), checking.as_evidence(source))
        documents = job.log.work.files.keys() - job.state.tables.keys()  # a table's cells are not its claims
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
