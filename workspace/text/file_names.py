"""Finding file names in a text, by their form. A model decides what is to be done with each."""

from collections.abc import Iterable
from pathlib import PurePath

import regex

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]"
_PART = rf"[[\w-]--{_UNSPACED}]"
_SUFFIX = r"\.[a-z][a-z0-9]{1,7}"
_NAME = regex.compile(
    rf"(?V1i)[`\"“「](?<name>[^`\"“”「」\n]{{1,80}}?{_SUFFIX})[`\"”」]"
    rf"|(?<!{_PART}[./@]?|:/?/?)(?<name>(?:[.~]{{0,2}}/)?(?:{_PART}++[./]){{0,20}}{_PART}++{_SUFFIX})(?![a-z0-9_@]|\.[a-z])"
    rf"|(?<name>{_UNSPACED}{{1,20}}{_SUFFIX})(?![a-z0-9_])"
)


def candidates(text: str) -> list[str]:
    """Everything in the text that could be a file name. In a script without spaces, one may start at any character."""
    names = [found["name"].removeprefix("./") for found in _NAME.finditer(text[:20000])]
    starts = {name: name.index(".") if regex.match(_UNSPACED, name) else 1 for name in names}
    return list(dict.fromkeys(name[at:] for name, count in starts.items() for at in range(count)))


def named(text: str, known: Iterable[str], sign: str = "") -> list[str]:
    """The `known` files that the text mentions, by path or by base name, straight after the prefix `sign`."""
    folded = text.casefold()

    def stands(name: str) -> bool:
        pattern = rf"(?V1)(?<!{_PART}|[./]){sign}[\"`]?(?:\./)?{regex.escape(name)}(?!{_PART}|[./]{_PART})"
        return name in folded and bool(regex.search(pattern, folded))

    known = list(known)
    whole = [name for name in known if stands(name.casefold())]
    taken = {name.casefold() for name in whole}
    tails = {name: name.rpartition("/")[2].casefold() for name in known if name not in whole}
    return whole + [name for name, tail in tails.items() if tail not in taken and stands(tail)]


def fits(wanted: str, name: str) -> bool:
    """Whether a document has this name, lies in this folder, or fits it as a pattern such as *.pdf."""
    pattern = wanted.strip().removeprefix("./").rstrip("/")
    return name == pattern or f"/{pattern}/" in f"/{name}" or PurePath(name).match(pattern or "*")
