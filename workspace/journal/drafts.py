"""The files that are being written and are not yet saved, for the engine and the screen alike."""

from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.signals import Drafting, Fault, Incoming


class Drafts:
    def __init__(self) -> None:
        self.by_step: dict[str | None, Drafting] = {}

    def take(self, message: Incoming) -> None:
        match message:
            case Drafting():
                self.by_step[message.step] = message
            case _ if not self.by_step:
                pass
            case ev.FileChanged():
                self.by_step = {
                    step: each for step, each in self.by_step.items() if each.file_name != message.file_name
                }
            case ev.ToolFinished() | ev.Interrupted():
                self.by_step.pop(message.step, None)
            case ev.RunFinished() | Fault():
                self.by_step = {}

    @property
    def file_name(self) -> str | None:
        """The first file that is being written."""
        return next((each.file_name for each in self.by_step.values()), None)

    def text(self, file_name: str | None) -> str:
        """A file so far. The steps that write its sections are numbered in their order."""
        own = [each for each in self.by_step.values() if each.file_name == file_name]
        return "\n\n".join(each.text for each in sorted(own, key=lambda each: (len(each.step or ""), each.step or "")))
