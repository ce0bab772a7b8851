"""What comes with a text: the files that the person attaches as @name, and the passages that it cites."""

from collections.abc import Iterable

from teamroom.agents.models import window
from teamroom.agents.models.messages import tokens
from teamroom.agents.run.run import Run
from teamroom.agents.tools import word_files
from teamroom.agents.tools.passages import as_data, quoted
from teamroom.workspace import documents
from teamroom.workspace.documents.document import Document
from teamroom.workspace.errors import Problem
from teamroom.workspace.sources import evidence
from teamroom.workspace.text import file_names, reading


def names(run: Run, text: str) -> list[str]:
    """The files that the text attaches."""
    return file_names.named(text, run.sources.file_names(), "@") if "@" in text else []


def of(run: Run, text: str, budget: int) -> list[str]:
    """The text of each attached file, marked as data. Together they are clipped to `budget` tokens."""
    found, attached = [], names(run, text)
    for name in attached:
        try:
            content = run.sources.find(name)[1]
            is_binary = name.lower().endswith(documents.BINARY)
            document = documents.parse(content, name) if is_binary else Document([reading.decode(content, name)])
            if run.folder.has(name) and word_files.has_comments(content, name):  # a reply needs their numbers
                document = Document([word_files.with_comments(content, name)], notices=document.notices)
        except Problem as problem:
            run.warn(f"{name} could not be attached. {problem}")
            continue
        whole = "\n".join(filter(None, [run.sources.tell_unread(document, name), document.shown]))
        if (shown := window.clip(whole, budget // len(attached))) != whole:
            run.warn(f"Only the start of {name} fits as an attachment. Agents can read the rest.")
        found.append(f"The person attached {name}:\n{quoted(shown)}")
    return found


def passages(run: Run, ids: Iterable[str], budget: int) -> list[str]:
    """These passages as a model sees them, so that it can cite them too. Those no longer trusted are left out."""
    shown = []
    for source in (run.state.sources[id] for id in dict.fromkeys(ids) if id in run.state.sources):
        if evidence.is_trusted(source, run.sources.rejected):
            budget -= tokens(source.text)
            if budget > 0:
                shown.append(as_data(source))
    return shown
