"""What dialogs share: a box whose keys are on its border, and a line that narrows a list."""

from typing import ClassVar, Generic, TypeVar

from textual import events, getters
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen

from teamroom.tui.screen import keys
from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.editor import Editor, pasted
from teamroom.tui.screen.widgets.rows import Rows
from teamroom.tui.screen.widgets.scroller import Page

T = TypeVar("T")


class Dialog(ModalScreen[T | None], Generic[T]):
    SCOPE = ""
    AUTO_FOCUS = "*"
    shell = getters.app(BaseApp)

    def box(self, title: str = "", *, tall: bool = True) -> Vertical:
        box = Vertical(classes="box tall" if tall else "box")
        actions = [*(keys.of(self.SCOPE) if self.SCOPE else ()), keys.ACTIONS["dialog.close"]]
        hints = [paint.key(self.shell.keymap.shown(action.id), action.label, action.id) for action in actions]
        box.border_title, box.border_subtitle = paint.line(title), paint.joined(*hints, between=" · ")
        return box

    def on_mount(self) -> None:
        self.set_focus(next(iter(self.focus_chain), None))  # at once, as keys may be on their way

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()

    def action_close(self) -> None:
        self.answer(None)

    def answer(self, result: T | None) -> None:
        """Close the dialog with this result."""
        if self.is_active:  # a second key may come before it has gone
            self.dismiss(result)

    def action_move(self, by: int) -> None:
        rows = self.query_one(Rows)
        if rows.option_count:
            rows.highlighted = min(max((rows.highlighted or 0) + by, 0), rows.option_count - 1)

    def action_page(self, by: int) -> None:
        if pages := self.query(Page):
            pages.first().action_page(by)
        else:
            self.action_move(by * self.query_one(Rows).size.height)

    def action_choose(self) -> None:
        pass


class Index(Rows):
    """A list above a Page. The page keys scroll the Page, not the list."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pageup", "screen.page(-1)"),
        Binding("pagedown", "screen.page(1)"),
    ]


class Filter(Editor):
    """A one-line search box, whose arrow keys and Enter act on its dialog's list."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "screen.move(-1)"),
        Binding("down", "screen.move(1)"),
        Binding("pageup", "screen.page(-1)"),
        Binding("pagedown", "screen.page(1)"),
        Binding("enter", "screen.choose", priority=True),
    ]

    def __init__(self, text: str = "") -> None:
        super().__init__(
            paint.line(text).plain,
            placeholder="Type to search",
            compact=True,
            soft_wrap=False,
            highlight_cursor_line=False,
        )

    @property
    def words(self) -> list[str]:
        return self.text.casefold().split()

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def on_paste(self, event: events.Paste) -> None:
        event.text = paint.line(pasted(event)).plain
