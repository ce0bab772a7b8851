"""What the person types, turned into commands for the engine."""

import asyncio
import shlex
from collections.abc import Callable
from datetime import datetime

from msgspec.structs import replace
from textual.content import Content

from teamroom.tui.screen.dialogs.picker import Picker, Question
from teamroom.tui.screen.dialogs.plan_editor import PlanEditor
from teamroom.tui.screen.slash.display import DisplayCommands
from teamroom.tui.screen.slash.files import FileCommands
from teamroom.tui.screen.slash.goals import GoalCommands
from teamroom.tui.screen.slash.models import ModelCommands
from teamroom.tui.screen.slash.refresh import RefreshCommands
from teamroom.tui.screen.slash.review import ReviewCommands
from teamroom.tui.screen.slash.tables import TableCommands
from teamroom.tui.screen.slash.teams import TeamCommands
from teamroom.tui.screen.state import routing
from teamroom.tui.screen.state.nodes import Subject
from teamroom.tui.screen.text import paint
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import contract_text, plan_text, runs
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.settings import config


class SlashCommands(
    ReviewCommands,
    RefreshCommands,
    TableCommands,
    TeamCommands,
    GoalCommands,
    FileCommands,
    ModelCommands,
    DisplayCommands,
):
    async def submit(self, text: str) -> None:
        """Act on what the person typed: a slash command, an answer, a steer or a goal."""
        view = self._session.view
        kind, to, words = routing.route(text, view, self._session.quote)
        if kind == "unknown":
            await self._refuse_unless_a_file(to, words)
            kind, to, words = routing.route(text, view, None, attaches=True)
        if kind == "command":
            if to not in COMMANDS:
                near = suggest(to, COMMANDS)
                raise Problem(f"There is no command /{to}. {near if near.endswith('?') else 'Type / for a list.'}")
            await getattr(self, f"slash_{to}")(words)
        elif not text.strip():
            if view.ask and view.ask.seat:
                await self._answer("", None)
            elif view.held or (view.status in runs.RESUMABLE and not view.ask):
                await self.slash_resume("")
        elif kind == "comment" and self._session.quote:
            await self.comment(words, self._session.quote)
        elif kind == "answer":
            await self._answer(words, None)
        elif kind == "verdict" and view.ask:
            raise Problem(f"{view.ask.id} is waiting for /approve or /deny. To steer instead, start with @all.")
        elif kind == "steer":
            await self._steer(to, words)
        else:
            await self.start(words)
            self._bench.stop_reading()
            self._bench.leave_table()

    async def send_comments(self, typed: str) -> None:
        """Send the comments that have been collected, with any that is `typed`, as a steer or a follow-up."""
        view, quote = self._session.view, self._session.quote
        if quote and typed.strip():
            await self.comment(typed, quote)
        if not (ids := await self.unsent()):
            raise Problem(
                f"There is no comment to send. {self._app.keymap.shown('read')} opens the document, to add one."
            )
        try:
            await (self._steer(ev.EVERYONE, "", ids) if routing.is_steered(view) else self.start("", comments=ids))
        except Problem as problem:  # what was typed is a comment by now, and must not come back as well
            self._session.tell(f"{problem} Your comments are kept.", "error")
        else:
            self._bench.choose_nothing()

    async def clarify(self, intent: ev.Intent) -> None:
        """Correct how the last message was taken."""
        if not (said := self._session.said):
            raise Problem("You have sent nothing to this run that could be taken otherwise.")
        self._session.note = None
        await self._session.send(cmd.Clarify(run=self._run(), steer=said.id, intent=intent))

    async def slash_ask(self, typed: str) -> None:
        """Ask a question, which changes nothing; `/ask @NAME TEXT`"""
        run, (to, words) = self._run(), await self._addressed(typed)
        if not words:
            raise Problem("Give a question, as in /ask @searcher Which year is that from?")
        self._session.expect_reading()
        await self._trusted(cmd.Question(run=run, text=words, to=to, setup=self._session.setup))

    async def change_step(self, action: str, subject: Subject) -> None:
        """Cancel or retry a worker's step, as `action` says."""
        if subject.node.is_team and not subject.own and len(subject.node.in_hand) > 1:
            raise Problem(f"{subject.name} has several steps in hand. Choose one of its workers.")
        if not (step := subject.worker and subject.worker.step):
            raise Problem(f"{subject.name} has no step to {action}.")
        if action == "retry" and not self._session.view.live:
            raise Problem("The run has ended. /resume retries what failed, and /rewind does any step again.")
        await self._send_live((cmd.CancelStep if action == "cancel" else cmd.RetryStep)(step=step))

    async def slash_pause(self, _: str) -> None:
        """Hold the run once the replies under way have come"""
        await self._send_live(cmd.Pause())

    async def slash_interrupt(self, _: str) -> None:
        """Cut short the replies under way, and hold the run"""
        await self._send_live(cmd.Pause(now=True))

    async def slash_resume(self, options: str) -> None:
        """Go on; `/resume --max-calls 500` also raises a limit"""
        words = options.replace("=", " ").split()
        if len(words) % 2:
            raise Problem("Give each option a value, as in /resume --max-calls 500.")
        given = {name.lstrip("-").replace("-", "_"): value for name, value in zip(words[::2], words[1::2], strict=True)}
        setup = self._with(given)
        if self._session.view.live and not given:
            await self._send_live(cmd.Proceed())
        else:
            await self._take_up(cmd.Resume(run=self._run(), setup=setup))
        self._session.setup = setup

    async def slash_step(self, _: str) -> None:
        """Allow one model call, and stay paused"""
        await self._send_live(cmd.Proceed(once=True))

    async def slash_stop(self, _: str) -> None:
        """End the run; it can be resumed"""
        if self._session.starting and not self._session.live:
            await self._session.send(cmd.Stop())
        else:
            await self._send_live(cmd.Stop())

    async def slash_withdraw(self, _: str) -> None:
        """Take back the last steer that is still queued"""
        await self._send_live(cmd.Withdraw())

    async def slash_approve(self, _: str) -> None:
        """Approve what is asked, this once"""
        await self._answer("", "approve")

    async def slash_always(self, _: str) -> None:
        """Approve this tool for the rest of the run"""
        await self._answer("", "always")

    async def slash_deny(self, reason: str) -> None:
        """Refuse what is asked; `/deny REASON` says why"""
        await self._answer(reason, "deny")

    async def slash_edit(self, _: str) -> None:
        """Edit the plan under review, or a table's columns"""
        ask = self._session.view.ask
        if ask and ask.table:
            await self._bench.show_table(ask.table)
        if self._bench.is_on_table and not (ask and ask.kind == "plan"):
            await self.grid_edit_columns()
            return
        if ask is None or ask.kind != "plan":
            raise Problem("No plan is waiting for review. Start teamroom with --review-plan.")
        if not self._session.view.live:
            await self.slash_resume("")
        run = self._run()
        form = f"One step a line: {plan_text.FORM}\nSteps with no 'after' run at once."
        await self._edit(
            "Edit the plan",
            form,
            ask.detail,
            lambda text: cmd.Answer(ask=ask.id, run=run, verdict="approve", steps=plan_text.read_plan(text)),
        )

    async def slash_contract(self, _: str) -> None:
        """Edit what you are owed: files, chart, lengths and instructions"""
        run, view = self._run(), self._session.view
        if not (view.live or view.status in runs.RESUMABLE):
            raise Problem("The run has ended. Type what is to change, as a follow-up.")
        contract = view.contract or ev.Contract()
        amended = await self._edit(
            "Edit the contract",
            f"One term a line: {contract_text.FORM}",
            "\n".join(contract_text.lines(contract)),
            lambda text: cmd.Amend(run=run, contract=contract_text.edited(contract, text)),
        )
        if amended and not (view.live or view.ask):
            await self.slash_resume("")

    async def _edit(self, title: str, form: str, text: str, command: Callable[[str], cmd.Command]) -> bool:
        """Have the person edit a text until the engine accepts its `command`. False if they give up."""
        fault = ""
        while (edited := await self._ask(PlanEditor(title, form, text, fault))) is not None:
            try:
                await self._session.send(command(edited))
                return True
            except Problem as problem:
                text, fault = edited, str(problem)
        return False

    async def slash_rewind(self, feedback: str) -> None:
        """Branch from an earlier step; `/rewind TEXT` adds feedback"""
        await self.rewind(feedback)

    async def rewind(self, feedback: str = "", subject: Subject | None = None) -> None:
        run, view, path = self._run(), self._session.view, subject.node.path if subject else ()
        to, words = await self._addressed(feedback)
        points = [(point.seq, point.label) for point in view.plans.rewind_points if point.path[: len(path)] == path]
        if subject and not points:  # its step was handed down, so it is that of a team above it
            above = [point for point in view.plans.rewind_points if path[: len(point.path)] == point.path]
            points = [(point.seq, point.label) for point in above]
        if (seq := await self._ask(Picker("Rewind to just before", points))) is not None:
            await self._take_up(cmd.Rewind(run=run, seq=seq, setup=self._session.setup, feedback=words, to=to))

    async def slash_runs(self, run: str) -> None:
        """Show another run of this workspace"""
        if not run:
            await asyncio.to_thread(self._session.read_runs)
            if not self._session.runs:
                raise Problem("There are no runs in this workspace yet.")
            run = (
                await self._ask(Picker("Runs", [(run.id, self._about(run)) for run in self._session.runs[::-1]])) or ""
            )
        if run:
            self._bench.stop_reading()
            self._bench.leave_table()
            with Journal(self._session.folder) as journal:
                self._session.show(runs.find(journal, run).id)

    async def slash_new(self, goal: str) -> None:
        """Start afresh, beside any run that is live; `/new GOAL`"""
        if goal:
            await self.start(goal, follows=False)
        else:
            await asyncio.to_thread(self._session.read_runs)
            self._session.show(None)
        self._bench.select("channels")
        if not goal:
            await self._session.list_teams()
            await self._session.send(cmd.Warm(setup=self._session.setup))

    async def slash_quit(self, _: str) -> None:
        """Leave; a live run can go on without you"""
        if not self._session.live:
            self._app.exit()
            return
        live = self._session.live
        title, go_on, stop = "A run is live", "the run goes on", "the run; it"
        if len(live) > 1:
            title, go_on, stop = f"{len(live)} runs are live: {', '.join(live)}", "the runs go on", "them all; they"
        choice = await self._ask(
            Question(title, [("leave", f"Leave: {go_on}"), ("stop", f"Stop {stop} can be resumed")])
        )
        while choice == "stop" and self._session.live:
            await self._session.send(cmd.Stop(run=self._session.live[-1]))
        if choice:
            parting = f"{go_on.capitalize()}. {_way_back(self._session.folder)} brings you back."
            self._app.exit(parting if self._session.live else None)

    async def start(self, goal: str, *, follows: bool = True, comments: ev.Names = ()) -> None:
        session = self._session
        parent = session.view.run if follows else None
        await self._take_up(cmd.Start(goal=goal, setup=session.setup, follows=parent, comments=comments))

    async def _steer(self, to: str, words: str, comments: ev.Names = ()) -> None:
        view = self._session.view
        was_live = view.live
        self._session.expect_reading()
        accepted = await self._session.send(cmd.Say(text=words, to=to, run=view.run, comments=comments))
        was_stopped_meanwhile = was_live and view.status == "stopped"
        if view.ask or was_stopped_meanwhile:
            self._session.tell(accepted.text, "warning")
        elif not view.live:
            await self.slash_resume("")
        elif view.held and view.held.interrupted:
            await self._send_live(cmd.Proceed())

    async def _addressed(self, text: str) -> tuple[str, str]:
        """Whom a text is for, and its words. An unknown name raises a Problem."""
        to, words, is_known = routing.addressed(text, self._session.view)
        if is_known:
            return to, words
        await self._refuse_unless_a_file(to, text)
        return ev.EVERYONE, text

    async def _refuse_unless_a_file(self, name: str, text: str) -> None:
        view = self._session.view
        if not await asyncio.to_thread(routing.attaches, text, self._session.folder, view):
            raise routing.nobody(name, view)

    async def _answer(self, text: str, verdict: ev.Decision | None) -> None:
        view = self._session.view
        if view.ask is None:
            raise Problem("Nothing is being asked.")
        was_halted = not view.live  # a live run may have ended by the time that the engine answers
        await self._session.send(cmd.Answer(ask=view.ask.id, run=view.run, text=text, verdict=verdict))
        if was_halted and not view.asks:
            await self.slash_resume("")

    async def _send_live(self, command: cmd.RunCommand) -> None:
        """Send a command to the run on show, which must be live."""
        if not self._session.view.live:
            raise Problem(f"Run {self._run()} is not live.")
        await self._session.send(replace(command, run=self._run()))

    def _about(self, run: runs.Summary) -> Content:
        view, when = self._session.view_of(run.id), datetime.fromisoformat(run.started.time).astimezone()
        status = view.state if view else run.status(self._session.live)
        need = view.need if view and view.ask else status
        facts = paint.line(
            f"{when:%d %b %H:%M} #{run.started.team}" + (f" ↶ {run.started.parent}" if run.started.rewound else ""),
            paint.MUTED,
        )
        return paint.joined(paint.state(status, f"{run.id:<3} {need:<11}"), facts, paint.line(run.started.goal))


def _way_back(folder: Folder) -> str:
    if Folder(config.workspace_folder(None)).root == folder.root:
        return "`teamroom` here"
    return f"`teamroom --workspace {shlex.quote(str(folder.root))}`"


COMMANDS = {
    name.removeprefix("slash_"): str(each.__doc__).replace("`", "")
    for kind in SlashCommands.__mro__
    for name, each in vars(kind).items()
    if name.startswith("slash_")
}
