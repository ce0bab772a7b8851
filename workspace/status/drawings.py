"""A chart through its life: as a run first drew it, and as refreshes have drawn it again."""

from collections.abc import Iterator
from typing import NamedTuple

from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import LAST, Journal


class Drawing(NamedTuple):
    first: ev.Chart
    latest: ev.Chart
    behind: list[str]
    """The run that first drew it, and those that this follows up."""


def every(journal: Journal, until: int = LAST) -> list[Drawing]:
    """The charts, the latest last. One replaces any with its title in its own run, or in a run that it follows up."""
    known, found = runs.summaries(journal), dict[int, Drawing]()
    for chart in journal.select("type = 'chart' AND seq <= ?", until):
        if not isinstance(chart, ev.Chart) or chart.run not in known or runs.is_undone(known, chart):
            continue
        namesakes = [each for each in found.values() if each.first.title == chart.title]
        if order := known[chart.run].started.refresh:
            found |= {
                each.first.seq: each._replace(latest=chart) for each in namesakes if each.first.seq in order.charts
            }
            continue
        behind = list(_lineage(known, chart.run))
        for each in (each for each in namesakes if each.first.run in behind):
            del found[each.first.seq]
        found[chart.seq] = Drawing(chart, chart, behind)
    return list(found.values())


def _lineage(known: dict[str, runs.Summary], run: str) -> Iterator[str]:
    left = dict(known)
    while summary := left.pop(run, None):
        yield run
        run = summary.started.parent or ""
