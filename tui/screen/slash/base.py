"""What all slash commands work with."""

from typing import TypeVar

from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.dialogs.dialog import Dialog
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.widgets.workbench import Workbench
from teamroom.workspace.errors import Problem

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
