"""Choosing, making and editing teams."""

from pathlib import Path

from teamroom.tui.screen.dialogs.drafting import Drafting
from teamroom.tui.screen.dialogs.picker import Picker
from teamroom.tui.screen.dialogs.team_editor import TeamEditor
from teamroom.tui.screen.dialogs.text_prompt import TextPrompt
from teamroom.tui.screen.slash.base import Base
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal.link import NeedsModel
from teamroom.workspace.journal.team_draft import TeamDraft
from teamroom.workspace.settings import home, own_files

DESCRIBE = "Say what it is for, or who is in it, as in: Someone who finds grants, a writer, and a strict editor."


class TeamCommands(Base):
    _on_trial: TeamDraft | None = None
    """The team that the person left the editor to try."""

    async def slash_team(self, typed: str) -> None:
        """Choose a team; `/team new DESCRIPTION` makes one, `/team edit` changes one"""
        await self._session.list_teams()
        if not typed:
            choices = [(team, f"{team:<12} {about}") for team, about in self._session.team_choices.items()]
            typed = await self._ask(Picker("Give the next goal to", choices)) or ""
        match typed.strip().split(maxsplit=1):
            case ["new", *description]:
                await self._new_team("".join(description))
            case ["edit", *name]:
                await self._open_team("".join(name))
            case [_, *_]:
                await self._choose_team(typed)

    async def _choose_team(self, name: str, said: str = "") -> None:
        setup = self._with({"team": name})
        notes = (await self._session.send(cmd.Warm(setup=setup))).text
        self._session.setup = setup
        self._session.tell(f"{said}The next goal goes to {name}. {notes}".strip(), "warning" if notes else "good")

    async def _new_team(self, description: str) -> None:
        if not (description := description or await self._ask(TextPrompt("A new team", DESCRIBE)) or ""):
            return
        draft = await self._ask(
            Drafting(self._session.folder, cmd.DraftTeam(text=description, setup=self._session.setup))
        )
        if isinstance(draft, NeedsModel):
            await self._with_a_model(self._session.setup, draft)
            await self._new_team(description)
        elif isinstance(draft, Problem):
            raise draft
        elif draft:
            draft.name_after_its_file(own_files.name_like(draft.start))
            await self._edit_team(draft, is_unsaved=True)

    async def _open_team(self, name: str) -> None:
        if self._on_trial and name.casefold() in ("", self._on_trial.start.casefold()):
            await self._edit_team(self._on_trial, is_unsaved=True)
            return
        session = self._session
        is_the_runs = name.casefold() in ("", session.view.team.casefold())
        setup = self._with({"team": name}) if name else session.setup
        opened = await self._trusted(cmd.OpenTeam(setup=setup, run=session.view.run if is_the_runs else None))
        if opened and opened.team:
            has_new_members = not all(member.was for member in opened.team.members.values())
            await self._edit_team(opened.team, is_unsaved=has_new_members)

    async def _edit_team(self, draft: TeamDraft, *, is_unsaved: bool) -> None:
        edited = await self._ask(TeamEditor(self._session, draft, is_unsaved=is_unsaved))
        if draft is self._on_trial:
            self._on_trial = None
        if edited and edited.how == "trial":
            self._on_trial = draft
            if await self._trusted(cmd.Start(goal=edited.goal, setup=self._with({"team": edited.path}))):
                self._bench.select("channels")
                self._session.tell(f"{draft.start} is on trial. /team edit goes back to change or save it.")
        elif edited:
            path = Path(edited.path)
            await self._session.list_teams()
            await self._choose_team(path.stem if path.parent == home.config_dir() / "teams" else edited.path, "Saved. ")
