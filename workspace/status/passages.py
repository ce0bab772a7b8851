"""What has become of a stored passage or a query's result."""

from typing import NamedTuple

from msgspec.structs import replace

from teamroom.workspace.citations import checking, figures, quotes
from teamroom.workspace.journal.events import Claim, Source
from teamroom.workspace.sources import first_pages
from teamroom.workspace.status.folders import Change, Folders
from teamroom.workspace.text.wording import one_line


class Fate(NamedTuple):
    source: Source
    changes: list[Change]
    """What has become of the files that it rests on. There are none if they are as they were read."""
    carried: Source | None = None
    """The passage under the same id, if its file has moved, or has changed and still has it as it was."""

    @property
    def is_outdated(self) -> bool:
        return self.carried is None and any(each.kind in ("changed", "gone") for each in self.changes)

    @property
    def is_misplaced(self) -> bool:
        """Whether it is as it was, and a reference to it would now lead to the wrong file, page or line."""
        if self.carried is None:
            return bool(self.changes) and all(each.kind == "moved" for each in self.changes)
        return (self.carried.origin, self.carried.location) != (self.source.origin, self.source.location)


def of(source: Source, folders: Folders, quote: str = "") -> Fate:
    """`quote` is given if the passage is a cell's: the words around that quotation."""
    if not source.origin or "://" in source.origin:
        return Fate(source, [])
    files = [(source.origin, source.edition), *((each.origin, each.edition) for each in source.joined)]
    changes = [change for origin, edition in files if (change := folders.change_of(origin, edition, source.time))]
    if source.is_computed or not changes or not (file := changes[0].file):
        return Fate(source, changes)
    if isinstance(edition := folders.read(file), str):
        return Fate(source, [changes[0]._replace(kind="unreachable", why=edition.rstrip("."))])
    found = edition.of_excerpt(source.text, quote) if quote else edition.of_passage(source.text, source.after)
    doc, old_name, about = edition.doc, checking.document_of(source), first_pages.declared(edition.doc)
    has_another_title = source.title not in (old_name, one_line(about.title))
    if changes[0].kind == "changed" and (found is None or has_another_title):
        return Fate(source, changes)
    carried = replace(
        source,
        origin=doc.origin,
        edition=doc.edition,
        title=doc.name if source.title == old_name else source.title,
        author=source.author and about.author,
        date=source.date and about.date,
        location=doc.place(found) if found else source.location.replace(old_name, doc.name, 1),
        first_page=first_pages.text_of(doc),
        references=(),
        before=source.before if edition.has(source.before) else "",
        after=source.after if edition.has(source.after) else "",
    )
    return Fate(source, changes, renewed(source, carried))


def renewed(old: Source, new: Source) -> Source:
    """`new` under the id of `old`, which says the same, to be journaled."""
    formerly = dict.fromkeys(filter(None, [*old.formerly, checking.document_of(old), old.description]))
    return replace(new, id=old.id, formerly=tuple(formerly), withdrawn=None, outdated=(), path=(), step=None)


def still_bears_out(claim: Claim, old: Source, carried: Source) -> bool:
    """Whether a claim's quotation and figures are still there, though they came from the passage's neighbours."""
    words = checking.words_of(claim.text)
    before, now = (set(figures.lacking_digits(words, checking.as_evidence(each))) for each in (old, carried))
    was_quoted = bool(claim.quote and quotes.find(claim.quote, f"{old.before}\n{old.text}\n{old.after}"))
    return now <= before and not (was_quoted and not quotes.find(claim.quote, checking.in_full(carried)))
