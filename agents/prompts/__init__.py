"""What models are told. Each prompt is a file beside this one, and a missing value is an error."""

import functools
from datetime import date
from pathlib import Path
from string import Template


def render(prompt: str, /, **values: object) -> str:
    return _load(prompt).substitute(values, today=date.today().isoformat()).strip()


@functools.cache
def _load(prompt: str) -> Template:
    return Template(Path(__file__).with_name(f"{prompt}.txt").read_text(encoding="utf-8"))
