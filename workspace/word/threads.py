"""People's comments on a Word file, each with the text that it is on and with its replies."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from teamroom.workspace.citations.syntax import ALL_MARKS
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import listed, one_line
from teamroom.workspace.word import comments, tags
from teamroom.workspace.word.layout import Layout, Span
from teamroom.workspace.word.markup import COMMENT_MARKS, ID, W
from teamroom.workspace.word.tracking import Tracker

FlagsOn = Callable[[str], list[tuple[str, str]] | None]
"""Gives each mark that a reply's words are to have, with its explanation, or None to leave the reply as it is."""


class Remark(NamedTuple):
    author: str
    text: str

    @property
    def words(self) -> tuple[str, str]:
        """Its author and its first paragraph. In an agent's reply, code adds the others."""
        return self.author, self.text.partition("\n")[0]


class Thread(NamedTuple):
    number: int
    span: Span
    remarks: tuple[Remark, ...]
    """The comment, and then its replies."""
    is_resolved: bool


def of(layout: Layout) -> list[Thread]:
    """The threads in the order of the text. One that was deleted with its text is none, and nor is a bare tag."""
    places, anchored = dict[str, list[int]](), set[str]()
    for mark, (_, place), _ in layout.marks():
        if mark.tag in COMMENT_MARKS:
            places.setdefault(mark.get(ID), []).append(place)
        if mark.tag == f"{W}commentReference" and next(mark.iterancestors(f"{W}del"), None) is None:
            anchored.add(mark.get(ID))
    found = [
        Thread(
            int(id) + 1,
            (min(places[id]), max(places[id])),
            tuple(Remark(each.author, each.text) for each in (comment, *comment.replies)),
            comment.is_resolved,
        )
        for id, comment in layout.threads.items()
        if id in anchored and id.isdecimal() and (comment.replies or not tags.name_of(comment))
    ]
    return sorted(found, key=lambda each: (each.span[0], each.number))


def reply(tracker: Tracker, layout: Layout, replies: dict[int, str], corrected: Collection[int]) -> None:
    """Reply to the comments with these numbers. In the `corrected` threads, that takes the place of the last reply."""
    numbers = [each.number for each in of(layout)]
    for number, text in replies.items():
        if number not in numbers:
            known = f"Its comments are {listed(list(map(str, numbers)))}." if numbers else "It has none."
            raise Problem(f"{layout.file.name} has no comment {number}. {known}")
        if number in corrected:
            withdraw_reply(layout, number)
        comments.reply(tracker, _comment(layout, number), text)


def mark_replies(layout: Layout, authors: Collection[str], flags_on: FlagsOn) -> None:
    """Give these authors' replies a line for each mark, between their words and their evidence."""
    openings = tuple(map(tags.opening, ALL_MARKS))
    for reply in (each for thread in layout.threads.values() for each in thread.replies if each.author in authors):
        words, *lines = reply.text.split("\n")
        if (flags := flags_on(words)) is not None:
            marks = [tags.opening(mark) + one_line(text, 2000) for mark, text in flags]
            if (wanted := [*marks, *(each for each in lines if not each.startswith(openings))]) != lines:
                comments.set_later_paragraphs(layout.file, reply, wanted)


def withdraw_reply(layout: Layout, number: int) -> None:
    comments.delete(layout.file, _comment(layout, number).replies.pop())


def _comment(layout: Layout, number: int) -> comments.Comment:
    return next(each for id, each in layout.threads.items() if id.isdecimal() and int(id) + 1 == number)
