"""An outside agent's requests for permission, as approvals."""

import hashlib
import re
from contextlib import suppress
from itertools import count

from acp import schema

from teamroom.agents.outside.own_calls import ON_FILES, OwnCall, without_folder
from teamroom.agents.outside.working_copy import WorkingCopy, may_be_settings
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.tools import approval
from teamroom.workspace.errors import Problem
from teamroom.workspace.files import versions
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text import reading

WANTS = {
    "read": "read {}",
    "edit": "change {}",
    "delete": "delete {}",
    "move": "move {}",
    "search": "search: {}",
    "execute": "run a command, with no sandbox of teamroom's: {}",
    "fetch": "use the web: {}",
}
KEY = "outside"
"""How the `call` of an ask about its own work begins."""


def tool_name(job: Job, action: str) -> str:
    """What "always" and --allow-tool know one kind of action of this agent's by."""
    return re.sub(r"\s+", "_", f"{job.name}_{action}")


def option(options: list[schema.PermissionOption], *, allow: bool) -> str | None:
    """The agent's option for one yes or no. Never its "always", as the agent decides what that covers, and how long."""
    kind = "allow_once" if allow else "reject_once"
    return next((each.option_id for each in options if each.kind == kind), None)


class Permissions:
    def __init__(self, job: Job, copy: WorkingCopy) -> None:
        self._job, self._copy = job, copy
        self.approved: dict[str, str] = {}
        """The text of each file whose every change the person has seen and approved. Saving that asks no more."""

    def withdraw_open(self) -> None:
        """Take back the asks of a turn that is over."""
        for ask in list(self._job.state.asks.values()):
            if ask.step == self._job.step and ask.call.startswith(KEY):
                self._job.withdraw_ask(ask.call)

    async def seek(self, call: OwnCall) -> None:
        """Return once the call is allowed, or raise `approval.Refused`."""
        job, names = self._job, [self._copy.name_of(path) for path in call.paths]
        is_on_files = call.kind in (*ON_FILES, "search") and bool(names)
        is_in_copy = is_on_files and all(map(_is_ordinary, names))
        is_elsewhere = is_on_files and not is_in_copy
        tool = tool_name(job, f"{call.kind}_elsewhere" if is_elsewhere else call.kind)
        question = f"{job.name} wants to {WANTS.get(call.kind, 'use a tool: {}').format(call.subject(self._copy))}"
        if is_elsewhere:
            question += ", which is not one of the workspace's files"
        edits = [self._edit(each) for each in call.diffs]
        detail = "\n".join(versions.diff(before, after, name) for name, before, after in edits)
        if not (detail and is_on_files):
            detail = "\n".join(filter(None, [call.input, detail]))
        key = self._key(question + detail)
        context = tool_calls.context_of(job, key)
        await approval.seek(context, tool, f"{question}.", detail, is_overwrite=is_in_copy)
        job.emit(ev.ToolBegan(call=key))
        if is_in_copy and any(ask.call == key and ask.verdict for ask in job.state.asks.values()):
            self._note_approved(edits)

    def _key(self, asked: str) -> str:
        """The same for a request that is made again after a resume, so that the answer given meanwhile counts.

        A yes serves once, and a no until the next steer.
        """
        log, digest = self._job.log, hashlib.sha256(asked.encode(errors="replace")).hexdigest()[:12]
        keys = (f"{KEY}{max(log.first_seq, log.chat.steered)}-{digest}-{number}" for number in count())
        return next(key for key in keys if key not in log.calls.begun)

    def _edit(self, diff: schema.FileEditToolCallContent) -> tuple[str, str, str]:
        """A file's name, and its text before and after. An agent's diff may be of the whole, or of a part."""
        name, old = self._copy.name_of(diff.path), diff.old_text
        with suppress(Problem):
            if name is not None:
                text = reading.read_text(self._copy.root / name)
                if not old or old in text:
                    return name, text, text.replace(old, diff.new_text, 1) if old else diff.new_text
        return without_folder(diff.path, self._copy), old or "", diff.new_text

    def _note_approved(self, edits: list[tuple[str, str, str]]) -> None:
        for name, before, after in edits:
            with suppress(Problem):
                is_all_shown = before == reading.read_text(self._copy.root / name)
                if is_all_shown and (self._copy.is_unchanged(name) or self.approved.get(name) == before):
                    self.approved[name] = after


def _is_ordinary(name: str | None) -> bool:
    """Whether a name is in the copy, and not where an agent keeps settings that would give it more rights."""
    return name is not None and (name == "." or not may_be_settings(name))
