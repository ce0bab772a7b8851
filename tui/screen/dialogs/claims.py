"""A run's claims and sources, each beside its passage."""

from dataclasses import dataclass

from textual.app import ComposeResult
from textual.content import Content

from teamroom.tui import describe
from teamroom.tui.screen.dialogs.dialog import Dialog, Index
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import markdown, paint
from teamroom.tui.screen.widgets.scroller import Page
from teamroom.workspace.citations import checking, marking, quotes, sentences
from teamroom.workspace.journal.events import Claim, Source
from teamroom.workspace.sources import evidence
from teamroom.workspace.text.wording import one_line

TALK = "the talk"


@dataclass
class Item:
    source: Source | None
    claim: Claim | None = None
    where: str = ""


def items(view: RunView, chosen: str | None, before: str) -> tuple[list[Item], int]:
    """The browser's items (claims, then sources that no claim cites), and the index to start at.

    `chosen` is the id of a citation that was clicked, and `before` the text that led up to it.
    """
    found = [
        Item(view.sources.get(claim.source or ""), claim, name or "the answer")
        for name, claims in sorted(view.claims.items(), key=lambda each: each[0] is None)
        for claim in claims
    ]
    cited = {item.claim.source for item in found if item.claim}
    found += [Item(source) for id, source in view.sources.items() if id not in cited]
    if chosen not in view.sources:
        return found, next((at for at, item in enumerate(found) if item.claim and item.claim.source == chosen), 0)
    words = next((each.words for each in reversed(list(sentences.split(before[-2000:]))) if each.words), "")
    for at, item in enumerate(found):
        if item.source is view.sources[chosen] and (
            not words or (item.claim and words[-40:] in sentences.Sentence(item.claim.text, 0, 0).words)
        ):
            return found, at
    return [Item(view.sources[chosen], Claim(words, chosen, "unchecked"), TALK), *found], 0


class ClaimsBrowser(Dialog[Source | Claim]):
    """Lists claims and sources above their passages.

    It returns a source to reject or allow again, or a claim whose flag is to be dismissed or put back.
    """

    SCOPE = "claim"

    def __init__(self, found: list[Item], start: int, rejected: set[str]) -> None:
        super().__init__()
        self._items, self._start, self._rejected = found, start, rejected
        self._rows, self._detail = Index(*map(self._row, found)), Page()

    def compose(self) -> ComposeResult:
        with self.box("Claims and sources"):
            yield from (self._rows, self._detail)

    def on_mount(self) -> None:
        self._rows.highlighted = self._start

    def on_option_list_option_highlighted(self) -> None:
        self._detail.put([paint.block(self._passage(self._items[self._rows.highlighted or 0]))], from_start=True)

    def action_reject(self) -> None:
        if source := self._items[self._rows.highlighted or 0].source:
            self.answer(source)

    def action_dismiss_flag(self) -> None:
        item = self._items[self._rows.highlighted or 0]
        if item.claim and item.claim.verdict != "supported" and item.where != TALK:
            self.answer(item.claim)

    def _row(self, item: Item) -> Content:
        if item.claim:
            return paint.joined(paint.state(_state(item.claim)), markdown.row(one_line(item.claim.text)))
        assert item.source
        return paint.text(f"  [{item.source.id}] {one_line(item.source.location)}", paint.MUTED)

    def _passage(self, item: Item) -> Content:
        claim, source, parts = item.claim, item.source, list[Content]()
        if claim:
            verdict = ": ".join(filter(None, [describe.verdict(claim), claim.why]))
            parts += [
                markdown.row(claim.text[: paint.PIECE]),
                paint.joined(paint.state(_state(claim), verdict), paint.text(f"· in {item.where}\n", paint.MUTED)),
            ]
        if source:
            key = self.shell.keymap.shown("claim.reject")
            gone = f" · rejected ({key} takes it back)" if evidence.origin(source) in self._rejected else ""
            is_beside = claim and claim.quote and not quotes.find(claim.quote, source.text)
            text = paint.text(checking.in_full(source) if is_beside else source.text)
            start, end = _match(claim, text.plain) if claim else (0, 0)
            parts += [
                paint.text(f"[{source.id}] {marking.reference(source)}{gone}", "bold"),
                _around(text.stylize("reverse", start, end), start),
            ]
        return paint.joined(*parts, between="\n")


def _state(claim: Claim) -> str:
    return "cancelled" if claim.dismissed else claim.verdict


def _match(claim: Claim, passage: str) -> quotes.Span:
    return quotes.find(claim.quote, passage) or quotes.nearest(checking.words_of(claim.text), passage)


def _around(text: Content, start: int) -> Content:
    """The passage from shortly before `start`, so that the match is in view on a small screen."""
    cut = text.plain.rfind(" ", 0, max(start - 160, 0))
    return paint.text("…", paint.MUTED) + text[cut + 1 :] if cut > 0 else text
