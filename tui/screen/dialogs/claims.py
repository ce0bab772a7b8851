"""A run's claims and sources, each beside its passage."""

from dataclasses import dataclass

from textual.app import ComposeResult
from textual.content import Content

from teamroom.tui import describe
from teamroom.tui.screen.dialogs.dialog import Dialog, Filter, Index
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import claims, markdown, paint
from teamroom.tui.screen.widgets.scroller import Page
from teamroom.workspace.citations import sentences
from teamroom.workspace.journal.events import Claim, Source
from teamroom.workspace.sources import evidence
from teamroom.workspace.text.wording import one_line

TALK = "the talk"


@dataclass
class Item:
    source: Source | None
    claim: Claim | None = None
    where: str = ""


@dataclass
class ToCorrect:
    source: Source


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
        named = (at for at, item in enumerate(found) if chosen and item.claim and item.claim.source == chosen)
        return found, next(named, min(range(len(found)), key=lambda at: _urgency(found[at]), default=0))
    words = next((each.words for each in reversed(list(sentences.split(before[-2000:]))) if each.words), "")
    for at, item in enumerate(found):
        if item.source is view.sources[chosen] and (
            not words or (item.claim and words[-40:] in sentences.Sentence(item.claim.text, 0, 0).words)
        ):
            return found, at
    return [Item(view.sources[chosen], Claim(words, chosen, "unchecked"), TALK), *found], 0


def _urgency(item: Item) -> int:
    """Lowest for a flagged claim, and next for one that is unchecked."""
    return (
        2
        if not item.claim or item.claim.dismissed
        else 0
        if item.claim.is_flagged
        else 1 + (item.claim.verdict == "supported")
    )


class ClaimsBrowser(Dialog[Source | Claim | ToCorrect]):
    """Lists claims and sources above their passages. Typing narrows them, by their words or their verdict.

    It returns a source to reject or allow again, a claim whose flag is to be dismissed or put back, or a source whose
    reference is to be corrected.
    """

    SCOPE = "claim"

    def __init__(self, found: list[Item], start: int, rejected: set[str]) -> None:
        super().__init__()
        self._all, self._items, self._start, self._rejected = found, found, start, rejected
        self._filter, self._rows, self._detail = Filter(), Index(*map(self._row, found)), Page()
        self._filter.placeholder, self._rows.can_focus = "Type words or a verdict to narrow these", False

    def compose(self) -> ComposeResult:
        with self.box("Claims and sources") as box:
            distinct = {
                (item.where, item.claim.id): item.claim for item in self._all if item.claim and item.where != TALK
            }
            box.border_title = paint.joined(
                paint.text("Claims and sources"), claims.counts(distinct.values()), between="  "
            )
            yield from (self._filter, self._rows, self._detail)

    def on_mount(self) -> None:
        self._rows.highlighted = self._start

    def on_text_area_changed(self) -> None:
        words = self._filter.words
        self._items = [item for item in self._all if all(_has(item, word) for word in words)]
        self._rows.set_options(map(self._row, self._items))
        self._rows.highlighted = 0 if self._items else None
        self.on_option_list_option_highlighted()

    def on_option_list_option_highlighted(self) -> None:
        shown = self._passage(item) if (item := self._chosen) else paint.text("Nothing matches.", paint.MUTED)
        self._detail.put([paint.block(shown)], from_start=True)

    def action_reject(self) -> None:
        if (item := self._chosen) and item.source:
            self.answer(item.source)

    def action_correct(self) -> None:
        if (item := self._chosen) and item.source:
            self.answer(ToCorrect(item.source))

    def action_dismiss_flag(self) -> None:
        if (item := self._chosen) and item.claim and item.claim.verdict != "supported" and item.where != TALK:
            self.answer(item.claim)

    @property
    def _chosen(self) -> Item | None:
        return self._items[self._rows.highlighted or 0] if self._items else None

    def _row(self, item: Item) -> Content:
        if item.claim:
            sign = paint.state(claims.state(item.claim), "(note)" if item.source and item.source.notes else "")
            return paint.joined(sign, markdown.row(one_line(item.claim.text)))
        assert item.source
        return paint.text(f"  [{item.source.id}] {one_line(item.source.location)}", paint.MUTED)

    def _passage(self, item: Item) -> Content:
        claim, source, parts = item.claim, item.source, list[Content]()
        if claim:
            where = paint.text(f"· in {item.where}\n", paint.MUTED)
            parts += [markdown.row(claim.text[: paint.PIECE]), paint.joined(claims.verdict(claim), where)]
        if source:
            key = self.shell.keymap.shown("claim.reject")
            gone = f" · rejected ({key} takes it back)" if evidence.is_from(source, self._rejected) else ""
            parts.append(claims.passage(claim, source, gone))
        return paint.joined(*parts, between="\n")


def _has(item: Item, word: str) -> bool:
    """Whether the item's text has the word, or its verdict begins with it: "supported" is not "unsupported"."""
    verdicts = [describe.verdict(item.claim), "flagged" * item.claim.is_flagged] if item.claim else []
    text = f"{item.claim.text if item.claim else ''} {item.where} {item.source.location if item.source else ''}"
    return word in text.casefold() or any(each.startswith(word) for each in verdicts)
