"""Which model `local` means on this machine, and what a person should know of it before it is downloaded."""

import os
import re
from pathlib import Path

import psutil

from teamroom.agents.models.local.makers import LARGER, SMALLER, SMALLEST, card
from teamroom.workspace.settings import home


def usable_cores() -> int:
    cores = psutil.cpu_count(logical=False) or 1
    return min(cores, len(os.sched_getaffinity(0))) if hasattr(os, "sched_getaffinity") else cores


def memory() -> int:
    return int(psutil.virtual_memory().total)


def repos(cores: int, memory: int) -> list[str]:
    """The built-in models that suit a machine, best first.

    A 4B model is too slow to watch on fewer than four cores, and with its window needs 4 GB.
    """
    small = [SMALLER, SMALLEST] if memory >= 5.5e9 else [SMALLEST]
    return [LARGER, *small] if cores >= 4 and memory >= 7.5e9 else small


def folder(name: str) -> Path:
    """Where a model's files are kept."""
    return home.cache_dir() / "models" / re.sub(r"[^\w.-]", "--", name)


def is_at_hand(name: str = "") -> bool:
    """Whether the model is already on disk. An empty name means any default model."""
    if name[:1] in ("/", ".", "~"):
        return Path(name).expanduser().exists()
    return any(any(folder(repo).glob("*.gguf")) for repo in ([name] if name else [LARGER, SMALLER, SMALLEST]))


def summary() -> str:
    """The size and speed of this machine's default model."""
    gigabytes = card(repos(usable_cores(), memory())[0]).gigabytes
    return f"a {gigabytes:g} GB download, minutes a goal on a CPU"
