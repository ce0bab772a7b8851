"""Finding a workspace's engine, starting one, and a plain blocking connection to it."""

import os
import socket
import stat
import subprocess
import sys
import time
from collections import deque
from pathlib import Path
from typing import Self

import msgspec

from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands
from teamroom.workspace.journal.commands import Command
from teamroom.workspace.journal.signals import Accepted, Hello, Incoming, Reason, Refused

TIMEOUT = 60
"""Seconds that an engine may take to start or to answer."""
ANOTHER_ENGINE = 75
"""The exit code of an engine that found the workspace's lock taken."""


class EngineGone(Problem):
    exit_code = 1

    def __init__(self) -> None:
        super().__init__("The engine has stopped. Nothing is lost: `teamroom resume` goes on from there.")


class NoLiveRun(Problem):
    def __init__(self, folder: Folder, run: str | None = None) -> None:
        fact = f"Run {run} is not live" if run else "No run is live"
        super().__init__(f"{fact} in {folder.root}. `teamroom runs --all` shows where your runs are.")


class AlreadyRefreshing(Problem):
    def __init__(self, run: str) -> None:
        super().__init__(f"Run {run} is refreshing this workspace. `teamroom attach {run}` shows it.")


class NeedsTrust(Problem):
    """Raised when a command would use a team or stored settings that this user has not yet trusted."""


class NeedsModel(Problem):
    """Raised when the person is to choose a model before any download. The text is about the built-in one."""


class RunIsLive(Problem):
    """Raised when a run cannot be followed up, as it is still live."""


class WouldReplace(Problem):
    """Raised when saving would take the place of something that is there, and the person has not said that it may."""


class Stopped(Problem):
    """Raised when `stop` has cancelled a command that was about to start or resume a run."""

    exit_code = 130


REFUSALS: dict[Reason | None, type[Problem]] = {
    "needs_trust": NeedsTrust,
    "needs_model": NeedsModel,
    "run_is_live": RunIsLive,
    "stopped": Stopped,
    "would_replace": WouldReplace,
    None: Problem,
}


def socket_path(folder: Folder) -> Path:
    """The path of the engine's socket. /tmp outlasts a logout, is the same in every login, and keeps the path short."""
    parent = Path("/tmp", f"teamroom-{os.getuid()}")
    parent.mkdir(mode=0o700, exist_ok=True)
    status = parent.lstat()
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise Problem(f"{parent} must be a folder that only you can use. Remove it, and run again.")
    return parent / f"{folder.key}.sock"


class Link:
    """A blocking connection to a workspace's engine."""

    def __init__(self, folder: Folder, connection: socket.socket) -> None:
        self.socket = connection
        self.backlog: deque[Incoming] = deque()
        """The messages that have been received and not yet handled."""
        self._partial = bytearray()
        self._folder = folder
        self.engine: subprocess.Popen[bytes] | None = None
        """The engine's process, if it was started for this link."""
        self.hello = self._greeting()

    @classmethod
    def find(cls, folder: Folder, timeout: float = TIMEOUT) -> Self | None:
        """Connect to the workspace's engine, or return None if none answers."""
        connection = socket.socket(socket.AF_UNIX)
        connection.settimeout(timeout)
        try:
            connection.connect(str(socket_path(folder)))
            return cls(folder, connection)
        except (OSError, EngineGone):
            connection.close()
            return None
        except Problem:
            connection.close()
            raise

    @classmethod
    def find_or_start(cls, folder: Folder) -> Self:
        """Connect, starting a detached engine if there is none."""
        deadline = time.monotonic() + TIMEOUT
        engine = None
        while (link := cls.find(folder)) is None:
            if engine is None:
                engine = _spawn(folder)
            elif engine.poll() in (0, ANOTHER_ENGINE):
                engine.communicate()
                engine = _spawn(folder)
            elif engine.returncode is not None:
                why = engine.communicate()[0].decode(errors="replace").strip()
                raise Problem(why or f"The engine could not start (exit code {engine.returncode}). See {folder.log}.")
            if time.monotonic() > deadline:
                raise unreachable(folder)
            time.sleep(0.03)
        if engine and engine.stdout and _pid(folder) == str(engine.pid):
            engine.stdout.close()
            link.engine = engine
        elif engine:  # another client's was quicker
            engine.kill()
            engine.communicate()
        return link

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.socket.close()

    def send(self, command: Command) -> None:
        commands.check_text(command)
        try:
            self.socket.sendall(commands.line(command))
        except OSError:
            raise EngineGone from None

    def request(self, command: Command) -> Accepted:
        """Send a command and wait for its answer. What arrives meanwhile stays in the backlog."""
        self.send(command)
        while True:
            for index, message in enumerate(self.backlog):
                if isinstance(message, Accepted | Refused):
                    del self.backlog[index]
                    return accepted(message)
            self.fill()

    def fill(self) -> None:
        """Wait for more messages from the engine, and add them to the backlog."""
        self.backlog.extend(map(commands.read_incoming, self._lines()))

    def _lines(self) -> list[bytes]:
        try:
            data = self.socket.recv(1 << 20)
        except TimeoutError:
            raise unreachable(self._folder) from None
        except OSError:
            data = b""
        if not data:
            raise EngineGone
        whole, newline, rest = data.rpartition(b"\n")
        if not newline:
            self._partial += rest
            return []
        lines, self._partial = bytes(self._partial + whole).split(b"\n"), bytearray(rest)
        return lines

    def _greeting(self) -> Hello:
        while not (lines := self._lines()):
            pass
        try:
            hello = msgspec.json.decode(lines[0], type=Hello)
        except msgspec.MsgspecError:
            hello = None
        if hello is None or hello.protocol != commands.PROTOCOL:
            raise Problem(
                "The engine in this workspace is another version of teamroom. Use that version, or end it "
                f"(`kill {_pid(self._folder)}`) and run `teamroom resume`: its run is kept."
            )
        self.backlog.extend(map(commands.read_incoming, lines[1:]))
        return hello


def accepted(answer: Accepted | Refused) -> Accepted:
    """Return an `Accepted` answer, or raise a `Refused` one as a Problem."""
    if isinstance(answer, Refused):
        raise REFUSALS[answer.reason](answer.text)
    return answer


def refused(problem: Problem) -> Refused:
    """The answer that `accepted` raises as this Problem again."""
    reason = next(reason for reason, kind in REFUSALS.items() if isinstance(problem, kind))
    return Refused(text=str(problem), reason=reason)


def live_runs(folder: Folder) -> list[str]:
    """The ids of the workspace's live runs. There are none if no engine answers."""
    try:
        link = Link.find(folder, timeout=3)
    except Problem:
        return []
    if link is None:
        return []
    with link:
        return link.hello.live


def unreachable(folder: Folder) -> Problem:
    return Problem(
        f"Another engine (process {_pid(folder)}) holds {folder.root} and does not answer here. If it is on "
        "another machine or belongs to another user, work there. If it hangs, kill it: its run is kept."
    )


def _pid(folder: Folder) -> str:
    try:
        return str(int((folder.state / "engine.pid").read_text()))
    except (OSError, ValueError):
        return "unknown"


def _spawn(folder: Folder) -> subprocess.Popen[bytes]:
    """Start a detached engine. If it cannot serve, it says why on its stdout, as the log may be unwritable too."""
    folder.prepare()
    try:
        log = folder.log.open("ab")
    except OSError as error:
        raise folder.unwritable(error) from None
    with log:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "teamroom.agents.engine", str(folder.root)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            start_new_session=True,
        )
