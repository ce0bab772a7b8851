"""A program written for the first release, commit 88d0536. It is never changed."""

import asyncio
import json
import sys
from dataclasses import dataclass
from pathlib import Path

from teamroom.agents import ConsoleChat, JsonHistory, Problem, Result, Room


@dataclass
class Pair:
    a: int
    b: int


def add(pair: Pair) -> int:
    """Add two numbers."""
    return pair.a + pair.b


class Recorder:
    tools = (add,)

    def __init__(self):
        self.seen = []

    def on_start(self, event):
        self.seen.append(f"start {event.team}")

    async def on_interrupt(self, ask):
        self.seen.append(f"ask {ask.kind}")

    def on_terminate(self, event):
        self.seen.append(f"end {event.status}")


async def main(url):
    room = Room("work", model="scripted", base_url=url, max_calls=50).use(recorder := Recorder())
    room.use(JsonHistory("talk.json"))
    room.agent("adder", "You add.", tools=["add", "write_document"], max_rounds=9)
    room.agent("checker", role="You check.").agent("client", interrupt="always")
    room.channel("desk", ["adder", "checker", "client"], reviewer="checker")
    async with room:
        events = [event async for event in room.stream("Add 2 and 3, and save it", to="desk")]
        result = await room.resume(True)
    assert isinstance(result, Result) and callable(ConsoleChat)
    print(events[0].type, events[-1].type, events[-1].status)
    print([(each.name, each.arguments) for each in events if each.type == "tool_called"])
    print([(each.file_name, each.version, each.author) for each in events if each.type == "file_changed"])
    print(result.run, result.status, result.answer, result.files, result.ask)
    print([(each.sender, each.to, each.channel) for each in result.messages][:2])
    print(recorder.seen)
    print(sorted(json.loads(Path("talk.json").read_text())[0]))
    again = await Room("work", model="scripted", base_url=url).load("assistant").run("Thanks", history="talk.json")
    print(again.status, again.answer)
    try:
        Room("work", max_calls=0)
    except Problem:
        print("refused")


asyncio.run(main(sys.argv[1]))
