"""Words such as "the", which say little of a text's subject. The libraries are imported at first use."""

from functools import cache

from teamroom.workspace.text import counting

SHORT_LISTS = {
    "da": "DANISH",
    "de": "GERMAN",
    "en": "EN_PLUS",
    "es": "SPANISH",
    "fr": "FRENCH",
    "it": "ITALIAN",
    "nl": "DUTCH",
    "no": "NORWEGIAN",
    "pt": "PORTUGUESE",
    "ru": "RUSSIAN",
    "sv": "SWEDISH",
}
"""The names of bm25s's lists. They are preferred, as Stopwords ISO's also hold such words as "computer" and "world"."""
SEARCHED = ("en", "de", "fr", "es")


@cache
def in_language(code: str) -> frozenset[str]:
    """The stop words of the language with this ISO 639-1 code, if it has a list. They are case-folded."""
    import stopwordsiso
    from bm25s import stopwords

    words = (
        getattr(stopwords, f"STOPWORDS_{SHORT_LISTS[code]}") if code in SHORT_LISTS else stopwordsiso.stopwords(code)
    )
    return frozenset(map(counting.fold, words))


@cache
def for_search() -> frozenset[str]:
    """The stop words of several languages together, as a query is too short to tell its own."""
    return frozenset[str]().union(*map(in_language, SEARCHED))
