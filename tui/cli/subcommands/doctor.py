"""`doctor`."""

import asyncio
import os
import shutil
import sys
import textwrap
from argparse import Namespace

from teamroom.agents.engine import doctor
from teamroom.agents.engine.trial import Finding
from teamroom.tui.cli import output
from teamroom.tui.cli.setup import setup_from
from teamroom.workspace.folder import Folder

MARKS = {"ok": "✓", "warning": "!", "failed": "✗"}


def doctor_command(args: Namespace, folder: Folder) -> int:
    async def examine() -> bool:
        failed = False
        async for finding in doctor.findings(folder, setup_from(args)):
            failed |= finding.state == "failed"
            _show(finding, json=args.json)
        return failed

    failed = asyncio.run(examine())
    _show(_terminal(), json=args.json)
    return int(failed)


def _show(finding: Finding, *, json: bool) -> None:
    if json:
        output.json_line(finding._asdict())
    else:
        head = f"{MARKS[finding.state]} {finding.check:<11}"
        width = max(shutil.get_terminal_size().columns, 40) - len(head)
        prose, *commands = finding.text.split("\n")  # a command stays on one line, so that it can be pasted
        lines = textwrap.wrap(prose, width, break_long_words=False, break_on_hyphens=False)
        output.out(head + f"\n{' ' * len(head)}".join([*lines, *commands]))


def _terminal() -> Finding:
    columns, rows = shutil.get_terminal_size()
    if not sys.stdout.isatty() or os.environ.get("TERM", "dumb") == "dumb":
        return Finding("terminal", "warning", "There is none here, so use `teamroom run`. Over SSH, add -t.")
    if "utf" not in (sys.stdout.encoding or "").lower():
        return Finding("terminal", "warning", "It is not set to UTF-8. Run: export LANG=C.UTF-8")
    if columns < 80 or rows < 24:
        return Finding("terminal", "warning", f"It is {columns}×{rows}. Make it at least 80×24.")
    return Finding("terminal", "ok", f"{os.environ['TERM']}, {columns}×{rows}")
