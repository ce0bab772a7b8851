"""What the person does with sources, memory and exports."""

import asyncio
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Literal

from teamroom.tui.screen.dialogs.picker import Picker, Question
from teamroom.tui.screen.slash.base import Base
from teamroom.tui.screen.state import habits, reference_form
from teamroom.workspace.citations.checking import document_of
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review.references import References
from teamroom.workspace.settings import config
from teamroom.workspace.sources import evidence, memories
from teamroom.workspace.text.wording import plural

FORMATS = {"pdf": "PDF", "docx": "Word", "html": "HTML, in one file", "md": "Markdown", "json": "JSON"}
AUTHOR_YEAR: Literal["author-year"] = "author-year"


def _option(words: str, flag: str) -> tuple[str, str | None]:
    """The words without this option, and its value, which may be in quotes."""
    if not (found := re.search(rf"""\s*{flag}[ =]+(?:"([^"]*)"|'([^']*)'|(\S+))""", words)):
        return words, None
    return words[: found.start()] + words[found.end() :], "".join(found.groups(""))


class ResearchCommands(Base):
    """Commands for sources, memory and exports. Dialogs are imported on first use, as the checker is slow to load."""

    async def slash_sources(self, words: str) -> None:
        """Claims and their passages; also `/sources S3`, `add PATH`, `clear`, `reject S3`, `rejected`"""
        verb, _, rest = words.strip().partition(" ")
        if verb == "add":
            await self._add(rest.strip())
        elif verb == "clear":
            self._session.setup = habits.without_sources(self._session.setup)
            self._session.tell("The next new job starts with no sources.")
        elif verb == "reject":
            await self._reject(rest.strip("[] ").upper())
        elif verb == "rejected":
            await self._readmit()
        elif verb and verb.strip("[]").upper() not in self._session.view.sources:
            raise Problem(f"The run on show has no source {verb}. To give more files: /sources add PATH.")
        else:
            await self.show_source(verb.strip("[]").upper() or None, "")

    async def slash_check(self, typed: str) -> None:
        """Check a file's claims against the sources, and change nothing; `/check FILE`"""
        session = self._session
        name = (
            typed.strip().removeprefix("@")
            or self._bench.file_being_read
            or next(filter(None, reversed(session.view.claims)), "")
        )
        if not name:
            raise Problem("Name a file, as in /check brief.md.")
        checks = await asyncio.to_thread(self._to_check, name)
        await session.send(
            cmd.Start(goal=f"Check {name}", setup=session.setup, follows=session.view.run, checks=checks)
        )

    def _to_check(self, name: str) -> str:
        """A file's name in the workspace, or else its whole path."""
        folder = self._session.folder
        if folder.has(name):
            return folder.locate(name)[0]
        with suppress(OSError, RuntimeError):
            if (path := Path(name).expanduser()).is_file():
                return str(path.absolute())
        raise Problem(f"There is no file {name}. {suggest(name, folder.names())}".strip())

    async def slash_memory(self, words: str) -> None:
        """What agents remember here, to search and delete"""
        from teamroom.tui.screen.dialogs.memory import MemoryBrowser

        def read() -> list[ev.Remembered]:
            with Journal(self._session.folder) as journal:
                return memories.read(journal)

        async def forget(seqs: list[int]) -> None:
            await self._session.send(cmd.Forget(memories=seqs))

        if not (found := await asyncio.to_thread(read)):
            raise Problem("Nothing is remembered in this workspace yet.")
        await self._ask(MemoryBrowser(found, words, forget))

    async def slash_export(self, words: str) -> None:
        """Save the document; `/export pdf`, `/export FILE author-year`, `/export transcript`"""
        from teamroom.tui.export import saving

        words, force = re.subn(r"\s*--force(?!\S)", "", words)
        words, paper = _option(words, "--paper")
        words, template = _option(words, "--template")
        words = words.strip()
        run, style = (
            self._session.view.run if self._bench.file_being_read else self._run(),
            AUTHOR_YEAR if words.endswith(AUTHOR_YEAR) else None,
        )
        words = words.removesuffix(AUTHOR_YEAR)
        transcript = words.lstrip("-").startswith("transcript")
        target = (words.partition(" ")[2] if transcript else words).strip()
        form: str | None = saving.format_for(target) if Path(target).suffix else target.lstrip(".").lower()
        if not form:
            form = "docx" if template else await self._ask(Question("Export as", [*FORMATS.items()]))
        if form:
            name, data, note = await asyncio.to_thread(
                saving.export,
                self._session.folder,
                run,
                form,
                transcript=transcript,
                style=style,
                paper=paper,
                template=template,
                file_name=None if transcript else self._bench.file_being_read,
            )
            wanted = target if Path(target).suffix else name
            path = saving.in_full(wanted) if force else saving.unused(wanted)
            await asyncio.to_thread(saving.save, path, data, force=bool(force))
            read = self._bench.review.reader.sheet.checked if self._bench.file_being_read and not transcript else []
            flags = sum(each.worst.is_flagged for each in read)
            warning = f" It has {plural(flags, 'flagged claim')}." * bool(flags)
            self._session.tell(f"Saved {path}.{warning} {note}".strip(), "warning" if flags else "good")

    async def show_source(self, id: str | None, before: str) -> None:
        """Open the claims browser at the source `id`. `before` is the text that led up to a clicked citation."""
        from teamroom.tui.screen.dialogs import claims

        with Journal(self._session.folder) as journal:
            self._session.view.sources |= References(journal).applied_to(self._session.view.sources)
        found, start = claims.items(self._session.view, id, before)
        if not found:
            given = ", ".join(self._paths()) or "none"
            raise Problem(f"Nothing has been looked up yet. Your sources: {given}. /sources add PATH gives more.")
        chosen = await self._ask(claims.ClaimsBrowser(found, start, set(self._rejected())))
        if isinstance(chosen, ev.Claim):
            await self.dismiss(chosen, self._run())
        elif isinstance(chosen, claims.ToCorrect):
            await self._correct_reference(chosen.source)
        elif chosen:
            await self.reject_or_readmit(chosen)

    async def _correct_reference(self, source: ev.Source) -> None:
        from teamroom.tui.screen.dialogs.text_prompt import TextPrompt

        if source.is_computed:
            raise Problem(f"{source.id} is a query's result, which has no author, title or date.")
        title, how = f"The reference to {document_of(source)}", reference_form.HOW
        before = edited = reference_form.text(source)
        while (typed := await self._ask(TextPrompt(title, how, edited))) not in (None, before.strip()):
            try:
                correction = reference_form.correction(self._run(), source, edited := typed or "")
            except Problem as problem:
                how = str(problem)
                continue
            self._session.tell((await self._session.send(correction)).text)
            return

    async def dismiss(self, claim: ev.Claim, run: str) -> None:
        """Dismiss a claim's flag, or put a dismissed one back."""
        await self._session.send(cmd.Dismiss(run=run, claim=claim.text, undone=claim.dismissed))
        self._session.reload()
        self._session.tell("The flag is back." if claim.dismissed else "That claim will not be flagged again.")

    async def reject_or_readmit(self, source: ev.Source) -> None:
        choices = [(False, "Keep it"), (True, "Reject it, and do again what rests on it")]
        if rejected := [each for each in source.origins if each in self._rejected()]:
            for origin in rejected:
                await self._session.send(cmd.Readmit(origin=origin))
            self._session.tell(f"{source.title} can be used again.")
        elif await self._ask(Question(f"Reject all of {source.title}?", choices)):
            await self._reject(source.id)

    async def _add(self, typed: str) -> None:
        from teamroom.workspace.sources.collection import check_paths

        try:
            given = (
                [typed] if await asyncio.to_thread(lambda: Path(typed).expanduser().exists()) else shlex.split(typed)
            )
        except (ValueError, OSError, RuntimeError):
            given = [typed]
        if not typed:
            raise Problem("Name a file or a folder, as in /sources add ~/papers.")
        check_paths(paths := config.checked({"sources": given}, "/sources add")["sources"])
        await self._session.adjust({"sources": list(dict.fromkeys([*self._paths(), *paths]))})
        self._session.tell(f"Added {', '.join(paths)} to the sources.")

    async def _reject(self, id: str) -> None:
        await self._session.send(cmd.Reject(run=self._run(), source=id, setup=self._session.setup))
        self._session.tell(f"{id} is rejected in this workspace. `/sources rejected` can take that back.")

    async def _readmit(self) -> None:
        if not (origins := self._rejected()):
            raise Problem("No source is rejected in this workspace.")
        if origin := await self._ask(Picker("Use again", [(each, each) for each in origins])):
            await self._session.send(cmd.Readmit(origin=origin))
            self._session.tell(f"{origin} can be used again.")

    def _rejected(self) -> list[str]:
        with Journal(self._session.folder) as journal:
            return list(evidence.rejected(journal))

    def _paths(self) -> list[str]:
        setup = self._session.setup
        return list(setup.flags.get("sources") or self._session.view.source_paths or setup.standing.get("sources", []))
