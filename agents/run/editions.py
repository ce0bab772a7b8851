"""Keeping evidence current: a passage is withdrawn once its document no longer has it as it was read."""

import asyncio
import os
from pathlib import Path

from msgspec.structs import replace

from teamroom.agents.run.run import Run
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.sources import inventory
from teamroom.workspace.status import carrying
from teamroom.workspace.text.wording import listed, printable


async def withdraw_outdated(run: Run) -> None:
    """Withdraw each passage whose file or page has changed or gone, and tell the person."""
    outdated = await _from_changed_files(run) | _from_changed_pages(run)
    if not outdated:
        return
    run.evidence_found.clear()
    with run.services.journal.transaction():
        for source in outdated.values():
            run.emit(source)
        news = [each for each in outdated.values() if not _was_saved_by_agents(run, _outdated(each)[0])]
        if news and not run.refresh:
            run.emit(ev.Notice(level="warning", text=describe(news)))


async def _from_changed_files(run: Run) -> dict[str, ev.Source]:
    """The passages whose file no longer has them, marked as withdrawn, by id."""
    if not (sources := [each for each in run.state.sources.values() if each.origin and not each.withdrawn]):
        return {}
    ours = changed_by_agents(run, only_removed=True)  # what was merged or moved still rests on the file as it was read
    files = [each for source in sources for each in _by_file(source) if not _is_page(each) and each.origin not in ours]
    places = {origin: run.editions.place(origin) for origin in {each.origin for each in files}}
    found = await asyncio.to_thread(lambda: [(each, run.editions.fate(each, places[each.origin])) for each in files])
    fates = {each.id: fate for each, fate in found if fate}
    if changed := [each for each in sources if each.id in fates]:
        await _carry(run, changed)
    outdated = {}
    for source in changed:
        if run.state.sources[source.id] is source:  # or else it was carried, or another job was quicker
            origins = tuple(each.origin for each, fate in found if each.id == source.id and fate == fates[source.id])
            outdated[source.id] = replace(source, withdrawn=fates[source.id], outdated=origins if source.joined else ())
    return outdated


def _from_changed_pages(run: Run) -> dict[str, ev.Source]:
    """The passages whose web page has since been read with another text, marked as withdrawn, by id."""
    pages = [each for each in run.state.sources.values() if _is_page(each) and each.edition and not each.withdrawn]
    latest = {each.origin: each.edition for each in sorted(pages, key=lambda each: each.seq)}
    return {each.id: replace(each, withdrawn="changed") for each in pages if each.edition != latest[each.origin]}


def _is_page(source: ev.Source) -> bool:
    return "://" in source.origin


async def _carry(run: Run, sources: list[ev.Source]) -> None:
    """Keep the passages whose file has only moved, or has changed elsewhere."""
    carried = await asyncio.to_thread(carrying.carried, run.folder, sources)
    as_found = {each.id: each for each in sources}
    own = await asyncio.to_thread(
        lambda: [os.path.realpath(each) for each in (*run.options.sources, str(run.folder.root))]
    )
    with run.services.journal.transaction():
        for source in (each for each in carried if run.state.sources[each.id] is as_found[each.id]):
            # No new text is taken from a file that only the journal names, as that may have come from a stranger.
            is_at_hand = inventory.is_under(source.origin, own)
            run.emit(source if is_at_hand else replace(source, first_page=as_found[source.id].first_page))
            run.evidence_found.clear()


def describe(withdrawn: list[ev.Source]) -> str:
    """Say which documents have changed or gone, and which passages that withdraws."""
    said = {"changed": "has changed", "gone": "is gone"}
    fates = {origin: said[str(each.withdrawn)] for each in withdrawn for origin in _outdated(each)}
    names = {origin: origin if "://" in origin else Path(origin).name for origin in fates}
    changes = listed([f"{name} {fates[origin]}" for origin, name in names.items()])
    return f"Since it was read, {changes}. Withdrawn: {listed([each.id for each in withdrawn])}."


def changed_by_agents(run: Run, *, only_removed: bool = False) -> set[str]:
    """The origins of the workspace's files that this run has changed, and the person has not changed since."""
    root = os.path.realpath(run.folder.root)
    changes = (each for each in run.state.files.values() if not (only_removed and each.hash))
    return {printable(f"{root}/{each.file_name}") for each in changes if each.author != ev.PERSON}


def _by_file(source: ev.Source) -> list[ev.Source]:
    """A source, and a copy of it for each further file that it joins."""
    return [source, *(replace(source, origin=each.origin, edition=each.edition) for each in source.joined)]


def _outdated(source: ev.Source) -> tuple[str, ...]:
    return source.outdated or (source.origin,)


def _was_saved_by_agents(run: Run, origin: str) -> bool:
    """Whether a file is as an earlier run left it, so that its change is no news to the person."""
    path = run.editions.place(origin)
    if not path.is_relative_to(run.folder.root):
        return False
    name = path.relative_to(run.folder.root).as_posix()
    try:
        latest = run.files.versions.latest(name)
        return bool(latest and latest.author != ev.PERSON and latest.hash == digest(run.files.peek(name)))
    except Problem:
        return False
