"""A document's first page, and whether it shows a title, a name or a date."""

import unicodedata
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

import regex

from teamroom.workspace import documents
from teamroom.workspace.journal.events import Reference
from teamroom.workspace.sources.collection import SourceDocument

HEAD, REST, PARAGRAPH = 1200, 2600, 300
"""Characters: of the page's start, of what is taken from further down, and of each paragraph there."""
PAGE = 4000
"""The characters that count as the first page of a document that has no pages, such as a Word file."""
SPARSE = 100
"""A first page with fewer characters is read together with the next."""
FEWEST_IN_A_TITLE, FEWEST_IN_A_NAME = 3, 2
"""A property of fewer words, such as "Exhibit 99.1" or "Admin", may be on the page by chance."""
YEAR = regex.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WITH_PROPERTIES = tuple(each for each in (*documents.OFFICE, *documents.SHEETS) if each != ".epub")


def text_of(doc: SourceDocument) -> str:
    """The part of the first page that a reference is read from, or "" if the document states its own."""
    if not _has_only_properties(doc) or doc.name.lower().endswith(documents.SHEETS):
        return ""
    text = _first_page(doc)
    # Further down, a second column's authors or a footnote's date stand apart from the prose, or at its ends.
    rest = "\n\n".join(_ends(each, PARAGRAPH) for each in text[HEAD:].split("\n\n"))
    return text[:HEAD] + _ends(rest, REST)


def declared(doc: SourceDocument) -> Reference:
    """What a document says of itself, as far as that can be trusted with no model.

    A PDF's or an Office file's properties are often a program's or a template's. They count only if the page agrees.
    """
    about = doc.about
    if not _has_only_properties(doc):
        return Reference(about.title, about.author, about.date)

    def if_shown(text: str, fewest: int) -> str:
        is_telling = len(regex.findall(rf"[{_UNSPACED}]|\p{{L}}{{2,}}|\p{{Lu}}\.", text)) >= fewest
        return text if is_telling and shows(_first_page(doc)[:HEAD], text) else ""

    return Reference(if_shown(about.title, FEWEST_IN_A_TITLE), if_shown(about.author, FEWEST_IN_A_NAME))


@lru_cache(maxsize=256)
def shows(page: str, words: str) -> bool:
    """Whether the page has these whole words in a row, whatever their case, accents, spacing and punctuation."""
    letters = regex.findall(r"[\p{L}\p{N}]", _bare(words))
    if not letters:
        return False
    before, after = (
        "" if regex.match(f"[{_UNSPACED}]", end) else r"\d" if end.isdigit() else r"\p{L}"
        for end in (letters[0], letters[-1])
    )
    pattern = r"[^\p{L}\p{N}]*+".join(letters)
    pattern = (f"(?<!{before})" if before else "") + pattern + (f"(?!{after})" if after else "")
    return bool(regex.search(pattern, _bare(page)))


def _ends(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[: size // 2]} … {text[-(size // 2) :]}"


def _bare(text: str) -> str:
    """Without accents, and without raised marks such as those after an author's name."""
    level = regex.sub(r"[\p{Lm}\p{No}™]", "", text)
    return str(regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", level))).casefold().replace("ı", "i")


def _has_only_properties(doc: SourceDocument) -> bool:
    return doc.about.paged or doc.name.lower().endswith(_WITH_PROPERTIES)


def _first_page(doc: SourceDocument) -> str:
    pages = ("\n\n".join(each.text for each in some) for _, some in groupby(doc.passages, key=attrgetter("page")))
    first = next(pages, "")
    if not doc.about.paged:
        return first[:PAGE]
    return first if len(first) >= SPARSE else f"{first}\n\n{next(pages, '')}".strip()
