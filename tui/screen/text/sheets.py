"""A document under review as lines: each part with its verdicts, changes and comments, and the notes beside it."""

from collections import Counter

from textual.content import Content

from teamroom.tui.screen.state.reading import Reading
from teamroom.tui.screen.state.sheet import Sheet, Thread
from teamroom.tui.screen.text import changes, claims, markdown, paint
from teamroom.tui.screen.text.accents import Accent, as_written, within
from teamroom.workspace.review import diffs
from teamroom.workspace.review.comments import Comment, State
from teamroom.workspace.review.diffs import Span
from teamroom.workspace.text.wording import one_line, plural

COMMENTS: dict[State, tuple[str, str]] = {
    "unsent": ("waiting", "not sent"),
    "sent": ("running", "sent"),
    "resolved": ("done", "resolved"),
    "put back": ("cancelled", "put back"),
    "unanswered": ("unchecked", "no change made"),
}
"""The sign and the words for each state of a comment."""


def part(sheet: Sheet, span: Span, width: int, chosen: Span | None, style: str, *, bracketed: bool) -> list[Content]:
    """A part's lines, with the sentences in `chosen` in `style`. One with changes is shown as it is written."""
    text, own = sheet.text[slice(*span)], sheet.changes_in(span)
    accents = [claims.accent(each) for each in sheet.checked_in(span)]
    accents += (
        [Accent(*each, style) for each in sheet.sentences_in(span) if diffs.overlap(each, chosen)]
        if chosen and chosen[0] < chosen[1]
        else []
    )
    for change in own:
        is_chosen = bool(chosen and diffs.overlap(change.span, chosen))
        shown = changes.accents([change], bracketed=bracketed, style=style * is_chosen)
        accents += [each._replace(start=_inside(each.start, span), end=_inside(each.end, span)) for each in shown]
    if own or not sheet.is_markdown:
        return paint.wrapped(as_written(text, within(accents, span)), width)
    return markdown.lines(text, width, accents=within(accents, span))


def comment(each: Comment, width: int) -> list[Content]:
    sign, words = COMMENTS[each.state]
    bar = paint.text("  ▏", "$text-accent")
    return paint.wrapped(
        paint.joined(paint.state(sign, f"{words}:"), paint.text(each.text[:2000], "italic")), width, bar, bar
    )


def thread(each: Thread, width: int) -> list[Content]:
    """A comment that a Word file holds, and its replies."""
    lines = []
    for at, (author, text) in enumerate(each.remarks):
        bar = paint.text("  ▏" + "  " * min(at, 1), paint.MUTED)
        who = paint.text(f"{author} (resolved):" if each.is_resolved and not at else f"{author}:", "bold")
        lines += paint.wrapped(paint.joined(who, paint.text(one_line(text, 2000), "italic")), width, bar, bar)
    return lines


def counts(sheet: Sheet) -> Content:
    tally = claims.counts(each.worst for each in sheet.checked)
    others = [
        plural(len(found), noun)
        for noun, found in (("change", sheet.changes), ("comment", [*sheet.comments, *sheet.threads]))
        if found
    ]
    return paint.joined(tally, *map(paint.text, others), between="  ")


def notes(reading: Reading, *, is_roomy: bool) -> list[Content]:
    """What there is to say of the choice: which change it is, and its claim's verdict and passages."""
    sheet, found = reading.sheet, list[Content]()
    if is_roomy and (own := reading.changes):
        numbers = ", ".join(str(sheet.changes.index(each) + 1) for each in own[:10])
        found.append(paint.text(f"Change {numbers} of {len(sheet.changes)}", "bold"))
    if checked := reading.claim:
        found.append(claims.verdict(worst := checked.worst))
        for claim in [worst, *(each for each in checked.claims if each is not worst)]:
            if source := sheet.sources.get(claim.source or ""):
                found.append(claims.passage(claim, source, lead_in=160 if is_roomy else 60))
    return found


def hint(sheet: Sheet, next_key: str, send_key: str) -> str:
    """What is left for the person to do, or ""."""
    states, flagged = Counter(each.state for each in sheet.comments), sum(e.worst.is_flagged for e in sheet.checked)
    if states["unsent"]:
        return f"{plural(states['unsent'], 'comment')} to send. Add more, or press {send_key}."
    left = [plural(len(sheet.changes), "change")] * bool(sheet.changes) + [plural(flagged, "flagged claim")] * bool(
        flagged
    )
    return f"To review: {' and '.join(left)}. Press {next_key} for the next." if left else ""


def _inside(place: int, span: Span) -> int:
    return min(max(place, span[0]), span[1])
