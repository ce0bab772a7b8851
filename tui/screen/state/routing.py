"""Where typed text would go. The composer shows this, and sending obeys it."""

import re
from typing import Literal, NamedTuple

from teamroom.tui.screen.state.view import RunView
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.runs import RESUMABLE


class Route(NamedTuple):
    kind: Literal["command", "answer", "verdict", "steer", "goal"]
    to: str
    """The command's name, or a member's."""
    words: str


def route(text: str, view: RunView) -> Route:
    text = text.strip()
    if found := re.fullmatch(r"/([a-z]+)[.!]?(?:\s+(.*))?", text, re.DOTALL | re.IGNORECASE):
        return Route("command", found[1].lower(), found[2] or "")
    to, words = addressed(text, view)
    is_named = words != text and (to.casefold() == ev.EVERYONE or any(path[-1] == to for path in view.nodes))
    if view.ask and view.ask.kind == "question" and (view.ask.seat or not is_named):
        return Route("answer", view.ask.path[-1], text)
    if view.ask and not is_named and len(text.split(maxsplit=3)) < 3:
        return Route("verdict", view.ask.path[-1], text)
    if view.live or (view.status in RESUMABLE and not view.is_check):
        return Route("steer", to, words)
    return Route("goal", "", text)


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
