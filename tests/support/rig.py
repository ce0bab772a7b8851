"""A workspace with a real engine behind a real socket, and ways to drive it and read its journal."""

import json
import subprocess
import sys
import threading
import time
from pathlib import Path

from teamroom.agents.engine.server import Server
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import Link
from teamroom.workspace.settings import home
from tests.support.scripted import in_turn

TEAMROOM = str(Path(sys.executable).with_name("teamroom"))
OFFLINE = {"embeddings": "off", "keyless_search": False}
"""By default these would reach beyond this machine."""


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


def configure(text):
    home.config_dir().mkdir(parents=True, exist_ok=True)
    (home.config_dir() / "config.toml").write_text(text)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


class Rig:
    def __init__(self, root, server):
        self.folder = Folder(root)
        self.root = self.folder.root
        self.server = server
        self.model = ["--base-url", server.url, "--model", "scripted"]
        self.standing, self.keys = OFFLINE | {"arxiv_url": server.url, "wikipedia_url": server.url}, {}
        self._engine = self._link = None

    @property
    def link(self):
        return self.serve()

    def serve(self):
        """Start an engine in this process, where the libraries are already loaded, and return a link to it."""
        if self._link is None:
            self._engine = Server(self.folder)
            self._thread = threading.Thread(target=self._engine.serve, daemon=True)
            self._thread.start()
            self._link = until(lambda: Link.find(self.folder))
            self._link.request(cmd.Attend(present=False))
        return self._link

    def close(self):
        if self._link:
            self._engine.close()
            self._thread.join(30)
            self._link.socket.close()
            self._engine = self._link = None

    def setup(self, trust=False, **flags):
        flags = {"base_url": self.server.url, "model": "scripted", **flags}
        return cmd.Setup(flags=flags, standing=self.standing, keys=self.keys, trust=trust)

    def send(self, command):
        return self.link.request(command)

    def start(self, goal, script=None, follows=None, **flags):
        self.server.script = script or self.server.script
        return self.send(cmd.Start(goal=goal, setup=self.setup(**flags), follows=follows)).run

    def run(self, goal, script=None, **flags):
        self.start(goal, script, **flags)
        return self.finish()

    def use(self, *calls, **flags):
        """The results of these calls, made one after another by an agent with every tool."""
        self.run("Go", in_turn(*calls, "That is all I have."), **{"team": "assistant"} | flags)
        return [each.result for each in self.events(ev.ToolFinished)[-len(calls) :]]

    def resume(self, **flags):
        self.send(cmd.Resume(run=None, setup=self.setup(**flags)))
        return self.finish()

    def finish(self):
        return self.next(ev.RunFinished)

    def next(self, kind, /, **fields):
        """The next message of this kind from the engine."""
        while True:
            while self.link.backlog:
                message = self.link.backlog.popleft()
                if isinstance(message, kind) and all(getattr(message, k) == v for k, v in fields.items()):
                    return message
            self.link.fill()

    def events(self, kind=ev.Event, /, **fields):
        with Journal(self.folder) as journal:
            found = [event for event in journal.select("1") if isinstance(event, kind)]
        return [event for event in found if all(getattr(event, k) == v for k, v in fields.items())]

    def read(self, name):
        return (self.root / name).read_text()

    def put(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def team(self, text):
        path = self.root.parent / "team.toml"
        path.write_text(text)
        return str(path)

    def command(self, *arguments):
        return [TEAMROOM, *arguments, "--workspace", str(self.root)]

    def cli(self, *arguments, **more):
        more.setdefault("input", "")
        return subprocess.run(self.command(*arguments), capture_output=True, text=True, timeout=100, **more)
