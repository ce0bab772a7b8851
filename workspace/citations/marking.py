"""What code writes into a checked text: citations that hold, a mark on each claim that fails, and the references."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePath

import regex
from msgspec.structs import replace

from teamroom.workspace.citations import checking, sentences
from teamroom.workspace.citations.plain import LIST, Unmarked, unlisted
from teamroom.workspace.citations.statements import Statement
from teamroom.workspace.citations.syntax import MARK, MARKS, REJECTED
from teamroom.workspace.journal.events import Claim, Source
from teamroom.workspace.text.wording import one_line

HEADING = "References"
WITHDRAWN = {"changed": "an earlier version", "gone": "no longer there"}
_REMARK = regex.compile(rf" \((?:{'|'.join(WITHDRAWN.values())})\)$")
_PROSE = regex.compile(r"(?i)(?!(?:requirements|constraints|robots|cmakelists).*\.txt$).*\.(?:md|markdown|txt|text)")
LEAD_IN = 30
"""Characters before a mark by which it is known again."""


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

    def marked(self, findings: list[Finding], heading: str = f"## {HEADING}\n") -> tuple[str, list[Claim]]:
        """The text with its citations, marks and references, and its claims as they then read."""
        text, claims = self._edited(findings)
        return _listed(text, self._sources, self.foreign_ids, heading), claims

    def cited(self, findings: list[Finding]) -> str:
        """The text with the citations that hold, and nothing else added."""
        return self._edited([each for each in findings if each.citation])[0]

    def _edited(self, findings: list[Finding]) -> tuple[str, list[Claim]]:
        edits, claims = [(at, at, cut) for at, cut in self._kept], list[Claim]()
        for finding in findings:
            sentence, text = finding.statement.sentence, finding.statement.sentence.text
            if finding.statement.can_be_marked:
                holds_own_mark = any(sentence.start < at <= sentence.end and cut[0] == " " for at, cut in self._kept)
                if finding.citation and not holds_own_mark:
                    edits.append((sentence.start, sentence.end, text := _citing(text, finding.citation)))
                elif (mark := (sentence.start + len(text.rstrip("| ")), _mark(finding.claims))) not in self._kept:
                    edits.append((mark[0], mark[0], mark[1]))
            claims += [replace(claim, text=text) for claim in finding.claims]
        parts, at = [], 0
        for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
            parts += [self.text[at:start], new]
            at = end
        return "".join([*parts, self.text[at:]]), claims


def can_mark(file_name: str) -> bool:
    """Whether the file is prose. Citations and marks would break code, data or markup."""
    return bool(_PROSE.fullmatch(PurePath(file_name).name))


def reference(source: Source) -> str:
    """A source's author, title, date and location on one line, as far as they are known."""
    if source.query:  # only the SQL is cut short, so that every file is named
        return " ".join(source.location.removesuffix(source.query.sql).split()) + f" {one_line(source.query.sql, 300)}"
    title = "" if source.location.startswith(source.title) else source.title
    return ", ".join(one_line(part, 300) for part in (source.author, title, source.date, source.location) if part)


def references(sources: list[Source]) -> list[str]:
    """A line for each edition of a document, with the ids of its passages and then their pages or lines."""
    documents = defaultdict[tuple[str, str, str], list[Source]](list)
    for source in sorted(sources, key=lambda source: int(source.id[1:])):
        documents[source.origin, checking.document_of(source), edition_of(source)].append(source)
    lines = []
    for first, *others in documents.values():
        places = dict.fromkeys(found[1] for each in (first, *others) if (found := checking.PLACE.search(each.location)))
        places = {} if first.is_computed else places
        line = ", ".join([reference(first), *(one_line(place) for place in list(places)[1:])])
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
    return _listed(unlisted(text, own), sources, foreign, f"## {HEADING}\n")


def remarked(text: str, claims: list[Claim]) -> str:
    """A marked text with the marks of these claims brought up to date, and nothing else changed."""
    for sentence in dict.fromkeys(claim.text for claim in claims):
        pattern = rf"(?<={regex.escape(sentence.rstrip('| '))})(?:{MARK.pattern})*"
        text = regex.sub(pattern, _mark([claim for claim in claims if claim.text == sentence]), text)
    return text


def _mark(claims: list[Claim]) -> str:
    """What is to follow the sentence of these claims."""
    marks = {REJECTED if each.why == checking.REJECTED else MARKS[each.verdict] for each in claims if each.is_flagged}
    return "".join(f" {mark}" for mark in sorted(marks))


def _citing(sentence: str, ids: tuple[str, ...]) -> str:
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
        sentence_ends = {each.start + len(each.text.rstrip("| ")) for each in sentences.split(file.text)}
        found |= {at for at in marks if at in sentence_ends and _lead_in(file.text, at) not in theirs}
    return found


def _lead_in(text: str, at: int) -> str:
    return text[max(at - LEAD_IN, 0) : at].rpartition("\n")[2]


def _own_lists(text: str, sources: Mapping[str, Source]) -> tuple[list[str], set[str]]:
    """The text's lists of references that code did not write, and the ids in them."""
    lists = [found["lines"].strip() for found in LIST.finditer(text)]
    own = [lines for lines in lists if not all(_is_by_code(line, sources) for line in lines.split("\n"))]
    return own, {id for lines in own for id in sentences.ids_in(lines)}


def _listed(text: str, sources: Mapping[str, Source], foreign: set[str], heading: str) -> str:
    lines = references([sources[id] for id in sentences.ids_in(text) if id in sources and id not in foreign])
    return f"{text.rstrip()}\n\n{heading}\n" + "\n".join(lines) + "\n" if lines else text


def _is_by_code(line: str, sources: Mapping[str, Source]) -> bool:
    """Whether code wrote this line of a list of references, which may have been before its source was withdrawn."""
    cited = [replace(sources[id], withdrawn=None) for id in sentences.ids_in(line) if id in sources]
    return references(cited) == [_REMARK.sub("", line)]
