"""The charts that the screen can show: the run's, and those that the person asks for."""

from dataclasses import dataclass, field

from teamroom.workspace import documents
from teamroom.workspace.citations import frequencies
from teamroom.workspace.citations.frequencies import Unit
from teamroom.workspace.files.versions import digest
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.events import Bar, Chart, ChartKind
from teamroom.workspace.text import reading

TOPS = (None, 10, 20, 50)


@dataclass(eq=False)
class Figure:
    """One chart, with the person's options for showing it."""

    title: str = ""
    data: list[Bar] = field(default_factory=list)
    file_name: str | None = None
    unit: Unit | None = None
    """What is counted. It is set only while the chart is kept up to date with its file."""
    top: int | None = None
    stop_words: bool = True
    hash: str = ""
    """The hash of the file's content when it was last counted."""
    is_whole: bool = False
    """Whether the file has been counted here, so that `data` has every bar."""
    common: frozenset[str] | None = None
    """The stop words of the file's language, once they are to be left out."""
    kind: ChartKind = "bar"
    axes: tuple[str, str] = ("", "")
    notes: tuple[str, ...] = ()

    @property
    def chart(self) -> Chart:
        """The chart as the person's options show it."""
        return Chart(
            title=self.heading, data=self.bars, unit=self.unit, kind=self.kind, axes=self.axes, notes=self.notes
        )

    @property
    def bars(self) -> list[Bar]:
        data = self.data if self.stop_words else [bar for bar in self.data if bar.label not in (self.common or ())]
        highest = sorted(range(len(data)), key=lambda at: -data[at].value)[: self.top]
        return [data[at] for at in sorted(highest)]

    @property
    def heading(self) -> str:
        options = ", ".join(
            filter(None, [f"top {self.top}" if self.top else "", "" if self.stop_words else "no stop words"])
        )
        return f"{self.title} ({options})" if options else self.title

    def count(self, folder: Folder, *, whole: bool = False) -> None:
        """Count the file again if it has changed.

        An agent's chart may hold only the top bars: `whole` gets them all.
        """
        if not (self.unit and self.file_name):
            return
        content = reading.read_bytes(folder.locate(self.file_name)[1], self.file_name)
        needs_stop_words = not self.stop_words and self.common is None
        if (hash := digest(content)) != self.hash or (whole and not self.is_whole) or needs_stop_words:
            from teamroom.workspace.text import language, stop_words

            text = documents.text_of(content, self.file_name)
            self.common = None if self.stop_words else stop_words.in_language(language.best_guess(text))
            self.data, self.is_whole, self.hash = frequencies.count(text, self.unit), True, hash
            self.title = frequencies.chart_title(self.file_name, self.unit)


class Figures:
    def __init__(self) -> None:
        self.all: list[Figure] = []
        self.at = 0
        self._from_runs: dict[int, Figure] = {}

    @property
    def shown(self) -> Figure | None:
        return self.all[self.at] if self.all else None

    def take(self, charts: list[Chart]) -> bool:
        """Bring the list up to date with the run's charts. False if nothing has changed."""
        seqs = {chart.seq for chart in charts}
        if seqs == self._from_runs.keys():
            return False
        gone = {self._from_runs.pop(seq) for seq in self._from_runs.keys() - seqs}
        self.all = [figure for figure in self.all if figure not in gone]
        for chart in charts:
            if chart.seq not in self._from_runs:
                if earlier := self.following(chart.file_name, chart.unit):
                    earlier.unit, earlier.title = None, f"{earlier.title}, earlier"
                figure = Figure(chart.title, chart.data, chart.file_name, chart.unit, chart.top, hash=chart.hash)
                figure.kind, figure.axes, figure.notes = chart.kind, chart.axes, chart.notes
                self._from_runs[chart.seq] = figure
                self.all.append(figure)
        self.at = max(len(self.all) - 1, 0)
        return True

    def following(self, file_name: str | None, unit: Unit | None) -> Figure | None:
        """The figure that is kept up to date with this count of this file, if any."""
        return next((each for each in self.all if unit and (each.file_name, each.unit) == (file_name, unit)), None)

    def show(self, figure: Figure) -> None:
        if figure not in self.all:
            self.all.append(figure)
        self.at = self.all.index(figure)
