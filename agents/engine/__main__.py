"""The detached engine, which a client starts with the workspace's path."""

import os
import signal
import sys
from contextlib import suppress

from teamroom.agents.engine.lock import Taken
from teamroom.agents.engine.server import Server
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.link import ANOTHER_ENGINE

if __name__ == "__main__":
    to_starter = os.dup(sys.stdout.fileno())
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    server = Server(Folder(sys.argv[1]), die=lambda: os._exit(1))
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: server.close())
    try:
        server.serve()
    except Taken:
        sys.exit(ANOTHER_ENGINE)
    except Problem as problem:
        with suppress(BrokenPipeError):
            os.write(to_starter, str(problem).encode(errors="replace"))
        sys.exit(str(problem))
