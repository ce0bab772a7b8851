"""The cited documents, one entry each, and how a citation reads in the numbered and the author-year style."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import PurePath
from string import ascii_lowercase
from typing import Literal

from teamroom.workspace.citations import checking, marking
from teamroom.workspace.journal.events import Reference, Source
from teamroom.workspace.review import references
from teamroom.workspace.sources import evidence
from teamroom.workspace.sources.first_pages import YEAR
from teamroom.workspace.text.wording import one_line, printable

Style = Literal["numbered", "author-year"]
STYLES: tuple[Style, ...] = ("numbered", "author-year")
_PAGE = re.compile(r".*(?:, page |#page=)(.+?)(?: \((?:PDF page \d+|OCR|PDF page \d+, OCR)\))?")
_LINE = re.compile(r":\d+$")


@dataclass(eq=False)
class Entry:
    """One document, or one query's result."""

    passages: list[Source] = field(default_factory=list)
    label: str = ""
    """What a citation calls it: its number, or its author and year."""
    lead: str = ""
    """What is said of it before its place."""

    @property
    def remarks(self) -> str:
        """What follows its place: its notes, and whether it has been withdrawn."""
        return printable(marking.noted(self.passages[0]) + marking.remark(self.passages[0]))

    @property
    def text(self) -> str:
        return f"{self.lead}{self.place}{self.remarks}"

    @property
    def place(self) -> str:
        """Its file's name or its URL, or what was computed."""
        return _clean(self.passages[0].description or checking.document_of(self.passages[0]))

    @property
    def title(self) -> str:
        """Its own title, where it has one."""
        return "" if self.passages[0].is_computed else _clean(references.title_of(self.passages[0]))

    @property
    def reference(self) -> Reference:
        return self.passages[0].reference

    @property
    def creator(self) -> str:
        """Who or what an author-year citation names: the author, or else the title, the site or the file."""
        if self.passages[0].is_computed:
            return one_line(_clean(self.passages[0].title), 40)
        if surnames := list(map(_clean, self.reference.surnames)):
            is_short = len(surnames) <= 2 and references.AND_OTHERS not in surnames
            return " & ".join(surnames) if is_short else f"{surnames[0]} {references.AND_OTHERS}"
        first, *others = re.split(r"; ?|, (?=\S+ \S)", _clean(self.reference.author))
        name = (
            self.place.split("/")[2] if self.place.count("/") > 1 and "://" in self.place else PurePath(self.place).stem
        )
        return f"{first} {references.AND_OTHERS}" if others else first or one_line(self.title or name, 40)

    @property
    def year(self) -> str:
        return found[0] if (found := YEAR.search(self.reference.date)) else "n.d."


class Bibliography:
    def __init__(self, cited: list[Source], style: Style) -> None:
        """`cited` is in the order of first citation."""
        documents = defaultdict[tuple[str, str, str], Entry](Entry)
        for source in cited:
            query = source.location if source.is_computed else ""
            documents[evidence.origin(source), query, marking.edition_of(source)].passages.append(source)
        self.style, self.entries = style, list(documents.values())
        self.entry_of = {source.id: entry for entry in self.entries for source in entry.passages}
        if style == "numbered":
            self._number()
        else:
            self._name()

    def cite(self, ids: list[str]) -> list[tuple[str, str]]:
        """For each document that these passages are in: how it is cited, and the id of the first of them."""
        passages = defaultdict[Entry, list[Source]](list)
        for entry in sorted({self.entry_of[id] for id in ids if id in self.entry_of}, key=self.entries.index):
            passages[entry] += [each for each in entry.passages if each.id in ids]
        return [(f"{entry.label}{_pages(own)}", own[0].id) for entry, own in passages.items() if own]

    def _number(self) -> None:
        for number, entry in enumerate(self.entries, 1):
            entry.label, entry.lead = str(number), _joined(entry.reference.author, entry.title, entry.reference.date)

    def _name(self) -> None:
        self.entries.sort(key=lambda entry: (entry.creator.casefold(), entry.year))
        counts, seen = Counter((entry.creator, entry.year) for entry in self.entries), Counter[tuple[str, str]]()
        for entry in self.entries:
            key = entry.creator, entry.year
            letter = ascii_lowercase[seen[key] % 26] * (seen[key] // 26 + 1) if counts[key] > 1 else ""
            year = f"n.d.-{letter}" if letter and entry.year == "n.d." else f"{entry.year}{letter}"
            author = references.surnames_first(entry.reference)
            seen[key] += 1
            lead = author or entry.title or entry.creator
            entry.label = f"{entry.creator}, {year}"
            entry.lead = _joined(f"{lead} ({year})", entry.title if author else "")


def _pages(passages: list[Source]) -> str:
    paged = (each.location for each in passages if not (each.is_computed or _LINE.search(each.location)))
    pages = list(dict.fromkeys(_clean(found[1]) for each in paged if (found := _PAGE.fullmatch(each))))
    if all(map(str.isdecimal, pages)):
        pages.sort(key=lambda page: (len(page), page))
    return f", {'pp.' if len(pages) > 1 else 'p.'} {', '.join(pages)}" if pages else ""


def _joined(*parts: str) -> str:
    return "".join(f"{each}{'' if each[-1] in '.?!。' else '.'} " for each in filter(None, map(_clean, parts)))


def _clean(text: str) -> str:
    return one_line(printable(text), 2000)
