"""What the person does with a table that takes the engine or a dialog."""

import asyncio
from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from teamroom.tui.screen.dialogs.dialog import Dialog
from teamroom.tui.screen.dialogs.picker import LISTED, Picker
from teamroom.tui.screen.dialogs.plan_editor import PlanEditor
from teamroom.tui.screen.dialogs.prompt import Prompt
from teamroom.tui.screen.slash.base import Base
from teamroom.tui.screen.state import orders
from teamroom.tui.screen.state.tables import Request
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.grid import columns
from teamroom.workspace.grid.grid import Row
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import NeedsModel
from teamroom.workspace.text.wording import listed, one_line

if TYPE_CHECKING:
    from teamroom.tui.screen.state.grid_view import GridView

T = TypeVar("T")
FORM = f"NAME (TYPE): QUESTION. TYPE is {columns.TYPES}."


class TableCommands(Base):
    """What draws cells and reads values is imported on first use, as it is slow to load."""

    async def slash_table(self, name: str) -> None:
        """Show a table, with each cell's passage; `/table FILE`"""
        session, files = self._session, self._bench.files
        await session.tables.read_names()
        names = session.tables.names
        if not names:
            raise Problem("There is no table yet. Ask for one, as in: compare these leases in a table.")
        chosen = files.chosen if self._bench.tab == "files" and files.chosen in names else None
        name = session.folder.locate(name.removeprefix("@"))[0] if name else chosen or session.view.table
        if not name and len(names) > 1:
            name = await self._ask(Picker("Tables", [(each, each) for each in reversed(names)])) or ""
        elif name and name not in names:
            raise Problem(f"{name} is no table that was filled from documents. {suggest(name, names)}".strip())
        else:
            name = name or names[0]
        if name:
            session.tell(f"Opening {name}…", "plain")
            await self._bench.show_table(name)
            session.tell("")

    async def grid_correct(self) -> None:
        from teamroom.tui.screen.state.grid_view import TO_REVIEW
        from teamroom.tui.screen.text import cells
        from teamroom.workspace.grid import corrections, values

        view, row = self._view, self._row()
        if not (at := view.column):
            raise Problem("That is the document's name. Choose a cell to its right.")
        name, old = view.grid.columns[at - 1].name, values.written(row.values[at - 1])
        kind = "|".join(view.grid.columns[at - 1].choices) or view.grid.columns[at - 1].type
        how = f"Type the right value ({kind}), or nothing if the document does not say."
        prompt = partial(Prompt, f"Correct {cells.title(view, row, at)}", how, partial(cells.account, view, row, at))

        def checked(text: str) -> str:
            corrections.typed(view.grid, row.source, row.number, name, text)
            return text

        text = await self._until_right(prompt, old, checked)
        is_confirmed = text and view.looks(row)[at - 1] in TO_REVIEW
        if text is not None and (text != old or is_confirmed):
            command = cmd.Correct(file_name=view.file_name, source=row.source, row=row.number, column=name, text=text)
            self._view.apply(corrections.typed(view.grid, row.source, row.number, name, text))
            self._app.run_worker(self._save(command))

    async def _save(self, command: cmd.Correct) -> None:
        """A long table is slow to save, so a correction is shown at once, and taken back if it is refused."""
        session = self._session
        session.tables.saving += 1
        session.changed(urgent=True)
        try:
            await session.send(command)
        except Problem as problem:
            session.tables.is_stale = True
            session.tell(f"“{one_line(command.text, 40)}” could not be saved. {problem}", "error")
        finally:
            session.tables.saving -= 1
            session.changed()

    async def grid_ask_again(self) -> None:
        """Ask for the chosen cell again, or from the source column for the whole row."""
        from teamroom.tui.screen.text import cells

        view, row, at = self._view, self._row(), self._view.column
        pairs = list(zip(view.grid.columns, row.cells, strict=True))
        chosen = pairs[at - 1 : at] if at else pairs
        if not (names := [each.name for each, cell in chosen if each.question and not (cell and cell.by_person)]):
            raise Problem("That is your own value, so it is never asked for again.")
        how = "Type a hint, such as where to look or what was wrong. It may be left out."
        about = partial(cells.account, view, row, at)
        if (
            hint := await self._ask(Prompt(f"Ask again: {cells.title(view, row, at)}", how, about, "", ""))
        ) is not None:
            goal = f"Ask {row.source} again for {listed(names, 3)}" + (f": {hint}" if hint else "")
            again = tuple((row.source, name) for name in names)
            await self._request(Request(goal, view.file_name, partial(orders.to_ask_again, again=again, hint=hint)))

    async def grid_add_column(self) -> None:
        from teamroom.tui.screen.text import cells

        view = self._view

        def checked(text: str) -> ev.Column:
            columns.check([*view.grid.columns, column := columns.parse(text)])
            return column

        prompt = partial(Prompt, f"Add a column to {view.file_name}", FORM, partial(cells.questions, view))
        if column := await self._until_right(prompt, "", checked):
            await self._change_columns(f"Add {column.name} to {view.file_name}", lambda old: [*old, column])

    async def grid_edit_columns(self) -> None:
        grid = self._view.grid
        old, form = grid.columns, f"One column a line, as {FORM}\nOnly new and changed questions are asked."
        text = "\n".join(columns.written(each) for each in old if each.question)
        editor = partial(PlanEditor, f"Edit the columns of {grid.file_name}", form)
        if (new := await self._until_right(editor, text, partial(orders.edited, grid))) and new != old:

            def change(now: list[ev.Column]) -> list[ev.Column]:
                """A column that a queued request has added meanwhile stays."""
                seen = {each.name for each in (*old, *new)}
                return [*new, *(each for each in now if each.name not in seen)]

            await self._change_columns(f"Change the columns of {grid.file_name}", change)

    async def grid_copy(self) -> None:
        from teamroom.workspace.grid import values

        row = self._row()
        self._session.tell(self._app.copy(values.written([row.source, *row.values][self._view.column])))

    async def grid_search(self) -> None:
        view = self._view
        rows = [view.row(at) for at in range(len(view.listed))]

        def as_text(row: Row) -> str:
            return "  ".join([row.source, *(str(each) for each in row.values if each is not None)])

        texts = await asyncio.to_thread(lambda: [as_text(row).casefold() for row in rows])

        def find(words: list[str]) -> list[tuple[tuple[str, int], str]]:
            found = (row for row, text in zip(rows, texts, strict=True) if all(word in text for word in words))
            return [((row.source, row.number), as_text(row)) for row in islice(found, LISTED + 1)]

        if key := await self._ask(Picker(f"Go to a row of {view.file_name}", find)):
            self._view.choose_row(key)
            self._bench.table.rows.moved()

    async def start_request(self, request: Request, *, shows: bool = False) -> None:
        """Start the run for a request. It has the table's own sources, whichever this screen was given."""
        session = self._session
        shown = None if session.view.live else session.view.run  # a live run cannot be followed up

        def prepare() -> tuple[ev.TableOrder, str]:
            with Journal(session.folder) as journal:
                table, run = orders.standing(journal, request.file_name, shown)
            return request.order(table), run

        order, run = await asyncio.to_thread(prepare)
        flags = {name: value for name, value in session.setup.flags.items() if name != "sources"}
        setup = replace(session.setup, flags=flags)
        start = cmd.Start(goal=request.goal, setup=setup, follows=run, table=order)
        try:
            await session.send(start, shows=shows)
        except NeedsModel as built_in:
            await session.send(replace(start, setup=await self._with_a_model(setup, built_in)), shows=shows)

    async def _change_columns(self, goal: str, change: Callable[[list[ev.Column]], list[ev.Column]]) -> None:
        """At the ask about the rest of a pile, the change is the answer. Otherwise it takes a run."""
        session, view = self._session, self._view
        if (ask := session.view.ask) and ask.table == view.file_name:
            run, was_halted, new = self._run(), not session.view.live, tuple(change(view.grid.columns))
            await session.send(cmd.Answer(ask=ask.id, run=run, verdict="approve", columns=new))
            if was_halted:
                await self._take_up(cmd.Resume(run=run, setup=session.setup))
        else:
            await self._request(Request(goal, view.file_name, partial(orders.to_change_columns, change=change)))

    async def _request(self, request: Request) -> None:
        if live := [view.run for view in self._session.fillers(request.file_name) if view.live]:
            which = "this run" if live[0] == self._session.view.run else live[0]
            self._session.tables.queued.append(request)
            self._session.tell(f"Queued: it starts when {which} is done, if this screen is still open.", "warning")
        else:
            await self.start_request(request, shows=True)

    async def _until_right(
        self, dialog: Callable[[str, str], Dialog[str]], text: str, read: Callable[[str], T]
    ) -> T | None:
        """Have the person edit a text until `read` raises no Problem. None if they give up."""
        fault = ""
        while (edited := await self._ask(dialog(text, fault))) is not None:
            try:
                return read(edited)
            except Problem as problem:
                text, fault = edited, str(problem)
        return None

    @property
    def _view(self) -> "GridView":
        return self._bench.table.rows.view

    def _row(self) -> Row:
        if self._view.chosen is None:
            raise Problem("Choose a cell first, with the arrow keys.")
        return self._view.row(self._view.chosen)
