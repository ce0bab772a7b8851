"""How a model takes what is typed during a run. Only that request goes to it; the run around it is scripted.

python -m benchmarks.intents URL MODEL [tuning]
"""

import os
import re
import sys
import tempfile
import tomllib
from collections import Counter
from contextlib import closing
from pathlib import Path

import httpx2

from benchmarks.public import figures
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.rig import Rig
from tests.support.scripted import Gate, ScriptedServer, contract

INTENTS = ("steer", "question", "new_job")


def request_for(goal: str, typed: str) -> dict:
    """The body of the request that a small model is sent."""
    with tempfile.TemporaryDirectory() as folder, closing(ScriptedServer()) as server:
        os.environ["TEAMROOM_HOME"] = str(Path(folder, "home"))
        server.fields["contract"], gate = contract(language="English"), Gate()
        with closing(Rig(Path(folder, "work"), server)) as rig:
            rig.start(goal, lambda _: gate.hold(), model_size="small", tool_mode="schema")
            gate.wait()
            rig.send(cmd.Say(text=typed))
            rig.next(ev.Understood)
        return next(each.body for each in server.named("contract") if typed in each.last)


def main(url: str, model: str, part: str = "reported") -> None:
    taken = Counter()
    for case in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[part]:
        for meant in INTENTS:
            for typed in case[meant]:
                body = request_for(case["goal"], typed) | {"model": model, "stream": False}
                reply = httpx2.post(f"{url}/chat/completions", json=body, timeout=None).json()
                said = re.search("|".join(INTENTS), reply["choices"][0]["message"]["content"])[0]
                taken[meant, said] += 1
                print("✓" if said == meant else f"✗ {said}:", typed, flush=True)
    for meant in INTENTS:
        print(f"{meant}:", ", ".join(f"{taken[meant, said]} as {said}" for said in INTENTS))
    print("Right:", figures.share(sum(taken[each, each] for each in INTENTS), taken.total()))


if __name__ == "__main__":
    main(*sys.argv[1:])
