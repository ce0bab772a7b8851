"""The person's commands to a run: steers, answers, pauses, and cancelling or retrying a step."""

from msgspec.structs import replace

from teamroom.agents.assignments import intent
from teamroom.agents.engine import dismissing, reference_corrections, reviewing
from teamroom.agents.engine.live import LiveRun, LiveRuns
from teamroom.agents.graphs import scheduler
from teamroom.agents.models import window
from teamroom.agents.planning import approval, plans, steering
from teamroom.agents.run.job import Job
from teamroom.agents.run.run import Run
from teamroom.agents.run.state.log import step_above
from teamroom.agents.run.state.run_state import RunState
from teamroom.agents.teams.roster import Roster
from teamroom.agents.web import permissions
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.grid import columns
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import contract_text, runs, signals
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import comments


def handle(command: cmd.Command, journal: Journal, live: LiveRuns) -> signals.Accepted:
    """Carry out one of the person's commands."""
    match command:
        case cmd.Answer():
            return _answer(command, journal, live.find(command.run))
        case cmd.Amend():
            return _amend(command, journal, live.find(command.run))
        case cmd.Say(run=None):
            return _say(command, journal, live.require(None))
        case cmd.Say():
            return _say(command, journal, live.find(command.run))
        case cmd.RunCommand():
            return _control(command, live.require(command.run).goal)
        case cmd.Dismiss():
            return dismissing.dismiss(command, journal)
        case cmd.CorrectReference():
            return reference_corrections.correct(command, journal)
        case cmd.Restore():
            return _restore(command, journal, run_for_file(command.file_name, journal, live))
        case cmd.Comment():
            return reviewing.comment(command, journal, _live_run_for_file(command.file_name, live))
        case cmd.RemoveComment():
            return reviewing.remove_comment(command, journal)
        case cmd.UndoReview():
            return reviewing.undo_review(command, journal, run_for_file(command.file_name, journal, live))
        case cmd.Forget():
            journal.append(ev.Forgot(memories=command.memories))
        case cmd.Readmit():
            journal.append(ev.Rejected(origin=command.origin, undone=True))
    return signals.Accepted()


def run_for_file(name: str, journal: Journal, live: LiveRuns) -> str:
    """The run under which the person's change to a file is journaled: a live one, or else the latest."""
    return _live_run_for_file(name, live) or runs.find(journal, None).id


def _live_run_for_file(name: str, live: LiveRuns) -> str:
    """The live run that last changed the file, or else the latest live one, if any."""
    if writers := [each.run for each in live if name in each.run.state.files]:
        return max(writers, key=lambda run: run.state.files[name].seq).id
    return live.ids[-1] if live.ids else ""


def _control(command: cmd.RunCommand, goal: Job) -> signals.Accepted:
    """Carry out a command that only a live run can take."""
    run = goal.run
    match command:
        case cmd.Withdraw():
            _withdraw(run)
        case cmd.Pause():
            run.single_steps = 0
            run.emit(ev.Held(paused=True, interrupted=command.now))
            if command.now:
                run.models.interrupt(ev.EVERYONE)
        case cmd.Proceed():
            run.single_steps = int(command.once)
            run.emit(ev.Held(paused=command.once))
        case cmd.CancelStep() | cmd.RetryStep():
            _change_step(goal, command)
    return signals.Accepted(run=run.id)


def _say(command: cmd.Say, journal: Journal, live: LiveRun | None, *, is_a_steer: bool = False) -> signals.Accepted:
    """Queue what the person says. `live` is the run that it is for, unless that has halted."""
    text = comments.message(journal, command.comments) if command.comments else command.text.strip()
    if not text:
        raise Problem("There is nothing to say. Give some text.")
    stored = runs.find(journal, live.run.id if live else command.run)
    id = stored.id
    if stored.started.table:
        raise Problem("A table's filling cannot be steered. Correct its cells, or once it has ended send a follow-up.")
    if stored.started.checks or stored.started.refresh:
        work = "check" if stored.started.checks else "refresh"
        raise Problem(f"A {work} cannot be steered. Once it has ended, send that as a follow-up.")
    if live:
        roster, state = live.run.roster, live.run.state
    elif stored.status(None) in runs.RESUMABLE:
        roster = Roster.from_stored(stored.started.team, stored.started.members)
        state = RunState.of(journal.history(id))
    else:
        raise Problem(f"Run {id} has ended. Send that again, as a follow-up.")
    steer = steering.new_steer(roster, state, id, text, command.to)
    is_unread = not (is_a_steer or command.now or command.comments)
    steer, to = journal.append(replace(steer, comments=command.comments, is_unread=is_unread)), steer.to
    if command.now and live:
        live.run.models.interrupt(to, steer.to_step)
    asks = [ask for ask in state.asks.values() if ask.state == "open" and to in (ev.EVERYONE, *ask.path)]
    notes = "".join(f" {ask.path[-1]} will hear it once you have answered {ask.id}." for ask in asks)
    if any(window.exceeds(text, profile.window) for profile in state.profiles.values()):
        notes += " It is larger than the model's window, so only its start and end are read. Give the rest as a file."
    addressee = state.steps.names.of(steer.to_step) if steer.to_step else "everyone" if to == ev.EVERYONE else to
    return signals.Accepted(run=id, text=f"Steer {steer.id} is queued for {addressee}.{notes}")


def _amend(command: cmd.Amend, journal: Journal, live: LiveRun | None) -> signals.Accepted:
    """Store the person's edit of the contract. The agents get it as a steer, which no model need read into it."""
    new = command.contract
    new.files = [
        replace(
            each,
            file_name=each.file_name
            and journal.folder.locate(each.file_name, follow=each.action not in ("move", "delete"))[0],
        )
        for each in new.files
    ]
    terms = "\n".join(contract_text.lines(new)) or "only an answer"
    state = live.run.state if live else RunState.of(journal.history(command.run))
    steer = state.new_steer(command.run, "", ev.EVERYONE).id
    taken_in = (*(state.contract.steers if state.contract else ()), steer)
    with journal.transaction():
        said = cmd.Say(text=f"I have edited the contract. I am now owed:\n{terms}", run=command.run)
        _say(said, journal, live, is_a_steer=True)
        journal.append(
            replace(new, run=command.run, steers=taken_in, made_by="person", why_unread="", unread_steers=())
        )
    return signals.Accepted(run=command.run)


def _withdraw(run: Run) -> None:
    state = run.state
    queued = [each for each in (state.steers | state.typed).values() if each.id not in state.delivered]
    if not queued:
        raise Problem("No such steer is queued.")
    with run.services.journal.transaction():
        intent.take_back(run, max(queued, key=lambda each: each.seq))


def _answer(command: cmd.Answer, journal: Journal, live: LiveRun | None) -> signals.Accepted:
    run = live.run if live else None
    id = run.id if run else runs.find(journal, command.run).id
    state = run.state if run else RunState.of(journal.history(id))
    asks = {ask.id: ask for ask in state.asks.values() if ask.state == "open"}
    ask = asks.get(command.ask.lower()) or asks.get(f"a{command.ask}")
    if ask is None:
        raise Problem(
            f"Run {id} has no open ask {command.ask}. " + (f"Open now: {', '.join(asks)}." if asks else "None is open.")
        )
    if ask.kind != "question" and command.verdict is None:
        raise Problem(f"{ask.id} needs --approve, --always or --deny. Words alone approve nothing.")
    is_empty = not (command.verdict or command.text.strip())
    if ask.kind == "question" and is_empty and not ask.seat:
        raise Problem(f"{ask.id} is a question. Give the answer after its id.")
    steps = ask.steps
    if command.steps is not None and ask.kind == "plan":
        if live is None or (job := scheduler.find(live.goal, ask.step)) is None:
            raise Problem("A plan can be edited only while its run is live. Resume it first.")
        steps = approval.check_edit(job, command.steps)
    if command.columns and ask.table:
        columns.check(command.columns)
        ask = replace(ask, columns=command.columns)
    if command.verdict == "always" and ask.permission:
        permissions.keep(journal.folder, ask.permission)
    journal.append(
        replace(ask, run=id, state="answered", answer=command.text.strip(), verdict=command.verdict, steps=steps)
    )
    return signals.Accepted(run=id, text="" if run else f"`teamroom resume {id}` goes on with the run.")


def _restore(command: cmd.Restore, journal: Journal, run: str) -> signals.Accepted:
    files = Files(journal)
    name, _ = journal.folder.locate(command.file_name, follow=False)
    name = name if files.versions.latest(name) else journal.folder.locate(name)[0]
    version = next((each for each in files.versions.of(name) if each.version == command.version), None)
    if version is None:
        raise Problem(f"{name} has no version {command.version}.")
    files.restore(version, ev.PERSON, lambda event: journal.append(replace(event, run=run)), personal=True)
    return signals.Accepted(text=f"{name} is back at version {version.version}.")


def _change_step(goal: Job, command: cmd.CancelStep | cmd.RetryStep) -> None:
    id = command.step
    while above := step_above(id):  # a step that was only handed down is its parent's
        job = scheduler.find(goal, above)
        if job and (job.plan.by_model or job.log.talk):
            break
        id = above
    job = scheduler.find(goal, step_above(id))
    step = next((step for step in job.plan.steps if step.id == id), None) if job else None
    if job and job.log.talk:
        has_spoken = any(each.turn == id for each in job.log.talk.entries)
        if step is None or has_spoken:
            raise Problem("That turn is over. /rewind goes back to it.")
    if job is None or step is None:
        raise Problem(f"There is no step {command.step} in the plan.")
    if isinstance(command, cmd.RetryStep):
        steps = plans.reopened(job.state, job.plan.steps, {id})
    elif step.state in ("pending", "running"):
        steps = plans.cancelled(job.plan.steps, id)
    else:
        raise Problem(f"Step {id} has already ended.")
    job.emit(ev.Plan(steps=steps, approved=job.plan.approved))
    scheduler.cancel(job, scheduler.obsolete(job))  # at once, as the job may be busy with a model call
