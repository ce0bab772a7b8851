"""Finding a passage, word for word, in a later edition of its document."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from teamroom.workspace.documents.document import Passage
from teamroom.workspace.sources.collection import SourceDocument

GAP = "\n…\n"
"""What stands between the parts of an excerpt."""
MARGIN = 60
"""Characters between a quotation and the edge of its excerpt, from which what lies beyond has no bearing on it."""
_SENTENCE_END = re.compile(r"""[.!?。！？]["”’)」*_]* ?$""")


class Edition:
    """A document's text, whatever its spacing and wherever it is now cut into passages."""

    def __init__(self, doc: SourceDocument) -> None:
        self.doc = doc
        self._starts: list[int] = []
        self._line_starts: set[int] = set()
        lines, size = list[str](), 0
        for passage in doc.passages:
            self._starts.append(size)
            for line in filter(None, map(flat, passage.text.split("\n"))):
                self._line_starts.add(size)
                lines.append(line)
                size += len(line) + 1
        self._line_starts.add(size)
        self._text = " ".join(lines)

    def has(self, text: str) -> bool:
        return flat(text) in self._text

    def of_passage(self, text: str, after: str = "") -> Passage | None:
        """Where a passage starts, if it stands as it did. One that ends in a table must not have gained a row.

        `after` is what followed it.
        """
        words, ends_in_a_row = flat(text), _is_row(text.rpartition("\n")[2])
        for start, end in self._places(words):
            following = self._text[end + 1 : end + 1 + MARGIN]
            is_as_cut = bool(after) and flat(after)[:MARGIN].startswith(following[: len(flat(after))])
            has_grown = ends_in_a_row and end + 1 not in self._starts and bool(following) and not is_as_cut
            if self._is_break(start) and self._is_break(end + 1) and not has_grown:
                return self._passage_at(start)
        return None

    def of_excerpt(self, text: str, quote: str) -> Passage | None:
        """Where a quotation is, if the words around it, which may be cut in mid-sentence, stand as they did."""
        quote, found = flat(quote), None
        for part in map(flat, text.split(GAP)):
            at = part.find(quote)
            is_near_start, is_near_end = 0 <= at < MARGIN, at >= 0 and len(part) - at - len(quote) < MARGIN
            starts = [
                start
                for start, end in self._places(part)
                if (self._is_break(start) or not is_near_start) and (self._is_break(end + 1) or not is_near_end)
            ]
            if not starts:
                return None
            found = starts[0] + max(at, 0) if at >= 0 or found is None else found
        return None if found is None else self._passage_at(found)

    def _places(self, words: str) -> Iterator[tuple[int, int]]:
        start = self._text.find(words) if words else -1
        while start >= 0:
            yield start, start + len(words)
            start = self._text.find(words, start + 1)

    def _is_break(self, at: int) -> bool:
        """Whether a line or a sentence starts here."""
        return at in self._line_starts or bool(
            self._text[at - 1] == " " and _SENTENCE_END.search(self._text[max(at - 8, 0) : at])
        )

    def _passage_at(self, at: int) -> Passage:
        return self.doc.passages[bisect_right(self._starts, at) - 1]


def flat(text: str) -> str:
    return " ".join(text.split())


def _is_row(line: str) -> bool:
    return "|" in line or "\t" in line or line.lstrip().startswith(("- ", "* ")) or ("; " in line and ": " in line)
