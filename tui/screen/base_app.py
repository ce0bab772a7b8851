"""The app's dealings with the terminal: keys, colours, the clipboard, an editor, and leaving it as it was found."""

import asyncio
import os
import shlex
import signal
import subprocess
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from textual.app import App
from textual.filter import LineFilter

from teamroom.tui.screen import themes
from teamroom.tui.screen.driver import Driver
from teamroom.tui.screen.keys import Keymap
from teamroom.tui.screen.preferences import Preferences
from teamroom.tui.screen.steady import SteadyScreen
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.settings import config, home, secrets
from teamroom.workspace.text.wording import plural, printable

MOST_COPIED = 500_000
"""The most bytes that are copied. tmux and most terminals drop a longer clipboard sequence, or print it."""


class BaseApp(App[str], inherit_bindings=False):
    """The base of the app: its keymap, theme, clipboard, editor and signals."""

    ENABLE_COMMAND_PALETTE = False

    def __init__(self, *, ascii: bool) -> None:
        if os.environ.get("NO_COLOR") == "":  # it counts only when it is not empty
            del os.environ["NO_COLOR"]
        self.keymap, self.preferences = Keymap(config.table("keys")), Preferences.read()
        self.preferences.ascii |= ascii or not sys.stderr.encoding.lower().startswith("utf")
        self.rows_repainted = 0
        self._ascii = themes.Ascii()
        super().__init__(Driver, ansi_color=True if "NO_COLOR" in os.environ else None)
        self.animation_level = "none"
        chosen = self.preferences.theme if self.preferences.theme in self.available_themes else ""
        few_colours = self.console.color_system in ("standard", None)
        if self.no_color or (few_colours and not chosen.startswith("ansi")):
            chosen = themes.ALIASES["terminal"]
        self.theme = chosen or themes.ALIASES["dark"]

    @property
    def scope(self) -> str:
        """The `SCOPE` of the focused pane, ignoring any dialog over it."""
        return getattr(self.screen_stack[0].focused, "SCOPE", "composer")

    def on_mount(self) -> None:
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
            self._leave_on(number)
        self.app_resume_signal.subscribe(self, self._repaint)

    def _repaint(self, _: object) -> None:
        """Draw everything again after `fg`. The terminal is blank by then, and Textual sends only what has changed."""
        self.screen.refresh(layout=True)

    def get_default_screen(self) -> SteadyScreen:
        return SteadyScreen(id="_default")

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return themes.variables(self.current_theme)

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *([self._ascii] if self.preferences.ascii else [])]

    def choose_theme(self, name: str) -> None:
        theme = themes.ALIASES.get(name, name)
        if theme not in self.available_themes:
            raise Problem(f"There is no theme {name}. {suggest(name, self.theme_names)}")
        if self.no_color:
            raise Problem("NO_COLOR is set, so no theme is drawn. Unset it, and start teamroom again.")
        self.theme = theme
        self.preferences.change("theme", theme)

    @property
    def theme_names(self) -> list[str]:
        return [*themes.ALIASES, *sorted(self.available_themes.keys() - themes.ALIASES.values())]

    def ring(self) -> None:
        if self.preferences.bell:
            self.bell()

    def copy(self, text: str) -> str:
        """Send text to the clipboard, and return what to tell the person.

        Whether the terminal took it cannot be known.
        """
        text = printable(text)
        if len(text.encode()) > MOST_COPIED:
            raise Problem(f"That is over {MOST_COPIED // 1000} kB, too much for a terminal's clipboard. Try /export.")
        self.copy_to_clipboard(text)
        hint = "set -g set-clipboard on in tmux" if "TMUX" in os.environ else "allow OSC 52 in your terminal"
        return f"Sent {plural(len(text), 'character')} to the clipboard. If nothing pastes, {hint}."

    def edit(self, path: Path) -> None:
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
        try:
            code = self.run_in_terminal([*shlex.split(editor), str(path)]).returncode
            fault = f"ended with code {code}" if code else ""
        except (OSError, ValueError) as error:
            fault = f"could not start: {getattr(error, 'strerror', error)}"
        if fault:
            raise Problem(f"The editor ({editor}) {fault}. $VISUAL or $EDITOR chooses it.")

    def run_in_terminal(self, command: list[str], *, capture: bool = False) -> subprocess.CompletedProcess[str]:
        """Step aside until another program ends. Ctrl+C is that program's meanwhile."""
        pipe = subprocess.PIPE if capture else None
        with self.suspend():  # nothing may be raised in here, or the screen is not taken back
            try:
                process = subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True, errors="replace")
            except (OSError, ValueError) as error:
                failure = error
            else:
                for number in (signal.SIGINT, signal.SIGQUIT):  # only now, or the program would ignore them too
                    signal.signal(number, signal.SIG_IGN)
                said = process.communicate()
                for number in (signal.SIGINT, signal.SIGQUIT):
                    self._leave_on(number)
                return subprocess.CompletedProcess(command, process.returncode, *said)
        raise failure

    def _leave_on(self, number: int) -> None:
        asyncio.get_running_loop().add_signal_handler(number, self.exit, None, 128 + number)

    def _handle_exception(self, error: Exception) -> None:
        """Log a crash with keys redacted, and exit. Textual would print every variable, API keys included."""
        log, cause = home.state_dir() / "screen.log", getattr(error, "error", error)
        with suppress(OSError):
            log.parent.mkdir(parents=True, exist_ok=True)
            log.write_text(secrets.redact("".join(traceback.format_exception(cause))), errors="replace")
        self._return_code = 1
        self._return_value = (
            f"teamroom: the screen has a fault ({type(cause).__name__}); the details are in {log}. "
            "Nothing is lost, and a live run goes on: `teamroom` shows it again."
        )
        self.panic()
