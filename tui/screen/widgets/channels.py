"""The channels, as tiles or as tabs, under a bar that counts what is unread in those out of view."""

import math

from textual.app import ComposeResult
from textual.containers import Grid, Vertical
from textual.content import Content

from teamroom.tui.screen.state import tiling
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.state.workers import Worker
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
        self._tiles = tiling.Tiles()
        self._arranged_for: object = None
        self._all_open = self._was_live = False
        self._followed = Channel("", session)
        self._followed.display = False
        self._bar, self._grid = Label(id="channel-bar"), Grid()

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._grid, self._followed)

    @property
    def in_view(self) -> list[Channel]:
        return [self._followed] if self.followed else [self.panes[name] for name in self._shown]

    @property
    def followed(self) -> Worker | None:
        return self._followed.worker

    def follow(self, worker: Worker | None) -> None:
        """Show one worker's entries in place of the channels, or with None the channels again."""
        self._followed.worker, self._followed.blocks = worker, []
        self._followed.display, self._grid.display = bool(worker), not worker
        self.show()

    @property
    def current(self) -> Channel | None:
        """The channel that the person last went to, or else the latest to speak of those in view."""
        heard = self._session.view.transcript.heard
        latest = max(self.in_view, key=lambda pane: heard.get(pane.team, 0), default=None)
        return self.panes[self._picked] if self._picked in self._shown and not self.followed else latest

    def pick(self, name: str) -> Channel | None:
        """Bring a channel into view, and keep it there until the person goes to another or sends something."""
        if not name and self.followed:
            return self._followed
        self._picked = name
        self.follow(None)
        return self.panes.get(name)

    def release(self) -> None:
        """Forget the picked channel, so that the run's activity decides again what is in view."""
        self._picked = ""

    def beside(self, by: int, *, unread_first: bool = False) -> str:
        """The name of the next or previous channel, or with `unread_first` of the next unread one out of view."""
        names = list(self.panes)
        at = names.index(self.current.team) if self.current and not self.followed else 0
        ring = [names[(at + by * step) % len(names)] for step in range(1, len(names) + 1)]
        unread = (name for name in ring if unread_first and name not in self._shown and self.panes[name].unread)
        return next(unread, ring[0] if ring else "")

    def toggle_folds(self) -> None:
        self._all_open = not self._all_open
        for pane in (*self.panes.values(), self._followed):
            pane.open_all(self._all_open)

    def on_resize(self) -> None:
        self.show()

    def on_descendant_focus(self) -> None:
        if isinstance(focused := self.screen.focused, Channel) and focused.team:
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
            self._shown, self._tiles, self._all_open = [], tiling.Tiles(), False
            self._grid.mount_all(self.panes.values())
        picked = self.panes.get(self._picked)
        if self._was_live and not view.live and not (picked and picked.top):  # so that the answer is in view
            self.release()
        self._was_live = view.live
        busy = view.busy_channels
        if worker := self.followed:
            if view.workers.get(worker.step) is not worker:  # another run is on show
                self.follow(None)
                return
            self._followed.show(view.transcript.of(worker))
        self._arrange(busy)
        for name, pane in self.panes.items():
            pane.show(view.transcript.channels[name])
        self.set_class(len(self.panes) < 2, "single")
        self._bar.put(names := self._names(busy))
        self._bar.styles.height = names.plain.count("\n") + 1  # an automatic one can keep that of an earlier width

    def _arrange(self, busy: set[str]) -> None:
        if not self.panes:
            return
        read = [name for name in self._shown if self.panes[name].is_being_read]
        held = [name for name in dict.fromkeys([self._picked, *read]) if name in self.panes]
        is_undisturbed = self._arranged_for == (self.size, self.alone) and set(held) <= set(self._shown)
        if read and is_undisturbed:  # nothing moves under a reader
            return
        self._arranged_for = self.size, self.alone
        width, height = (0, 0) if self.alone else (self.size.width, self.size.height - 1)
        heard = self._session.view.transcript.heard
        if width == 0 or height < 2 * tiling.LOWEST:
            held = held[:1]
        tiles = tiling.arrange(list(self.panes), width, height, held=held, busy=busy, shown=self._shown, heard=heard)
        if tiles != self._tiles:
            self._tiles, self._shown = tiles, tiles.names
            self._lay_out(tiles)

    def _lay_out(self, tiles: tiling.Tiles) -> None:
        columns, shares = math.lcm(*map(len, tiles.rows)), " ".join(f"{share}fr" for share in tiles.shares)
        self._grid.set_styles(f"grid-size: {columns} {len(tiles.rows)}; grid-rows: {shares};")
        self._grid._clear_arrangement_cache()  # Textual keeps it when only the rows' heights change
        self._grid.refresh(layout=True)
        for name, pane in self.panes.items():
            pane.display = name in self._shown
        for row in tiles.rows:
            for name in row:
                self.panes[name].styles.column_span = columns // len(row)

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
