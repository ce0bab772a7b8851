"""The verdicts on a text's sentences, where they stand in it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from teamroom.workspace.citations import checking, sentences
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.citations.syntax import MARKS
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review.diffs import Span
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
    return {each.id: each for each in events if isinstance(each, ev.Source)}


def in_file(journal: Journal, file: Unmarked, found: list[ev.Citations]) -> list[Checked]:
    """The latest verdict on each sentence of a file. A mark that no report explains, as in a copy, still counts."""
    dismissed, ends = evidence.dismissed(journal), {at: cut.strip() for at, cut in file.cuts if cut.startswith(" [")}
    known = {each.span: each for each in placed(file.text, found)}
    for sentence in sentences.split(file.text) if ends else ():
        span, mark = (sentence.start, sentence.end), ends.get(sentence.start + len(sentence.text.rstrip("| ")))
        if mark and span not in known:
            verdict = _VERDICTS.get(mark, "unsupported")
            known[span] = Checked(span, [ev.Claim(sentence.text, None, verdict, "it is marked so in the file")])
    return [
        each._replace(
            claims=[checking.with_dismissal(claim, dismissed) for claim in each.claims] if dismissed else each.claims
        )
        for _, each in sorted(known.items())
    ]


def placed(text: str, found: Iterable[ev.Citations]) -> list[Checked]:
    """Each sentence of the text that these reports have, with its claims from the last one that does."""
    latest: dict[str, tuple[list[ev.Claim], str]] = {}
    for report in found:
        own = defaultdict[str, list[ev.Claim]](list)
        for claim in report.claims:
            own[claim.text].append(claim)
        latest |= {sentence: (claims, report.run) for sentence, claims in own.items()}
        if report.file_name is None:  # an answer is shown as it streamed, before code added citations
            latest |= {sentences.strip_citations(sentence): (claims, report.run) for sentence, claims in own.items()}
    found_in_text = sentences.split(text) if latest else ()
    return [Checked((each.start, each.end), *latest[each.text]) for each in found_in_text if each.text in latest]
