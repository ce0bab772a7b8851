"""Where typed text would go. The composer shows this, and sending obeys it."""

import re
from typing import Literal, NamedTuple

from teamroom.tui.screen.state.bookmark import Quote
from teamroom.tui.screen.state.view import RunView
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.runs import RESUMABLE


class Addressed(NamedTuple):
    to: str
    """A member's or a worker's name as the run has it, everyone, or else the unknown name as it was typed."""
    words: str
    is_known: bool = True


class Route(NamedTuple):
    kind: Literal["command", "answer", "verdict", "comment", "steer", "goal", "unknown"]
    to: str
    """The command's name, or a member's or a worker's."""
    words: str


def route(text: str, view: RunView, quote: Quote | None, *, attaches: bool = False) -> Route:
    """`quote` is what is chosen in the reading view, if anything. With `attaches`, a leading @ is a file's."""
    text = text.strip()
    if found := re.fullmatch(r"/([a-z]+)[.!]?(?:\s+(.*))?", text, re.DOTALL | re.IGNORECASE):
        return Route("command", found[1].lower(), found[2] or "")
    if quote:
        return Route("comment", quote.file_name, text)
    to, words, is_known = Addressed(ev.EVERYONE, text) if attaches else addressed(text, view)
    is_named = is_known and words != text
    if view.ask and view.ask.seat:
        return Route("answer", view.ask.path[-1], text)
    if not is_known and view.run and text[0] == "@":
        return Route("unknown", to, text)
    if view.ask and view.ask.kind == "question" and not is_named:
        return Route("answer", view.ask.path[-1], text)
    if view.ask and not is_named and len(text.split(maxsplit=3)) < 3:
        return Route("verdict", view.ask.path[-1], text)
    if not is_steered(view):
        return Route("goal", "", text)
    return Route("steer", to, words) if is_known else Route("unknown", to, text)


def is_steered(view: RunView) -> bool:
    """Whether what is sent goes to the run on show, and does not start another."""
    return view.live or (view.status in RESUMABLE and not (view.is_check or view.is_table or view.is_refresh))


def addressed(text: str, view: RunView) -> Addressed:
    """Split text into its @ or # addressee and the rest. A name may hold spaces, so the longest that fits is taken."""
    if not re.match(r"@\S|#\w", text):
        return Addressed(ev.EVERYONE, text)
    for name in sorted([ev.EVERYONE, *handles(view)], key=len, reverse=True):
        if found := re.fullmatch(
            rf"{re.escape(name)}(?![\w-]|[./]\w)[:,]?\s*(.*)", text[1:], re.DOTALL | re.IGNORECASE
        ):
            return Addressed(name, found[1])
    name, *rest = text[1:].split(maxsplit=1)
    name, words = name.rstrip(":,"), "".join(rest)
    return Addressed(name, words, is_known=text[0] == "@" and view.workers.find(name) is not None)


def handles(view: RunView) -> dict[str, str]:
    """The name of each member and worker, with how it is written when they are addressed."""
    workers = {each.name: f"@{each.name}" for each in view.workers.by_step.values()}
    return workers | {node.path[-1]: node.handle for node in view.nodes.values()}


def attaches(text: str, folder: Folder, view: RunView) -> bool:
    """Whether the text starts with the @name of a file of the workspace or of the run's sources. It lists both."""
    from teamroom.workspace.sources.collection import source_files
    from teamroom.workspace.text import file_names

    first = "@" + text[1:].partition("@")[0]
    return text[0] == "@" and bool(file_names.named(first, [*folder.names(), *source_files(view.source_paths)], "@"))


def nobody(name: str, view: RunView) -> Problem:
    return Problem(f"Nobody in this run is called {name}, so nothing was sent. {suggest(name, handles(view))}".strip())
