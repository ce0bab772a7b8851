"""`teams`: list, show and check."""

from argparse import Namespace

from teamroom.agents.teams import library
from teamroom.agents.teams.roster import Agent, Roster
from teamroom.tui.cli import output
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.wording import plural


def teams_command(args: Namespace, _: Folder) -> int:
    if args.action == "list":
        return _list(json=args.json)
    if args.action == "show" and not args.name:
        raise Problem("Say which team to show, as in `teamroom teams show newsroom`.")
    for name in [args.name] if args.name else library.team_files():
        roster = library.load(name)
        if args.json:
            output.json_line({"name": name, "start": roster.start, "members": roster.stored()})
        elif args.action == "show":
            output.out("\n".join(_tree(roster)))
        else:
            output.out(f"{name} is sound: {plural(len(roster.agents_in(roster.start)), 'agent')}.")
    return 0


def _list(*, json: bool) -> int:
    rows = []
    for name, path in library.team_files().items():
        try:
            summary = library.find(name).summary
        except Problem as problem:
            summary = f"Broken: {problem}"
        rows.append(
            {"name": name, "origin": "built in" if path.parent == library.BUILT_IN else "yours", "summary": summary}
        )
    if json:
        for row in rows:
            output.json_line(row)
    else:
        output.table([list(row.values()) for row in rows])
    return 0


def _tree(roster: Roster) -> list[str]:
    lines = []
    for path in roster.walk(roster.start):
        member = roster.members[path[-1]]
        about = ", ".join(member.tools) or "no tools" if isinstance(member, Agent) else member.kind
        lines.append(f"{'  ' * (len(path) - 1)}{path[-1]} ({about})")
    return lines
