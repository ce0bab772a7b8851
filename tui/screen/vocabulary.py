"""What the composer can complete just now."""

from teamroom.tui.describe import MARKS
from teamroom.tui.screen.slash.commands import COMMANDS
from teamroom.tui.screen.state.completion import Vocabulary
from teamroom.tui.screen.state.session import Session

BEFORE_A_RUN = ("team", "sources", "model", "goal", "runs", "check", "theme", "help")
"""The commands that are listed first on the start screen."""


def of(session: Session, files: list[str], themes: list[str]) -> Vocabulary:
    view = session.view
    numbered = (each for each in view.workers.by_step.values() if each.name != each.path[-1])
    workers = {f"@{each.name}": f"{MARKS[each.state]} {view.workers.label(each, 50)}" for each in numbered}
    first = {} if view.run else {name: COMMANDS[name] for name in BEFORE_A_RUN}
    return Vocabulary(
        first | COMMANDS,
        {node.handle: node.state for node in view.nodes.values()} | workers,
        files,
        {
            "team": session.team_choices,
            "goal": session.goals,
            "theme": dict.fromkeys(themes, ""),
            "channel": dict.fromkeys(view.transcript.channels, ""),
            "calls": {node.path[-1]: "" for node in view.nodes.values() if node.calls},
            "table": dict.fromkeys(reversed(session.tables.names), ""),
            "runs": {run.id: run.started.goal for run in reversed(session.runs)},
        },
    )
