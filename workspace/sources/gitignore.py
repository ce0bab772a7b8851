"""What the .gitignore files in and above a folder name."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from teamroom.workspace.errors import Problem
from teamroom.workspace.text import reading

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

ANY_FILE = "\ufffc"
"""A name that only a rule for everything matches."""
Rules = list[tuple[str, "GitIgnoreSpec"]]
"""Each .gitignore's folder, ending in a slash, and its rules. The innermost comes first."""


class Ignored:
    """The rules for a folder that the person chose. As they chose it, a rule that ignores all of it does not count."""

    def __init__(self, root: Path) -> None:
        self._root = f"{str(root).rstrip('/')}/"
        repository = next((each for each in (root, *root.parents) if (each / ".git").exists()), root)
        above = [f"{str(each).rstrip('/')}/" for each in root.parents if each.is_relative_to(repository)]
        own = _lines(self._root)
        is_a_list_of_what_to_keep = any(line.startswith("!") and ".git" not in line for line in own)
        found = {self._root: own if is_a_list_of_what_to_keep else _sparing(own, "")}
        found |= {folder: _sparing(_lines(folder), self._root.removeprefix(folder)) for folder in above}
        self._rules: dict[str, Rules] = {"": [(folder, _spec(lines)) for folder, lines in found.items() if lines]}
        self._known: dict[str, bool] = {}

    def has(self, name: str, *, is_folder: bool = False) -> bool:
        """Whether this path inside the folder is ignored, given that the folders above it are not."""
        path = self._root + name + ("/" if is_folder else "")
        if path not in self._known:
            rules = self._rules_in(name.rpartition("/")[0])
            verdicts = (_verdict(spec, path.removeprefix(folder)) for folder, spec in rules)
            self._known[path] = next((each for each in verdicts if each is not None), False)
        return self._known[path]

    def _rules_in(self, inner: str) -> Rules:
        if inner not in self._rules:
            folder, above = f"{self._root}{inner}/", self._rules_in(inner.rpartition("/")[0])
            self._rules[inner] = [(folder, _spec(lines)), *above] if (lines := _lines(folder)) else above
        return self._rules[inner]


def _verdict(spec: "GitIgnoreSpec", path: str) -> bool | None:
    """Whether the last rule for this very path ignores it, or None if there is none.

    pathspec's own check also applies a folder's rule to all that is inside, so `!b/` would bring back `b/x.log`.
    """
    for rule in reversed(spec.patterns):
        for found in rule.regex.finditer(path) if rule.regex else ():
            at_its_end, at_a_folder = found.end() == len(path), found.lastgroup is not None
            is_for_its_contents = not at_a_folder and not found.re.search(path.removesuffix("/"))  # as b/** is
            is_for_a_folder_above = at_a_folder and not at_its_end
            if not (is_for_a_folder_above or is_for_its_contents):
                return rule.include
    return None


def _lines(folder: str) -> list[str]:
    """The rules of a folder's .gitignore, less any that are malformed, which git skips too."""
    try:
        lines = reading.read_text(Path(folder, ".gitignore")).splitlines()
    except Problem:
        return []
    valid = []
    for line in lines:
        with suppress(ValueError, re.error):
            _spec([line])
            valid.append(line)
    return valid


def _sparing(lines: list[str], folder: str) -> list[str]:
    """The rules, less those that ignore everything in `folder`."""
    return [line for line in lines if not _spec([line]).match_file(folder + ANY_FILE)]


def _spec(lines: list[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec  # slow to load, and most folders have no rules

    return GitIgnoreSpec.from_lines(lines, backend="simple")
