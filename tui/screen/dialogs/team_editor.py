"""A team as a tree, in which it is changed, tried and saved."""

from collections.abc import Awaitable, Callable
from copy import deepcopy
from functools import partial
from typing import Literal, NamedTuple

from textual.app import ComposeResult

from teamroom.tui.screen.dialogs.dialog import Dialog, Index, T
from teamroom.tui.screen.dialogs.picker import Question
from teamroom.tui.screen.dialogs.prompt import Prompt
from teamroom.tui.screen.dialogs.text_prompt import TextPrompt
from teamroom.tui.screen.dialogs.tool_list import ToolList
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.text import paint, team_drafts
from teamroom.tui.screen.widgets.label import Label
from teamroom.tui.screen.widgets.scroller import Page
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal.events import Names
from teamroom.workspace.journal.link import WouldReplace
from teamroom.workspace.journal.team_draft import DraftMember, TeamDraft
from teamroom.workspace.settings import own_files

Change = Callable[[], Awaitable[None]]


class Edited(NamedTuple):
    """How the editing ended, and the file that the team is now in."""

    how: Literal["saved", "trial"]
    path: str
    goal: str = ""


class TeamEditor(Dialog[Edited]):
    SCOPE = "team_editor"
    DEFAULT_CSS = """
    TeamEditor .box > Label { height: auto; max-height: 5; }
    """

    def __init__(self, session: Session, draft: TeamDraft, *, is_unsaved: bool) -> None:
        """The `draft` is changed in place."""
        super().__init__()
        self._session, self._draft = session, draft
        self._as_opened, self._was_unsaved = deepcopy(draft), is_unsaved
        self._tree, self._details, self._remark = Index(), Page(), Label()
        self._details.can_focus = False
        self._fault, self._warning, self._is_busy = "", "", False

    def compose(self) -> ComposeResult:
        with self.box().add_class("tree"):
            yield from (self._tree, self._details, self._remark)

    def on_mount(self) -> None:
        self._show()

    def on_option_list_option_highlighted(self) -> None:
        self._details.put(team_drafts.details(self._draft, self._path[-1]), from_start=True)

    def on_option_list_option_selected(self) -> None:
        self._do(self._choose_a_change)

    def action_add(self) -> None:
        self._do(self._add_agent)

    def action_remove(self) -> None:
        self._do(self._remove)

    def action_try(self) -> None:
        self._do(self._try)

    def action_save(self) -> None:
        self._do(self._save)

    def action_close(self) -> None:
        self._do(self._leave)

    @property
    def is_unsaved(self) -> bool:
        return self._was_unsaved or self._draft != self._as_opened

    @property
    def _path(self) -> Names:
        paths = list(self._draft.walk())
        return paths[min(self._tree.highlighted or 0, len(paths) - 1)]

    @property
    def _member(self) -> DraftMember:
        return self._draft.members[self._path[-1]]

    def _do(self, change: Change) -> None:
        """Make a change, which may ask the person things, and then have the team checked."""

        async def work() -> None:
            try:
                try:
                    await change()
                finally:
                    self._is_busy = False
                if not self.is_active:
                    return
                self._show()
                self._fault, self._warning = "", (await self._session.send(cmd.CheckTeam(team=self._draft))).text
            except Problem as problem:
                self._fault = str(problem)
            if self.is_attached:
                self._show()

        if not self._is_busy:
            self._is_busy = True
            self.run_worker(work())

    def _show(self) -> None:
        draft = self._draft
        title = f"{draft.start}{' (not saved)' if self.is_unsaved else ''}"
        self.query_one(".box").border_title = paint.line(f"Team: {title}")
        self._tree.put(team_drafts.rows(draft))
        self._details.put(team_drafts.details(draft, self._path[-1]))
        how = paint.text("↑↓ choose a member. Enter changes its role, tools or name, and more.", paint.MUTED)
        fault = paint.line(self._fault[:1].upper() + self._fault[1:], paint.TONES["error"])
        on_opening = " ".join(draft.notes) if draft == self._as_opened else ""  # an edit may make them untrue
        notes = paint.line(self._warning or on_opening, paint.TONES["warning"])
        self._remark.put(paint.joined(fault or notes, how, between="\n"))

    async def _ask(self, dialog: Dialog[T]) -> T | None:
        return await self.app.push_screen_wait(dialog)

    async def _ask_line(self, title: str, how: str, text: str = "", fault: str = "") -> str | None:
        return await self._ask(Prompt(title, how, paint.block(paint.BLANK), text, fault))

    async def _ask_name(self, title: str, now: str = "") -> str | None:
        name, fault = now, ""
        while typed := await self._ask_line(title, "A short name, such as editor.", name, fault):
            name = typed.lstrip("@# ")
            if name.casefold() == now.casefold() or not self._draft.is_taken(name):
                return name
            fault = f"The team already has a {name}. Choose another name."
        return None

    async def _choose_a_change(self) -> None:
        path, member = self._path, self._member
        is_team = member.kind != "agent"
        changes: list[tuple[Change, str, bool]] = [
            (self._set_role, "Change its lead's role" if is_team else "Change its role", member.has_role),
            (self._set_tools, "Choose its own tools" if is_team else "Choose its tools", member.has_tools),
            (self._rename, "Rename it", True),
            (self._set_kind, "Change how the members work together", is_team),
            (self._set_reviewer, "Choose its reviewer", member.has_reviewer),
            (self._add_agent, "Add an agent to it" if is_team else "Add an agent beside it", True),
            (self._add_team, "Add a team to it", is_team),
            (self._remove, "Remove it", len(path) > 1),
        ]
        if change := await self._ask(Question(path[-1], [(each, label) for each, label, fits in changes if fits])):
            await change()

    async def _set_role(self) -> None:
        how = "Tell it what its work is, and how to do it well, as in: You check every figure."
        if (role := await self._ask(TextPrompt(f"Role of {self._path[-1]}", how, self._member.role))) is not None:
            self._member.role = self._member.role if role == self._member.role.strip() else role

    async def _set_tools(self) -> None:
        self._member.tools = await self._ask(ToolList(self._path[-1], self._member.tools, self._draft.tools)) or []

    async def _rename(self) -> None:
        if name := await self._ask_name(f"Rename {self._path[-1]}", self._path[-1]):
            self._draft.rename(self._path[-1], name)

    async def _set_kind(self) -> None:
        ways = list(team_drafts.WAYS.items())
        self._member.kind = await self._ask(Question(f"How does {self._path[-1]} work?", ways)) or self._member.kind

    async def _set_reviewer(self) -> None:
        choices = [*((name, name) for name in self._member.members), ("", "Nobody")]
        if (name := await self._ask(Question("Who must approve the result?", choices))) is not None:
            self._member.reviewer = name or None

    async def _add_agent(self) -> None:
        if await self._add("A new agent", DraftMember()):
            await self._set_role()
            await self._set_tools()

    async def _add_team(self) -> None:
        if await self._add("A new team", DraftMember(kind="supervisor")):
            await self._add_agent()

    async def _add(self, title: str, member: DraftMember) -> bool:
        """Add a member to the chosen team, or beside the chosen agent, and choose it."""
        team = self._path[-2] if self._member.kind == "agent" and self._path[1:] else self._path[-1]
        if not (name := await self._ask_name(title)):
            return False
        self._draft.add(team, name, member)
        self._show()
        self._tree.highlighted = [path[-1] for path in self._draft.walk()].index(name)
        return True

    async def _remove(self) -> None:
        if len(self._path) == 1:
            raise Problem(f"{self._draft.start} gets the goal, so it cannot be removed.")
        *_, team, name = self._path
        if await self._ask(Question(f"Remove {name} from {team}?", [(True, "Remove it"), (False, "Keep it")])):
            self._draft.remove(team, name)

    async def _try(self) -> None:
        path = (await self._session.send(cmd.CheckTeam(team=self._draft, for_trial=True))).text
        how = "Give it a goal. This is a real run, and /team edit brings you back here."
        if goal := await self._ask(TextPrompt(f"Try {self._draft.start}", how)):
            self.answer(Edited("trial", path, goal))

    async def _save(self) -> None:
        draft = self._draft
        await self._session.send(cmd.CheckTeam(team=draft))
        if draft.path:
            await self._save_as(draft.name)
            return
        keeps_name = draft.name and draft.members[draft.start].was == draft.start
        name, fault = own_files.name_like(draft.name if keeps_name else draft.start), ""
        ask = partial(self._ask_line, "Save as a team of your own", "The name to use with /team and --team.")
        while name := await ask(name, fault) or "":
            try:
                if await self._save_as(name):
                    return
                fault = ""
            except Problem as problem:
                fault = str(problem)

    async def _save_as(self, name: str) -> bool:
        team = deepcopy(self._draft)
        if not team.path:
            team.name_after_its_file(name)
        command = cmd.SaveTeam(team=team, name=name, cwd=self._session.setup.cwd)
        try:
            saved = await self._session.send(command)
        except WouldReplace as doubt:
            command.replace = bool(await self._ask(Question(str(doubt), [(False, "Go back"), (True, "Replace it")])))
            if not command.replace:
                return False
            saved = await self._session.send(command)
        self.answer(Edited("saved", saved.text))
        return True

    async def _leave(self) -> None:
        choices = [("save", "Save it"), ("edit", "Go on editing"), ("discard", "Discard the changes")]
        choice = await self._ask(Question("The team is not saved.", choices)) if self.is_unsaved else "discard"
        if choice == "save":
            await self._save()
        elif choice == "discard":
            self.answer(None)
