"""The names in a claim, known by their capitals."""

import unicodedata

import regex

from teamroom.workspace.citations import figures
from teamroom.workspace.citations.wordlists import OPENERS
from teamroom.workspace.text import language

_WORD = regex.compile(r"(?V1)[[\p{L}\p{M}]--[\p{Han}\p{Hangul}\p{Hiragana}\p{Katakana}]]+")
_COMMON_ENDING = regex.compile(
    r"(?:ly|ing|ed|tion|sion|ment|ness|ity|ance|ence|ism|ive|ous|ical|ure|ogy|th|[^aeious]s|[^l]es)$"
)
_ACTS = regex.compile(
    r"['’]s\b|,? (?:and |of )?\p{Lu}"
    r"|,? (?:\w+ly )?(?:\w+ed|was|is|did|had|has|held|won|led|wrote|became|built|made|said|gave|took|who)\b"
)


def stated(claim: str) -> list[str]:
    """The proper names in a claim. A sentence's first word, or a German noun, needs a sign besides its capital."""
    german, found = language.of(claim) == "German", []
    for word in _WORD.finditer(claim):
        text, before, after = word[0], claim[max(word.start() - 40, 0) : word.start()], claim[word.end() :]
        if len(text) < 2 or not text[0].isupper() or text.lower() in (*figures.WORDS, *figures.LOOSE):
            continue
        opens = bool(regex.search(r"(?:\A|[:|“\"(—.!?])[\W\d]*\Z", before)) and not regex.search(r"\d\W*\Z", before)
        if text.lower() in OPENERS and (opens or not figures.is_month(text)):
            continue
        if opens and text[1:].islower() and (not _ACTS.match(after) or _is_common(text, after)):
            continue
        if (
            german
            and not opens
            and not (regex.match(r" \p{Lu}", after) or regex.search(r"(?:\p{Lu}\w+|von|in) \Z", before))
        ):
            continue
        found.append(text)
    return found


def is_in(name: str, passage: str) -> bool:
    """Whether the passage has the name, another form of it (Egypt, Egyptian), or words with those initials."""
    words, wanted = {_bare(word) for word in _WORD.findall(passage)}, _bare(name)
    if figures.is_month(name):
        return any(word[:3] == wanted[:3] and figures.is_month(word.capitalize()) for word in words)
    if wanted in words or any(_is_form_of(wanted, word) for word in words):
        return True
    initials = "".join(word[0] for word in _WORD.findall(passage) if word[0].isupper() or word.lower() not in OPENERS)
    return name.removesuffix("s").isupper() and name.removesuffix("s") in initials


def _is_common(word: str, after: str) -> bool:
    is_no_plural = word.endswith("s") and after.startswith((" was ", " is ", " has "))
    return bool(_COMMON_ENDING.search(word)) and not (is_no_plural or after.startswith(("'s", "’s")))


def _is_form_of(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    shared = next((at for at, pair in enumerate(zip(short, long, strict=False)) if pair[0] != pair[1]), len(short))
    is_inflected = long in (f"{short}s", f"{short}n", f"{short}es")
    return is_inflected or (shared >= max(len(short) - 2, 5) and len(long) - shared <= 4)


def _bare(word: str) -> str:
    return str(regex.sub(r"\p{M}", "", unicodedata.normalize("NFD", word.casefold())))
