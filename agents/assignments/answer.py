"""A reply to one message, by a copy of a member: to a colleague when it is not at work, or to the person."""

from dataclasses import dataclass

from msgspec.structs import replace

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing
from teamroom.agents.claims import caveats, check, reports, texts
from teamroom.agents.deliverables import file
from teamroom.agents.models import window
from teamroom.agents.models.messages import Request, Turn
from teamroom.agents.run import attachments
from teamroom.agents.run.job import Assignment, Job
from teamroom.agents.run.run import Run
from teamroom.agents.run.state.log import Log
from teamroom.agents.run.state.steps import is_within
from teamroom.agents.teams.roster import agent_like
from teamroom.agents.tools import passages
from teamroom.agents.tools.records import SEARCHES
from teamroom.workspace.citations.sentences import ids_in
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line

LOOKUPS = (*SEARCHES, "scrape_webpage", "list_sources", "read_source", "list_documents", "read_document", "find_text")
"""The tools that change nothing, which a member keeps when it is woken for a colleague."""
MOST_ROUNDS = 6
MOST_TOKENS = 24_000
"""The most tokens that it is shown of what the member knows."""


@dataclass(frozen=True, kw_only=True)
class Answer(Assignment):
    """A reply to a colleague. Its claims are not judged here, but in whatever the colleague makes from it."""

    message: ev.Message

    def graph(self) -> str:
        return "loops.answer"

    def answers(self) -> ev.Message:
        return self.message

    def handover(self, job: Job) -> str:
        return ""

    def instructions(self) -> str:
        return prompts.render("woken")

    def opening(self, job: Job) -> str:
        """What the member knows, and then the message."""
        budget = min(job.window // 3, MOST_TOKENS)
        files = {name: file.text_of(job, name) or "" for name in self.message.files}
        shown = [f"{name}:\n{passages.quoted(window.clip(text, budget // len(files)))}" for name, text in files.items()]
        cited = attachments.passages(job.run, ids_in(" ".join([self.task, *files.values()])), budget // 4)
        return "\n\n".join([*_known(job, self.message, budget), *_steers(job), *shown, *cited, self.as_asked(job)])

    def as_asked(self, job: Job) -> str:
        return f"Your colleague {job.state.speaker_of(self.message)} writes:\n{passages.quoted(self.task)}"


class AnswerToPerson(Answer):
    def instructions(self) -> str:
        return prompts.render("question")

    def as_asked(self, job: Job) -> str:
        return "\n\n".join([*attachments.of(job.run, self.task, job.window // 4), f"The person asks you: {self.task}"])

    async def accepted(self, job: Job, answer: str) -> str:
        """The answer with its claims checked, marked and given their references."""
        text = texts.of_answer(job.run, answer, asked=self.task)
        (findings,) = await check.check(job, [text])
        marked, claims = text.draft.marked(findings, is_answer=True) if text.draft else (answer, [])
        if not claims:
            return answer
        job.emit(ev.Citations(file_name=None, claims=claims, question=self.message.id))
        counts, notes = reports.tally([claims]), caveats.for_answer(job.run, marked, claims, [])
        if counts["flagged"] or counts["unchecked"]:
            notes.append(reports.closing_line(counts))
        return "\n\n".join([marked.rstrip(), *notes])


def job_for(run: Run, message: ev.Message) -> Job:
    """The job that replies to a message. Its step is in no plan: no step's id can start with a dot."""
    member, path = run.roster.members[message.to], run.roster.path_of(message.to, message.path)
    copy = replace(agent_like(member), max_rounds=MOST_ROUNDS, max_results=member.max_results)
    kind = AnswerToPerson if message.sender == ev.PERSON else Answer
    if kind is Answer:
        copy.tools = [each for each in run.roster.tools_in(message.to) if each in LOOKUPS]
        copy.interrupt = "always" if run.roster.is_played_by_person(message.to) else "never"
    return Job(run, path, copy, kind(task=message.text, message=message), f".{message.id}", sender=message.sender)


def _known(job: Job, message: ev.Message, budget: int) -> list[str]:
    """The results of the member's steps, and its conversation in the latest, or else the goal."""
    state = job.state
    own = [(id, log) for id, log in state.logs.items() if job.name in log.path and not log.answers]
    own = [(id, log) for id, log in own if is_within(id, message.to_step)]
    with_a_chat = [log for _, log in own if log.chat.past or log.chat.turns]
    latest = max(with_a_chat, key=lambda log: (log.path[-1] == job.name, log.chat.replied), default=None)
    others = [(id, log) for id, log in own if log is not latest and not log.plan.steps][-20:]
    share = budget // (4 * max(len(others), 1))
    parts = [f"{state.steps.names.of(id)} {_standing(job, id, log, share)}" for id, log in others if id]
    results = " ".join(log.result.text for _, log in others if log.result)
    parts += attachments.passages(job.run, ids_in(results), budget // 4)
    if latest:
        turns = window.fit(Request("", latest.chat.past or latest.chat.turns), budget).turns
        parts += ["Your work so far follows.", *map(as_text, turns)]
        if not latest.result:
            parts.append("That work goes on.")
        else:
            is_last_turn = turns and turns[-1].text == latest.result.text
            parts.append("That was your result." if is_last_turn else f"It ended with: {latest.result.text}")
    else:
        parts += [briefing.earlier(job), f"The person's goal: {window.clip(job.run.goal, budget // 4)}"]
        parts += [briefing.file_list(job), "" if others else "You have had no step yet."]
    return list(filter(None, parts))


def _steers(job: Job) -> list[str]:
    """What the person has added to the goal. A copy has no inbox, and a reviewer must judge by it all."""
    lines = []
    for steer in job.state.steers.values():
        to = "" if steer.to == ev.EVERYONE else f", for {steer.to}"
        lines.append(f"The person has added{to}: {window.clip(steer.text, job.window // 8 // len(job.state.steers))}")
    return lines


def _standing(job: Job, id: str, log: Log, budget: int) -> str:
    """What follows a member's name to say how far it has got with a step."""
    task = one_line(step.task, 140) if (step := job.state.steps.get(id)) else "a step that was dropped"
    return f"did “{task}”:\n{window.clip(log.result.text, budget)}" if log.result else f"has not finished “{task}”."


def as_text(turn: Turn) -> str:
    """A turn as plain text. Some servers refuse a conversation that has calls to tools which are no longer offered."""
    if turn.role == "assistant":
        calls = [f"You called {call.name} {window.clip(call.arguments, 2000)}" for call in turn.calls]
        return "\n".join([f"You said: {turn.text}", *calls] if turn.text else calls)
    return f"{'It gave' if turn.role == 'tool' else 'You were told'}:\n{turn.text}"
