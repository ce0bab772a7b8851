"""Which lines of a new text are edits of which old ones, and which are new."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from teamroom.workspace.text import counting
from teamroom.workspace.word.layout import Line
from teamroom.workspace.word.rewording import differences
from teamroom.workspace.word.styles import BULLET

ALIKE = 0.3
"""The share of their words that two lines must have in common, for the one to be taken for an edit of the other."""
REACH = 100
"""How far from its expected place a line's edit is sought."""
MOVED = 3
"""The fewest words that must go from one paragraph to the next, for the first to count as split."""
STYLED = re.compile(rf" *(?:#{{1,6}}|{BULLET}) +")
_RULE = r"\|?(?: *:?-{3,}:? *\|)+(?: *:?-{3,}:?)? "


@dataclass
class Step:
    """Old lines, and the new ones in their place. Several on one side are paragraphs that are split or joined."""

    old: list[Line]
    new: list[str]


def steps(lines: list[Line], texts: list[str]) -> Iterator[Step]:
    """A step for every line of the old text and the new, in order. A label alone is no line, nor is a table's rule."""
    own = {line.text.strip() for line in lines}
    empty = re.compile("|".join({_RULE, *(line.pattern for line in lines if line.pattern)}))
    new = [each for each in texts if each.strip() in own or not empty.fullmatch(f"{each.strip()} ")]
    at = 0
    for first, last, new_first, new_last in differences([line.text for line in lines], new):
        yield from (Step([line], [line.text]) for line in lines[at:first])
        yield from _regrouped(list(_paired(lines[first:last], new[new_first:new_last])))
        at = last
    yield from (Step([line], [line.text]) for line in lines[at:])


def cells_of(text: str, like: Line) -> list[str] | None:
    """The text of each cell, without any label, if this could be a line of the same kind."""
    if like.kind == "row":
        cells = columns(text)
        return cells if len(cells) == len(like.cells) else None
    if like.pattern:
        return [text[found.end() :]] if (found := re.match(f" *{like.pattern}", text)) else None
    is_other_kind = (STYLED.match(text) and not STYLED.match(like.text)) or (is_row(text) and not is_row(like.text))
    return None if is_other_kind else [text]


def columns(text: str) -> list[str]:
    return re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", text.strip()))


def is_row(text: str) -> bool:
    return text.lstrip().startswith("|")


def _words(text: str) -> set[str]:
    return {word.casefold() for word in counting.words(text)}


def _paired(old: list[Line], new: list[str]) -> Iterator[Step]:
    """The most alike are paired first, as long as no two pairs cross."""
    before, after, scores = [_words(each.text) for each in old], list(map(_words, new)), []
    for at, words in enumerate(before):
        expected = at * len(new) // len(old)
        for other in range(max(expected - REACH, 0), min(expected + REACH, len(new))):
            score = 2 * len(words & after[other]) / max(len(words) + len(after[other]), 1)
            if score >= ALIKE and cells_of(new[other], old[at]) is not None:
                scores.append((-score, at, other))
    pairs = [(-1, -1), (len(old), len(new))]
    for _, at, other in sorted(scores):
        index = bisect_left(pairs, (at, other))
        if pairs[index - 1][0] < at < pairs[index][0] and pairs[index - 1][1] < other < pairs[index][1]:
            pairs.insert(index, (at, other))
    for (first, new_first), (last, new_last) in pairwise(pairs):
        yield from _in_order(old[first + 1 : last], new[new_first + 1 : new_last])
        yield from [Step([old[last]], [new[new_last]])] if last < len(old) else ()


def _in_order(old: list[Line], new: list[str]) -> Iterator[Step]:
    """Lines with little in common. One that is written anew still keeps its place and its style."""
    while old and new and cells_of(new[0], old[0]) is not None:
        yield Step([old.pop(0)], [new.pop(0)])
    yield from (Step([each], []) for each in old)
    yield from (Step([], [each]) for each in new)


def _regrouped(found: list[Step]) -> list[Step]:
    """The steps, with each paragraph that is only a part of its neighbour joined to that."""
    grouped: list[Step] = []
    for step in found:
        while grouped and _belong_together(grouped[-1], step):
            last = grouped.pop()
            step = Step(last.old + step.old, last.new + step.new)
        grouped.append(step)
    return grouped


def _belong_together(first: Step, second: Step) -> bool:
    pair, single = (first, second) if first.old and first.new else (second, first)
    old, new = first.old + second.old, first.new + second.new
    if not (pair.old and pair.new) or (single.old and single.new) or min(len(old), len(new)) > 1:
        return False
    if any(line.kind != "paragraph" or cells_of(text, line) is None for line in old for text in new):
        return False
    paragraphs = [each for line in old for each in line.cells[0].stretch.paragraphs]
    if any(one.getnext() is not other for one, other in pairwise(paragraphs)):
        return False
    was, now = _words(" ".join(line.text for line in pair.old)), _words(" ".join(pair.new))
    own, elsewhere = (_words(single.new[0]) - now, was) if single.new else (_words(single.old[0].text) - was, now)
    return len(own & elsewhere) >= max(min(MOVED, len(own)), len(own) * 2 / 3, 1)
