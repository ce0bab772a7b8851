"""Where the person types."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

from textual import events, getters
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message

from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.keys import CORRECTIONS
from teamroom.tui.screen.state import completion, routing
from teamroom.tui.screen.state.pastes import Pastes
from teamroom.tui.screen.state.said import INTENTS
from teamroom.tui.screen.state.sent import Sent
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.completions import Completions
from teamroom.tui.screen.widgets.editor import Editor, pasted
from teamroom.tui.screen.widgets.label import entitle
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import EVERYONE, Intent
from teamroom.workspace.journal.runs import RESUMABLE
from teamroom.workspace.text.wording import one_line, printable


class Composer(Editor):
    SCOPE = "composer"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("up", "up"), Binding("down", "down")]
    shell = getters.app(BaseApp)

    @dataclass
    class Submitted(Message):
        text: str
        with_comments: bool = False
        """Whether the comments are to be sent, of which `text` may be the last."""

    @dataclass
    class Corrected(Message):
        """The person says what they meant by their last message."""

        intent: Intent

    def __init__(self, session: Session, vocabulary: Callable[[], completion.Vocabulary]) -> None:
        super().__init__(highlight_cursor_line=False)
        self.completions = Completions()
        self._session, self._vocabulary = session, vocabulary
        self._sent, self._pastes = Sent(session), Pastes()
        self._offers: tuple[int, list[completion.Choice]] = (0, [])
        self._offered_for: str | None = ""
        self._at, self._has_moved = 0, False

    def show(self) -> None:
        view = self._session.view
        if self._session.quote:
            self.placeholder = "Type a comment on what is chosen"
        elif view.ask and view.ask.kind == "question":
            self.placeholder = view.ask.hint
        elif view.ask:
            self.placeholder = "/approve, or /deny and a reason"
        elif view.live and view.is_table:
            self.placeholder = "/pause or /stop; a question can follow once the table is filled"
        elif view.live and view.is_refresh:
            self.placeholder = "/pause or /stop; a follow-up can come once all is up to date"
        elif view.live:
            self.placeholder = "Steer, ask, or give a new job. Start with @name to reach one worker"
        elif view.status in RESUMABLE and not (view.is_table or view.is_refresh):
            self.placeholder = "Steer it and go on, or /new to start afresh"
        else:
            self.placeholder = (
                "Follow up, /ask a question, or /new to start afresh" if view.run else "What should the team do?"
            )
        entitle(self, self._addressee(), self._reading())

    @property
    def corrections(self) -> list[str]:
        """The actions that would change how the last message was taken, while their keys are not needed for editing."""
        said = None if self.text else self._session.said
        return [id for id, intent in CORRECTIONS.items() if intent != said.intent] if said and said.intent else []

    def action_as_steer(self) -> None:
        self.post_message(self.Corrected("steer"))

    def action_as_question(self) -> None:
        self.post_message(self.Corrected("question"))

    def action_as_new_job(self) -> None:
        self.post_message(self.Corrected("new_job"))

    def offer(self, text: str, *, selected: bool = False, replace: bool = False) -> None:
        """Put text in the composer and focus it. What the person has typed is kept, unless `replace` is set."""
        if replace or not self.text:
            self._set(text)
            if selected:
                self.select_all()
        self.screen.set_focus(self)

    def address(self, handle: str) -> None:
        """Put a `handle`, such as "#team" or "/ask @agent", at the start of the text, in place of any that is there."""
        words = routing.addressed(self.text.removeprefix("/ask "), self._session.view).words
        self.offer(f"{handle} {words}", replace=True)

    def close_completions(self) -> bool:
        was_open, self._offers = bool(self._offers[1]), (0, [])
        self.completions.show([], 0)
        return was_open

    def take_completion(self, index: int) -> None:
        (start, choices), (row, column) = self._offers, self.cursor_location
        if index < len(choices):
            text = choices[index].text
            self.replace(
                text + ("" if text.endswith("/") else " "), (row, start), (row, column), maintain_selection_offset=False
            )
            self._suggest()

    def on_text_area_changed(self) -> None:
        self._session.is_typing = bool(self.text)
        self._suggest()
        self.show()

    def on_text_area_selection_changed(self) -> None:
        self._suggest()

    def on_blur(self) -> None:
        self.close_completions()

    def on_paste(self, event: events.Paste) -> None:
        event.text = self._pastes.abridged(pasted(event))

    def action_delete_left(self) -> None:
        row, column = self.cursor_location
        token = self._pastes.ending(self._before())
        if token and self.selection.is_empty:
            self.delete((row, column - len(token)), (row, column))
        else:
            super().action_delete_left()

    @property
    def holds_a_command(self) -> bool:
        return routing.route(self.text, self._session.view, None).kind == "command"

    def action_new_line(self) -> None:
        self.insert("\n")

    def action_send(self) -> None:
        self._suggest()
        start, choices = self._offers
        if choices and (self._has_moved or re.fullmatch(r"[/@#]\S*", self.text)):
            typed = self._before()[start:]
            if typed.casefold() != choices[self._at].text.casefold():
                self.take_completion(self._at)
                return
        self._submit(with_comments=False)

    def send_comments(self) -> None:
        if self.text and routing.route(self.text, self._session.view, self._session.quote).kind == "comment":
            self._submit(with_comments=True)
        else:
            self.post_message(self.Submitted("", with_comments=True))

    @property
    def draft(self) -> str:
        """What has been typed, with any paste in full."""
        try:
            return self._pastes.whole(self.text)
        except Problem:
            return self.text

    def _submit(self, *, with_comments: bool) -> None:
        try:
            text = self._pastes.whole(self.text)
        except Problem as problem:
            self._session.tell(str(problem), "error")
            return
        self._sent.add(text)
        self._set("")
        self.post_message(self.Submitted(text, with_comments))

    def action_complete(self) -> None:
        self._suggest()
        if not self._offers[1]:
            self._suggest(asked=True)
            if len(self._offers[1]) > 1:
                return
        if self._offers[1]:
            self.take_completion(self._at)
        else:
            self.screen.focus_next()

    def action_up(self) -> None:
        if not self._move(-1) and not (self.navigator.is_first_wrapped_line(self.cursor_location) and self._recall(-1)):
            self.action_cursor_up()

    def action_down(self) -> None:
        if self._move(1) or (self.navigator.is_last_wrapped_line(self.cursor_location) and self._recall(1)):
            return
        if self.text or self._session.view.run:
            self.action_cursor_down()
        else:
            self.screen.focus_next()

    def _move(self, by: int) -> bool:
        self._suggest()
        if choices := self._offers[1]:
            self._at, self._has_moved = (self._at + by) % len(choices), True
            self.completions.show(choices, self._at)
        return bool(choices)

    def _recall(self, by: int) -> bool:
        if (text := self._sent.beside(self.text, by)) is not None:
            self._set(text)
        return text is not None

    def _set(self, text: str) -> None:
        self.replace(self._pastes.abridged(printable(text)), (0, 0), self.document.end, maintain_selection_offset=False)
        self._offered_for = self._before()
        self.close_completions()

    def _before(self) -> str:
        row, column = self.cursor_location
        return self.document.get_line(row)[:column]

    def _suggest(self, *, asked: bool = False) -> None:
        if (before := self._before()) != self._offered_for or asked:
            self._offered_for, self._at, self._has_moved = before, 0, asked
            is_worth_it = asked or any(sign in before[-300:] for sign in "/@#.")
            is_slash_on_later_line = before.startswith("/") and self.cursor_location[0]
            self._offers = (
                completion.complete(before, self._vocabulary(), asked=asked)
                if is_worth_it and not is_slash_on_later_line
                else (0, [])
            )
            self.completions.show(self._offers[1], 0)

    def _reading(self) -> Content | None:
        """How the last message was taken, and the keys that correct it."""
        if self.text or not (said := self._session.said) or (said.is_withdrawn and said.intent in (None, "steer")):
            return None
        if said.intent is None:
            return paint.text("Reading your message…", paint.MUTED)
        keys = [
            paint.key(self.shell.keymap.shown(id).replace("ctrl+", "^"), INTENTS[CORRECTIONS[id]], id)
            for id in self.corrections
        ]
        taken = paint.text(f"Taken as {INTENTS[said.intent]}.", "bold $text-accent")
        if self.shell.scope != self.SCOPE:  # in other panes, these keys do other things
            return taken
        return paint.joined(taken, paint.text("Or was it", paint.MUTED), paint.joined(*keys, between=", "))

    def _addressee(self) -> Content:
        view = self._session.view
        kind, to, words = routing.route(self.text, view, quote := self._session.quote)
        if (kind, to) == ("command", "new") and words:
            return paint.line(f"New job → #{self._session.new_team}")
        if (kind, to) == ("command", "ask") and view.run:
            to, _, is_known = routing.addressed(words, view)
            return self._to("Question", view.team if to == EVERYONE else to) if is_known else self._nobody(to)
        if kind == "command" or self.text == "/":
            return paint.text("Command")
        if kind == "comment" and quote:
            return paint.line(f"Comment on “{one_line(quote.text.lstrip('#-*| ').replace('**', ''), 44)}”")
        if kind == "goal":
            return paint.line(f"{'Follow-up' if view.run else 'Goal'} → #{self._session.team}")
        if kind == "unknown":
            return self._nobody(to)
        return self._to("Answer" if kind != "steer" else "Message" if view.live else "Steer", to)

    def _to(self, what: str, name: str) -> Content:
        handles = routing.handles(self._session.view) | {EVERYONE: "everyone"}
        run = f" in {self._session.view.run}" if self._session.others else ""
        return paint.line(f"{what} → {handles.get(name, name)}{run}")

    def _nobody(self, name: str) -> Content:
        if self._offers[1] or self.text == "@":
            return paint.text("Message → …")
        if re.search(r"\w[./][^\W\d]", name):
            return paint.line(f"Attach {name}")
        return paint.line(f"Nobody is called {name}", paint.TONES["warning"])
