"""The commands with which a person edits and saves teams, and saves goals."""

from pathlib import Path

from teamroom.agents.engine import run_options, signature
from teamroom.agents.engine.plugins import check_tool, installed
from teamroom.agents.teams import editing, external, library, trust
from teamroom.agents.tools import builtin
from teamroom.agents.tools.records import TEAMWORK
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs, signals
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import WouldReplace
from teamroom.workspace.journal.team_draft import DraftMember, TeamDraft
from teamroom.workspace.settings import saved_goals, secrets
from teamroom.workspace.sources import collection
from teamroom.workspace.text.wording import listed, one_line


def handle(command: cmd.OpenTeam | cmd.CheckTeam | cmd.SaveTeam | cmd.SaveGoal, journal: Journal) -> signals.Accepted:
    match command:
        case cmd.OpenTeam():
            return signals.Accepted(team=_open(command, journal))
        case cmd.CheckTeam():
            text = editing.checked_text(command.team, check_tool)
            if not command.for_trial:
                return signals.Accepted(text=editing.side_effects(command.team, text))
            path = editing.save_for_trial(command.team, text)
        case cmd.SaveTeam():
            text = editing.checked_text(command.team, check_tool)
            path = editing.save(command.team, text, command.name, command.cwd, replace=command.replace)
        case cmd.SaveGoal():
            path = save_goal(command, journal.folder, runs.find(journal, command.run) if command.run else None)
    return signals.Accepted(text=str(path))


def tools_on_offer() -> dict[str, str]:
    """What a team file can name on this machine, each with a sentence on what it does."""
    tools = builtin.by_name() | installed().tools
    given_anyway = (*TEAMWORK, "read_skill")
    offer = {name: one_line(tools[name].spec.description.partition(". ")[0]) for name in sorted(tools)}
    offer |= {f"{external.MCP}{name}": "The tools of this MCP server" for name in external.servers()}
    return {name: about.rstrip(".") for name, about in offer.items() if name not in given_anyway}


def save_goal(
    command: cmd.SaveGoal, folder: Folder, run: runs.Summary | None = None, *, keeps_folder: bool = False
) -> Path:
    secrets.register(command.setup.keys.values())
    options = run_options.for_new_run(folder, command.setup, run)
    library.load(_team_of(options.team), check_tool, command.setup.cwd)
    collection.check_paths(options.sources)
    if command.name.casefold() in saved_goals.files() and not command.replace:
        raise WouldReplace(f"You already have a goal called {command.name}.")
    return saved_goals.save(command.name, command.goal, options, folder.root if keeps_folder else None)


def _team_of(team: str) -> str:
    if not team:
        raise Problem("A program made this run's team, so it has no file. Choose a team with /team.")
    return team


def _open(command: cmd.OpenTeam, journal: Journal) -> TeamDraft:
    run = runs.find(journal, command.run) if command.run else None
    team = _team_of(run_options.for_new_run(journal.folder, command.setup, run).team)
    gathered = library.load(team, check_tool, command.setup.cwd)
    trust.check_project(gathered, given=command.setup.trust)  # a saved copy is the person's own, and never asks
    draft = editing.opened(gathered)
    draft.tools = tools_on_offer()
    if run:
        _keep_teammates(draft, journal, run)
    return draft


def _keep_teammates(draft: TeamDraft, journal: Journal, run: runs.Summary) -> None:
    """Add those whom a lead made, with no tool that their team lacks: the run may be someone else's."""
    kept, is_own = [], signature.is_own(journal.folder, run)
    for added in journal.history(run.id):
        if not isinstance(added, ev.TeammateAdded) or draft.is_taken(added.name):
            continue
        if (team := draft.members.get(added.path[-1])) and team.kind != "agent":
            at_hand = {tool for path in draft.walk(added.path[-1:]) for tool in draft.members[path[-1]].tools}
            tools = [tool for tool in added.tools if tool in at_hand]
            settings = {"model": added.model} if added.model and is_own else {}
            draft.add(added.path[-1], added.name, DraftMember(role=added.role, tools=tools, settings=settings))
            kept.append(added.name)
    if kept:
        draft.notes.append(f"The lead made {listed(kept)} in run {run.id}. Saving the team keeps them.")
