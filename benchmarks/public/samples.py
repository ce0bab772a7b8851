"""Seeded samples of the public sets."""

import json
import random
from itertools import zip_longest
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
    """Each question with its table as a file."""
    rows = from_either_end(read(folder / "tables.jsonl"), seed, size)
    return [
        row | {"prompt": f"From table.csv: {row['question']}\n{ASKED}", "files": {"table.csv": row["csv"]}}
        for row in rows[: abs(size)]
    ]


def clapnq(folder: Path, size: int, seed: int) -> list[dict]:
    """Each question with its passage as the only source, and as many that it answers as that it does not."""
    rows = from_either_end(read(folder / "clapnq.jsonl"), seed, size)
    kinds = ([row for row in rows if bool(row["answers"]) == wanted] for wanted in (True, False))
    return [
        row
        | {"goal": f"{row['question']}?", "right": " / ".join(row["answers"]) or "It is declined."}
        | {"source": f"# {row['title']}\n\n{row['passage']}\n"}
        for pair in zip(*kinds, strict=False)
        for row in pair
    ][: abs(size)]


def true_and_false_in_turn(claims: list[dict]) -> list[dict]:
    """The claims, a true one and then a false one, for as long as both last."""
    kinds = ([row for row in claims if row["is_true"] == wanted] for wanted in (True, False))
    return [row for pair in zip_longest(*kinds) for row in pair if row]


def from_either_end(rows: list[dict], seed: int, size: int) -> list[dict]:
    """All the rows, shuffled. A negative size starts from the other end, which is the one to tune on."""
    return _shuffled(rows, seed)[:: 1 if size > 0 else -1]


def _shuffled(rows: list[dict], seed: int) -> list[dict]:
    return random.Random(seed).sample(rows, len(rows))
