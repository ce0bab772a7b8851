"""The tools that a job has, and carrying out the calls of one reply."""

import asyncio
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from teamroom.agents.models.messages import ToolSpec
from teamroom.agents.models.wire.json_text import parse_json
from teamroom.agents.run import fallback
from teamroom.agents.run.job import Job
from teamroom.agents.run.teamwork import board, messages, teammates
from teamroom.agents.teams.roster import Team, is_outside
from teamroom.agents.tools import approval
from teamroom.agents.tools.context import Teamwork, ToolContext
from teamroom.agents.tools.records import CITING, SEARCHES, TEAMWORK, signature
from teamroom.agents.tools.result import ToolError, ToolResult
from teamroom.agents.tools.tool import Proposal
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.database import StorageError

REPEAT = "You have already made exactly this call. Do the next thing, or give your answer."
TOO_DEEP = "The person allows no more rounds of searching. Go on with what you have, and say what is still missing."


def offered(job: Job) -> list[str]:
    """The names of the tools that the job's model may call."""
    entries = [*(each for each in job.member.tools if each not in TEAMWORK), *_for_teamwork(job)]
    if is_outside(job.member) and not job.is_for_a_question:
        entries += CITING
    if job.run.instructions.skills:
        entries.append("read_skill")
    if _may_clarify(job):
        entries.append("ask_human")
    return job.run.toolbox.names(entries)


def specs(job: Job) -> list[ToolSpec]:
    plain = (job.run.toolbox[name].spec for name in offered(job))
    return [teammates.narrowed(job, spec) if spec.name == "add_teammate" else spec for spec in plain]


def context_of(job: Job, call: str = "", budget: int = 0) -> ToolContext:
    run, log = job.run, job.log
    services = (run.options, run.files, run.sources, run.web, run.services.memory, run.instructions)
    fill_table = partial(run.services.fill_table, job)
    teamwork = Teamwork(partial(messages.send, job), partial(board.read, job), partial(teammates.add, job))
    records = (run.state, log.calls, log.work.charts)
    return ToolContext(job, *services, fill_table, *records, call, budget, run.all_words, teamwork)


def _for_teamwork(job: Job) -> list[str]:
    """The tools that a supervisor and its workers get without listing them. A small model gets none."""
    model = None if is_outside(job.member) else fallback.current(job.run, job.member)
    if (model and model.profile.is_small) or job.assignment.is_turn or job.assignment.answers():
        return []
    if isinstance(job.member, Team):
        return ["send_message", "add_teammate"]
    return ["send_message", "read_finding"] if job.step else []


def _may_clarify(job: Job) -> bool:
    """Whether this is a researching lead that may put its one question to the person, or is now doing so."""
    if job.step or not isinstance(job.member, Team) or "search_sources" not in job.member.tools:
        return False
    if asked := {ask.call for ask in job.state.asks.values() if ask.kind == "question"}:
        return bool(job.chat.reply and any(call.id in asked for call in job.chat.reply.calls))
    return job.run.services.attended() and not job.run.options.yes


async def run(job: Job, calls: list[ev.Call], offered: list[str], budget: int) -> None:
    """Carry out the calls that have no result yet, each with `budget` tokens for its result.

    Questions and approvals come first, so that a run that waits for the person has done none of the reply.
    """
    awaits_contract = job.state.contract_is_due and not job.run.refresh
    if awaits_contract and job.run.sources.is_a_secret_named():  # the person may have named it to forbid it
        await job.current_contract()
    actions = []
    for call in [each for each in calls if each.id not in job.log.calls.results]:
        arguments = parse_json(call.arguments)
        if call.id not in job.log.calls.called:
            shown = arguments if isinstance(arguments, dict) else {}
            job.emit(ev.ToolCalled(call=call.id, name=call.name, arguments=shown))
        if call.name in offered:
            actions.append(action := _Action(job, call, budget))
            await action.prepare(arguments)
        else:
            text = f"You have no tool called {call.name}. {suggest(call.name, offered)}".strip()
            job.withdraw_ask(call.id)
            job.emit(ev.ToolFinished(call=call.id, ok=False, result=text, outcome=ev.Outcome.ERROR))
    reads: list[_Action] = []
    for action in actions:  # reads run together, but never across a write
        if action.tool.changes_files or action.tool.alone:
            await _together(reads)
            await action.perform()
            reads = []
        else:
            reads.append(action)
    await _together(reads)


async def _together(actions: list["_Action"]) -> None:
    """Perform calls at the same time. Those that go to the web come last, as the others may read the person's files."""
    outbound = [action for action in actions if action.tool.permit]
    if local := [action for action in actions if not action.tool.permit]:
        await asyncio.gather(*(action.perform() for action in local))
    for action in outbound:
        await action.seek_permission()
    if outbound:
        await asyncio.gather(*(action.perform() for action in outbound))


class _Action:
    """One tool call, from checking its arguments to journaling its result."""

    def __init__(self, job: Job, call: ev.Call, budget: int) -> None:
        self._job, self._call, self.tool = job, call, job.run.toolbox[call.name]
        self._context = context_of(job, call.id, budget)
        self._arguments: dict[str, Any] = {}
        earlier = job.log.calls.tried.get(signature(call))
        self._earlier = earlier if earlier and earlier.ok else None

    async def prepare(self, arguments: object) -> None:
        """Check the call's arguments, and put any question or approval to the person."""
        call = self._call
        with self._reporting():
            if not isinstance(arguments, dict):
                raise Problem("The arguments are not a JSON object. Send the call again with valid JSON.")
            self._arguments = self.tool.check(arguments)
            if self._earlier is not None and (self.tool.changes_files or self.tool.asks):
                raise ToolError(REPEAT, ev.Outcome.REPEAT)
            depth = self._job.run.options.depth
            if call.name in SEARCHES and depth and len(self._job.log.calls.searched) > depth:
                raise Problem(TOO_DEEP)
            if self.tool.asks:
                await self.perform()
            elif self.tool.permit:
                await self.seek_permission()
            elif self.tool.warning and call.id not in self._job.log.calls.begun:
                if warning := await self.tool.warning(self._context, self._arguments):
                    await approval.seek(self._context, self.tool.name, *warning)
            elif self.tool.changes_files and isinstance(proposal := await self._early_proposal(), Proposal):
                await self._seek_approval(proposal)

    async def seek_permission(self) -> None:
        if self.tool.permit and self._call.id not in self._job.log.calls.results:
            with self._reporting():
                await self.tool.permit(self._context, self._arguments)
                self._job.withdraw_ask(self._call.id)  # one that was left open when the run halted

    async def perform(self) -> None:
        if self._call.id in self._job.log.calls.results:
            return
        with self._reporting():
            result = await self._start()
            if isinstance(result, Proposal):
                await self._seek_approval(result)
                result = ToolResult(await result.perform(), ev.Outcome.SAVED)
            elif isinstance(result, str):
                result = ToolResult(result)
            if (earlier := self._earlier) and self._gave_the_same(earlier, result):  # the first may be out of view
                raise ToolError(f"{REPEAT} It gave:\n{earlier.result}", ev.Outcome.REPEAT)
            self._finish(True, result)

    def _gave_the_same(self, earlier: ev.ToolFinished, result: ToolResult) -> bool:
        if result.outcome is ev.Outcome.SENT:  # it has been sent, and may answer another question
            return False
        return result.text == earlier.result or bool(earlier.sources and earlier.sources == self._context.found)

    def _start(self) -> Awaitable[str | ToolResult | Proposal]:
        if self.tool.changes_files and isinstance(name := self._arguments.get("file_name"), str):
            self._job.run.sources.refuse_if_left_out(name)  # or a move would bring it into view
        return self.tool.function(self._context, **self._arguments)

    async def _early_proposal(self) -> str | ToolResult | Proposal | None:
        with suppress(Problem):  # an earlier call of this reply may yet put it right
            return await self._start()
        return None

    async def _seek_approval(self, proposal: Proposal) -> None:
        if proposal.question:
            asked = (self._context, self._call.name, proposal.question, proposal.detail)
            await approval.seek(*asked, is_overwrite=True, in_person=proposal.in_person)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except StorageError:
            raise
        except Problem as problem:
            outcome = problem.outcome if isinstance(problem, ToolError) else ev.Outcome.ERROR
            self._finish(False, ToolResult(str(problem), outcome))

    def _finish(self, ok: bool, result: ToolResult) -> None:
        self._job.withdraw_ask(self._call.id)
        context = self._context
        for name in context.saw:
            context.sources.note_read(name)
        finished = ev.ToolFinished(call=context.call, ok=ok, result=result.text, outcome=result.outcome)
        finished.saw, finished.sources = context.saw, context.found
        self._job.emit(finished)
