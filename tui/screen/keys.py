"""Every action that has a key. The key line, the help and the palette are all drawn from this table."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal.events import Ask, Intent
from teamroom.workspace.settings import config


class Action(NamedTuple):
    id: str
    """`pane.name` runs that pane's `action_name`.

    An id with no pane is a method of `Controls`, and works everywhere.
    """
    keys: str
    label: str
    """The action's name in the key line. One with none is shown only in the help and the palette."""
    about: str

    @property
    def scope(self) -> str:
        return self.id.rpartition(".")[0]

    @property
    def name(self) -> str:
        return self.id.rpartition(".")[2]


ACTIONS = {
    row[0]: Action(*row)
    for row in [
        ("interrupt", "escape", "interrupt", "Close or leave what is open, or else interrupt at once"),
        ("palette", "ctrl+p", "actions", "Find any action or command"),
        ("help", "f1", "help", "Help for the pane that has the keyboard"),
        ("show_channels", "f2", "", "Go to the channels; again, back to the composer"),
        ("show_graph", "f3", "", "Go to the team; again, to the plan"),
        ("show_files", "f4", "", "Go to the files"),
        ("show_chart", "f5", "", "Go to the chart"),
        ("read", "f9", "read", "Read and review the document, or go back"),
        ("table", "f10", "table", "Show the table, or go back"),
        ("send_comments", "ctrl+s", "send comments", "Send the comments that you have added"),
        ("approve", "ctrl+g", "approve", "Approve what is asked, this once"),
        ("always", "f12", "always", "Approve this tool for the rest of the run"),
        ("deny", "ctrl+d", "deny", "Refuse what is asked"),
        ("claims", "f6", "claims", "Show each claim beside its passage"),
        ("zoom", "f7", "zoom", "Zoom: give one pane the whole screen, or go back"),
        ("runs", "f8", "", "Switch to the next live run; with none, pick an earlier one"),
        ("next_pane", "tab", "", "Go to the next pane in view"),
        ("previous_pane", "shift+tab", "", "Go to the previous pane in view"),
        ("next_channel", "ctrl+n", "", "Bring the next channel into view, an unread one first"),
        ("layout", "ctrl+l", "", "Show channels as tiles, or as tabs"),
        ("search", "ctrl+f", "search", "Search the run's messages, or the document or table on show"),
        ("folds", "ctrl+o", "", "Open or close every fold"),
        ("page_up", "pageup", "", "Scroll back a page"),
        ("page_down", "pagedown", "", "Scroll on a page"),
        ("copy_or_clear", "ctrl+c", "", "Copy the selection, or else clear the composer"),
        ("quit", "ctrl+q", "quit", "Leave; a live run can go on without you"),
        ("composer.send", "enter", "send", "Send; with nothing typed, go on"),
        ("composer.new_line", "ctrl+j,shift+enter,alt+enter", "new line", "Start a new line"),
        ("composer.complete", "tab", "", "Complete a /command, @agent, #team or file name"),
        ("composer.as_steer", "ctrl+t", "", "What you last sent was a steer"),
        ("composer.as_question", "ctrl+a", "", "What you last sent was a question"),
        ("composer.as_new_job", "ctrl+r", "", "What you last sent was a new job"),
        ("welcome.pick", "enter", "pick", "Take this goal, team or run"),
        ("channel.fold", "enter", "open", "Open or close the chosen line or thread"),
        ("channel.copy", "ctrl+y", "copy", "Copy the chosen message"),
        ("channel.follow", "end", "latest", "Go to the latest message, and follow new ones"),
        ("channel.previous", "left", "", "Go to the previous channel"),
        ("channel.next", "right", "", "Go to the next channel"),
        ("graph.messages", "enter", "follow", "Follow this worker alone, or go to this team's channel"),
        ("graph.fold", "right,left", "", "Open or close a team"),
        ("graph.ask", "ctrl+a", "ask", "Ask it a question, which changes nothing"),
        ("graph.steer", "ctrl+t", "steer", "Steer it alone"),
        ("graph.cancel", "ctrl+x,delete", "cancel", "Cancel its step"),
        ("graph.retry", "ctrl+r", "retry", "Do its step again"),
        ("graph.rewind", "ctrl+z", "rewind", "Branch from before one of its steps"),
        ("graph.calls", "ctrl+k", "calls", "Show its model calls, as sent and returned"),
        ("files.history", "enter", "history", "Show the file's versions and diffs; open a table or a folder"),
        ("files.edit", "ctrl+e", "edit", "Open the file in $EDITOR"),
        ("files.chart", "ctrl+t", "chart", "Chart the file's words; again, its characters"),
        ("files.copy", "ctrl+y", "copy", "Copy the file's text"),
        ("chart.unit", "ctrl+t", "unit", "Count words, or characters"),
        ("chart.top", "ctrl+k", "top", "Show the top 10, 20 or 50, or all"),
        ("chart.stop_words", "ctrl+x", "stop words", "Leave out words such as “the”, or put them back"),
        ("chart.save", "ctrl+s", "save", "Save the chart as text, CSV or SVG"),
        ("chart.previous", "left", "", "Show the previous chart"),
        ("chart.next", "right", "", "Show the next chart"),
        ("reader.next", "tab", "next", "Go to the next flagged claim, change or open comment"),
        ("reader.previous", "shift+tab", "", "Go to the previous one"),
        ("reader.next_sentence", "right", "", "Choose the next sentence or line, and show its source"),
        ("reader.previous_sentence", "left", "", "Choose the previous sentence or line"),
        ("reader.extend_on", "shift+down,shift+right", "", "Choose the next one as well"),
        ("reader.extend_back", "shift+up,shift+left", "", "Choose the previous one as well"),
        ("reader.comment", "enter", "", "Comment on what is chosen; typing does so too"),
        ("reader.remove_comment", "delete", "remove comment", "Remove the comment on what is chosen"),
        ("reader.dismiss", "ctrl+o", "dismiss", "Dismiss this claim's flag for good, or put it back"),
        ("reader.fix", "ctrl+r", "ask for a fix", "Add a comment that asks for this claim to be corrected"),
        ("reader.reject", "ctrl+x", "reject source", "Reject this claim's source, or take that back"),
        ("reader.keep", "ctrl+k", "keep", "Keep this change"),
        ("reader.put_back", "ctrl+z", "put back", "Put back what was there before this change"),
        ("reader.keep_all", "ctrl+a", "", "Keep all the changes"),
        ("reader.undo", "ctrl+u", "undo", "Take back your last keep or put back"),
        ("reader.headings", "ctrl+t", "headings", "Go to a heading"),
        ("reader.export", "ctrl+e", "export", "Export this document as PDF, Word or HTML"),
        ("grid.correct", "enter", "correct", "Correct this cell, or confirm a flagged one"),
        ("grid.ask_again", "ctrl+r", "ask again", "Ask for this cell again, with a hint; on a name, for its row"),
        ("grid.next", "tab", "next flag", "Go to the next flagged, unchecked or unreadable cell"),
        ("grid.previous", "shift+tab", "", "Go to the previous such cell"),
        ("grid.filter", "ctrl+k", "filter", "List only the rows that have such a cell, or all again"),
        ("grid.sort", "ctrl+t", "sort", "Sort by this column: up, down, and not at all"),
        ("grid.add_column", "ctrl+a", "add column", "Add a column"),
        ("grid.edit_columns", "ctrl+e", "edit columns", "Change, move or remove columns"),
        ("grid.next_column", "right", "", "Go to the next column"),
        ("grid.previous_column", "left", "", "Go to the previous column"),
        ("grid.copy", "ctrl+y", "", "Copy this cell"),
        ("dialog.close", "escape,f1", "closes", "Close the dialog"),
        ("history.restore", "ctrl+r", "restores", "Restore this version"),
        ("plan_editor.run", "ctrl+s", "runs it", "Go on with the edited plan, contract or columns"),
        ("prompt.accept", "enter", "accepts", "Go on with what you have typed"),
        ("team_editor.add", "ctrl+a", "adds", "Add an agent to the team"),
        ("team_editor.remove", "delete", "removes", "Remove this member"),
        ("team_editor.try", "ctrl+t", "tries", "Try the team on a goal, without saving it"),
        ("team_editor.save", "ctrl+s", "saves", "Save the team"),
        ("tool_list.tick", "enter", "ticks or unticks", "Give the member this tool, or take it away"),
        ("claim.reject", "ctrl+x", "rejects", "Reject this source, or take that back"),
        ("claim.dismiss_flag", "ctrl+o", "dismisses", "Dismiss this claim's flag for good, or put it back"),
        ("claim.correct", "ctrl+r", "edits reference", "Correct this source's author, title and date"),
        ("calls.raw", "ctrl+o", "shows the JSON", "Show the call as JSON, or as text"),
        ("memory.forget", "ctrl+x", "deletes one", "Delete this memory"),
        ("memory.forget_all", "ctrl+t", "all that match", "Delete all that match"),
    ]
}
PANES = ("composer", "welcome", "channel", "graph", "files", "chart", "reader", "grid")
"""The scopes that are panes. The others are dialogs, where the app's keys do not work."""
SHARED = {"plan": "graph"}
"""The panes that have another's keys."""
CORRECTIONS: dict[str, Intent] = {
    "composer.as_steer": "steer",
    "composer.as_question": "question",
    "composer.as_new_job": "new_job",
}
"""These have their keys only while the composer is empty and says how the last message was taken."""
VERDICTS = ("approve", "always", "deny")
"""These have their keys only while something is to be approved. None is a letter with Alt, which Esc could make."""

_NAMED = "f[1-9]|f1[0-2]|enter|escape|tab|delete|insert|home|end|pageup|pagedown|up|down|left|right"
_KEY = rf"(?:(?:ctrl|alt|shift|super)\+)+(?:[a-z0-9]|{_NAMED})|{_NAMED}"
_PORTABLE = re.compile(rf"{_NAMED}|shift\+tab|ctrl\+[a-gj-ln-z]|alt\+[ac-eg-z]|(?:ctrl|shift)\+(?:up|down|left|right)")
"""Keys that every terminal sends as themselves.

Ctrl+H, I and M arrive as Backspace, Tab and Enter; Alt+B and F as arrows.
"""
_SHOWN = {
    "escape": "esc",
    "delete": "del",
    "pageup": "pgup",
    "pagedown": "pgdn",
    "left": "←",
    "right": "→",
    "up": "↑",
    "down": "↓",
}


class Keymap:
    def __init__(self, own: dict[str, Any]) -> None:
        """Lay the user's keys, the [keys] table of config.toml, over the defaults.

        A default gives up a key that the user has bound. Two of the user's own that clash raise a Problem.
        """
        chosen = {id: _checked(id, keys) for id, keys in _flat(own)}
        for id, keys in chosen.items():
            taken = _taken_from(ACTIONS[id], chosen)
            if key := next((key for key in keys if key in taken), None):
                raise _fault(f"{key} is the key of both {id} and {taken[key]}. Give one of them another.")
        self._keys = {id: _left_to(action, chosen) for id, action in ACTIONS.items()} | chosen
        self._actions = {(ACTIONS[id].scope, key): ACTIONS[id] for id, keys in self._keys.items() for key in keys}

    def find(self, scope: str, key: str) -> Action | None:
        return self._actions.get((SHARED.get(scope, scope), key))

    def shown(self, id: str) -> str:
        """The key to show for an action: its first one that every terminal sends."""
        key = next((key for key in self._keys[id] if _PORTABLE.fullmatch(key)), "")
        return _SHOWN.get(key, key)


def verdicts(ask: Ask) -> dict[str, str]:
    """Those of the `VERDICTS` that answer an ask, each with what it then does."""
    if ask.seat == "judges":
        return {"approve": "approve"}
    if ask.seat:
        return ({"always": "leave it to the model"} if ask.seat == "speaks" else {}) | {"deny": "end the talk"}
    return {} if ask.kind == "question" else {id: id for id in VERDICTS if id != "always" or ask.kind == "approval"}


def title(scope: str) -> str:
    """What the person knows a pane as."""
    return {"graph": "team", "grid": "table", "reader": "reading view", "welcome": "start"}.get(scope, scope)


def of(scope: str) -> list[Action]:
    return [action for action in ACTIONS.values() if action.scope == SHARED.get(scope, scope)]


def _left_to(action: Action, chosen: dict[str, list[str]]) -> list[str]:
    """An action's default keys, less any that the user has given to another."""
    return [key for key in action.keys.split(",") if key not in _taken_from(action, chosen)]


def _taken_from(action: Action, chosen: dict[str, list[str]]) -> dict[str, str]:
    """The keys that the user has given to other actions in the same place, each with that action's id."""
    rivals = [id for id in chosen if id != action.id and _overlap(ACTIONS[id].scope, action.scope)]
    return {key: id for id in rivals for key in chosen[id] if key not in ACTIONS[id].keys.split(",")}


def _overlap(first: str, second: str) -> bool:
    low, high = sorted((first, second), key=lambda scope: scope not in ("", "dialog"))
    return low == high or (low == "" and high in PANES) or (low == "dialog" and high not in ("", *PANES))


def _flat(table: dict[str, Any]) -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{name}.{inner}", keys) for inner, keys in value.items())
        else:
            yield name, value


def _checked(id: str, value: object) -> list[str]:
    if id not in ACTIONS:
        raise _fault(f"there is no action {id!r}. {suggest(id, ACTIONS)}")
    given = value if isinstance(value, list) else str(value).split(",")
    keys = [re.sub(r"^esc$", "escape", str(key).lower().replace(" ", "").replace("-", "+")) for key in given]
    if wrong := [key for key in keys if not re.fullmatch(_KEY, key)]:
        raise _fault(f'{id} cannot be {wrong[0]!r}. Letters go to the composer; write a key such as "alt+p" or "f10".')
    if not any(map(_PORTABLE.fullmatch, keys)):
        raise _fault(f'{id} has no key that every terminal, tmux and SSH pass on. Add one, such as "alt+p" or "f10".')
    return keys


def _fault(text: str) -> Problem:
    return Problem(f"In [keys] of {config.config_file()}, {text}")
