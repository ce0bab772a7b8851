"""Giving a team the scripted outside agent of acp_agent.py, and reading what it heard."""

import json
import sys
from pathlib import Path

import psutil

from tests.support.rig import json_lines, until

ALONE = '[agents.coder]\nrole = "You mend things."\n'
MIXED = """start = "desk"
[teams.desk]
members = ["coder", "poet"]
[agents.poet]
tools = ["write_document", "search_sources"]
[agents.coder]
"""


class Outsider:
    def __init__(self, rig):
        self._rig, self.folder = rig, rig.root.parent / "outsider"
        self.folder.mkdir()
        self.command = [sys.executable, str(Path(__file__).with_name("acp_agent.py")), str(self.folder / "script.json")]

    def team(self, *turns, text=ALONE, **script):
        """A team file of this text, which ends in the table of the agent that is to take these turns."""
        (self.folder / "script.json").write_text(json.dumps({"turns": turns, **script}))
        return self._rig.team(f"{text}acp = {json.dumps(self.command)}\n")

    def start(self, *turns, goal="Go", lead=None, text=ALONE, script=None, **flags):
        self._rig.start(goal, lead, team=self.team(*turns, text=text, **script or {}), trust=True, **flags)

    def run(self, *turns, **more):
        self.start(*turns, **more)
        return self._rig.finish()

    def heard(self, what):
        path = self.folder / "heard.jsonl"
        whole_lines = path.read_text().rpartition("\n")[0] if path.exists() else ""
        return [each[what] for each in json_lines(whole_lines) if what in each]

    def wait(self, times=1):
        until(lambda: len(self.heard("holding")) >= times)

    def go(self):
        (self.folder / "go").touch()

    def living(self):
        """The ids of its processes that are still running."""

        def lives(pid):
            try:
                return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False

        return list(filter(lives, self.heard("pid")))
