"""Choosing one of a list."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Generic

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static
from textual.widgets.option_list import Option

from teamroom.tui.screen.dialogs.dialog import Dialog, Filter, T
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.rows import Rows

LISTED, TALLEST = 200, 24
Choices = Sequence[tuple[T, str | Content]]


class Question(Dialog[T], Generic[T]):
    """Asks a question, and returns the value of the choice that is picked."""

    def __init__(self, text: str, choices: Sequence[tuple[T, str]]) -> None:
        super().__init__()
        self._text, self._choices = text, choices

    def compose(self) -> ComposeResult:
        with self.box(tall=False):
            yield Static(paint.text(self._text[:4000], "bold"))
            yield Rows(*(paint.line(label) for _, label in self._choices))

    def on_option_list_option_selected(self) -> None:
        self.answer(self._choices[self.query_one(Rows).highlighted or 0][0])


class Picker(Dialog[T], Generic[T]):
    """A list to choose from, which typing narrows. `choices` may be a function of the words typed."""

    def __init__(self, title: str, choices: Choices[T] | Callable[[list[str]], Choices[T]], text: str = "") -> None:
        super().__init__()
        self._title, self._find = title, choices if callable(choices) else partial(_matching, choices)
        self._filter, self._rows = Filter(text), Rows()
        self._rows.can_focus = False
        self._found: Choices[T] = []
        self._words: list[str] | None = None

    def compose(self) -> ComposeResult:
        with self.box(self._title, tall=False).add_class("high"):
            yield from (self._filter, self._rows)

    def on_mount(self) -> None:
        self._narrow()
        if not self._words:
            self.query_one(".box").styles.max_height = min(len(self._found) + 4, TALLEST)

    def on_text_area_changed(self) -> None:
        self._narrow()

    def on_option_list_option_selected(self) -> None:
        self.action_choose()

    def action_move(self, by: int) -> None:
        self._narrow()
        super().action_move(by)

    def action_choose(self) -> None:
        self._narrow()
        if self._found:
            self.answer(self._found[min(self._rows.highlighted or 0, len(self._found) - 1)][0])

    def _narrow(self) -> None:
        if self._words != self._filter.words:
            self._words = self._filter.words
            found = self._find(self._words)
            self._found = found[:LISTED]
            rows = [paint.line(label) if isinstance(label, str) else label for _, label in self._found]
            note = "… and more: type to narrow them" if len(found) > LISTED else "" if rows else "Nothing matches."
            self._rows.set_options([*rows, *([Option(paint.text(note, paint.MUTED), disabled=True)] if note else [])])
            self._rows.highlighted = 0 if rows else None


def _matching(choices: Choices[T], words: list[str]) -> Choices[T]:
    """The choices whose labels have all the words, ordered by how early the first word comes."""
    found = [each for each in choices if all(word in str(each[1]).casefold() for word in words)]
    return sorted(found, key=lambda each: str(each[1]).casefold().index(words[0])) if words else found
