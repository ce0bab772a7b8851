"""Standing instructions: AGENTS.md in the user's config folder and in the workspace, and the user's skills."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath

from teamroom.agents.models import window
from teamroom.agents.models.messages import tokens
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.settings import home
from teamroom.workspace.text import front_matter, reading
from teamroom.workspace.text.wording import one_line

NAME = "AGENTS.md"
SKILL = "SKILL.md"
SHORTEST_DESCRIPTION = 40


@dataclass(frozen=True)
class Skill:
    folder: Path
    description: str


class Instructions:
    """The standing instructions and skills, as they were when the run started or resumed."""

    def __init__(self, folder: Folder, warn: Callable[[str], None]) -> None:
        self._folder, self._warn = folder, warn
        self.texts: dict[str, str] = {}
        self.skills: dict[str, Skill] = {}

    def load(self) -> None:
        places = {f"your {NAME}": lambda: home.config_dir() / NAME, f"the workspace's {NAME}": self._in_workspace}
        for title, place in places.items():
            try:
                if place().exists() and (text := reading.read_text(place()).strip()):
                    self.texts[title] = text
            except Problem as problem:
                self._warn(f"Agents are not given {title}. {problem}")
        for path in (path for folder in _skill_folders() for path in sorted(folder.glob(f"*/{SKILL}"))):
            try:
                if path.parent.name not in self.skills:
                    self.skills[path.parent.name] = Skill(path.parent, _description(path))
            except Problem as problem:
                self._warn(f"The skill {path.parent.name} is left out. {problem}")

    def in_force(self) -> str:
        """A sentence that lists the instructions and skills that were loaded, if any."""
        parts = [*self.texts, *([f"skills: {', '.join(self.skills)}"] if self.skills else [])]
        return f"In force: {'; '.join(parts)}." if parts else ""

    def added_to(self, system: str, size: int) -> str:
        """The system prompt with the instructions and skills added, cut to suit a window of `size` tokens."""
        parts, budget = [system], size // 4 // max(len(self.texts), 1)
        for title, text in self.texts.items():
            if tokens(text) > budget:
                self._warn(f"Only the start of {title} fits this model. Shorten it, or use a larger window.")
            whose = "from the person" if title.startswith("your") else "for this folder"
            parts.append(f"Standing instructions {whose}:\n{window.clip(text, budget)}")
        if self.skills:
            width = max(size // 2 // len(self.skills), SHORTEST_DESCRIPTION)  # in all, about an eighth of the window
            listed = [f"- {name}: {one_line(skill.description, width)}" for name, skill in self.skills.items()]
            parts.append("\n".join(["Skills. If one fits the work, read it first with read_skill:", *listed]))
        return "\n\n".join(parts)

    def guards(self, name: str) -> bool:
        """Whether a file of the workspace holds standing instructions, under that name or through a link."""
        with suppress(Problem):
            if self._folder.root / name == self._in_workspace():
                return True
        in_skill = any((self._folder.root / name).is_relative_to(folder) for folder in self._real_skill_folders)
        return in_skill or PurePath(name).name.casefold() == NAME.casefold()

    @cached_property
    def _real_skill_folders(self) -> list[str]:
        """Where skills really are. Each may be a link to somewhere else."""
        folders = [*_skill_folders(), *(path.parent for each in _skill_folders() for path in each.glob(f"*/{SKILL}"))]
        return [os.path.realpath(folder) for folder in folders]

    def _in_workspace(self) -> Path:
        return self._folder.locate(NAME)[1]


def _skill_folders() -> list[Path]:
    """teamroom's own, and then the one that several programs share."""
    return [home.config_dir() / "skills", Path.home() / ".agents" / "skills"]


def _description(path: Path) -> str:
    """A skill's description, from its YAML front matter or else its opening text."""
    fields, body = front_matter.split(reading.read_text(path), str(path))
    return one_line(str((fields or {}).get("description") or body), 1024)
