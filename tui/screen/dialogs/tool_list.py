"""Ticking the tools that a member has."""

from textual.app import ComposeResult
from textual.content import Content

from teamroom.tui.screen.dialogs.dialog import Dialog, Filter
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.rows import Rows
from teamroom.workspace.text import abilities


class ToolList(Dialog[list[str]]):
    """Closing it gives the tools that are ticked."""

    SCOPE = "tool_list"

    def __init__(self, member: str, ticked: list[str], offer: dict[str, str]) -> None:
        super().__init__()
        self._member, self._ticked = member, list(ticked)
        in_order = sorted(offer, key=lambda tool: (tool not in abilities.WORDS, abilities.of(tool)))
        self._offer = {tool: offer.get(tool, "") for tool in (*ticked, *in_order)}
        self._filter, self._rows = Filter(), Rows()
        self._rows.can_focus = False
        self._listed: list[str] = []

    def compose(self) -> ComposeResult:
        with self.box(f"Tools of {self._member}").add_class("listing") as box:
            keys = {"tool_list.tick": "ticks or unticks", "dialog.close": "is done"}
            hints = [paint.key(self.shell.keymap.shown(id), does, id) for id, does in keys.items()]
            box.border_subtitle = paint.joined(*hints, between=" · ")
            yield from (self._filter, self._rows)

    def on_mount(self) -> None:
        self._list()

    def on_text_area_changed(self) -> None:
        self._list()

    def on_option_list_option_selected(self) -> None:
        self.action_tick()

    def action_tick(self) -> None:
        self._list()
        if self._rows.highlighted is not None:
            tool = self._listed[self._rows.highlighted]
            is_ticked = tool in self._ticked
            self._ticked = [each for each in self._ticked if each != tool] if is_ticked else [*self._ticked, tool]
            self._filter.select_all()
            self._list()

    def action_close(self) -> None:
        self.answer(self._ticked)

    def _list(self) -> None:
        words = self._filter.words

        def matches(text: str) -> bool:
            return all(word in text.lower() for word in words)

        names = {tool: f"{tool} {abilities.of(tool)}" for tool in self._offer}
        found = [tool for tool, about in self._offer.items() if matches(f"{names[tool]} {about}")]
        found.sort(key=lambda tool: not matches(names[tool]))
        self._rows.put([self._row(tool) for tool in found])
        if found != self._listed:
            self._listed, self._rows.highlighted = found, 0 if found else None

    def _row(self, tool: str) -> Content:
        box, style = ("[x]", "bold") if tool in self._ticked else ("[ ]", "")
        about = "" if tool in abilities.WORDS else self._offer[tool]  # a built-in tool's is written for the model
        return paint.joined(
            paint.text(box, style), paint.line(abilities.of(tool), style), paint.line(about, paint.MUTED)
        )
