"""A capable model's verdicts on claims, several to a call. Code verifies that its quotations are real."""

from collections.abc import Awaitable, Callable, Sequence
from itertools import count
from typing import Literal

import msgspec

from teamroom.agents import prompts
from teamroom.agents.models import window
from teamroom.agents.models.messages import Request, Schema, Turn, record, tokens
from teamroom.agents.run.structured import Fields
from teamroom.agents.tools import passages
from teamroom.workspace.citations import checking, figures, quotes, verifying
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.journal.events import Judged, Source
from teamroom.workspace.text.wording import one_line

Ask = Callable[[Request], Awaitable[Fields]]
MOST = 50
"""Claims in one call."""
LARGEST = 48000
"""Tokens of passages in one call."""
BESIDE = 4000
"""Tokens of the writer's other passages that are shown too, so that a comparison seldom needs a second call."""
UNREADABLE = "the judge's reply could not be read"
TOO_LONG = "the judge's reply was cut off"
_TEXTS: Schema = {"type": "array", "items": {"type": "string"}}
_VERDICT = record(
    claim={"type": "integer"},
    compares=_TEXTS,
    quotes=_TEXTS,
    calculations=_TEXTS,
    reason={"type": "string"},
    verdict={"enum": ["supported", "unsupported", "sources_disagree", "no_claim"]},
)


class _Said(msgspec.Struct):
    claim: int
    verdict: Literal["supported", "unsupported", "sources_disagree", "no_claim"]
    compares: list[str] | None = None
    quotes: list[str] | None = None
    calculations: list[str] | None = None
    reason: str | None = None


class CutOff(Exception):
    """Raised by an `Ask` when the reply ran out of tokens."""


class Judge:
    """Judges the first of the claims that it is given. Once a reply has been cut off, it takes half as many."""

    def __init__(self) -> None:
        self._most = MOST

    async def __call__(self, questions: Sequence[Question], model_window: int, ask: Ask) -> list[Judged]:
        taken, shown = _batch(questions[: self._most], model_window)
        try:
            return _read(taken, list(shown.values()), await ask(_request(taken, shown, model_window)))
        except CutOff:
            self._most = max(len(taken) // 2, 1)
            return [] if len(taken) > 1 else [Judged(key=taken[0].key, verdict="unchecked", reason=TOO_LONG)]


def _batch(questions: Sequence[Question], model_window: int) -> tuple[list[Question], dict[str, Source]]:
    """The first questions, as many as fit one call and at least one, and the passages to show by their digests."""
    taken, shown, room = list[Question](), dict[str, Source](), min(model_window // 2, LARGEST)
    for question in questions:
        new = {key: each for each in question.sources if (key := checking.digest(each)) not in shown}
        size = tokens(question.claim) * 4 + sum(tokens(checking.in_full(each)) for each in new.values())
        if size > room and taken:
            break
        taken.append(question)
        shown, room = shown | new, room - size
    room, claims = min(room, BESIDE), " ".join(each.claim for each in taken)
    for source in sorted(taken[0].beside[-MOST * 4 :], key=lambda each: -quotes.overlap(claims, each.text)):
        if checking.digest(source) not in shown and (room := room - tokens(checking.in_full(source))) > 0:
            shown[checking.digest(source)] = source
    return taken, shown


def _request(questions: Sequence[Question], shown: dict[str, Source], model_window: int) -> Request:
    share = model_window // 2 // max(len(questions[0].sources), 1) if len(questions) == 1 else model_window
    unused = (f"S{number}" for number in count(max((int(each.id[1:] or 0) for each in shown.values()), default=0) + 1))
    ids = {key: each.id or next(unused) for key, each in shown.items()}
    parts = [
        passages.as_data(
            msgspec.structs.replace(each, id=ids[key], notes=(), text=window.clip(checking.in_full(each), share))
        )
        for key, each in shown.items()
    ]
    for number, each in enumerate(questions, 1):
        on = ", ".join(ids[checking.digest(source)] for source in each.sources) or "no passage"
        lines = [f"Claim {number}, on {on}: {each.claim}"]
        last = questions[number - 2] if number > 1 else None
        if last and each.context.endswith(last.claim):
            lines.append(f"(It follows claim {number - 1}.)")
        elif last and each.context and each.context == last.context:
            lines.append(f"(It follows the same text as claim {number - 1}.)")
        elif each.context:
            lines.append(f"(It follows this, which is not to be judged: {one_line(each.context, 2500)})")
        if each.sources and (lacking := figures.lacking(each.claim, each.evidence)):
            lines.append(f"(Code did not find these figures there as written: {', '.join(lacking)}.)")
        parts.append("\n".join(lines))
    turns = [Turn("user", "\n\n".join(parts), pinned=True)]
    schema = record(verdicts={"type": "array", "items": _VERDICT})
    return Request(prompts.render("claims"), turns, schema=schema, schema_name="claims")


def _read(questions: Sequence[Question], shown: list[Source], fields: Fields) -> list[Judged]:
    """A verdict for each question. One that the reply lacks or garbles is `unchecked`."""
    found = {}
    for each in fields["verdicts"] if isinstance(fields.get("verdicts"), list) else ():
        try:
            said = msgspec.convert(each, _Said, strict=False)
        except msgspec.ValidationError:
            continue
        found[said.claim] = said
    return [
        _with_real_quotes(each, shown, found[number])
        if number in found
        else Judged(key=each.key, verdict="unchecked", reason=UNREADABLE, failure="unreadable")
        for number, each in enumerate(questions, 1)
    ]


def _with_real_quotes(question: Question, shown: list[Source], said: _Said) -> Judged:
    """The verdict as far as its quotations bear it out. One that draws on other passages is of a comparison."""
    given, compares, calculations = (_filled(each) for each in (said.quotes, said.compares, said.calculations))
    own = [quote for quote in given if quotes.find(quote, question.shown)]
    others = {
        quote: source
        for quote in given
        for source in (() if quote in own else reversed(shown))
        if quotes.find(quote, checking.in_full(source))
    }
    reason = one_line(said.reason or "", 300)
    judged = Judged(key=question.key, verdict="unsupported", reason=reason, quotes=own, calculations=calculations)
    if said.verdict == "no_claim":
        judged.verdict = "no_claim"
    elif compares or (others and (own or not question.is_cited)):
        judged.quotes, judged.compares, judged.shown = [*own, *others], compares, list(map(checking.digest, shown))
    if said.verdict == "sources_disagree":
        judged.reason = f"the sources disagree. {reason}".strip()
    elif said.verdict == "supported" and (not given or len(own) + len(others) < len(given)):
        judged = verifying.on_false_quotes(judged)
    elif said.verdict == "supported" and not judged.quotes:
        judged.reason = f"its source does not say so, though {next(iter(others.values())).location} does"
    elif said.verdict == "supported":
        judged.verdict = "supported"
    return judged


def _filled(texts: list[str] | None) -> list[str]:
    return list(dict.fromkeys(text for text in texts or [] if text.strip()))
