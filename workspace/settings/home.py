"""The user's own folders. TEAMROOM_HOME moves them all."""

import os
from pathlib import Path

import platformdirs


def config_dir() -> Path:
    return _moved("") or platformdirs.user_config_path("teamroom")


def cache_dir() -> Path:
    return _moved("cache") or platformdirs.user_cache_path("teamroom")


def state_dir() -> Path:
    return _moved("state") or platformdirs.user_state_path("teamroom")


def _moved(part: str) -> Path | None:
    home = os.environ.get("TEAMROOM_HOME")
    return Path(home).expanduser().absolute() / part if home else None
