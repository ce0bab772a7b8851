"""What a key or a paste stands for: an action of the key table, or else typing."""

from textual import events

from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.frame import Frame
from teamroom.tui.screen.keyboard import Input, Keyboard
from teamroom.tui.screen.keys import CORRECTIONS, VERDICTS, Action, verdicts
from teamroom.tui.screen.state.session import Session

REPEATING = 0.6
"""Seconds within which a second answer to an approval is taken for the same key, still down."""


class Dispatch:
    def __init__(self, app: BaseApp, session: Session, frame: Frame, keyboard: Keyboard) -> None:
        self._app, self._session, self._frame, self._keyboard = app, session, frame, keyboard
        self._answered = -REPEATING

    async def read(self, event: Input) -> Action | Input:
        """The action to perform, or else the event to pass on."""
        if not isinstance(event, events.Key) or not (action := self._find(event)):
            return event
        sends = action.id == "composer.send" and not self._frame.composer.holds_a_command
        if sends and event.key == "enter" and (pasted := await self._keyboard.rest_of_paste(event)):
            return events.Paste(pasted)
        return action

    def _find(self, event: events.Key) -> Action | None:
        app, in_dialog = self._app, len(self._app.screen_stack) > 1
        scopes = (getattr(app.screen, "SCOPE", "") or "dialog", "dialog") if in_dialog else (app.scope,)
        action = next(filter(None, (app.keymap.find(scope, event.key) for scope in (*scopes, ""))), None)
        if action is None or (action.id in VERDICTS and not self._is_answer(action.id, event)):
            return None
        if action.id in CORRECTIONS and action.id not in self._frame.composer.corrections:
            return None
        return action if action.scope or not in_dialog or action.id == "quit" else None

    def _is_answer(self, id: str, event: events.Key) -> bool:
        """Whether a key that answers an approval was meant to. It was not if it edits the text, or is being held."""
        ask, is_held = self._frame.ask.shown, event.time < self._answered + REPEATING
        self._answered = event.time
        composer = self._frame.composer
        is_editing = event.key == "ctrl+d" and composer.has_focus and not composer.cursor_at_end_of_text
        is_offered = ask is not None and (id in verdicts(ask) or ask.kind == "plan")
        return is_offered and ask is self._session.view.ask and not (is_held or is_editing)
