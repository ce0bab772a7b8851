"""Reading documents' references from their first pages. It rides on the judge's call, and never makes one."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import takewhile

import msgspec

from teamroom.agents import prompts
from teamroom.agents.models.messages import Request, Schema, record, tokens
from teamroom.agents.run.run import Run
from teamroom.agents.run.structured import Fields
from teamroom.agents.tools import passages
from teamroom.workspace import documents
from teamroom.workspace.citations import checking
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal.events import Reference, Referenced, Source, encode
from teamroom.workspace.review import references
from teamroom.workspace.settings.cache import Cache
from teamroom.workspace.sources import first_pages

MOST = 30
"""Documents in one call."""
MOST_UNCITED = 6
"""Of those, the most that are only evidence for a claim with no citation, and so may never be cited."""
MOST_IN_A_TABLE = 100
"""Of a table with more documents than this, only those are read that a text goes on to cite."""
SHARE = 5
"""They take at most this part of the model's window."""
MOST_AUTHORS = 10
_TEXT: Schema = {"type": ["string", "null"]}
_AUTHOR = record(name={"type": "string"}, surname={"type": "string"})
_DOCUMENT = record(
    document={"type": "integer"}, title=_TEXT, subtitle=_TEXT, authors={"type": "array", "items": _AUTHOR}, date=_TEXT
)


class _Author(msgspec.Struct):
    name: str
    surname: str | None = None


class _Said(msgspec.Struct):
    document: int
    title: str | None = None
    subtitle: str | None = None
    authors: list[_Author] | None = None
    date: str | None = None


@dataclass
class _Document:
    source: Source
    first_page: str
    """Empty if the document states its own reference, so that only its authors' surnames are wanted."""

    @property
    def shown(self) -> str:
        return self.first_page or f"By {self.source.author}"


class Reading:
    def __init__(self, run: Run, cache: Cache) -> None:
        self._run, self._cache, self._judge_name = run, cache, ""
        self._documents = list[_Document]()
        """Those for the next call."""
        self._has_given_up = False

    async def choose(self, questions: list[Question], model_window: int, judge_name: str) -> None:
        """Take as many of these claims' unread documents as fit a call. What this judge has read before is recalled."""
        self._documents, self._judge_name = [], judge_name
        unread, room = await self._for_a_model(questions), 0 if self._has_given_up else model_window // SHARE
        for (document, is_cited), kept in zip(
            unread, self._cache.get(self._key(each) for each, _ in unread), strict=True
        ):
            if kept:
                self._keep(document, msgspec.json.decode(kept, type=Reference))
            elif len(self._documents) < (MOST if is_cited else MOST_UNCITED) and tokens(document.shown) <= room:
                self._documents.append(document)
                room -= tokens(document.shown)

    def added_to(self, request: Request) -> Request:
        """The judge's request, asking for these references too."""
        if not (self._documents and request.schema):
            return request
        *earlier, last = request.turns
        pages = [f"Document {at}:\n{passages.with_notes(each.shown, ())}" for at, each in enumerate(self._documents, 1)]
        return replace(
            request,
            system=f"{request.system}\n\n{prompts.render('references')}",
            turns=[*earlier, replace(last, text="\n\n".join([*pages, last.text]))],
            schema=record(**request.schema["properties"], documents={"type": "array", "items": _DOCUMENT}),
        )

    def take(self, fields: Fields) -> None:
        """Journal the references in the judge's reply, as far as the pages show them."""
        left = dict(enumerate(self._documents, 1))
        for each in fields["documents"] if isinstance(fields.get("documents"), list) else ():
            try:
                said = msgspec.convert(each, _Said, strict=False)
            except msgspec.ValidationError:
                continue
            if document := left.pop(said.document, None):
                self._keep(document, reference := _checked(said, document))
                self._cache.put([(self._key(document), encode(reference))])

    def give_up(self) -> bool:
        """Ask for no more, as a reply was cut off and the verdicts come first. Say whether any had been asked for."""
        self._has_given_up = True
        return bool(self._documents)

    async def _for_a_model(self, questions: list[Question]) -> list[tuple[_Document, bool]]:
        """The unread documents that need a model, each with whether it is cited. The others' references are kept."""
        found = []
        for source, is_cited in _unread(self._run, questions):
            if not (document := await _document_of(self._run, source)):
                continue
            if document.first_page or document.source.author:
                found.append((document, is_cited))
            elif document.source.reference != source.reference:
                self._keep(document, document.source.reference)
        return found

    def _keep(self, document: _Document, reference: Reference) -> None:
        source = document.source
        if not self._run.references.is_read(source):  # another job may have been quicker
            page = references.page_key(document.first_page)
            event = Referenced(origin=source.origin, edition=source.edition, reference=reference, page=page)
            self._run.services.journal.append(event)

    def _key(self, document: _Document) -> str:
        own = () if document.first_page else (document.source.title, document.source.date)
        return f"{self._judge_name} reference {digest(encode([document.shown, *own]))}"


def _unread(run: Run, questions: list[Question]) -> Iterator[tuple[Source, bool]]:
    """A passage of each document that has no reference yet, and whether a claim cites it. Cited ones come first."""
    seen = set[str]()
    for question in sorted(questions, key=lambda each: not each.is_cited):
        for source in question.sources if question.is_cited or run.contract.citations else ():
            identity = references.identity(source)
            if not (source.is_computed or identity in seen or run.references.is_read(source)):
                seen.add(identity)
                yield source, question.is_cited


async def _document_of(run: Run, source: Source) -> _Document | None:
    """What a passage's reference can be taken from.

    A cell's passage, and one that an earlier release stored, have no first page, so their file is looked at again.
    """
    same_edition = (each for each in run.state.sources.values() if each.edition == source.edition)
    if page := source.first_page or next((each.first_page for each in same_edition if each.first_page), ""):
        return _Document(source, page)
    name = checking.document_of(source)
    if "://" in name:
        return None if "#page=" in source.location else _Document(source, "")
    is_a_table = name.lower().endswith((*documents.SHEETS, *documents.DELIMITED))
    if is_a_table or not (doc := await run.sources.document(name)) or doc.edition != source.edition:
        return None
    opening = passages.of_passage(doc, doc.passages[0])
    return _Document(opening, opening.first_page)


def _checked(said: _Said, document: _Document) -> Reference:
    """What the model said, less each value that the page does not show."""

    def if_shown(value: str | None) -> str:
        text = references.inert(value or "")
        return text if first_pages.shows(document.shown, text) else ""

    given = [
        (if_shown(each.name).replace(";", ","), references.inert(each.surname or "")) for each in said.authors or ()
    ]
    authors = list(takewhile(lambda each: each[0], given[:MOST_AUTHORS]))
    authors = [(name, surname if first_pages.shows(name, surname) else name) for name, surname in authors]
    if 0 < len(authors) < len(given):
        authors.append((references.AND_OTHERS, references.AND_OTHERS))
    names, surnames, source = [name for name, _ in authors], tuple(surname for _, surname in authors), document.source
    if not document.first_page:
        return Reference(source.title, source.author, source.date, surnames)
    title, subtitle, date = if_shown(said.title), if_shown(said.subtitle), if_shown(said.date)
    if title and subtitle and not first_pages.shows(title, subtitle):
        title = f"{title.rstrip(':')}: {subtitle}"
    return Reference(title, "; ".join(names), date if first_pages.YEAR.search(date) else "", surnames)
