"""What the screen shows before there is a run: the set-up, and goals, teams and runs to pick."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets.option_list import Option

from teamroom.tui import describe
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.label import Label
from teamroom.tui.screen.widgets.rows import Rows
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import link, runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.settings import config

EXAMPLES = {
    "Write a limerick and make a bar chart of the characters used.": "newsroom",
    "Write a one-page brief on heat pumps, with sources.": "newsroom",
    "Will AI take software jobs?": "debate",
}
ADD_SOURCES = "/sources add PATH gives the team your files"
MODEL_COMMANDS = {"chatgpt": "/login chatgpt", "key": "/login", "local": "/model local"}
ON_STALE = {"Bring it up to date (/refresh)": "/refresh", "See what has changed (/status)": "/status"}
RECENT = 5
MOST_TEAMS = 20
Item = tuple[Content, tuple[str, str] | None]
"""A row, with the command and the goal that it stands for."""


@dataclass
class Picked(Message):
    """The person has picked a row: its slash command is run, and its goal is put in the composer."""

    command: str
    goal: str = ""


class Menu(Rows):
    SCOPE = "welcome"

    def __init__(self) -> None:
        super().__init__()
        self._items: list[Item] = []

    def offer(self, items: list[Item]) -> None:
        if [(row.plain, pick) for row, pick in items] != [(row.plain, pick) for row, pick in self._items]:
            chosen = self._items[self.highlighted][1] if self.highlighted is not None else None
            if not self.has_focus and chosen == next((pick for _, pick in self._items if pick), None):
                chosen = None  # nobody has chosen it, so a row that comes in above it is the first to be offered
            self._items, picks = items, [pick for _, pick in items]
            self.set_options([Option(row, disabled=pick is None) for row, pick in items])
            self.highlighted = picks.index(chosen if chosen and chosen in picks else next(filter(None, picks)))

    def action_pick(self) -> None:
        if self.highlighted is not None and (pick := self._items[self.highlighted][1]):
            self.post_message(Picked(*pick))

    def on_option_list_option_selected(self) -> None:
        self.action_pick()


class Welcome(Vertical):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.menu = Menu()
        self._session, self._facts = session, Label()
        self._elsewhere: list[str] = []

    def compose(self) -> ComposeResult:
        yield from (self._facts, self.menu)

    async def find_live_runs(self) -> None:
        self._elsewhere = await asyncio.to_thread(_live_elsewhere, self._session.folder)
        self.show()

    def on_resize(self) -> None:
        self.show()

    def show(self) -> None:
        session, ready, is_roomy = self._session, self._session.ready, self.app.size.height >= 32
        sources = config.merge(session.setup.standing, session.setup.flags).sources
        facts = {
            "Model": (ready.model or ("none" if ready.problem or ready.built_in else "…"), ready.why, "/model"),
            "Sources": (
                ", ".join(sources) or "none",
                "" if sources else ADD_SOURCES,
                "",
            ),
            "Folder": (str(session.folder.root), "", ""),
        }
        lines = [paint.text("Give a team a goal, then watch and steer as it works.\n", "bold")] if is_roomy else []
        for name, (fact, why, command) in list(facts.items())[: 3 if is_roomy else 1 + bool(sources)]:
            line = paint.joined(
                paint.text(f"{name:<8}", paint.MUTED), paint.line(fact), paint.line(why and f"· {why}", paint.MUTED)
            )
            lines.append(paint.clickable(line, command=command) if command else line)
        self._facts.put(paint.joined(*lines, between="\n"))
        self.menu.offer(
            self._items("Try a goal" if is_roomy or sources else f"Try a goal ({ADD_SOURCES})", is_roomy=is_roomy)
        )

    def _items(self, goals_title: str, *, is_roomy: bool) -> list[Item]:
        session = self._session
        teams = sorted(session.teams.items(), key=lambda team: team[0] != config.Options().team)
        teams = [team for at, team in enumerate(teams) if at < MOST_TEAMS or team[0] == session.team]
        width = max((len(name) for name, _ in teams), default=0)
        more: list[Item] = [(paint.text("  All teams…"), ("/team", ""))] if len(session.teams) > len(teams) else []
        models = describe.first_choices(session.ready.built_in, session.setup) if session.ready.built_in else []
        sections: dict[str, list[Item]] = {
            "Choose a model": [(paint.text(f"  {label}"), (MODEL_COMMANDS[name], "")) for name, label in models],
            session.stale: [
                (paint.text(f"  {text}"), (command, "")) for text, command in ON_STALE.items() if session.stale
            ],
            "Live in other folders": [(paint.text(f"  {text}"), None) for text in self._elsewhere],
            goals_title: [(paint.text(f"  {goal}"), (f"/team {team}", goal)) for goal, team in EXAMPLES.items()],
            "Saved goals": [
                (paint.joined(paint.line(name).pad_left(2), paint.line(goal, paint.MUTED)), (f"/goal {name}", ""))
                for name, goal in session.goals.items()
            ],
            "Teams (/team new makes one, and /team edit changes one)": [
                (
                    paint.joined(
                        paint.state("running") if name == session.team else paint.text(" "),
                        paint.text(name.ljust(width), "bold" if name == session.team else ""),
                        paint.line(about, paint.MUTED).pad_left(1),
                    ),
                    (f"/team {name}", ""),
                )
                for name, about in teams
            ]
            + more,
            "Earlier runs": [
                (paint.line(describe.run(run, session.live)).pad_left(2), (f"/runs {run.id}", ""))
                for run in session.runs[: -RECENT - 1 : -1]
            ],
        }
        items: list[Item] = []
        for title, rows in sections.items():
            if rows:
                if is_roomy:
                    items.append((paint.text(" "), None))
                items += [(paint.text(title, "bold $text-primary"), None), *rows]
        return items


def _live_elsewhere(here: Folder) -> list[str]:
    found = []
    for folder in runs.known_folders():
        with suppress(Problem):
            live = link.live_runs(folder) if folder.key != here.key else []
            for id in live:
                with Journal(folder) as journal:
                    found += [describe.run(runs.find(journal, id), live), f"  teamroom --workspace {folder.root}"]
    return found
