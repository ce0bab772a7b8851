"""`runs` and `log`."""

from argparse import Namespace
from datetime import datetime

from teamroom.tui.cli import output
from teamroom.tui.cli.choosing import run_meant
from teamroom.tui.cli.narration import Narrator
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import link, runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.text.wording import one_line


def runs_command(args: Namespace, folder: Folder) -> int:
    folders = {each.key: each for each in [*runs.known_folders(), folder]}.values() if args.all else [folder]
    rows = []
    for each in folders:
        try:
            rows += _rows(each)
        except Problem as problem:
            if not args.all:
                raise
            output.err(str(problem))
    if args.json:
        for row in rows:
            output.json_line(row)
    elif rows:
        columns = ["run", "status", "time", "team", *(["workspace"] if args.all else []), "goal"]
        shown = [row | {"time": _clock(row["time"]), "goal": one_line(row["goal"], 70)} for row in rows]
        output.table([[name.upper() for name in columns], *([row[name] for name in columns] for row in shown)])
    else:
        output.err("There are no runs yet." if args.all else f"There are no runs in {folder.root}.")
    return 0


def log_command(args: Namespace, folder: Folder) -> int:
    with Journal(folder) as journal:
        events = journal.history(run_meant(folder, args.run))
    narrator = Narrator()
    for event in events:
        if args.json:
            output.json_line(event)
        elif lines := narrator.lines(event):
            output.out(f"{_clock(event.time, '%H:%M:%S')} " + "\n         ".join(lines))
    return 0


def _rows(folder: Folder) -> list[dict[str, str]]:
    live = link.live_runs(folder)
    with Journal(folder) as journal:
        return [
            {
                "run": run.id,
                "status": runs.shown_status(journal, run, live),
                "time": run.started.time,
                "team": run.started.team,
                "model": run.settings.model,
                "workspace": str(folder.root),
                "goal": run.started.goal,
            }
            for run in runs.summaries(journal).values()
        ]


def _clock(time: str, form: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromisoformat(time).astimezone().strftime(form)
