"""A small model's verdict on one claim.

An entailment model, where there is one, reads the claim against an excerpt of its passages, and otherwise the chat
model does. Either doubts many true claims. So doubt alone leaves a claim unchecked, and flags it only where it is
contradicted, or code's comparison of figures or words agrees. The chat model tells what is no claim at all.
docs/performance.md has the rates.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from teamroom.agents import prompts
from teamroom.agents.claims import excerpts
from teamroom.agents.claims.batch_judge import UNREADABLE, Ask
from teamroom.agents.models.local.entailment import Entailer, TooLong
from teamroom.agents.models.messages import Request, Schema, Turn, record
from teamroom.workspace.citations import figures, quotes
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.journal.events import Judged, JudgeVerdict
from teamroom.workspace.text import counting, language
from teamroom.workspace.text.wording import listed, one_line

EXCERPT = 1000
"""Characters of the passages that are read."""
BRIEF = 350
"""Characters of an excerpt that is too short to mislead the entailment model, or to overflow it."""
SURE = 0.9
"""The probability from which the entailment model's word is enough."""
LIKELY = 0.5
ENOUGH = 0.7
"""With a smaller share of its words in the excerpt, a claim that is doubted is flagged."""
FRAGMENT = 3
"""The most words of a text that, like a short answer, means little without what comes before it."""
CLAIMS = ["fact", "answer"]
KINDS = [*CLAIMS, "progress", "unknown", "advice", "question", "courtesy", "heading", "pointer"]
"""The kinds of text that the chat model chooses from."""
Finding = Literal["stated", "unsure", "absent", "contradicted", "unreadable"]


@dataclass(frozen=True)
class Reading:
    """What a model made of a claim, and the sentences that it read."""

    finding: Finding
    excerpt: list[str]


async def judge(question: Question, ask: Ask, entailer: Entailer | None) -> Judged:
    verdict: JudgeVerdict
    if digits := figures.lacking_digits(question.claim, question.evidence):
        reading = Reading("absent", excerpts.excerpt(question, EXCERPT))
        verdict, reason = "unsupported", f"the source does not have {listed(digits)}"
    else:
        reading = await _read_nearest_first(question, ask, entailer)
        verdict, reason = _weighed(question, reading)
    if _may_be_no_claim(question, reading) and not await _is_claim(question, ask):
        return Judged(key=question.key, verdict="no_claim")
    supporting = excerpts.supporting(question, reading.excerpt)
    judged = Judged(key=question.key, verdict=verdict, reason=reason, quotes=supporting)
    judged.failure = "unreadable" if reading.finding == "unreadable" else None
    return judged


def _weighed(question: Question, reading: Reading) -> tuple[JudgeVerdict, str]:
    """The verdict and its reason, from a model's reading and code's comparison of figures and words."""
    claim, excerpt = question.claim, "\n".join(reading.excerpt)
    lacking = figures.lacking(claim, question.evidence)
    if reading.finding == "unreadable":
        return "unchecked", UNREADABLE
    if reading.finding == "stated" and (negative := figures.without_their_sign(claim, excerpt)):
        return "unchecked", f"the source may mean {listed(negative)} as a negative, which this model cannot tell"
    if reading.finding == "stated" and not lacking:
        return "supported", "the judge found it stated there"
    if reading.finding == "contradicted":
        nearest = excerpts.supporting(question, reading.excerpt)[0]
        return "unsupported", f"the judge found it at odds with “{one_line(nearest, 160)}”"
    if any(source.is_computed for source in question.sources):
        return "unchecked", "its figures are in the query's result, but this model could not confirm the rest"
    if excerpt and not language.may_be(claim, language.best_guess(excerpt)):
        return "unchecked", "the source is in another language, and this model could not confirm it"
    lacks_words = not question.is_cell and quotes.overlap(claim, excerpt) < ENOUGH
    if reading.finding == "absent" and (lacking or lacks_words):
        words = quotes.absent(claim, question.evidence) or quotes.absent(claim, excerpt) or [claim]
        return "unsupported", f"the source has nothing on {listed(lacking or [f'“{each}”' for each in words], 4)}"
    return "unchecked", "the judge could not confirm every detail"


async def _read_nearest_first(question: Question, ask: Ask, entailer: Entailer | None) -> Reading:
    """Read the claim against its nearest document, and against all only if it is not stated there.

    What other documents say of other things makes the entailment model doubt even a copied sentence.
    """
    nearest = excerpts.supporting(question, excerpts.excerpt(question, EXCERPT))[:1]
    origins = [each.origin for each in question.sources for words in nearest if quotes.find(words, each.text)]
    own = tuple(each for each in question.sources if each.origin in origins[:1])
    if entailer and 0 < len(own) < len(question.sources):
        reading = await _read(replace(question, sources=own), ask, entailer)
        if reading.finding == "stated":
            return reading
    return await _read(question, ask, entailer)


async def _read(question: Question, ask: Ask, entailer: Entailer | None) -> Reading:
    if not (excerpt := excerpts.excerpt(question, EXCERPT)):
        return Reading("absent", [])
    reading = entailer and await _by_entailer(question, entailer)
    if not reading:
        return await _by_chat_model(question, excerpt, ask)
    if all(language.may_be(text, language.ENGLISH) for text in (question.claim, " ".join(reading.excerpt))):
        return reading
    # The entailment model was trained on English. Elsewhere it flags nothing, and confirms only with the chat model.
    is_confirmed = reading.finding == "stated" and (await _by_chat_model(question, excerpt, ask)).finding == "stated"
    return reading if is_confirmed else Reading("unsure", reading.excerpt)


async def _by_entailer(question: Question, entailer: Entailer) -> Reading | None:
    """The entailment model's reading, or None if the claim is too long for it."""
    for size in (EXCERPT, BRIEF):  # a table, or another script, has many more tokens to the character
        if excerpt := excerpts.excerpt(question, size):
            with suppress(TooLong):
                return Reading(await _entailed(question, excerpt, entailer), excerpt)
    return None


async def _entailed(question: Question, excerpt: list[str], entailer: Entailer) -> Finding:
    """The claim is weighed alone and then after its lead-up. Together, one true half can hide a false one."""
    claim, lead_up, premise = question.claim, excerpts.lead_up(question), " ".join(excerpt)
    alone = await entailer.weigh(premise, claim)
    if alone.entailment >= SURE:
        if not lead_up:
            return "stated"
        # "She died in 1920" may be true of someone else. The lead-up is granted, as it gets verdicts of its own.
        joined = await entailer.weigh(f"{premise} {lead_up}", f"{lead_up} {claim}")
        return "stated" if joined.entailment > LIKELY else "contradicted" if joined.contradiction >= SURE else "unsure"
    if lead_up:
        # "Yes" means nothing without its question. The lead-up is not granted, or it would vouch for a repeat.
        joined = await entailer.weigh(premise, f"{lead_up} {claim}")
        if joined.entailment >= SURE:
            return "stated" if _is_fragment(claim) else "unsure"
        if joined.contradiction >= SURE and _is_fragment(claim):
            return "contradicted"
    if alone.contradiction >= SURE and len(premise) <= BRIEF:
        return "contradicted"
    if alone.contradiction > LIKELY:  # sentences on other things can mislead it, so this must hold without them
        supporting = excerpts.supporting(question, excerpt)
        nearest = " ".join(each for each in excerpt if each in supporting)
        if (await entailer.weigh(nearest, claim)).contradiction > LIKELY:
            return "contradicted"
    return "unsure" if alone.entailment > LIKELY else "absent"


async def _by_chat_model(question: Question, excerpt: list[str], ask: Ask) -> Reading:
    lead_up = excerpts.lead_up(question)
    before = f"Text before the claim: {lead_up}\n" if lead_up else ""
    text = prompts.render("small.stated", source=" ".join(excerpt), before=before, claim=question.claim)
    request = _request("small.checker", text, record(stated={"type": "boolean"}))
    if not isinstance(stated := (await ask(request)).get("stated"), bool):
        return Reading("unreadable", excerpt)
    return Reading("stated" if stated else "absent", excerpt)


def _may_be_no_claim(question: Question, reading: Reading) -> bool:
    """False if it is stated, or is a sentence in its source's words that the source contradicts."""
    if question.is_cell:
        return False
    if reading.finding == "contradicted" and not _is_fragment(question.claim):
        return quotes.overlap(question.claim, "\n".join(reading.excerpt)) < ENOUGH
    return reading.finding not in ("stated", "unreadable")


async def _is_claim(question: Question, ask: Ask) -> bool:
    """Whether the chat model takes it for a statement of fact. It is right far more often if it names the kind first.

    A whole sentence is shown alone, or the model would sort the one before it.
    """
    text, lead_up = f'"{question.claim}"', excerpts.lead_up(question)
    if lead_up and _is_fragment(question.claim):
        text += f' (after "{lead_up}")'
    said = await ask(_request("small.factual", text, record(kind={"enum": KINDS}, factual={"type": "boolean"})))
    return said["kind"] in CLAIMS if said.get("kind") in KINDS else said.get("factual") is not False


def _request(prompt: str, text: str, schema: Schema) -> Request:
    turns = [Turn("user", text)]
    return Request(prompts.render(prompt), turns, schema=schema, schema_name="claims", temperature=0, max_tokens=600)


def _is_fragment(claim: str) -> bool:
    return len(counting.words(claim)) <= FRAGMENT
