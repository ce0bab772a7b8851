"""What code writes into a checked text: a mark on each claim that fails, and the list of references."""

from collections import defaultdict
from collections.abc import Collection

import regex

from teamroom.workspace.citations import checking, quotes, sentences
from teamroom.workspace.citations.checking import Grounds
from teamroom.workspace.citations.syntax import MARK, MARKS, REJECTED
from teamroom.workspace.journal.events import Claim, Source
from teamroom.workspace.text.wording import one_line

HEADING = "References"
DRAWN_FROM = 0.7
"""The share of a sentence's words that a passage must have, to be taken for its source."""
_LIST = regex.compile(
    r"(?im)^[#* ]*(?:references|sources(?: consulted| used)?|bibliography|quellen|参考文献|参考资料|참고 ?문헌)"
    r"[:*： ]*+\n(?<lines>(?:\n*+[-*\d. ]*+\[S\d+(?:, S\d+)*+\].*+)++)\n*"
)
_SAYS_SOMETHING = regex.compile(r"(?m)(?:(?<= )\p{Ll}+,? .*?){3}\.$")


def bare(text: str, keep: Collection[str] = ()) -> str:
    """The text without marks or lists of references, except the lists in `keep` and any that also hold prose."""

    def stripped(found: regex.Match[str]) -> str:
        return found[0] if found["lines"].strip() in keep or _SAYS_SOMETHING.search(found["lines"][:5000]) else ""

    rest = _LIST.sub(stripped, text)
    return MARK.sub("", text if rest == text or not rest.strip() else rest.rstrip() + "\n")


def reference(source: Source) -> str:
    """A source's author, title, date and location on one line, as far as they are known."""
    title = "" if source.location.startswith(source.title) else source.title
    return ", ".join(one_line(part, 300) for part in (source.author, title, source.date, source.location) if part)


def marked(
    text: str, grounds: Grounds, *, researched: bool, spared: str = "", heading: str = f"## {HEADING}\n"
) -> tuple[str, list[Claim]]:
    """Check a text. Return it with its failing claims marked and its references listed, and all its claims.

    `spared` is what the file had before the run, or has from the person. A sentence of that is checked only against its
    citations, unless it was marked, and a list of references that code did not write is left as it is.
    """
    lists = [found["lines"].strip() for found in _LIST.finditer(spared)]
    own = [lines for lines in lists if not all(_is_by_code(line, grounds) for line in lines.split("\n"))]
    foreign = {id for lines in own for id in sentences.ids_in(lines)}
    text = bare(text, own)
    old = {each.text for each in sentences.split(text) if _is_unmarked_in(spared, each.text)}
    claims = checking.check(text, grounds, researched=researched, spared=old)
    claims = [claim for claim in claims if not (claim.text in old and claim.source in foreign)]
    ids = [id for id in sentences.ids_in(text) if id in grounds.sources and id not in foreign]
    whole, lines = with_marks(text, claims), references([grounds.sources[id] for id in ids])
    return (f"{whole.rstrip()}\n\n{heading}\n" + "\n".join(lines) + "\n" if lines else whole), claims


def with_marks(text: str, claims: list[Claim]) -> str:
    """The text, which has no marks, with one after each sentence that is flagged."""
    marks, parts, at = _marks(claims), list[str](), 0
    for sentence in sentences.split(text):
        end = sentence.start + len(sentence.text.rstrip("| "))
        parts += [text[at:end], marks.get(sentence.text, "")]
        at = end
    return "".join([*parts, text[at:]])


def remarked(text: str, claims: list[Claim]) -> str:
    """A marked text with the marks of these claims brought up to date, and nothing else changed."""
    for sentence, marks in _marks(claims).items():
        pattern = rf"(?<={regex.escape(sentence.rstrip('| '))})(?:{MARK.pattern})*"
        text = regex.sub(pattern, marks, text)
    return text


def _marks(claims: list[Claim]) -> dict[str, str]:
    """What is to follow each claim's sentence."""
    marks: dict[str, set[str]] = {claim.text: set() for claim in claims}
    for claim in (claim for claim in claims if claim.is_flagged):
        marks[claim.text].add(REJECTED if claim.why == checking.REJECTED else MARKS[claim.verdict])
    return {sentence: "".join(f" {mark}" for mark in sorted(own)) for sentence, own in marks.items()}


def references(sources: list[Source]) -> list[str]:
    """A line for each document, with the ids of its passages and then their pages or lines, in the same order."""
    documents = defaultdict[tuple[str, str], list[Source]](list)
    for source in sorted(sources, key=lambda source: int(source.id[1:])):
        documents[source.origin, checking.PLACE.sub("", source.location)].append(source)
    lines = []
    for first, *others in documents.values():
        places = dict.fromkeys(found[1] for each in (first, *others) if (found := checking.PLACE.search(each.location)))
        line = ", ".join([reference(first), *(one_line(place) for place in list(places)[1:])])
        line = regex.sub(r", page (?!.*, page )", ", pages ", line) if len(places) > 1 else line
        lines.append(f"- [{', '.join(each.id for each in (first, *others))}] {line}")
    return lines


def _is_unmarked_in(text: str, sentence: str) -> bool:
    return sentence in text and not MARK.match(text, text.find(sentence) + len(sentence))


def _is_by_code(line: str, grounds: Grounds) -> bool:
    """Whether code wrote this line of a list of references."""
    return references([grounds.sources[id] for id in sentences.ids_in(line) if id in grounds.sources]) == [line]


def attached(text: str, sources: list[Source]) -> str:
    """The text with a citation added to each sentence that has none, and is drawn from one of these sources."""
    parts, at = [], 0
    for sentence in sentences.split(text):
        if not sentence.ids and (id := _backer(sentence, sources)):
            parts += [text[at : sentence.start], cited(sentence.text, id)]
            at = sentence.end
    return "".join([*parts, text[at:]])


def cited(sentence: str, id: str) -> str:
    """The sentence with a citation of `id` before its full stop."""
    end = len(sentence.rstrip(".。| "))
    return f"{sentence[:end]} [{id}]{sentence[end:]}"


def _backer(sentence: sentences.Sentence, sources: list[Source]) -> str | None:
    """The id of the source that has nearly all of the sentence's words, if any."""
    if len(sentence.words.encode()) < 15 or sentence.is_label or not sources:
        return None
    best = max(
        sources,
        key=lambda source: (
            quotes.overlap(sentence.words, checking.in_full(source)) + quotes.overlap(sentence.words, source.text)
        ),
    )
    return best.id if quotes.overlap(sentence.words, f"{best.title} {best.text}") >= DRAWN_FROM else None
