"""The model's own process: fetch the weights, serve them on loopback, and die with the engine.

It reads one JSON line (name, key, window) and writes JSON lines: `text` and `fraction` for progress,
`notice`, and at last `url` or `error`.
"""

import json
import os
import sys
import threading
from pathlib import Path
from typing import Any

from teamroom.agents.models.local import defaults, makers, priming, weights
from teamroom.workspace.errors import Problem

_last_report: tuple[str, float | None] | None = None


def main() -> None:
    wanted = json.loads(sys.stdin.readline())
    watcher = threading.Thread(target=_die_with_engine)
    watcher.start()
    try:
        name, path = obtain(wanted["name"])
        _report(f"Loading {name}", None)
        server = _serve(path, makers.card(name), wanted["key"], wanted["window"])
        status = path.stat()
        _tell(url=server.listening_address, name=name, stamp=f"{path.resolve()} {status.st_size} {status.st_mtime_ns}")
    except Problem as problem:
        _tell(error=str(problem))
    except Exception as error:
        _tell(error=f"The built-in model could not start ({error!r}). Choose another with --model.")
    watcher.join()


def _die_with_engine() -> None:
    sys.stdin.read()  # the pipe closes however the engine ends
    os._exit(0)


def _tell(**fields: object) -> None:
    print(json.dumps(fields), flush=True)


def _report(text: str, fraction: float | None) -> None:
    global _last_report
    report = (text, fraction and round(fraction, 2))
    if report != _last_report:
        _last_report = report
        _tell(text=text, fraction=report[1])


def obtain(name: str) -> tuple[str, Path]:
    """The name and GGUF file of this model, or with no name of the best default one that can be fetched."""
    *better, last = [name] if name else defaults.repos(defaults.usable_cores(), defaults.memory())
    for repo in better:
        try:
            return repo, weights.obtain(repo, _report)
        except Problem:
            _tell(notice=f"{repo} could not be fetched")
    return last, weights.obtain(last, _report)


def _serve(path: Path, card: makers.Card, key: str, window: int | None) -> Any:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = str(path)
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [key]
    params.ui = False
    params.endpoint_slots = False
    params.slot_save_path = f"{priming.folder()}{os.sep}"
    params.verbosity = 1
    params.n_ctx = window or (8192 if defaults.memory() >= 7.5e9 else 4096)
    params.cache_ram_mib = min(1024, defaults.memory() >> 24)
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = defaults.usable_cores()
    params.chat_template = card.chat_template()
    for setting, value in card.sampling.items():
        setattr(params.sampling, setting, value)
    params.enable_reasoning = 0  # minutes of thought before each step is too slow to watch
    if all(device["name"] in ("CPU", "BLAS") for device in xllamacpp.get_device_info()):
        params.n_batch = params.n_ubatch = 64  # a cancel is noticed only between batches
    try:
        return xllamacpp.Server(params)
    except RuntimeError as error:
        raise Problem(
            f"llama.cpp could not load {path}. Check that it is a whole GGUF chat model that fits in memory."
        ) from error


if __name__ == "__main__":
    main()
