"""Keeping what agents wrote in the person's files from counting as evidence, so that no claim vouches for itself."""

import os
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from teamroom.agents.claims import given, word_texts
from teamroom.agents.run.run import Run
from teamroom.workspace.citations import sentences
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.journal.events import Source
from teamroom.workspace.review import editable


class Redactor:
    """Takes out of a passage what agents wrote in its file: in this run, or earlier if it was not borne out."""

    def __init__(self, run: Run) -> None:
        self._run, self._root = run, Path(os.path.realpath(run.folder.root))
        self._unproven = cache(self._find_unproven)

    def of(self, source: Source) -> Source:
        if source.is_computed or not Path(source.origin).is_relative_to(self._root):
            return source
        texts = [source.before, source.text, source.after]
        for sentence in self._unproven(Path(source.origin).relative_to(self._root).as_posix()):
            texts = [_without(text, sentence) for text in texts]
        return replace(source, before=texts[0], text=texts[1], after=texts[2])

    def _find_unproven(self, name: str) -> list[str]:
        run = self._run
        latest = {claim.text: claim for report in given.reports_on(run, name) for claim in report.claims}
        found = [text for text, claim in latest.items() if claim.verdict != "supported" and not claim.dismissed]
        if name in run.state.written_by and (version := run.files.versions.latest(name)):
            before = given.before_the_run(run, name)
            now = Unmarked(editable.of_version(run.files.versions, version)[: given.LONGEST]).text
            found += [each.text for each in sentences.split(now) if each.text not in before]
        if editable.is_word(name):
            found += [*map(sentences.strip_citations, found), *word_texts.own_comments(run, name)]
        return found


def _without(text: str, sentence: str) -> str:
    """A row is known by its cells, as a Word file's reader lays it out in its own way."""
    cells = [cell.strip() for cell in sentence.strip("|").split("|")] if sentence.startswith("|") else []
    lines = text.replace(sentence, "").split("\n")
    return "\n".join(line for line in lines if not (any(cells) and all(cell in line for cell in cells)))
