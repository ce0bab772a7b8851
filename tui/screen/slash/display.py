"""How the screen looks, and what is in view."""

from teamroom.tui.screen.dialogs import finder
from teamroom.tui.screen.dialogs.picker import Picker
from teamroom.tui.screen.slash.base import Base
from teamroom.workspace.errors import Problem, suggest


class DisplayCommands(Base):
    async def slash_find(self, words: str) -> None:
        """Search the run's messages; `/find WORDS`"""
        self._run()
        if hit := await self._ask(finder.search(self._session.folder, self._session.view.transcript, words)):
            self._bench.go_to_channel(*hit)

    async def slash_channel(self, name: str) -> None:
        """Bring a channel into view; `/channel TEAM`"""
        self._run()
        panes = self._bench.channels.panes
        choices = [
            (team, f"#{team}" + (f"  ({pane.unread} unread)" if pane.unread else "")) for team, pane in panes.items()
        ]
        if wanted := name.lstrip("#") or await self._ask(Picker("Channels", choices)):
            if not (found := next((team for team in panes if team.casefold() == wanted.casefold()), None)):
                raise Problem(f"This run has no channel {wanted}. {suggest(wanted, panes)}")
            self._bench.go_to_channel(found)

    async def slash_plan(self, _: str) -> None:
        """Show the plan, a line for each step"""
        self._run()
        if not self._bench.has_plan:
            raise Problem("This run has no plan.")
        self._bench.screen.set_focus(self._bench.select("plan"))

    async def slash_theme(self, name: str) -> None:
        """Choose the colours; `/theme light`, `dark`, or `terminal` for its own 16"""
        if name := name or await self._ask(Picker("Theme", [(each, each) for each in self._app.theme_names])) or "":
            self._app.choose_theme(name.lower())

    async def slash_ascii(self, _: str) -> None:
        """Draw in ASCII alone, or stop doing so"""
        self._app.preferences.change("ascii", not self._app.preferences.ascii)
        for widget in self._bench.screen.query("*"):
            widget.refresh()

    async def slash_bell(self, _: str) -> None:
        """Turn off or on the bell that rings when a run needs you or ends"""
        self._app.preferences.change("bell", not self._app.preferences.bell)
        self._session.tell(f"The bell is {'on' if self._app.preferences.bell else 'off'}.")

    async def slash_help(self, _: str) -> None:
        """Keys and commands"""
        await self._app.run_action("help")
