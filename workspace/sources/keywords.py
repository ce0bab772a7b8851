"""Keyword search over numbered texts: BM25 in SQLite's FTS5, on words that code has segmented and stemmed."""

import math
import re
import sqlite3
import threading
from collections.abc import Iterable
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import regex
import Stemmer

from teamroom.workspace.text import counting, raised, stop_words

MOST_TERMS = 128
START = 5
_ASIAN = re.compile("[\u1100-\u11ff\u2e80-\U0010ffff]")
_HAN = regex.compile(r"\p{Han}")
_SYLLABIC = regex.compile(r"[\p{Hangul}\p{Han}]+")


class Hit(NamedTuple):
    id: int
    score: float
    coverage: float
    """The share of the query that the text holds, with rare words counting for more."""


def terms(text: str, *, common: bool = True) -> list[str]:
    """The search terms of a text: its stems, the start of each long word, and Chinese and Korean character pairs.

    The starts and pairs find a word in any language despite its endings. Chinese is indexed by characters and their
    pairs, which find it better than its words do. Without `common`, stop words and starts are left out.
    """
    text = raised.for_search(text)
    chinese, runs = (_HAN.findall(text), _SYLLABIC.findall(counting.fold(text))) if _ASIAN.search(text) else ([], [])
    words = counting.words(_HAN.sub(" ", text) if chinese else text)
    forms = list(map(_forms, words if common else (word for word in words if word not in stop_words.for_search())))
    starts = filter(None, map(itemgetter(1), forms)) if common else ()
    pairs = [run[at : at + 2] for run in runs for at in range(len(run) - 1)]
    return [*map(itemgetter(0), forms), *starts, *chinese, *pairs]


@lru_cache(1 << 15)
def _forms(word: str) -> tuple[str, str]:
    """A word's stem, and its start if it is long."""
    return Stemmer.Stemmer("english", 0).stemWord(word), f"{word[:START]}0" * (len(word) >= START and word.isalpha())


def _quoted(query: str, *, common: bool) -> list[str]:
    return [f'"{term}"' for term in dict.fromkeys(terms(query, common=common))][:MOST_TERMS]


class Keywords:
    """An in-memory BM25 index of texts, each under a numeric id."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.execute(
            "CREATE VIRTUAL TABLE texts USING fts5(terms, content = '', "
            "tokenize = \"unicode61 remove_diacritics 2 categories 'L* N* M*'\")"
        )
        self.size = 0

    def add(self, texts: Iterable[tuple[int, str]]) -> None:
        self.add_terms([(id, " ".join(terms(text))) for id, text in texts])

    def add_terms(self, rows: list[tuple[int, str]]) -> None:
        with self._lock:
            self._db.executemany("INSERT INTO texts (rowid, terms) VALUES (?, ?)", rows)
            self.size += len(rows)

    def search(self, query: str, limit: int, *, common: bool = True) -> list[Hit]:
        """The best matches for the query, best first. Without `common`, stop words such as "the" are left out."""
        return self.with_coverage(query, self.ranked(query, limit, common=common), common=common)

    def with_coverage(self, query: str, rows: list[tuple[int, float]], *, common: bool = True) -> list[Hit]:
        wanted = _quoted(query, common=common)
        with self._lock:
            weights = {term: self._weight(term) for term in wanted}
            held = [sum(weight for term, weight in weights.items() if self._holds(id, term)) for id, _ in rows]
        return [Hit(id, score, part / sum(weights.values())) for (id, score), part in zip(rows, held, strict=True)]

    def ranked(self, query: str, limit: int, *, common: bool = True) -> list[tuple[int, float]]:
        """The id and score of the best matches, which are quicker to get than `search`'s hits."""
        if not (wanted := _quoted(query, common=common)):
            return []
        with self._lock:
            return self._db.execute(
                "SELECT rowid, -rank FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?", (" OR ".join(wanted), limit)
            ).fetchall()

    def _weight(self, term: str) -> float:
        (count,) = self._db.execute("SELECT count(*) FROM texts WHERE texts MATCH ?", (term,)).fetchone()
        count = max(count, 1)
        return math.log(1 + (max(self.size - count, 0) + 0.5) / (count + 0.5))

    def _holds(self, id: int, term: str) -> bool:
        return bool(self._db.execute("SELECT 1 FROM texts WHERE texts MATCH ? AND rowid = ?", (term, id)).fetchone())
