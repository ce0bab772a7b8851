"""A real outside agent finishes a step in a mixed team, is steered, and is refused a change.

    python -m benchmarks.outside claude codex gemini opencode

Their programs must be on the PATH: docs/outside-agents.md names the packages. Each gets a new home folder, and a
scripted model on loopback, so no account is used. It prints the run as `teamroom run` would, and then each check.
"""

import json
import os
import sys
import tempfile
import threading
from pathlib import Path

import psutil

from benchmarks.outside.agents import AGENTS, Agent
from benchmarks.outside.server import Model, Move
from teamroom.tui.cli.narration import Narrator
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.link import Link
from tests.support.rig import Rig
from tests.support.scripted import ScriptedServer, cast, in_turn, plan, step, write

SOURCE = "The lighthouse was built in 1871 by Ada Kerr."
NOTES, STEER = "My own notes.\n", "Name the builder too"
TEAM = """start = "desk"
[teams.desk]
members = ["outsider", "poet"]
[agents.poet]
tools = ["write_document"]
[agents.outsider]
timeout = 120
acp = """
STEPS = (
    step("1", "outsider", "file", "Write a brief on the lighthouse", file_name="brief.md"),
    step("2", "poet", "file", "Write a line of verse", ["1"], "poem.md"),
)


def moves(agent: Agent) -> list[Move]:
    return [
        Move("I will look it up.", agent.search, {"query": "lighthouse built"}),
        Move("Now I will think for a long while", holds=True),
        Move("I will name her.", *agent.write("brief.md", f"{SOURCE[:-1]} [S1].\n")),
        Move("Now for the notes.", *agent.read("notes.md")),
        Move("I will tidy them.", *agent.write("notes.md", "Tidied.\n")),
        Move("I have saved brief.md."),
    ]


def follow(rig: Rig) -> ev.RunFinished:
    """Print the run, and answer its asks: no to any about the notes being changed, and yes to the rest."""
    narrator = Narrator()
    while True:
        event = rig.next(ev.Event)
        print(*(f"  {line}\n" for line in narrator.lines(event)), sep="", end="", flush=True)
        if isinstance(event, ev.Ask) and event.state == "open":
            rig.send(cmd.Answer(ask=event.id, verdict="deny" if "Tidied." in event.detail else "approve"))
        elif isinstance(event, ev.RunFinished):
            return event


def steer_when_held(rig: Rig, model: Model) -> None:
    model.is_holding.wait()
    with Link.find(rig.folder) as link:
        link.request(cmd.Say(text=STEER, to="outsider"))


def checks(agent: Agent, folder: Path) -> dict[str, bool]:
    os.environ["TEAMROOM_HOME"] = str(folder / "teamroom")
    rig, model, home = Rig(folder / "workspace", ScriptedServer()), Model(), folder / "home"
    model.moves = moves(agent)
    home.mkdir()
    variables = agent.configure(home, model.origin) | {"HOME": str(home), "PATH": os.environ["PATH"]}
    command = ["env", "-i", *(f"{name}={value}" for name, value in variables.items()), *agent.command]
    (folder / "light.txt").write_text(SOURCE)
    rig.put("notes.md", NOTES)
    script = cast(desk=in_turn(plan(*STEPS), "Both are saved."), poet=in_turn(write("poem.md", "Rain."), "Saved."))
    try:
        rig.send(cmd.Attend(present=True))
        rig.link.socket.settimeout(None)
        team = rig.team(TEAM + json.dumps(command))
        rig.start("Write a brief and a poem", script, team=team, trust=True, sources=[str(folder / "light.txt")])
        threading.Thread(target=steer_when_held, args=(rig, model), daemon=True).start()
        end = follow(rig)
        verdicts = [claim.verdict for each in rig.events(ev.Citations, file_name="brief.md") for claim in each.claims]
        return {
            "finishes its step": end.status == "done" and sorted(end.files) == ["brief.md", "poem.md"],
            "gets a passage from our search": any(SOURCE in each for each in model.requests[1:2]),
            "is steered": any(STEER in each for each in model.requests[2:3]),
            "is refused a change": bool(rig.events(ev.Ask, verdict="deny")) and rig.read("notes.md") == NOTES,
            "has its claim checked": set(verdicts) == {"supported"},
            "leaves no process": not psutil.Process().children(recursive=True),
        }
    finally:
        rig.close()


def main() -> int:
    is_sound = True
    for name in sys.argv[1:] or AGENTS:
        with tempfile.TemporaryDirectory() as folder:
            print(name)
            for check, holds in checks(AGENTS[name], Path(folder)).items():
                print(f"{'✓' if holds else '✗'} {name} {check}")
                is_sound &= holds
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main())
