"""A grid's columns, as people and models write them."""

import re
from collections.abc import Sequence

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Column
from teamroom.workspace.text.wording import one_line

SOURCE = "source"
"""The name of the first column, which holds each document's name."""
FORM = '"NAME[ (TYPE)]: QUESTION"'
TYPES = "text, number, date, yes/no, or choices as a|b|c"
MOST = 60
_WRITTEN = re.compile(r"(?s)\s*(?P<name>.+?)(?:\s*\((?P<type>[^()]*)\))?\s*[:：]\s*(?P<question>\S.*)")


def parse(text: str) -> Column:
    """The column that is written as "Rent (number): What is the monthly rent?"."""
    if not (found := _WRITTEN.fullmatch(text)):
        raise Problem(f'Write the column “{one_line(text, 60)}” as {FORM}, such as "rent (number): What is the rent?".')
    return made(found["name"], found["question"], found["type"] or "text")


def made(name: str, question: str, type: str) -> Column:
    name, question, type = one_line(name, 80), " ".join(question.split()), type.strip()
    if not (name and question):
        raise Problem("Each column needs a name and a question.")
    if len(choices := tuple(dict.fromkeys(filter(None, map(str.strip, type.split("|")))))) > 1:
        return Column(name, question, "choice", choices)
    match type.casefold():
        case "text" | "number" | "date" | "yes/no" as known:
            return Column(name, question, known)
    raise Problem(f"The column {name} cannot have the type “{one_line(type, 40)}”. Give {TYPES}.")


def written(column: Column) -> str:
    type = "|".join(column.choices) or column.type
    return f"{column.name} ({type}): {column.question}"


def check(columns: Sequence[Column]) -> None:
    if not 0 < len(columns) <= MOST:
        raise Problem(f"A table needs from 1 to {MOST} columns. Give each with --column {FORM}.")
    names = [column.name.casefold() for column in columns]
    if SOURCE in names:
        raise Problem(f"The column {SOURCE} is always there, with each document's name. Choose another name.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise Problem(f"Two columns are called {twice[0]}. Give each a name of its own.")
