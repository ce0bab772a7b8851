"""Where typed text would go. The composer shows this, and sending obeys it."""

import re
from typing import Literal, NamedTuple

from teamroom.tui.screen.state.bookmark import Quote
from teamroom.tui.screen.state.view import RunView
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.runs import RESUMABLE


class Route(NamedTuple):
    kind: Literal["command", "answer", "verdict", "comment", "steer", "goal"]
    to: str
    """The command's name, or a member's."""
    words: str


def route(text: str, view: RunView, quote: Quote | None) -> Route:
    """`quote` is what is chosen in the reading view, if anything."""
    text = text.strip()
    if found := re.fullmatch(r"/([a-z]+)[.!]?(?:\s+(.*))?", text, re.DOTALL | re.IGNORECASE):
        return Route("command", found[1].lower(), found[2] or "")
    if quote:
        return Route("comment", quote.file_name, text)
    to, words = addressed(text, view)
    is_named = words != text and (to.casefold() == ev.EVERYONE or any(path[-1] == to for path in view.nodes))
    if view.ask and view.ask.kind == "question" and (view.ask.seat or not is_named):
        return Route("answer", view.ask.path[-1], text)
    if view.ask and not is_named and len(text.split(maxsplit=3)) < 3:
        return Route("verdict", view.ask.path[-1], text)
    return Route("steer", to, words) if is_steered(view) else Route("goal", "", text)


def is_steered(view: RunView) -> bool:
    """Whether what is sent goes to the run on show, and does not start another."""
    return view.live or (view.status in RESUMABLE and not (view.is_check or view.is_table))


def addressed(text: str, view: RunView) -> tuple[str, str]:
    """Split text into its @ or # addressee and the rest. A name may hold spaces, so the longest that fits is taken."""
    if not re.match(r"[@#]\w", text):
        return ev.EVERYONE, text
    for name in sorted({path[-1] for path in view.nodes}, key=len, reverse=True):
        if found := re.fullmatch(rf"{re.escape(name)}(?![\w-])[:,]?\s*(.*)", text[1:], re.DOTALL | re.IGNORECASE):
            return name, found[1]
    name, *words = text[1:].split(maxsplit=1)
    if text[0] == "@" and re.search(r"\w[./]\w", name):  # an attached file
        return ev.EVERYONE, text
    return name.rstrip(":,"), "".join(words)
