"""Citations and marks, which stand in a Word file's text as [S1] and [unsupported], and in the file as comments."""

import re
from collections.abc import Callable
from functools import partial
from os.path import commonprefix
from typing import NamedTuple

from teamroom.workspace.citations import sentences
from teamroom.workspace.citations.syntax import ALL_MARKS, CITATION, MARK
from teamroom.workspace.word.comments import Comment

FLAG = "!"
"""The initials of a comment that stands for a mark. One that stands for a citation has the source's id."""
BREAK = "<br>"
Describe = Callable[[str, str, str], str]
"""Gives the words of a tag's comment, from the tag, its sentence, and any words that it has for that same sentence."""
_TAG = re.compile(f"{CITATION.pattern}|{MARK.pattern}")


class Tag(NamedTuple):
    at: int
    name: str
    """A source's id, or a mark."""


class Tagged(NamedTuple):
    text: str
    tags: list[Tag]


def opening(name: str) -> str:
    """How the comment for a tag begins."""
    return f"{name[1:-1].capitalize()}: " if name in ALL_MARKS else "Source: "


def initials(name: str) -> str:
    return FLAG if name in ALL_MARKS else name


def name_of(comment: Comment) -> str:
    """The tag that a comment stands for, or "" if it is an ordinary one."""
    names = ALL_MARKS if comment.initials == FLAG else re.findall(r"^S\d{1,9}$", comment.initials)
    return next((name for name in names if comment.text.startswith(opening(name))), "")


def pointer(quote: str, part: str) -> str:
    """The last paragraph of a comment that cannot stand on its own sentence, as that is in a header or the like."""
    return f"\nThis is about the {part}: “{quote}”"


def quote_of(comment: Comment) -> str:
    """The words that a comment's `pointer` gives, or "" if it has none."""
    found = re.search(r"(?s)\nThis is about the [a-z ]+: “(.+)”", comment.text)
    return found[1] if found else ""


def written(text: str, tags: list[Tag], *, in_table: bool) -> str:
    """A stretch's text on one line, with its tags."""
    parts, start = [], 0
    for at in sorted({each.at for each in tags}):
        names = {each.name for each in tags if each.at == at}
        ids = sorted(names.difference(ALL_MARKS), key=lambda id: int(id[1:]))
        parts += [text[start:at], f" [{', '.join(ids)}]" if ids else "", *(f" {e}" for e in ALL_MARKS if e in names)]
        start = at
    line = "".join([*parts, text[start:]]).replace("\n", BREAK)
    return line.replace("|", r"\|") if in_table else line


def parsed(line: str, own: str = "", *, in_table: bool = False) -> Tagged:
    """The reverse of `written`. What looks like a tag or like markup is only text if the stretch's `own` has it."""
    line = line.replace(r"\|", "|") if in_table else line
    line = line if BREAK in own else re.sub(r"<br ?/?>", "\n", line)
    line = line if "**" in own else re.sub(r"\*\*(?=\S)(.+?)\*\*", r"\1", line)
    line = line if "](" in own else re.sub(r"\[([^\[\]]+)\]\((https?://[^\s)]+)\)", r"\1 (\2)", line)
    text, tags, start = "", list[Tag](), 0
    for found in _tags_in(line := line.strip(), own):
        text, start = text + line[start : found.start()], found.end()
        tags += [Tag(len(text), name) for name in sentences.ids_in(found[0]) or [found[0].strip()]]
    whole = text + line[start:]
    lead, text = len(whole) - len(whole.lstrip()), whole.strip()
    places = (min(at - lead, len(text)) if at > lead else len(text) for at, _ in tags)
    return Tagged(text, [Tag(at, tag.name) for at, tag in zip(places, tags, strict=True)] if text else [])


def _tags_in(line: str, own: str) -> list[re.Match[str]]:
    """A line's tags. For each look-alike that the stretch's `own` text has, the one most like it is left out."""
    found = list(_TAG.finditer(line))
    for text in _TAG.finditer(own):
        if same := [each for each in found if each[0].strip() == text[0].strip()]:
            found.remove(max(same, key=partial(_shared_context, text)))
    return found


def _shared_context(one: re.Match[str], other: re.Match[str]) -> int:
    """How many characters before and after two matches are the same."""
    before = [each.string[: each.start()][::-1] for each in (one, other)]
    after = [each.string[each.end() :] for each in (one, other)]
    return len(commonprefix(before)) + len(commonprefix(after))  # noqa: RUF071
