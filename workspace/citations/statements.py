"""A text's statements: each sentence or row, with the text that it follows and the sources that it cites."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from pathlib import PurePath
from urllib.parse import unquote

import regex

from teamroom.workspace.citations import layout, quotes, sentences
from teamroom.workspace.citations.footnotes import Footnotes
from teamroom.workspace.citations.sentences import Sentence
from teamroom.workspace.journal.events import Source
from teamroom.workspace.sources import evidence
from teamroom.workspace.text import counting

CONTEXT = 600
"""Characters of the text before a statement that go with it."""
LOOK_AHEAD = 40
OF_A_DOCUMENT = 3
"""The most passages that stand for a whole document, where a link or a footnote cites that."""
_BARE_ID = regex.compile(r"\G[,; ]*(S\d{1,9})(?=[,;.:]|$)")
_PLACEHOLDER = regex.compile(r"(?:[\w.-]*\.)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?![\w.-])")
_FENCED_TEXT = regex.compile(
    r"(?ms)^ *(?<fence>```+|~~~+)(?<kind>csv|tsv|markdown|md|text) *\n(?<text>.*?)^ *\g<fence>"
)


@dataclass(frozen=True)
class Statement:
    sentence: Sentence
    context: str = ""
    """Its heading and the sentences before it, which tell what "it" or "she" is."""
    cited: tuple[str, ...] = ()
    """The ids of the sources that it cites, by id, link or footnote."""
    unknown: tuple[str, ...] = ()
    """The ids and addresses that it cites, and that are no source's."""
    cited_later: tuple[str, ...] = ()
    """If it cites nothing, the ids that are cited at the end of its paragraph or under its table."""
    notes: tuple[str, ...] = ()
    """The text of its footnotes."""
    can_be_marked: bool = True
    """False for a row of data, or for text in markup, which a mark or a citation would break."""

    @property
    def claim(self) -> str:
        """What it says. In data and markup, quotation marks are syntax."""
        return self.sentence.statement if self.can_be_marked else self.sentence.statement.replace('"', "")

    @property
    def cites(self) -> bool:
        return bool(self.cited or self.unknown)

    @property
    def says_something(self) -> bool:
        """False for a table's head, a rule, or citations alone, as in "Source: [S3]"."""
        return not (self.sentence.is_table_head or _only_points(self.sentence))


@dataclass(frozen=True)
class Citable:
    """What a text may cite."""

    sources: Mapping[str, Source]
    given: str = ""
    """The person's words and what tools returned. A link that stands there needs no source."""
    links_cite: bool = True
    """Whether a URL counts as a citation. In work that involved no research, it does not."""


def in_prose(
    text: str,
    citable: Citable,
    opening: str = "",
    *,
    is_markdown: bool = True,
    is_foreign: bool = False,
    with_notes: bool = False,
) -> list[Statement]:
    """The statements of a text, which follows `opening`. Code has none, and nor has a footnote that names a source.

    A text that `is_foreign` comes from elsewhere, so all its footnotes, and any list of ids, are its references.
    `with_notes`, every footnote is prose, whatever it cites.
    """
    notes = Footnotes(text, with_ids=is_foreign)
    cited = [(each, _citations(each, notes, citable)) for each in sentences.split(text)]
    if not with_notes:
        cited = [(each, own) for each, own in cited if not (notes.holds(each.start) and (is_foreign or any(own)))]
    found, markup = [each for each, _ in cited], layout.markup(text, is_markdown=is_markdown)
    statements = []
    for at, context in enumerate(_contexts(found, opening)):
        sentence, (ids, unknown) = cited[at]
        ahead = [] if ids or unknown else cited[at : at + LOOK_AHEAD]
        later = _cited_later(text, [each for each, _ in ahead], [own for _, (own, _) in ahead])
        in_markup = any(start < sentence.end < end for start, end in markup)
        statements.append(
            Statement(sentence, context, ids, unknown, later, tuple(notes.of(sentence.text)), not in_markup)
        )
    return [*statements, *_fenced(text, citable)]


def in_rows(rows: list[str], citable: Citable) -> list[Statement]:
    """A statement for each row of a data file. Each names its own columns, and so needs no context."""
    found = [Sentence(" ".join(row.split()), 0, 0) for row in rows if counting.words(row)]
    notes = Footnotes("")
    return [Statement(each, "", *_citations(each, notes, citable), can_be_marked=False) for each in found]


def is_named(note: str, origin: str, title: str) -> bool:
    """Whether a footnote names this document, by its address, its file name or its title."""
    if "://" in origin and _address(origin) in map(_address, sentences.URL.findall(note)):
        return True
    names = [] if "://" in origin else [PurePath(origin).name]
    if len(counting.words(title)) > 1:
        names.append(title)
    return any(quotes.find(name, note) for name in names)


def _fenced(text: str, citable: Citable) -> Iterator[Statement]:
    """The statements in those fenced blocks that hold a table or a document, and not code."""
    for block in _FENCED_TEXT.finditer(text):
        if block["kind"] in ("csv", "tsv"):
            header, _, rows = block["text"].partition("\n")
            yield from in_rows([f"{header}: {row}" for row in rows.splitlines() if row.strip()], citable)
        else:
            yield from in_rows([each.statement for each in sentences.split(block["text"])], citable)


def _contexts(found: list[Sentence], opening: str) -> Iterator[str]:
    """The context of each sentence. A table's rows stand apart from each other, so they are no part of any."""
    heading, before = "", list[str]()
    for sentence in found:
        yield "\n\n".join(filter(None, [opening, "" if heading in before else heading, *before]))
        if sentence.is_heading:
            heading, before = sentence.statement, [*before[-1:], sentence.statement]
        elif not (sentence.header or sentences.ROW.match(sentence.text) or _only_points(sentence)):
            before.append(sentence.statement[-CONTEXT:])
            while sum(map(len, before)) > CONTEXT:
                before.pop(0)


def _citations(sentence: Sentence, notes: Footnotes, citable: Citable) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The ids of the sources that a sentence cites, and the ids and addresses in it that are no source's."""
    known = citable.sources
    own_notes = [] if sentence.ids else notes.of(sentence.text)
    ids = [*sentence.ids, *(id for note in own_notes for id in [*sentences.ids_in(note), *_BARE_ID.findall(note)])]
    unknown = [id for id in ids if id not in known]
    prose = regex.sub(r"`[^`]*`|!\[[^\]]*\]\([^)]*\)", "", " ".join([sentence.text, *own_notes]))
    whole = [id for own in own_notes for id, each in known.items() if is_named(own, evidence.origin(each), each.title)]
    for url in sentences.URL.findall(prose) if citable.links_cite else ():
        address = _address(url)
        whole += (fetched := [id for id, each in known.items() if _address(each.location) == address])
        is_told = address in citable.given or any(address in each.text for each in known.values())
        if not (fetched or is_told or _PLACEHOLDER.match(address)):
            unknown.append(url)
    current = [id for id in whole if not known[id].withdrawn] or whole
    best = sorted(dict.fromkeys(current), key=lambda id: -quotes.overlap(sentence.words, known[id].text))
    return tuple(id for id in dict.fromkeys(ids or best[:OF_A_DOCUMENT]) if id in known), tuple(unknown)


def _cited_later(text: str, ahead: list[Sentence], cites: list[tuple[str, ...]]) -> tuple[str, ...]:
    """The ids of the next citation in a paragraph. Writers often cite once at its end, or under a table."""
    for (before, sentence), ids in zip(pairwise(ahead), cites[1:], strict=True):
        is_new_paragraph = "\n\n" in text[before.end : sentence.start]
        if is_new_paragraph and not _only_points(sentence):
            break
        if ids:
            return ids
    return ()


def _only_points(sentence: Sentence) -> bool:
    label = r"(?:\p{L}+ ?[:：])?" if sentence.ids else ""
    return bool(regex.fullmatch(rf"\W*{label}\W*", sentence.words))


def _address(url: str) -> str:
    return str(regex.sub(r"^https?://(?:www\.)?|/?(?:#.*)?$", "", unquote(url)))
