"""Whether a passage bears a claim out, as far as code can tell. docs/research.md says what it cannot."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal
from urllib.parse import unquote

import regex
import Stemmer

from teamroom.workspace.citations import figures, names, sentences, slots
from teamroom.workspace.citations.sentences import Sentence
from teamroom.workspace.citations.wordlists import FILLERS, NEGATIONS
from teamroom.workspace.journal.events import Claim, Source
from teamroom.workspace.sources import evidence
from teamroom.workspace.text import counting, language

Verdict = Literal["supported", "unsupported", "unchecked"]
UNRELATED = 0.3
"""A passage with less of a claim's words than this is about something else."""
REJECTED = "its source was rejected"
FAILING = ("unsupported", "unknown_source", "uncited")
LOOK_AHEAD = 40
_LABEL = regex.compile(r"^(?:[\w'’-]+ ){0,3}[\w'’-]+:(?= )|^\|(?: \p{Lu}\p{Ll}+){2,3} (?=\|)")
_COUNTING_OFF = regex.compile(r"^\p{L}+(?: \p{L}+){1,5}:(?= )")
_POINTS = regex.compile(r"(?i)(?:sources?|data|quellen?|来源)\W*|.{0,40}\bsee(?: also)?\W*")
_PLACEHOLDER = regex.compile(r"(?:[\w.-]*\.)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?![\w.-])")
_NO_FIGURE = r"\S+\.[a-z]{2,4}\b|\b\p{L}+\d+\w*|\b(?:Section|Table|Figure|Step|Chapter|Part|Appendix) \d[\d.]*"
_QUOTE = regex.compile(r'"([^"\n]+)"|“([^”\n]+)”|„([^“\n]+)“|「([^」\n]+)」|«([^»\n]+)»')


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    why: str = ""
    share: float = 0
    """The share of the claim's words that occur close together in the passage."""


@dataclass
class Grounds:
    """What a text's claims are checked against: the sources, and what else the run was given."""

    sources: dict[str, Source]
    rejected: Collection[str] = ()
    given: str = ""
    """The person's own words, and whatever tools returned: a link or a figure there needs no source."""
    speakers: Collection[str] = ()
    """The names in a talk. Addressing one of them is not part of a claim."""
    links_cite: bool = True
    """Whether a URL counts as a citation. In work that involved no research, it does not."""
    _figures: set[float] | None = field(default=None, repr=False)

    def gave(self, figure: figures.Figure) -> bool:
        """Whether the person or a tool gave this figure."""
        self._figures = figures.known(self.given) if self._figures is None else self._figures
        return figure.is_in(self._figures)


def check(text: str, grounds: Grounds, *, researched: bool) -> Iterator[tuple[Sentence, list[Claim]]]:
    """Each sentence that cites something, or should, with a claim for each thing that it cites."""
    found = list(sentences.split(text))
    for at, sentence in enumerate(found):
        claims = _claims(sentence, grounds, researched=researched)
        if claims and claims[0].verdict == "uncited" and (ids := _cited_later(text, found[at : at + LOOK_AHEAD])):
            shared = _claims(replace(sentence, text=f"{sentence.text} [{', '.join(ids)}]"), grounds, researched=False)
            if not any(claim.verdict in FAILING for claim in shared):
                claims = [Claim(sentence.text, claim.source, claim.verdict, claim.why) for claim in shared]
        if claims:
            yield sentence, claims


def _cited_later(text: str, ahead: list[Sentence]) -> list[str]:
    """The ids of the next citation in a paragraph. Writers often cite once at its end, or under a table."""
    for before, sentence in pairwise(ahead):
        if "\n\n" in text[before.end : sentence.start] and not _POINTS.match(sentence.words):
            break
        if sentence.ids:
            return sentence.ids
    return []


def judge(claim: str, cited: list[Source]) -> Judgement:
    """Decide whether the cited passages support a claim.

    `supported` needs every word of the claim, in a few neighbouring sentences, with the names in the same order.
    """
    claim = figures.with_months_named(claim)
    body = figures.with_months_named("\n\n".join(source.text for source in cited))
    about = figures.with_months_named(
        " ".join(f"{s.title} {s.author} {s.date} {s.location.rpartition(':')[0]}" for s in cited)
    )
    about = about.replace("_", " ")
    translated = _is_translated(claim, body)
    known, stated = figures.known(f"{body}\n{about}"), figures.stated(_COUNTING_OFF.sub("", claim))
    lacking = [figure.text for figure in stated if not (figure.is_in(known) or figure.is_near(known))]
    lacking += (
        []
        if translated
        else [name for name in names.stated(_LABEL.sub("", claim)) if not names.is_in(name, f"{body}\n{about}")]
    )
    if lacking:
        return Judgement("unsupported", f"the source does not have {', '.join(dict.fromkeys(lacking))}")
    if swap := slots.displaced(claim, body):
        return Judgement("unsupported", f"the source has {swap[1]} where this has {swap[0]}")
    if translated:
        return Judgement("unchecked", "the source is in another language")
    if altered := [quote for quote in _quotes(claim) if not _has_quote(f"{body}\n{about}", quote)]:
        return Judgement("unsupported", f"the source does not say “{altered[0]}”")
    wanted = _content(claim) - _content(about) or _content(claim)
    if len(wanted) > 2 and len(wanted & _content(body)) < UNRELATED * len(wanted):
        return Judgement("unsupported", "the source is about something else")
    windows = [source.text[slice(*match(claim, source.text))] for source in cited]
    near = figures.with_months_named(" ".join(windows))
    share = len(wanted & _content(near)) / max(len(wanted), 1)
    exact = all(figure.is_in(figures.known(f"{near}\n{about}")) for figure in stated)
    if not exact and sentences.ROW.match(near) and any(name in near for name in names.stated(claim)):
        return Judgement("unsupported", "the source's row for this has another figure")
    exact &= slots.same_qualifiers(claim, near)
    if not (exact and _negations(claim) == _negations(_clauses_with(claim, near)) and _same_order(claim, near)):
        return Judgement("unchecked", "its figures, order or negation differ from the nearest text")
    return Judgement("supported", "", 1) if share == 1 else Judgement("unchecked", "it is in other words", share)


def overlap(claim: str, text: str) -> float:
    """The share of the claim's words that the text has."""
    wanted = _content(claim, numbers=True)
    return len(wanted & _content(text, numbers=True)) / max(len(wanted), 1)


def match(claim: str, passage: str) -> tuple[int, int]:
    """Where in the passage the claim comes from: one sentence, or two together if they hold more of it."""
    wanted, parts = _content(claim, numbers=True), list(sentences.split(passage))
    held = [wanted & _content(part.text, numbers=True) for part in parts]
    if rows := [
        part for part in parts if sentences.ROW.match(part.text)
    ]:  # a row stands alone, and is known by its words
        row = max(rows, key=lambda row: (len(_content(claim) & _content(row.text)), overlap(claim, row.text)))
        if len(_content(claim) & _content(row.text)) >= max(len(_content(claim) & each) for each in held):
            return row.start, row.end
    runs = [(first, last) for first in range(len(parts)) for last in (first, first + 1) if last < len(parts)]
    if not runs:
        return 0, len(passage)
    first, last = max(runs, key=lambda run: (len(held[run[0]] | held[run[1]]), run[0] - run[1]))
    return parts[first].start, parts[last].end


def _claims(sentence: Sentence, grounds: Grounds, *, researched: bool) -> list[Claim]:
    words, cited = sentence.words, {id: grounds.sources.get(id) for id in sentence.ids}
    for name in grounds.speakers:
        words = regex.sub(rf"(?i)@?\b{regex.escape(name)}\b[,:]", "", words).strip()
    found = [
        Claim(sentence.text, id, "unknown_source", f"there is no {id}") for id, source in cited.items() if not source
    ]
    prose = regex.sub(r"`[^`]*`|!\[[^\]]*\]\([^)]*\)", "", sentence.text) if grounds.links_cite else ""
    for url in sentences.URL.findall(prose):
        if _PLACEHOLDER.match(address := _address(url)):
            continue
        fetched = {id: each for id, each in grounds.sources.items() if _address(each.location) == address}
        if fetched and not cited:
            id = max(fetched, key=lambda id: len(_content(words) & _content(fetched[id].text)))
            cited[id] = fetched[id]
        elif not (
            fetched or address in grounds.given or any(address in each.text for each in grounds.sources.values())
        ):
            found.append(Claim(sentence.text, url, "unknown_source", f"{url} was never fetched"))
    known = {id: source for id, source in cited.items() if source}
    if distrusted := [id for id, source in known.items() if evidence.origin(source) in grounds.rejected]:
        return found + [Claim(sentence.text, id, "unsupported", REJECTED) for id in distrusted]
    if known:
        says_nothing = not _content(words, numbers=True) or _POINTS.fullmatch(words)
        judgement = Judgement("unchecked") if says_nothing else judge(words, list(known.values()))
        return found + [Claim(sentence.text, id, judgement.verdict, judgement.why) for id in known]
    if researched and not found and _needs_a_source(sentence, grounds):
        return [Claim(sentence.text, None, "uncited", "it has a figure or a quotation, and no source")]
    return found


def _needs_a_source(sentence: Sentence, grounds: Grounds) -> bool:
    words = regex.sub(_NO_FIGURE, "", regex.sub(r"`[^`]*`", "", sentences.URL.sub("", sentence.text)))
    numbers = [figure for figure in figures.stated(words) if figure.text[0].isdigit() and not grounds.gave(figure)]
    quotes = [
        quote for quote in _quotes(words) if len(counting.words(quote)) > 3 and not _has_quote(grounds.given, quote)
    ]
    return bool(numbers or quotes) and not regex.match(r"#|\*\*[^*]+\*\*:?$", sentence.text)


def _address(url: str) -> str:
    return str(regex.sub(r"^https?://(?:www\.)?|/?(?:#.*)?$", "", unquote(url)))


def _quotes(claim: str) -> list[str]:
    return [quote for found in _QUOTE.finditer(claim) if len(counting.words(quote := found[found.lastindex or 0])) > 1]


def _has_quote(passage: str, quote: str) -> bool:
    """Whether the passage has the quotation, apart from what is in brackets or left out with an ellipsis."""
    whole = " ".join(counting.words(passage))
    return all(" ".join(counting.words(part)) in whole for part in regex.split(r"\.\.\.|…|\[[^\]]*\]", quote))


@lru_cache(maxsize=4096)
def _content(text: str, *, numbers: bool = False) -> frozenset[str]:
    """The stems of the text's words, without fillers and negations."""
    words = [word.removesuffix("'s") for word in counting.words(text)]
    kept = [word for word in words if word not in FILLERS and word not in NEGATIONS]
    kept = [
        word
        for word in kept
        if numbers or not (word[0].isdigit() or (word in figures.WORDS and word != "one") or word in figures.SCALES)
    ]
    kept = [word[:3] if figures.is_month(word.capitalize()) else word for word in kept]
    return frozenset(Stemmer.Stemmer("english", 0).stemWords(kept))


def _negations(text: str) -> bool:
    return any(word in NEGATIONS or word.endswith("n't") for word in counting.words(text))


def _clauses_with(claim: str, passage: str) -> str:
    wanted = _content(claim, numbers=True)
    return " ".join(
        clause for clause in regex.split(r"[,;.，；。] ?(?!\d)", passage) if wanted & _content(clause, numbers=True)
    )


def _same_order(claim: str, passage: str) -> bool:
    at = 0
    for name in names.stated(claim):
        if name in passage and not figures.is_month(name) and (at := passage.find(name, at)) < 0:
            return False
    return True


def _is_translated(claim: str, passage: str) -> bool:
    if _latin(claim) < 0.5:
        return _latin(passage) > 0.9
    if _latin(passage) < 0.9:
        return _latin(passage) < 0.25
    return _tongue(claim) not in (None, _tongue(passage) or _tongue(claim))


def _latin(text: str) -> float:
    """The share of the text that is in Latin letters, a character of another script counting as three."""
    latin = len(regex.findall(r"\p{Latin}", text[:2000]))
    others = len(regex.findall(r"(?V1)[\p{L}--\p{Latin}]", text[:2000]))
    return latin / (latin + 3 * others) if others else 1


def _tongue(text: str) -> str | None:
    """The text's language, or None if it is too short to tell."""
    return language.of(text) if len(set(counting.words(text[:2000])) & language.STOP_WORDS) > 1 else None
