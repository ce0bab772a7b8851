"""The live tree of teams and workers."""

from rich.cells import cell_len
from textual.content import Content

from teamroom.tui.screen.state import activity, tree
from teamroom.tui.screen.state.nodes import NodeView, Subject
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import paint, work
from teamroom.tui.screen.widgets.label import entitle
from teamroom.tui.screen.widgets.work_list import WorkList
from teamroom.workspace.journal.events import Names

MANY = 30
"""In a tree of more members than this, idle teams are closed."""
LONGEST_NAME = 28


class GraphTree(WorkList):
    SCOPE = "graph"

    def __init__(self) -> None:
        super().__init__()
        self._shut: dict[Names, bool] = {}
        self._stems: dict[Subject, str] = {}
        self._names, self._is_roomy, self._most = 0, True, 0

    def show(self, view: RunView, most: int) -> None:
        """`most` is the rows that it may take. It is as high as what it holds, within that."""
        self._view, self._most = view, most
        self._stems = tree.team(view, self._is_closed)
        widths = (len(stems) + 3 + cell_len(each.name) for each, stems in self._stems.items())
        self._names = min(max(widths, default=0), LONGEST_NAME)
        busy = [each for each in self._stems if not each.node.is_team and each.worker and each.worker.is_in_hand]
        wanted = len(self._stems) + 2
        self._is_roomy = 2 * len(busy) + 5 <= most
        if self._is_roomy and self.size.width - 2 < work.TABLE:
            wanted += max(len(busy), view.live)
        self.styles.height = min(wanted, most)
        self.put(view, self._stems)
        states = [work.state(view, each, self._now) for each in busy] if view.live else []
        counts = {"running": "busy", "waiting": "waiting", "stalled": "stalled"}
        tally = [paint.state(each, f"{states.count(each)} {counts[each]}") for each in counts if each in states]
        entitle(self, paint.text("Team"), paint.joined(*tally, between="  ") if len(states) > 1 else None)

    def row(self, subject: Subject, width: int) -> list[Content]:
        return work.member_row(
            self._view,
            subject,
            self._now,
            width,
            stems=self._stems[subject],
            names=self._names,
            is_closed=not subject.own and self._is_closed(subject.node),
            is_roomy=self._is_roomy,
        )

    def choose_a_stalled_worker(self) -> None:
        """Unless one is chosen already. If its team is closed, there is no row to choose."""
        stalled = activity.stalled(self._view, self._now)
        rows = [each for each in self.blocks if each.worker in stalled]
        if rows and self.chosen not in rows:
            self.choose(rows[0])

    def on_resize(self) -> None:
        if self._most:
            self.show(self._view, self._most)

    def action_fold(self) -> None:
        if self.chosen and self.chosen.node.is_team:
            self._shut[self.chosen.node.path] = not self._is_closed(self.chosen.node)
            self.show(self._view, self._most)

    def _is_closed(self, node: NodeView) -> bool:
        is_in_the_way = len(self._view.nodes) > MANY and len(node.path) > 1 and not node.in_hand
        return node.is_team and self._shut.get(node.path, is_in_the_way)
