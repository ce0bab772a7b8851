"""How fast the built-in model reads and writes, beside other builds of llama.cpp on the same file. Linux only.

    python -m benchmarks.built_in [PATH_OF_LLAMA_SERVER ...]

One server runs at a time, on one thread. Speeds are by CPU time, so other work on the machine counts for little.
"""

import asyncio
import os
import shlex
import socket
import statistics
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx2
import psutil

from teamroom.agents.models.local import faster
from teamroom.agents.models.local.makers import SMALLER
from teamroom.agents.models.local.process import LocalModel
from teamroom.agents.models.providers import Endpoint
from tests.support.rig import until

READ, WRITTEN, ROUNDS = 512, 32, 3
TEXT = Path(__file__).parents[1] / "CONTRIBUTING.md"


def measure(name: str, url: str, key: str, process: psutil.Process) -> None:
    with httpx2.Client(base_url=url, headers={"Authorization": f"Bearer {key}"}, timeout=None, trust_env=False) as http:

        def seconds(prompt: list[int], written: int, *, cached: bool) -> float:
            before = sum(process.cpu_times()[:2])
            body = {"prompt": prompt, "n_predict": written, "cache_prompt": cached, "ignore_eos": True}
            http.post("/completion", json=body).raise_for_status()
            return sum(process.cpu_times()[:2]) - before

        tokens = http.post("/tokenize", json={"content": TEXT.read_text()}).json()["tokens"]
        reading, writing = [], []
        for start in range(0, READ * ROUNDS, READ):
            prompt = tokens[start : start + READ]
            reading.append(READ / seconds(prompt, 1, cached=False))
            writing.append(WRITTEN / seconds(prompt, WRITTEN, cached=True))
    speeds = [f"{statistics.median(each):.1f} ({min(each):.1f} to {max(each):.1f})" for each in (reading, writing)]
    print(f"{name}: reads {speeds[0]} and writes {speeds[1]} tokens a CPU second", flush=True)


async def built_in(log: Path) -> None:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})  # it takes a thread for each core that it may use
    model = LocalModel(Endpoint("local", SMALLER, ""), None, log, lambda *_: None)
    try:
        endpoint = await model.ready()
        (process,) = psutil.Process().children()
        for thread in [*process.threads(), *psutil.Process().threads()]:
            os.sched_setaffinity(thread.id, cores)
        measure(f"Built in, {endpoint.name}", endpoint.url.removesuffix("/v1"), endpoint.key, process)
    finally:
        await model.stop()


def other(program: str, arguments: list[str], log: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        url, port = f"http://127.0.0.1:{free.getsockname()[1]}", free.getsockname()[1]

    def is_up() -> bool:
        assert server.poll() is None, log.read_text()[-2000:]
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{url}/health", trust_env=False).is_success
        return False

    command = [program, *arguments, "--port", str(port), "--threads", "1", "--threads-batch", "1"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            until(is_up, 600)
            measure(program, url, "none", psutil.Process(server.pid))
        finally:
            server.kill()


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(built_in(Path(folder, "log")))
        for program in sys.argv[1:]:
            other(program, shlex.split(faster.commands(SMALLER)[0])[1:], Path(folder, "log"))


if __name__ == "__main__":
    main()
