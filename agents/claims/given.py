"""What a run was given besides its sources: the person's own words, and what outside tools and programs returned."""

import re
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from teamroom.agents.claims import word_texts
from teamroom.agents.run.run import Run
from teamroom.agents.tools import builtin
from teamroom.agents.tools.builtin.charts import chart_summary
from teamroom.workspace.citations import sentences
from teamroom.workspace.citations.checking import SAID
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.citations.statements import Citable
from teamroom.workspace.documents.document import Document
from teamroom.workspace.files.versions import Version
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.events import PERSON, Citations, Source
from teamroom.workspace.review import editable, verdicts
from teamroom.workspace.sources import evidence
from teamroom.workspace.text import counting

INFORMATIVE = ("run_python", "read_skill", "chart_text", "list_documents", "list_sources")
"""The built-in tools whose results tell something new. The others give sources, or repeat the model's own words."""
LONGEST = 500_000
"""The characters of any one thing that count."""


def passages(run: Run) -> list[Source]:
    """All that was given, as passages that a claim can rest on. They have no id and no origin, and are not cited."""
    return [passage for title, text in _texts(run) for passage in _cut(title, text)]


def citable(run: Run) -> Citable:
    top, tools = run.state.logs.get(None), builtin.by_name()
    tried = [tools[name] for name in (top.work.attempted if top else ()) if name in tools]
    links_cite = bool(run.options.sources) or any(tool.delivers == "finding" for tool in tried)
    return Citable(run.state.sources, "\n".join(text for _, text in _texts(run)) if links_cite else "", links_cite)


def dictated(run: Run) -> set[tuple[str, ...]]:
    """The words of each whole sentence or quotation that the person has typed, other than a question."""
    pieces = (piece for text in said(run) for piece in re.split(r'[\n"“”„«»]|: ', text))
    found = (each.words for piece in pieces for each in sentences.split(piece))
    return {tuple(counting.words(each)) for each in found if not each.endswith(("?", "？"))}


def first_name(run: Run, name: str) -> str:
    """The name that a file had before the run moved it."""
    names = [name]
    while (former := run.state.moved_from.get(names[-1])) and former not in names:
        names.append(former)
    return names[-1]


def before_the_run(run: Run, name: str) -> str:
    """The file as the run found it, and the lines that the person has written in it since."""
    texts = list[str]()
    for each_name in dict.fromkeys([first_name(run, name), name]):
        versions = run.files.versions.of(each_name)
        texts += map(
            partial(editable.of_version, run.files.versions),
            [each for each in versions if each.seq < run.state.began][-1:],
        )
        for at, version in enumerate(versions):
            if version.seq > run.state.began and version.author == PERSON:
                texts.append(_added(run, version, versions[at - 1] if at else None))
    return "\n\n".join(texts)


def _added(run: Run, version: Version, last: Version | None) -> str:
    """The person's version of a file, less the sentences that they kept from an agent's draft of this run."""
    text = editable.of_version(run.files.versions, version)
    if last is None or last.seq < run.state.began or last.author == PERSON:
        return text
    kept = {each.text for each in sentences.split(editable.of_version(run.files.versions, last))}
    parts, at = [], 0
    for sentence in (each for each in sentences.split(text) if each.text in kept):
        parts.append(text[at : sentence.start])
        at = sentence.end
    return "".join([*parts, text[at:]])


def said(run: Run) -> list[str]:
    """What the person has typed. A message made of comments also quotes agents' text, which is left out."""
    state = run.state
    messages = [(each.started.goal, each.started.comments) for each in run.earlier]
    messages += [(run.goal, state.goal_comments), *((each.text, each.comments) for each in state.steers.values())]
    typed = [re.sub(r"(?m)^>.*", "", text) if comments else text for text, comments in messages]
    typed += [ask.answer for ask in state.asks.values()]
    return [*(each.text for each in run.history if each.sender == PERSON), *typed]


def _texts(run: Run) -> Iterator[tuple[str, str]]:
    """Each thing that was given, after a title for it."""
    state, tools = run.state, builtin.by_name()
    yield from ((SAID, text) for text in said(run))
    yield from (("The conversation so far", each.text) for each in run.history if each.sender != PERSON)
    yield from word_texts.remarks(run)
    yield from (("Standing instructions", text) for text in run.instructions.texts.values())
    at_work = {log.path[-1] for log in state.logs.values()}
    yield from (("An agent's role", role) for name, role in run.roles().items() if name in at_work and role)
    for each in state.told:
        if each.tool in INFORMATIVE or each.tool not in tools:
            yield f"What {each.tool} returned", each.text
    charts = (each for log in state.logs.values() for each in log.work.charts)
    yield from (("A chart of a table", chart_summary(each)) for each in charts if each.hash and not each.unit)
    recalled = [each.text for each in state.told if each.tool == "recall"]
    recalled += [text for log in state.logs.values() for text in log.recalled]
    for memory in run.services.memory.since(0) if recalled else ():
        if memory.kind == "note" and memory.seq < state.began and any(memory.text in text for text in recalled):
            yield "A note from an earlier run", memory.text


def adopt_cited(run: Run, name: str, text: str) -> None:
    """Make this run's own the sources that other runs have cited in a file, so that their citations still hold."""
    if not (unknown := set(sentences.ids_in(text)) - run.state.sources.keys()):
        return
    versions, adopted = run.files.versions, dict[str, Source]()
    last_by = {versions.run_of(each): each for each in versions.of(name) if each.author != PERSON}
    for other in runs.summaries(run.services.journal).values():
        if other.id != run.id and other.id in last_by:
            cited = unknown.intersection(sentences.ids_in(editable.of_version(versions, last_by[other.id])))
            known = evidence.known_to(run.services.journal, other.started) if cited else {}
            adopted |= {id: known[id] for id in sorted(cited) if id in known}
    for source in adopted.values():
        run.emit(replace(source, path=(), step=None))


def was_personal(run: Run, name: str) -> bool:
    """Whether the person has ever written in the file."""
    return any(each.personal for known_as in {name, first_name(run, name)} for each in run.files.versions.of(known_as))


def reports_on(run: Run, name: str) -> list[Citations]:
    """The reports of the runs that wrote in a file, under its name or the one that it had before this run."""
    found = (
        each for known_as in {name, first_name(run, name)} for each in verdicts.reports(run.services.journal, known_as)
    )
    return sorted((each for each in found if not each.read_only), key=lambda each: each.seq)


def own_words(run: Run, name: str) -> str:
    """A file of the person's as the run found it, less the claims that agents made in it. Else it is empty."""
    text = Unmarked(before_the_run(run, name)[:LONGEST]).text if was_personal(run, name) else ""
    for sentence in {claim.text for report in reports_on(run, name) for claim in report.claims} if text else ():
        text = text.replace(sentence, "")
    return text


def earlier_text(run: Run, name: str) -> list[Source]:
    """What the person had written in a file, as passages on which agents' rewording of it can rest."""
    return _cut(f"What the person wrote in {name}", own_words(run, name))


def _cut(title: str, text: str) -> list[Source]:
    found = Document([text[:LONGEST]]).passages()
    return [Source(id="", title=title, location=title, text=passage.text) for passage in found]
