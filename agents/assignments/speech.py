"""Reading what a speaker wrote: its cues and mentions."""

import difflib
from collections.abc import Iterable

import regex

from teamroom.agents.models.wire.json_text import parse_json
from teamroom.workspace.journal.events import Cue

_PUNCTUATION = r"[*_`\"'“”‘’\[\]()<>#.!。！ \t-]"
_CUE = regex.compile(
    rf"(?:(?:\A|\n){_PUNCTUATION}*+(?<cue>(?i:terminate|interrupt))"
    rf"|(?<=[.!?。！？][*_\"”)]*)[ \t]*+[*_`\[(]*+(?<cue>TERMINATE|INTERRUPT)){_PUNCTUATION}*+\Z"
)


def cue(text: str) -> tuple[str, Cue | None]:
    """Split a message from the TERMINATE or INTERRUPT that ends it, if any. One inside a sentence is only a word."""
    text = text.strip()
    found = _CUE.search(text, max(len(text) - 200, 0))
    if not found:
        return text, None
    return text[: found.start()].strip(), "terminate" if found["cue"].lower() == "terminate" else "interrupt"


def own_words(text: str, name: str, others: Iterable[str]) -> str:
    """The text without the speaker's name or any lines written for others, which a model shown a transcript may add."""
    text = regex.sub(rf"(?i)\A[*\s]*{regex.escape(name)}\**[:：]\**\s*", "", text)
    names = "|".join(map(regex.escape, [name, *others]))
    own = regex.split(rf"(?i)\n\**(?:{names})\**[:：]", text, maxsplit=1)[0].strip()
    return str(text.strip() if own.rstrip("*").endswith((":", "：")) else own)  # after a colon, it is a list


def mention(text: str, names: list[str]) -> str | None:
    """The member that the text calls on with @.

    Of several, it is the last to open a sentence, as in "Thanks, @a. @b, your turn".
    """
    found = []
    for at in list(regex.finditer(r"(?<![a-zA-Z0-9_.])[@＠]", text))[:50]:
        if name := _named_at(text[at.end() : at.end() + 200], names):
            opens = bool(regex.search(r"(?:\A|[.!?。！？\n])[\s*_]*\Z", text[max(at.start() - 9, 0) : at.start()]))
            found.append((name, opens))
    return next((name for name, opens in reversed(found) if opens), found[0][0] if found else None)


def _named_at(text: str, names: list[str]) -> str | None:
    """The name with which the text begins, if any.

    Its spaces may be written as _ or -, or left out, and its first word will do if no other name has it.
    """
    end = r"(?![\p{Latin}\d]|[_-][\p{Latin}\d])"
    for name in sorted(names, key=len, reverse=True):
        if regex.match("[ _-]?".join(map(regex.escape, regex.split("[ _-]", name))) + end, text, regex.IGNORECASE):
            return name
    short = [name for name in names if regex.match(regex.escape(name.split()[0]) + end, text, regex.IGNORECASE)]
    return short[0] if len(short) == 1 else None


def chosen(reply: str, names: list[str]) -> str | None:
    """The member named in a model's reply on who speaks next, or None unless it names just one."""
    if isinstance(found := parse_json(reply), dict):
        reply = str(found.get("next", next(iter(found.values()), "")))
    folded = {name.casefold(): name for name in names}
    if near := difflib.get_close_matches(reply[:200].casefold().strip("@#*.\"' \n"), folded, n=1, cutoff=0.8):
        return folded[near[0]]
    named = [name for name in names if regex.search(rf"(?i)(?<![a-z]){regex.escape(name)}(?![a-z])", reply)]
    named = [name for name in named if not any(name != other and name in other for other in named)]
    return named[0] if len(named) == 1 else None
