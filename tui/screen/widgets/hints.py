"""The lines around the composer: what is being waited for, and what the keys do now."""

import time

from textual import getters
from textual.content import Content

from teamroom.tui import describe
from teamroom.tui.screen import keys
from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.state import activity
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.text import paint, work
from teamroom.tui.screen.widgets.label import Label
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.runs import RESUMABLE

CHOOSE = "reader.next_sentence"
"""The action that stands for all four arrows in the reading view."""
REMARK, READ_A_SECOND = 5, 15
"""While a run is live, a remark stays for these seconds, and for as long as it takes to read its characters."""


class WaitLine(Label):
    shell = getters.app(BaseApp)

    def show(self, session: Session, hint: str, progress: str = "") -> None:
        """`hint` is what the reading view or a table has to say, if one is open, and `progress` is the table's."""
        view, remark = session.view, session.remark
        if remark and view.live and time.monotonic() > session.remarked + REMARK + len(remark[0]) / READ_A_SECOND:
            remark = session.remark = None
        text, tone = remark or (session.problem, "error")
        told = paint.text(text[:2000], paint.TONES[tone])
        if progress:
            line = paint.joined(paint.text(progress, "$text-primary"), told, between="\n")
        elif told and not (view.live and tone == "error"):
            line = told
        else:
            line = paint.joined(
                told, _standing(session) or _activity(session, hint, self._way_to_a_stall()), between="\n"
            )
        self.set_class(not line, "blank").put(line)

    def _way_to_a_stall(self) -> Content:
        key = self.shell.keymap.shown("show_graph")
        is_there = self.shell.scope in ("graph", "plan", "contract", "inspector")
        return paint.key(key, "to ask or retry it", "show_graph") if key and not is_there else paint.BLANK


def _standing(session: Session) -> Content:
    """What the run as a whole is waiting for, if anything."""
    view = session.view
    if session.waiting.text and not view.held:
        return paint.text(describe.wait(session.waiting), "$text-primary")
    text = ""
    if view.status == "interrupted":
        text = "The engine stopped in mid-run. Nothing is lost: enter resumes."
    elif view.status == "limit" and isinstance(view.capped, ev.PlanCapped):
        text = "ChatGPT's usage limit is reached. Enter tries again, and /model switches."
    elif view.status == "limit" and view.capped:
        text = "The channel has used its rounds. Enter grants as many again."
    elif view.status == "limit":
        text = "Go on with a higher limit, as in /resume --max-calls 500 or --max-cost 5."
    elif view.held and view.held.interrupted:
        text = "Interrupted. Type what should change, or press enter to go on."
    elif view.held:
        text = "Paused. Enter goes on."
    return paint.text(text, paint.TONES["warning"])


def _activity(session: Session, hint: str, way_to_a_stall: Content) -> Content:
    """The worker most worth telling of: one that has stalled, or else one whose work shows nothing as it goes."""
    view, now = session.view, time.time()
    stalled = activity.stalled(view, now)
    told = stalled or [worker for worker in view.in_hand.values() if view.live and (worker.waits or worker.awaits)]
    if not told or (hint and session.quote) or not (subject := view.subject(told[0])):
        return paint.text(hint, "$text-primary")
    name = paint.state("stalled", f"{subject.name}:") if stalled else paint.line(f"{subject.name}:", paint.MUTED)
    others = paint.text(f"(and {len(told) - 1} more)" if len(told) > 1 else "", paint.MUTED)
    line = paint.joined(name, work.doing(view, subject, now), others)
    return paint.joined(line, way_to_a_stall if stalled else None, between="  ")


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
        is_away: bool = False,
    ) -> None:
        """Show as many of the keys that work now as fit. Each can be clicked.

        `reading` has the reading view's, and `table` the table's. `opens_table` is whether the chosen file is one.
        `is_away` is whether anything but the channels is in front.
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
        if view.ask:
            own = keys.verdicts(view.ask) | own
        is_reading = reading is not None
        goes_back = is_away or zoomed or scope != "composer"
        wanted = {
            "interrupt": "close"
            if session.note
            else "back"
            if goes_back
            else view.live and not view.held and "interrupt",
            "show_graph": scope == "composer" and view.live and len(view.nodes) > 1 and "team",
            "table": scope != "grid" and view.table and "table",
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
            "show_graph",
            "quit",
            "palette",
            "read",
            "table",
            *(list(own)[:1:-1] if goes_back else ()),
            "" if is_reading else "interrupt",
            *reversed(own),
        ):
            if overflows():
                labels.pop(id, None)
        self.put(paint.joined(*(paint.key(shown[id], label, id) for id, label in labels.items()), between="  "))
