"""What code writes into a checked text: a mark on each claim that fails, and the list of references."""

from collections.abc import Collection

import regex

from teamroom.workspace.citations import checking, sentences
from teamroom.workspace.citations.checking import Grounds
from teamroom.workspace.citations.syntax import MARK, MARKS, REJECTED
from teamroom.workspace.journal.events import Claim, Source
from teamroom.workspace.text import counting
from teamroom.workspace.text.wording import one_line

HEADING = "References"
_LIST = regex.compile(
    r"(?im)^[#* ]*(?:references|sources(?: consulted| used)?|bibliography|quellen|参考文献|参考资料|참고 ?문헌)"
    r"[:*： ]*+\n(?<lines>(?:\n*+[-*\d. ]*+\[S\d+\].*+)++)\n*"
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
    own = [lines for lines in lists if not set(lines.split("\n")) <= set(_lines(sentences.ids_in(lines), grounds))]
    foreign = {id for lines in own for id in sentences.ids_in(lines)}
    text, parts, claims, at = bare(text, own), [], [], 0
    for sentence, found in checking.check(text, grounds, researched=researched):
        if sentence.text in spared and not MARK.match(spared, spared.find(sentence.text) + len(sentence.text)):
            found = [claim for claim in found if claim.source in grounds.sources.keys() - foreign]
        claims += found
        marks = {REJECTED if claim.why == checking.REJECTED else MARKS.get(claim.verdict) for claim in found}
        end = sentence.end - (len(sentence.text) - len(sentence.text.rstrip("| ")))
        parts += [text[at:end], *(f" {mark}" for mark in sorted(filter(None, marks)))]
        at = end
    cited = {claim.source for claim in claims}
    ids = sorted((id for id in sentences.ids_in(text) if id in cited), key=lambda id: int(id[1:]))
    whole, lines = "".join([*parts, text[at:]]), _lines(ids, grounds)
    return (f"{whole.rstrip()}\n\n{heading}\n" + "\n".join(lines) + "\n" if lines else whole), claims


def _lines(ids: list[str], grounds: Grounds) -> list[str]:
    return [f"- [{id}] {reference(grounds.sources[id])}" for id in ids if id in grounds.sources]


def attached(text: str, sources: list[Source]) -> str:
    """The text with a citation added to each sentence that has none, and that one of these sources supports."""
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
    """The id of a source that has all the sentence's words, if any. A long sentence may have a few of its own."""
    size = len(sentence.words.encode())
    if size < 15 or sentence.text.startswith("#") or not sources:
        return None
    words = set(counting.words(sentence.words))
    near = sorted(sources, key=lambda source: -sum(word in source.text.casefold() for word in words))[:4]
    share, id = max(
        ((checking.judge(sentence.words, [each]).share, each.id) for each in near), key=lambda pair: pair[0]
    )
    return id if share >= (0.85 if size > 70 else 1) else None
