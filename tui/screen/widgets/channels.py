"""The channels, as tiles or as tabs, under a bar that counts what is unread in those out of view."""

from textual.app import ComposeResult
from textual.containers import Grid, Vertical
from textual.content import Content

from teamroom.tui.screen.state import tiling
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.channel import Channel
from teamroom.tui.screen.widgets.label import Label

BAR_ROWS = 2


class Channels(Vertical):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.panes: dict[str, Channel] = {}
        self.alone = False
        """Whether only one channel is shown at a time."""
        self._session = session
        self._picked = ""
        self._shown: list[str] = []
        self._arranged: object = None
        self._all_open = self._was_live = self._was_laid_out = False
        self._bar, self._grid = Label(id="channel-bar"), Grid()

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._grid)

    @property
    def in_view(self) -> list[Channel]:
        return [self.panes[name] for name in self._shown]

    @property
    def current(self) -> Channel | None:
        """The channel that the person last went to, or else the latest to speak of those in view."""
        heard = self._session.view.transcript.heard
        latest = max(self.in_view, key=lambda pane: heard.get(pane.team, 0), default=None)
        return self.panes[self._picked] if self._picked in self._shown else latest

    def pick(self, name: str) -> Channel | None:
        """Bring a channel into view, and keep it there until the person goes to another or sends something."""
        self._picked = name
        self.show()
        return self.panes.get(name)

    def release(self) -> None:
        """Forget the picked channel, so that the run's activity decides again what is in view."""
        self._picked = ""

    def beside(self, by: int, *, unread_first: bool = False) -> str:
        """The name of the next or previous channel, or with `unread_first` of the next unread one out of view."""
        names = list(self.panes)
        at = names.index(self.current.team) if self.current else 0
        ring = [names[(at + by * step) % len(names)] for step in range(1, len(names) + 1)]
        unread = (name for name in ring if unread_first and name not in self._shown and self.panes[name].unread)
        return next(unread, ring[0] if ring else "")

    def toggle_folds(self) -> None:
        self._all_open = not self._all_open
        for pane in self.panes.values():
            pane.open_all(self._all_open)

    def on_resize(self) -> None:
        self.show()

    def on_descendant_focus(self) -> None:
        if isinstance(focused := self.screen.focused, Channel):
            self._picked = focused.team

    def stream(self) -> None:
        """Redraw only the channels in view, as a reply grows."""
        for pane in self.in_view:
            pane.redraw()

    def show(self) -> None:
        view = self._session.view
        if list(self.panes) != list(view.transcript.channels):
            self._grid.remove_children()
            self.panes = {name: Channel(name, self._session) for name in view.transcript.channels}
            self._shown, self._arranged, self._all_open = [], None, False
            self._grid.mount_all(self.panes.values())
        picked = self.panes.get(self._picked)
        if self._was_live and not view.live and not (picked and picked.top):  # so that the answer is in view
            self.release()
        self._was_live = view.live
        busy = {node.channel for node in view.nodes.values() if view.live and node.jobs and not node.is_team}
        self._arrange(busy)
        for name, pane in self.panes.items():
            pane.show(view.transcript.channels[name])
        self.set_class(len(self.panes) < 2, "single")
        self._bar.put(names := self._names(busy))
        self._bar.styles.height = names.plain.count("\n") + 1  # an automatic one can keep that of an earlier width

    def _arrange(self, busy: set[str]) -> None:
        if not self.panes:
            return
        view = self._session.view
        columns, tiles = tiling.room(self.size.width, self.size.height - 1)
        if self.alone or (tiles <= 2 and not view.live):  # at the end, the answer gets what little room there is
            tiles = 1
        wanted = [self._picked, *(pane.team for pane in self.in_view if pane.top)]
        held = [name for name in dict.fromkeys(wanted) if name in self.panes][:tiles]
        self._shown = tiling.choose(
            list(self.panes),
            tiles,
            held=held,
            busy=busy,
            shown=self._shown if self._was_laid_out else [],  # what was chosen for no size was never seen
            heard=view.transcript.heard,
            is_live=view.live,
        )
        self._was_laid_out = bool(self.size.area)
        rest = len(self._shown) - 1
        columns = max(min(columns, rest), 1)
        if self._arranged == (arranged := (self._shown, columns, view.live)):
            return
        self._arranged, rows = arranged, -(-rest // columns)
        first = 2 if view.live else 5 if rows < 2 else 8
        self._grid.set_styles(f"grid-size: {columns} {rows + 1}; grid-rows: {first}fr{' 3fr' * rows};")
        places = {name: at for at, name in enumerate(self._shown)}
        self._grid.sort_children(key=lambda pane: places.get(getattr(pane, "team", ""), len(places)))
        self._grid._clear_arrangement_cache()  # Textual keeps it when only the rows' heights change
        self._grid.refresh(layout=True)
        for name, pane in self.panes.items():
            pane.display = name in self._shown
        for at, pane in enumerate(self.in_view):
            pane.styles.column_span = columns if not at else 1 + (at == rest) * (-rest % columns)

    def _names(self, busy: set[str]) -> Content:
        def label(name: str) -> Content:
            unread = 0 if name in self._shown else self.panes[name].unread
            parts = [
                paint.line(f"#{name}", "bold" if name in self._shown else paint.MUTED).truncate(24, ellipsis=True),
                paint.state("running") if name in busy else None,
                paint.text(f"({unread:,})", "bold $text-accent") if unread else None,
            ]
            return paint.clickable(paint.joined(*parts), channel=name)

        width, labels = self.size.width - 2, {name: label(name) for name in self.panes}
        quiet_first = sorted(labels, key=lambda name: (name in self._shown, name in busy, self.panes[name].unread))
        left_out: list[str] = []
        while True:
            more = paint.clickable(paint.text(f"+{len(left_out)} more", "underline"), command="/channel")
            rows = _packed([*labels.values(), *([more] if left_out else [])], width)
            if len(rows) <= BAR_ROWS or not quiet_first:
                return Content("\n").join(rows)
            left_out.append(quiet_first.pop(0))
            del labels[left_out[-1]]


def _packed(labels: list[Content], width: int) -> list[Content]:
    rows, used = [list[Content]()], 0
    for label in labels:
        if rows[-1] and used + label.cell_length > width:
            rows, used = [*rows, []], 0
        rows[-1].append(label)
        used += label.cell_length + 2
    return [paint.joined(*row, between="  ") for row in rows]
