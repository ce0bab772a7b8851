"""Summaries of papers that people labelled, each to be checked against its abstract as wice.py checks a claim."""

from pathlib import Path

from benchmarks.public import samples


def draw(folder: Path, size: int, seed: int) -> list[dict]:
    rows = samples.from_either_end(samples.read(folder / "summedits.jsonl"), seed, size)
    claims = [
        {"id": row["id"], "claim": row["summary"], "page": [row["document"]], "is_true": row["faithful"]}
        for row in rows[: len(rows) // 2]
    ]
    return samples.true_and_false_in_turn(claims)[: abs(size)]
