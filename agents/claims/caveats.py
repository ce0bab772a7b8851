"""The notes on a run's computed figures and charts, as its answer gives them."""

from collections.abc import Iterable

from teamroom.agents.run.run import Run
from teamroom.workspace.citations import marking
from teamroom.workspace.journal.events import Chart, Claim


def for_answer(run: Run, answer: str, claims: Iterable[Claim], charts: Iterable[Chart]) -> list[str]:
    """A line for each note that the answer's references do not give.

    The notes are those of the results that claims rest on. Where none does, any of the run's may have been used.
    """
    results = {id: each for id, each in run.state.sources.items() if each.is_computed and not each.withdrawn}
    used = [claim.source for claim in claims if claim.source in results]
    sources = [results[id] for id in used or [id for found in run.state.retrievals for id in found] if id in results]
    notes = [(each.title, note) for each in sources for note in each.notes]
    notes += [(chart.file_name or chart.title, note) for chart in charts for note in chart.notes]
    return marking.notes_beside(answer, notes)
