"""What the person does in the reading view that takes the engine or a dialog."""

import asyncio
from itertools import islice
from typing import TYPE_CHECKING

from textual.content import Content

from teamroom.tui.screen.dialogs import finder
from teamroom.tui.screen.dialogs.picker import LISTED, Picker
from teamroom.tui.screen.slash.research import ResearchCommands
from teamroom.tui.screen.state.bookmark import Quote
from teamroom.tui.screen.text import markdown
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.text.wording import plural

if TYPE_CHECKING:
    from teamroom.tui.screen.widgets.reader import Reader
    from teamroom.workspace.review.verdicts import Checked

FIX = "This is flagged: {why}. Correct it from the sources, or remove it."


class ReviewCommands(ResearchCommands):
    async def slash_read(self, name: str) -> None:
        """Read and review the document; `/read FILE`"""
        view, files = self._session.view, self._bench.files
        chosen = files.chosen if self._bench.tab == "files" and files.chosen in files.files else None
        name = name.removeprefix("@") or chosen or view.drafts.file_name or view.document or ""
        if name and name != view.drafts.file_name and not self._session.folder.has(name):
            raise Problem(f"There is no file {name}. {suggest(name, files.files)}".strip())
        if not (name or view.answer):
            raise Problem("There is no document yet. To read any file, name it, as in /read notes.md.")
        await self._bench.read(name and self._session.folder.locate(name)[0])

    async def comment(self, text: str, quote: Quote) -> None:
        await self._session.send(cmd.Comment(file_name=quote.file_name, text=text, quote=quote.text, near=quote.near))
        await self._reader.load()
        self._app.screen.set_focus(self._reader)

    async def unsent(self) -> tuple[str, ...]:
        """The ids of the comments that have yet to be sent."""
        from teamroom.workspace.review import comments

        def read() -> tuple[str, ...]:
            with Journal(self._session.folder) as journal:
                return tuple(each.id for each in comments.unsent(journal) if journal.folder.has(each.file_name))

        return await asyncio.to_thread(read)

    async def reader_keep(self) -> None:
        await self._review(keep=True)

    async def reader_put_back(self) -> None:
        await self._review(keep=False)

    async def reader_keep_all(self) -> None:
        if not self._reader.sheet.changes:
            raise Problem("There is no change to review.")
        self._reader.reading.choose((0, len(self._reader.sheet.text)), by_sentence=False)
        await self._review(keep=True)

    async def reader_undo(self) -> None:
        reader, before = self._reader, {each.key for each in self._reader.sheet.changes}
        await self._session.send(cmd.UndoReview(file_name=str(reader.sheet.file_name)))
        await reader.load()
        reader.choose(next((each.span for each in reader.sheet.changes if each.key not in before), None))
        self._session.tell("That change is to be reviewed again.")

    async def reader_dismiss(self) -> None:
        if (checked := self._claim()).worst.verdict == "supported":
            raise Problem("That claim has no flag.")
        await self.dismiss(checked.worst, checked.run or self._run())
        await self._reader.load()

    async def reader_fix(self) -> None:
        checked, sheet = self._claim(), self._reader.sheet
        if not sheet.file_name:
            raise Problem("An answer takes no comments. Type a follow-up.")
        quote = Quote(sheet.file_name, sheet.text[slice(*checked.span)], checked.span[0])
        await self.comment(FIX.format(why=checked.worst.reason.rstrip(".") or checked.worst.verdict), quote)

    async def reader_reject(self) -> None:
        if not (source := self._reader.sheet.sources.get(self._claim().worst.source or "")):
            raise Problem("That claim cites no source that was found.")
        await self.reject_or_readmit(source)

    async def reader_remove_comment(self) -> None:
        if not (comment := self._reader.reading.comment):
            raise Problem("There is no comment on what is chosen.")
        await self._session.send(cmd.RemoveComment(id=comment.id))
        await self._reader.load()

    async def reader_export(self) -> None:
        await self.slash_export("")

    async def reader_headings(self) -> None:
        if not (headings := self._reader.sheet.headings):
            raise Problem("This document has no headings.")
        rows = [(each.start, markdown.row(each.text).pad_left(2 * each.level - 2)) for each in headings]
        if (start := await self._ask(Picker("Go to", rows))) is not None:
            self._bench.go_to_heading(start)

    async def reader_search(self, typed: str = "") -> None:
        sheet = self._reader.sheet

        def find(words: list[str]) -> list[tuple[tuple[int, int], Content]]:
            def has_all(span: tuple[int, int]) -> bool:
                return all(word in sheet.text[slice(*span)].casefold() for word in words)

            spans = (
                each for part in filter(has_all, sheet.parts) for each in sheet.sentences_in(part) if has_all(each)
            )
            return (
                [(span, finder.gist(sheet.text[slice(*span)], words)) for span in islice(spans, LISTED + 1)]
                if words
                else []
            )

        if span := await self._ask(Picker(f"Search {sheet.file_name or 'the answer'}", find, typed)):
            self._reader.choose(span)

    @property
    def _reader(self) -> "Reader":
        return self._bench.review.reader

    def _claim(self) -> "Checked":
        if checked := self._reader.reading.claim:
            return checked
        raise Problem(f"Choose a claim first. {self._app.keymap.shown('reader.next')} goes to the next flagged one.")

    async def _review(self, *, keep: bool) -> None:
        reader = self._reader
        if not (changes := reader.reading.changes):
            next_key, undo_key = map(self._app.keymap.shown, ("reader.next", "reader.undo"))
            if reader.sheet.changes:
                raise Problem(f"Choose a change first. {next_key} goes to the next one.")
            raise Problem(
                "No change is left to review." + f" {undo_key} undoes your last step." * reader.sheet.can_undo
            )
        keys = [each.key for each in changes]
        await self._session.send(cmd.Review(file_name=str(reader.sheet.file_name), changes=keys, keep=keep))
        await reader.load()
        left = [each.span for each in reader.sheet.changes]
        reader.choose(next((span for span in left if span[0] >= changes[0].start), left[0] if left else None))
        rest = f"{plural(len(left), 'change')} left to review." if left else "That was the last change."
        self._session.tell(f"{'Kept' if keep else 'Put back'}. {rest}")
