"""Which saved results of queries, and which charts, are out of date."""

import math
from contextlib import suppress
from dataclasses import dataclass, field

from teamroom.workspace.citations import figures, quotes
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.status.drawings import Drawing
from teamroom.workspace.status.folders import Change, Folders
from teamroom.workspace.status.passages import Fate
from teamroom.workspace.status.records import Call, Item, Records

SCALES = (1, 1e3, 1e6, 1e9, 1e-3, 1e-6, 1e-9)


@dataclass
class Computed(Item):
    """What code can work out again, by making a call once more."""

    inputs: list[ev.Joined] = field(default_factory=list)
    is_awaiting_changes: bool = False
    """Whether a file that it waits for is to say something else, and not only to follow a move."""

    @property
    def is_stale(self) -> bool:
        return self.is_awaiting_changes or any(each.kind in ("changed", "gone") for each in self.changes)


@dataclass(kw_only=True)
class Result(Computed):
    """A query's result that was saved as a file."""

    call: Call
    is_edited: bool
    """Whether the person has changed the file, which is then left as it is."""

    @property
    def is_stale(self) -> bool:
        return super().is_stale and not self.is_edited


@dataclass(kw_only=True)
class Chart(Computed):
    """A chart of a table, of a query's result, or of a text's counts."""

    drawing: Drawing
    call: Call | None = None
    result: ev.Source | None = None


@dataclass
class TypedChart:
    """A chart whose values a model gave, with what has become of the passages that have them."""

    drawing: Drawing
    fates: list[Fate]


def saved(records: Records) -> list[Result]:
    """In the order that they were saved, each of which is noted as pending before the next is looked at."""
    calls, versions, found = {each.called.call: each for each in records.calls}, records.files.versions, []
    written = "type = 'file_changed' AND json_extract(body, '$.call') IS NOT NULL"
    changes = [each for each in records.journal.select(written) if isinstance(each, ev.FileChanged)] if calls else []
    latest = {each.file_name: each for each in changes}
    for name, change in sorted(latest.items(), key=lambda pair: pair[1].seq):
        call = calls.get(change.call or "")
        if not (call and call.called.name == "query_table" and records.journal.folder.has(name)):
            continue
        is_edited = True
        with suppress(Problem):
            is_edited = digest(records.files.peek(name)) not in {v.hash for v in versions.of(name) if v.is_by_agent}
        folders = records.folders(records.roots_of(change.run))
        result = Result(name, [change.run], folders, call=call, is_edited=is_edited)
        _add_inputs(records, result, inputs_of(records, call))
        if not is_edited and (result.is_stale or result.is_misplaced):
            records.pending[records.origin_of(name)] = result
        found.append(result)
    return found


def inputs_of(records: Records, call: Call) -> list[ev.Joined]:
    """The files that a query read. One that read what agents wrote left no source to tell."""
    source = records.source(next(iter(call.finished.sources), None), call.finished.seq)
    if source and source.query:
        return files_of(source)
    names = [call.arguments.get("file_name"), *(each.get("file_name") for each in call.arguments.get("tables") or [])]
    found = (records.files.versions.latest(str(name), call.called.seq) for name in names)
    return [ev.Joined(records.origin_of(each.name), each.hash) for each in found if each]


def files_of(source: ev.Source) -> list[ev.Joined]:
    return [ev.Joined(source.origin, source.edition), *source.joined]


def is_typed(chart: ev.Chart) -> bool:
    return not chart.file_name


def computed_chart(records: Records, drawing: Drawing) -> Chart | None:
    """None for a chart that rests on nothing that can be followed, such as the count of a text that agents wrote."""
    chart = drawing.latest
    made_by = list(dict.fromkeys([drawing.first.run, chart.run]))
    item = Chart(chart.title, made_by, records.folders(records.roots_of(chart.run)), drawing=drawing)
    if chart.rests_on is not None:  # its table is gone, and it says so
        return None
    if not chart.unit:
        item.call = _call_that_drew(records, chart)
        named = str(item.call.arguments.get("file_name")).strip("[] ").upper() if item.call else None
        item.result = result if (result := records.source(named, chart.seq)) and result.query else None
    inputs = files_of(item.result) if item.result else _charted_file(records, chart, item.folders)
    if not inputs or not (chart.unit or item.call):
        return None
    _add_inputs(records, item, inputs)
    return item


def typed_chart(records: Records, drawing: Drawing, folders: Folders) -> TypedChart:
    chart = drawing.latest
    if chart.rests_on is not None:
        sources = [source for id in chart.rests_on if (source := records.source(id, chart.seq))]
    else:
        shown = {each.id: each for each in records.stored if each.run in drawing.behind and each.seq < chart.seq}
        sources = holders(chart.data, [each for each in shown.values() if not each.withdrawn])
    return TypedChart(drawing, [records.fate(each, folders) for each in sources])


def holders(bars: list[ev.Bar], sources: list[ev.Source]) -> list[ev.Source]:
    """The passages that have these values. Of several with one value, those that name its label are meant."""
    found: dict[str, ev.Source] = {}
    for bar in bars:
        having = [each for each in sources if has_value(each.text, bar.value)]
        naming = [each for each in having if quotes.overlap(bar.label, f"{each.title} {each.location} {each.text}")]
        found |= {each.id: each for each in naming or having}
    return list(found.values())


def has_value(text: str, value: float) -> bool:
    """Whether a text has a number that rounds to this value, whatever its sign and scale."""
    decimals = len(f"{abs(value):f}".rstrip("0").partition(".")[2])
    half = 0.5 * 10**-decimals * 1.001
    return any(
        math.isclose(abs(each) / scale, abs(value), abs_tol=half) for each in figures.known(text) for scale in SCALES
    )


def _call_that_drew(records: Records, chart: ev.Chart) -> Call | None:
    own = (each for each in records.calls if each.called.name == "chart_table" and each.called.run == chart.run)
    around = [
        each for each in own if each.called.seq < chart.seq < each.finished.seq and each.called.step == chart.step
    ]
    return around[0] if around else None


def _charted_file(records: Records, chart: ev.Chart, folders: Folders) -> list[ev.Joined]:
    """The file that a chart names. It has no hash of a table that agents saved, but the journal has."""
    name = str(chart.file_name)
    version = records.files.versions.latest(name, chart.seq)
    if version and not version.personal and version.hash and chart.hash in ("", version.hash):
        return [] if chart.unit else [ev.Joined(records.origin_of(name), version.hash)]
    known = {**{each.origin: None for each in folders.files.values()}, **records.inventory.at(chart.seq)}
    fitting = [origin for origin in known if origin.endswith(f"/{name}")]
    same = [origin for origin in fitting if (seen := known[origin]) and seen.edition == chart.hash]
    in_workspace = [records.origin_of(name)] if records.journal.folder.has(name) else []
    return [ev.Joined(origin, chart.hash) for origin in [*same, *in_workspace, *fitting][:1] if chart.hash]


def _add_inputs(records: Records, item: Computed, inputs: list[ev.Joined]) -> None:
    changes: list[Change | None] = [
        item.folders.change_of(each.origin, each.edition) for each in inputs if each.edition
    ]
    awaited = records.awaited(each.origin for each in inputs)
    item.inputs, item.changes = inputs, list(filter(None, changes))
    item.waits_for, item.is_awaiting_changes = {each.name for each in awaited}, any(each.is_stale for each in awaited)
    item.is_misplaced = bool(awaited) or any(each.kind == "moved" for each in item.changes)
