"""The screen's speed, through a real pseudo-terminal of 120×36.

python -m benchmarks.screen [paint] [echo] [crowd] [read] [attach] [bytes]
"""

import itertools
import os
import random
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil
from msgspec.structs import replace

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import Link
from tests.support.rig import Rig, configure
from tests.support.scripted import ScriptedServer, call, in_turn, plan, step, write
from tests.support.terminal import DOWN, F9, Terminal

BARE = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("What should the team do?")
Bare().run()
"""
ROUNDS, KEYS, TOKENS_A_SECOND, CROWD = 11, 200, 100, 64
PROSE = (
    "The harbour freezes in **January**, and the ferry stops until spring. Pilots keep a log of the ice, which the "
    "council reads each week before it sets the fares.\n\n- Herring is landed on *Saturdays*\n- Rope is sold\n\n"
)


def screen(rig: Rig, *arguments: str) -> Terminal:
    return Terminal(rig.command(*arguments, *rig.model), 120, 36)


def seconds_until(terminal: Terminal, *texts: str) -> float:
    """Nothing is drawn here, as that would be timed too."""
    began = time.perf_counter()
    while not all(text.encode() in terminal.raw for text in texts):
        assert time.perf_counter() < began + 60, f"{texts} never came"
        terminal.pump(0.001, draw=False)
    return time.perf_counter() - began


def watch(terminal: Terminal, seconds: float) -> float:
    """The bytes that it sends in a second."""
    terminal.raw, end = b"", time.monotonic() + seconds
    while time.monotonic() < end:
        terminal.pump(0.005, draw=False)
    return len(terminal.raw) / seconds


def stop(rig: Rig) -> None:
    with Link.find(rig.folder) as link:
        link.request(cmd.Stop())


def tokens():
    """Four characters each."""
    began, text = time.monotonic(), itertools.cycle(PROSE)
    for number in itertools.count():
        time.sleep(max(began + number / TOKENS_A_SECOND - time.monotonic(), 0))
        yield "".join(itertools.islice(text, 4))


def paint(rig: Rig) -> None:
    configure("max_calls = 100\n")  # most people have a config, and it is read first

    def first(command: list[str]) -> float:
        with Terminal(command, 120, 36) as terminal:
            taken = seconds_until(terminal, "hat should the team do?")
        time.sleep(1)  # for an engine that it may have started
        return taken

    pairs = [(first([sys.executable, "-c", BARE]), first(rig.command(*rig.model))) for _ in range(ROUNDS)]
    bare, ours = map(statistics.median, zip(*pairs, strict=True))
    print(f"| First paint | {ours:.2f} s; a bare app {bare:.2f} s: {ours / bare:.2f}× | ≤ 1.3× |")


def percentile(terminal: Terminal, key: str = "§", shows: str = "§", undo: str = "\x7f") -> float:
    times, pauses = [], random.Random(1)
    for _ in range(KEYS):
        terminal.raw = b""
        terminal.type(key)
        times.append(seconds_until(terminal, shows))
        terminal.type(undo)
        watch(terminal, pauses.uniform(0.06, 0.12))
    return statistics.quantiles(times, n=20)[-1] * 1000


def read(rig: Rig) -> None:
    """A revised document of 100 pages, with a verdict on each of its sentences."""
    facts = [
        f"The ferry number {number} stops in the harbour until the ice has gone in spring" for number in range(2700)
    ]
    paragraphs = [" ".join(f"{fact} [S1]." for fact in facts[at : at + 5]) for at in range(0, len(facts), 5)]
    text = "\n\n".join(f"## Part {at}\n\n" * (at % 10 == 0) + each for at, each in enumerate(paragraphs))
    rig.put("note.txt", "The ferry stops.")
    rig.run("Go", in_turn(call("search_sources", query="ferry"), write("long.md", text), "Done."), team="assistant")
    rig.run("Revise", in_turn(write("long.md", text.replace("0 stops", "0 waits")), "Done."), follows="r1")
    with screen(rig, "attach") as terminal:
        seconds_until(terminal, "f9")
        watch(terminal, 2)
        terminal.type(F9)
        opening = seconds_until(terminal, "270 changes")
        moving, typing = percentile(terminal, DOWN, "▌", ""), percentile(terminal)
    print(f"| Open a document of 100 pages | {opening:.2f} s | |")
    print(
        f"| Key to echo with it open; to choose its next paragraph | {typing:.0f} ms; {moving:.0f} ms | under 50 ms |"
    )


def echo(rig: Rig) -> None:
    agents = "".join(f'[agents.a{at}]\nrole = "You talk."\n' for at in range(8))
    teams = "".join(f'[teams.t{at}]\nkind = "supervisor"\nmembers = ["a{at}", "a{at + 4}"]\n' for at in range(4))
    team = rig.team(
        f'start = "top"\n{agents}{teams}[teams.top]\nkind = "supervisor"\nmembers = ["t0", "t1", "t2", "t3"]'
    )
    owners = {"top": [f"t{at}" for at in range(4)]} | {f"t{at}": [f"a{at}", f"a{at + 4}"] for at in range(4)}

    def script(asked):
        steps = [step(str(at), name, "reply", f"Talk, {name}") for at, name in enumerate(owners.get(asked.who, []), 1)]
        return plan(*steps) if steps else tokens()

    rig.server.script = script
    with screen(rig, "--team", team) as terminal:
        seconds_until(terminal, "scripted")
        watch(terminal, 3)
        idle = percentile(terminal)
        terminal.type("Talk\r")
        watch(terminal, 4)
        assert len({asked.who for asked in rig.server.asked} - owners.keys()) == 8
        busy = percentile(terminal)
        stop(rig)
    print(f"| Key to echo, 8 agents streaming | {busy:.0f} ms; idle {idle:.0f} ms | ≤ 2× idle, or under 50 ms |")


def crowd(rig: Rig) -> None:
    """One agent has 64 steps at once. The screen's own CPU time is given too, as other load bears less on that."""
    team = rig.team('start = "top"\n[agents.a]\nrole = "You talk."\n[teams.top]\nkind = "supervisor"\nmembers = ["a"]')
    steps = plan(*(step(str(at), "a", "reply", f"Talk at length about harbour {at}") for at in range(CROWD)))
    rig.server.script = lambda asked: steps if asked.who == "top" else tokens()
    with screen(rig, "open", "Talk", "--team", team, "--parallel", str(CROWD)) as terminal:
        seconds_until(terminal, f"{CROWD} busy")
        while len(rig.server.by("a")) < CROWD:
            watch(terminal, 1)
        watch(terminal, 3)
        process, began = psutil.Process(terminal.process.pid), time.monotonic()
        used = -sum(process.cpu_times()[:2])
        busy = percentile(terminal)
        share = (used + sum(process.cpu_times()[:2])) / (time.monotonic() - began)
        stop(rig)
    print(f"| Key to echo, {CROWD} workers streaming | {busy:.0f} ms, using {share:.0%} of a core | under 50 ms |")


def attach(rig: Rig) -> None:
    def script(asked):
        return (
            [f"Part {asked.turn}. {PROSE}", write("log.md", f"{asked.turn} {PROSE * 5}")]
            if asked.turn < 6
            else "The very end."
        )

    rig.run("Keep a log", script, team="assistant")
    rig.close()
    events, figures = rig.events(), []
    replies = [at for at, event in enumerate(events) if isinstance(event, ev.Exchanged)]
    head, turn, tail = events[: replies[-2]], events[replies[-2] : replies[-1]], events[replies[-1] :]
    for size in (50, 50_000):
        turns = -(-(size - len(head) - len(tail)) // len(turn))
        (folder := Folder(rig.root.with_name(f"run-{size}"))).prepare()
        with Journal(folder, write=True) as journal, journal.transaction():
            for event in [*head, *turn * max(turns, 0), *tail]:
                journal.append(replace(event))
        figures.append((folder, []))
    for _ in range(ROUNDS):
        for folder, found in figures:
            with Terminal([rig.command()[0], "attach", "--workspace", str(folder.root)], 120, 36) as terminal:
                taken = seconds_until(terminal, "The very end.", "✓ done")
                watch(terminal, 1)
                found.append((taken, psutil.Process(terminal.process.pid).memory_info().rss / 1e6))
            time.sleep(0.3)
    (short, _), (long, memory) = (map(statistics.median, zip(*found, strict=True)) for _, found in figures)
    print(f"| Attach to 50,000 events | {long:.2f} s; to 50, {short:.2f} s: {long / short:.2f}× | ≤ 2× |")
    print(f"| The screen's memory on that run | {memory:.0f} MB | ≤ 150 MB |")


def traffic(rig: Rig) -> None:
    rig.server.script = lambda _: tokens()
    with screen(rig, "--team", "assistant") as terminal:
        seconds_until(terminal, "scripted")
        watch(terminal, 3)
        idle = watch(terminal, 5)
        terminal.type("Talk\r")
        watch(terminal, 6)  # until the pane is full, and scrolls
        busy = watch(terminal, 15)
        stop(rig)
        watch(terminal, 2)
        idle += watch(terminal, 5)
    print(f"| Bytes while idle, before and after a run | {idle:.0f} | none |")
    print(f"| Bytes for one streaming agent | {busy / 1000:.1f} kB/s | ≤ 30 kB/s |")


def main() -> None:
    measures = {"paint": paint, "echo": echo, "crowd": crowd, "read": read, "attach": attach, "bytes": traffic}
    print("| Measure | Result | Target |\n|---|---|---|")
    for name in sys.argv[1:] or measures:
        with tempfile.TemporaryDirectory() as folder, closing(ScriptedServer()) as server:
            os.environ.update(TEAMROOM_HOME=folder, TEAMROOM_EMBEDDINGS="off", TEAMROOM_PRIVATE="true")
            measures[name](Rig(Path(folder, "work"), server))


if __name__ == "__main__":
    main()
