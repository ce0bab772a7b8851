"""Help for one pane, and then for all."""

from functools import partial

from textual.app import ComposeResult

from teamroom.tui.screen import keys
from teamroom.tui.screen.dialogs.dialog import Dialog
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.scroller import Page

PANES = {
    "composer": "Type a goal. While it runs, what you type is taken as a steer, a question or a new job: the lower "
    "border says which, with the keys that correct it. /ask and /new say it outright. Start with @name or #team to "
    "reach only them. ↑ and ↓ recall what you sent. Typing in any pane comes here.",
    "welcome": "↑ and ↓ choose. A goal is put in the composer, for you to change or send.",
    "channel": "One team's messages. ↑ and ↓ choose one. A line with ▸ is folded: a hand-off and its result, a tool "
    "call and its diff, reasoning or a draft. A reply has a bar beside it. Once you scroll back, nothing moves until "
    "you return to the end. The bar above counts what is unread out of view. A click on [S1] shows the passage.",
    "graph": "Each team and worker: its task, what it is doing, its cost or tokens, and its time. ↑ and ↓ choose.\n"
    "○ not started  ● busy  ◐ waiting  ▲ stalled  ✓ done  ✗ failed  ⊘ cancelled\n"
    "↻ second tries  ∞ repeated calls  ! flagged claims",
    "inspector": "The chosen worker's task, result, role and model calls, and last what its model was really sent.",
    "plan": "A line for each step, with the words that tell it from the others, and its owner. Choose one for its "
    "whole task. A step is done only when what it was to deliver is there.",
    "contract": "What you are owed, as read from your goal. /contract changes it.",
    "note": "The answer to your question, or what happened while you were away. It goes when you next send something.",
    "files": "The workspace, live. A mark says what changed and who changed it; “outside” is you or another program. "
    "↑ and ↓ choose a file and preview it.",
    "preview": "The chosen file. ↑, ↓, home and end scroll it, and zooming gives it the whole screen.",
    "chart": "The run's charts, and your own. A count of a file is redrawn when the file changes.",
    "ask": "What the run is waiting for. Answer in the composer, or with the keys below. No letter approves anything.",
    "reader": "The document. ↑ and ↓ choose a paragraph, and ← and → a sentence, whose source is then shown. Type to "
    "comment on your choice: enter adds the comment, and all are sent together. Afterwards each change is shown, with "
    "what went struck out, for you to keep or put back.\n"
    "✓ borne out  ✗ not borne out  ! no source cited  ? unchecked  ⊘ dismissed",
    "grid": "A table that is filled from your documents. The arrow keys choose a cell, and show the passage that it "
    "rests on. Your corrections are never overwritten. Asking again and changing columns take a run of their own, "
    "which reads only what is new, and waits for any run that is live.\n"
    "✓ supported  ✗ flagged  ? unchecked  * corrected by you  ◐ not yet checked\n"
    "– not stated  ! could not be read  ○ not yet asked",
}


class Help(Dialog[None]):
    def __init__(self, scope: str, commands: dict[str, str]) -> None:
        super().__init__()
        self._scope, self._commands = scope, commands

    def compose(self) -> ComposeResult:
        def keys_of(scope: str) -> dict[str, str]:
            return {self.shell.keymap.shown(action.id): action.about for action in keys.of(scope)}

        sections = {
            "": keys_of(self._scope),
            "Everywhere": keys_of(""),
            "Commands": {f"/{name}": about for name, about in self._commands.items()},
        }
        blocks = [paint.block(paint.text(PANES[self._scope]))]
        for title, rows in sections.items():
            blocks += [paint.block(paint.text(f"\n{title}" if title else "", "bold $text-primary"))] if rows else []
            blocks += [
                partial(paint.wrapped, paint.text(about), first=paint.text(f"{key:<12}", "bold"))
                for key, about in rows.items()
            ]
        blocks.append(paint.block(paint.text("\nKeys can be changed under [keys] in config.toml.", paint.MUTED)))
        with self.box(f"Help: {keys.title(self._scope)}"):
            yield Page(blocks)
