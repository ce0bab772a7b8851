"""`say --on`: a comment on a place in a file, as a steer to a live or halted run, or else as a follow-up."""

import os
import re
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

from teamroom.tui.cli import output
from teamroom.tui.cli.setup import setup_from
from teamroom.tui.cli.subcommands.run import engine, run_and_follow
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import live_runs
from teamroom.workspace.review import comments, editable
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import plural

_PLACE = re.compile(r"(?P<name>.+?)(?::(?P<first>\d{1,9})(?:-(?P<last>\d{1,9}))?)?", re.DOTALL)


def send(args: Namespace, folder: Folder) -> int:
    comment = _comment(args.on, args.text, folder)
    live = live_runs(folder)
    with Journal(folder) as journal:
        named = args.run or runs.only_live(journal, live)
        run = runs.find(journal, named) if runs.summaries(journal) or named else None
    with engine(folder) as link:
        ids = (link.request(comment).text,)
        try:
            if run and _can_be_steered(run, live):
                said = link.request(cmd.Say(text="", to=args.to, now=args.now, run=run.id, comments=ids))
                output.out(said.text + ("" if run.id in live else f" `teamroom resume {run.id}` goes on with the run."))
                return 0
            start = cmd.Start(goal="", setup=setup_from(args), follows=run.id if run else None, comments=ids)
            return run_and_follow(folder, start, json=False)
        except Problem:
            with Journal(folder) as journal, suppress(Problem):
                if any(each.id in ids for each in comments.unsent(journal)):  # or the next try would double it
                    link.request(cmd.RemoveComment(id=ids[0]))
            raise


def _can_be_steered(run: runs.Summary, live: list[str]) -> bool:
    return run.id in live or (run.status(None) in runs.RESUMABLE and not (run.started.checks or run.started.refresh))


def _comment(place: str, text: str, folder: Folder) -> cmd.Comment:
    found = _PLACE.fullmatch(place)
    assert found
    name = place if folder.has(place) else found["name"]
    if not folder.has(name) and (path := Path(os.path.realpath(name))).is_relative_to(folder.root):
        name = str(path.relative_to(folder.root))
    if name == place or not found["first"] or not editable.can_be_edited(name):
        return cmd.Comment(file_name=name, text=text, quote="")
    file = Unmarked(editable.decode(reading.read_bytes(folder.locate(name)[1], name), name))
    lines, first = file.whole.removesuffix("\n").split("\n"), int(found["first"])
    if not 1 <= first <= (last := int(found["last"] or first)) <= len(lines):
        raise Problem(f"{name} has {plural(len(lines), 'line')}. Give one of them, as in {name}:1 or {name}:1-2.")
    start, end = (file.place_of(len("\n".join(lines[:count]))) for count in (first - 1, last))
    if not (quote := file.text[start:end].strip()):
        raise Problem(f"Line {first} of {name} is empty, or is one of the references that code adds. Give another.")
    return cmd.Comment(file_name=name, text=text, quote=quote, near=start)
