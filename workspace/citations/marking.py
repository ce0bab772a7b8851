"""What code writes into a checked text: citations that hold, a mark on each claim that fails, and the references."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from operator import itemgetter
from pathlib import PurePath

import regex
from msgspec.structs import replace

from teamroom.workspace.citations import checking, sentences
from teamroom.workspace.citations.plain import LIST, Unmarked, unlisted
from teamroom.workspace.citations.statements import Statement
from teamroom.workspace.citations.syntax import MARKS, REJECTED
from teamroom.workspace.journal.events import Claim, Source
from teamroom.workspace.text.wording import one_line

HEADING = "References"
WITHDRAWN = {"changed": "an earlier version", "gone": "no longer there"}
_REMARK = regex.compile(rf" \((?:{'|'.join(WITHDRAWN.values())})\)$")
_PROSE = regex.compile(
    r"(?i)(?!(?:requirements|constraints|robots|cmakelists).*\.txt$).*\.(?:md|markdown|txt|text|docx)"
)
LEAD_IN = 30
"""Characters before a mark by which it is known again."""
Edit = tuple[int, int, str]
"""The start and end of a stretch of text, and what takes its place."""


@dataclass(frozen=True)
class Finding:
    """The outcome of checking one statement."""

    statement: Statement
    claims: list[Claim]
    """A claim for each source that it cites or rests on. It has none if it states no fact."""
    citation: tuple[str, ...] = ()
    """The ids that it should cite, where those are not the ones that it does."""


class Draft:
    """A text without what code wrote in it. Marks and lists of references that code did not write are kept."""

    def __init__(self, whole: str, sources: Mapping[str, Source], before: str = "", flagged: Collection[str] = ()):
        """`before` is the file as the person last had it, and `flagged` the sentences that code has ever marked."""
        self._file, self._sources = Unmarked(whole), sources
        self.text = self._file.text
        lists, self.foreign_ids = _own_lists(before, sources)
        by_code = _marks_by_code(self._file, Unmarked(before), flagged)
        self._kept = [
            (at, cut)
            for at, cut in self._file.cuts
            if any(each in cut for each in lists) or (cut.startswith(" [") and at not in by_code)
        ]

    def marked(self, findings: list[Finding], *, is_answer: bool = False) -> tuple[str, list[Claim]]:
        """The text with its citations, marks and references, and its claims as they then read and stand."""
        edits, claims = self._edits(findings), list[Claim]()
        file = Unmarked(_listed(_edited(self.text, edits), self._sources, self.foreign_ids, is_answer=is_answer))
        ends, rewritten = [end for _, end, _ in edits], {(start, end): new for start, end, new in edits if start < end}
        shifts = list(accumulate((len(new) - (end - start) for start, end, new in edits), initial=0))
        for finding in findings:
            sentence = finding.statement.sentence
            text = rewritten.get((sentence.start, sentence.end), sentence.text)
            start = file.place_of(sentence.start + shifts[bisect_right(ends, sentence.start)])
            span = (start, start + len(text)) if sentence.end else None
            claims += [replace(claim, text=text, span=span) for claim in finding.claims]
        return file.whole, claims

    def cited(self, findings: list[Finding]) -> str:
        """The text with the citations that hold, and nothing else added."""
        return _edited(self.text, self._edits([each for each in findings if each.citation]))

    def _edits(self, findings: list[Finding]) -> list[Edit]:
        edits = [(at, at, cut) for at, cut in self._kept]
        for finding in (each for each in findings if each.statement.can_be_marked):
            sentence = finding.statement.sentence
            holds_own_mark = any(sentence.start < at <= sentence.end and cut[0] == " " for at, cut in self._kept)
            end, mark = _place_of_mark(sentence.start, sentence.text), _mark(finding.claims)
            if finding.citation and not holds_own_mark:
                edits.append((sentence.start, sentence.end, citing(sentence.text, finding.citation)))
            elif (end, mark) not in self._kept:
                edits.append((end, end, mark))
        return sorted(edits, key=lambda edit: edit[:2])


def can_mark(file_name: str) -> bool:
    """Whether the file is prose. Citations and marks would break code, data or markup."""
    return bool(_PROSE.fullmatch(PurePath(file_name).name))


def reference(source: Source) -> str:
    """A source's author, title, date and location on one line, as far as they are known."""
    if source.query:  # only the SQL is cut short, so that every file is named
        return " ".join(source.location.removesuffix(source.query.sql).split()) + f" {one_line(source.query.sql, 300)}"
    about = source.reference
    title = "" if source.location.startswith(about.title) else about.title
    return ", ".join(one_line(part, 300) for part in (about.author, title, about.date, source.location) if part)


def references(sources: list[Source], *, with_queries: bool = False) -> list[str]:
    """A line for each edition of a document, with the ids of its passages and then their pages or lines.

    A query's result is described in words, unless it is to be given `with_queries`.
    """
    documents = defaultdict[tuple[str, str, str], list[Source]](list)
    for source in sorted(sources, key=lambda source: int(source.id[1:])):
        documents[source.origin, checking.document_of(source), edition_of(source)].append(source)
    lines = []
    for first, *others in documents.values():
        places = dict.fromkeys(found[1] for each in (first, *others) if (found := checking.PLACE.search(each.location)))
        places = {} if first.is_computed else places
        named = first.description if first.description and not with_queries else reference(first)
        line = ", ".join([named, *(one_line(place) for place in list(places)[1:])])
        line = regex.sub(r", page (?!.*, page )", ", pages ", line) if len(places) > 1 else line
        lines.append(f"- [{', '.join(each.id for each in (first, *others))}] {line}{noted(first)}{remark(first)}")
    return lines


def edition_of(source: Source) -> str:
    """What tells a withdrawn edition of a document from the others. It is empty for the current one."""
    return f"{source.withdrawn} {source.edition}" if source.withdrawn else ""


def noted(source: Source) -> str:
    """What follows the reference to a source that has notes."""
    return f" (Note: {' '.join(source.notes)})" if source.notes else ""


def notes_beside(text: str, notes: Iterable[tuple[str, str]]) -> list[str]:
    """A line for each of these notes, given after its file's name, that the text does not have already."""
    return list(dict.fromkeys(f"Note on {one_line(name)}: {note}" for name, note in notes if note not in text))


def remark(source: Source) -> str:
    """What follows the reference to a source that has been withdrawn."""
    return f" ({WITHDRAWN[source.withdrawn]})" if source.withdrawn else ""


def relisted(text: str, sources: Mapping[str, Source]) -> str:
    """A marked text with its references brought up to date with what it cites."""
    own, foreign = _own_lists(text, sources)
    return _listed(unlisted(text, own), sources, foreign, is_answer=False)


def with_current_references(text: str, sources: Mapping[str, Source]) -> str:
    """A marked text in which code's references give each document as it is now called. Nothing else is changed."""

    def current(line: str) -> str:
        cited = [sources[id] for id in sentences.ids_in(line) if id in sources]
        if not (cited and cited[0].references and _is_by_code(line, sources)):
            return line
        remark = found[0] if (found := _REMARK.search(line)) else ""
        return references([replace(each, withdrawn=None) for each in cited])[0] + remark

    return str(LIST.sub(lambda found: "\n".join(map(current, found[0].split("\n"))), text))


def remarked(text: str, claims: list[Claim]) -> str:
    """A marked text with the marks of these claims brought up to date, and nothing else changed.

    Their spans are in this text.
    """
    file, groups = Unmarked(text), checking.by_sentence(claims)
    marks = {_place_of_mark(own[0].span[0], own[0].text): _mark(own) for own in groups if own[0].span}
    others = [(at, cut) for at, cut in file.cuts if not (at in marks and cut.startswith(" ["))]
    return _edited(file.text, [(at, at, new) for at, new in sorted([*marks.items(), *others], key=itemgetter(0))])


def _edited(text: str, edits: list[Edit]) -> str:
    parts, at = [], 0
    for start, end, new in edits:
        parts += [text[at:start], new]
        at = end
    return "".join([*parts, text[at:]])


def _place_of_mark(start: int, sentence: str) -> int:
    """A mark follows its sentence, or stands in the last cell of a table's row."""
    return start + len(sentence.rstrip("| "))


def _mark(claims: list[Claim]) -> str:
    """What is to follow the sentence of these claims."""
    return "".join(f" {mark}" for mark in marks_for(claims))


def marks_for(claims: list[Claim]) -> list[str]:
    return sorted({REJECTED if each.rejected else MARKS[each.verdict] for each in claims if each.is_flagged})


def citing(sentence: str, ids: tuple[str, ...]) -> str:
    """The sentence with these ids before its full stop, in place of any that it cited."""
    bare = sentences.strip_citations(sentence)
    end = len(bare.rstrip(".。| "))
    return f"{bare[:end]} [{', '.join(ids)}]{bare[end:]}"


def _marks_by_code(file: Unmarked, before: Unmarked, flagged: Collection[str]) -> set[int]:
    """The places of the marks that code wrote.

    Such a mark follows a flagged sentence. If one of those has been reworded since `before`, its mark is known as
    a new one at the end of a sentence.
    """
    ends = tuple(sentence.rstrip("| ") for sentence in flagged)
    marks, old = ([at for at, cut in each.cuts if cut.startswith(" [")] for each in (file, before))
    found = {at for at in marks if file.text.endswith(ends, 0, at)}
    was_flagged = {at for at in old if before.text.endswith(ends, 0, at)}
    if len(found) < len(was_flagged):
        theirs = {_lead_in(before.text, at) for at in old if at not in was_flagged}
        sentence_ends = {_place_of_mark(each.start, each.text) for each in sentences.split(file.text)}
        found |= {at for at in marks if at in sentence_ends and _lead_in(file.text, at) not in theirs}
    return found


def _lead_in(text: str, at: int) -> str:
    return text[max(at - LEAD_IN, 0) : at].rpartition("\n")[2]


def _own_lists(text: str, sources: Mapping[str, Source]) -> tuple[list[str], set[str]]:
    """The text's lists of references that code did not write, and the ids in them."""
    lists = [found["lines"].strip() for found in LIST.finditer(text)]
    own = [lines for lines in lists if not all(_is_by_code(line, sources) for line in lines.split("\n"))]
    return own, {id for lines in own for id in sentences.ids_in(lines)}


def _listed(text: str, sources: Mapping[str, Source], foreign: set[str], *, is_answer: bool) -> str:
    """An answer is for the person who asked, who may want to check a query. A file is for any reader."""
    cited = [sources[id] for id in sentences.ids_in(text) if id in sources and id not in foreign]
    heading, lines = "Sources:" if is_answer else f"## {HEADING}\n", references(cited, with_queries=is_answer)
    return f"{text.rstrip()}\n\n{heading}\n" + "\n".join(lines) + "\n" if lines else text


def _is_by_code(line: str, sources: Mapping[str, Source]) -> bool:
    """Whether code wrote this line of a list of references, maybe before its source was withdrawn or corrected."""
    cited = [replace(sources[id], withdrawn=None) for id in sentences.ids_in(line) if id in sources]
    if any(name in line for each in cited for name in each.formerly):
        return True
    former = [(), *((each,) for source in cited[:1] for each in source.references)]
    versions = ([replace(source, references=each) for source in cited] for each in former)
    return any([_REMARK.sub("", line)] in (references(each), references(each, with_queries=True)) for each in versions)
