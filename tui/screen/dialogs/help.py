"""Help for one pane, and then for all."""

from functools import partial

from textual.app import ComposeResult

from teamroom.tui.screen import keys
from teamroom.tui.screen.dialogs.dialog import Dialog
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.scroller import Page

PANES = {
    "composer": "Type a goal, or steer a run at any time; the border says who will get it. Start with @agent or "
    "#team to reach only them, or with / for a command. ↑ and ↓ recall what you sent. Typing in any pane comes here.",
    "welcome": "↑ and ↓ choose. A goal is put in the composer, for you to change or send.",
    "channel": "One team's messages. ↑ and ↓ choose one. A line with ▸ is folded: a hand-off, a tool call and its "
    "diff, reasoning or a draft. Once you scroll back, nothing moves until you return to the end. A number in the "
    "bar above counts what is unread in a channel that is out of view. A click on [S1] shows the passage.",
    "graph": "Each team and agent, with its tokens and time. ↑ and ↓ choose one and show its state.\n"
    "○ not started  ● running  ◐ waiting  ✓ done  ✗ failed  ⊘ cancelled\n"
    "↻ second tries  ∞ repeated calls  ! unproven claims",
    "inspector": "The chosen member's latest job: its task, result, inputs, instructions and last model calls.",
    "plan": "Each step, with its owner, what it must deliver and the steps that it waits for. A step is done only when "
    "the journal shows what it was to deliver.",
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
        with self.box(f"Help: {self._scope}"):
            yield Page(blocks)
