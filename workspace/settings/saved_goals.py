"""Goals that are saved with their options, to be run again by name. Each is a TOML file in the user's config folder."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec

from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.settings import config, home, own_files, secrets
from teamroom.workspace.settings.config import Options, Values
from teamroom.workspace.text.wording import printable

NEVER_SAVED = (*config.APPROVALS, "allow_host")
"""These are given for one run, by someone who knows what has been put in the blanks."""
MODELS = ("model", "fallback_model", "worker_model", "embeddings")
_BLANK = re.compile(r"\{(\{[^\W\d]\w*\})\}|\{([^\W\d]\w*)\}")
"""A blank such as {city}, or {{city}} for those very characters."""


class SavedGoal(NamedTuple):
    name: str
    goal: str
    options: Values
    workspace: str | None = None

    @property
    def blanks(self) -> list[str]:
        return list(dict.fromkeys(found[2] for found in _BLANK.finditer(self.goal) if found[2]))

    def values_in(self, words: Iterable[str]) -> dict[str, str]:
        """What words such as city=Oslo put in each blank."""
        values = {}
        for word in words:
            blank, _, value = word.partition("=")
            values[blank] = value
            if blank not in self.blanks:
                forms = [f"{each}=TEXT" for each in self.blanks]
                raise Problem(f"The goal {self.name} has no blank called {blank}. {suggest(word, forms)}".strip())
        return {blank: value for blank, value in values.items() if value.strip()}

    def filled(self, values: dict[str, str]) -> str:
        if missing := [f"{blank}=TEXT" for blank in self.blanks if blank not in values]:
            raise Problem(f"The goal {self.name} has blanks to fill. Add {' '.join(missing)}.")
        return _BLANK.sub(lambda found: found[1] or values[found[2]], self.goal)

    def layers(self, standing: Values, flags: Values) -> tuple[Values, Values]:
        """The standing settings and the flags of its run. What was saved ranks between them."""
        saved = dict(self.options)
        if (standing | flags).get("private") and not saved.pop("private", False):
            if "model" in saved and "model" not in flags:
                raise Problem(f"{self.name} was saved with {saved['model']}, not as private. Name a model to use.")
            saved = {name: value for name, value in saved.items() if name not in MODELS}
        is_private = any(layer.get("private") for layer in (standing, self.options, flags))
        if "model" in flags and "base_url" in saved:  # that model may name a provider of its own
            standing = standing | {"base_url": saved.pop("base_url")}
        return standing, saved | flags | ({"private": True} if is_private else {})


def folder() -> Path:
    return home.config_dir() / "goals"


def files() -> dict[str, Path]:
    return {path.stem.casefold(): path for path in sorted(folder().glob("*.toml"))}


def summaries() -> dict[str, str]:
    """Each goal by name, or what is wrong with its file."""
    found = {}
    for name in files():
        try:
            found[name] = read(name).goal
        except Problem as problem:
            found[name] = f"Broken: {problem}"
    return found


def path_of(name: str) -> Path:
    known = files()
    if name.casefold() not in known:
        advice = suggest(name, known) or "`teamroom goals save NAME GOAL` or /goal save NAME saves one."
        raise Problem(f"There is no saved goal called {name}. {advice}")
    return known[name.casefold()]


def read(name: str) -> SavedGoal:
    path = path_of(name)
    values = config.read_toml(path)
    goal, workspace = values.pop("goal", None), values.pop("workspace", None)
    if not isinstance(goal, str) or not isinstance(workspace, str | None):
        raise Problem(f'{path} needs a line such as goal = "Write a brief on {{topic}}", and any workspace as text.')
    if approvals := [key for key in NEVER_SAVED if values.get(key)]:
        raise Problem(f"A saved goal cannot approve anything. Remove {approvals[0]} from {path}, and use the flag.")
    place = "{name} in " + str(path).replace("{", "{{").replace("}", "}}")
    return SavedGoal(path.stem, goal, config.checked(values, place), workspace)


def save(name: str, goal: str, options: Options, workspace: Path | None = None) -> Path:
    """Save a goal with its team, its sources, and each option that is not the default or an approval."""
    import tomlkit

    if name.casefold() == "save" or not goal.strip():
        raise Problem("Give a name and a goal, as in: weekly 'Write a brief on {topic}'.")
    defaults, left_out = msgspec.to_builtins(Options()), (*NEVER_SAVED, *config.SERVICES)
    values = {"goal": printable(goal).strip(), "team": options.team, "sources": options.sources}
    for key, value in msgspec.to_builtins(options).items():
        if value != defaults[key] and key not in left_out:
            values.setdefault(key, value)
    text = tomlkit.dumps(values | ({"workspace": str(workspace)} if workspace else {}))
    urls = [urlsplit(url) for url in (options.base_url, options.embeddings_url) if url]
    if secrets.redact(text) != text or any("@" in url.netloc or url.query for url in urls):
        raise Problem("The goal or a server's address holds a key, which is never saved. Keep keys in the environment.")
    path = files().get(name.casefold()) or own_files.path_for(folder(), name)
    own_files.write(path, text)
    return path
