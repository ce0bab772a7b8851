"""A claim's verdict, as a sign on its sentence and as an account with its passage."""

from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace
from textual.content import Content

from teamroom.tui import describe
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.text.accents import Accent
from teamroom.workspace.citations import checking, marking, quotes
from teamroom.workspace.journal.events import Claim, Source
from teamroom.workspace.review.verdicts import Checked

ORDER = ("unsupported", "unknown_source", "uncited", "unchecked", "supported", "cancelled")


def state(claim: Claim) -> str:
    return "cancelled" if claim.dismissed else claim.verdict


def accent(checked: Checked) -> Accent:
    """A sign after the sentence. A flagged one is also underlined."""
    claim, style = checked.worst, paint.state_style(state(checked.worst))
    return Accent(
        *checked.span, f"underline {style}" if claim.is_flagged else "", describe.MARKS[state(claim)], f"bold {style}"
    )


def counts(claims: Iterable[Claim], *, spelt_out: bool = False) -> Content:
    """How many of these have each verdict, the worst first."""
    found = Counter(map(state, claims))
    names = {name: ("dismissed" if name == "cancelled" else name.replace("_", " ")) * spelt_out for name in ORDER}
    return paint.joined(
        *(paint.state(each, f"{found[each]} {names[each]}") for each in ORDER if found[each]), between="  "
    )


def verdict(claim: Claim) -> Content:
    return paint.state(state(claim), ": ".join(filter(None, [describe.verdict(claim), claim.reason])))


def passage(claim: Claim | None, source: Source, remark: str = "", lead_in: int = 160) -> Content:
    """A source's reference, notes and text, from `lead_in` characters before the words that the verdict rests on."""
    is_beside = claim and claim.quote and not quotes.find(claim.quote, "\n".join([source.text, *source.notes]))
    text, (start, end) = paint.text(checking.in_full(replace(source, notes=())) if is_beside else source.text), (0, 0)
    if claim:
        start, end = quotes.find(claim.quote, text.plain) or quotes.nearest(checking.words_of(claim.text), text.plain)
    text, cut = text.stylize("reverse", start, end), text.plain.rfind(" ", 0, max(start - lead_in, 0))
    heading = paint.text(f"[{source.id}] {marking.reference(source)}{remark}", "bold")
    notes = (paint.text(f"Note: {each}", "$text-warning") for each in source.notes)
    return paint.joined(
        heading, *notes, paint.text("…", paint.MUTED) + text[cut + 1 :] if cut > 0 else text, between="\n"
    )
