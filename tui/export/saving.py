"""Choosing an export's format, and where it goes."""

import importlib
import os
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec

from teamroom.tui.export import contents, markdown, page_setup
from teamroom.tui.export.bibliography import Bibliography, Style
from teamroom.workspace import documents
from teamroom.workspace.errors import Problem
from teamroom.workspace.files import disk
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.text.wording import listed

MODULES = {"md": "markdown", "html": "html", "docx": "word", "pdf": "pdf", "json": ""}
BINARY = ("docx", "pdf")
EXTENSIONS = {form: form for form in MODULES} | {"markdown": "md", "txt": "md", "htm": "html"}
FORMATS = f"The formats are {', '.join(MODULES)}."


class Export(NamedTuple):
    name: str
    """A name to save it under."""
    data: bytes
    note: str
    """What to tell the person of files that were left out, or ""."""


def format_for(path: str, chosen: str | None = None) -> str:
    """The format to write to a file: the `chosen` one, or else that of its extension. With neither it is Markdown."""
    suffix = Path(path).suffix.lower()
    implied = EXTENSIONS.get(suffix[1:])
    if not (chosen or implied or not suffix):
        raise Problem(f"An export cannot be a {suffix} file. {FORMATS}")
    if chosen and chosen != implied and suffix in documents.BINARY:
        raise Problem(f"No program would open {chosen} as a {suffix} file. Name it .{chosen}. {FORMATS}")
    return chosen or implied or "md"


def export(
    folder: Folder,
    run: str | None,
    form: str,
    *,
    transcript: bool,
    style: Style | None = None,
    file_name: str | None = None,
    paper: str | None = None,
    template: str | None = None,
) -> Export:
    """Export a run in the format `form`."""
    if form not in MODULES:
        raise Problem(f"There is no format {form}. {FORMATS}")
    page = page_setup.chosen(form, paper, template)
    with Journal(folder) as journal:
        found = contents.gather(journal, run, transcript=transcript, file_name=file_name)
    found.style, (found.paper, found.template) = style, page
    first = next((each.file_name for each in found.documents if each.file_name), None)
    name = f"{Path(first).stem if first else found.run}{'-transcript' if transcript else ''}.{form}"
    write = _json if form == "json" else importlib.import_module(f"teamroom.tui.export.{MODULES[form]}").write
    notes = [f"Left out, as not text: {listed(found.not_text)}."] if found.not_text else []
    if found.left_out:
        notes.append(f"Left out: {listed(found.left_out)}. To export one, /read it on the screen and press Ctrl+E.")
    return Export(name, write(found), " ".join(notes))


def _json(found: contents.Contents) -> bytes:
    """All that was gathered. With a style, the documents cite in it, and a bibliography says what each label is."""
    bibliography = Bibliography(found.sources, found.style) if found.style else None
    for each in found.documents:
        each.text = markdown.restyled(each.text, bibliography)
    entries = [
        {"label": entry.label, "text": entry.text, "sources": [each.id for each in entry.passages]}
        for entry in (bibliography.entries if bibliography else ())
    ]
    fields = msgspec.to_builtins(replace(found, template=None)) | {"bibliography": entries}
    del fields["left_out"], fields["not_text"], fields["paper"], fields["template"]
    for source, whole in zip(fields["sources"], found.sources, strict=True):
        about = whole.reference
        source |= {"title": about.title or whole.title, "author": about.author, "date": about.date}
        del source["first_page"], source["references"]
        del source["origin"], source["joined"], source["outdated"]  # paths on this machine
    return msgspec.json.format(events.encode(fields)) + b"\n"


def in_full(wanted: str) -> Path:
    return page_setup.expanded(wanted).absolute()


def unused(wanted: str) -> Path:
    """The wanted path, with a number added to its name if a file is already there."""
    path = in_full(wanted)
    names = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def save(path: Path, data: bytes, *, force: bool = False) -> None:
    """Write the data to a file. One that is there is replaced only with `force`, and then whole or not at all."""
    try:
        if str(path) in ("/dev/stdout", "/dev/stderr") or (path.exists() and not path.is_file()):
            with path.open("ab") as stream:
                stream.write(data)
        elif os.path.lexists(path) and not force:
            raise Problem(f"{path} is already there. Choose another name, or add --force to replace it.")
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise Problem(f"{path} cannot be written: {error.strerror}. Choose another place.") from None


def _replace(path: Path, data: bytes) -> None:
    try:
        disk.stage(path, data, disk.mode_of(path) if path.is_file() else None)
        disk.staged(path).replace(path)
    finally:
        disk.staged(path).unlink(missing_ok=True)
