"""Fitting a conversation into a model's window."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

from teamroom.agents.models.messages import BYTES_A_TOKEN, Fact, Request, Turn, tokens
from teamroom.workspace.text.wording import one_line

STUB = 300
"""The characters that are kept of an old tool result."""
SHORTEST = 300
"""The tokens that the latest tool results always keep between them."""
LISTED = 200
"""The most turns that a summary looks back over."""


@dataclass(frozen=True)
class _Forgotten(Turn):
    """A placeholder for turns that `forget` dropped. It has their size, so a prompt is cut in the same places."""

    used: Counter[str] = field(default_factory=Counter, hash=False)
    weight: int = 0

    @cached_property
    def size(self) -> int:
        return self.weight


def clip(text: str, budget: int, *, keep_end: bool = False) -> str:
    """The text cut to about `budget` tokens, with a note of how much was left out."""
    if tokens(text) <= budget:
        return text
    if keep_end:
        return f"{clip(text, budget * 2 // 3)}\n{text[-budget * BYTES_A_TOKEN // 4 :]}"
    kept = text.encode("utf-8", "replace")[: budget * BYTES_A_TOKEN].decode("utf-8", "ignore")
    return f"{kept}\n[{len(text) - len(kept):,} more characters left out]"


def exceeds(text: str, window: int) -> bool:
    """Whether the text alone is more than the window holds, even at a generous four bytes a token."""
    return tokens(text) * BYTES_A_TOKEN // 4 > window


def size(request: Request) -> int:
    tools = sum(tokens(tool.description + json.dumps(tool.parameters)) for tool in request.tools)
    return tokens(request.system) + tools + sum(turn.size for turn in request.turns)


def fit(request: Request, window: int) -> Request:
    """The request cut down to fit the context window, with space for a reply.

    Old tool results are shortened, then old exchanges summed up in a line each. Pinned turns and the last exchange
    stay.
    """
    excess = size(request) - (window - min(window // 4, 8192))
    if excess <= 0:
        return request
    turns = [_held_by(turn, window) if turn.pinned else turn for turn in request.turns]
    excess -= sum(before.size - now.size for before, now in zip(request.turns, turns, strict=True) if now is not before)
    last = _last_reply(turns)
    spare = _spare(excess, window)
    for index, turn in enumerate(turns[:last]):
        if excess + spare > 0 and turn.role == "tool":
            turns[index] = _shortened(turn)
            excess -= turn.size - turns[index].size
    budget = min(window // 10, 2000) if excess > 0 else 0
    spare = _spare(excess, window)
    kept, dropped, dropping, place = list[Turn](), list[Turn](), False, 0
    for turn in turns[:last]:
        if turn.role != "tool":  # a result goes, or stays, with its call
            dropping = excess + spare + budget > 0 and not turn.pinned
        if dropping:
            excess, place = excess - turn.size, len(kept)
        (dropped if dropping else kept).append(turn)
    if dropped:
        kept.insert(place, summary := _summary(tuple(dropped), budget))
        excess += summary.size
    sizes = sorted(tokens(turn.text) for turn in turns[last:] if turn.role == "tool")
    most = _share(sizes, sum(sizes) - excess) if excess > 0 else None
    kept += [
        replace(turn, text=clip(turn.text, most)) if most and turn.role == "tool" else turn for turn in turns[last:]
    ]
    return replace(request, turns=kept)


def forget(turns: list[Turn], window: int) -> list[Turn]:
    """Drop the old turns that no prompt for this window will show again. `fit` gives the same prompt either way."""
    end, budget, margin = _last_reply(turns), window, LISTED
    while end and (margin > 0 or turns[end].role == "tool"):
        turn = turns[end := end - 1]
        margin -= budget < 0 and not turn.pinned
        budget -= min(turn.size, STUB // BYTES_A_TOKEN) if turn.role == "tool" else turn.size
    old = [_shortened(turn) for turn in turns[:end] if not turn.pinned]
    if len(old) < 2:
        return turns
    used = _used(old)
    tally = _Forgotten(
        "user", f"{_left_out(used)}.", facts=_facts(old), used=used, weight=sum(turn.size for turn in old)
    )
    return [*(turn for turn in turns[:end] if turn.pinned), tally, *turns[end:]]


def _held_by(turn: Turn, window: int) -> Turn:
    """A pinned turn, cut if no prompt could hold it."""
    return replace(turn, text=clip(turn.text, window // 3, keep_end=True)) if exceeds(turn.text, window) else turn


def _last_reply(turns: list[Turn]) -> int:
    return next((index for index in reversed(range(len(turns))) if turns[index].role == "assistant"), 0)


def _shortened(turn: Turn) -> Turn:
    if turn.role != "tool" or len(turn.text) <= 2 * STUB:
        return turn
    if (budget := STUB // BYTES_A_TOKEN) not in turn.cuts:
        turn.cuts[budget] = replace(turn, text=clip(turn.text, budget))
    return turn.cuts[budget]


def _spare(excess: int, window: int) -> int:
    """The tokens to cut beyond the excess, so that cuts are made in large steps.

    Between cuts the prompt's start stays the same: a server's prefix cache then hits, and the journal need not store a
    new summary at each turn.
    """
    return -excess % (window // 8) if excess > 0 else 0


def _share(sizes: list[int], budget: int) -> int | None:
    """The token limit for each of the latest results, or None if all fit. Long ones get what short ones do not use."""
    for index, each in enumerate(sizes):
        if each > (share := budget // (len(sizes) - index)):
            return max(share - 20, SHORTEST // len(sizes), 20)
        budget -= each
    return None


@lru_cache(16)  # between cuts, each prompt drops the same turns
def _summary(dropped: tuple[Turn, ...], budget: int) -> Turn:
    """Sum up the dropped turns: a count of each tool's use, what was made, read and found, and the latest turns.

    Code writes it, which costs no call and invents nothing.
    """
    head = "\n".join([f"{_left_out(_used(dropped))}.", *_listed(_facts(dropped), budget * 2 // 3)])
    calls, lines = {call.id: call for turn in dropped[-LISTED:] for call in turn.calls}, list[str]()
    budget -= tokens(head) + 10
    for turn in reversed(dropped[-LISTED:]):
        call = calls.get(turn.call_id)
        who = "You said: " if turn.role == "assistant" else ""
        if call:
            who = f"{call.name} {one_line(call.arguments, 70)} → "
        line = f"- {who}{one_line(turn.text, 110)}"
        if not turn.calls:
            if (budget := budget - tokens(line) - 1) < 0:
                break
            lines.append(line)
    return Turn("user", "\n".join([head, "The last of those turns:", *reversed(lines)]) if lines else head)


def _facts(turns: Sequence[Turn]) -> tuple[Fact, ...]:
    """Each of the turns' facts once, where it last stands."""
    return tuple(reversed(dict.fromkeys(fact for turn in reversed(turns) for fact in reversed(turn.facts))))


def _listed(facts: tuple[Fact, ...], budget: int) -> list[str]:
    """A line for each heading, with as many of its latest items as fit. What a short line leaves, a long one gets."""
    groups: dict[str, list[str]] = {}
    for heading, item in facts:
        groups.setdefault(heading, []).append(item)
    lines: dict[str, str] = {}
    for heading in sorted(groups, key=lambda heading: len(groups[heading])):
        items, room, shown = groups[heading], budget // (len(groups) - len(lines)), 0
        while shown < len(items) and (room := room - tokens(items[-shown - 1]) - 1) >= 0:
            shown += 1
        earlier = [f"{len(items) - shown:,} earlier ones"] if shown < len(items) else []
        lines[heading] = f"{heading}: {', '.join([*earlier, *items[len(items) - shown :]])}."
        budget -= tokens(lines[heading])
    return [lines[heading] for heading in groups]


def _used(turns: Sequence[Turn]) -> Counter[str]:
    used = Counter[str]()
    for turn in turns:
        used.update(turn.used if isinstance(turn, _Forgotten) else [call.name for call in turn.calls])
    return used


def _left_out(used: Counter[str]) -> str:
    return "Earlier turns are left out" + "".join(
        f"; {name} was called {count} times" for name, count in used.most_common(8)
    )
