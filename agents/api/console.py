"""A plugin that prints the talk, and takes the person's turns from the keyboard."""

import asyncio
import sys
import threading
from concurrent.futures import Future

from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import printable


class ConsoleChat:
    """Prints each message, and reads answers from stdin. When stdin ends, the run is left `waiting`."""

    def __init__(self) -> None:
        self._line: Future[str] | None = None

    def on_message(self, message: ev.Message) -> None:
        _print(f"{message.sender} → {message.to}: {message.text}\n")

    def on_terminate(self, end: ev.RunFinished) -> None:
        _print(f"[{end.status}] {end.answer}\n")

    async def on_interrupt(self, ask: ev.Ask) -> str | bool | None:
        hint = ask.hint if ask.kind == "question" else "y, or why not"
        _print("\n".join(filter(None, [ask.text, ask.detail])) + "\n")
        while True:
            _print(f"{hint}: ")
            if not (line := await self._read()):
                return None
            if ask.kind != "question" and line.strip().lower() in ("y", "yes", "n", "no"):
                return line.strip().lower().startswith("y")
            if ask.seat or line.strip():
                return line.strip()

    async def _read(self) -> str:
        """Read a line from stdin.

        A read cannot be cancelled, so one whose ask was answered elsewhere serves the next.
        """
        if self._line is None or self._line.done():
            self._line = Future()
            self._line.set_running_or_notify_cancel()
            threading.Thread(target=_read_into, args=(self._line,), daemon=True).start()
        return await asyncio.wrap_future(self._line)


def _read_into(line: Future[str]) -> None:
    try:
        line.set_result(sys.stdin.readline())
    except (OSError, ValueError, AttributeError):
        line.set_result("")


def _print(text: str) -> None:
    encoding = sys.stdout.encoding or "utf-8"
    print(printable(text).encode(encoding, "replace").decode(encoding), end="", flush=True)
