"""The recorded good answers, played back by a scripted model. Each must end `done`, unaltered.

python -m benchmarks.public.playback FOLDER
"""

import asyncio
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.public import samples
from teamroom.agents import Room
from tests.support.scripted import ScriptedServer

ROOM_FOR = 50
"""Runs in one workspace."""


async def spoilt(rows: list[dict], team: str, server: ScriptedServer) -> list[str]:
    found = []
    with tempfile.TemporaryDirectory() as folder:
        options = {"base_url": server.url, "model": "scripted", "embeddings": "off", "keyless_search": False}
        async with Room(folder, **options) as room:
            for row in rows:
                server.script = lambda _, answer=row["answer"]: answer
                result = await room.run(row["prompt"], to=team)
                if (result.status, result.answer) != ("done", row["answer"].strip()):
                    found.append(f"{row['id']} ({result.status})")
    return found


async def main(folder: Path) -> None:
    rows = [row for name in ("requests", "ifeval") for row in samples.read(folder / f"{name}.jsonl") if row["answer"]]
    with closing(ScriptedServer()) as server:
        server.owes(instructions=["Do as asked"])  # so that each is reviewed too
        for team in ("newsroom", "assistant"):
            parts = [rows[at : at + ROOM_FOR] for at in range(0, len(rows), ROOM_FOR)]
            found = [each for part in parts for each in await spoilt(part, team, server)]
            print(f"{team}: {len(rows) - len(found)} of {len(rows)} done and unaltered. {', '.join(found)}")


asyncio.run(main(Path(sys.argv[1])))
