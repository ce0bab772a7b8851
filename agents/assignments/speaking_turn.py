"""A member's turn to speak in a channel or a debate."""

import re
from dataclasses import dataclass, replace

from teamroom.agents import prompts
from teamroom.agents.assignments import speech, word_limit
from teamroom.agents.assignments.talk import acceptance, answers, moderator, transcript
from teamroom.agents.claims import check
from teamroom.agents.models.messages import Turn
from teamroom.agents.run.job import Assignment, Input, Job
from teamroom.agents.run.state.log import JobResult
from teamroom.agents.teams.roster import Team
from teamroom.workspace.journal.events import Names, Spoke, Step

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
    turns: tuple[Turn, ...]
    """The talk so far."""
    others: list[str]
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
        return self.turns

    def cleaned(self, job: Job, reply: str) -> str:
        """The speaker's own words, within a debate's rules, and then any TERMINATE or INTERRUPT."""
        text, cue = speech.cue(speech.own_words(reply, job.name, self.others))
        if self.word_limit and not (text := _within_the_rules(job, job.path, text, self.word_limit)):
            return ""
        return f"{text}\n{(cue or '').upper()}".strip()

    def flaws(self, job: Job, reply: str) -> list[str]:
        """A debate's speech that is too long, or cites what its speaker never saw, is sent back once."""
        if not self.word_limit or job.retries.rejections:
            return []
        text, found = speech.cue(speech.own_words(reply, job.name, self.others))[0], []
        if unseen := _unseen(job, job.path, text):
            found.append(prompts.render("retry.unseen", citations=", ".join(map(str.strip, unseen))))
        if (length := word_limit.length(text)) > self.word_limit:
            found.append(prompts.render("retry.too_long", length=length, limit=self.word_limit))
        return found

    async def accepted(self, job: Job, answer: str) -> str:
        """A debate's minutes quote what is cited. A small model is not asked to cite, so code does that for it."""
        if not (self.word_limit and (await job.model()).profile.is_small):
            return answer
        text, cue = speech.cue(answer)
        return f"{await check.with_citations(job, text)}\n{(cue or '').upper()}".strip()


def assigned(talk: Job, speaker: Job) -> Job:
    """The speaker's job, with the assignment for its turn in this talk."""
    if isinstance(speaker.member, Team):
        return replace(speaker, assignment=_team_turn(talk, speaker.name))
    turn_of = _debate_turn if talk.team.kind == "debate" else _channel_turn
    return replace(speaker, assignment=turn_of(talk, speaker.name))


def entry(talk: Job, step: Step, result: JobResult) -> Spoke:
    """The talk's entry for a turn that ended with this result."""
    text, cue = speech.cue(result.text)
    if talk.team.kind == "debate" and not result.typed:  # a team that speaks has not been held to the rules yet
        text = _within_the_rules(talk, (*talk.path, step.owner), text, talk.team.word_limit)
    return Spoke(speaker=step.owner, text=text, cue=cue, typed=result.typed, ok=result.ok, turn=step.id)


def _team_turn(talk: Job, name: str) -> TeamTurn:
    task, inputs = talk.task, talk.assignment.inputs
    if said := [each for each in transcript.entries(talk, "speech", "steer", "reminder") if each.text]:
        task += f"\nAnswer {transcript.line(said[-1])}"
        inputs += (Input("The talk so far", JobResult(True, transcript.as_text(talk, name))),)
    if talk.team.kind == "debate":
        task += "\n" + prompts.render("talk.word_limit", limit=talk.team.word_limit)
    return TeamTurn(task=task, inputs=inputs)


def _channel_turn(talk: Job, name: str) -> SpeakingTurn:
    others, turns = transcript.others_than(talk, name), transcript.as_turns(talk, name)
    solution = answers.text(talk) if acceptance.judges(talk, name) else ""
    usual = "solver" if talk.team.reviewer else "channel"
    rules = prompts.render("judge" if solution else usual, members=transcript.introductions(talk, others) or "- nobody")
    has_spoken, answers_the_person = any(turn.role == "assistant" for turn in turns), turns[-1].pinned
    may_end = has_spoken and not answers_the_person and not talk.team.reviewer
    return SpeakingTurn(task=talk.task, rules=rules, turns=turns, others=others, solution=solution, may_end=may_end)


def _debate_turn(talk: Job, name: str) -> SpeakingTurn:
    others, limit = transcript.others_than(talk, name), talk.team.word_limit
    persona = next((each.text for each in transcript.entries(talk, "persona") if each.to == name), "")
    rules = prompts.render("debate", persona=persona, others=", ".join(others), limit=limit)
    if heard := [each.speaker for each in transcript.entries(talk, "speech") if each.text and each.speaker in others]:
        asked = prompts.render("talk.answer", name=name, other=heard[-1])
    else:
        asked = prompts.render("talk.open", name=name)
    turns = (*transcript.as_turns(talk, name), Turn("user", asked, pinned=True))
    return SpeakingTurn(task=talk.task, rules=rules, turns=turns, others=[*others, moderator.NAME], word_limit=limit)


def _within_the_rules(job: Job, speaker: Names, text: str, limit: int) -> str:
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
