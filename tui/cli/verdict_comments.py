"""`check --output`: a copy of a Word file, with each verdict as a comment on its sentence."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from teamroom.tui import describe
from teamroom.workspace.citations.syntax import MARK
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Claim, Source
from teamroom.workspace.review import editable, word_notes
from teamroom.workspace.text.wording import printable


def refuse_if_futile(content: bytes, name: str, original: Path, copy: Path, *, force: bool) -> None:
    """Raise a Problem if the copy could not be saved, before any work is done."""
    from teamroom.workspace.word import editing

    if not (editable.is_word(name) and editable.is_word(copy.name)):
        raise Problem("--output saves a copy of a Word file with comments in it, so both names must end in .docx.")
    if copy.exists() and copy.samefile(original):
        raise Problem(f"--output is for a copy, and {name} is the file itself. Give another name.")
    if copy.is_dir() or not copy.parent.is_dir():
        raise Problem(f"{copy} cannot be saved, as it is a folder or its folder does not exist. Give another name.")
    if copy.exists() and not force:
        raise Problem(f"{copy} is there already. Give another name, or --force to replace it.")
    editing.commented(content, name, [], editable.PROGRAM)


def copy_of(content: bytes, name: str, claims: list[Claim], sources: Mapping[str, Source]) -> bytes:
    """The comments on what is borne out are marked as resolved, so that the others stand out."""
    from teamroom.workspace.word import editing

    placed = _placed(claims, editable.decode(content, name))
    notes = [(span, _words(claim, sources), claim.verdict == "supported" or claim.dismissed) for claim, span in placed]
    return editing.commented(content, name, notes, editable.PROGRAM)


def _placed(claims: list[Claim], text: str) -> Iterator[tuple[Claim, tuple[int, int]]]:
    """Each claim with its span. The claims are in order, and are without the text's marks and what is not printable."""
    marks = {at for found in MARK.finditer(text) for at in range(*found.span())}
    places = [at for at, char in enumerate(text) if printable(char) and at not in marks]
    shown, at = "".join(text[each] for each in places), 0
    for claim in claims:
        if (start := shown.find(claim.text, at)) >= 0 or (start := shown.find(claim.text)) >= 0:
            at = start + len(claim.text)
            yield claim, (places[start], places[at - 1] + 1)


def _words(claim: Claim, sources: Mapping[str, Source]) -> str:
    verdict = describe.verdict(claim).capitalize()
    lines = [f"{verdict}: {claim.reason}" if claim.reason else f"{verdict}."]
    if source := sources.get(claim.source or ""):
        lines.append(f"Source: {word_notes.evidence(source, claim.text, claim.quote)}")
    return "\n".join(lines)
