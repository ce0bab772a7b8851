"""What a job holds for its outside agent: the copy, the process and its session. All can be made again after a kill."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import ClassVar

from acp import schema

from teamroom.agents.outside.permissions import Permissions
from teamroom.agents.outside.program import Failure, Program
from teamroom.agents.outside.session import Session
from teamroom.agents.outside.tool_server import ToolServer
from teamroom.agents.outside.working_copy import KEPT_FOR, WorkingCopy
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.tools import copies, functions, lending
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Outcome, ToolFinished
from teamroom.workspace.text.wording import listed

SILENCE = 600
"""The default `timeout`, in seconds."""
MOST_AT_ONCE = 4
"""The steps of one run that outside agents work on at a time. Each takes hundreds of megabytes."""


@dataclass
class Used:
    """What an agent reports that it has used."""

    input_tokens: int = 0
    output_tokens: int = 0
    dollars: float | None = None

    def apply(self, update: schema.UsageUpdate) -> None:
        if update.cost and update.cost.currency == "USD":
            self.dollars = update.cost.amount
        if total := update.cumulative_usage:
            self.output_tokens = total.output_tokens or 0
            self.input_tokens = total.total_tokens - self.output_tokens


class Work:
    _by_job: ClassVar[dict[Job, "Work"]] = {}

    def __init__(self, job: Job) -> None:
        self.job = job
        self.copy = WorkingCopy(f"{job.run.folder.key}-{job.run.id}-{job.log.first_seq}-{int(job.log.calls.began)}")
        self.permissions = Permissions(job, self.copy)
        self.session: Session | None = None
        self.heard = 0
        """How many turns of the job's conversation the session has had."""
        self.used = Used()
        """In the session so far."""
        self.outdated: set[str] = set()
        """The files that have been copied afresh, as someone else changed them, and that it has yet to be told of."""
        self.warned_of: set[str] = set()
        """The files that it has been told another run wrote."""
        self._tools: ToolServer | None = None
        self._has_place = False

    @classmethod
    def of(cls, job: Job) -> "Work":
        if job not in cls._by_job:
            cls._by_job[job] = work = cls(job)
            job.resources.push_async_callback(work._close)
        return cls._by_job[job]

    def take_place(self) -> bool:
        """Whether it may work now. A reply to a message always may, as those who work may be waiting for it."""
        at_work = sum(each._has_place for job, each in self._by_job.items() if job.run is self.job.run)
        if not self.job.assignment.answers() and at_work < MOST_AT_ONCE:
            self._has_place = True
        return self._has_place or bool(self.job.assignment.answers())

    async def update_copy(self, *, discard: bool = False) -> None:
        """Bring the copy up to date. With `discard`, what the agent has changed in it goes too."""
        job, sources, root = self.job, self.job.run.sources, self.job.run.folder.root
        if job.is_for_a_question:  # it is answered from what is known
            names, lent = [], {}
        else:
            if job.state.contract_is_due and sources.is_a_secret_named():  # it may have been named to forbid it
                await job.current_contract()
            names = sources.in_workspace()[: copies.MOST_FILES]
            lent = lending.to_lend(sources, root, names)
        before, own = self.copy.copied, {name: root / name for name in names}
        try:
            left_out = await asyncio.to_thread(self.copy.update, own, lent, discard=discard)
        except (OSError, Problem) as error:
            raise Failure(f"{job.name}'s copy of the workspace cannot be made in {self.copy.home}: {error}") from None
        if left_out:
            job.warn(f"Too large or unreadable, so not in {job.name}'s copy of the workspace: {listed(left_out, 5)}.")
        now = self.copy.copied
        self.outdated.update(name for name, hash in before.items() if now.get(name) != hash)

    def take_news(self) -> str:
        """What the agent is to be told of the outdated files, or ""."""
        names, self.outdated = listed(sorted(self.outdated)), set()
        return names and f"Someone else has changed {names}. Read that again before you rely on it or change it."

    async def start(self) -> Session:
        """Start the program, and open a session in the copy."""
        job, run = self.job, self.job.run
        run.sources.expose(job.name)  # there is no telling what it reads
        self.permissions.withdraw_open()
        for call in sorted(job.log.calls.own_under_way):
            job.emit(ToolFinished(call=call, ok=False, result=functions.UNKNOWN, outcome=Outcome.ERROR))
        self.heard, self.used = 0, Used()
        # It does not start in the copy, where a command such as npx would find the workspace's own programs.
        log = run.folder.state / "outside.log"
        program = await Program.start(job.name, job.agent.acp, self.copy.home, run.services.keys, log)
        self.session = session = Session(job.name, program, self.copy, job.agent.timeout or SILENCE)
        servers = []
        if specs := tool_calls.specs(job):
            self._tools = ToolServer(run.folder, self.copy.id, specs, session.put)
            servers.append(await self._tools.start())
        await session.open(servers)
        return session

    async def end_session(self) -> None:
        if self._tools:
            self._tools.close()
        if self.session:
            await self.session.close()
            self.session = None

    async def _close(self) -> None:
        """Clean up in full, though the run may cancel a job that has just ended."""
        cleaning = asyncio.create_task(self._clean_up())
        try:
            await asyncio.shield(cleaning)
        finally:
            await cleaning

    async def _clean_up(self) -> None:
        try:
            await self.end_session()
        finally:
            with suppress(OSError, Problem):
                await self._clear_copy()
            del self._by_job[self.job]
            self.job.run.activity.wake()

    async def _clear_copy(self) -> None:
        """Remove the copy, but for work that is not saved. A halted run comes back to that, or else the person may."""
        job = self.job
        if job.assignment.answers():
            await asyncio.to_thread(self.copy.remove)
        elif job.run.ended.done() and not job.log.result:
            await asyncio.to_thread(self.copy.shed)
        elif unsaved := await asyncio.to_thread(self.copy.shed):
            kept = f"They are kept for {KEPT_FOR.days} days in {self.copy.root}"
            job.warn(f"{job.name} did not finish, so its changes to {listed(unsaved, 5)} were not saved. {kept}")
        else:
            await asyncio.to_thread(self.copy.remove)
