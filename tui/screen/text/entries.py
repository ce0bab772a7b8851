"""An entry of a channel, as lines."""

from textual.content import Content

from teamroom.tui.screen.state import folds
from teamroom.tui.screen.state.transcript import Entry
from teamroom.tui.screen.text import markdown, paint
from teamroom.tui.screen.text.accents import Accent
from teamroom.workspace.text.wording import plural

FOLDED, UNFOLDED = 8000, 60_000
"""The characters of a message that are shown before it is opened, and after."""


def lines(entry: Entry, width: int, colours: dict[str, int], inside: list[folds.Part] | None) -> list[Content]:
    """Lay out an entry as lines. `inside` is what its fold holds, or None while that is closed."""
    if entry.kind == "notice":
        return paint.wrapped(paint.cited(paint.text(entry.text[:FOLDED], paint.TONES[entry.tone])), width)
    name = paint.speaker(entry.who, colours)
    to = paint.line(f"→ {entry.to}", paint.MUTED) if entry.to else None
    if step := paint.line(f"({entry.step})" * bool(entry.step), paint.MUTED):
        name, to = (name, paint.joined(to, step)) if to else (paint.joined(name, step), None)
    note = paint.line(entry.note, paint.TONES[entry.tone])
    if entry.kind == "message":
        heading = paint.joined(name, to, paint.joined(paint.text("·", paint.MUTED), note) if note else None)
        return [*paint.wrapped(heading, width), *_body(entry, width, FOLDED if inside is None else UNFOLDED)]
    arrow = paint.text("▸" if inside is None else "▾", paint.MUTED)
    gist = markdown.row(entry.text[:400].lstrip("# ")) if entry.kind == "aside" else paint.line(entry.text)
    gist = paint.cited(gist.stylize_before(paint.TONES["warning" if entry.tone == "warning" else "plain"]))
    if entry.kind == "aside" and inside is not None:
        return [paint.joined(arrow, name, to, note), *_body(entry, width, UNFOLDED)]
    if entry.kind == "aside":
        return [paint.joined(paint.joined(arrow, name, to, note), gist, between=": ").truncate(width, ellipsis=True)]
    head = paint.joined(arrow, name, gist).truncate(max(width - (2 if note else 0), 1), ellipsis=True)
    return [paint.joined(head, note), *(line for part in inside or () for line in _part(part, width))]


def _body(entry: Entry, width: int, most: int) -> list[Content]:
    text, more = entry.text.strip(), []
    if len(text) > UNFOLDED and entry.streaming:
        text = "…" + text[(len(text) - FOLDED) // FOLDED * FOLDED :]  # it moves in steps, so its blocks stay cached
    elif len(text) > most and not entry.streaming:
        how = "open this message for more" if most == FOLDED else "copy it, or see `teamroom log`"
        more = paint.wrapped(
            paint.text(f"… {plural(len(text) - most, 'more character')}: {how}", paint.MUTED), width - 2
        )
        text = text[:most]
    found = [*markdown.lines(text, width, 2, _verdicts(text, entry)), *(line.pad_left(2) for line in more)]
    if entry.streaming:
        found[-1] = Content("").join([found[-1], Content("▌")])
    return found


def _verdicts(text: str, entry: Entry) -> list[Accent]:
    if not entry.report:
        return []
    from teamroom.tui.screen.text import claims  # the checker is slow to load
    from teamroom.workspace.review import verdicts

    return list(map(claims.accent, verdicts.in_answer(text, entry.report)))


def _part(part: folds.Part, width: int) -> list[Content]:
    def muted(piece: str) -> Content:
        return paint.cited(paint.text(piece, paint.MUTED))

    text = part.text[:UNFOLDED] + ("…" if len(part.text) > UNFOLDED else "")
    blocks = paint.blocks(text, paint.diff if part.is_diff else muted)
    return [line.pad_left(2) for block in blocks for line in block(max(width - 2, 2))]
