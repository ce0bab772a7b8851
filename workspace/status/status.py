"""All that is out of date in a workspace."""

from dataclasses import dataclass, field
from functools import cached_property

from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.sources import evidence
from teamroom.workspace.status import documents, drawings, history, results, tables, unfollowed
from teamroom.workspace.status.documents import Document
from teamroom.workspace.status.drawings import Drawing
from teamroom.workspace.status.folders import Change
from teamroom.workspace.status.records import Item, Records
from teamroom.workspace.status.unfollowed import Unfollowed


@dataclass
class Status:
    records: Records
    items: list[Item]
    """Each comes after those that it is computed from."""
    unfollowed: list[Unfollowed] = field(default_factory=list)

    @property
    def stale(self) -> list[Item]:
        return [each for each in self.items if each.is_stale and not each.obstacles]

    @cached_property
    def causes(self) -> set[str]:
        """The origins of the sources whose change has put something out of date."""
        return {origin for each in self.items for origin in each.causes}

    @property
    def is_current(self) -> bool:
        """Whether nothing is out of date, and nothing out of reach. A missing file may have been deleted."""
        if any(each.problem for each in self.unfollowed):
            return False
        return not any(
            each.is_stale or each.obstacles or (isinstance(each, Document) and each.for_the_person)
            for each in self.items
        )


def of(journal: Journal, sources: ev.Names | None = None) -> Status:
    """`sources`, if given, stand for the paths that the runs had."""
    records = Records(journal, sources)
    filled = tables.every(records)
    records.pending |= {records.origin_of(each.name): each for each in filled if each.is_stale or each.is_misplaced}
    saved = results.saved(records)
    made_by_code = {each.name for each in (*filled, *saved)}
    checked = dict.fromkeys([*evidence.latest_reports(journal), *history.renamed(records.files)])
    names = [name for name in checked if name not in made_by_code]
    written = [document for name in names if (document := documents.of_file(records, name))]
    charts, alone = list[Item](), list[Item]()
    drawn = drawings.every(journal)
    last_with_title = {each.first.title: each for each in drawn}
    for drawing in drawn:
        home = next((each for each in written if is_drawn_for(drawing, each)), None)
        if not home and last_with_title[drawing.first.title] is not drawing:
            continue
        if not results.is_typed(drawing.latest):
            charts += filter(None, [results.computed_chart(records, drawing)])
        elif home:
            documents.add_chart(records, home, drawing)
        elif (document := documents.of_chart(records, drawing)).charts[0].fates:
            alone.append(document)
    unknown = [*unfollowed.unreadable(records, names), *unfollowed.lost(records, [*checked, *made_by_code])]
    return Status(records, [*filled, *saved, *charts, *written, *alone], unknown)


def is_drawn_for(drawing: Drawing, file: Item) -> bool:
    """Whether a chart was drawn by a run that wrote the file, or by a follow-up of that run."""
    return not set(file.made_by).isdisjoint(drawing.behind)


def drawings_of(item: Item) -> list[Drawing]:
    """The chart that an item is, or those that are revised with it."""
    if isinstance(item, results.Chart):
        return [item.drawing]
    return [each.drawing for each in item.charts] if isinstance(item, Document) else []


def is_a_file(item: Item) -> bool:
    return item.is_a_file if isinstance(item, Document) else not isinstance(item, results.Chart)


def changes(items: list[Item]) -> list[Change]:
    """What has become of these items' sources, each once."""
    found = {(each.origin, each.kind): each for item in items for each in (*item.obstacles, *item.changes)}
    return list(found.values())
