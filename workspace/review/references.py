"""What documents are called in references: as a model read it from the first page, or as the person corrected it."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from teamroom.workspace.citations import checking
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.sources import evidence
from teamroom.workspace.text.wording import listed, one_line, printable

AND_OTHERS = "et al."


class References:
    def __init__(self, journal: Journal) -> None:
        self._events = defaultdict[str, list[ev.Referenced]](list)
        """By origin, by edition and by first page."""
        for event in journal.select("run = '' AND type = 'referenced'"):
            if isinstance(event, ev.Referenced):
                self.add(event)

    def add(self, event: ev.Referenced) -> None:
        for key in {event.origin, event.edition, event.page} - {""}:
            self._events[key].append(event)

    def is_read(self, source: ev.Source) -> bool:
        return any(not each.corrects for each in self._events.get(identity(source), ()) if _is_on(each, source))

    def uncorrected(self, source: ev.Source) -> ev.Reference:
        """The reference as it is without the person's correction."""
        own = (each for each in self._events.get(identity(source), ()) if _is_on(each, source))
        events = [*self._events.get(page_key(source.first_page), ()), *own]
        read = [each.reference for each in events if each.reference and not each.corrects]
        return read[-1] if read else ev.Reference(source.title, source.author, source.date)

    def applied(self, source: ev.Source) -> ev.Source:
        """The source with each reference that it has had, and the one that now holds last.

        A correction holds for a later edition too, unless that reads differently, as next year's report would.
        """
        keys = (source.origin, source.edition, page_key(source.first_page))
        events = {each.seq: each for key in keys for each in self._events.get(key, ())}
        if source.is_computed or not events:
            return source
        read, in_order = self.uncorrected(source), [events[seq] for seq in sorted(events)]
        corrections = [each for each in in_order if each.corrects and (_is_on(each, source) or each.corrects == read)]
        now = (corrections[-1].reference if corrections else None) or read
        return replace(source, references=(*(each.reference for each in in_order if each.reference), now))

    def applied_to(self, sources: Mapping[str, ev.Source]) -> dict[str, ev.Source]:
        return {id: self.applied(each) for id, each in sources.items()}


def identity(source: ev.Source) -> str:
    """What a reference is for: a document's content, or a search result's address."""
    return source.edition or source.origin


def page_key(first_page: str) -> str:
    return first_page and digest(ev.encode(first_page))


def _is_on(event: ev.Referenced, source: ev.Source) -> bool:
    return (event.edition or event.origin) == identity(source)


def documents_of(journal: Journal, started: ev.RunStarted) -> list[ev.Source]:
    """The passages that a run has found or inherited, and those that its tables' cells cite, with their references."""
    cells = (
        ev.Source(id="", title=each.source, location=each.source, text="", origin=each.origin, edition=each.edition)
        for each in journal.replay(started.run)
        if isinstance(each, ev.Cell)
    )
    sources, known = [*evidence.known_to(journal, started).values(), *cells], References(journal)
    return [known.applied(each) for each in sources if each.origin and not each.is_computed]


def find(sources: list[ev.Source], wanted: str) -> ev.Source:
    """The source with this id, or one of the only document that has this name, or whose path ends with it."""
    if by_id := [each for each in sources if each.id and each.id == wanted.strip("[] ").upper()]:
        return by_id[0]
    current_last = sorted(sources, key=lambda each: not each.withdrawn)
    named = {each.origin: each for each in current_last if checking.document_of(each) == wanted}
    named = named or {each.origin: each for each in current_last if f"/{each.origin}".endswith(f"/{wanted}")}
    if len(named) > 1:
        raise Problem(f"{wanted} could be any of {listed(list(named))}. Give one of those, or a source's id.")
    if not named:
        hint = suggest(wanted, list(map(checking.document_of, sources))) or "`teamroom reference` lists them."
        raise Problem(f"The run has no document {wanted}. {hint}")
    return next(iter(named.values()))


def corrected(old: ev.Reference, title: str | None, authors: list[str] | None, date: str | None) -> ev.Reference:
    """A reference with the parts that the person gave. An author's surname is what comes before a comma."""
    new = replace(
        old, title=old.title if title is None else inert(title), date=old.date if date is None else inert(date)
    )
    if authors is None:
        return new
    names = list(filter(None, (inert(name) for each in authors for name in each.split(";"))))
    return replace(new, author="; ".join(names), surnames=tuple(name.partition(",")[0].strip() for name in names))


def surnames_first(reference: ev.Reference) -> str:
    """The authors as a list that is sorted by surname gives them: "Brenn, Ada; World Bank"."""
    names = reference.author.split("; ")
    if len(names) != len(reference.surnames):
        return reference.author
    return "; ".join(
        f"{surname}, {name.removesuffix(surname).strip()}" if name.endswith(f" {surname}") else name
        for name, surname in zip(names, reference.surnames, strict=True)
    )


def title_of(source: ev.Source) -> str:
    """A document's own title. It is empty if only the name of its file or its address is known."""
    title = source.reference.title
    return "" if title in (source.location, checking.document_of(source)) else title


def line(source: ev.Source) -> str:
    """A document's name, and all that is known of its reference."""
    parts = (surnames_first(source.reference), title_of(source), source.reference.date)
    return f"{checking.document_of(source)}: {' · '.join(filter(None, parts)) or 'no author, title or date is known'}"


def inert(text: str) -> str:
    """The text on one line, where it cannot pass for a citation, a mark or a tag."""
    return one_line(printable(text).translate(str.maketrans("[]【】<>", "()()‹›")), 300)
