"""Charts whose values a model gave. It gives them again, and code looks for each new one in the evidence."""

from typing import NamedTuple

from msgspec.structs import replace

from teamroom.agents.refresh.computing import Failed
from teamroom.agents.refresh.evidence import Evidence
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.tools import passages
from teamroom.workspace.journal import events as ev
from teamroom.workspace.status import results
from teamroom.workspace.status.results import TypedChart
from teamroom.workspace.text.wording import listed, one_line


class ChartCase(NamedTuple):
    chart: ev.Chart
    sound: list[ev.Source]
    """Those of its sources that say what they did."""
    lost: list[ev.Source]
    passages: list[ev.Source]
    """What now stands for the lost ones."""

    def after(self, revisions: list[ev.Revised]) -> ev.Chart:
        """The chart with the data that these revisions have given it."""
        given = (each.charts[self.chart.title] for each in reversed(revisions) if self.chart.title in each.charts)
        return replace(self.chart, data=next(given, self.chart.data))


async def case(evidence: Evidence, typed: TypedChart) -> ChartCase:
    found = ChartCase(typed.drawing.latest, [], [], [])
    for fate in typed.fates:
        if not fate.is_outdated:
            found.sound.append(fate.carried or fate.source)
            continue
        labels = [bar.label for bar in found.chart.data if results.has_value(fate.source.text, bar.value)]
        successors = await evidence.successors(fate, " ".join([found.chart.title, *labels]))
        if isinstance(successors, Failed):
            found.lost.append(fate.source)
        elif [each.text for each in successors] == [fate.source.text]:
            found.sound.extend(successors)
        else:
            found.lost.append(fate.source)
            found.passages.extend(successors)
    return found


def draw(job: Job, case: ChartCase, revisions: list[ev.Revised], borne_out: str) -> list[str]:
    """Journal the chart as it now is, and return a line for any value that has no source.

    A value may also be one that was worked out in the document's sentences that are `borne_out`.
    """
    old, new, context = case.chart, case.after(revisions), tool_calls.context_of(job)
    shown = [job.state.sources[id] for each in revisions for id in each.shown]
    holders = results.holders(new.data, [*(passages.store(context, each) for each in case.sound), *shown])
    evidence = [borne_out, *(each.text for each in holders)]

    def is_unfound(bar: ev.Bar) -> bool:
        needs_a_source = bar not in old.data or any(results.has_value(each.text, bar.value) for each in case.lost)
        return needs_a_source and not any(results.has_value(text, bar.value) for text in evidence)

    unfound = [f"{one_line(bar.label, 40)} = {bar.value}" for bar in new.data if is_unfound(bar)]
    doubts = [f"No source was found for {listed(unfound)}."] if unfound else []
    kept = old.doubts if new.data == old.data else ()
    notes = dict.fromkeys([*kept, *(note for each in holders for note in each.notes), *doubts])
    rests_on = tuple(each.id for each in holders)
    job.emit(replace(new, notes=tuple(notes), doubts=tuple(dict.fromkeys([*kept, *doubts])), rests_on=rests_on))
    return [f"In the chart “{one_line(old.title, 80)}”: {each}" for each in doubts]
