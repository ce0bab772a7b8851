"""Taking the words of deleted memories out of an export, whoever said them."""

from collections.abc import Iterable, Iterator

import regex

from teamroom.workspace.citations.syntax import CITATION
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.text import counting
from teamroom.workspace.text.wording import printable

DELETED = "(deleted)"
IN_A_ROW = {"note": 3, "finding": 5, "turn": 5}
"""How many of a memory's words in a row are taken out. A note is short, and is often a rewording of what was said."""
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = regex.compile(rf"(?V1)[{_UNSPACED}]|[\w--[_{_UNSPACED}]]+")
Phrase = tuple[str, ...]


class Redaction:
    def __init__(self, journal: Journal) -> None:
        forgot = journal.select("type = 'forgot'")
        seqs = {seq for each in forgot if isinstance(each, ev.Forgot) for seq in each.memories}
        events = journal.select("type IN ('remembered', 'source')") if seqs else []
        locations = {each.location for each in events if isinstance(each, ev.Source)}
        deleted = [each for each in events if isinstance(each, ev.Remembered) and each.seq in seqs]
        self._phrases = {phrase for memory in deleted for phrase in _phrases(memory, locations)}
        self._lengths = set(map(len, self._phrases))

    def of(self, text: str) -> str:
        """The text with each stretch that a deleted memory has replaced by a word that says so."""
        text = printable(text)
        if not self._phrases:
            return text
        words, spans = _words(text)
        hidden = {
            at
            for length in self._lengths
            for start in range(len(words) - length + 1)
            if words[start : start + length] in self._phrases
            for at in range(start, start + length)
        }
        parts, end = list[str](), 0
        for at in sorted(hidden):
            if at - 1 not in hidden:
                parts += [text[end : spans[at][0]], DELETED]
            end = spans[at][1]
        return "".join([*parts, text[end:]])


def _phrases(memory: ev.Remembered, locations: Iterable[str]) -> Iterator[Phrase]:
    """Each few words in a row, each short sentence, and a note's codes and long figures by themselves."""
    text, size = printable(memory.text), IN_A_ROW[memory.kind]
    for location in locations:  # a memory has these where the message that it was made from has citations
        text = text.replace(f"({location})", "")
    words = _words(text)[0]
    yield from (words[at : at + size] for at in range(max(len(words) - size + 1, 1)))
    sentences = (_words(each)[0] for each in regex.split(r"[.!?]\s|[\n。]", text))
    yield from (each for each in sentences if 1 < len(each) < size)
    if memory.kind == "note":
        yield from ((word,) for word in words if len(word) > 3 and any(map(str.isdigit, word)))


def _words(text: str) -> tuple[Phrase, list[tuple[int, int]]]:
    """The words outside citations, folded, and where each stands."""
    found = list(_WORD.finditer(CITATION.sub(lambda citation: " " * len(citation[0]), text)))
    return tuple(counting.fold(each[0]) for each in found), [each.span() for each in found]
