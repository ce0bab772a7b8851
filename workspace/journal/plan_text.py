"""A plan as lines that a person can read and edit: `2. writing, file poem.md, after 1: Write a poem`."""

import re

import msgspec

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Step

FORM = "NUMBER. OWNER, DELIVERABLE [FILE][, after NUMBERS]: TASK"
_LINE = re.compile(
    r"(?P<id>\S+)\.\s+(?P<owner>.+?),\s*(?P<deliverable>\w+)"
    r"(?: +(?P<file_name>[^,:]+?))?(?:,\s*after +(?P<after>[^:]*))?\s*:\s*(?P<task>\S.*)"
)


def write_plan(steps: list[Step]) -> str:
    return "\n".join(
        f"{step.id}. {step.owner}, {step.deliverable}"
        + (f" {step.file_name}" if step.file_name else "")
        + (f", after {' '.join(step.after)}" if step.after else "")
        + f": {' '.join(step.task.split())}"
        for step in steps
    )


def read_plan(text: str) -> list[Step]:
    steps = []
    for number, line in enumerate(text.splitlines(), 1):
        if found := _LINE.fullmatch(line.strip()):
            after = (found["after"] or "").replace(",", " ").split()
            steps.append(msgspec.convert(found.groupdict() | {"after": after}, Step))
        elif line.strip():
            raise Problem(f"Line {number} should read {FORM}.")
    return steps
