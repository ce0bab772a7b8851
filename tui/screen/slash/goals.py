"""Saving a goal, and running a saved one."""

import shlex

from msgspec.structs import replace

from teamroom.tui.screen.dialogs.picker import Picker, Question
from teamroom.tui.screen.dialogs.text_prompt import TextPrompt
from teamroom.tui.screen.slash.base import Base
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import WouldReplace
from teamroom.workspace.settings import saved_goals
from teamroom.workspace.text.wording import one_line

BLANKS = "A word in braces, such as {city}, is a blank to fill in each time. The team, sources and options go with it."


class GoalCommands(Base):
    async def slash_goal(self, typed: str) -> None:
        """Run a saved goal; `/goal save NAME` saves one, with {blanks}"""
        await self._session.list_teams()
        if not (typed or self._session.goals):
            raise Problem("No goal is saved yet. /goal save NAME saves one, with its team and sources.")
        if not typed:
            choices = [(name, f"{name:<12} {goal}") for name, goal in self._session.goals.items()]
            typed = await self._ask(Picker("Run a saved goal", choices)) or ""
        match typed.strip().split(maxsplit=2):
            case ["save"]:
                raise Problem("Give the goal a name, as in /goal save weekly.")
            case ["save", name, *goal]:
                await self._save_goal(name, "".join(goal))
            case [name, *values]:
                await self._run_goal(name, " ".join(values))

    async def _run_goal(self, name: str, typed: str) -> None:
        saved, setup = saved_goals.read(name), self._session.setup
        try:
            values = saved.values_in(shlex.split(typed))
        except ValueError:
            raise Problem(f"A quotation mark is not closed. Type only /goal {name}, to be asked for each.") from None
        for blank in saved.blanks:
            how = f"{one_line(saved.goal, 300)}\n\nWhat goes in {{{blank}}}?"
            values[blank] = values.get(blank) or await self._ask(TextPrompt(saved.name, how)) or ""
            if not values[blank]:
                return
        earlier = {key: value for key, value in setup.flags.items() if key == "private" or key not in saved.options}
        standing, flags = saved.layers(setup.standing, earlier)
        await self._take_up(cmd.Start(goal=saved.filled(values), setup=replace(setup, standing=standing, flags=flags)))
        self._bench.select("channels")

    async def _save_goal(self, name: str, goal: str) -> None:
        session = self._session
        if not (goal := goal or await self._ask(TextPrompt(f"Save as {name}", BLANKS, self._goal_on_show())) or ""):
            return
        command = cmd.SaveGoal(name=name, goal=goal, setup=session.setup, run=session.view.run)
        try:
            await session.send(command)
        except WouldReplace as doubt:
            if not await self._ask(Question(str(doubt), [(False, "Keep it"), (True, "Replace it")])):
                return
            await session.send(replace(command, replace=True))
        await session.list_teams()
        session.tell(f"Saved. /goal {name} runs it, and so does `teamroom goals run {name}` in a script.")

    def _goal_on_show(self) -> str:
        if not self._session.view.run:
            return ""
        with Journal(self._session.folder) as journal:
            return runs.find(journal, self._session.view.run).started.goal
