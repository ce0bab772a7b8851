"""An engine that kills itself. It is forked from a process that has the libraries loaded, so it starts at once."""

import itertools
import multiprocessing
import os
import signal

from teamroom.agents.engine.server import Server
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.journal import Journal

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["teamroom.agents.engine.engine", "tests.support.killing"])


def engine(root, commits):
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
