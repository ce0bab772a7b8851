"""Recall over 100,000 memories, embedding aside.

    python -m benchmarks.recall

Memories are 30 words drawn by Zipf's law from 30,000. Vectors are random, and as wide as the built-in model's.
"""

import asyncio
import statistics
import tempfile
import time
import zlib

import numpy as np
import psutil

from teamroom.agents.retrieval.memory import Memory
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.events import Remembered
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.settings.cache import Cache

MEMORIES, WIDTH, QUERIES = 100_000, 384, 200


def vector(text: str) -> np.ndarray:
    row = np.random.default_rng(zlib.crc32(text.encode())).standard_normal(WIDTH, np.float32)
    return row / np.linalg.norm(row)


class Instant:
    name, failure = "instant", ""

    def __init__(self, works: bool) -> None:
        self.knows = lambda _: works

    async def embed(self, texts: list[str]) -> np.ndarray:
        return np.array([vector(text) for text in texts])


async def main() -> None:
    ranks = np.arange(100, 30_100)  # the commonest hundred are stop words
    words = np.random.default_rng(0).choice(ranks, (MEMORIES, 30), p=(1 / ranks) / (1 / ranks).sum())
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    with tempfile.TemporaryDirectory() as root:
        (folder := Folder(root)).prepare()
        with Journal(folder, write=True) as journal:
            with journal.transaction():
                for text in texts:
                    journal.append(Remembered(text=text, kind="note"))
            Cache(folder.state / "vectors.db").put((f"instant {WIDTH} {t}", vector(t).tobytes()) for t in texts)
            print("| By | First, s | Median, ms | 95th percentile, ms | Found | Added MB |\n|---|---|---|---|---|---|")
            for by in ("meaning", "keyword"):
                memory, times, found, before = Memory(journal), [], 0, psutil.Process().memory_info().rss
                for text in texts[:: MEMORIES // QUERIES]:
                    query, began = text if by == "meaning" else " ".join(text.split()[:6]), time.perf_counter()
                    best = await memory.recall([query], Instant(by == "meaning"), 5, 0.35)
                    times.append((time.perf_counter() - began) * 1000)
                    found += best[0].text == text
                added = (psutil.Process().memory_info().rss - before) / 1e6
                spread = f"{statistics.median(times[1:]):.0f} | {statistics.quantiles(times[1:], n=20)[-1]:.0f}"
                print(f"| {by} | {times[0] / 1000:.1f} | {spread} | {found}/{QUERIES} | {added:.0f} |")


if __name__ == "__main__":
    asyncio.run(main())
