"""What the engine itself costs, against a scripted server that answers at once.

python -m benchmarks.engine [turns] [frameworks] [growth] [parallel] [wide] [hundred] [commands]
"""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from benchmarks import peers
from tests.support import loopback
from tests.support.rig import TEAMROOM, Rig
from tests.support.scripted import USAGE, Gate, ScriptedServer, chunk, plan, sse, step, write

TURNS, ROUNDS, LAST = 200, 3, 10
WRITER = '[agents.writer]\nrole = "You write documents."\ntools = ["write_document"]'
PEERS = {
    "autogen": "AutoGen AgentChat",
    "langchain": "LangChain `create_agent` with SqliteSaver",
    "crewai": "CrewAI",
}


class Writes(loopback.Server):
    """Asks for one write of 1 KB after another, and times each gap from a reply's end to the next request's."""

    def __init__(self, turns: int) -> None:
        super().__init__(_Handler)
        self.turns, self.url = turns, f"{self.origin}/v1"
        self.gaps: list[float] = []
        self.replied = 0.0
        self.on_turn = lambda: None

    @property
    def milliseconds(self) -> float:
        assert len(self.gaps) == self.turns + 1, f"it made {len(self.gaps) - 1} of {self.turns} writes"
        return statistics.mean(self.gaps[-LAST:]) * 1000


class _Handler(loopback.Handler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True
    server: Writes

    def do_GET(self) -> None:
        self._send(json.dumps({"data": [{"id": "scripted"}]}))

    def do_POST(self) -> None:
        body, server = self.rfile.read(int(self.headers["Content-Length"])), self.server
        if b'"name":"contract"' in body:
            self._send(sse(chunk({"content": '{"files": []}'}, "stop")), "text/event-stream")
            return
        server.gaps.append(time.perf_counter() - server.replied)
        server.on_turn()
        turn, message = len(server.gaps), {"role": "assistant", "content": "I wrote a page for each part."}
        if turn <= server.turns:
            letters = "".join(random.Random(turn).choices("abcdefghijklmnopqrstuvwxyz     ", k=1024))
            call = {"index": 0, "id": f"call_{turn}", "type": "function", "function": write(f"{turn}.md", letters)}
            message |= {"content": None, "tool_calls": [call]}
        finish = "tool_calls" if turn <= server.turns else "stop"
        if b'"stream":true' in body.replace(b'"stream": ', b'"stream":'):
            self._send(sse(chunk(message), chunk(finish=finish), {"choices": [], "usage": USAGE}), "text/event-stream")
        else:
            choice = {"index": 0, "message": message, "finish_reason": finish}
            about = {"id": f"r{turn}", "object": "chat.completion", "created": 0, "model": "scripted"}
            self._send(json.dumps(about | {"choices": [choice], "usage": USAGE | {"total_tokens": 110}}))

    def _send(self, text: str, kind: str = "application/json") -> None:
        head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(text)}\r\n\r\n"
        self.server.replied = time.perf_counter()
        self.wfile.write((head + text).encode())


def megabytes(folder: Path, pattern: str) -> float:
    return sum(path.stat().st_size for path in folder.glob(pattern)) / 1e6


def our_writes(turns: int, window: int) -> tuple[float, float, list[float]]:
    """Milliseconds a turn, megabytes of state, and the engine's memory at each turn."""
    with tempfile.TemporaryDirectory() as folder, closing(Writes(turns)) as server:
        rig, memory = Rig(Path(folder, "work"), server), []
        options = ["--team", rig.team(WRITER), "--context-window", str(window), "--max-calls", str(turns + 2)]
        with psutil.Popen(
            rig.command("run", "Go", *options, *rig.model), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as run:
            server.on_turn = lambda: memory.append(run.children()[0].memory_info().rss / 1e6)
        assert run.returncode == 0 and len(rig.folder.names(turns)) == turns
        return server.milliseconds, megabytes(rig.folder.state, "*"), memory


def their_writes(peer: str) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder, closing(Writes(TURNS)) as server:
        status = peers.run(peer, "loop", {"url": server.url, "model": "scripted"}, Path(folder), 600)
        assert status == "done", Path(folder, ".log").read_text()[-2000:]
        return server.milliseconds, megabytes(Path(folder), ".state*")


def turns() -> None:
    rounds = [(our_writes(TURNS, 10**6)[0], their_writes("bare")[0]) for _ in range(ROUNDS)]
    ours, bare = map(statistics.median, zip(*rounds, strict=True))
    print(f"A turn takes {ours:.1f} ms, and one of the bare HTTP loop {bare:.1f} ms: {ours / bare:.2f}× (1.5×)")


def frameworks() -> None:
    rounds = [
        {"teamroom": our_writes(TURNS, 10**6)[:2]} | {peer: their_writes(peer) for peer in PEERS} for _ in range(ROUNDS)
    ]
    times = {}
    print("| | ms a turn | State on disk |\n|---|---|---|")
    for name in rounds[0]:
        times[name], state = (statistics.median(each) for each in zip(*(row[name] for row in rounds), strict=True))
        print(f"| {PEERS.get(name, name)} | {times[name]:.1f} | {f'{state:.1f} MB' if state else 'none'} |")
    ours = times.pop("teamroom")
    print(f"\n{ours / min(times.values()):.2f}× the best peer (0.4×)")


def growth() -> None:
    for window in (10**6, 128_000):
        (_, short, _), (milliseconds, long, memory) = our_writes(TURNS, window), our_writes(10 * TURNS, window)
        print(
            f"A window of {window:,}: {short:.1f} MB of state for {TURNS} turns, and {long:.1f} MB, "
            f"{long / short:.1f}× (12×), for {10 * TURNS:,}; {milliseconds:.1f} ms a turn at the end; "
            f"memory {memory[TURNS]:.0f} MB, then {memory[-1]:.0f} MB"
        )


def team_run(teams: dict[str, list[str]], pause: float, *options: str) -> tuple[float, int]:
    """Each team gives each member a step. Seconds from the run's start to its end, and its calls."""

    def script(asked):
        if asked.who not in teams:
            return time.sleep(pause) or f"This is what {asked.who} thinks."
        steps = [step(str(at), name, "reply", f"Think, {name}") for at, name in enumerate(teams[asked.who], 1)]
        return "They all agree." if asked.turn else plan(*steps)

    agents = [name for members in teams.values() for name in members if name not in teams]
    lines = [f'[agents.{name}]\nrole = "You think."' for name in agents]
    lines += [f'[teams.{name}]\nkind = "supervisor"\nmembers = {members}' for name, members in teams.items()]
    with tempfile.TemporaryDirectory() as folder, closing(ScriptedServer(script)) as server:
        rig = Rig(Path(folder, "work"), server)
        done = rig.cli(
            "run", "Think", "--json", "--team", rig.team("\n".join(['start = "top"', *lines])), *rig.model, *options
        )
        assert done.returncode == 0 and {asked.who for asked in server.asked} >= set(agents), done.stderr
        return json.loads(done.stdout.splitlines()[-1])["seconds"], len(server.asked)


def parallel() -> None:
    one, eight = (team_run({"top": [f"a{at}" for at in range(count)]}, 2)[0] for count in (1, 8))
    print(f"One step of 2 s takes {one:.2f} s, and eight take {eight:.2f} s: {eight / one:.2f}× (1.5×)")


def wide() -> None:
    for bound in (8, 16, 64):
        seconds, _ = team_run({"top": [f"a{at}" for at in range(64)]}, 1, "--parallel", str(bound))
        print(f"64 steps of 1 s, {bound} at once: {seconds:.2f} s, {seconds / (64 / bound):.2f}× the ideal (1.5×)")


def hundred() -> None:
    teams = {"top": [f"d{at}" for at in range(4)]}
    for _ in range(2):  # four departments, of five teams, of five agents
        teams |= {
            name: [f"{name}x{at}" for at in range(5)]
            for members in teams.values()
            for name in members
            if name not in teams
        }
    seconds, calls = team_run(teams, 0)
    print(f"100 agents under three levels of teams: {calls} calls in {seconds:.1f} s")


def commands() -> None:
    def timed(command: list[str]) -> float:
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - began

    with (
        tempfile.TemporaryDirectory() as folder,
        closing(ScriptedServer()) as server,
        closing(Rig(Path(folder, "work"), server)) as rig,
    ):
        gate = Gate()
        rig.start("Wait", lambda _: gate.hold("Waited."), team="assistant")
        gate.wait()
        wanted = [
            [sys.executable, "-c", "import langgraph.graph"],
            [TEAMROOM, "--help"],
            rig.command("runs"),
            rig.command("say", "Hello"),
        ]
        base, *ours = map(statistics.median, zip(*([timed(each) for each in wanted] for _ in range(11)), strict=True))
    shares = ", ".join(
        f"`{name}` {each:.2f} s, {each / base:.2f}×" for name, each in zip(("--help", "runs", "say"), ours, strict=True)
    )
    print(f"Importing langgraph.graph takes {base:.2f} s; {shares} (0.4×)")


def main() -> None:
    measures = {each.__name__: each for each in (turns, frameworks, growth, parallel, wide, hundred, commands)}
    os.environ.update(TEAMROOM_EMBEDDINGS="off", TEAMROOM_PRIVATE="true")
    for name in sys.argv[1:] or measures:
        measures[name]()


if __name__ == "__main__":
    main()
