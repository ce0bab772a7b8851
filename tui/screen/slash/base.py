"""What all slash commands work with."""

from typing import Any, TypeVar

from msgspec.structs import replace

from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.dialogs.dialog import Dialog
from teamroom.tui.screen.dialogs.picker import Question
from teamroom.tui.screen.slash import first_model
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.widgets.workbench import Workbench
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.link import NeedsModel, NeedsTrust
from teamroom.workspace.settings import config

T = TypeVar("T")


class Base:
    def __init__(self, app: BaseApp, session: Session, bench: Workbench) -> None:
        self._app, self._session, self._bench = app, session, bench

    async def _ask(self, dialog: Dialog[T]) -> T | None:
        return await self._app.push_screen_wait(dialog)

    def _run(self) -> str:
        if self._session.view.run is None:
            raise Problem("No run is on show. /runs picks one.")
        return self._session.view.run

    def _with(self, options: dict[str, Any]) -> cmd.Setup:
        setup = self._session.setup
        return replace(setup, flags=setup.flags | config.checked(options, "--{flag}"))

    async def _take_up(self, command: cmd.Start | cmd.Resume | cmd.Rewind) -> None:
        """Send a command that starts or resumes a run."""
        if accepted := await self._trusted(command):
            self._session.tell(accepted.text)

    async def _trusted(
        self, command: cmd.Start | cmd.Resume | cmd.Rewind | cmd.Question | cmd.OpenTeam
    ) -> signals.Accepted | None:
        """Send a command, asking the person for trust if it needs that. None if they refuse."""
        while True:
            try:
                return await self._session.send(command)
            except NeedsTrust as doubt:
                if not await self._ask(Question(str(doubt), [(False, "No"), (True, "Go on")])):
                    return None
                command = replace(command, setup=replace(command.setup, trust=True))
            except NeedsModel as built_in:
                command = replace(command, setup=await self._with_a_model(command.setup, built_in))

    async def _with_a_model(self, setup: cmd.Setup, built_in: NeedsModel) -> cmd.Setup:
        return await first_model.choose(self._app, self._session, setup, str(built_in))
