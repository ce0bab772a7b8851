"""A table of many documents, against a scripted server that takes a second for every call.

python -m benchmarks.wide_table [DOCUMENTS ...]
"""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import psutil

from tests.support import piles
from tests.support.rig import Rig
from tests.support.scripted import ScriptedServer

AT_ONCE, PAUSE = 64, 1.0
SMALL_PRINT = "Goods that are sold cannot be returned. Thank you, and please come again.\n" * 8


def measure(count: int) -> None:
    with tempfile.TemporaryDirectory() as folder, closing(ScriptedServer()) as server:
        calls = Counter()

        def slowly(script):
            def reply(asked):
                began = time.monotonic()
                calls[asked.name] += 1
                server.structured.clear()
                fields = script(asked)
                time.sleep(max(PAUSE - (time.monotonic() - began), 0))
                return fields

            return reply

        server.fields |= {"row": slowly(piles.worker), "claims": slowly(piles.judge)}
        texts = [piles.invoice(f"Shop {n}", total=f"{n}.50", more=SMALL_PRINT) for n in range(count)]
        rig, sources = Rig(Path(folder, "work"), server), piles.make(Path(folder, "pile"), texts)
        flags = [word for column in piles.COLUMNS for word in ("--column", column)]
        command = rig.command("table", "t.xlsx", *flags, "--sources", *sources, "--yes", "--parallel", str(AT_ONCE))
        command += [*rig.model, "--max-tokens", str(10**9)]
        began, peak, cpu = time.monotonic(), 0, 0.0
        with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as run:
            while run.status() != psutil.STATUS_ZOMBIE:
                with suppress(psutil.NoSuchProcess):
                    both = [run, *run.children()]  # the command and its engine
                    peak = max(peak, sum(each.memory_info().rss for each in both))
                    cpu = max(cpu, sum(sum(each.cpu_times()[:2]) for each in both))
                time.sleep(0.2)
            answer, seconds = run.stdout.read(), time.monotonic() - began
        assert f"{3 * count:,} supported" in answer and calls["row"] == count, answer
        ideal = count * PAUSE / AT_ONCE
        print(
            f"{count:,} documents: {seconds:.0f} s, {seconds / ideal:.2f}× the ideal (1.3×), {cpu:.0f} s of CPU, "
            f"{peak / 1e6:.0f} MB (500), {calls.total():,} calls"
        )


if __name__ == "__main__":
    for size in sys.argv[1:] or ["1000", "10000"]:
        measure(int(size))
