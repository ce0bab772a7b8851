"""Showing and journaling what an outside agent reports during a turn: words, thoughts, calls, its plan and its cost."""

from io import StringIO

from acp import schema

from teamroom.agents.models import window
from teamroom.agents.outside.own_calls import OwnCall, Update, without_folder
from teamroom.agents.outside.session import FileUse
from teamroom.agents.outside.working_copy import WorkingCopy
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.signals import Delta, Holdup, Waiting
from teamroom.workspace.text.wording import one_line, printable

KEPT = 1000
"""The tokens of a call's output that are stored."""


class Progress:
    def __init__(self, job: Job, copy: WorkingCopy) -> None:
        self._job, self._copy = job, copy
        self._words, self._thoughts = StringIO(), StringIO()
        self._message: str | None = None
        self._calls: dict[str, OwnCall] = {}
        self._plan: list[schema.PlanEntry] = []
        self._waiting = ""

    @property
    def is_in_a_call(self) -> bool:
        return any(call.id for call in self._calls.values())

    def apply(self, update: object) -> None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                is_another = self._words.tell() and update.message_id not in (None, self._message)
                self._message = update.message_id or self._message
                self._write(f"\n\n{text}" if is_another else text)
            case schema.AgentThoughtChunk(content=schema.TextContentBlock(text=text)):
                self._thoughts.write(text)
                self.waiting("thinking")
            case schema.ToolCallStart() | schema.ToolCallProgress():
                self.note_call(update)
            case schema.AgentPlanUpdate():
                self._note_plan(update.entries)
            case FileUse() if not self._calls:  # or else it is part of a call that is shown
                place = schema.ToolCallLocation(path=update.path)
                self._begin(call := OwnCall(kind=update.kind, status="completed", locations=[place]))
                self._end(call)

    def note_call(self, update: Update, *, is_due: bool = False) -> OwnCall:
        """Take in news of a call, and return all that is known of it. With `is_due` it is shown, described or not."""
        if update.tool_call_id not in self._calls:
            if isinstance(update, schema.ToolCallProgress):  # it is over already
                return OwnCall()
            self.post_words()
        call = self._calls.setdefault(update.tool_call_id, OwnCall(update.tool_call_id))
        call.apply(update)
        if not call.id and (is_due or call.is_described) and not call.is_to_teamroom(tool_calls.offered(self._job)):
            self._begin(call)
        if call.is_over:
            self._end(self._calls.pop(update.tool_call_id))
        return call

    def waiting(self, text: str) -> None:
        if text != self._waiting:
            self._waiting, job = text, self._job
            holdup = text if isinstance(text, Holdup) else None
            job.run.signal(Waiting(path=job.path, step=job.step, text=text, holdup=holdup))

    def take(self) -> tuple[str, str]:
        """What it has said and thought since these were last taken."""
        words, thoughts = self._words.getvalue(), self._thoughts.getvalue()
        self._words, self._thoughts = StringIO(), StringIO()
        self.waiting("")
        return printable(without_folder(words, self._copy)).strip(), printable(thoughts).strip()

    def post_words(self) -> None:
        """Journal what it has said on the way. Only its words after its last call are its answer."""
        words, thoughts = self.take()
        if words or thoughts:
            with self._job.transaction():
                self._job.emit(ev.Replied(text=words, reasoning=thoughts, is_interim=True))
                if words:
                    self._job.say(words)

    def close_calls(self) -> None:
        """End the calls that its turn has left open."""
        for call in self._calls.values():
            call.status, call.content, call.raw_output = "failed", [], "It did not finish."
            self._end(call)
        self._calls = {}

    def _write(self, text: str) -> None:
        self.waiting("")
        self._words.write(text)
        self._job.run.signal(Delta(path=self._job.path, step=self._job.step, text=text))

    def _begin(self, call: OwnCall) -> None:
        self.post_words()
        call.id = f"o{self._job.run.services.journal.last_seq() + 1}"
        arguments = {"what": call.subject(self._copy)}
        self._job.emit(ev.ToolCalled(call=call.id, name=f"{ev.OUTSIDE}{call.kind}", arguments=arguments))

    def _end(self, call: OwnCall) -> None:
        if call.id:
            ok, output = call.status == "completed", window.clip(call.output, KEPT, keep_end=True)
            result = printable(without_folder(output, self._copy)) or ("Done." if ok else "It failed.")
            outcome = ev.Outcome.OK if ok else ev.Outcome.ERROR
            self._job.emit(ev.ToolFinished(call=call.id, ok=ok, result=result, outcome=outcome))

    def _note_plan(self, entries: list[schema.PlanEntry]) -> None:
        """Post a new plan whole. Of one that is under way, show each item as it is taken up."""
        before, self._plan = self._plan, entries
        items = [one_line(printable(each.content)) for each in entries]
        if items and [each.content for each in entries] != [each.content for each in before]:
            self.post_words()
            self._job.say("\n".join(["My plan:", *(f"{number}. {item}" for number, item in enumerate(items, 1))]))
        for number, entry in enumerate(entries, 1):
            if entry.status == "in_progress" and entry not in before:
                title = f"{number} of {len(items)}: {items[number - 1]}"
                self._begin(call := OwnCall(title=title, kind="plan", status="completed"))
                self._end(call)
