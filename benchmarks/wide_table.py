"""A table of many documents, against a scripted server that takes a second for every call.

python -m benchmarks.wide_table [DOCUMENTS ...]
"""

import random
import string
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing, suppress
from datetime import date, timedelta
from pathlib import Path

import psutil

from tests.support import piles
from tests.support.rig import Rig
from tests.support.scripted import ScriptedServer

AT_ONCE, PAUSE = 64, 1.0
SMALL_PRINT = "Goods that are sold cannot be returned. Thank you, and please come again.\n" * 8


def invoice(number: int) -> str:
    """No two have the same shop, date or total, so that no cache flatters the figures."""
    shop = "".join(random.Random(number).choices(string.ascii_lowercase, k=9)).title()
    day = date(1995, 1, 1) + timedelta(days=number)
    return piles.invoice(f"{shop} Ltd", f"{day:%d %B %Y}", f"{number}.50", SMALL_PRINT)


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
        texts = list(map(invoice, range(count)))
        rig, sources = Rig(Path(folder, "work"), server), piles.make(Path(folder, "pile"), texts)
        flags = [word for column in piles.COLUMNS for word in ("--column", column)]
        command = rig.command("table", "t.xlsx", *flags, "--sources", *sources, "--yes", "--parallel", str(AT_ONCE))
        command += [*rig.model, "--max-tokens", str(10**9)]
        began, peak, cpu = time.monotonic(), 0, Counter()
        with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as run:
            while run.status() != psutil.STATUS_ZOMBIE:
                with suppress(psutil.NoSuchProcess):
                    processes = [run, *run.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in processes))
                    cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in processes}
                time.sleep(0.2)
            answer, seconds = run.stdout.read(), time.monotonic() - began
        assert f"{3 * count:,} supported" in answer and calls["row"] == count, answer
        ideal, of_all_calls = (each * PAUSE / AT_ONCE for each in (count, calls.total()))
        print(
            f"{count:,} documents: {seconds:.0f} s, {seconds / ideal:.2f}× the ideal of one call each (1.3×), and "
            f"{seconds / of_all_calls:.2f}× that of all {calls.total():,} calls, with the judge's; "
            f"{cpu.total():.0f} s of CPU and {peak / 1e6:.0f} MB (500), in the command and its engine together"
        )


if __name__ == "__main__":
    for size in sys.argv[1:] or ["1000", "10000"]:
        measure(int(size))
