"""A bar or line chart."""

from teamroom.agents.deliverables.base import Deliverable
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import Work
from teamroom.agents.tools.builtin.charts import chart_summary
from teamroom.workspace.journal.events import Contract


class Chart(Deliverable):
    name = "chart"

    def owed(self, job: Job) -> Contract:
        return Contract(chart=True)

    def missing(self, job: Job, owed: Contract, answer: str | None) -> list[str]:
        return ["No chart has been drawn."] if owed.chart and not job.log.work.charts else []

    def summary(self, work: Work) -> list[str]:
        return [chart_summary(chart) for chart in {chart.title: chart for chart in work.charts}.values()]
