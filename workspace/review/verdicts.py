"""The verdicts on a text's sentences, where they stand in it."""

from collections import defaultdict
from itertools import chain
from typing import NamedTuple

from msgspec.structs import replace

from teamroom.workspace.citations import checking, sentences
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.citations.syntax import MARKS
from teamroom.workspace.files.versions import Versions
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import diffs, revisions
from teamroom.workspace.review.diffs import Span
from teamroom.workspace.review.references import References
from teamroom.workspace.sources import evidence

_VERDICTS = {mark: verdict for verdict, mark in MARKS.items()}


class Checked(NamedTuple):
    """A sentence, with a claim for each source that it cites."""

    span: Span
    claims: list[ev.Claim]
    run: str = ""
    """The run that last checked it."""

    @property
    def worst(self) -> ev.Claim:
        return max(self.claims, key=lambda each: (each.is_flagged, each.verdict != "supported", bool(each.quote)))


def reports(journal: Journal, name: str) -> list[ev.Citations]:
    found = journal.select("type = 'citations' AND json_extract(body, '$.file_name') = ?", name)
    return [each for each in found if isinstance(each, ev.Citations)]


def sources(journal: Journal, found: list[ev.Citations]) -> dict[str, ev.Source]:
    """The sources by id, as they were known when the last of these reports was made."""
    until = max((each.seq for each in found if not each.restated), default=0)
    events = journal.select("type = 'source' AND seq < ?", until) if until else ()
    return References(journal).applied_to({each.id: each for each in events if isinstance(each, ev.Source)})


def in_file(journal: Journal, file: Unmarked, found: list[ev.Citations]) -> list[Checked]:
    """The latest verdict on each sentence of a file. A mark that no report explains, as in a copy, still counts.

    The claims come with their ids and spans in the file as it now is.
    """
    ends = {at: cut.strip() for at, cut in file.cuts if cut.startswith(" [")}
    left, known = _sentences(file.text) if found or ends else {}, list[Checked]()
    for report in reversed(found):
        if not set(left.values()).isdisjoint(claim.text for claim in report.claims):
            known += (new := _placed(report, _checked_text(journal, report), file.text, left))
            for each in new:
                left.pop(each.span, None)
    for span, text in left.items():
        if mark := ends.get(span[0] + len(text.rstrip("| "))):
            verdict = _VERDICTS.get(mark, "unsupported")
            known.append(Checked(span, [ev.Claim(text, None, verdict, "it is marked so in the file")]))
    dismissed = evidence.dismissed(journal)

    def as_it_stands(id: int, each: Checked) -> Checked:
        claims = [replace(claim, id=id, span=each.span) for claim in each.claims]
        return each._replace(claims=[checking.with_dismissal(claim, dismissed) for claim in claims])

    return [as_it_stands(id, each) for id, each in enumerate(sorted(known, key=lambda each: each.span), 1)]


def claims_in(journal: Journal, text: str, found: list[ev.Citations]) -> list[ev.Claim]:
    """The claims of `in_file` for a marked text, in one list."""
    return [claim for each in in_file(journal, Unmarked(text), found) for claim in each.claims]


def in_answer(text: str, report: ev.Citations) -> list[Checked]:
    """The verdicts on an answer, as it was given in the end or as it streamed, before code added citations."""
    is_final = all(claim.text == text[slice(*claim.span)] for claim in report.claims if claim.span)
    found = _placed(report, text if is_final else None, text, _sentences(text))
    return sorted(found, key=lambda each: each.span)


def _sentences(text: str) -> dict[Span, str]:
    return {(each.start, each.end): each.text for each in sentences.split(text)}


def _checked_text(journal: Journal, report: ev.Citations) -> str | None:
    versions = Versions(journal).of(str(report.file_name))
    return next((revisions.text_of(journal, each) for each in versions if each.version == report.version), None)


def _placed(report: ev.Citations, before: str | None, text: str, among: dict[Span, str]) -> list[Checked]:
    """A report's claims on these sentences of a text. Their spans are in `before`, if that text is known."""
    found, unplaced, wanted = list[Checked](), list[list[ev.Claim]](), set(among.values())
    for claims in checking.by_sentence(report.claims):
        first = claims[0]
        if before is None or first.span is None:
            unplaced.append(claims)
        elif first.text in wanted and among.get(span := diffs.moved(first.span, before, text)) == first.text:
            found.append(Checked(span, claims, report.run))
    taken = {each.span for each in found}
    return found + _by_words(report, unplaced, {span: each for span, each in among.items() if span not in taken})


def _by_words(report: ev.Citations, unplaced: list[list[ev.Claim]], among: dict[Span, str]) -> list[Checked]:
    """Place claims on a text that is no stored version, such as that of a Word file.

    Sentences with the same words take their verdicts in order. If their number has changed, each gets them all.
    """
    words_of = str if report.file_name else sentences.strip_citations
    spans, verdicts = defaultdict[str, list[Span]](list), defaultdict[str, list[list[ev.Claim]]](list)
    for span, sentence in among.items() if unplaced else ():
        spans[words_of(sentence)].append(span)
    for claims in unplaced:
        verdicts[words_of(claims[0].text)].append(claims)
    return [
        Checked(span, own[at] if len(own) == len(spans[words]) else list(chain(*own)), report.run)
        for words, own in verdicts.items()
        for at, span in enumerate(spans[words])
    ]
