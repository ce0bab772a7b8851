"""A small model's verdict on one claim, from questions that it answers with yes or no.

It doubts true claims nearly as often as false ones. So its doubt alone leaves a claim unchecked, and flags one only
where code's comparison of figures or words agrees. docs/performance.md has the rates.
"""

from teamroom.agents import prompts
from teamroom.agents.graphs.strategies.verdicts import UNREADABLE, Ask
from teamroom.agents.models.messages import Request, Turn, record
from teamroom.workspace.citations import figures, quotes
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.journal.events import Judged, JudgeVerdict
from teamroom.workspace.text import language
from teamroom.workspace.text.wording import listed

EXCERPT = 1100
"""Characters of the passages that the model reads."""
ENOUGH = 0.6
"""With a smaller share of its words in the excerpt, a claim that the model doubts is flagged."""


async def judge(question: Question, ask: Ask) -> Judged:
    claim, evidence = question.claim, question.evidence
    excerpt, lacking = quotes.excerpt(claim, [evidence], EXCERPT), figures.lacking(claim, evidence)
    nearest = excerpt[slice(*quotes.nearest(claim, excerpt))]

    def verdict(name: JudgeVerdict, reason: str) -> Judged:
        return Judged(key=question.key, verdict=name, reason=reason, quotes=[nearest])

    async def says(field: str) -> object:
        text = prompts.render(f"small.{field}", source=excerpt.replace("\n", " "), claim=claim)
        schema = record(**{field: {"type": "boolean"}})
        request = Request(prompts.render("small.checker"), [Turn("user", text)], schema=schema, schema_name="claims")
        return (await ask(request)).get(field)

    if digits := figures.lacking_digits(claim, evidence):
        return verdict("unsupported", f"the source does not have {listed(digits)}")
    if (stated := bool(excerpt) and await says("stated")) is True and not lacking:
        return verdict("supported", "the judge found it stated there")
    if not isinstance(stated, bool):
        return verdict("unchecked", UNREADABLE)
    if any(source.is_computed for source in question.sources):
        return verdict("unchecked", "its figures are in the query's result, but this model could not confirm the rest")
    if excerpt and language.best_guess(claim) != language.best_guess(evidence):
        return verdict("unchecked", "the source is in another language, and this model could not confirm it")
    share = quotes.overlap(claim, excerpt)
    if share < ENOUGH / 2 and not lacking and await says("factual") is False:
        return verdict("no_claim", "")
    if not stated and (lacking or share < ENOUGH):
        absent = lacking or [f"“{words}”" for words in quotes.absent(claim, evidence) or quotes.absent(claim, excerpt)]
        return verdict("unsupported", f"the source has nothing on {listed(absent, 4)}")
    return verdict("unchecked", "the judge could not confirm every detail")
