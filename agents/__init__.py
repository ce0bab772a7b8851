"""The engine, and its Python API. The names load on first use, as the libraries behind them take seconds."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from teamroom.agents.api.console import ConsoleChat
    from teamroom.agents.api.history import JsonHistory
    from teamroom.agents.api.result import Result
    from teamroom.agents.api.room import Room
    from teamroom.workspace.errors import Problem

__all__ = ["ConsoleChat", "JsonHistory", "Problem", "Result", "Room"]
_HOMES = {
    "ConsoleChat": "agents.api.console",
    "JsonHistory": "agents.api.history",
    "Problem": "workspace.errors",
    "Result": "agents.api.result",
    "Room": "agents.api.room",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"teamroom.{_HOMES[name]}"), name)
