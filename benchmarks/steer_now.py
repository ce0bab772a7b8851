"""How soon a steer sent with `now` is heard.

    python -m benchmarks.steer_now            against a scripted server
    python -m benchmarks.steer_now local      against the built-in model

The clock starts as the command is written to the engine's socket. For the scripted server it stops when the new
request arrives. For the built-in model it is read twice: when the engine makes the new request, and when llama.cpp
has let go of the old one and reports that it is reading the new.
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from tests.support.rig import Rig, until
from tests.support.scripted import Gate, ScriptedServer


def report(what: str, seconds: list[float]) -> None:
    median, worst = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"{what}: median {median:.0f} ms, worst {worst:.0f} ms of {len(seconds)}")


def scripted(rig: Rig) -> None:
    rig.start("Talk", lambda _: Gate().hold(first="Well"), team="assistant")
    times = []
    for number in range(50):
        rig.next(signals.Delta)
        began = time.monotonic()
        rig.send(cmd.Say(text=f"Steer {number}", now=True))
        times.append(until(lambda number=number: rig.server.asked[number + 1 :])[0].time - began)
    report("New request received", times)


def built_in(rig: Rig, model: str) -> None:
    team = rig.team('[agents.talker]\nrole = "You tell stories."')
    rig.link.socket.settimeout(None)
    for moment, goal in (("writing", "Tell a long story."), ("reading a prompt", "A story about a lighthouse. " * 400)):
        rig.send(cmd.Start(goal=goal, setup=cmd.Setup(flags={"model": model, "team": team})))
        sent, taken = [], []
        for number in range(7):
            rig.next(signals.Delta) if moment == "writing" else rig.next(signals.Waiting, text="reading the prompt")
            time.sleep(0.1 + 0.37 * number)  # at different points of a batch
            began = time.monotonic()
            rig.send(cmd.Say(text="Make the story longer.", now=True))
            rig.next(ev.Steer, state="delivered")
            rig.next(signals.Waiting, text="waiting for the model")
            sent.append(time.monotonic() - began)
            rig.next(signals.Waiting, text="reading the prompt")
            taken.append(time.monotonic() - began)
        report(f"While {moment}, new request made", sent)
        report(f"While {moment}, new request taken up", taken)
        rig.send(cmd.Stop())
        rig.finish()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(Path(folder, "work"), ScriptedServer())
        try:
            built_in(rig, sys.argv[1]) if sys.argv[1:] else scripted(rig)
        finally:
            rig.close()


if __name__ == "__main__":
    main()
