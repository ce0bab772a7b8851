"""The lock that allows one engine in a workspace. The kernel frees it however its holder ends, so it is never stale."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from teamroom.workspace.folder import Folder


class Taken(Exception):
    """Another engine holds the workspace."""


@contextmanager
def hold(folder: Folder) -> Iterator[None]:
    folder.prepare()
    pid = folder.state / "engine.pid"
    with ExitStack() as stack:
        try:
            fcntl.flock(stack.enter_context((folder.state / "engine.lock").open("a")), fcntl.LOCK_EX | fcntl.LOCK_NB)
            stack.callback(pid.unlink, missing_ok=True)
            pid.write_text(f"{os.getpid()}\n")
        except BlockingIOError:
            raise Taken from None
        except OSError as error:
            raise folder.unwritable(error) from None
        yield
