"""Having the claims in a job's answer and files judged, and telling their writer which of them to correct."""

from teamroom.agents import deliverables, prompts
from teamroom.agents.claims import check, findings, reports, texts
from teamroom.agents.claims.texts import Text
from teamroom.agents.run.job import Job
from teamroom.agents.run.strategy import Strategy
from teamroom.workspace.journal.events import Claim, RetryPrompt

LISTED = 12


async def retry_prompt(job: Job, answer: str, flaws: list[str], strategy: Strategy) -> RetryPrompt | None:
    """The prompt that sends the answer back for its wrong claims and these other flaws, if it has any.

    A job is sent back only a few times. Claims that are then still wrong are marked as the run ends.
    """
    if job.assignment.is_turn and job.retries.corrections:  # a speaker gets one, so the judge need not be asked
        return None
    written = [name for name, change in job.log.work.files.items() if change.step == job.step]
    own = [*[await texts.of_file(job.run, name) for name in written], answer_text(job, answer)]
    found = await check.check(job, own, by_code=not job.assignment.is_judged())
    wrong = [
        f"- In {text.name or 'your answer'}: {reports.line(claim)}"
        for text, in_text in zip(own, found, strict=True)
        for claim in reports.flagged(claim for finding in in_text for claim in finding.claims)
        if findings.is_rejected(job.run, claim.source)
        or (_is_new(job, text, claim) and strategy.can_correct(job, claim))
    ]
    faults = "\n".join([*wrong[:LISTED], *flaws])
    if not faults or job.retries.corrections >= strategy.max_corrections:
        return None
    told = f"{prompts.render('retry.claims')}\n{faults}" if wrong else faults
    return RetryPrompt(text=told, reason="flaws", why=faults.removeprefix("- "))


def answer_text(job: Job, answer: str) -> Text:
    """The statements of an answer, less the lines that code wrote. A colleague's is checked only where it cites."""
    made, only_cited = job.state.logs[None].work, not job.assignment.is_for_the_person(job)
    asked = "" if made.files or made.charts else texts.request_of(job.run)
    text = texts.of_answer(job.run, answer, asked=asked, only_cited=only_cited)
    summaries = (deliverables.summary(log.work) for log in job.state.logs.values() if text.statements)
    by_code = [line for summary in summaries for line in summary.split("\n") if line in answer]
    text.statements = [each for each in text.statements if not any(each.sentence.text in line for line in by_code)]
    return text


def _is_new(job: Job, text: Text, claim: Claim) -> bool:
    """Whether a claim is this run's to correct: it wrote the sentence, or the source that it cites has changed."""
    cited = (id for each in text.statements if each.sentence.text == claim.text for id in each.cited)
    return claim.text not in text.unchanged or any(job.state.sources[id].withdrawn for id in cited)
