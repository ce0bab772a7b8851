"""`run` and `resume`: the engine in the foreground, or else the one that is already here."""

import signal
import sys
import threading
import time
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress

from msgspec.structs import replace

from teamroom.tui.cli import output
from teamroom.tui.cli.following import Follower, has_person
from teamroom.tui.cli.setup import setup_from
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import link as links
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import Link, NeedsTrust
from teamroom.workspace.text import reading

HANDOVER = 5
"""Seconds to wait for an engine that holds the lock but is starting or ending."""


def run_command(args: Namespace, folder: Folder) -> int:
    goal = _piped_goal() if args.goal == "-" else args.goal
    follows = _find(folder, None) if args.follow_up else None
    return run_and_follow(folder, cmd.Start(goal=goal, setup=setup_from(args), follows=follows), json=args.json)


def _piped_goal() -> str:
    data = sys.stdin.buffer.read(cmd.LONGEST_TEXT + 1)
    cmd.check_size(len(data))
    return reading.decode(data, "The standard input")


def resume_command(args: Namespace, folder: Folder) -> int:
    if args.team:
        raise Problem("A run keeps its team. For another, follow it up: `teamroom run GOAL --continue --team NAME`.")
    run = _find(folder, args.run or links.only_run(links.live_runs(folder)))
    return run_and_follow(folder, cmd.Resume(run=run, setup=setup_from(args)), json=args.json)


def _find(folder: Folder, run: str | None) -> str:
    with Journal(folder) as journal:
        return runs.find(journal, run).id


def run_and_follow(
    folder: Folder, command: cmd.Start | cmd.Resume | cmd.Rewind, *, json: bool, is_quiet: bool = False
) -> int:
    """Start or resume a run, follow it and return its exit code. With `is_quiet`, only its progress is shown."""
    signal.signal(signal.SIGHUP, signal.SIG_IGN)  # a closed terminal leaves the run going
    with engine(folder) as link:
        attending = has_person() and not json
        link.request(cmd.Attend(present=attending))
        try:
            accepted = link.request(command)
        except NeedsTrust as doubt:
            _confirm(doubt)
            accepted = link.request(replace(command, setup=replace(command.setup, trust=True)))
        except KeyboardInterrupt:  # another process's engine would go on to start the run
            if not link.hello.live:
                _stop(folder, None)
            raise
        assert accepted.run
        follower = Follower(folder, link, accepted.run, json=json, attending=attending, is_quiet=is_quiet)
        if accepted.text:
            output.err(accepted.text)
            return follower.replay_end()
        _stop_on_signals(folder, accepted.run)
        return follower.follow()


def _confirm(doubt: NeedsTrust) -> None:
    if not has_person():
        raise Problem(f"{doubt}\nIf that is as it should be, add --trust.")
    output.err(f"{doubt}\nGo on? [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Problem("Nothing was run.")


def _stop(folder: Folder, run: str | None) -> None:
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
    """A link to the workspace's engine. If there is none, this process is the engine for a while."""
    deadline = time.monotonic() + HANDOVER
    while (link := Link.find(folder)) is None:
        with _own_engine(folder) as serving:
            if serving and (link := Link.find(folder)):
                with link:
                    yield link
                return
        if time.monotonic() > deadline:
            raise links.unreachable(folder)
        time.sleep(0.1)
    with link:
        yield link


@contextmanager
def _own_engine(folder: Folder) -> Iterator[bool]:
    from teamroom.agents.engine.lock import Taken
    from teamroom.agents.engine.server import Server

    server, outcome = Server(folder), Future[None]()

    def serve() -> None:
        try:
            server.serve()
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)
        server.listening.set()

    threading.Thread(target=serve, name="engine", daemon=True).start()
    server.listening.wait()
    try:
        yield not outcome.done()
    finally:
        server.close()
        with suppress(Taken):
            outcome.result()
