"""The paper and the template of an export: as asked for, or else as in the table [export] of config.toml."""

import os
from pathlib import Path
from typing import NamedTuple

from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.settings import config

PAPERS = {"a4": (595.3, 841.9), "letter": (612.0, 792.0)}
"""Width and height, in points."""
USUAL_PAPER = "a4"
MARGIN = 72


class Setup(NamedTuple):
    paper: str | None
    template: Path | None


def chosen(form: str, paper: str | None, template: str | None) -> Setup:
    """A template keeps its own paper, unless another is asked for. An empty `template` means none."""
    if template and form != "docx":
        raise Problem(f"A template is for a Word export, and this one is {form}. Export as docx.")
    if paper and form not in ("docx", "pdf"):
        raise Problem(f"Only a PDF or a Word export has a paper size, and this one is {form}.")
    if form not in ("docx", "pdf"):
        return Setup(None, None)
    usual, path = _configured(), None
    if form == "docx" and template:
        path = expanded(template)
    elif form == "docx" and template is None and usual.get("template"):
        path = config.config_file().parent / expanded(usual["template"])
    paper = paper or (None if path else usual.get("paper"))
    if paper and paper.lower() not in PAPERS:
        raise Problem(f"There is no paper {paper}. The sizes are {' and '.join(PAPERS)}.")
    return Setup(paper and paper.lower(), path)


def expanded(path: str) -> Path:
    """The path with its ~ written out."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises for a name such as Word's "~$memo.docx")


def _configured() -> dict[str, str]:
    found, place = config.table("export"), f"[export] in {config.config_file()}"
    for key, value in found.items():
        if key not in Setup._fields:
            raise Problem(f"{place} has an unknown key, {key!r}. {suggest(key, Setup._fields)}")
        if not isinstance(value, str):
            raise Problem(f"{key} of {place} is wrong. Give text, in quotes.")
    return found
