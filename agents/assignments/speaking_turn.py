"""A member's turn to speak in a channel or a debate."""

import re
from dataclasses import dataclass

from teamroom.agents.assignments import speech, word_limit
from teamroom.agents.claims import check
from teamroom.agents.models.messages import Turn
from teamroom.agents.run.job import Assignment, Job
from teamroom.workspace.journal.events import Names

_CITATION = re.compile(r" ?\[(?P<id>S\d+)\]| ?\bhttps?://[^\s)>\]]*[\w/]")


class TeamTurn(Assignment):
    """A whole team's turn. It works as on any step, with the talk so far as an input."""

    def handover(self, job: Job) -> str:
        return ""


@dataclass(frozen=True, kw_only=True)
class SpeakingTurn(TeamTurn):
    """An agent's turn."""

    deliverable: str = "reply"
    rules: str
    """The part of the agent's instructions that stays the same from turn to turn."""
    transcript: tuple[Turn, ...]
    others: tuple[str, ...]
    solution: str = ""
    """The solution that the agent is to accept or reject, if it is a reviewer or a client."""
    may_end: bool = False
    """Whether the agent may choose to end the talk: it has spoken before, and is not answering the person."""
    word_limit: int | None = None
    """Set in a debate."""
    is_turn = True

    def instructions(self) -> str:
        return self.rules

    def history(self) -> tuple[Turn, ...]:
        return self.transcript

    def cleaned(self, job: Job, reply: str) -> str:
        """The speaker's own words, within a debate's rules, and then any TERMINATE or INTERRUPT."""
        text, cue = speech.cue(speech.own_words(reply, job.name, self.others))
        if self.word_limit and not (text := within_the_rules(job, job.path, text, self.word_limit)):
            return ""
        return f"{text}\n{(cue or '').upper()}".strip()

    def flaws(self, job: Job, reply: str) -> list[str]:
        """A debate's speech that is too long, or cites what its speaker never saw, is sent back once."""
        if not self.word_limit or job.retries.rejections:
            return []
        text, found = speech.cue(speech.own_words(reply, job.name, self.others))[0], []
        if unseen := _unseen(job, job.path, text):
            found.append(f"You have not looked up {', '.join(each.strip() for each in unseen)}, so do not cite it.")
        if (length := word_limit.length(text)) > self.word_limit:
            found.append(f"That was {length} words. Say it in at most {self.word_limit}.")
        return found

    async def accepted(self, job: Job, answer: str) -> str:
        """A debate's minutes quote what is cited. A small model is not asked to cite, so code does that for it."""
        if not (self.word_limit and (await job.model()).profile.is_small):
            return answer
        text, cue = speech.cue(answer)
        return f"{await check.with_citations(job, text)}\n{(cue or '').upper()}".strip()


def within_the_rules(job: Job, speaker: Names, text: str, limit: int) -> str:
    """A speech without citations of what the speaker never saw, and cut to the word limit."""
    for citation in _unseen(job, speaker, text):
        text = text.replace(citation, "")
    return word_limit.within(text, limit)


def _unseen(job: Job, speaker: Names, text: str) -> list[str]:
    """The source ids and links in the text that the speaker has not been shown."""
    sources = job.state.sources
    own = {id for log in job.state.logs.values() if log.path == speaker for id in log.work.sources}
    shown = " ".join([job.task, *(f"{sources[id].location} {sources[id].text}" for id in own)])

    def is_seen(citation: re.Match[str]) -> bool:
        return citation["id"] in own if citation["id"] else citation[0].strip() in shown

    return [each[0] for each in _CITATION.finditer(text) if not is_seen(each)]
