"""What a model is shown of a document that it is to revise, and the requests that show it."""

import re
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from teamroom.agents import prompts
from teamroom.agents.models import window
from teamroom.agents.models.messages import Request, Schema, Turn, examples, record, tokens
from teamroom.agents.refresh.charts import ChartCase
from teamroom.agents.refresh.evidence import Case
from teamroom.agents.tools import passages
from teamroom.workspace.citations import checking, quotes, sentences
from teamroom.workspace.citations.sentences import Sentence
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import listed, one_line

_TEXT: Schema = {"type": "string"}
_BARS: Schema = {"type": "array", "items": record(label=_TEXT, value={"type": "number"})}
_CHANGE = record(
    sentence={"type": "integer"}, why=_TEXT, place={"enum": ["instead", "after", "paragraph_after"]}, text=_TEXT
)
SCHEMA = record(
    searches={"type": "array", "items": _TEXT},
    changes={"type": "array", "items": _CHANGE},
    charts={"type": "array", "items": record(title=_TEXT, bars=_BARS)},
)
NUMBER = re.compile(r"⟨\d+⟩ ?")
LARGEST = 24_000
"""Tokens of a document's text, or of its new sources' passages, in one request."""
SMALL_PASSAGES = 1200
"""Tokens of passages that a small model is shown."""


class Unit(NamedTuple):
    """A sentence, a row or a line."""

    number: int
    sentence: Sentence
    claims: list[ev.Claim]
    is_persons: bool
    case: Case | None = None
    fault: str = ""
    """Why the judge did not pass it."""

    @property
    def is_in_doubt(self) -> bool:
        return bool(self.fault or (self.case and self.case.successors and not self.case.failure))

    @property
    def passages(self) -> list[ev.Source]:
        return self.case.passages if self.case else []


@dataclass
class Briefing:
    name: str
    text: str
    """The document without marks and references."""
    units: list[Unit]
    why: str
    """What has become of the sources."""
    new: list[ev.Source] = field(default_factory=list)
    """Passages of new sources, or in a mending those that the failed sentences were judged against."""
    loose: list[Case] = field(default_factory=list)
    """The statements in doubt that were read out of data or markup, and so are no unit of their own."""
    charts: list[ChartCase] = field(default_factory=list)

    def shown(self, units: list[Unit], *, with_charts: bool = True) -> list[ev.Source]:
        """The passages for these units, each once."""
        found = [source for each in units for source in each.passages]
        found += [source for each in self.loose for source in each.passages]
        found += [source for each in self.charts for source in each.passages if with_charts]
        return list({each.id: each for each in (*found, *self.new)}.values())


def room(model_window: int) -> int:
    return min(model_window // 4, LARGEST)


def parts(briefing: Briefing, model_window: int) -> list[list[Unit]]:
    """The document's units in stretches that fit one request, with their passages. Most documents are one."""
    found, size, counted = [list[Unit]()], 0, set[str]()
    for unit in briefing.units:
        more = tokens(unit.sentence.text) + sum(tokens(each.text) for each in unit.passages if each.id not in counted)
        if found[-1] and size + more > room(model_window) * 3 // 2:
            found.append([])
            size, counted = 0, set()
            more = tokens(unit.sentence.text) + sum(tokens(each.text) for each in unit.passages)
        found[-1].append(unit)
        size, counted = size + more, counted | {each.id for each in unit.passages}
    return found


def request(
    briefing: Briefing, units: list[Unit], model_window: int, *, with_charts: bool, may_search: bool
) -> Request:
    """For a capable model: a stretch of the document, with all that bears on it."""
    shown = briefing.shown(units, with_charts=with_charts)
    sections = [f"The sources. {briefing.why}", *(_as_data(each, room(model_window) // 2) for each in shown)]
    if units:
        is_whole = len(units) == len(briefing.units)
        title = f"The document, {briefing.name}:" if is_whole else f"A part of the document {briefing.name}:"
        sections.append(f"{title}\n{passages.quoted(_numbered(briefing.text, units))}")
    doubts = [f"⟨{each.number}⟩ {each.fault or _account(each.case)}" for each in units if each.is_in_doubt]
    doubts += [f"“{one_line(each.doubt.text, 400)}” {_account(each)}" for each in briefing.loose]
    if doubts:
        sections.append("\n".join(["In doubt:", *doubts]))
    if theirs := [f"⟨{each.number}⟩" for each in units if each.is_persons]:
        sections.append(f"The person wrote {listed(theirs, 200)}. A change to those is only passed on to them.")
    sections += [_chart_text(each.chart) for each in briefing.charts if with_charts]
    if not may_search:
        sections.append("Your searches have been made, and there can be no more. Give the changes.")
    turns = [Turn("user", "\n\n".join(sections), pinned=True)]
    return Request(prompts.render("revision"), turns, schema=SCHEMA, schema_name="revision")


def small_request(briefing: Briefing, unit: Unit) -> Request:
    """For a small model: one sentence that has failed the check, with no ids to copy."""
    sentence = sentences.strip_citations(unit.sentence.text)
    header = f"Its table's columns: {unit.sentence.header}\n" if unit.sentence.header else ""
    text = f"{header}Old sentence: {sentence}\n\nNew source:\n{_small_passages(small_evidence(briefing, unit))}"
    asked = _small("revision_small", text, record(sentence=_TEXT | {"maxLength": len(sentence) * 2 + 80}))
    return replace(asked, turns=[*examples("revision"), *asked.turns])


def small_evidence(briefing: Briefing, unit: Unit) -> list[ev.Source]:
    """The successors of a sentence's sources, or else the new passages that are nearest to it."""
    if unit.passages:
        return unit.passages
    words = checking.words_of(unit.sentence.text)
    return sorted(briefing.new, key=lambda each: -quotes.overlap(words, each.text))[:2]


def small_chart_request(briefing: Briefing, case: ChartCase) -> Request:
    text = f"{_small_passages([*case.passages, *briefing.new])}\n\n{_chart_text(case.chart)}"
    return _small("revision_chart", text, record(bars=_BARS | {"maxItems": len(case.chart.data) + 5}))


def _small(prompt: str, text: str, schema: Schema) -> Request:
    turns = [Turn("user", text, pinned=True)]
    return Request(prompts.render(prompt), turns, schema=schema, schema_name="revision", temperature=0, max_tokens=600)


def _small_passages(sources: list[ev.Source]) -> str:
    each_once = list({each.id: each for each in sources}.values())[:6]
    share = SMALL_PASSAGES // max(len(each_once), 1)
    return "\n\n".join(
        f"{one_line(each.title)}:\n{passages.with_notes(window.clip(each.text, share), ())}" for each in each_once
    )


def _as_data(source: ev.Source, most: int) -> str:
    return window.clip(passages.as_data(source), most)


def _numbered(text: str, units: list[Unit]) -> str:
    pieces, at = [], text.rfind("\n", 0, units[0].sentence.start) + 1
    for unit in units:
        pieces += [text[at : unit.sentence.start], f"⟨{unit.number}⟩ "]
        at = unit.sentence.start
    return "".join([*pieces, text[at : units[-1].sentence.end]])


def _account(case: Case | None) -> str:
    """What a sentence rested on, and what now stands for that."""
    assert case
    said = []
    for id, successors in case.successors.items():
        quote = next((each.quote for each in case.doubt.claims if each.source == id and each.quote), "")
        had = f" (it had “{one_line(quote, 200)}”)" if quote else ""
        now = ", ".join(each.id for each in successors)
        said.append(f"{id} is out of date{had}: see {now}" if now else f"the source of {id} is gone")
    return "; ".join(said) + "."


def _chart_text(chart: ev.Chart) -> str:
    bars = "; ".join(f"{one_line(bar.label, 80)} = {bar.value}" for bar in chart.data)
    unit = f" ({one_line(chart.axes[1], 80)})" if chart.axes[1] else ""
    return f"The chart “{chart.title}”{unit}: {bars}"
