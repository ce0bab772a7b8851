"""The lines around the composer: what is being waited for, and what the keys do now."""

from textual import getters

from teamroom.tui import describe
from teamroom.tui.screen import keys
from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.label import Label
from teamroom.workspace.journal.runs import RESUMABLE

CHOOSE = "reader.next_sentence"
"""The action that stands for all four arrows in the reading view."""


class WaitLine(Label):
    def show(self, session: Session, hint: str, progress: str = "") -> None:
        """`hint` is what the reading view or a table has to say, if one is open, and `progress` is the table's."""
        view = session.view
        waits = [(node.path[-1], wait) for node in view.nodes.values() for wait in node.waits.values()]
        if session.remark or session.problem:
            text, tone = session.remark or (session.problem, "error")
            line = paint.text(text[:2000], paint.TONES[tone])
            line = paint.joined(paint.text(progress, "$text-primary"), line, between="\n")
        elif progress:
            line = paint.text(progress, "$text-primary")
        elif session.waiting.text and not view.held:
            line = paint.text(describe.wait(session.waiting.text, session.waiting.fraction), "$text-primary")
        elif session.live and not view.live:
            line = paint.text(
                f"Run {session.live[-1]} is live. /runs {session.live[-1]} shows it.", paint.TONES["warning"]
            )
        elif view.status == "interrupted":
            line = paint.text("The engine stopped in mid-run. Nothing is lost: enter resumes.", paint.TONES["warning"])
        elif view.status == "limit" and view.capped:
            line = paint.text("The channel has used its rounds. Enter grants as many again.", paint.TONES["warning"])
        elif view.status == "limit":
            line = paint.text(
                "Go on with a higher limit, as in /resume --max-calls 500 or --max-cost 5.", paint.TONES["warning"]
            )
        elif view.held:
            told = "Type what should change, or press enter to go on." if view.held.interrupted else "Enter goes on."
            line = paint.text(f"{'Interrupted' if view.held.interrupted else 'Paused'}. {told}", paint.TONES["warning"])
        elif waits and not (hint and session.quote):
            name, wait = max(waits, key=lambda each: each[1].fraction is not None)
            others = f"  (and {len(waits) - 1} more)" if len(waits) > 1 else ""
            line = paint.text(f"{name}: {describe.wait(wait.text, wait.fraction)}{others}", paint.MUTED)
        else:
            line = paint.text(hint, "$text-primary")
        self.set_class(not line, "blank").put(line)


class KeyLine(Label):
    shell = getters.app(BaseApp)

    def show(
        self,
        session: Session,
        scope: str,
        *,
        zoomed: bool,
        reading: list[str] | None,
        table: list[str] | None = None,
        opens_table: bool = False,
    ) -> None:
        """Show as many of the keys that work now as fit. Each can be clicked.

        `reading` has the reading view's, and `table` the table's. `opens_table` is whether the chosen file is one.
        """
        view, keymap = session.view, self.shell.keymap
        own = {action.id: action.label for action in keys.of(scope) if action.label and scope}
        halted = view.status in RESUMABLE and (view.status != "limit" or view.capped) and not view.ask
        if scope == "composer" and (view.held or halted) and not session.is_typing:
            own = {"composer.send": "go on"}
        if scope == "reader" and reading is not None:
            own = {id: "choose" if id == CHOOSE else keys.ACTIONS[id].label for id in reading}
        elif scope == "grid" and table is not None:
            own = {id: keys.ACTIONS[id].label for id in table}
        elif scope == "files" and opens_table:
            own["files.history"] = "table"
        elif session.quote:
            own = {"composer.send": "add the comment", "send_comments": "add it, and send all"}
        if view.ask and view.ask.kind != "question":
            own = {id: id for id in keys.VERDICTS if id != "always" or view.ask.kind == "approval"} | own
        is_reading = reading is not None
        goes_back = is_reading or zoomed or (table is not None and not view.live)
        wanted = {
            "interrupt": "back" if goes_back else view.live and not view.held and "interrupt",
            "table": ("back" if view.live else "") if scope == "grid" else view.table and "table",
            "read": not is_reading and (view.document or view.drafts.file_name) and "read",
            "zoom": "unzoom" if zoomed else scope not in ("composer", "welcome", "reader") and "zoom",
            "claims": view.sources and not is_reading and "claims",
            "palette": "actions",
            "quit": "quit",
        }
        labels = own | {id: str(label) for id, label in wanted.items() if label} | {"help": "help"}
        shown = {id: "↑↓←→" if id == CHOOSE else keymap.shown(id) for id in labels}
        labels = {id: label for id, label in labels.items() if shown[id]}
        if scope == "composer" and not view.run:
            labels, shown = {"next_pane": "pick"} | labels, shown | {"next_pane": "↓"}

        def overflows() -> bool:
            return sum(len(shown[id]) + len(label) + 3 for id, label in labels.items()) > self.app.size.width

        if overflows():
            shown = {id: key.replace("ctrl+", "^") for id, key in shown.items()}
        for id in (
            "claims",
            "" if zoomed else "zoom",
            "quit",
            "palette",
            "read",
            *(["table", *reversed((table or [])[2:])] if scope == "grid" else ()),
            "" if is_reading else "interrupt",
            "table",
            *reversed(own),
        ):
            if overflows():
                labels.pop(id, None)
        self.put(paint.joined(*(paint.key(shown[id], label, id) for id, label in labels.items()), between="  "))
