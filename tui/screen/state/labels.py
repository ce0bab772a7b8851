"""Short forms of tasks. A lead gives parallel steps nearly the same words, so their starts would all look alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile

from teamroom.workspace.text.wording import one_line, shorten

Words = tuple[str, ...]
NOTICED = 2 / 3
"""Two tasks look alike unless they differ within this share of what is shown."""
ROOMY = 28
"""With this many characters, a label keeps the first word of its task, which is usually the verb."""
CONTEXT = 5
"""The most shared words that such a label keeps before its own."""
BARE = 5
"""Fewer characters than this, such as a year, mean little without the word before them."""
LONGEST = 2000


class Labels:
    def __init__(self) -> None:
        self._tasks: dict[str, Words] = {}
        self._by_width: dict[int, dict[Words, str]] = {}

    def add(self, task: str) -> None:
        if task not in self._tasks:
            self._tasks[task], self._by_width = tuple(task[:LONGEST].split()), {}

    def of(self, task: str, width: int) -> str:
        if task not in self._tasks:
            return one_line(task, width)
        if width not in self._by_width:
            self._by_width[width] = dict(_labelled(set(self._tasks.values()), 0, width))
        return self._by_width[width][self._tasks[task]]


def _labelled(tasks: set[Words], start: int, width: int) -> Iterator[tuple[Words, str]]:
    """A label for each task, from its word `start` on. Those that still look alike lose the words that they share."""
    alike = defaultdict[str, set[Words]](set)
    for task in tasks:
        room = width - len(_lead(task, start, width))
        alike[" ".join(task[start:])[: int(room * NOTICED)]].add(task)
    ending = _shared(task[:start:-1] for task in tasks) if start else 0
    longest = max(len(" ".join(task[start : len(task) - ending])) for task in tasks)
    for group in alike.values():
        shared = min(_shared(group), min(map(len, group)) - 1)
        all_fit = all(len(" ".join(task)) <= width for task in group)
        if len(group) > 1 and shared > start and not all_fit:
            yield from _labelled(group, shared, width)
            continue
        for task in group:
            own = " ".join(task[start : len(task) - ending])
            yield (
                task,
                shorten(_with_context(task, start, width, longest) + (own.rstrip(",;:") if ending else own), width),
            )


def _with_context(task: Words, start: int, width: int, longest: int) -> str:
    """The lead, and the words just before `start` for which there is room beside the `longest` of what follows."""
    most = CONTEXT if width >= ROOMY else 1 if longest < BARE else 0
    for first in range(max(start - most, 0), start):
        if len(lead := _lead(task, first, width) + " ".join(task[first:start]) + " ") + longest <= width:
            return lead
    return _lead(task, start, width)


def _lead(task: Words, start: int, width: int) -> str:
    """What stands for the words before `start`."""
    if not start or width < ROOMY:
        return ""
    return f"{task[0]} " if start == 1 else f"{task[0]} … "


def _shared(tasks: Iterable[Words]) -> int:
    """How many words all of these start with."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*tasks, strict=False))))
