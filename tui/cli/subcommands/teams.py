"""`teams`: list, show and check."""

import re
import shlex
from argparse import Namespace

from teamroom.agents.engine.plugins import check_tool
from teamroom.agents.teams import catalogue, library, trust
from teamroom.agents.teams.roster import Member, Roster, Team
from teamroom.tui.cli import output
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.settings import config
from teamroom.workspace.text.wording import plural


def teams_command(args: Namespace, _: Folder) -> int:
    if args.action == "list":
        return _list(json=args.json)
    if args.action == "show" and not args.name:
        raise Problem("Say which team to show, as in `teamroom teams show newsroom`.")
    cwd = config.current_folder()
    for name in [args.name] if args.name else catalogue.entries(cwd):
        gathered = library.load(name, check_tool, cwd)
        roster = gathered.roster
        if args.json:
            output.json_line({"name": name, "start": roster.start, "members": roster.stored()})
        elif args.action == "show" and args.graphs:
            output.out("\n".join([*_mermaid(roster), *_graphs(roster)]))
        elif args.action == "show":
            output.out("\n".join((_mermaid if args.mermaid else _tree)(roster)))
        else:
            output.out(f"{name} is sound: {plural(len(roster.agents_in(roster.start)), 'agent')}.")
        for note in gathered.notes:
            output.err(note)
    return 0


def _list(*, json: bool) -> int:
    rows, cwd = [], config.current_folder()
    for name, entry in catalogue.entries(cwd).items():
        try:
            file = library.read(entry, check_tool)
            is_accepted = trust.is_accepted(library.gather(file.start, [file], check_tool, cwd))
            summary = ("" if is_accepted else "Not yet accepted. ") + catalogue.summary(entry.path)
        except Problem as problem:
            summary = f"Broken: {problem}"
        rows.append({"name": name, "origin": entry.origin, "summary": summary})
    if json:
        for row in rows:
            output.json_line(row)
    else:
        output.table([list(row.values()) for row in rows])
    return 0


def _about(member: Member) -> list[str]:
    if isinstance(member, Team):
        extra = f", {plural(member.rounds, 'round')}" if member.kind == "debate" else ""
        kind = member.kind + (f", reviewed by {member.reviewer}" if member.reviewer else extra)
        return list(filter(None, [kind, ", ".join(member.tools)]))
    traits = ([member.loop] if member.loop != "tools" else []) + (["your seat"] if member.interrupt == "always" else [])
    if member.acp:
        return list(filter(None, [*traits, f"outside agent: {shlex.join(member.acp)}", ", ".join(member.tools)]))
    return [*traits, ", ".join(member.tools) or "no tools"]


def _tree(roster: Roster) -> list[str]:
    return [
        f"{'  ' * (len(path) - 1)}{path[-1]} ({'; '.join(_about(roster.members[path[-1]]))})"
        for path in roster.walk(roster.start)
    ]


def _mermaid(roster: Roster) -> list[str]:
    """The roster as a Mermaid flowchart. Names go only into quoted labels, with Mermaid's syntax escaped."""

    def label(text: str) -> str:
        return re.sub(r"[^\w ,.-]", lambda found: f"#{ord(found[0])};", text)

    ids = {name: f"n{number}" for number, name in enumerate(roster.members)}
    nodes, edges = [], []
    for name, member in roster.members.items():
        text = f'"{label(name)}<br/>{"<br/>".join(map(label, _about(member)))}"'
        nodes.append(f"{ids[name]}[[{text}]]" if isinstance(member, Team) else f"{ids[name]}({text})")
        if isinstance(member, Team):
            arrow = "-->" if member.kind == "supervisor" else "<-->"
            edges += [f"{ids[name]} {arrow} {ids[inner]}" for inner in member.members]
    return ["flowchart TD", *(f"    {line}" for line in (*nodes, *edges))]


def _graphs(roster: Roster) -> list[str]:
    """Mermaid lines that draw each compiled graph once, as a subgraph that its members point to."""
    from teamroom.agents.graphs import graph, scheduler

    graphs = [scheduler.graph_of(member) for member in roster.members.values()]
    drawings = [line for each in dict.fromkeys(graphs) for line in graph.mermaid(each)]
    links = [f"n{number} -.- {each.name}_graph" for number, each in enumerate(graphs)]
    return [f"    {line}" for line in (*drawings, *links)]
