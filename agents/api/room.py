"""Declaring agents and teams in Python, and running them. docs/python.md is the manual."""

import asyncio
import copy
import os
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

from teamroom.agents.api import history as histories
from teamroom.agents.api import result
from teamroom.agents.api.hosting import Hosted, Hosting
from teamroom.agents.api.result import Result
from teamroom.agents.engine.hooks import CALLERS, answer_to
from teamroom.agents.engine.plugins import Plugins, check_tool
from teamroom.agents.teams import library, trust
from teamroom.agents.teams.roster import Agent, Roster, Team
from teamroom.agents.teams.team_file import TeamFile
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import link, runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.settings import config
from teamroom.workspace.status.orders import Refresh

Path = str | os.PathLike[str]


@dataclass
class _Stream:
    run: str
    outcome: asyncio.Task[Result]
    reader: asyncio.Task[Any] | None = None
    """The task that was given the last event, until it asks for the next."""

    @property
    def is_left(self) -> bool:
        """Whether its reader has ended, or has gone on to the call that asks this."""
        return self.reader is not None and (self.reader.done() or self.reader is asyncio.current_task())


class Room:
    """Agents and teams in a workspace. `options` are the command line's, as in `max_calls=50`."""

    def __init__(self, workspace: Path | None = None, *, model: str | None = None, **options: Any) -> None:
        self._folder = Folder(config.workspace_folder(os.fspath(workspace) if workspace else None))
        self._options = _checked(options | {"model": model})
        self._declared = TeamFile()
        self._loaded: list[TeamFile] = []
        self._own = Plugins()
        self._hosting = Hosting(self._folder, self._own)
        self._held = AsyncExitStack()
        self._run: str | None = None
        self._awaited: set[str] = set()
        """The ids of the runs whose outcome a call is waiting for."""
        self._streams: list[_Stream] = []

    async def __aenter__(self) -> Self:
        """Keep the workspace, and a built-in model, from one run to the next."""
        await self._held.enter_async_context(self._hosting.engine())
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._held.aclose()

    def agent(self, name: str, role: str = "", *, tools: Iterable[str | Callable[..., Any]] = (), **keys: Any) -> Self:
        """Declare an agent. A tool is a typed function, or the name of one. `keys` are those of a team file."""
        given = [tools] if isinstance(tools, str) or callable(tools) else tools
        names = [tool if isinstance(tool, str) else self._own.add_tool(tool) for tool in given]
        self._declared.declare(name, {"role": role, "tools": names, **keys}, Agent, {})
        return self

    def team(self, name: str, members: Iterable[str], **keys: Any) -> Self:
        """Declare a team, which has a supervisor unless `kind` says otherwise."""
        listed = members if isinstance(members, str) else list(members)
        self._declared.declare(name, {"members": listed, **keys}, Team, {})
        return self

    def channel(self, name: str, members: Iterable[str], **keys: Any) -> Self:
        return self.team(name, members, **keys | {"kind": "channel"})

    def load(self, team: Path) -> Self:
        """Add the members of a team file, or of a team known by name."""
        self._loaded.insert(0, library.find(os.fspath(team), check_tool, config.current_folder()))
        return self

    def use(self, plugin: object) -> Self:
        """Add a plugin: an object or a class with hooks, `tools` or both."""
        self._own.add_plugin(plugin)
        return self

    async def run(self, goal: str, *, to: str | None = None, history: histories.Past = ()) -> Result:
        """Run until the goal is met, or the run halts. Cancelling this stops the run, which can be resumed."""
        async with self._hosting.engine() as hosted:
            return await self._outcome(hosted, await self._start(hosted, goal, to, history))

    async def stream(
        self, goal: str, *, to: str | None = None, history: histories.Past = ()
    ) -> AsyncIterator[ev.Event]:
        """As `run`, giving each event as it happens. The last is `run_finished`."""
        queue: asyncio.Queue[ev.Event | None] = asyncio.Queue()
        async with self._hosting.engine() as hosted, AsyncExitStack() as stack:
            hosted.server.journal.listeners.append(queue.put_nowait)
            stack.callback(hosted.server.journal.listeners.remove, queue.put_nowait)
            run = self._run = await self._start(hosted, goal, to, history)
            stream = _Stream(run, asyncio.create_task(self._outcome(hosted, run)))
            stream.outcome.add_done_callback(lambda _: queue.put_nowait(None))
            self._streams.append(stream)
            try:
                while event := await queue.get():
                    if event.run == run:
                        stream.reader = asyncio.current_task()
                        yield copy.deepcopy(event)
                        stream.reader = None
            finally:
                stream.outcome.cancel()
                await asyncio.wait([stream.outcome])
                self._streams.remove(stream)

    async def say(self, text: str, *, to: str = ev.EVERYONE, now: bool = False, run: str | None = None) -> None:
        """Steer the room's live run, or with several the one that `run` names. `now` cuts short replies under way."""
        async with self._hosting.engine() as hosted:
            own = [id for id in hosted.server.live.ids if id in self._awaited]
            run = run or runs.only_live(hosted.server.journal, own)
            await hosted.server.handle(cmd.Say(text=text, to=to, now=now, run=run))

    async def resume(self, reply: str | bool | None = None, *, run: str | None = None, **options: Any) -> Result:
        """Go on with `run`, or the last. `reply` answers its ask, or steers it, or follows it up if it has ended."""
        async with self._hosting.engine() as hosted:
            await self._stop_abandoned_stream(hosted)
            journal, setup = hosted.server.journal, self._setup(_checked(options))
            last = runs.find(journal, run or self._run)
            ask = result.read(journal, last.id).ask
            if ask and (reply is not None or ask.seat):
                await hosted.server.handle(answer_to(ask, "" if reply is None else reply))
            elif isinstance(reply, bool):
                raise Problem(f"Run {last.id} is asking nothing, so there is nothing to approve or refuse.")
            elif reply and last.status(None) in runs.RESUMABLE:
                await hosted.server.handle(cmd.Say(text=reply, run=last.id))
            elif reply:
                accepted = await hosted.server.handle(cmd.Start(goal=reply, setup=setup, follows=last.id))
                return await self._outcome(hosted, str(accepted.run))
            await hosted.server.handle(cmd.Resume(run=last.id, setup=setup))
            return await self._outcome(hosted, last.id)

    async def status(self) -> result.Status:
        """What is out of date in the workspace. It needs no model."""
        return await asyncio.to_thread(result.status_of, self._folder)

    async def refresh(self, file_name: str | None = None) -> list[Result]:
        """Bring the workspace or one file up to date. There is a result for each run that this took, if any."""
        refresh, results = Refresh(self._setup({}), file_name), list[Result]()

        def next_command() -> cmd.Start | cmd.Resume | None:
            with Journal(self._folder) as journal:
                return None if refresh.has_halted(journal) else refresh.next(journal, link.live_runs(self._folder))

        while command := await asyncio.to_thread(next_command):
            async with self._hosting.engine() as hosted:
                results.append(await self._outcome(hosted, str((await hosted.server.handle(command)).run)))
        return results

    async def _start(self, hosted: Hosted, goal: str, to: str | None, history: histories.Past) -> str:
        await self._stop_abandoned_stream(hosted)
        command = cmd.Start(goal=goal, setup=self._setup({}))
        roster, past = self._roster(to, command.setup), histories.lines(history)
        async with hosted.server.queue.turn(command):
            return str((await hosted.engine.start(command, roster, past)).run)

    async def _stop_abandoned_stream(self, hosted: Hosted) -> None:
        """Stop the run of a stream that the caller has left, as Python closes such a stream only some time later."""
        if any(live.hooks in CALLERS.get() and not live.run.is_ending for live in hosted.server.live):
            raise Problem("A hook cannot start or resume while its run is live. Return the answer, or use room.say.")
        for stream in [] if CALLERS.get() else list(self._streams):
            if stream.is_left and not stream.outcome.done():
                with suppress(Problem):
                    await hosted.server.handle(cmd.Stop(run=stream.run))
                await asyncio.wait([stream.outcome])

    async def _outcome(self, hosted: Hosted, run: str) -> Result:
        self._run = run
        self._awaited.add(run)
        try:
            if live := hosted.server.live.find(run):
                await hosted.server.live.wait(live)
        except asyncio.CancelledError:
            with suppress(Problem):
                await hosted.server.handle(cmd.Stop(run=run))
            raise
        finally:
            self._awaited.discard(run)
        await hosted.engine.runner.plugins_notified()
        return result.read(hosted.server.journal, run)

    def _setup(self, options: config.Values) -> cmd.Setup:
        self._options |= options
        flags = {name: value for name, value in self._options.items() if name not in ("team", "trust")}
        trusted = bool(self._options.get("trust"))
        return cmd.Setup(
            flags=flags,
            standing=config.user_options(),
            keys=config.api_keys(),
            key_files=config.key_files(),
            trust=trusted,
            cwd=config.current_folder(),
            is_hosts=True,
        )

    def _roster(self, to: str | None, setup: cmd.Setup) -> Roster:
        """The roster for a goal.

        With no `to`, it starts at the one member that no team holds, or else at the loaded file's start.
        """
        declared, files = self._declared.members, [self._declared, *self._loaded]
        if "team" in self._options or not (to or declared or self._loaded):
            files.append(library.find(config.merge(setup.standing, self._options).team, check_tool, setup.cwd))
        teams = [member for file in files for member in file.members.values() if isinstance(member, Team)]
        held = {name.casefold() for team in teams for name in team.members}
        free = [name for name in declared if name.casefold() not in held]
        tops = (
            [name for name in free if isinstance(declared[name], Team)] or [file.start for file in files[1:2]] or free
        )
        if not to and len(tops) > 1:
            raise Problem(f"Say who gets the goal, as in to={tops[0]!r}. It could be {' or '.join(tops)}.")
        check = partial(check_tool, own=self._own.tools)
        gathered = library.gather(to or [*tops, *declared][0], files, check, setup.cwd)
        own = {tool for member in declared.values() for tool in member.tools}
        trust.check(str(files[-1].path or gathered.roster.start), gathered, given=setup.trust, own=own)
        return gathered.roster


def _checked(options: dict[str, Any]) -> config.Values:
    """The options, validated. Paths may be objects, and one string may stand for a list of them."""

    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple | set):
            return [plain(each) for each in value]
        return os.fspath(value) if isinstance(value, os.PathLike) else value

    given = {name: plain(value) for name, value in options.items() if value is not None}
    given |= {name: [given[name]] for name in config.LISTS if isinstance(given.get(name), str)}
    trusted = {"trust": given.pop("trust")} if "trust" in given else {}
    return config.checked(given, "The option {name}") | trusted
