"""What a message costs the engine in a team of 8 and of 64, against a scripted server that answers at once.

python -m benchmarks.messages
"""

import statistics
import subprocess
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import psutil

from teamroom.workspace.journal import events as ev
from tests.support.rig import Rig
from tests.support.scripted import ScriptedServer, plan, step
from tests.support.teamwork import send

MESSAGES, ROUNDS = 10, 3


def measure(size: int) -> tuple[float, float, float]:
    """For each message: the engine's milliseconds of CPU, the prompt's characters, and the model calls.

    Each agent writes to the next in a ring. The clock runs from when all have begun until all have sent their last.
    """
    names, cpu = [f"a{number}" for number in range(size)], list[float]()
    with tempfile.TemporaryDirectory() as folder, closing(ScriptedServer()) as server:
        rig = Rig(Path(folder, "work"), server)

        def read_clock() -> None:
            cpu.append(sum(psutil.Process(int((rig.folder.state / "engine.pid").read_text())).cpu_times()[:2]))

        together = threading.Barrier(size, read_clock)

        def script(asked):
            if asked.who == "desk":
                return "Done." if asked.turn else plan(*(step(name, name, "reply", "Talk") for name in names))
            if asked.turn in (0, MESSAGES):
                together.wait()
            following = names[(names.index(asked.who) + 1) % size]
            return send(following, f"Note {asked.turn}") if asked.turn < MESSAGES else "All sent."

        server.script = script
        agents = "".join(f"[agents.{name}]\n" for name in names)
        team = rig.team(f'start = "desk"\n{agents}[teams.desk]\nmembers = {names}')
        options = ["--team", team, "--parallel", str(size), "--max-calls", "2000", *rig.model]
        subprocess.run(rig.command("run", "Go", *options), capture_output=True, check=True)
        sent = sum(bool(each.call) for each in rig.events(ev.Message))
        assert sent == len(rig.events(ev.Delivered)) == size * MESSAGES
        characters = sum(len(each.text) for each in server.asked)
        return (cpu[1] - cpu[0]) * 1000 / sent, characters / sent, len(server.asked) / sent


if __name__ == "__main__":
    print("| Agents | CPU ms a message | Prompt characters | Calls |\n|---|---|---|---|")
    for size in (8, 64):
        ms, characters, calls = map(statistics.median, zip(*(measure(size) for _ in range(ROUNDS)), strict=True))
        print(f"| {size} | {ms:.1f} | {characters:,.0f} | {calls:.2f} |")
