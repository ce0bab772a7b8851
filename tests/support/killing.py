"""An engine that kills itself. It is forked from a process that has the libraries loaded, so it starts at once."""

import itertools
import multiprocessing
import os
import random
import signal
import threading
from contextlib import suppress

from teamroom.agents.engine.server import Server
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import EngineGone, Link
from tests.support.rig import until

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["teamroom.agents.engine.engine", "httpcore2", "tests.support.killing"])


def killed_until_it_ends(rig, seed, **flags):
    """The events that a client was told of, and the number of kills."""
    chance, heard, kills = random.Random(seed), [], 0
    while not rig.events(ev.RunFinished):
        engine = _engine(rig.root, commits=chance.randint(3, 40))
        with until(lambda: Link.find(rig.folder)) as link, suppress(EngineGone):
            if chance.random() < 0.25:  # also at moments that have nothing to do with the journal
                threading.Timer(chance.uniform(0, 0.3), engine.kill).start()
            setup = rig.setup(**flags)
            link.send(cmd.Resume(run="r1", setup=setup) if rig.events() else cmd.Start(goal="Go", setup=setup))
            while not any(isinstance(message, ev.RunFinished) for message in link.backlog):
                link.fill()
        heard += [message for message in link.backlog if isinstance(message, ev.Event)]
        engine.join()
        kills += engine.exitcode == -9
    return heard, kills


def killed_until_all_end(rig, seed, goals, **flags):
    """Have a run for each goal live at once, and return the number of kills."""
    chance, kills, setup = random.Random(seed), 0, rig.setup(**flags)
    while len(ended := {each.run for each in rig.events(ev.RunFinished)}) < len(goals):
        started = {each.goal: each.run for each in rig.events(ev.RunStarted)}
        due = [goal for goal in goals if started.get(goal) not in ended]
        engine = _engine(rig.root, commits=chance.randint(10, 60))
        with until(lambda: Link.find(rig.folder)) as link, suppress(EngineGone):
            for goal in due:
                run = started.get(goal)
                link.send(cmd.Resume(run=run, setup=setup) if run else cmd.Start(goal=goal, setup=setup))
            while sum(isinstance(message, ev.RunFinished) for message in link.backlog) < len(due):
                link.fill()
        engine.join()
        kills += engine.exitcode == -9
    return kills


def killed_until_refreshed(rig, seed, next_command):
    """Send what `next_command` gives until it gives nothing, and return the number of kills."""
    chance, kills = random.Random(seed), 0
    while command := next_command():
        engine = _engine(rig.root, commits=chance.randint(8, 40))
        with until(lambda: Link.find(rig.folder)) as link, suppress(EngineGone):
            link.send(command)
            while not any(isinstance(message, ev.RunFinished) for message in link.backlog):
                link.fill()
        engine.join()
        kills += engine.exitcode == -9
    return kills


def _engine(root, commits):
    process = FORKS.Process(target=_serve, args=(str(root), commits, dict(os.environ)), daemon=True)
    process.start()
    return process


def _serve(root, commits, environment):
    """Dies by SIGKILL just before or just after a commit: at the `commits`th of those moments."""
    os.environ.update(environment)
    moments, query = itertools.count(1), Journal.query

    def pass_moment(sql):
        if sql == "COMMIT" and next(moments) == commits:
            os.kill(os.getpid(), signal.SIGKILL)

    def fatal_query(self, sql, *values):
        pass_moment(sql)
        rows = query(self, sql, *values)
        pass_moment(sql)
        return rows

    Journal.query = fatal_query
    Server(Folder(root)).serve()
