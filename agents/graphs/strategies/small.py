"""The strategy for a small model: each decision is a small structured choice, and long text is written plain.

It runs the same loop and calls the same tools as a capable model. The contract tells which tools apply, and where only
one does and its arguments are known, no call is spent on choosing it.
"""

from collections.abc import Callable
from dataclasses import replace

from teamroom.agents.graphs.checks import deliverables
from teamroom.agents.graphs.strategies import (
    small_calls,
    small_comments,
    small_contract,
    small_moves,
    small_research,
    small_verdicts,
    small_writing,
)
from teamroom.agents.graphs.strategies.base import Strategy
from teamroom.agents.graphs.strategies.small_calls import BUDGET, LONGEST
from teamroom.agents.graphs.strategies.small_moves import END, REPLY
from teamroom.agents.graphs.strategies.verdicts import Ask
from teamroom.agents.models.client import Model
from teamroom.agents.models.local.entailment import Entailer
from teamroom.agents.models.messages import Reply, Request, ToolSpec, Turn, record
from teamroom.agents.models.wire import tool_modes
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model, call_of, journal_reply, with_instructions
from teamroom.workspace.citations import checking, figures
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import shorten

FIVE_PASSAGES = 1000
"""Tokens. With fewer, the second hop, which comes last, is often cut off."""
GLANCE = 240
"""The characters that are shown of a file, to tell it from others."""


class Small(Strategy):
    is_guided = True
    claim_returns = 1
    cites = False
    edits_by_quoting = False
    section_words = 150
    longest_thought = 80

    def budget(self, model: Model, tool: str = "") -> int:
        most = {"read_document": model.window, "read_skill": model.window, "search_sources": FIVE_PASSAGES}
        return min(most.get(tool, BUDGET), model.window // 3)

    async def think(self, job: Job, model: Model, tools: list[ToolSpec], compose: Callable[[], Request]) -> None:
        for steer in job.unheard():
            job.deliver(steer)
        if model.profile.tool_mode == "text":  # its server holds it to no schema
            filtered = await self.tool_filter(job)
            await call_model(job, lambda: filtered(compose()))
            return
        compose()  # only for the briefings that it journals
        await _prepare(job)
        if job.unheard() or not await _look_again(job):
            return
        if calls := small_moves.reads(job, tools):
            journal_reply(job, Reply(calls=calls))
            return
        if await small_comments.revise(job) or await small_research.follow_gaps(job):
            return
        moves = small_moves.applicable(job, tools)
        name, arguments = moves[0].name, small_moves.settled(moves[0]) if len(moves) == 1 else None
        if arguments is None:
            listing = "\n".join(map(tool_modes.signature, moves))
            schema = {"anyOf": [record(tool={"const": move.name}, arguments=move.parameters) for move in moves]}
            if (
                chosen := await small_calls.ask(job, small_calls.instruction(job, "choose", tools=listing), schema)
            ) is None:
                return
            name, arguments = str(chosen.get("tool")), chosen.get("arguments") or {}
        if name not in [move.name for move in moves] or not isinstance(arguments, dict):
            job.emit(ev.Setback(text=tool_modes.UNPARSED))
        elif name in small_writing.WRITTEN_OUT:
            await small_writing.WRITTEN_OUT[name](
                job, **{key: arguments[key] for key in arguments.keys() & {"file_name"}}
            )
        else:
            journal_reply(job, Reply("TERMINATE") if name == END.name else Reply(calls=[call_of(name, **arguments)]))

    async def tool_filter(self, job: Job) -> Callable[[Request], Request]:
        await _prepare(job)

        def filtered(request: Request) -> Request:
            moves = small_moves.applicable(job, request.tools, whole=True)
            tools = [move for move in moves if move not in (REPLY, END)]
            return replace(request, tools=tools, must_call=REPLY not in moves, max_tokens=LONGEST)

        return filtered

    def checked(self, job: Job, contract: ev.Contract) -> ev.Contract:
        return small_contract.checked(job, contract)

    def edits_for_comments(self, job: Job) -> list[str]:
        return small_comments.too_long(job)

    def is_to_mend(self, job: Job, claim: ev.Claim) -> bool:
        """Not on its own judge's word alone, and never in a plain answer, as it would give up a right one."""
        if not (job.section or job.log.evidence.files):
            return False
        source = job.state.sources.get(claim.source or "")
        return not source or bool(figures.lacking(checking.words_of(claim.text), checking.as_evidence(source)))

    async def entailer(self, job: Job, model: Model) -> Entailer | None:
        try:
            return await job.run.models.entailer(model, job.run.show_progress)
        except Problem as problem:
            job.run.warn(f"The chat model judges claims alone, and less well. {problem}")
            return None

    async def judge(
        self, questions: list[Question], model: Model, ask: Ask, entailer: Entailer | None
    ) -> list[ev.Judged]:
        return [await small_verdicts.judge(questions[0], lambda request: ask(self.for_fields(request)), entailer)]

    def for_fields(self, request: Request) -> Request:
        return replace(request, temperature=0, max_tokens=LONGEST // 2)

    def for_review(self, job: Job, request: Request) -> Request:
        """Hold the review to the contract's own instructions.

        A plain answer is reviewed at the end of the prompt that made it, which the server has cached.
        """
        instructions, log = job.contract.instructions, job.log
        unmet = {"type": "array", "items": {"enum": instructions}, "maxItems": len(instructions)}
        if log.chat.reply and log.chat.reply.text and not (log.evidence.files or log.plan.steps):
            before, instruction = (
                small_writing.reply_request(job),
                small_calls.instruction(job, "review", instructions="\n- ".join(instructions)),
            )
            turns = [*before.turns, Turn("assistant", log.chat.reply.text), Turn("user", instruction)]
            request = with_instructions(job, replace(request, system=before.system, turns=turns))
        return self.for_fields(replace(request, schema=record(unmet=unmet)))


async def _prepare(job: Job) -> None:
    """Wait for the contract, and check the network if the job may search."""
    if (await job.current_contract()).needs == "search" or job.seat or job.deliverable == "finding":
        await job.run.web.check_network()


async def _look_again(job: Job) -> bool:
    """Show the model the files that it guessed at, and correct the contract. False means that it must think again."""
    if not (names := small_contract.in_doubt(job)):
        return True
    contract, actions = job.contract, small_contract.ACTIONS
    starts = {name: shorten((deliverables.text_of(job, name) or "").strip(), GLANCE) for name in sorted(names)}
    schema = record(file_name={"enum": names}, action={"enum": actions})
    chosen = await small_calls.ask(
        job, small_calls.instruction(job, "which", actions=", ".join(actions)), schema, starts
    )
    if chosen is None or job.contract is not contract:
        return False
    name = str(chosen["file_name"]) if chosen.get("file_name") in names else names[0]
    return await small_contract.settle(job, name, chosen.get("action"))
