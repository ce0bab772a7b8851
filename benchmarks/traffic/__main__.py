"""Replays a folder of VCR cassettes through a socket into whole runs, and checks text, calls, tokens and cost.

python -m benchmarks.traffic FOLDER [PART_OF_A_PATH…]

FOLDER is such as the tests/ of github.com/pydantic/pydantic-ai. No provider is called.
"""

import asyncio
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.traffic import cassettes, expected, replay
from teamroom.agents.models import client

COLUMNS = ("Replies", "Recorded as streams", "With a known cost", "Runs", "Runs that are right")


def conversations(folder: Path, left_out: Counter[str]) -> Iterator[replay.Conversation]:
    """A model's replies up to the first that calls no tool. An error is a conversation of its own."""
    for exchanges in cassettes.read(folder, left_out):
        found: replay.Conversation = []
        for exchange in exchanges:
            try:
                reply = expected.of(exchange)
            except expected.LeftOut as why:
                left_out[str(why)] += 1
                continue
            if found and not (_goes_on(*found[-1], exchange) and not reply.error):
                yield found
                found = []
            found.append((exchange, reply))
        if found:
            yield found


def _goes_on(last: cassettes.Exchange, reply: expected.Expected, following: cassettes.Exchange) -> bool:
    return bool(reply.calls) and (last.url, last.request["model"]) == (following.url, following.request["model"])


async def main(folder: Path, only: Sequence[str] = ()) -> int:
    left_out, rows = Counter(), defaultdict(Counter)
    for conversation in conversations(folder, left_out):
        first = conversation[0][0]
        if only and not any(part in first.place for part in only):
            continue
        faults = await replay.faults(conversation)
        for fault in faults:
            print(f"{first.place} ({first.provider}:{first.request['model']}) {fault}", flush=True)
        streamed = sum(exchange.is_stream for exchange, _ in conversation)
        priced = sum(reply.cost is not None for _, reply in conversation)
        counts = dict(zip(COLUMNS, (len(conversation), streamed, priced, 1, int(not faults)), strict=True))
        rows[f"{first.provider}, {first.api}"].update(counts)
    total = sum(rows.values(), Counter())
    print(f"| Provider and API | {' | '.join(COLUMNS)} |\n|---|{'---|' * len(COLUMNS)}")
    for name, row in [*sorted(rows.items()), ("All", total)]:
        print(f"| {name} | {' | '.join(str(row[column]) for column in COLUMNS)} |")
    for why, count in left_out.most_common():
        print(f"Left out: {count} replies {why}.")
    return int(not total["Runs"] or total["Runs that are right"] < total["Runs"])


if __name__ == "__main__":
    if not (sys.argv[1:] and Path(sys.argv[1]).is_dir()):
        sys.exit(__doc__)
    client.PAUSES = (0.01,)  # a recorded error comes back however long the wait
    sys.exit(asyncio.run(main(Path(sys.argv[1]), sys.argv[2:])))
