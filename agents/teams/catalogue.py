"""Which team files there are. It loads nothing heavy, so an engine can answer while it starts."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path
from typing import Literal, NamedTuple

from teamroom.agents.teams import markdown_agent
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import home
from teamroom.workspace.text import front_matter
from teamroom.workspace.text.reading import read_text

BUILT_IN = Path(__file__).with_name("builtin")
IN_A_PROJECT = (".agents/teams", ".claude/agents", ".opencode/agents", ".opencode/agent")
AGENT_FILES = ("*.md", "*/*.md", "*/*/*.md", "*/*/*/*.md")

Origin = Literal["yours", "built in", "claude", "opencode", "project"]


class Entry(NamedTuple):
    path: Path
    origin: Origin


def own_folder() -> Path:
    return home.config_dir() / "teams"


def paths() -> list[Path]:
    """The files in which any team may find a member: the user's, and then the built-in ones."""
    return [path for folder in (own_folder(), BUILT_IN) for path in sorted(folder.glob("*.toml"))]


def team_files() -> dict[str, Entry]:
    """Those of the `entries` that are in `paths`. No file is read to find them."""
    found: dict[str, Entry] = {}
    for path in paths():
        found.setdefault(path.stem.casefold(), Entry(path, "built in" if path.parent == BUILT_IN else "yours"))
    return found


def entries(cwd: str = "") -> dict[str, Entry]:
    """Each team by name, for a person who is in the folder `cwd`.

    A team file of the user's hides a built-in one of the same name. Nothing else hides anything: where its name is
    taken, it is listed as ORIGIN:NAME.
    """
    found = team_files()
    seen = {os.path.realpath(path) for path in paths()}
    for entry in _from_elsewhere(cwd):
        real = os.path.realpath(entry.path)
        if real not in seen and str(entry.path).isprintable() and (name := _name(entry.path)):
            seen.add(real)
            names = chain((name, f"{entry.origin}:{name}"), (f"{entry.origin}:{name}-{number}" for number in count(2)))
            found[next(each for each in names if each not in found)] = entry
    return found


def summary(path: Path) -> str:
    """A team file's opening comment, or a Markdown agent's description."""
    with suppress(Problem):
        text = read_text(path)
        if is_markdown(path):
            return markdown_agent.description(front_matter.split(text, path.name)[0] or {})
        if (first := text.lstrip().partition("\n")[0]).startswith("#"):
            return first.lstrip("# ")
    return ""


def summaries(cwd: str) -> dict[str, str]:
    """A line about each team, which says where it is from if that is not teamroom's own folders."""
    return {
        name: ("" if origin in ("yours", "built in") else f"({origin}) ") + summary(path)
        for name, (path, origin) in entries(cwd).items()
    }


def is_markdown(path: Path) -> bool:
    return path.suffix.casefold() == ".md"


def _from_elsewhere(cwd: str) -> Iterator[Entry]:
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    opencode = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"
    folders: list[tuple[Path, Origin]] = [
        (own_folder(), "yours"),
        (claude / "agents", "claude"),
        (opencode / "agents", "opencode"),
        (opencode / "agent", "opencode"),
    ]
    folders += [(root / inner, "project") for root in _project_roots(cwd) for inner in IN_A_PROJECT]
    for folder, origin in folders:
        with suppress(OSError):
            patterns = ("*.toml", *AGENT_FILES) if folder.name == "teams" else AGENT_FILES
            yield from (Entry(path, origin) for pattern in patterns for path in sorted(folder.glob(pattern)))


def _project_roots(cwd: str) -> list[Path]:
    """This folder, and if it is in a repository, those above it as far as that one's root."""
    upwards = [Path(cwd), *Path(cwd).parents] if cwd else []
    top = next((at for at, folder in enumerate(upwards) if os.path.lexists(folder / ".git")), 0)
    return upwards[: top + 1]


def _name(path: Path) -> str:
    """The name to list a file under. It is empty for a README or the like, and for an agent that is switched off."""
    name = path.stem
    if is_markdown(path):
        with suppress(Problem):  # a broken file is listed, so that its fault can be shown
            fields, _ = front_matter.split(read_text(path), path.name)
            if fields is None or fields.get("disable") is True or fields.get("disabled") is True:
                return ""
            name = markdown_agent.name_of(path, fields)
    return name.casefold().replace(os.sep, "-")
