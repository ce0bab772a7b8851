"""`check`: a run of its own in a temporary workspace, so that nothing of the person's changes."""

import tempfile
import textwrap
from argparse import Namespace
from pathlib import Path

from teamroom.tui import describe
from teamroom.tui.cli import output, verdict_comments
from teamroom.tui.cli.setup import setup_from
from teamroom.tui.cli.subcommands.run import run_and_follow
from teamroom.tui.export import saving
from teamroom.workspace import documents
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.settings import config
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import one_line, printable

SHOWN = 400
"""Characters of a passage that are printed where the verdict quotes none."""


def check_command(args: Namespace, folder: Folder) -> int:
    setup, path = setup_from(args), Path(args.file).expanduser()
    path = folder.root / path if not path.exists() and (folder.root / path).exists() else path
    content = reading.read_bytes(path, args.file, documents.limit_for(args.file))
    if not config.merge(setup.standing, setup.flags).sources:
        raise Problem("Say what to check it against, with --sources PATH.")
    if copy := args.output and saving.in_full(args.output):
        verdict_comments.refuse_if_futile(content, args.file, path, copy, force=args.force)
    with tempfile.TemporaryDirectory(prefix="teamroom-") as place:
        scratch = Folder(place)
        try:
            _copy_decisions(folder, scratch)
            start = cmd.Start(goal=f"Check {printable(path.name)}", setup=setup, checks=str(path.absolute()))
            code = run_and_follow(scratch, start, json=args.json, is_quiet=True)
        finally:
            runs.forget(scratch)
        with Journal(scratch) as journal:
            events = journal.select("type IN ('source', 'citations', 'notice', 'run_finished')")
    sources = {each.id: each for each in events if isinstance(each, ev.Source)}
    report = next((each for each in events if isinstance(each, ev.Citations) and not each.question), None)
    _print(events, report, sources, printable(args.file), json=args.json)
    if copy and report:
        saving.save(copy, verdict_comments.copy_of(content, args.file, report.claims, sources), force=args.force)
        output.err(f"Saved {printable(args.output)}, with the verdicts as comments.")
    return code


def _copy_decisions(folder: Folder, scratch: Folder) -> None:
    """Have what the person has dismissed or rejected in their workspace hold for the check too."""
    with Journal(folder) as theirs:
        decisions = theirs.select("run = '' AND type IN ('dismissed', 'rejected')")
    if decisions:
        scratch.prepare()
        with Journal(scratch, write=True) as ours:
            for event in decisions:
                ours.append(event)


def _print(
    events: list[ev.Event], report: ev.Citations | None, sources: dict[str, ev.Source], name: str, *, json: bool
) -> None:
    for event in events:
        if isinstance(event, ev.Notice):
            output.err(event.text)
        elif isinstance(event, ev.RunFinished) and not report:
            output.err(event.answer)
    if report is None:
        return
    report.file_name = name
    if json:
        output.json_line(report)
        return
    for claim in report.claims:
        lines = [one_line(claim.reason)] if claim.reason else []
        if source := sources.get(claim.source or ""):
            lines.append(
                f"{one_line(claim.location)}: “{one_line(claim.quote or source.text, 2000 if claim.quote else SHOWN)}”"
            )
        output.out(f"{describe.verdict(claim)}: {one_line(claim.text, 2000)}")
        output.out(textwrap.indent("\n".join(lines), "    ") + "\n")
    output.out(describe.citations(report))
