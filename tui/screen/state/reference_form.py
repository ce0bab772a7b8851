"""A reference as three lines for the person to edit, and the correction that their edit makes."""

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal.events import Source
from teamroom.workspace.review import references

HOW = "Give people as Surname, Given, with semicolons between authors. Delete it all to take a correction back."


def text(source: Source) -> str:
    return "\n".join(f"{name}: {value}" for name, value in _fields(source).items())


def correction(run: str, source: Source, edited: str) -> cmd.CorrectReference:
    old, new = _fields(source), dict[str, str]()
    for line in filter(str.strip, edited.split("\n")):
        name, _, value = line.partition(":")
        if (name := name.strip().capitalize()) not in old:
            raise Problem("Start each line with Author:, Title: or Date:.")
        if value.strip() != old[name]:
            new[name] = value.strip()
    authors = [new["Author"]] if "Author" in new else None
    return cmd.CorrectReference(
        run=run, source=source.id, title=new.get("Title"), authors=authors, date=new.get("Date"), undone=not edited
    )


def _fields(source: Source) -> dict[str, str]:
    about = source.reference
    return {"Author": references.surnames_first(about), "Title": references.title_of(source), "Date": about.date}
