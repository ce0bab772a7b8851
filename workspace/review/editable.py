"""The text of a file as agents edit it and the person reviews it: a text file's own, or that of a Word file."""

from __future__ import annotations

import asyncio
from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from teamroom.workspace import documents
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import Version, Versions
from teamroom.workspace.text import reading

if TYPE_CHECKING:  # python-docx is loaded only for a Word file
    from teamroom.workspace.word.editing import Contents
    from teamroom.workspace.word.tags import Describe
    from teamroom.workspace.word.threads import Thread
    from teamroom.workspace.word.tracking import Stamp

PROGRAM = "teamroom"
"""The author of the comments that code adds."""
LIKE_WORD = (".doc", ".docm", ".dot", ".dotx", ".dotm", ".odt", ".rtf")
"""Files that Word can save as a .docx."""


def is_word(name: str) -> bool:
    return name.lower().endswith(".docx")


def can_be_edited(name: str) -> bool:
    return is_word(name) or not name.lower().endswith((*documents.BINARY, *LIKE_WORD))


def advice(name: str) -> str:
    """How a file that cannot be edited could be made editable, or ""."""
    return "A copy that Word has saved as a .docx can be edited." if name.lower().endswith(LIKE_WORD) else ""


@lru_cache(8)
def word_contents(content: bytes, name: str) -> Contents:
    from teamroom.workspace.word import editing

    return editing.contents(content, name)


def word_contents_if_any(content: bytes | None, name: str) -> Contents | None:
    """None for anything but a Word file that can be edited."""
    with suppress(Problem):
        return word_contents(content, name) if content and is_word(name) else None
    return None


async def word_contents_soon(content: bytes | None, name: str) -> Contents | None:
    """The same, worked out in a thread. It is then cached."""
    return await asyncio.to_thread(word_contents_if_any, content, name) if is_word(name) else None


def threads(content: bytes | None, name: str) -> list[Thread]:
    """The comments that a file itself holds."""
    return contents.threads if (contents := word_contents_if_any(content, name)) else []


def newly_answered(before: bytes | None, now: bytes, name: str, authors: Collection[str]) -> set[int]:
    """The numbers of the comments whose last reply is by one of these authors, and was not there before."""
    known = {(each.remarks[0], each.remarks[-1].words, len(each.remarks)) for each in threads(before, name)}
    return {
        number
        for number, _, (first, *replies), _ in threads(now, name)
        if replies and replies[-1].author in authors and (first, replies[-1].words, len(replies) + 1) not in known
    }


def decode(content: bytes, name: str) -> str:
    return word_contents(content, name).text if content and is_word(name) else reading.decode(content, name)


def stamps(content: bytes | None, name: str) -> frozenset[Stamp]:
    """What the tracked changes that a file holds are known by."""
    return contents.stamps if (contents := word_contents_if_any(content, name)) else frozenset()


def encode(
    text: str, name: str, like: bytes, describe: Describe, author: str = PROGRAM, earlier: Collection[Stamp] = ()
) -> bytes:
    """The content `like`, changed to hold this text.

    In a Word file, citations and marks become comments, and the `earlier` changes are not the author's to undo.
    """
    if not is_word(name):
        return reading.encode(text, name, like=like)
    from teamroom.workspace.word import editing

    return editing.revised(like, name, text, author, describe, earlier)


def shown(content: bytes, name: str) -> str:
    """The text of any file, which is the one to edit if it has one."""
    if contents := word_contents_if_any(content, name):
        return contents.text
    is_binary = name.lower().endswith(documents.BINARY)
    return documents.text_of(content, name) if is_binary else reading.decode(content, name)


def of_version(store: Versions, version: Version) -> str:
    contents = word_contents_if_any(store.content(version.hash), version.name) if is_word(version.name) else None
    return contents.text if contents else store.text(version)
