"""Seeded kills of the engine in each way of working. Every run must end as it does with none.

python -m benchmarks.kills [KILLS] [FIRST_SEED] [WAY…]
"""

import itertools
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from tests.support import killing, ways
from tests.support.rig import Rig
from tests.support.scripted import ScriptedServer


def attempt(way, seed: int | None) -> tuple[dict, int]:
    """A run's outcome, and how often it was killed. With no seed, it is left alone."""
    with tempfile.TemporaryDirectory() as folder, closing(ScriptedServer()) as server:
        os.environ["TEAMROOM_HOME"] = str(Path(folder, "home"))
        with closing(Rig(Path(folder, "work"), server)) as rig:
            if seed is None:
                heard, kills = [rig.run("Go", **way(rig))], 0
            else:
                heard, kills = killing.killed_until_it_ends(rig, seed, **way(rig))
        stored = {event.seq: event for event in rig.events()}
        return ways.outcome(rig) | {"told and lost": [each for each in heard if stored.get(each.seq) != each]}, kills


def main(wanted: int = 1000, first_seed: int = 0, names: Sequence[str] = ()) -> int:
    chosen = [way for way in ways.WAYS if way.__name__ in names or not names]
    calm = {way: attempt(way, None)[0] for way in chosen}
    runs, kills, faults = Counter(), Counter(), Counter()
    for seed, way in enumerate(itertools.cycle(chosen), first_seed):
        if kills.total() >= wanted:
            break
        found, count = attempt(way, seed)
        runs[way], kills[way] = runs[way] + 1, kills[way] + count
        if differing := [key for key in found if found[key] != calm[way][key]]:
            faults[way] += 1
            print(
                f"{way.__name__}, seed {seed}:",
                *(f"{found[key]}, not {calm[way][key]}" for key in differing),
                flush=True,
            )
    print("| Work | Runs | Kills | Runs that ended otherwise |\n|---|---|---|---|")
    for way in chosen:
        print(f"| {way.__name__.replace('_', ' ')} | {runs[way]} | {kills[way]} | {faults[way]} |")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:3]), names=sys.argv[3:]))
