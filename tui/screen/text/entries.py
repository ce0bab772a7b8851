"""An entry of a channel, as lines."""

from datetime import UTC, datetime
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content

from teamroom.tui.screen.state import folds
from teamroom.tui.screen.state.entry import Entry
from teamroom.tui.screen.text import markdown, paint
from teamroom.tui.screen.text.accents import Accent
from teamroom.workspace.text.wording import plural

FOLDED, UNFOLDED = 8000, 60_000
"""The characters of a message that are shown before it is opened, and after."""
BRIEF = 4
"""The lines that are shown of a message that is one of many, before it is opened."""
THREAD = paint.text("│ ", "$text-primary")


class Setting(NamedTuple):
    """How an entry's surroundings bear on its layout."""

    inside: list[folds.Part] | None = None
    """What its fold holds, or None while that is closed."""
    is_alone: bool = False
    """Whether one worker is being followed, so that nothing need make room for others."""
    tail: int | None = None
    """How many lines each reply that is being written may take, if several are."""
    is_held_up: bool = False
    """Whether it is an answer that is on show above the composer."""
    follows_question: bool = False
    """Whether it comes straight after the message that it replies to."""
    gist: str = ""
    """What tells a hand-off's task from the others."""


def lines(entry: Entry, width: int, colours: dict[str, int], setting: Setting) -> list[Content]:
    """Lay out an entry as lines."""
    if entry.kind == "notice":
        return paint.wrapped(paint.cited(paint.text(entry.text[:FOLDED], paint.TONES[entry.tone])), width)
    if entry.kind != "message":
        return _folded(entry, width, colours, setting)
    if question := entry.question:
        asked = markdown.row(f"{question.speaker}: {question.text[:400]}").stylize_before(f"italic {paint.MUTED}")
        quoted = [] if setting.follows_question else [asked.truncate(width - 2, ellipsis=True)]
        return [THREAD + each for each in (*quoted, *_message(entry, width - 2, colours, setting))]
    return [
        *_message(entry, width, colours, setting),
        *(_replies(entry, width, colours) if setting.inside == [] else ()),
    ]


def answer(reply: Entry, width: int) -> list[Content]:
    """A reply to the person's question, with the verdicts on its claims."""
    return [*_body(reply, width, FOLDED, indent=0), *_flags(reply, width)]


def others_typing(count: int) -> Content:
    return paint.text(f"and {count} more are typing…", f"italic {paint.MUTED}")


def divider(width: int) -> Content:
    return paint.text(" new since you left ".center(width, "─"), "$text-accent")


def _message(entry: Entry, width: int, colours: dict[str, int], setting: Setting) -> list[Content]:
    is_closed = setting.inside is None
    if entry.streaming and is_closed and setting.tail is not None:
        return _tail(entry, width, colours, setting.tail)
    heading = paint.joined(_names(entry, colours), _clock(entry), _note(entry, "· "))
    if setting.is_held_up:
        return [paint.joined(heading, paint.text("· answers below", paint.MUTED))]
    body = _body(entry, width, FOLDED if is_closed else UNFOLDED)
    if entry.is_one_of_many and is_closed and not (setting.is_alone or entry.streaming) and len(body) > BRIEF + 1:
        body = [*body[:BRIEF], paint.text(f"  ▸ {plural(len(body) - BRIEF, 'more line')}", paint.MUTED)]
    return [*paint.wrapped(heading, width), *body, *(each.pad_left(2) for each in _flags(entry, width - 2))]


def _tail(entry: Entry, width: int, colours: dict[str, int], height: int) -> list[Content]:
    """The last lines of a reply that is being written beside others."""
    name = (
        _names(entry, colours).truncate(min(cell_len(entry.who) + 3, width // 3), ellipsis=True, pad=True).pad_right(1)
    )
    heading, margin = (
        ([paint.joined(_names(entry, colours), _clock(entry))], Content("  ")) if height > 3 else ([], name)
    )
    latest = markdown.ending(entry.text, max(width - margin.cell_length - 1, 2), height - len(heading))
    latest[-1] = Content("").join([latest[-1], Content("▌")])
    return [*heading, margin + latest[0], *(each.pad_left(margin.cell_length) for each in latest[1:])]


def _folded(entry: Entry, width: int, colours: dict[str, int], setting: Setting) -> list[Content]:
    inside = [] if setting.is_alone and entry.kind == "hand-off" and setting.inside is None else setting.inside
    arrow = paint.text("▸" if inside is None else "▾", paint.MUTED)
    head, note = paint.joined(arrow, _names(entry, colours)), _note(entry)
    tone = paint.TONES["warning" if entry.tone == "warning" else "plain"]
    if entry.kind == "deed":
        line = _noted(paint.joined(head, paint.cited(paint.line(entry.text, tone))), note, width)
        return [line, *(each for part in inside or () for each in _part(part, width))]
    if inside is not None:
        replies = [] if setting.is_alone else _replies(entry, width, colours)
        return [paint.joined(head, _clock(entry), note), *_body(entry, width, UNFOLDED), *replies]
    gist = paint.cited(markdown.row(setting.gist or entry.text[:400].lstrip("# ")).stylize_before(tone))
    if entry.kind == "aside":
        return [paint.joined(paint.joined(head, note), gist, between=": ").truncate(width, ellipsis=True)]
    return [_noted(paint.joined(head, _clock(entry), gist), note, width)]


def _noted(line: Content, mark: Content, width: int) -> Content:
    return paint.joined(line.truncate(max(width - (2 if mark else 0), 1), ellipsis=True), mark)


def _replies(entry: Entry, width: int, colours: dict[str, int]) -> list[Content]:
    return [THREAD + line for each in entry.replies for line in _message(each, width - 2, colours, Setting([]))]


def _names(entry: Entry, colours: dict[str, int]) -> Content:
    to = paint.line(f"→ {entry.addressee}", paint.MUTED) if entry.to else None
    return paint.joined(paint.speaker(entry.speaker, colours, entry.by.path[-1] if entry.by else entry.who), to)


def _note(entry: Entry, before: str = "") -> Content:
    return (
        paint.text(before, paint.MUTED) + paint.line(entry.note, paint.TONES[entry.tone]) if entry.note else paint.BLANK
    )


def _clock(entry: Entry) -> Content:
    """When it was said, with the day unless that is today."""
    if not entry.time:
        return paint.BLANK
    when = datetime.fromisoformat(entry.time).astimezone()
    is_today = when.date() == datetime.now(UTC).astimezone().date()
    return paint.text(f"{when:%H:%M}" if is_today else f"{when:%d %b %H:%M}", paint.MUTED)


def _flags(entry: Entry, width: int) -> list[Content]:
    """Why each flagged claim in a reply to a question is so. The run's answer has the reading view for that."""
    if not (entry.report and entry.report.question):
        return []
    from teamroom.tui.screen.text import claims

    flagged = (claims.verdict(each) for each in entry.report.claims if each.is_flagged)
    return [line for each in flagged for line in paint.wrapped(each, width)]


def _body(entry: Entry, width: int, most: int, indent: int = 2) -> list[Content]:
    text, more = entry.text.strip(), []
    if len(text) > UNFOLDED and entry.streaming:
        text = "…" + text[(len(text) - FOLDED) // FOLDED * FOLDED :]  # it moves in steps, so its blocks stay cached
    elif len(text) > most and not entry.streaming:
        how = "open this message for more" if most == FOLDED else "copy it, or see `teamroom log`"
        more = paint.wrapped(
            paint.text(f"… {plural(len(text) - most, 'more character')}: {how}", paint.MUTED), width - 2
        )
        text = text[:most]
    found = [*markdown.lines(text, width, indent, _verdicts(text, entry)), *(line.pad_left(indent) for line in more)]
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
