"""`run` and `resume`: setting a run going in the workspace's engine, and following it."""

import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from subprocess import Popen

from msgspec.structs import replace

from teamroom.tui.cli import output
from teamroom.tui.cli.choosing import run_meant
from teamroom.tui.cli.following import Follower, Moved, has_person
from teamroom.tui.cli.setup import setup_from
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import runs, signals
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import Link, NeedsModel, NeedsTrust
from teamroom.workspace.text import reading


def run_command(args: Namespace, folder: Folder) -> int:
    goal = _piped_goal() if args.goal == "-" else args.goal
    if args.run and not args.follow_up:
        raise Problem("--run names the run to follow up. Add --continue, or leave it out.")
    follows = _to_follow_up(folder, args.run) if args.follow_up else None
    return run_and_follow(folder, cmd.Start(goal=goal, setup=setup_from(args), follows=follows), json=args.json)


def _to_follow_up(folder: Folder, named: str | None) -> str:
    """The named run, or else the latest. A live one cannot be followed up, so it is no default."""
    with Journal(folder) as journal:
        return runs.find(journal, named).id


def _piped_goal() -> str:
    data = sys.stdin.buffer.read(cmd.LONGEST_TEXT + 1)
    cmd.check_size(len(data))
    return reading.decode(data, "The standard input")


def resume_command(args: Namespace, folder: Folder) -> int:
    if args.team:
        raise Problem("A run keeps its team. For another, follow it up: `teamroom run GOAL --continue --team NAME`.")
    run = run_meant(folder, args.run)
    return run_and_follow(folder, cmd.Resume(run=run, setup=setup_from(args)), json=args.json)


def run_and_follow(
    folder: Folder, command: cmd.Start | cmd.Resume | cmd.Rewind, *, json: bool, is_quiet: bool = False
) -> int:
    """Start or resume a run, follow it and return its exit code. With `is_quiet`, only its progress is shown."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # a closed terminal leaves the run going
    attending = has_person() and not json
    command = replace(command, setup=replace(command.setup, offers_models=attending))
    while True:
        with engine(folder) as link, suppress(Moved):
            link.request(cmd.Attend(present=attending, foreground=True))
            try:
                accepted = request_with_trust(link, command)
            except NeedsModel as built_in:
                command = replace(command, setup=_with_a_model(command.setup, str(built_in)))
                accepted = request_with_trust(link, command)
            assert accepted.run
            follower = Follower(folder, link, accepted.run, json=json, attending=attending, is_quiet=is_quiet)
            if accepted.text:
                output.err(accepted.text)
                return follower.replay_end()
            _stop_on_signals(folder, accepted.run)
            return follower.follow()
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        command = cmd.Resume(run=accepted.run, setup=replace(command.setup, flags={}))


def _with_a_model(setup: cmd.Setup, built_in: str) -> cmd.Setup:
    from teamroom.tui.cli import model_login  # slow to load

    hangup = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # there is no run yet to leave going
    chosen = model_login.first_model(setup, built_in)
    signal.signal(signal.SIGHUP, hangup)
    return chosen


def request_with_trust(link: Link, command: cmd.Start | cmd.Resume | cmd.Rewind | cmd.Question) -> signals.Accepted:
    """Send a command, and again if it needs the person's trust and they give it."""
    try:
        return link.request(command)
    except NeedsTrust as doubt:
        _confirm(doubt)
        return link.request(replace(command, setup=replace(command.setup, trust=True)))


def _confirm(doubt: NeedsTrust) -> None:
    if not has_person():
        raise Problem(f"{doubt}\nIf that is as it should be, add --trust.")
    output.err(f"{doubt}\nGo on? [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Problem("Nothing was run.")


def _stop(folder: Folder, run: str) -> None:
    with suppress(Problem):
        if link := Link.find(folder):
            with link:
                link.request(cmd.Stop(run=run))


def _stop_on_signals(folder: Folder, run: str) -> None:
    def stop(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)  # a second one does not wait
        _stop(folder, run)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)


@contextmanager
def engine(folder: Folder) -> Iterator[Link]:
    """A link to the workspace's engine. One that was started for this ends with it, unless others have come to it."""
    with Link.find_or_start(folder) as link:
        try:
            yield link
        except KeyboardInterrupt:  # the link may still be owed an answer. Closing it ends what it set going
            link.engine = None
            raise
        finally:
            if link.engine:
                _retire(link, link.engine)


def _retire(link: Link, process: Popen[bytes]) -> None:
    try:
        link.request(cmd.Retire(unless_shared=True))
    except Problem:
        return
    process.wait()
