"""Carrying out commands. Those that start a run or change its options are here, and the rest in `controls`."""

from collections.abc import Sequence

import msgspec

from teamroom.agents.claims import reports
from teamroom.agents.engine import (
    controls,
    correcting,
    drafting,
    making,
    questions,
    reviewing,
    rewind,
    run_options,
    signature,
)
from teamroom.agents.engine.clients import Clients
from teamroom.agents.engine.live import LiveRuns
from teamroom.agents.engine.plugins import Plugins, check_tool
from teamroom.agents.engine.run_options import Resolved
from teamroom.agents.engine.runner import Runner
from teamroom.agents.models import choice
from teamroom.agents.planning import steering
from teamroom.agents.run.run import Run
from teamroom.agents.run.state.run_state import RunState
from teamroom.agents.teams import library, trust
from teamroom.agents.teams.roster import Roster
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs, signals
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import RunIsLive
from teamroom.workspace.review import comments
from teamroom.workspace.sources import evidence, exposure
from teamroom.workspace.text.wording import printable

FIXED_WHILE_LIVE = ("embeddings", "embeddings_url", "private")
MODEL_OPTIONS = ("model", "base_url", "context_window", "tool_mode", "model_size", "cache", "parallel")
"""A change to any of these has a live run open its model again."""


class Engine:
    """Its caller holds a turn of the `CommandQueue`.

    `stop` can cancel a command at any `await`, so each journals nothing until after its last one.
    """

    def __init__(self, journal: Journal, live: LiveRuns, clients: Clients, own: Plugins | None = None) -> None:
        self._journal, self._folder, self._live = journal, journal.folder, live
        self.runner = Runner(journal, live, clients, own or Plugins(), self._start_beside)

    async def handle(self, command: cmd.Command) -> signals.Accepted:
        cmd.check_text(command)
        match command:
            case cmd.Warm():
                options = run_options.for_new_run(self._folder, command.setup)
                notes = library.load(options.team, check_tool, command.setup.cwd).notes
                self.runner.warm_up(options, command.setup)
                return signals.Accepted(text=" ".join(notes))
            case cmd.Start():
                return await self.start(command)
            case cmd.Resume() if live := self._live.find(command.run):
                return await self._adjust(live.run, command.setup, unpause=True)
            case cmd.Resume():
                return await self._resume(command)
            case cmd.Rewind():
                return await self._rewind(command)
            case cmd.ListModels():
                live = self._live.find(command.run)
                options = live.run.options if live else run_options.for_new_run(self._folder, command.setup)
                return signals.Accepted(text="\n".join(await choice.available(options.base_url, command.setup.keys)))
            case cmd.Adjust():
                return await self._adjust(self._live.require(command.run).run, command.setup)
            case cmd.Correct():
                run = controls.run_for_file(command.file_name, self._journal, self._live)
                return await correcting.correct(command, self._journal, run)
            case cmd.Review():
                run = controls.run_for_file(command.file_name, self._journal, self._live)
                return await reviewing.review(command, self._journal, run)
            case cmd.Reject():
                return await self._reject(command)
            case cmd.Question():
                return await self._ask(command)
            case cmd.DraftTeam():
                return signals.Accepted(team=await drafting.draft(command, self._folder, self.runner))
            case cmd.OpenTeam() | cmd.CheckTeam() | cmd.SaveTeam() | cmd.SaveGoal():
                return making.handle(command, self._journal)
            case cmd.Clarify():
                return await questions.clarify(self._live.require(command.run).run, command, self._live)
        return controls.handle(command, self._journal, self._live)

    async def start(
        self, command: cmd.Start, roster: Roster | None = None, history: Sequence[ev.Line] = ()
    ) -> signals.Accepted:
        """Start a run. A program may give its own roster, which has no team name, and which a follow-up inherits."""
        self._live.check_capacity()
        cmd.check_text(command)
        goal = comments.message(self._journal, command.comments) if command.comments else command.goal.strip()
        if not goal:
            raise Problem("The goal is empty. Say what the team is to do.")
        parent = runs.find(self._journal, command.follows) if command.follows else None
        if parent and parent.id in self._live.ids:
            raise RunIsLive(
                f"Run {parent.id} is still live, so it cannot be followed up. Wait for it, steer it with "
                f"`teamroom say --run {parent.id}`, or start a run of its own."
            )
        if command.refresh:
            command = msgspec.structs.replace(command, setup=run_options.for_refresh(self._journal, command))
        options = run_options.for_new_run(self._folder, command.setup, parent)
        keeps_team = command.refresh and parent and signature.is_own(self._folder, parent)
        notes: list[str] = []
        if roster:
            options = msgspec.structs.replace(options, team="")
        elif parent and (not options.team or (keeps_team and "team" not in command.setup.flags)):
            roster = run_options.stored_roster(self._folder, command.setup, parent)
        else:
            gathered = library.load(options.team, check_tool, command.setup.cwd)
            trust.check(options.team, gathered, given=command.setup.trust)
            roster, notes = gathered.roster, gathered.notes
        resolved = await run_options.resolve(options, roster, command.setup, self.runner.tools, parent, command.refresh)
        self._live.check_capacity()  # others may have started meanwhile
        if command.refresh:
            self._live.check_none_refreshes()
        started = self._start_event(goal, roster, resolved, parent)
        started.checks, started.table, started.comments = command.checks, command.table, command.comments
        started.refresh = command.refresh
        started.history = list(history or (parent.started.history if parent else ()))
        started.inherits = evidence.to_inherit(self._journal, parent.started if parent else None)
        if parent:
            started.parent, started.parent_seq = parent.id, self._journal.last_seq(parent.id)
        self.runner.launch(self._journal.append(started), resolved, command.setup)
        for note in notes:
            self._live.require(started.run).run.warn(note)
        return signals.Accepted(run=started.run)

    async def _start_beside(self, run: Run, setup: cmd.Setup, typed: ev.Steer) -> str:
        """Start what was typed to a live run as a job of its own, with the same team and options, and only once."""
        known = runs.summaries(self._journal)
        if made := [id for id, each in known.items() if each.started.typed_at == typed.seq]:
            is_after_a_kill = typed.id not in run.state.understood
            if is_after_a_kill or made[-1] in self._live.ids:
                return made[-1]
        roster = Roster.from_stored(known[run.id].started.team, known[run.id].started.members)
        resolved = await run_options.resolve(run.options, roster, setup, self.runner.tools, known[run.id])
        self._live.check_capacity()
        started = self._start_event(typed.text, roster, resolved, None)
        started.typed_at, started.inherits = typed.seq, evidence.to_inherit(self._journal, None)
        self.runner.launch(self._journal.append(started), resolved, setup)
        return started.run

    async def _ask(self, command: cmd.Question) -> signals.Accepted:
        if live := self._live.find(command.run):
            return signals.Accepted(run=live.run.id, text=questions.put(live.run, command).id)
        run = runs.find(self._journal, command.run)
        options, roster = run_options.for_stored_run(self._folder, command.setup, run)
        resolved = await run_options.resolve(options, roster, command.setup, self.runner.tools, run)
        return signals.Accepted(run=run.id, text=self.runner.answer(command, run.started, resolved).id)

    async def _resume(self, command: cmd.Resume) -> signals.Accepted:
        run = runs.find(self._journal, command.run)
        if run.status(None) == "done":
            return signals.Accepted(run=run.id, text=f"Run {run.id} is already done.")
        resolved = await self._resolve_stored(run, command.setup)
        self._relaunch(run, resolved, command.setup, retry=run.status(None) == "incomplete")
        return signals.Accepted(run=run.id)

    async def _reject(self, command: cmd.Reject) -> signals.Accepted:
        run = runs.find(self._journal, command.run)
        known = evidence.known_to(self._journal, run.started)
        if command.source not in known:
            raise Problem(f"Run {run.id} has no source {command.source}. /sources lists them.")
        resolved = None
        if run.id not in self._live.ids:  # nothing is rejected unless the run can do its work again
            resolved = await self._resolve_stored(run, command.setup)
        for origin in known[command.source].origins:
            self._journal.append(ev.Rejected(origin=origin))
        for live in self._live:  # a source is rejected for the whole workspace
            reports.discredit(live.run)
        if resolved:
            self._relaunch(run, resolved, command.setup, retry=True)
        return signals.Accepted(run=run.id)

    async def _resolve_stored(self, run: runs.Summary, setup: cmd.Setup) -> Resolved:
        options, roster = run_options.for_stored_run(self._folder, setup, run)
        resolved = await run_options.resolve(options, roster, setup, self.runner.tools, run, run.started.refresh)
        self._live.check_capacity()
        if run.started.refresh:
            self._live.check_none_refreshes(in_place_of=run.id)
        return resolved

    def _relaunch(self, run: runs.Summary, resolved: Resolved, setup: cmd.Setup, *, retry: bool) -> None:
        if run.started.rewound and not self._has_begun(run.id):
            rewind.restore_files(self._journal, run.started)  # the engine may have died while it was doing so
        self._record_options(run, resolved)
        self.runner.launch(run.started, resolved, setup, retry=retry)

    async def _adjust(self, run: Run, setup: cmd.Setup, *, unpause: bool = False) -> signals.Accepted:
        """Give a live run new options."""
        stored, old, paused = runs.find(self._journal, run.id), run.options, run.state.paused
        options, roster = run_options.for_stored_run(self._folder, setup, stored)
        if fixed := [name for name in FIXED_WHILE_LIVE if getattr(options, name) != getattr(old, name)]:
            raise Problem(
                f"A live run keeps its {fixed[0]} setting. Run `teamroom stop`, then resume with the new one."
            )
        resolved = await run_options.resolve(options, roster, setup, self.runner.tools, stored)
        if run.ended.done():
            return signals.Accepted(run=run.id)
        run.options = resolved.options
        run.services.add_keys(setup)
        if run.options.sources != old.sources:
            run.sources.set_paths(run.options.sources)
        if any(getattr(run.options, name) != getattr(old, name) for name in MODEL_OPTIONS):
            run.models.switch()
        if "model" in setup.flags:
            run.models.failed.discard(run.options.model)
        with self._journal.transaction():
            self._record_options(stored, resolved)
            run.emit(ev.Held(paused=paused and not unpause))
        return signals.Accepted(run=run.id)

    async def _rewind(self, command: cmd.Rewind) -> signals.Accepted:
        run = runs.find(self._journal, command.run)
        point = rewind.point(self._journal, run.id, command.seq)
        rewind.refuse_if_a_file_is_open(self._journal, point.seq)
        options, roster = run_options.for_stored_run(self._folder, command.setup, run)
        resolved = await run_options.resolve(options, roster, command.setup, self.runner.tools, run)
        then = RunState.of(self._journal.history(point.run, point.seq))
        steer = steering.new_steer(roster, then, "", command.feedback.strip(), command.to)
        self._live.check_capacity(in_place_of=run.id)
        if run.started.refresh:
            self._live.check_none_refreshes(in_place_of=run.id)
        if live := self._live.find(run.id):
            await self._live.stop(live)
        started = self._start_event(run.started.goal, roster, resolved, run)
        started.parent, started.parent_seq, started.rewound = point.run, point.seq, True
        started.history, started.inherits = run.started.history, run.started.inherits
        started.checks, started.table, started.comments = run.started.checks, run.started.table, run.started.comments
        started.refresh = run.started.refresh
        started.adopted = not signature.is_own(self._folder, run)
        with self._journal.transaction():
            started = self._journal.append(started)
            if steer.text:
                self._journal.append(msgspec.structs.replace(steer, run=started.run))
        rewind.restore_files(self._journal, started)
        self.runner.launch(started, resolved, command.setup)
        return signals.Accepted(run=started.run)

    def _has_begun(self, run: str) -> bool:
        return bool(self._journal.select("run = ? AND type = 'node'", run))

    def _start_event(self, goal: str, roster: Roster, resolved: Resolved, parent: runs.Summary | None) -> ev.RunStarted:
        run = runs.next_id(self._journal)
        stored, members = run_options.stored(self._folder, resolved.options), roster.stored()
        return ev.RunStarted(
            run=run,
            goal=goal,
            team=roster.start,
            model=resolved.endpoint.spec,
            members=members,
            options=stored,
            seal=signature.sign(self._folder, run, stored, members),
            folder=printable(str(self._folder.root)),
            starts_unexposed=not (parent and exposure.is_exposed(self._journal, parent.id)),
            beside=self._live.others(run),
        )

    def _record_options(self, run: runs.Summary, resolved: Resolved) -> None:
        folder, stored = self._folder, run_options.stored(self._folder, resolved.options)
        self._journal.append(
            ev.RunResumed(
                run=run.id,
                model=resolved.endpoint.spec,
                options=stored,
                seal=signature.sign(folder, run.id, stored, run.started.members),
                adopted=not signature.is_own(folder, run),
                while_live=run.id in self._live.ids,
                folder=printable(str(folder.root)),
                beside=self._live.others(run.id),
            )
        )
