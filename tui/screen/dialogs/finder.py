"""What the palette and the search list."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from textual.content import Content

from teamroom.tui.screen import keys
from teamroom.tui.screen.dialogs.picker import LISTED, Picker
from teamroom.tui.screen.state import folds
from teamroom.tui.screen.state.entry import Entry
from teamroom.tui.screen.state.transcript import Transcript
from teamroom.tui.screen.text import markdown, paint
from teamroom.workspace.folder import Folder

Hit = tuple[str, Entry, list[str]]
"""A channel, an entry in it, and the words that were sought."""
BEFORE = 16


def actions(keymap: keys.Keymap, scope: str, commands: dict[str, str]) -> list[tuple[str, Content]]:
    """The palette's rows: each action's id or /command with its label, the focused pane's actions first."""

    def row(name: str, about: str) -> Content:
        return paint.joined(paint.text(f"{name:<10}", "bold"), paint.text(about))

    def of(*scopes: str) -> list[tuple[str, Content]]:
        return [
            (
                action.id,
                row(keymap.shown(action.id), (f"{keys.title(scope).capitalize()}: " if scope else "") + action.about),
            )
            for scope in scopes
            for action in keys.of(scope)
            if action.id != "palette"
        ]

    own = [scope] if scope in keys.PANES and scope != "composer" else []
    slashes = [(f"/{name}", row(f"/{name}", about)) for name, about in commands.items()]
    return [*of(*own, ""), *slashes, *of(*(pane for pane in keys.PANES if pane not in own))]


def search(folder: Folder, transcript: Transcript, text: str) -> Picker[Hit]:
    return Picker("Search the messages", partial(_messages, folder, transcript), text)


def _messages(folder: Folder, transcript: Transcript, words: list[str]) -> list[tuple[Hit, Content]]:
    """The entries that have all the words, channel by channel, the latest first."""
    in_folds = folds.holding(folder, words)

    def matches(entry: Entry) -> bool:
        text = f"{entry.speaker} {entry.text}".casefold()
        return all(word in text for word in words) or not in_folds.isdisjoint(entry.more)

    def hits() -> Iterator[Hit]:
        for channel, entries in transcript.channels.items():
            found = filter(matches, reversed(entries))
            yield from ((channel, entry, words) for entry in islice(found, LISTED + 1))

    return [(hit, _row(hit, transcript.colours)) for hit in islice(hits(), LISTED + 1)]


def _row(hit: Hit, colours: dict[str, int]) -> Content:
    channel, entry, words = hit
    return paint.joined(
        paint.line(f"#{channel}", paint.MUTED),
        paint.speaker(entry.speaker, colours, entry.who),
        gist(entry.text, words),
    )


def gist(text: str, words: list[str]) -> Content:
    """A line of the text from shortly before the first of the words, which are highlighted."""
    folded = text.casefold()
    start = max(min((folded.index(word) for word in words if word in folded), default=0) - BEFORE, 0)
    row = markdown.row(("…" if start else "") + text[start : start + 200])
    for word in words:
        if (at := row.plain.casefold().find(word)) >= 0:
            row = row.stylize("bold underline", at, at + len(word))
    return row
