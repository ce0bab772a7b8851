"""Choices made on the screen, kept for the next time."""

from contextlib import suppress
from pathlib import Path

import msgspec

from teamroom.workspace.settings import home


class Preferences(msgspec.Struct):
    theme: str = ""
    ascii: bool = False
    bell: bool = True
    tabs: bool = False

    @staticmethod
    def read() -> "Preferences":
        try:
            return msgspec.json.decode(_file().read_bytes(), type=Preferences)
        except (OSError, ValueError):
            return Preferences()

    def change(self, name: str, value: str | bool) -> None:
        """Set and store one preference. Only it is stored, so that no flag or older value is written with it."""
        stored = self.read()
        for each in (self, stored):
            setattr(each, name, value)
        with suppress(OSError):
            _file().parent.mkdir(parents=True, exist_ok=True)
            _file().write_bytes(msgspec.json.encode(stored))


def _file() -> Path:
    return home.state_dir() / "screen.json"
