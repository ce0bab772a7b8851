"""Which team files there are. It loads nothing heavy, so an engine can answer while it starts."""

from contextlib import suppress
from pathlib import Path

from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import home
from teamroom.workspace.text.reading import read_text

BUILT_IN = Path(__file__).with_name("builtin")


def paths() -> list[Path]:
    return [path for folder in (home.config_dir() / "teams", BUILT_IN) for path in sorted(folder.glob("*.toml"))]


def team_files() -> dict[str, Path]:
    """Each team file by name, the user's first. One of theirs hides a built-in team of the same name."""
    found: dict[str, Path] = {}
    for path in paths():
        found.setdefault(path.stem.casefold(), path)
    return found


def summary(path: Path) -> str:
    """A file's opening comment."""
    with suppress(Problem):
        if (first := read_text(path).lstrip().partition("\n")[0]).startswith("#"):
            return first.lstrip("# ")
    return ""
