"""The workspace's tables: which one is open, kept up with the journal, and what waits to be asked of any."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal

if TYPE_CHECKING:
    from teamroom.tui.screen.state.grid_view import GridView


class Request(NamedTuple):
    """Something that the person wants of a table, which takes a run of its own."""

    goal: str
    file_name: str
    order: Callable[[ev.Table], ev.TableOrder]
    """Makes the order from the table as it is when its turn comes."""


class Tables:
    def __init__(self, folder: Folder) -> None:
        self.names: list[str] = []
        """The latest last."""
        self.open: GridView | None = None
        self.queued: list[Request] = []
        """What waits for the run that fills its table to end."""
        self.saving = 0
        """How many corrections the engine has yet to answer."""
        self.is_stale = False
        """Whether the open table must be loaded again."""
        self._folder = folder
        self._loading = asyncio.Lock()
        self._arrived: list[ev.Event] = []

    async def read_names(self) -> None:
        from teamroom.workspace.grid import grid as grids

        def read() -> list[str]:
            with Journal(self._folder) as journal:
                return grids.names(journal)

        self.names = list(dict.fromkeys([*await asyncio.to_thread(read), *self.names]))

    async def load(self, file_name: str = "") -> None:
        """Open a table, or with no name read the open one again. Events that arrive meanwhile are applied after."""
        from teamroom.tui.screen.state.grid_view import GridView
        from teamroom.workspace.grid.grid import Grid

        def read() -> GridView:
            with Journal(self._folder) as journal:
                return GridView(Grid.load(journal, file_name))

        async with self._loading:
            file_name = file_name or (self.open.file_name if self.open else "")
            if self.open and self.open.file_name == file_name and not self.is_stale:
                return
            self.is_stale, self._arrived = False, []
            view = await asyncio.to_thread(read)
            if self.open and self.open.file_name == file_name:
                view.take_over(self.open)
            self.open = view
            for event in self._arrived:
                self._apply(event)
            self._arrived = []

    def take(self, event: ev.Event) -> None:
        """Apply an event of any run, as a table outlives its runs."""
        if not isinstance(event, ev.Cell | ev.Table | ev.Held):
            return
        if isinstance(event, ev.Table):
            self.names = [*(name for name in self.names if name != event.file_name), event.file_name]
        if self._loading.locked():
            self._arrived.append(event)
        self._apply(event)

    def _apply(self, event: ev.Event) -> None:
        if self.open and self.open.is_reshaped_by(event):
            self.is_stale = True
        elif self.open:
            self.open.apply(event)
