"""The workspace's files as a tree, kept up to date."""

import asyncio
import time
from dataclasses import dataclass
from pathlib import Path

from textual import events, work
from textual.content import Content
from textual.message import Message

from teamroom.tui.screen.state import listing
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.label import entitle
from teamroom.tui.screen.widgets.preview import Preview
from teamroom.tui.screen.widgets.rows import Rows
from teamroom.workspace.folder import is_hidden
from teamroom.workspace.journal.events import FileChanged
from teamroom.workspace.text.wording import plural

RETRY = 2
REST = 4
"""The pause after a scan, as a multiple of the time that it took: a large, busy folder must not slow the keys."""


class FileTree(Rows):
    SCOPE = "files"

    @dataclass
    class Requested(Message):
        command: str
        file_name: str

    class Changed(Message):
        pass

    def __init__(self, session: Session, preview: Preview) -> None:
        super().__init__(classes="pane")
        self.files: dict[str, listing.File] = {}
        self._session, self._preview = session, preview
        self._listing = listing.Listing(session.folder)
        self._rows: list[listing.Row] = []
        self._opened: set[str] = set()
        self._changes: dict[str, FileChanged] = {}
        self._wanted: str | None = None
        self._previewed: object = ()
        self._stale, self._unmounted = asyncio.Event(), asyncio.Event()

    @property
    def chosen(self) -> str | None:
        """The name of the highlighted file, or of a folder with a slash at its end."""
        return self._rows[self.highlighted].name if self.highlighted is not None and self._rows else None

    @property
    def is_on_a_table(self) -> bool:
        return self.chosen in self._session.tables.names

    @property
    def _is_browsed(self) -> bool:
        return self.has_focus or self._preview.has_focus

    def on_mount(self) -> None:
        entitle(self, paint.text("Files"))
        self._keep_scanning()
        self._watch_folder()

    def on_unmount(self) -> None:
        self._unmounted.set()

    def on_resize(self) -> None:
        self._draw(self.chosen)

    def show(self) -> None:
        if (changes := self._session.view.changes) != self._changes:
            self._changes = dict(changes)
            if not self._is_browsed:  # the preview follows the work
                self._wanted = next(reversed(changes), None)
            self._stale.set()

    def on_click(self, event: events.Click) -> None:
        if (index := event.style.meta.get("option")) is not None and self._rows:
            self.highlighted = index
            if event.chain > 1 or self._rows[index].name.endswith("/"):
                self.action_history()

    def on_option_list_option_highlighted(self) -> None:
        self._load_preview()
        if self._session.tables.names:  # the key line says what Enter does to this file
            self._session.changed()

    def action_history(self) -> None:
        if self.chosen and self.chosen.endswith("/"):
            self._opened ^= {self.chosen}
            self._draw(self.chosen)
        else:
            self._request("table" if self.is_on_a_table else "history")

    def action_edit(self) -> None:
        self._request("open")

    def action_chart(self) -> None:
        self._request("chart")

    def action_copy(self) -> None:
        self._request("copy")

    def _request(self, command: str) -> None:
        if self.chosen in self.files:
            self.post_message(self.Requested(command, str(self.chosen)))
        else:
            self._session.tell("Choose a file first.", "warning")

    @work
    async def _watch_folder(self) -> None:
        from watchfiles import awatch

        root = self._session.folder.root

        def is_visible(_: object, path: str) -> bool:
            return not any(map(is_hidden, Path(path).parts[len(root.parts) :]))

        while not self._unmounted.is_set():
            self._stale.set()
            try:
                async for _ in awatch(root, watch_filter=is_visible, debounce=300, stop_event=self._unmounted):
                    self._stale.set()
            except* (OSError, RuntimeError):  # no folder yet, no watches left, or a name that is not UTF-8
                await asyncio.sleep(RETRY)

    @work
    async def _keep_scanning(self) -> None:
        while await self._stale.wait():
            self._stale.clear()
            wanted, self._wanted, began = self._wanted, None, time.monotonic()
            files = await asyncio.to_thread(self._listing.scan, self._changes, self._session.view.began)
            if files != self.files or wanted or self._previewed == ():
                fresh = [name for name, file in files.items() if file.mark and file != self.files.get(name)]
                self._opened |= {name[: at + 1] for name in fresh[:20] for at, char in enumerate(name) if char == "/"}
                self.files, chosen = files, self.chosen
                wanted = None if chosen and self._is_browsed else wanted  # they may have begun during the scan
                self._draw(wanted or chosen or next(iter(fresh), None))
                self.post_message(self.Changed())
            await asyncio.sleep(REST * (time.monotonic() - began))

    def _draw(self, choose: str | None) -> None:
        self._rows = list(listing.rows(list(self.files), self._opened))
        self.put([self._row(row) for row in self._rows] or [paint.text("None yet", paint.MUTED)])
        if choose in (names := [row.name for row in self._rows]):
            self.highlighted = names.index(choose)
        cut = f"the first {listing.LISTED:,}" if len(self.files) >= listing.LISTED else ""
        entitle(self, paint.text("Files"), paint.text(cut))
        self._load_preview()

    def _load_preview(self) -> None:
        name, file = self.chosen, self.files.get(self.chosen or "")
        if self._previewed != (now := (name, file and file.stamp)):
            self._previewed = now
            if name and not file:
                self._preview.show(None, f"A folder of {plural(len(self._rows[self.highlighted or 0].files), 'file')}.")
            elif self.is_on_a_table and str(name).lower().endswith(".xlsx"):  # a long one would stall the keys
                self._preview.show(None, f"{name} is filled from documents. /table shows it, with each cell's passage.")
            else:
                self._preview.show(name)

    def _row(self, row: listing.Row) -> Content:
        marks, width = (
            [mark for name in row.files if (mark := self.files[name].mark)],
            self.scrollable_content_region.width,
        )
        if row.name.endswith("/"):
            name = paint.line(f"{'▾' if row.name in self._opened else '▸'} {row.name.split('/')[-2]}", "bold")
            hides_changes = marks and row.name not in self._opened
            notes = [paint.text(f"{len(marks)} changed", paint.MUTED)] if hides_changes else []
        else:
            name = paint.line(row.name.rpartition("/")[2], "" if self.files[row.name].stamp else "strike")
            notes = [note for mark in marks for note in _notes(mark)]
        name = name.pad_left(2 * row.depth)
        note = next(
            (each for each in notes if name.cell_length + each.cell_length < width), notes[-1] if notes else None
        )
        return paint.ends(name, note, width) if note else name


def _notes(mark: listing.Mark) -> list[Content]:
    """A file's mark as text: in full, and shortened for a narrow pane."""
    tone = paint.TONES["warning" if mark.who == listing.OUTSIDE else "good"]
    who = paint.line(mark.who, tone).truncate(12, ellipsis=True)
    return [paint.joined(paint.text(mark.what, tone), paint.line(mark.who, paint.MUTED)), who]
