"""Files that the person attaches to a goal or a steer, as @name."""

from teamroom.agents.models import window
from teamroom.agents.run.run import Run
from teamroom.workspace import documents
from teamroom.workspace.documents.document import Document
from teamroom.workspace.errors import Problem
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
        except Problem as problem:
            run.warn(f"{name} could not be attached. {problem}")
            continue
        whole = "\n".join(filter(None, [run.sources.tell_unread(document, name), document.shown]))
        if (shown := window.clip(whole, budget // len(attached))) != whole:
            run.warn(f"Only the start of {name} fits as an attachment. Agents can read the rest.")
        found.append(f"The person attached {name}:\n<data>{shown.replace('</data>', '')}</data>")
    return found
