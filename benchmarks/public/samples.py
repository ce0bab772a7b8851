"""Seeded samples of the public sets."""

import json
import random
from pathlib import Path

from benchmarks.public.table_answers import ASKED

LANGUAGES = ("en", "es", "fr", "ja")


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def ifeval(folder: Path, size: int, seed: int) -> list[dict]:
    """As many in each language, in turn, so that a run that is cut short is still a fair sample."""
    rows = read(folder / "ifeval.jsonl")
    own = [_shuffled([row for row in rows if row["id"].startswith(each)], seed) for each in LANGUAGES]
    return [row for turn in zip(*own, strict=False) for row in turn][:size]


def tables(folder: Path, size: int, seed: int) -> list[dict]:
    """Each question with its table as a file. A negative size takes the other end of the same order, to tune on."""
    rows = _shuffled(read(folder / "tables.jsonl"), seed)
    return [
        row | {"prompt": f"From table.csv: {row['question']}\n{ASKED}", "files": {"table.csv": row["csv"]}}
        for row in (rows[:size] if size > 0 else rows[::-1][:-size])
    ]


def _shuffled(rows: list[dict], seed: int) -> list[dict]:
    return random.Random(seed).sample(rows, len(rows))
